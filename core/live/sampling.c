#include "live/sampling.h"

#include "base/file.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_FREQUENCY = 4000,
    DEFAULT_STACK_BYTES = 8192,
    QUIET_RING = 1 << 20,
    BUSY_RING = 32 << 20,
    ALL_RINGS = 256 << 20,
    MAX_RING = 1 << 30,
};

/* The registers that unwinding may need, and one that is cheap and shows the task's ABI. */
#if defined(__x86_64__)
static const uint64_t UNWIND_REGISTERS = 0xff0fff, ONE_REGISTER = 1 << 8;
#elif defined(__aarch64__)
static const uint64_t UNWIND_REGISTERS = 0x1ffffffff, ONE_REGISTER = UINT64_C(1) << 32;
#else
static const uint64_t UNWIND_REGISTERS = 0, ONE_REGISTER = 0;
#endif

static uint64_t allowed_frequency(uint64_t asked)
{
    int64_t most;
    if (!read_file_int(&most, "/proc/sys/kernel/perf_event_max_sample_rate") || most <= 0)
        return asked ? asked : DEFAULT_FREQUENCY;
    if (asked > (uint64_t)most && asked != UINT64_MAX)
        warning("sampling at %" PRId64
                " Hz, the most that kernel.perf_event_max_sample_rate allows",
                most);
    return PT_MIN(asked ? asked : DEFAULT_FREQUENCY, (uint64_t)most);
}

static void set_rate(struct perf_event_attr *attr, uint64_t period, uint64_t frequency)
{
    if (attr->sample_period)
        return;
    bool every_hit = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;
    attr->freq = !period && !every_hit;
    attr->sample_period = attr->freq ? frequency : PT_MAX(period, 1);
}

static void set_stack(struct perf_event_attr *attr, const struct sampling_options *options)
{
    attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    if (options->call_graph != CALL_GRAPH_DWARF)
        return;
    attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr->sample_regs_user = UNWIND_REGISTERS;
    attr->sample_stack_user = options->stack_bytes ? options->stack_bytes : DEFAULT_STACK_BYTES;
    attr->exclude_callchain_user = 1;
}

/* All share one trailer and one clock, as they share the rings. */
static void set_common(struct perf_event_attr *attr, size_t ring_size)
{
    attr->sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                         PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
    attr->read_format = PERF_FORMAT_ID | READ_FORMAT_LOST;
    attr->sample_id_all = attr->use_clockid = attr->watermark = 1;
    attr->clockid = CLOCK_MONOTONIC;
    attr->wakeup_watermark = (uint32_t)PT_MIN(ring_size / 8, QUIET_RING);
}

static void plan_event(struct live_event *event, const struct sampling_options *options,
                       uint64_t frequency)
{
    struct perf_event_attr *attr = &event->attr;
    set_rate(attr, options->period, frequency);
    /* With PERIOD the kernel samples every hit of a software event, whatever period was asked. */
    if (attr->freq || attr->sample_period == 1)
        attr->sample_type |= PERF_SAMPLE_PERIOD;
    attr->sample_type |=
        (event->tracepoint ? PERF_SAMPLE_RAW : 0U) | (options->cgroups ? PERF_SAMPLE_CGROUP : 0U);
    if (event->user_abi && ONE_REGISTER) {
        attr->sample_type |= PERF_SAMPLE_REGS_USER;
        attr->sample_regs_user = ONE_REGISTER;
    }
    if (event->stack || options->call_graph != CALL_GRAPH_NONE)
        set_stack(attr, options);
}

static struct live_event sideband_event(const struct sampler *sampler, bool system_wide)
{
    return (struct live_event){
        .name = "dummy:u",
        .attr = {.type = PERF_TYPE_SOFTWARE,
                 .config = PERF_COUNT_SW_DUMMY,
                 .sample_period = 1,
                 .exclude_kernel = 1,
                 .exclude_hv = 1,
                 .mmap = 1,
                 .mmap2 = 1,
                 .build_id = 1,
                 .comm = 1,
                 .comm_exec = 1,
                 .task = 1,
                 .ksymbol = 1,
                 .cgroup = sampler->options.cgroups},
        .system_wide = system_wide,
    };
}

size_t ring_size_for(const struct sampler *sampler, const struct sampling_options *options)
{
    bool busy = options->call_graph == CALL_GRAPH_DWARF || options->period ||
                options->frequency > DEFAULT_FREQUENCY;
    for (size_t i = 0; i < sampler->events.count; i++)
        busy |= sampler->events.items[i].tracepoint || is_bpf_output(&sampler->events.items[i]);
    size_t size = options->ring_bytes ? (size_t)getpagesize() : QUIET_RING;
    while (options->ring_bytes ? size < PT_MIN(options->ring_bytes, MAX_RING)
                               : busy && size < BUSY_RING &&
                                     2 * size * sampler->target->online_cpus.count <= ALL_RINGS)
        size *= 2;
    return size;
}

bool plan_sampling(struct sampler *sampler, const struct live_events *events,
                   const struct sampling_options *options, struct error *error)
{
    if (options->call_graph == CALL_GRAPH_DWARF && !UNWIND_REGISTERS)
        return fail(error,
                    "--call-graph dwarf works on x86-64 and arm64 only; use --call-graph fp");
    enum target_kind kind = sampler->target->kind;
    uint64_t frequency = allowed_frequency(options->frequency);
    sampler->sees_all_tasks = kind == TARGET_CPUS || kind == TARGET_CGROUPS;
    for (size_t i = 0; i < events->count; i++) {
        struct live_event *event = PT_PUSH(sampler->events);
        *event = events->items[i];
        plan_event(event, options, frequency);
        sampler->sees_all_tasks |= event->system_wide && !is_bpf_output(event);
    }
    /* A task may exec on a CPU that is not sampled, so its records are taken on all of them. */
    *PT_PUSH(sampler->events) = sideband_event(sampler, sampler->sees_all_tasks);
    struct perf_event_attr *dummy = &sampler->events.items[events->count].attr;
    if (!needs_maps(sampler))
        dummy->mmap = dummy->mmap2 = dummy->build_id = 0;
    size_t ring_size = ring_size_for(sampler, options);
    for (size_t i = 0; i < sampler->events.count; i++)
        set_common(&sampler->events.items[i].attr, ring_size);
    return true;
}
