/* Turns the kernel's refusals into messages that name the cure. */
#ifndef LIVE_CURE_H
#define LIVE_CURE_H

#include "live/events.h"

/* What decides whether this process may trace. */
struct privileges {
    bool has_perf_events; /* the kernel was built with them */
    int64_t paranoid;
    uint64_t capabilities; /* a bit for each that counts outside any user namespace */
    bool seccomp;
    uint64_t descriptor_limit, mlock_limit;
};

enum {
    CAPABILITY_IPC_LOCK = 14,
    CAPABILITY_SYS_ADMIN = 21,
    CAPABILITY_SYSLOG = 34,
    CAPABILITY_PERFMON = 38
};

struct privileges read_privileges(void);

static inline bool has_capability(const struct privileges *privileges, unsigned capability)
{
    return privileges->capabilities >> capability & 1;
}

/* What an event was opened on. */
enum scope { SCOPE_OWN_TASK, SCOPE_FOREIGN_TASK, SCOPE_CPU };

/* Why perf_event_open() failed with `number`, and what to do about it. */
const char *cure_for_open(const struct privileges *privileges, int number,
                          const struct perf_event_attr *attr, enum scope scope);
/* The same for mapping a ring buffer. */
const char *cure_for_map(const struct privileges *privileges, int number);

/* perf_event_open() failed with `number`, for a thread or, with a `tid` of -1, a whole CPU. */
void explain_open_failure(struct error *error, int number, const struct live_event *event,
                          int32_t tid);
/* A ring buffer of this many bytes for each of `cpus` could not be mapped. */
void explain_map_failure(struct error *error, int number, size_t bytes, size_t cpus);
/* Whether the failure means only that this machine cannot count the event. */
bool means_unsupported(int number, const struct live_event *event);

#endif
