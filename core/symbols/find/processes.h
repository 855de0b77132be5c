/*
 * Reaches files through the processes of this machine: those in a container, and those that have
 * been deleted. What is reached must still be checked against the recording.
 */
#ifndef SYMBOLS_PROCESSES_H
#define SYMBOLS_PROCESSES_H

#include "machine/space.h"

/* A zeroed one is ready. Its paths stay good until it is released. */
struct processes {
    PT_ARRAY(int) held;           /* descriptors that keep files and folders within reach */
    PT_ARRAY(const char *) roots; /* those that differ from ours */
    pt_map *known_roots;
    bool listed;
};

/* What /proc says of a process. */
struct process {
    int32_t inner_pid; /* as it knows itself */
    uint32_t owner;
    uint64_t start; /* nanoseconds since 1970 */
};

/* False if there is no such process. */
bool read_process(int32_t pid, struct process *process);
/* The path by which /proc gives the file behind a mapping. */
const char *mapped_file_path(int32_t pid, const struct mapping *mapping);

/* A path to what `path` leads to now, whatever becomes of it. NULL if there is nothing. */
const char *processes_hold(struct processes *processes, const char *path);
/* The same for a process's own /tmp. */
const char *processes_hold_tmp(struct processes *processes, int32_t pid);
/* Keeps the file of a mapping that was just made, and the root of its process. */
void processes_hold_mapping(struct processes *processes, int32_t pid,
                            const struct mapping *mapping);
/* The roots of containers by index, living or held. NULL past the last. */
const char *processes_root_at(struct processes *processes, size_t index);
void processes_release(struct processes *processes);

#endif
