/* `ptrace kmem stat`: what the slab allocator handed out, in all and by caller. */
#include "object.h"

#include <inttypes.h>
#include <stdio.h>

struct usage {
    uint64_t count, requested, allocated, live, freed_unseen, ping_pong;
    bool cpu_unknown; /* and so is `ping_pong` */
};

struct kmem_stat {
    struct usage total;
    pt_map *by_caller;  /* address to struct usage */
    pt_result *callers; /* NULL without --caller */
    pt_result *summary;
};

static const pt_column *const caller_columns = PT_COLUMNS(
    {"caller"}, {"count"}, {"bytes_requested", PT_UNIT_BYTES, "requested"},
    {"bytes_allocated", PT_UNIT_BYTES, "allocated"}, {"bytes_live", PT_UNIT_BYTES, "live"},
    {"fragmentation", PT_UNIT_PERCENT}, {"ping_pong", .label = "ping-pong"});

/* The labels are perf's, and the sizes have no unit, for the scripts that read its summary. */
static const pt_column *const summary_columns =
    PT_COLUMNS({"allocations", .flags = PT_COLUMN_DATA_ONLY},
               {"bytes_requested", .label = "Total bytes requested"},
               {"bytes_allocated", .label = "Total bytes allocated"},
               {"bytes_freed", .label = "Total bytes freed"},
               {"bytes_freed_unseen", .flags = PT_COLUMN_DATA_ONLY},
               {"bytes_live", .label = "Net total bytes allocated"},
               {"bytes_wasted", .label = "Total bytes wasted on internal fragmentation"},
               {"fragmentation", PT_UNIT_PERCENT, "Internal fragmentation"},
               {"ping_pong", .flags = PT_COLUMN_DATA_ONLY},
               {"cross_cpu", .label = "Cross CPU allocations", .flags = PT_COLUMN_TEXT_ONLY});

static void add(struct usage *usage, const struct kmem_object *object, int32_t cpu)
{
    usage->count++;
    usage->requested += (uint64_t)object->bytes_requested;
    usage->allocated += (uint64_t)object->bytes_allocated;
    if (object->interval.open) {
        usage->live += (uint64_t)object->bytes_allocated;
    } else if (!object->free_seen) {
        usage->freed_unseen += (uint64_t)object->bytes_allocated;
    } else {
        usage->cpu_unknown |= cpu < 0 || object->free_cpu == PT_UNKNOWN;
        usage->ping_pong += object->free_cpu != cpu;
    }
}

static void on_object(void *state, const pt_event *event)
{
    struct kmem_stat *self = state;
    const struct kmem_object *object = (const void *)pt_interval_of(event);
    if (!object->alloc_selected)
        return;
    add(&self->total, object, event->cpu);
    if (self->callers)
        add(pt_map_insert(self->by_caller, &object->caller, NULL), object, event->cpu);
}

static int64_t wasted(const struct usage *usage)
{
    return (int64_t)(usage->allocated - usage->requested);
}

static pt_value fragmentation(const struct usage *usage)
{
    return usage->allocated ? PT_REAL(100 * (double)wasted(usage) / (double)usage->allocated)
                            : PT_NONE;
}

static pt_value ping_pong(const struct usage *usage)
{
    return usage->cpu_unknown ? PT_NONE : PT_UINT(usage->ping_pong);
}

static void report_caller(pt_result *table, uint64_t caller, const struct usage *usage)
{
    pt_add_row(table, PT_VALUES(PT_SYMBOL(caller), PT_UINT(usage->count), PT_UINT(usage->requested),
                                PT_UINT(usage->allocated), PT_UINT(usage->live),
                                fragmentation(usage), ping_pong(usage)));
}

static void report_total(pt_result *table, const struct usage *total)
{
    char cross_cpu[48];
    snprintf(cross_cpu, sizeof cross_cpu, "%" PRIu64 "/%" PRIu64, total->ping_pong, total->count);
    pt_add_row(table, PT_VALUES(PT_UINT(total->count), PT_UINT(total->requested),
                                PT_UINT(total->allocated), PT_UINT(total->allocated - total->live),
                                PT_UINT(total->freed_unseen), PT_UINT(total->live),
                                PT_INT(wasted(total)), fragmentation(total), ping_pong(total),
                                total->cpu_unknown ? PT_NONE : PT_STRING(cross_cpu)));
}

static void start(pt_run *run, void *state)
{
    struct kmem_stat *self = state;
    self->by_caller = pt_map_new(1, sizeof(struct usage));
    if (pt_option_flag(run, "caller"))
        self->callers = pt_table(run, "callers", .title = "Slab allocations by caller",
                                 .columns = caller_columns, .sort = "bytes_allocated");
    self->summary = pt_table(run, "slab", .title = "SUMMARY (SLAB allocator)",
                             .columns = summary_columns, .summary = true);
    /* Selection is by allocation alone: not by an object's whole life, or its task's later name. */
    pt_on(run, "kmem.object", on_object, self, .all = true);
}

static void finish(pt_run *run, void *state)
{
    (void)run;
    const struct kmem_stat *self = state;
    for (size_t i = 0; i < pt_map_count(self->by_caller); i++)
        report_caller(self->callers, *pt_map_key_at(self->by_caller, i),
                      pt_map_value_at(self->by_caller, i));
    report_total(self->summary, &self->total);
}

static void release(void *state)
{
    struct kmem_stat *self = state;
    pt_map_free(self->by_caller);
}

PT_PLUGIN(.name = "kmem.stat", .summary = "Kernel slab allocations, in all and by caller",
          .help = "--pid, --time and the like pick allocations; their frees count whoever makes "
                  "them, and whenever.",
          .example = "perf kmem record -- make\n"
                     "ptrace kmem stat\n"
                     "ptrace kmem stat --caller --sort bytes_live",
          .options = PT_OPTIONS({"slab", PT_OPTION_FLAG, "the slab allocator (the default)"},
                                {"caller", PT_OPTION_FLAG, "add a row for each call site"}),
          .state_size = sizeof(struct kmem_stat), .start = start, .finish = finish,
          .release = release);
