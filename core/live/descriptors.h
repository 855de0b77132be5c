/* Opens events on a target: one descriptor for each event, CPU, and thread or cgroup. */
#ifndef LIVE_DESCRIPTORS_H
#define LIVE_DESCRIPTORS_H

#include "live/events.h"
#include "live/target.h"

struct descriptor {
    int fd;
    uint32_t event; /* its index in the list */
    int32_t cpu;    /* -1 for a thread on any CPU */
    int32_t tid;    /* -1 for every task, or for a cgroup's */
    int32_t cgroup; /* an index in the target's, or -1 */
    uint64_t id;    /* the kernel's */
};

/* Set the first two, and leave the rest zero. */
struct descriptors {
    bool per_cpu;          /* also for threads, as ring buffers need */
    bool skip_unsupported; /* an event that this machine cannot count then gets no descriptor */
    PT_ARRAY(struct descriptor) open;
};

/*
 * Opens them disabled; a workload's start at its exec. Each attr is left as it was opened, which
 * may be without what this kernel lacks. An event that may count only user mode gets ":u" in its
 * name.
 */
bool descriptors_open(struct descriptors *descriptors, struct target *target,
                      struct live_events *events, struct error *error);
/*
 * Applies the filters, also one that hides ptrace's own threads, and starts all but a workload's.
 */
bool descriptors_enable(struct descriptors *descriptors, const struct live_events *events,
                        struct error *error);
void descriptors_disable(struct descriptors *descriptors);
void descriptors_close(struct descriptors *descriptors);

int perf_event_open(struct perf_event_attr *attr, int32_t pid, int32_t cpu, int leader,
                    unsigned long flags);

#endif
