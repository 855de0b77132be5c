/* Sorts an input's events into profiles. Unlike events are never summed, so each has its own. */
#ifndef COMMON_PROFILES_H
#define COMMON_PROFILES_H

#include <ptrace/plugin.h>

/* One event, or the halves of one on a CPU with two kinds of core. It may outlast its input. */
struct profile {
    void *owner;
    const pt_name *name, *base_name;
    size_t index;
    bool has_stacks, is_counter;
    uint64_t samples; /* for the handler to count */
};

struct profiles {
    void *owner;
    PT_ARRAY(struct profile *) all;
    pt_map *by_event; /* a name without its PMU -> the last profile that has it */
};

/* Subscribes to the chosen events. The handler's state is the event's struct profile. */
void profiles_subscribe(struct profiles *profiles, pt_run *run, pt_handler *handler, void *owner);
/* Stacks count most, then being a profile rather than a tracepoint, then coming first. */
bool profile_outranks(const struct profile *a, const struct profile *b);
/* Names the events with samples that were not `chosen`, to which `done` was done. */
void profiles_warn_of_others(const struct profiles *profiles, pt_run *run, const char *done,
                             const struct profile *chosen);
/* Whether its periods are nanoseconds. */
bool profile_is_clock(const struct profile *profile);
/* Labels the weights of stacks: sums of the profile's periods, which a clock gives as time. */
void profile_describe_weight(const struct profile *profile, pt_result *stacks);
void profiles_release(struct profiles *profiles);

#endif
