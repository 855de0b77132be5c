/* Names code that was made at run time, from its process's jitdump or else its perf map. */
#ifndef SYMBOLS_JIT_H
#define SYMBOLS_JIT_H

#include "machine/task.h"
#include "symbols/find/keeper.h"
#include "symbols/jit/jit_code.h"
#include "symbols/origin.h"
#include "symbols/stored/stored.h"

/* Set the first four members and leave the rest zero. */
struct jit {
    struct origin *origin;
    const char *symfs;
    const struct keeper *keeper; /* may be NULL */
    const struct stored *stored; /* may be NULL */
    pt_map *runtimes;            /* pid -> struct runtime * */
    pt_map *dumps_read;          /* the path, device and inode of each */
    uint64_t read_again;         /* functions and lines, of dumps that had been read before */
    bool has_dumps;
};

/* A process that makes code. */
struct runtime {
    int32_t pid;
    uint64_t first_code; /* when it first mapped memory for code; zero if before the recording */

    const char *tmp; /* its own /tmp; NULL if the process was not seen alive */
    struct process process;
    const char *map_path, *map_problem;
    bool map_read;
    struct jit_file map;
    struct jit_layout map_layout;

    const struct image *dump_image;
    const char *dump_path;
    uint64_t dump_read_at; /* zero until it is read */
    struct jit_file dump;
    struct jit_layout now, ever;
    bool now_is_known; /* the dump tells what lay where at the time of the latest sample */
};

/* Takes note of executable memory that is anonymous or a jitdump, and of no other. */
void jit_note_mapping(struct jit *jit, const struct sideband *change,
                      const struct mapping *mapping);
/* Brings the task's code up to a time. Call it before making frames for a sample. */
void jit_advance(struct jit *jit, const struct task *task, uint64_t time);
/* The function that is at an address of an anonymous image now, if a jitdump says so. */
const struct jit_function *jit_function_now(struct jit *jit, const struct image *image,
                                            uint64_t address);
/* The function that may be taken to have been there at any time, or NULL. */
const struct jit_function *jit_function_ever(struct jit *jit, const struct image *image,
                                             uint64_t address);
/* Why addresses in the image have no names. */
const char *jit_problem(struct jit *jit, const struct image *image);
void jit_release(struct jit *jit);

/* find_jit.c */
/* Looks at the process, if it lives and is the recorded one, and keeps its /tmp within reach. */
void meet_runtime(struct jit *jit, struct runtime *runtime);
/* Sets `map_path`, or else `map_problem`. */
void find_perf_map(struct jit *jit, struct runtime *runtime);
/* NULL if it is not found. */
const char *find_jitdump(struct jit *jit, const struct image *image);

#endif
