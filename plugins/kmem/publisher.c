/* Publishes kmem.object: pairs slab allocations with frees by address, keeping only live ones. */
#include "live.h"
#include "object.h"

#define KMALLOC "kmem:kmalloc"
#define KFREE "kmem:kfree"
#define CACHE_ALLOC "kmem:kmem_cache_alloc"
#define CACHE_FREE "kmem:kmem_cache_free"

/* What kmalloc(0) returns. Like NULL it is no object, and freeing it does nothing. */
enum { ZERO_SIZE_PTR = 16 };

/* One tracepoint's fields. `ptr` is NULL if the input lacks the tracepoint. */
struct reader {
    struct slab *slab;
    const pt_field *ptr, *name, *call_site, *bytes_req, *bytes_alloc;
};

/* An allocator's tracepoints. Before Linux 6.1, an allocation on a given node fired its own. */
struct allocator {
    struct reader alloc, alloc_node, free;
};

struct slab {
    pt_run *run;
    pt_demand objects;
    struct allocator kmalloc, caches;
    uint64_t *failed, *unmatched, *frees_not_seen, *doubtful;
    const pt_name *caches_seen[256];
    struct live live;
};

/* Whether the bytes are the name and its NUL. */
static bool spells(pt_text bytes, const pt_name *name)
{
    if (bytes.length != name->length + 1)
        return false;
    if (bytes.length < 8 || bytes.length > 16)
        return memcmp(bytes.data, name->data, bytes.length) == 0;
    size_t tail = bytes.length - 8;
    return memcmp(bytes.data, name->data, 8) == 0 &&
           memcmp(bytes.data + tail, name->data + tail, 8) == 0;
}

static const pt_name *cache_name(const struct reader *reader, const pt_event *event,
                                 uint64_t caller)
{
    if (!reader->name)
        return NULL;
    /* A caller mostly uses one cache, and comparing a name is cheaper than interning it. */
    const pt_name **last = &reader->slab->caches_seen[caller % PT_COUNT(reader->slab->caches_seen)];
    if (!*last || !spells(pt_bytes(event, reader->name), *last))
        *last = pt_intern(pt_string(event, reader->name));
    return *last;
}

/* The object as it stands at `end`, with no free seen. */
static struct kmem_object object_of(const struct slab *self, uint64_t address,
                                    const struct allocation *allocation, uint64_t end)
{
    return (struct kmem_object){
        .interval = {allocation->time, end - PT_MIN(allocation->time, end)},
        .address = address,
        .caller = allocation->caller,
        .cache = allocation->cache,
        .bytes_requested = allocation->bytes_requested,
        .bytes_allocated = allocation->bytes_allocated,
        .free_cpu = PT_UNKNOWN,
        .doubtful = pt_lost_since(self->run, allocation->time, PT_ANY_CPU),
        .alloc_selected = allocation->selected,
    };
}

static void publish(const struct slab *self, const struct allocation *allocation,
                    const struct kmem_object *object)
{
    pt_publish(self->run, self->objects.type, allocation->task, allocation->cpu, allocation->stack,
               &object->interval);
}

/* The address is in use again, so its last object was freed unseen. */
static void retire_unseen(struct slab *self, uint64_t address, const struct allocation *old,
                          uint64_t time)
{
    struct kmem_object object = object_of(self, address, old, time);
    *self->frees_not_seen += old->selected;
    publish(self, old, &object);
    pt_task_drop(old->task);
}

static void on_alloc(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct slab *self = reader->slab;
    uint64_t address = pt_uint(event, reader->ptr);
    if (address <= ZERO_SIZE_PTR) {
        *self->failed += !address && event->selected;
        return;
    }

    struct allocation *allocation = live_at(&self->live, address);
    if (allocation->task)
        retire_unseen(self, address, allocation, event->time);
    uint64_t caller = pt_uint(event, reader->call_site);
    *allocation = (struct allocation){
        .time = event->time,
        .caller = caller,
        .bytes_requested = pt_int(event, reader->bytes_req),
        .bytes_allocated = pt_int(event, reader->bytes_alloc),
        .task = pt_task_hold(event->task),
        .stack = self->objects.stack ? pt_event_stack(self->run, event) : NULL,
        .cache = cache_name(reader, event, caller),
        .cpu = event->cpu,
        .selected = event->selected,
    };
}

static void on_free(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct slab *self = reader->slab;
    uint64_t address = pt_uint(event, reader->ptr);
    if (address <= ZERO_SIZE_PTR)
        return;

    struct allocation *allocation = live_at(&self->live, address);
    if (!allocation->task) {
        *self->unmatched += event->selected;
        return;
    }
    struct kmem_object object = object_of(self, address, allocation, event->time);
    object.free_seen = true;
    object.free_cpu = event->cpu < 0 ? PT_UNKNOWN : event->cpu;
    if (!object.cache)
        object.cache = cache_name(reader, event, object.caller);
    publish(self, allocation, &object);
    pt_task_drop(allocation->task);
    allocation->task = NULL;
}

static void *bind_free(pt_run *run, void *state, const pt_type *type)
{
    struct reader *reader = state;
    reader->ptr = pt_bind(run, type, "ptr");
    reader->name = pt_find_field(type, "name");
    return reader;
}

