/* What a live run watches, and for how long. */
#ifndef LIVE_TARGET_H
#define LIVE_TARGET_H

#include "live/workload.h"

/* As the user gave them. With no task, cgroup or command, the target is every task. */
struct target_options {
    bool all;
    const char *pids, *tids, *cpus, *cgroups; /* lists, or NULL */
    char *const *command;                     /* or NULL */
    uint64_t duration;                        /* zero for no limit */
    bool no_inherit;                          /* leave out the children of its tasks */
    bool keep_stdout;                         /* ours carries data, so the command may not use it */
};

/* Release one with free(ids.items). */
struct ids {
    int32_t *items;
    size_t count, capacity;
};

enum target_kind {
    TARGET_CPUS,
    TARGET_CGROUPS,
    TARGET_TASKS,    /* running ones; a command only says for how long */
    TARGET_WORKLOAD, /* from its exec on */
};

struct target {
    struct target_options options;
    enum target_kind kind;
    bool inherit;
    struct ids online_cpus, cpus;
    struct ids pids, tids; /* as they were named */
    struct ids threads;    /* all to attach to */
    struct ids cgroup_fds;
    struct workload workload;
    uint64_t deadline; /* on the monotonic clock, once it has started; zero for none */
};

/* Forks the command, which waits. Call target_close() whether or not this succeeds. */
bool target_open(struct target *target, const struct target_options *options, struct error *error);
/* Lists the threads of its processes again. True if there are new ones. */
bool target_find_threads(struct target *target);
/* Starts the clock, and lets the command run. */
bool target_start(struct target *target, struct error *error);
/* Whether its time is up, its tasks or its command have ended, or the user has interrupted. */
bool target_is_over(struct target *target);
/* How long to sleep, at most `limit_ms`, before asking again. `workload.pidfd` may end it early. */
int target_patience_ms(const struct target *target, int limit_ms);
/* Ends the command if it still runs. `workload.status` and `workload.usage` stay valid. */
void target_close(struct target *target);

/* Appends the entries of a /proc folder that are numbers. */
void list_numbered(struct ids *ids, const char *folder);
/* Appends the numbers of a list such as "0-3,8". False if it is not one. */
bool list_ids(struct ids *ids, const char *text);
bool ids_contain(const struct ids *ids, int32_t id);
/* If so, the ids in /proc and in samples are not those in the payloads of tracepoints. */
bool in_pid_namespace(void);
/* Where the cgroups that perf events know are mounted, or NULL. */
const char *cgroup_mount(void);

#endif
