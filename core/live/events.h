/* From what a user types after -e to events that the kernel can open. */
#ifndef LIVE_EVENTS_H
#define LIVE_EVENTS_H

#include "event/perf/record.h"
#include "event/tracepoint.h"

struct live_event {
    /* "sched:sched_switch", "cycles:u", or a probe without its arguments: "uprobe:libc:malloc". */
    const char *name;
    /* Its type and config, its modifiers, and a period or frequency only if its terms gave one. */
    struct perf_event_attr attr;
    struct tracepoint *tracepoint; /* also a probe's; NULL for a counter */
    const char *cpus;              /* the only ones on which its PMU counts: "0-3"; or NULL */
    const char *filter;            /* for the kernel to apply, or NULL */
    const char *unit;              /* of a count times `scale`, where sysfs gives one: "Joules" */
    double scale;
    bool in_group;       /* led by the nearest event before it that is not `in_group` */
    bool explicit_modes; /* :u or :k was given, so it may not fall back to user mode */
    bool max_precision;  /* :P */
    bool stack;
    bool user_abi;    /* sample whether the task is a 32-bit one */
    bool system_wide; /* opened in every task and on every CPU, whatever the target */
};

struct live_events {
    struct live_event *items;
    size_t count, capacity;
};

static inline bool is_bpf_output(const struct live_event *event)
{
    return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_BPF_OUTPUT;
}

/* Owns the formats of the events that it has found, and the probes that it has placed for them. */
struct event_finder;

struct event_finder *event_finder_new(void);
/* Removes its probes, so their events must have been closed. */
void event_finder_free(struct event_finder *finder);

/*
 * Appends the events of a list: names, globs, groups, modifiers, raw codes, PMU terms, libpfm4
 * names and probes. Asking for the same probe again gives the same tracepoint.
 */
bool find_events(struct event_finder *finder, const char *list, struct live_events *events,
                 struct error *error);
/* "cycles", or "cpu-clock" where there is no PMU to sample with. */
const char *default_profile_event(void);

#endif