static void *bind_alloc(pt_run *run, void *state, const pt_type *type)
{
    struct reader *reader = bind_free(run, state, type);
    reader->call_site = pt_bind(run, type, "call_site");
    reader->bytes_req = pt_bind(run, type, "bytes_req");
    reader->bytes_alloc = pt_bind(run, type, "bytes_alloc");
    return reader;
}

static void follow_allocs(struct slab *self, const char *name, struct reader *reader)
{
    reader->slab = self;
    pt_on(self->run, name, on_alloc, reader, bind_alloc, .stack = self->objects.stack,
          .optional = true, .all = true);
}

/* Other tasks and RCU free what a process allocates. */
static void follow_frees(struct slab *self, const char *name, struct reader *reader)
{
    reader->slab = self;
    pt_on(self->run, name, on_free, reader, bind_free, .optional = true, .all = true,
          .system_wide = true);
}

static void start(pt_run *run, void *state)
{
    struct slab *self = state;
    self->run = run;
    self->live.map = pt_map_new(1, sizeof(struct allocation));
    self->objects = pt_demand_for(run, "kmem.object");
    if (!self->objects.type)
        return;

    self->failed = pt_counter(run, "failed_allocations", "allocations failed");
    self->unmatched = pt_counter(run, "unmatched_frees", "frees matched no live allocation");
    self->frees_not_seen =
        pt_counter(run, "frees_not_seen", "objects were freed unseen (their address was reused)");
    self->doubtful = pt_counter(run, "doubtful_live_objects",
                                "objects that seem live may have been freed in lost events");

    follow_allocs(self, KMALLOC, &self->kmalloc.alloc);
    follow_allocs(self, KMALLOC "_node", &self->kmalloc.alloc_node);
    follow_frees(self, KFREE, &self->kmalloc.free);
    follow_allocs(self, CACHE_ALLOC, &self->caches.alloc);
    follow_allocs(self, CACHE_ALLOC "_node", &self->caches.alloc_node);
    follow_frees(self, CACHE_FREE, &self->caches.free);
}

static void warn_of_missing_frees(pt_run *run, const struct allocator *allocator, const char *name)
{
    if ((allocator->alloc.ptr || allocator->alloc_node.ptr) && !allocator->free.ptr)
        pt_warn(run, "the recording lacks %s, so objects that it freed seem live", name);
}

static void finish(pt_run *run, void *state)
{
    struct slab *self = state;
    const pt_map *live = live_gather(&self->live);
    for (size_t i = 0; i < pt_map_count(live); i++) {
        const struct allocation *allocation = pt_map_value_at(live, i);
        struct kmem_object object =
            object_of(self, *pt_map_key_at(live, i), allocation, pt_now(run));
        object.interval.open = true;
        *self->doubtful += object.doubtful && allocation->selected;
        publish(self, allocation, &object);
    }

    warn_of_missing_frees(run, &self->kmalloc, KFREE);
    warn_of_missing_frees(run, &self->caches, CACHE_FREE);
    if (pt_input_of(run)->per_task && pt_map_count(live))
        pt_warn(run, "the recording follows only some tasks, and others may free their objects: "
                     "\"live\" means only \"free not seen\" (record with -a)");
}

static void release(void *state)
{
    struct slab *self = state;
    const pt_map *live = live_gather(&self->live);
    for (size_t i = 0; i < pt_map_count(live); i++) {
        const struct allocation *allocation = pt_map_value_at(live, i);
        pt_task_drop(allocation->task);
    }
    pt_map_free(self->live.map);
}

PT_PLUGIN(.name = "kmem", .summary = "Pairs slab allocations with their frees",
          .publishes = PT_PUBLISHES({
              .name = "kmem.object",
              .summary = "A slab object's life, from allocation to free",
              .fields = PT_FIELDS(PT_FIELD(struct kmem_object, address, PT_FIELD_ADDRESS),
                                  PT_FIELD(struct kmem_object, caller, PT_FIELD_SYMBOL),
                                  PT_FIELD(struct kmem_object, cache, PT_FIELD_NAME),
                                  PT_FIELD(struct kmem_object, bytes_requested, PT_FIELD_INT,
                                           .unit = PT_UNIT_BYTES),
                                  PT_FIELD(struct kmem_object, bytes_allocated, PT_FIELD_INT,
                                           .unit = PT_UNIT_BYTES),
                                  PT_FIELD(struct kmem_object, free_cpu, PT_FIELD_INT),
                                  PT_FIELD(struct kmem_object, free_seen, PT_FIELD_BOOL),
                                  PT_FIELD(struct kmem_object, doubtful, PT_FIELD_BOOL),
                                  PT_FIELD(struct kmem_object, alloc_selected, PT_FIELD_BOOL)),
              .needs = PT_STRINGS(KMALLOC "|" CACHE_ALLOC, KFREE "|" CACHE_FREE),
              .uses = PT_STRINGS(CACHE_ALLOC, CACHE_FREE, KMALLOC "_node", CACHE_ALLOC "_node"),
          }),
          .state_size = sizeof(struct slab), .start = start, .finish = finish, .release = release);
