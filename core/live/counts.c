#include "live/counts.h"

#include <math.h>

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define CACHE(name, result)                                                                        \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##name | PERF_COUNT_HW_CACHE_RESULT_##result << 16

struct kind {
    uint32_t type;
    uint64_t config;
};

static const struct quotient {
    struct kind above, below;
    const char *unit;
    bool is_percent;
} QUOTIENTS[] = {
    {{HARDWARE(INSTRUCTIONS)}, {HARDWARE(CPU_CYCLES)}, "insn per cycle"},
    {{HARDWARE(BRANCH_MISSES)}, {HARDWARE(BRANCH_INSTRUCTIONS)}, "of all branches", true},
    {{HARDWARE(CACHE_MISSES)}, {HARDWARE(CACHE_REFERENCES)}, "of all cache refs", true},
    {{HARDWARE(STALLED_CYCLES_FRONTEND)}, {HARDWARE(CPU_CYCLES)}, "frontend cycles idle", true},
    {{HARDWARE(STALLED_CYCLES_BACKEND)}, {HARDWARE(CPU_CYCLES)}, "backend cycles idle", true},
    {{CACHE(L1D, MISS)}, {CACHE(L1D, ACCESS)}, "of all L1-dcache accesses", true},
    {{CACHE(L1I, MISS)}, {CACHE(L1I, ACCESS)}, "of all L1-icache accesses", true},
    {{CACHE(LL, MISS)}, {CACHE(LL, ACCESS)}, "of all LL-cache accesses", true},
    {{CACHE(DTLB, MISS)}, {CACHE(DTLB, ACCESS)}, "of all dTLB cache accesses", true},
    {{CACHE(ITLB, MISS)}, {CACHE(ITLB, ACCESS)}, "of all iTLB cache accesses", true},
};

void series_add(struct series *series, double value)
{
    double step = value - series->mean;
    series->mean += step / (double)++series->count;
    series->squares += step * (value - series->mean);
}

double series_deviation(const struct series *series)
{
    return series->count > 1 ? sqrt(series->squares / (double)(series->count - 1)) : NAN;
}

double series_error(const struct series *series)
{
    return series->count > 1 ? series_deviation(series) / sqrt((double)series->count) : NAN;
}

void count_add(struct count *count, struct reading reading)
{
    series_add(&count->enabled, (double)reading.enabled);
    series_add(&count->running, (double)reading.running);
    if (reading.running)
        series_add(&count->value, (double)reading.value *
                                      fmax(1, (double)reading.enabled / (double)reading.running));
}

double count_running_percent(const struct count *count)
{
    return count->running.mean < count->enabled.mean
               ? 100 * count->running.mean / count->enabled.mean
               : 100;
}

bool is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_TASK_CLOCK || attr->config == PERF_COUNT_SW_CPU_CLOCK);
}

/* On a CPU with two kinds of core, the upper half of a generic event's config names the PMU. */
static bool is_kind(const struct perf_event_attr *attr, struct kind kind)
{
    return attr->type == kind.type && (uint32_t)attr->config == kind.config;
}

static bool same_scope(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
    return a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel &&
           a->exclude_host == b->exclude_host && a->config >> 32 == b->config >> 32;
}

static struct ratio divide(const struct live_events *events, const struct count *counts,
                           size_t event, const struct quotient *quotient)
{
    for (size_t i = 0; i < events->count; i++)
        if (is_kind(&events->items[i].attr, quotient->below) && counts[i].value.mean > 0 &&
            same_scope(&events->items[i].attr, &events->items[event].attr))
            return (struct ratio){(quotient->is_percent ? 100 : 1) * counts[event].value.mean /
                                      counts[i].value.mean,
                                  quotient->unit, 2, quotient->is_percent};
    return (struct ratio){0};
}

static struct ratio rate(const struct perf_event_attr *attr, double per_ns)
{
    static const char *const units[] = {"/sec", "K/sec", "M/sec", "G/sec"};
    if (is_kind(attr, (struct kind){HARDWARE(CPU_CYCLES)}))
        return (struct ratio){per_ns, "GHz", 3};
    double value = per_ns * 1e9;
    size_t unit = 0;
    for (; value >= 1000 && unit + 1 < PT_COUNT(units); unit++)
        value /= 1000;
    return (struct ratio){value, units[unit], 3};
}

struct ratio derive_ratio(const struct live_events *events, const struct count *counts,
                          size_t event, double elapsed_ns)
{
    const struct perf_event_attr *attr = &events->items[event].attr;
    if (!counts[event].value.count || elapsed_ns <= 0)
        return (struct ratio){0};
    if (is_clock(attr))
        return (struct ratio){counts[event].value.mean / elapsed_ns, "CPUs utilized", 3};
    for (size_t i = 0; i < PT_COUNT(QUOTIENTS); i++)
        if (is_kind(attr, QUOTIENTS[i].above))
            return divide(events, counts, event, &QUOTIENTS[i]);
    for (size_t i = 0; i < events->count; i++)
        if (is_clock(&events->items[i].attr) && counts[i].value.mean > 0)
            return rate(attr, counts[event].value.mean / counts[i].value.mean);
    return (struct ratio){0};
}
