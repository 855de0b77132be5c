#include "live/counting.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATIENCE_MS = 50, PATIENCE_WITHOUT_PIDFD_MS = 1, MANY_TRACEPOINTS = 8 };

struct run {
    struct counting *counting;
    struct target target;
    struct reading *previous; /* of each descriptor */
    uint64_t start;
};

static void list_places(struct counting *counting, const struct target *target)
{
    pt_text rest = pt_text_of(target->options.cgroups ?: ""), cgroup = {0};
    for (size_t group = 0; group < PT_MAX(target->cgroup_fds.count, 1); group++) {
        text_split(&rest, ',', &cgroup);
        for (size_t i = 0; i < (counting->per_cpu ? target->cpus.count : 1); i++)
            *PT_PUSH(counting->places) =
                (struct place){counting->per_cpu ? target->cpus.items[i] : -1,
                               target->cgroup_fds.count ? pt_intern(cgroup)->data : NULL};
    }
    counting->counts =
        pt_alloc(counting->places.count * counting->events.count, sizeof *counting->counts);
}

static size_t place_of(const struct run *run, const struct descriptor *descriptor)
{
    size_t group = (size_t)PT_MAX(descriptor->cgroup, 0), cpu = 0;
    if (!run->counting->per_cpu)
        return group;
    const struct ids *cpus = &run->target.cpus;
    while (cpu + 1 < cpus->count && cpus->items[cpu] != descriptor->cpu)
        cpu++;
    return group * cpus->count + cpu;
}

