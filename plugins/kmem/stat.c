/* `ptrace kmem stat`: what the slab and page allocators handed out, in all and broken down. */
#include "summary.h"

#include <stdlib.h>

/* What is reported of one allocator. */
struct account {
    struct usage total;
    PT_ARRAY(struct breakdown) breakdowns;
    bool live_only;
    pt_result *summary; /* NULL if the allocator was not chosen */
};

struct kmem_stat {
    struct account slab, page;
};

static const struct view slab_views[] = {
    {"caller", "callers", "Slab allocations by caller", {KEY_CALLER}},
    {"alloc", "addresses", "Slab allocations by address", {KEY_ADDRESS, KEY_CALLER}},
    {"cache", "caches", "Slab allocations by cache", {KEY_CACHE}},
    {"gfp", "gfp", "Slab allocations by GFP flags", {KEY_GFP}},
    {"task", "tasks", "Slab allocations by task", {KEY_TID, KEY_TASK}},
    {"comm", "comms", "Slab allocations by command", {KEY_COMM}},
    {"stack", "stacks", "Slab allocations by stack", {KEY_CALLER, KEY_STACK}},
    {0}};

static const struct view page_views[] = {
    {"caller",
     "page_callers",
     "Page allocations by caller",
     {KEY_CALLER, KEY_ORDER, KEY_MIGRATE_TYPE, KEY_GFP}},
    {"alloc",
     "page_frames",
     "Page allocations by frame",
     {KEY_PFN, KEY_ORDER, KEY_MIGRATE_TYPE, KEY_GFP}},
    {"gfp", "page_gfp", "Page allocations by GFP flags", {KEY_GFP}},
    {"task", "page_tasks", "Page allocations by task", {KEY_TID, KEY_TASK}},
    {"comm", "page_comms", "Page allocations by command", {KEY_COMM}},
    {"stack", "page_stacks", "Page allocations by stack", {KEY_CALLER, KEY_STACK}},
    {0}};

static const struct view page_orders = {NULL,
                                        "page_orders",
                                        "Page allocations by order and migrate type",
                                        {KEY_ORDER, KEY_MIGRATE_TYPE}};

static void on_object(void *state, const pt_event *event)
{
    struct account *account = state;
    const struct kmem_object *object = object_of(event);
    if (!object->alloc_selected)
        return;
    usage_add(&account->total, event);
    if (account->live_only && !object->interval.open)
        return;
    for (size_t i = 0; i < account->breakdowns.count; i++)
        breakdown_add(&account->breakdowns.items[i], event);
}

static bool is_asked_for(pt_run *run, const char *choice)
{
    const char *by = pt_option_text(run, "by");
    bool alloc = pt_option_flag(run, "alloc");
    if (by && strcmp(strcmp(by, "thread") == 0 ? "task" : by, choice) == 0)
        return true;
    if (strcmp(choice, "caller") == 0)
        return pt_option_flag(run, "caller") || (pt_option_flag(run, "live") && !by && !alloc);
    return alloc && strcmp(choice, "alloc") == 0;
}

static void open_account(pt_run *run, struct account *account, bool of_pages)
{
    account->live_only = pt_option_flag(run, "live");
    for (const struct view *view = of_pages ? page_views : slab_views; view->choice; view++)
        if (is_asked_for(run, view->choice))
            *PT_PUSH(account->breakdowns) = breakdown_new(run, view, of_pages);
    account->summary = of_pages ? page_summary_new(run) : slab_summary_new(run);
    if (of_pages)
        *PT_PUSH(account->breakdowns) = breakdown_new(run, &page_orders, true);
    bool stack = is_asked_for(run, "stack") || (of_pages && is_asked_for(run, "caller"));
    bool names = !of_pages && (is_asked_for(run, "cache") || is_asked_for(run, "gfp"));
    /* Selection is by allocation alone: not by an object's whole life, or its task's later name. */
    pt_on(run, of_pages ? "kmem.page" : "kmem.object", on_object, account, .all = true,
          .stack = stack, .times_only = !stack && !names);
}

static void start(pt_run *run, void *state)
{
    struct kmem_stat *self = state;
    struct allocators chosen = chosen_allocators(run);
    if (!chosen.slab && is_asked_for(run, "cache"))
        pt_fail_usage(run, "pages belong to no cache, so --by cache needs --slab");
    if (chosen.slab)
        open_account(run, &self->slab, false);
    if (chosen.page)
        open_account(run, &self->page, true);
}

static void report_breakdowns(const struct account *account)
{
    for (size_t i = 0; i < account->breakdowns.count; i++)
        breakdown_report(&account->breakdowns.items[i]);
}

static void finish(pt_run *run, void *state)
{
    const struct kmem_stat *self = state;
    report_breakdowns(&self->slab);
    report_breakdowns(&self->page);
    if (self->slab.summary)
        slab_summary_fill(self->slab.summary, &self->slab.total);
    if (self->page.summary)
        page_summary_fill(run, self->page.summary, &self->page.total);
}

static void close_account(struct account *account)
{
    for (size_t i = 0; i < account->breakdowns.count; i++)
        breakdown_release(&account->breakdowns.items[i]);
    free(account->breakdowns.items);
}

static void release(void *state)
{
    struct kmem_stat *self = state;
    close_account(&self->slab);
    close_account(&self->page);
}

PT_PLUGIN(.name = "kmem.stat", .summary = "Kernel slab and page allocations",
          .help = "--pid, --time and the like pick allocations; their frees count whoever makes "
                  "them, and whenever.",
          .example = "ptrace kmem stat --caller -- make\n"
                     "ptrace kmem stat --by cache --sort bytes_live\n"
                     "ptrace kmem stat --page --caller --live -a --duration 10s",
          .options = PT_OPTIONS(
              {"slab", PT_OPTION_FLAG, "the slab allocator (the default, if it was recorded)"},
              {"page", PT_OPTION_FLAG, "the page allocator"},
              {"caller", PT_OPTION_FLAG, "add a row for each call site"},
              {"alloc", PT_OPTION_FLAG, "add a row for each address"},
              {"by", PT_OPTION_TEXT, "add a row for each of these", "KEY",
               .choices = "caller|cache|gfp|task|thread|comm|stack"},
              {"live", PT_OPTION_FLAG, "count in those rows only what is still live at the end"}),
          .state_size = sizeof(struct kmem_stat), .start = start, .finish = finish,
          .release = release);
