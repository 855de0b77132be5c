/* Breaks usage down by the keys of a view. */
#include "usage.h"

#include "../common/callers.h"

/* It holds the tasks among its keys. */
struct row {
    struct usage usage;
    pt_value keys[];
};

enum { MAX_FIGURES = 6 };

static const char *const key_columns[] = {
    [KEY_CALLER] = "caller", [KEY_ADDRESS] = "address", [KEY_PFN] = "pfn",
    [KEY_CACHE] = "cache",   [KEY_GFP] = "gfp",         [KEY_ORDER] = "order",
    [KEY_TID] = "tid",       [KEY_TASK] = "comm",       [KEY_MIGRATE_TYPE] = "migrate_type",
    [KEY_COMM] = "comm",     [KEY_STACK] = "stack"};

static const pt_column slab_figures[MAX_FIGURES] = {{"count"},
                                                    {"bytes_requested", PT_UNIT_BYTES, "requested"},
                                                    {"bytes_allocated", PT_UNIT_BYTES, "allocated"},
                                                    {"bytes_live", PT_UNIT_BYTES, "live"},
                                                    {"fragmentation", PT_UNIT_PERCENT},
                                                    {"ping_pong", .label = "ping-pong"}};

static const pt_column page_figures[MAX_FIGURES] = {{"count"},
                                                    {"bytes_allocated", PT_UNIT_BYTES, "allocated"},
                                                    {"bytes_live", PT_UNIT_BYTES, "live"},
                                                    {"ping_pong", .label = "ping-pong"}};

int64_t usage_wasted(const struct usage *usage)
{
    return (int64_t)(usage->allocated - usage->requested);
}

pt_value usage_fragmentation(const struct usage *usage)
{
    return usage->allocated ? PT_REAL(100 * (double)usage_wasted(usage) / (double)usage->allocated)
                            : PT_NONE;
}

pt_value usage_ping_pong(const struct usage *usage)
{
    return usage->cpu_unknown ? PT_NONE : PT_UINT(usage->ping_pong);
}

struct breakdown breakdown_new(pt_run *run, const struct view *view, bool of_pages)
{
    pt_column columns[MAX_KEYS + MAX_FIGURES + 1] = {0};
    size_t count = 0;
    for (; view->keys[count]; count++)
        columns[count].name = key_columns[view->keys[count]];
    memcpy(columns + count, of_pages ? page_figures : slab_figures, sizeof slab_figures);
    return (struct breakdown){
        run,
        view,
        count,
        of_pages,
        pt_map_new(count, sizeof(struct row) + count * sizeof(pt_value)),
        pt_table(run, view->table, .title = view->title, .columns = columns,
                 .sort = "bytes_allocated"),
    };
}

PT_INLINE pt_value key_value(pt_run *run, enum key key, const pt_event *event)
{
    const struct kmem_object *object = object_of(event);
    switch (key) {
    case KEY_CALLER:
        return caller_value(object->request.caller);
    case KEY_ADDRESS:
    case KEY_PFN:
        return PT_ADDRESS(object->address);
    case KEY_CACHE:
        return PT_NAME(object->request.cache);
    case KEY_GFP:
        return PT_NAME(object->request.gfp);
    case KEY_ORDER:
        return PT_INT(object->request.order);
    case KEY_MIGRATE_TYPE:
        return PT_NAME(object->request.migrate_type);
    case KEY_TID:
        return PT_KNOWN(event->task->tid < 0 ? PT_UNKNOWN : event->task->tid);
    case KEY_TASK:
        return PT_TASK(event->task);
    case KEY_COMM:
        return PT_NAME(event->task->comm);
    default:
        return PT_STACK(pt_event_stack(run, event));
    }
}

static void fill_keys(const struct breakdown *breakdown, struct row *row, const pt_event *event)
{
    for (size_t i = 0; i < breakdown->key_count; i++) {
        row->keys[i] = key_value(breakdown->run, breakdown->view->keys[i], event);
        if (row->keys[i].kind == PT_VALUE_TASK)
            pt_task_hold(row->keys[i].task);
    }
}

void breakdown_add(struct breakdown *breakdown, const pt_event *event)
{
    uint64_t words[MAX_KEYS];
    for (size_t i = 0; i < breakdown->key_count; i++)
        words[i] = key_value(breakdown->run, breakdown->view->keys[i], event).bits;
    bool is_new;
    struct row *row = pt_map_insert(breakdown->rows, words, &is_new);
    if (PT_UNLIKELY(is_new))
        fill_keys(breakdown, row, event);
    usage_add(&row->usage, event);
}

static void report_row(const struct breakdown *breakdown, const struct row *row)
{
    const struct usage *usage = &row->usage;
    pt_value cells[MAX_KEYS + MAX_FIGURES], *cell = cells + breakdown->key_count;
    memcpy(cells, row->keys, breakdown->key_count * sizeof *cells);
    *cell++ = PT_UINT(usage->count);
    if (!breakdown->of_pages)
        *cell++ = PT_UINT(usage->requested);
    *cell++ = PT_UINT(usage->allocated);
    *cell++ = PT_UINT(usage->live);
    if (!breakdown->of_pages)
        *cell++ = usage_fragmentation(usage);
    *cell = usage_ping_pong(usage);
    pt_add_row(breakdown->table, cells);
}

void breakdown_report(const struct breakdown *breakdown)
{
    for (size_t i = 0; i < pt_map_count(breakdown->rows); i++)
        report_row(breakdown, pt_map_value_at(breakdown->rows, i));
}

void breakdown_release(struct breakdown *breakdown)
{
    for (size_t i = 0; i < pt_map_count(breakdown->rows); i++) {
        const struct row *row = pt_map_value_at(breakdown->rows, i);
        for (size_t key = 0; key < breakdown->key_count; key++)
            if (row->keys[key].kind == PT_VALUE_TASK)
                pt_task_drop(row->keys[key].task);
    }
    pt_map_free(breakdown->rows);
}
