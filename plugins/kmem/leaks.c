/* `ptrace kmem leaks`: what is still live at the end, by the stack that allocated it. */
#include "../common/callers.h"
#include "object.h"

struct leak {
    uint64_t caller;
    const pt_stack *stack;
    uint64_t count, bytes, oldest, youngest, doubtful;
};

/* What is reported of one allocator. */
struct suspects {
    pt_run *run;
    uint64_t min_age;
    pt_map *leaks; /* caller and stack to struct leak; NULL if the allocator was not chosen */
    pt_result *table;
};

struct kmem_leaks {
    struct suspects slab, page;
};

static void on_object(void *state, const pt_event *event)
{
    struct suspects *self = state;
    const struct kmem_object *object = object_of(event);
    uint64_t age = object->interval.duration, caller = object->request.caller;
    if (!object->interval.open || !object->alloc_selected || age < self->min_age)
        return;
    const pt_stack *stack = pt_event_stack(self->run, event);
    struct leak *leak = pt_map_insert(self->leaks, PT_WORDS(caller, (uintptr_t)stack), NULL);
    if (!leak->count)
        *leak = (struct leak){caller, stack, .youngest = age};
    leak->count++;
    leak->bytes += (uint64_t)object->request.bytes_allocated;
    leak->oldest = PT_MAX(leak->oldest, age);
    leak->youngest = PT_MIN(leak->youngest, age);
    leak->doubtful += object->doubtful || misses_frees(self->run);
}

static void watch(pt_run *run, struct suspects *self, const char *event, const char *table,
                  const char *title)
{
    const pt_column *columns =
        PT_COLUMNS({"caller"}, {"count"}, {"bytes_live", PT_UNIT_BYTES, "live"},
                   {"oldest_ns", PT_UNIT_NS}, {"youngest_ns", PT_UNIT_NS}, {"doubtful"}, {"stack"});
    *self = (struct suspects){
        run, (uint64_t)pt_option_int(run, "min-age"), pt_map_new(2, sizeof(struct leak)),
        pt_table(run, table, .title = title, .columns = columns, .sort = "bytes_live")};
    pt_on(run, event, on_object, self, .stack = true, .all = true);
}

static void start(pt_run *run, void *state)
{
    struct kmem_leaks *self = state;
    struct allocators chosen = chosen_allocators(run);
    if (chosen.slab)
        watch(run, &self->slab, "kmem.object", "leaks", "Slab objects with no free seen");
    if (chosen.page)
        watch(run, &self->page, "kmem.page", "page_leaks", "Pages with no free seen");
}

static void report(const struct suspects *self)
{
    for (size_t i = 0; self->leaks && i < pt_map_count(self->leaks); i++) {
        const struct leak *leak = pt_map_value_at(self->leaks, i);
        pt_add_row(self->table,
                   PT_VALUES(caller_value(leak->caller), PT_UINT(leak->count), PT_UINT(leak->bytes),
                             PT_UINT(leak->oldest), PT_UINT(leak->youngest),
                             PT_UINT(leak->doubtful), PT_STACK(leak->stack)));
    }
}

static void finish(pt_run *run, void *state)
{
    (void)run;
    const struct kmem_leaks *self = state;
    report(&self->slab);
    report(&self->page);
}

static void release(void *state)
{
    struct kmem_leaks *self = state;
    pt_map_free(self->slab.leaks);
    pt_map_free(self->page.leaks);
}

PT_PLUGIN(.name = "kmem.leaks", .summary = "Kernel memory that was allocated and not freed",
          .help = "Caches and RCU also keep memory for a while: look for rows that grow with time.",
          .example = "ptrace kmem leaks -a --duration 60s --min-age 10s\n"
                     "ptrace kmem leaks --page -- ./server",
          .options = PT_OPTIONS(
              {"slab", PT_OPTION_FLAG, "slab objects (the default, if they were recorded)"},
              {"page", PT_OPTION_FLAG, "pages"},
              {"min-age", PT_OPTION_DURATION, "leave out what is younger at the end"}),
          .state_size = sizeof(struct kmem_leaks), .start = start, .finish = finish,
          .release = release);