/* These happen only in the kernel, so a counter that fell back to user mode would stay at zero. */
static bool is_blind(const struct live_event *event)
{
    return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.exclude_kernel &&
           !event->explicit_modes &&
           (event->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
            event->attr.config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

static void add_change(struct reading *sum, const struct descriptor *descriptor,
                       struct reading *previous)
{
    struct reading now;
    if (read(descriptor->fd, &now, sizeof now) != sizeof now)
        return;
    /* A thread's counter on one CPU also rests while the thread runs on others: nothing is missed.
     */
    if (descriptor->tid != -1 && descriptor->cpu != -1)
        now.enabled = now.running;
    sum->value += now.value - previous->value;
    sum->enabled += now.enabled - previous->enabled;
    sum->running += now.running - previous->running;
    *previous = now;
}

static void take_readings(struct run *run)
{
    struct counting *counting = run->counting;
    uint64_t time = monotonic_ns() - run->start;
    series_add(&counting->elapsed, (double)(time - counting->time));
    counting->time = time;
    size_t total = counting->places.count * counting->events.count;
    struct reading *sums = pt_alloc(total, sizeof *sums);
    for (size_t i = 0; i < counting->descriptors.open.count; i++) {
        const struct descriptor *descriptor = &counting->descriptors.open.items[i];
        size_t at = place_of(run, descriptor) * counting->events.count + descriptor->event;
        counting->counts[at].supported = true;
        if (!is_blind(&counting->events.items[descriptor->event]))
            add_change(&sums[at], descriptor, &run->previous[i]);
    }
    for (size_t i = 0; i < total; i++)
        count_add(&counting->counts[i], sums[i]);
    free(sums);
    if (counting->interval) {
        counting->on_interval(counting->context, counting);
        memset(counting->counts, 0, total * sizeof *counting->counts);
        counting->elapsed = (struct series){0};
    }
}

static void nap(const struct target *target, uint64_t most_ns)
{
    const struct workload *workload = &target->workload;
    int patience = workload->pid && workload->pidfd < 0 ? PATIENCE_WITHOUT_PIDFD_MS : PATIENCE_MS;
    uint64_t ns = (uint64_t)target_patience_ms(target, patience) * NS_PER_MS;
    ppoll(&(struct pollfd){workload->pid ? workload->pidfd : -1, POLLIN}, 1,
          &(struct timespec){0, (long)PT_MIN(ns, most_ns)}, NULL);
}

/* Returns when the last reading is due. Intervals keep to their grid, so they do not drift. */
static void wait_for_end(struct run *run)
{
    const struct counting *counting = run->counting;
    uint64_t interval = counting->interval;
    for (uint64_t taken = 0; !target_is_over(&run->target);) {
        uint64_t now = monotonic_ns() - run->start;
        uint64_t due = interval ? (counting->time / interval + 1) * interval : UINT64_MAX;
        if (now < due)
            nap(&run->target, due - now);
        else if (++taken == counting->interval_limit || due == counting->target.duration)
            return;
        else
            take_readings(run);
    }
}

/* The last run's descriptors are closed only now, as closing a tracepoint's last one is slow. */
static bool open_counters(struct run *run, struct error *error)
{
    struct counting *counting = run->counting;
    for (size_t i = 0; i < counting->events.count; i++) {
        struct perf_event_attr *attr = &counting->events.items[i].attr;
        attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        attr->sample_period = attr->freq = 0;
    }
    struct descriptors earlier = counting->descriptors;
    counting->descriptors = (struct descriptors){counting->per_cpu, .skip_unsupported = true};
    bool opened = descriptors_open(&counting->descriptors, &run->target, &counting->events, error);
    descriptors_close(&earlier);
    run->previous = pt_alloc(counting->descriptors.open.count + 1, sizeof *run->previous);
    if (!counting->counts)
        list_places(counting, &run->target);
    return opened;
}

static bool count_until_end(struct run *run, struct error *error)
{
    struct counting *counting = run->counting;
    run->start = monotonic_ns();
    counting->time = 0;
    if (!descriptors_enable(&counting->descriptors, &counting->events, error))
        return false;
    if (run->target.kind == TARGET_WORKLOAD)
        run->start = monotonic_ns();
    if (!target_start(&run->target, error))
        return false;
    wait_for_end(run);
    descriptors_disable(&counting->descriptors);
    take_readings(run);
    return true;
}

static double nanoseconds(struct timeval time)
{
    return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

bool counting_run(struct counting *counting, struct error *error)
{
    struct run run = {counting};
    bool counted = target_open(&run.target, &counting->target, error) &&
                   open_counters(&run, error) && count_until_end(&run, error);
    target_close(&run.target);
    free(run.previous);
    const struct workload *workload = &run.target.workload;
    if (counted && run.target.kind == TARGET_WORKLOAD && workload->ended) {
        series_add(&counting->user, nanoseconds(workload->usage.ru_utime));
        series_add(&counting->system, nanoseconds(workload->usage.ru_stime));
    }
    if (workload->status)
        counting->status = workload->status;
    return counted;
}

/* A probe cannot be removed while it is open. */
static bool may_close_later(const struct live_events *events)
{
    size_t tracepoints = 0;
    for (size_t i = 0; i < events->count; i++) {
        if (strstr(events->items[i].name, "probe"))
            return false;
        tracepoints += events->items[i].tracepoint != NULL;
    }
    return tracepoints >= MANY_TRACEPOINTS;
}

/* Holds the counters and nothing else, so that no reader of ptrace's output waits for it. */
static _Noreturn void outlive_parent(const struct descriptors *descriptors, int parent)
{
    struct ids fds = {0};
    list_numbered(&fds, "/proc/self/fd");
    pt_map *kept = pt_map_new(1, 1);
    for (size_t i = 0; i < descriptors->open.count; i++)
        pt_map_insert(kept, PT_WORDS((uint64_t)descriptors->open.items[i].fd), NULL);
    for (size_t i = 0; i < fds.count; i++)
        if (fds.items[i] != parent && !pt_map_find(kept, PT_WORDS((uint64_t)fds.items[i])))
            close(fds.items[i]);
    char nothing;
    _exit(chdir("/") | (int)TEMP_FAILURE_RETRY(read(parent, &nothing, 1)));
}

/*
 * The kernel waits for a grace period at the last close of each tracepoint, under one lock, so
 * threads would not help. A child that exits right after these closes takes that wait instead.
 */
static void close_in_child(struct descriptors *descriptors)
{
    int ends[2];
    if (pipe(ends) != 0)
        return;
    if (fork() == 0)
        outlive_parent(descriptors, ends[0]);
    descriptors_close(descriptors);
    close(ends[0]);
    close(ends[1]);
}

void counting_release(struct counting *counting)
{
    if (counting->descriptors.open.count && may_close_later(&counting->events))
        close_in_child(&counting->descriptors);
    descriptors_close(&counting->descriptors);
    free(counting->events.items);
    free(counting->places.items);
    free(counting->counts);
}
