/* The payload of kmem.object and kmem.page: a piece of memory, from its allocation to its free. */
#ifndef KMEM_OBJECT_H
#define KMEM_OBJECT_H

#include <ptrace/plugin.h>

/* Who asked for what. It is all words, to serve as a key. */
struct request {
    uint64_t caller;
    const pt_name *gfp;
    union {
        const pt_name *cache;
        const pt_name *migrate_type;
    };
    union {
        int64_t bytes_requested;
        int64_t order;
    };
    int64_t bytes_allocated;
};

struct kmem_object {
    pt_interval interval;
    uint64_t address; /* of pages, the frame number */
    struct request request;
    int64_t free_cpu;
    bool free_seen;      /* false if it is still live, or its address was simply allocated again */
    bool doubtful;       /* events were lost in its life, and its true free may be among them */
    bool alloc_selected; /* the allocation itself passed --pid, --time and the like */
    bool tail;           /* a part, other than the first, of pages that were freed in parts */
};

#define REQUEST_FIELD(member, field_kind, ...)                                                     \
    {                                                                                              \
        .name = #member, .offset = offsetof(struct kmem_object, request.member),                   \
        .size = sizeof(uint64_t), .kind = (field_kind), .is_signed = (field_kind) == PT_FIELD_INT, \
        __VA_ARGS__                                                                                \
    }

/* The fields that both events have. */
#define SHARED_FIELDS                                                                              \
    PT_FIELD(struct kmem_object, address, PT_FIELD_ADDRESS),                                       \
        REQUEST_FIELD(caller, PT_FIELD_SYMBOL), REQUEST_FIELD(gfp, PT_FIELD_NAME),                 \
        REQUEST_FIELD(bytes_allocated, PT_FIELD_INT, .unit = PT_UNIT_BYTES),                       \
        PT_FIELD(struct kmem_object, free_cpu, PT_FIELD_INT),                                      \
        PT_FIELD(struct kmem_object, free_seen, PT_FIELD_BOOL),                                    \
        PT_FIELD(struct kmem_object, doubtful, PT_FIELD_BOOL),                                     \
        PT_FIELD(struct kmem_object, alloc_selected, PT_FIELD_BOOL)

static inline const struct kmem_object *object_of(const pt_event *event)
{
    return (const void *)pt_interval_of(event);
}

/* Page events that make no kmem.page: how many, and their bytes. */
struct strays {
    uint64_t *count, *bytes;
};

static inline struct strays failed_pages(pt_run *run)
{
    return (struct strays){pt_counter(run, "failed_page_allocations", "page allocations failed"),
                           pt_counter(run, "failed_page_bytes", "bytes were asked for by those")};
}

static inline struct strays unmatched_pages(pt_run *run)
{
    return (struct strays){
        pt_counter(run, "unmatched_page_frees", "page frees matched no live allocation"),
        pt_counter(run, "unmatched_page_bytes", "bytes were in those page frees")};
}

/* Whether the input lacks the frees of some tasks or CPUs. A live run captures them all. */
static inline bool misses_frees(pt_run *run)
{
    const pt_input *input = pt_input_of(run);
    return !input->live && (input->per_task || input->some_cpus);
}

/* Which allocators a report covers: those of --slab and --page, or else one that the input has. */
struct allocators {
    bool slab, page;
};

static inline struct allocators chosen_allocators(pt_run *run)
{
    struct allocators chosen = {pt_option_flag(run, "slab"), pt_option_flag(run, "page")};
    if (chosen.slab || chosen.page)
        return chosen;
    bool only_pages = !pt_find_type(run, "kmem.object") && pt_find_type(run, "kmem.page");
    return (struct allocators){!only_pages, only_pages};
}

#endif
