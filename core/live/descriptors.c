#include "live/descriptors.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/ranges.h"
#include "base/text.h"
#include "live/cure.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ATTACH_ATTEMPTS = 4, IN_INTERRUPT = 0x58 };

struct opener {
    struct descriptors *descriptors;
    struct target *target;
    struct live_events *events;
    struct error *error;
    enum { UNTRIED, WORKS, UNSUPPORTED } * states; /* of each event */
};

int perf_event_open(struct perf_event_attr *attr, int32_t pid, int32_t cpu, int leader,
                    unsigned long flags)
{
    attr->size = sizeof *attr;
    return (int)syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags | PERF_FLAG_FD_CLOEXEC);
}

static bool raise_descriptor_limit(void)
{
    struct rlimit limit;
    int64_t most;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return false;
    if (limit.rlim_cur == limit.rlim_max && read_file_int(&most, "/proc/sys/fs/nr_open"))
        limit.rlim_max = (rlim_t)most;
    bool higher = limit.rlim_max > limit.rlim_cur;
    limit.rlim_cur = limit.rlim_max;
    return higher && setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

/* Gives up one thing that the kernel may have refused, the newest feature first. */
static bool ask_for_less(struct live_event *event, int failure, int32_t tid)
{
    struct perf_event_attr *attr = &event->attr;
    if ((failure == EACCES || failure == EPERM) && tid != -1 && !attr->exclude_kernel &&
        !event->explicit_modes && !event->tracepoint) {
        attr->exclude_kernel = attr->exclude_hv = 1;
        event->name =
            intern_format("%s%su", event->name,
                          ends_with(event->name, "/") || strchr(event->name, ':') ? "" : ":");
    } else if (event->max_precision && attr->precise_ip &&
               (failure == EINVAL || failure == EOPNOTSUPP)) {
        attr->precise_ip--;
    } else if (failure == EINVAL && (attr->read_format & READ_FORMAT_LOST)) {
        attr->read_format &= ~(uint64_t)READ_FORMAT_LOST;
    } else if (failure == EINVAL && attr->build_id) {
        attr->build_id = 0;
    } else if (failure == EINVAL && attr->ksymbol) {
        attr->ksymbol = 0;
    } else if (failure == EINVAL && attr->exclude_guest) {
        attr->exclude_guest = 0;
    } else {
        return false;
    }
    return true;
}

static int open_at(const struct opener *opener, struct descriptor at, int leader)
{
    struct live_event *event = &opener->events->items[at.event];
    bool in_cgroup = at.cgroup >= 0;
    event->attr.inherit = at.tid != -1 && opener->target->inherit;
    event->attr.enable_on_exec =
        at.tid != -1 && opener->target->kind == TARGET_WORKLOAD && leader < 0;
    event->attr.disabled = leader < 0;
    for (;;) {
        /* Newer kernels ask the same privilege for kernel frames as for kernel samples. */
        event->attr.exclude_callchain_kernel = event->attr.exclude_kernel;
        int fd = perf_event_open(&event->attr,
                                 in_cgroup ? opener->target->cgroup_fds.items[at.cgroup] : at.tid,
                                 at.cpu, leader, in_cgroup ? PERF_FLAG_PID_CGROUP : 0);
        int failure = errno;
        if (fd >= 0)
            return fd;
        if (failure == EMFILE
                ? !raise_descriptor_limit()
                : opener->states[at.event] == WORKS || !ask_for_less(event, failure, at.tid))
            return -failure;
    }
}

static bool counts_on(const struct live_event *event, int32_t cpu)
{
    struct ranges cpus = {0};
    bool counts =
        !event->cpus || cpu < 0 || !ranges_parse(&cpus, event->cpus) || ranges_contain(&cpus, cpu);
    free(cpus.items);
    return counts;
}

/* The descriptor, or -1 if it is left out or the error is set. */
static int open_one(struct opener *opener, struct descriptor at, int leader)
{
    const struct live_event *event = &opener->events->items[at.event];
    if (opener->states[at.event] == UNSUPPORTED || !counts_on(event, at.cpu))
        return -1;
    at.fd = open_at(opener, at, leader);
    if (at.fd >= 0) {
        ioctl(at.fd, PERF_EVENT_IOC_ID, &at.id);
        *PT_PUSH(opener->descriptors->open) = at;
        opener->states[at.event] = WORKS;
        return at.fd;
    }
    bool thread_or_cpu_is_gone =
        at.fd == -ESRCH || (at.fd == -ENODEV && opener->states[at.event] == WORKS);
    if (opener->descriptors->skip_unsupported && opener->states[at.event] == UNTRIED &&
        means_unsupported(-at.fd, event))
        opener->states[at.event] = UNSUPPORTED;
    else if (!thread_or_cpu_is_gone)
        explain_open_failure(opener->error, -at.fd, event, at.tid);
    return -1;
}

/* Opens there the events that are system-wide, or else the others. */
static bool open_place(struct opener *opener, struct descriptor at, bool system_wide)
{
    int leader = -1;
    for (at.event = 0; at.event < opener->events->count; at.event++) {
        const struct live_event *event = &opener->events->items[at.event];
        if (!event->in_group)
            leader = -1;
        int fd = event->system_wide == system_wide ? open_one(opener, at, leader) : -1;
        if (opener->error->status != STATUS_OK)
            return false;
        if (leader < 0)
            leader = fd;
    }
    return true;
}

static bool open_on_cpus(struct opener *opener, const struct ids *cpus, struct descriptor at,
                         bool system_wide)
{
    for (size_t i = 0; i < cpus->count; i++) {
        at.cpu = cpus->items[i];
        if (!open_place(opener, at, system_wide))
            return false;
    }
    return true;
}

static bool open_on_target(struct opener *opener)
{
    const struct target *target = opener->target;
    const struct descriptor anywhere = {.cpu = -1, .tid = -1, .cgroup = -1};
    bool per_cpu = opener->descriptors->per_cpu || target->options.cpus;
    bool sound =
        open_on_cpus(opener, &target->online_cpus, anywhere, true) &&
        (target->kind != TARGET_CPUS || open_on_cpus(opener, &target->cpus, anywhere, false));
    for (struct descriptor at = anywhere; sound && (size_t)++at.cgroup < target->cgroup_fds.count;)
        sound = open_on_cpus(opener, &target->cpus, at, false);
    for (size_t i = 0; sound && i < target->threads.count; i++) {
        struct descriptor at = {.cpu = -1, .tid = target->threads.items[i], .cgroup = -1};
        sound = per_cpu ? open_on_cpus(opener, &target->cpus, at, false)
                        : open_place(opener, at, false);
    }
    return sound;
}

bool descriptors_open(struct descriptors *descriptors, struct target *target,
                      struct live_events *events, struct error *error)
{
    struct opener opener = {descriptors, target, events, error,
                            pt_alloc(events->count, sizeof *opener.states)};
    bool sound = open_on_target(&opener);
    /* A thread born meanwhile may or may not have inherited them, so only starting over is exact.
     */
    for (int attempt = 1; sound && target->pids.count && target_find_threads(target); attempt++) {
        if (attempt == ATTACH_ATTEMPTS) {
            warning("the target keeps starting threads, and some born while ptrace attached may be "
                    "missed");
            break;
        }
        descriptors_close(descriptors);
        target_find_threads(target);
        sound = open_on_target(&opener);
    }
    free(opener.states);
    return sound && (descriptors->open.count || descriptors->skip_unsupported ||
                     fail(error, "the target ended before ptrace could attach to it"));
}

/* Passes all but what ptrace's own threads do. An interrupt that merely lands on one is kept. */
static const char *filter_out_self(void)
{
    if (in_pid_namespace())
        return intern_format("common_flags & %d || COMM != \"%s\"", IN_INTERRUPT,
                             read_file_line("/proc/self/comm"));
    struct ids threads = {0};
    list_numbered(&threads, "/proc/self/task");
    const char *others = intern_format("common_pid != %d", getpid());
    for (size_t i = 0; i < threads.count; i++)
        if (threads.items[i] != getpid())
            others = intern_format("%s && common_pid != %d", others, threads.items[i]);
    free(threads.items);
    return intern_format("(%s) || common_flags & %d", others, IN_INTERRUPT);
}

/* The scheduler's events are kept whole: without ptrace's own, other tasks' would not pair. */
static const char *filter_for(const struct live_event *event, const struct descriptor *descriptor,
                              const char *not_self)
{
    if (!event->tracepoint || descriptor->tid != -1 || starts_with(event->name, "sched:"))
        return event->filter;
    return event->filter ? intern_format("(%s) && (%s)", event->filter, not_self) : not_self;
}

bool descriptors_enable(struct descriptors *descriptors, const struct live_events *events,
                        struct error *error)
{
    const char *not_self = filter_out_self();
    for (size_t i = 0; i < descriptors->open.count; i++) {
        const struct descriptor *descriptor = &descriptors->open.items[i];
        const struct live_event *event = &events->items[descriptor->event];
        const char *filter = filter_for(event, descriptor, not_self);
        if (filter && ioctl(descriptor->fd, PERF_EVENT_IOC_SET_FILTER, filter) != 0 &&
            event->filter)
            return fail_usage(
                error,
                "the kernel refuses the filter '%s' for %s: %m; `ptrace list %s` shows its fields",
                event->filter, event->name, event->name);
    }
    for (size_t i = 0; i < descriptors->open.count; i++) {
        const struct perf_event_attr *attr = &events->items[descriptors->open.items[i].event].attr;
        if (attr->disabled && !attr->enable_on_exec)
            ioctl(descriptors->open.items[i].fd, PERF_EVENT_IOC_ENABLE, 0);
    }
    return true;
}

void descriptors_disable(struct descriptors *descriptors)
{
    for (size_t i = descriptors->open.count; i--;)
        ioctl(descriptors->open.items[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

void descriptors_close(struct descriptors *descriptors)
{
    for (size_t i = descriptors->open.count; i--;)
        close(descriptors->open.items[i].fd);
    free(descriptors->open.items);
    descriptors->open.items = NULL;
    descriptors->open.count = descriptors->open.capacity = 0;
}
