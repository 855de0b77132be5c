/* Makes the maps, puts the programs in place, and turns them on and off. */
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/intern.h"
#include "live/bpf/state.h"
#include "live/probes/table.h"

#include <linux/magic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <sys/vfs.h>

enum { LEAST_KEYS = 1 << 17, KEYS_PER_CPU = 1 << 13, MAX_FOLLOWED_TASKS = 1 << 15 };

static const uint32_t ONLY_ENTRY = 0;

static void find_probe(struct program *program, const struct placed_probes *probes)
{
    for (size_t i = 0; i < probes->count; i++) {
        const struct placed_probe *probe = &probes->items[i];
        const char *name = intern_format("%s:%s", probe->group, probe->event);
        if (strcmp(name, program->event.tracepoint->name) != 0)
            continue;
        /* The sites of one event may find an argument in different places. */
        const char *arguments = strchrnul(probe->definition, ' ');
        program->probe = !program->probe || strcmp(program->probe, arguments) == 0 ? arguments : "";
        program->is_uprobe = !probe->in_kernel;
        program->on_return = probe->on_return;
    }
}

static void plan_programs(struct kernel_counter *counter, const struct live_event *events)
{
    struct placed_probes probes = read_probes();
    for (size_t i = 0; i < counter->aggregation->aggregates.count; i++) {
        struct program *program = PT_PUSH(counter->programs);
        *program = (struct program){counter->aggregation->aggregates.items[i], events[i]};
        find_probe(program, &probes);
        lay_out_key(counter, program);
    }
    free(probes.items);
}

/*
 * From Linux 7 on, a program on a bare tracepoint can be preempted, and its CPU's events are
 * skipped until it goes on.
 */
static bool may_preempt_raw_programs(void)
{
    struct utsname host;
    uname(&host);
    const char *boot = read_file_line("/proc/cmdline");
    bool is_turned_off = boot && strstr(host.version, "PREEMPT_DYNAMIC") &&
                         (strstr(boot, "preempt=none") || strstr(boot, "preempt=voluntary"));
    return strtol(host.release, NULL, 10) >= 7 && strstr(host.version, "PREEMPT") && !is_turned_off;
}

static bool has_unified_cgroups(void)
{
    const char *mount = cgroup_mount();
    struct statfs about;
    return mount && statfs(mount, &about) == 0 && about.f_type == CGROUP2_SUPER_MAGIC;
}

static bool check_plan(const struct kernel_counter *counter, struct error *refusal)
{
    uint64_t step = counter->aggregation->step;
    if (step && step < NS_PER_MS)
        return fail(refusal, "the intervals are finer than a millisecond");
    if (counter->programs.count > UINT16_MAX)
        return fail(refusal, "there are too many events");
    if (in_pid_namespace())
        return fail(refusal, "BPF knows tasks by other ids than this PID namespace does");
    return !counter->has_cgroups || has_unified_cgroups() ||
           fail(refusal, "BPF knows only the cgroups of version 2");
}

static bool make_cgroup_map(struct kernel_counter *counter, struct error *refusal)
{
    const struct ids *cgroups = &counter->target->cgroup_fds;
    counter->maps.cgroups = bpf_new_map(&counter->bpf, BPF_MAP_TYPE_CGROUP_ARRAY, sizeof(uint32_t),
                                        sizeof(int), cgroups->count, refusal);
    for (uint32_t i = 0; i < cgroups->count; i++)
        if (!bpf_put(&counter->bpf, counter->maps.cgroups, &i, &cgroups->items[i]))
            return fail(refusal, "BPF cannot use the cgroup: %m");
    return true;
}

/* Hash maps are allocated whole, as a program may run where an allocation would fail. */
static bool make_maps(struct kernel_counter *counter, struct error *refusal)
{
    struct bpf *bpf = &counter->bpf;
    const struct ids *cpus = &counter->target->online_cpus;
    const size_t index = sizeof(uint32_t);
    size_t keys = counter->aggregation->max_keys;
    keys = keys ? keys : PT_MAX(LEAST_KEYS, KEYS_PER_CPU * cpus->count);
    counter->maps.control =
        bpf_new_map(bpf, BPF_MAP_TYPE_ARRAY, index, sizeof(struct control), 1, refusal);
    counter->maps.outcome =
        bpf_new_map(bpf, BPF_MAP_TYPE_ARRAY, index, sizeof(struct outcome), 1, refusal);
    counter->maps.totals =
        bpf_new_map(bpf, BPF_MAP_TYPE_HASH, counter->key_size, sizeof(struct total), keys, refusal);
    if (counter->target->inherit)
        counter->maps.followed =
            bpf_new_map(bpf, BPF_MAP_TYPE_HASH, sizeof(uint64_t), 1, MAX_FOLLOWED_TASKS, refusal);
    if (counter->has_notes) {
        counter->maps.scratch = bpf_new_map(bpf, BPF_MAP_TYPE_PERCPU_ARRAY, index,
                                            sizeof(struct scratch), MAX_OPERANDS, refusal);
        counter->maps.notes = bpf_new_map(bpf, BPF_MAP_TYPE_PERF_EVENT_ARRAY, index, sizeof(int),
                                          (size_t)cpus->items[cpus->count - 1] + 1, refusal);
    }
    return refusal->status == STATUS_OK &&
           (counter->target->kind != TARGET_CGROUPS || make_cgroup_map(counter, refusal));
}

