/* Publishes kmem.object: pairs slab allocations with frees by address, keeping only live ones. */
#include "ledger.h"

#define KMALLOC "kmem:kmalloc"
#define KFREE "kmem:kfree"
#define CACHE_ALLOC "kmem:kmem_cache_alloc"
#define CACHE_FREE "kmem:kmem_cache_free"

/* What kmalloc(0) returns. Like NULL it is no object, and freeing it does nothing. */
enum { ZERO_SIZE_PTR = 16 };

enum { CACHE_BITS = 10 };

/* One tracepoint's fields. `ptr` is NULL if the input lacks the tracepoint. */
struct reader {
    struct slab *slab;
    const pt_field *ptr, *name, *call_site, *bytes_req, *bytes_alloc, *gfp_flags;
};

/* An allocator's tracepoints. Before Linux 6.1, an allocation on a given node fired its own. */
struct allocator {
    struct reader alloc, alloc_node, free;
};

struct slab {
    struct allocator kmalloc, caches;
    uint64_t *failed, *unmatched;
    const pt_name *caches_seen[1 << CACHE_BITS];
    struct ledger ledger;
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

PT_INLINE const pt_name *cache_name(const struct reader *reader, const pt_event *event,
                                    uint64_t caller)
{
    if (!reader->name)
        return NULL;
    /* A caller mostly uses one cache, and comparing a name is cheaper than interning it. */
    const pt_name **last = &reader->slab->caches_seen[spread(caller, CACHE_BITS)];
    if (!*last || !spells(pt_bytes(event, reader->name), *last))
        *last = pt_intern(pt_string(event, reader->name));
    return *last;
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

    struct ledger *ledger = &self->ledger;
    struct allocation *allocation = ledger_at(ledger, address);
    if (allocation->birth.task)
        ledger_retire(ledger, allocation, REUSED, event->time, event->cpu);
    struct request *request = &allocation->origin.request;
    request->caller = pt_uint(event, reader->call_site);
    request->gfp = ledger_gfp(ledger, event, reader->gfp_flags);
    request->cache = cache_name(reader, event, request->caller);
    request->bytes_requested = pt_int(event, reader->bytes_req);
    request->bytes_allocated = pt_int(event, reader->bytes_alloc);
    allocation->origin.stack = ledger_stack(ledger, event);
    note_birth(&allocation->birth, event, 0);
}

static void on_free(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct slab *self = reader->slab;
    uint64_t address = pt_uint(event, reader->ptr);
    if (address <= ZERO_SIZE_PTR)
        return;

    struct allocation *allocation = ledger_at(&self->ledger, address);
    if (!allocation->birth.task) {
        *self->unmatched += event->selected;
        return;
    }
    struct request *request = &allocation->origin.request;
    if (!request->cache)
        request->cache = cache_name(reader, event, request->caller);
    ledger_retire(&self->ledger, allocation, FREED, event->time, event->cpu);
}

/* A field that gives a name. NULL if the type lacks it, or if every subscriber only counts. */
static const pt_field *naming_field(const struct reader *reader, const pt_type *type,
                                    const char *name)
{
    return reader->slab->ledger.demand.times_only ? NULL : pt_find_field(type, name);
}

static void *bind_free(pt_run *run, void *state, const pt_type *type)
{
    struct reader *reader = state;
    reader->ptr = pt_bind(run, type, "ptr");
    reader->name = naming_field(reader, type, "name");
    return reader;
}

static void *bind_alloc(pt_run *run, void *state, const pt_type *type)
{
    struct reader *reader = bind_free(run, state, type);
    reader->call_site = pt_bind(run, type, "call_site");
    reader->bytes_req = pt_bind(run, type, "bytes_req");
    reader->bytes_alloc = pt_bind(run, type, "bytes_alloc");
    reader->gfp_flags = naming_field(reader, type, "gfp_flags");
    return reader;
}

static void follow_allocs(struct slab *self, const char *name, struct reader *reader)
{
    reader->slab = self;
    pt_on(self->ledger.run, name, on_alloc, reader, bind_alloc, .stack = self->ledger.demand.stack,
          .optional = true, .all = true);
}

/* Other tasks and RCU free what a process allocates. */
static void follow_frees(struct slab *self, const char *name, struct reader *reader)
{
    reader->slab = self;
    pt_on(self->ledger.run, name, on_free, reader, bind_free, .optional = true, .all = true,
          .system_wide = true);
}

static void start(pt_run *run, void *state)
{
    struct slab *self = state;
    if (!ledger_start(&self->ledger, run, "kmem.object"))
        return;

    self->failed = pt_counter(run, "failed_allocations", "allocations failed");
    self->unmatched = pt_counter(run, "unmatched_frees", "frees matched no live allocation");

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
    ledger_finish(&self->ledger);
    warn_of_missing_frees(run, &self->kmalloc, KFREE);
    warn_of_missing_frees(run, &self->caches, CACHE_FREE);
}

static void release(void *state)
{
    struct slab *self = state;
    ledger_release(&self->ledger);
}

PT_PLUGIN(.name = "kmem", .summary = "Pairs slab allocations with their frees",
          .publishes = PT_PUBLISHES({
              .name = "kmem.object",
              .summary = "A slab object's life, from allocation to free",
              .fields = PT_FIELDS(SHARED_FIELDS, REQUEST_FIELD(cache, PT_FIELD_NAME),
                                  REQUEST_FIELD(bytes_requested, PT_FIELD_INT,
                                                .unit = PT_UNIT_BYTES)),
              .needs = PT_STRINGS(KMALLOC "|" CACHE_ALLOC, KFREE "|" CACHE_FREE),
              .uses = PT_STRINGS(CACHE_ALLOC, CACHE_FREE, KMALLOC "_node", CACHE_ALLOC "_node"),
          }),
          .state_size = sizeof(struct slab), .start = start, .finish = finish, .release = release);
