#include "event/perf/names.h"

#include <inttypes.h>
#include <stdlib.h>

const struct generic_event generic_events[] = {
    {"cycles", "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branches", "branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"bus-cycles", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
    {"stalled-cycles-frontend", "idle-cycles-frontend", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", "idle-cycles-backend", PERF_TYPE_HARDWARE,
     PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"ref-cycles", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"cpu-clock", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"task-clock", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"context-switches", "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations", "migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"minor-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"alignment-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS},
    {"emulation-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS},
    {"dummy", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY},
    {"bpf-output", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT},
    {"cgroup-switches", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES},
    {0},
};

bool put_cache_event_name(pt_buffer *out, uint64_t config)
{
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                         "iTLB",      "branch",    "node"};
    static const char *const outcomes[][2] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
    uint8_t cache = (uint8_t)config, operation = (uint8_t)(config >> 8),
            result = (uint8_t)(config >> 16);
    if (cache >= PT_COUNT(caches) || operation >= PT_COUNT(outcomes) || result > 1)
        return false;
    pt_put_format(out, "%s-%s", caches[cache], outcomes[operation][result]);
    return true;
}

static void put_base_name(pt_buffer *out, const struct perf_event_attr *attr)
{
    uint64_t config = attr->config;
    /* On a hybrid CPU the upper half of a generic event's number says which PMU counts it. */
    for (const struct generic_event *event = generic_events; event->name; event++) {
        if (event->type == attr->type && event->config == (uint32_t)config) {
            pt_put_string(out, event->name);
            return;
        }
    }
    if (attr->type == PERF_TYPE_HW_CACHE && put_cache_event_name(out, config))
        return;
    if (attr->type == PERF_TYPE_TRACEPOINT)
        pt_put_format(out, "tracepoint:%" PRIu64, config);
    else if (attr->type == PERF_TYPE_RAW)
        pt_put_format(out, "r%" PRIx64, config);
    else if (attr->type == PERF_TYPE_BREAKPOINT)
        pt_put_format(out, "mem:0x%" PRIx64, (uint64_t)attr->bp_addr);
    else
        pt_put_format(out, "pmu%" PRIu32 "/config=0x%" PRIx64 "/", attr->type, config);
}

static const char *finish(pt_buffer *text)
{
    const char *name = pt_intern(pt_buffer_text(text))->data;
    free(text->data);
    return name;
}

const char *attr_name(const struct perf_event_attr *attr)
{
    pt_buffer name = {0};
    put_base_name(&name, attr);
    bool restricted = attr->exclude_kernel || attr->exclude_user;
    if (attr->type != PERF_TYPE_TRACEPOINT && (restricted || attr->precise_ip)) {
        pt_put_format(&name, ":%s%s", restricted && !attr->exclude_kernel ? "k" : "",
                      restricted && !attr->exclude_user ? "u" : "");
        pt_put_repeated(&name, 'p', attr->precise_ip);
    }
    return finish(&name);
}

/* `names` lists the bits from the lowest, each followed by '|'. */
static void put_bit_names(pt_buffer *out, const char *label, uint64_t bits, const char *names)
{
    if (!bits)
        return;
    pt_put_format(out, ", %s: ", label);
    for (uint64_t bit = 1; bits && *names; bit <<= 1) {
        size_t length = strcspn(names, "|") + 1;
        if (bits & bit)
            pt_put(out, (pt_text){names, length});
        bits &= ~bit;
        names += length;
    }
    if (bits)
        pt_put_format(out, "0x%" PRIx64, bits);
    else
        out->length--;
}

static void put_settings(pt_buffer *out, const struct perf_event_attr *attr)
{
#define SETTING(member)                                                                            \
    {                                                                                              \
#member, attr->member                                                                      \
    }
    const struct {
        const char *name;
        uint64_t value;
    } settings[] = {
        SETTING(disabled),
        SETTING(inherit),
        SETTING(pinned),
        SETTING(exclusive),
        SETTING(exclude_user),
        SETTING(exclude_kernel),
        SETTING(exclude_hv),
        SETTING(exclude_idle),
        SETTING(mmap),
        SETTING(comm),
        SETTING(freq),
        SETTING(inherit_stat),
        SETTING(enable_on_exec),
        SETTING(task),
        SETTING(watermark),
        SETTING(precise_ip),
        SETTING(mmap_data),
        SETTING(sample_id_all),
        SETTING(exclude_host),
        SETTING(exclude_guest),
        SETTING(exclude_callchain_kernel),
        SETTING(exclude_callchain_user),
        SETTING(mmap2),
        SETTING(comm_exec),
        SETTING(use_clockid),
        SETTING(context_switch),
        SETTING(write_backward),
        SETTING(namespaces),
        SETTING(ksymbol),
        SETTING(bpf_event),
        SETTING(cgroup),
        SETTING(build_id),
        SETTING(sample_stack_user),
        SETTING(sample_max_stack),
    };
#undef SETTING
    for (size_t i = 0; i < PT_COUNT(settings); i++)
        if (settings[i].value)
            pt_put_format(out, ", %s: %" PRIu64, settings[i].name, settings[i].value);
}

static void put_mask(pt_buffer *out, const char *label, uint64_t mask)
{
    if (mask)
        pt_put_format(out, ", %s: 0x%" PRIx64, label, mask);
}

const char *attr_details(const struct perf_event_attr *attr)
{
    pt_buffer text = {0};
    pt_put_format(&text, "type: %" PRIu32 ", size: %" PRIu32, attr->type, attr->size);
    put_mask(&text, "config", attr->config);
    pt_put_format(&text, ", %s: %" PRIu64, attr->freq ? "sample_freq" : "sample_period",
                  (uint64_t)attr->sample_period);
    put_bit_names(&text, "sample_type", attr->sample_type,
                  "IP|TID|TIME|ADDR|READ|CALLCHAIN|ID|CPU|PERIOD|STREAM_ID|RAW|BRANCH_STACK|"
                  "REGS_USER|STACK_USER|WEIGHT|DATA_SRC|IDENTIFIER|TRANSACTION|REGS_INTR|"
                  "PHYS_ADDR|AUX|CGROUP|DATA_PAGE_SIZE|CODE_PAGE_SIZE|WEIGHT_STRUCT|");
    put_bit_names(&text, "read_format", attr->read_format,
                  "TOTAL_TIME_ENABLED|TOTAL_TIME_RUNNING|ID|GROUP|LOST|");
    put_settings(&text, attr);
    put_mask(&text, "config1", attr->config1);
    put_mask(&text, "config2", attr->config2);
    put_mask(&text, "branch_sample_type", attr->branch_sample_type);
    put_mask(&text, "sample_regs_user", attr->sample_regs_user);
    put_mask(&text, "sample_regs_intr", attr->sample_regs_intr);
    return finish(&text);
}
