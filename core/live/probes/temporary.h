/* Probes that last for one run. Their group names their owner, so that orphans can be told. */
#ifndef LIVE_PROBES_TEMPORARY_H
#define LIVE_PROBES_TEMPORARY_H

#include "live/names/request.h"
#include "live/probes/table.h"

struct probe_event {
    const char *name, *arguments;
    struct tracepoint *format;
};

/* A zeroed one is empty. */
struct temporary_probes {
    struct placed_probes placed;
    PT_ARRAY(struct probe_event) events;
};

/* Appends the events of "uprobe:libc:malloc" and the like, placing those that are new. */
bool find_probes(struct temporary_probes *probes, struct tracepoints *formats, const char *text,
                 const struct request *request);
void remove_temporary_probes(struct temporary_probes *probes);

bool is_temporary_group(const char *group);
/* Removes the probes of runs that were killed. */
void remove_orphaned_probes(void);

#endif
