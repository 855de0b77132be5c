/*
 * Derived events: intervals that one plugin pairs, and any handler subscribes to. The payload is a
 * struct of the publisher's that begins with a pt_interval.
 */
#ifndef PTRACE_DERIVED_H
#define PTRACE_DERIVED_H

#include <ptrace/event.h>

/* Subscribers see these as the fields `start`, `duration` and `open`. */
typedef struct pt_interval {
    uint64_t start, duration;
    bool open; /* its end was not seen, so the duration is a lower bound */
} pt_interval;

/* Describes a member of the payload. PT_FIELD_INT members are int64_t, and may be PT_UNKNOWN. */
#define PT_FIELD(type, member, field_kind, ...)                                                    \
    {                                                                                              \
        .name = #member, .offset = offsetof(type, member), .size = sizeof(((type *)0)->member),    \
        .kind = (field_kind), .is_signed = (field_kind) == PT_FIELD_INT, __VA_ARGS__               \
    }
#define PT_FIELDS(...) ((const pt_field[]){__VA_ARGS__, {0}})
#define PT_STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct pt_derived {
    const char *name; /* "family.event" */
    const char *summary;
    const pt_field *fields;
    /* The patterns that its publisher subscribes to: those it needs, and those it does without. */
    const char *const *needs, *const *uses;
} pt_derived;

#define PT_PUBLISHES(...) ((const pt_derived[]){__VA_ARGS__, {0}})

/* What a derived event's subscribers asked for. They all start before its publisher does. */
typedef struct pt_demand {
    const pt_type *type; /* NULL when it has no subscriber */
    bool stack;
    bool cgroup;
    bool times_only; /* true of every subscriber */
} pt_demand;

PT_API pt_demand pt_demand_for(pt_run *run, const char *name);
/*
 * False if the subscribers' filters refuse every event that has this payload's values in the
 * `known` fields, whatever else it holds: its publisher need not capture those.
 */
PT_API bool pt_may_be_wanted(const pt_type *type, const pt_interval *payload,
                             const char *const *known);

/* Hands an event to its subscribers, at the current time. `stack` may be NULL, and `cpu` -1. */
PT_API void pt_publish(pt_run *run, const pt_type *type, pt_task *task, int32_t cpu,
                       const pt_stack *stack, const pt_interval *payload);

/* The interval of a derived event. */
static inline const pt_interval *pt_interval_of(const pt_event *event)
{
    return (const pt_interval *)(const void *)event->payload;
}

#endif
