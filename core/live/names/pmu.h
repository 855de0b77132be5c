/* The PMUs that sysfs describes. As for perf, $SYSFS_PATH stands in for /sys. */
#ifndef LIVE_NAMES_PMU_H
#define LIVE_NAMES_PMU_H

#include "live/events.h"

struct pmu {
    const char *name, *folder;
    const char *cpus; /* NULL if it counts on all */
    uint32_t type;
    bool is_core;
};

/* The caller frees `items`. */
struct pmus {
    struct pmu *items;
    size_t count, capacity;
};

/* One for each kind of core, if there are several kinds; else none. */
struct pmus hybrid_pmus(void);
bool has_core_pmu(void);
/* Makes a generic or raw event count on one kind of core. */
void bind_to_core(struct live_event *event, const struct pmu *pmu);

typedef void pmu_event_visitor(void *context, const struct pmu *pmu, const char *event);
void each_pmu_event(pmu_event_visitor *visit, void *context);
/* The terms that one of its named events stands for, or NULL. */
const char *pmu_event_terms(const struct pmu *pmu, const char *event);

#endif
