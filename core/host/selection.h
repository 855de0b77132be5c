/* Which events the user wants reported: --pid, --tid, --comm, --cpu, --cgroup and --time. */
#ifndef HOST_SELECTION_H
#define HOST_SELECTION_H

#include "base/error.h"
#include "base/ranges.h"

#include <ptrace/event.h>
#include <ptrace/task.h>

/* As the user typed them; NULL when not given. All but `time` are lists. */
struct selection_options {
    const char *pids, *tids, *cpus, *comms, *cgroups, *time;
    bool followed_only; /* a live run's target, where it may capture more */
    int32_t hidden_pid; /* ptrace's own, in a live run */
};

struct selection {
    bool active;
    struct ranges pids, tids, cpus;
    const char *comms, *cgroups;
    bool followed_only;
    int32_t hidden_pid;
    uint64_t start, end;
    pt_map *verdicts; /* on names, so that each is matched once */
};

bool selection_init(struct selection *selection, const struct selection_options *options,
                    struct error *error);
void selection_release(struct selection *selection);

/* By --comm and --cgroup alone. */
bool selection_has_names(struct selection *selection, const pt_name *comm, const pt_name *cgroup);
bool selection_has_task(struct selection *selection, const pt_task *task);
/* The event lasted from `start` to `end`. */
bool selection_has_event(struct selection *selection, const pt_event *event, uint64_t start,
                         uint64_t end);

#endif