/*
 * Any one event can hold a program, but a uprobe's breakpoints are set only where its events are
 * open. The holder comes last and is not inherited: a child's exit would take the program away.
 */
static bool open_carriers(struct kernel_counter *counter, struct program *program,
                          struct error *refusal)
{
    struct target *target = counter->target;
    struct live_events events = {&program->event, 1};
    struct target holder = {.kind = TARGET_CPUS, .cpus = {target->online_cpus.items, 1}};
    program->event.in_group = false;
    if (program->is_uprobe && !descriptors_open(&program->carriers, target, &events, refusal))
        return false;
    if (program->is_uprobe && target->threads.count)
        holder = (struct target){.kind = TARGET_TASKS, .threads = target->threads};
    size_t inherited = program->carriers.open.count;
    return descriptors_open(&program->carriers, &holder, &events, refusal) &&
           (program->carriers.open.count > inherited || fail(refusal, "the target has ended"));
}

static bool attach(struct kernel_counter *counter, struct program *program, struct error *refusal)
{
    if (program->is_raw)
        return bpf_attach_raw(&counter->bpf, strchr(program->event.tracepoint->name, ':') + 1,
                              program->descriptor, refusal) >= 0;
    if (!open_carriers(counter, program, refusal))
        return false;
    int holder = program->carriers.open.items[program->carriers.open.count - 1].fd;
    return ioctl(holder, PERF_EVENT_IOC_SET_BPF, program->descriptor) == 0 ||
           fail(refusal, "the kernel refuses a BPF program on %s: %m", program->event.name);
}

static bool set_up(struct kernel_counter *counter, struct error *refusal)
{
    bool needs_tasks = counter->has_stacks || counter->has_abis || counter->target->threads.count;
    if (!check_plan(counter, refusal) || !bpf_open(&counter->bpf, refusal) ||
        !make_maps(counter, refusal) ||
        (needs_tasks && !bpf_find_task_layout(&counter->bpf, &counter->task, refusal)))
        return false;
    /* All are loaded before any is attached, as detaching is slow. */
    for (size_t i = 0; i < counter->programs.count; i++) {
        struct program *program = &counter->programs.items[i];
        if (!write_program(counter, program, refusal))
            return false;
    }
    for (size_t i = 0; i < counter->programs.count; i++)
        if (!attach(counter, &counter->programs.items[i], refusal))
            return false;
    return follow_target(counter, refusal);
}

struct kernel_counter *kernel_counter_new(const struct aggregation *aggregation,
                                          const struct live_event *events, struct target *target,
                                          struct error *refusal)
{
    struct kernel_counter *counter = pt_alloc(1, sizeof *counter);
    *counter = (struct kernel_counter){aggregation, target, .seed = hash_seed};
    counter->avoids_raw = may_preempt_raw_programs();
    plan_programs(counter, events);
    counter->collected = pt_map_new(counter->key_size / sizeof(uint64_t), sizeof(struct total));
    if (set_up(counter, refusal))
        return counter;
    kernel_counter_free(counter);
    return NULL;
}

bool kernel_counter_needs_notes(const struct kernel_counter *counter)
{
    return counter->has_notes;
}

bool kernel_counter_start(struct kernel_counter *counter, const struct sampler *sampler,
                          uint64_t origin, struct error *error)
{
    for (size_t i = 0; i < sampler->descriptors.open.count; i++) {
        const struct descriptor *descriptor = &sampler->descriptors.open.items[i];
        if (is_bpf_output(&sampler->events.items[descriptor->event]) && counter->has_notes &&
            !bpf_put(&counter->bpf, counter->maps.notes, &descriptor->cpu, &descriptor->fd))
            return fail(error, "cannot connect BPF to the buffer of CPU %d: %m", descriptor->cpu);
    }
    return bpf_put(&counter->bpf, counter->maps.control, &ONLY_ENTRY, &(struct control){origin}) ||
           fail(error, "cannot start counting: %m");
}

void kernel_counter_stop(struct kernel_counter *counter)
{
    bpf_put(&counter->bpf, counter->maps.control, &ONLY_ENTRY, &(struct control){0});
}

void kernel_counter_free(struct kernel_counter *counter)
{
    if (!counter)
        return;
    bpf_close(&counter->bpf);
    for (size_t i = 0; i < counter->programs.count; i++)
        descriptors_close(&counter->programs.items[i].carriers);
    free(counter->programs.items);
    pt_map_free(counter->collected);
    free(counter);
}
