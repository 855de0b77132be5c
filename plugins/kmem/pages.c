/*
 * Publishes kmem.page. A block of 2^order frames may be split and freed in parts, so a free, or an
 * allocation over frames that seem live, retires whatever lies in its range. mm_page_free_batched
 * is not read: the kernel fires mm_page_free for those pages as well.
 */
#include "ledger.h"

#include <stdlib.h>

#define PAGE_ALLOC "kmem:mm_page_alloc"
#define PAGE_FREE "kmem:mm_page_free|kmem:mm_page_free_direct"

enum { MAX_ORDER = 15, WORD_ORDER = 6, WORD_FRAMES = 1 << WORD_ORDER, USUAL_PAGE_SIZE = 4096 };
enum { MIGRATE_TYPES = 4 };

static const char *const *const allocator_functions =
    PT_STRINGS("alloc_pages*", "__alloc_pages*", "alloc_frozen_pages*", "__alloc_frozen_pages*",
               "alloc_page_interleave*", "folio_alloc", "folio_alloc_noprof", "folio_alloc_mpol*",
               "__folio_alloc*", "vma_alloc_folio*", "vma_alloc_zeroed_movable_folio*",
               "get_free_pages*", "__get_free_pages*", "get_zeroed_page*",
               "get_page_from_freelist*", "try_alloc_pages*", "trace_mm_page_alloc*");

/* One tracepoint's fields. Old kernels give a pointer to the struct page, and no frame number. */
struct reader {
    struct pages *pages;
    const pt_field *pfn, *page, *order, *gfp_flags, *migratetype;
};

struct block {
    uint64_t first;
    unsigned span; /* its order; zero if it cannot be told which frames follow the first */
};

struct pages {
    struct reader alloc, free;
    struct callers callers;
    pt_map *in_use;                  /* a word of bits for each 64 frames */
    uint64_t last_index, *last_word; /* the latest lookup in it */
    int64_t page_size;
    const pt_name *migrate_types[MIGRATE_TYPES + 1];
    struct strays failed, unmatched;
    uint64_t *impossible;
    struct ledger ledger;
};

/* ---- Which frames are in use ---- */

static uint64_t word_count(struct block block)
{
    return block.span > WORD_ORDER ? UINT64_C(1) << (block.span - WORD_ORDER) : 1;
}

static uint64_t bits_of(struct block block)
{
    if (block.span >= WORD_ORDER)
        return UINT64_MAX;
    return ((UINT64_C(1) << (1U << block.span)) - 1) << block.first % WORD_FRAMES;
}

/* Good until the next call. */
PT_INLINE uint64_t *word_at(struct pages *self, uint64_t index)
{
    if (self->last_index != index || !self->last_word) {
        self->last_index = index;
        self->last_word = pt_map_insert(self->in_use, &index, NULL);
    }
    return self->last_word;
}

/* Flips the block's bits, which are all alike. */
PT_INLINE void flip(struct pages *self, struct block block)
{
    for (uint64_t i = 0; i < word_count(block); i++)
        *word_at(self, block.first / WORD_FRAMES + i) ^= bits_of(block);
}

/* ---- Retiring ---- */

static uint64_t aligned(uint64_t frame, unsigned span)
{
    return frame >> span << span;
}

/* The allocation that holds a frame in use: blocks are aligned, and never overlap. */
static struct allocation *holder_of(struct pages *self, uint64_t frame)
{
    struct allocation *holder = ledger_at(&self->ledger, frame);
    for (unsigned span = 1; !holder->birth.task; span++)
        holder = ledger_at(&self->ledger, aligned(frame, span));
    return holder;
}

/* Halves an allocation, and returns the half that holds `frame`. */
static struct allocation *split(struct pages *self, struct allocation *lower, uint64_t frame)
{
    lower->birth.span--;
    lower->origin.request.bytes_allocated /= 2;
    struct allocation upper = *lower;
    upper.address += UINT64_C(1) << upper.birth.span;
    upper.birth.tail = true;
    pt_task_hold(upper.birth.task);
    *ledger_at(&self->ledger, upper.address) = upper;
    return ledger_at(&self->ledger, aligned(frame, upper.birth.span));
}

/* Retires all that is live in the block. False if nothing was. */
PT_INLINE bool vacate(struct pages *self, struct block block, enum ending ending,
                      const pt_event *event)
{
    bool found = false;
    for (uint64_t i = 0; i < word_count(block); i++) {
        uint64_t index = block.first / WORD_FRAMES + i;
        for (uint64_t used; (used = *word_at(self, index) & bits_of(block));) {
            uint64_t frame = index * WORD_FRAMES + (uint64_t)__builtin_ctzll(used);
            struct allocation *part = holder_of(self, frame);
            while (part->birth.span > block.span)
                part = split(self, part, frame);
            flip(self, (struct block){part->address, part->birth.span});
            ledger_retire(&self->ledger, part, ending, event->time, event->cpu);
            found = true;
        }
    }
    return found;
}

/* ---- Events ---- */

/* False for an order that the allocator cannot have. */
PT_INLINE bool read_block(const struct reader *reader, const pt_event *event, struct block *block,
                          int64_t *bytes)
{
    uint64_t order = pt_uint(event, reader->order);
    if (order > MAX_ORDER) {
        ++*reader->pages->impossible;
        return false;
    }
    block->first = pt_uint(event, reader->pfn ? reader->pfn : reader->page);
    bool whole = reader->pfn && aligned(block->first, (unsigned)order) == block->first;
    block->span = whole ? (unsigned)order : 0;
    *bytes = reader->pages->page_size << order;
    return true;
}

static bool has_failed(const struct reader *reader, uint64_t first)
{
    if (!reader->pfn)
        return !first;
    return first == (reader->pfn->size == 4 ? UINT32_MAX : UINT64_MAX);
}

static void count_stray(struct strays strays, const pt_event *event, int64_t bytes)
{
    *strays.count += event->selected;
    *strays.bytes += event->selected ? (uint64_t)bytes : 0;
}

static const pt_name *migrate_type(const struct reader *reader, const pt_event *event)
{
    if (!reader->migratetype)
        return NULL;
    uint64_t number = pt_uint(event, reader->migratetype);
    return reader->pages->migrate_types[PT_MIN(number, MIGRATE_TYPES)];
}

static void on_alloc(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct pages *self = reader->pages;
    struct ledger *ledger = &self->ledger;
    struct block block;
    int64_t bytes;
    if (!read_block(reader, event, &block, &bytes))
        return;
    if (has_failed(reader, block.first)) {
        count_stray(self->failed, event, bytes);
        return;
    }
    vacate(self, block, REUSED, event);
    flip(self, block);

    const pt_stack *stack = ledger_stack(ledger, event);
    struct allocation *allocation = ledger_at(ledger, block.first);
    allocation->origin = (struct origin){{.caller = stack ? caller_of(&self->callers, stack) : 0,
                                          .gfp = ledger_gfp(ledger, event, reader->gfp_flags),
                                          .migrate_type = migrate_type(reader, event),
                                          .order = pt_int(event, reader->order),
                                          .bytes_allocated = bytes},
                                         stack};
    note_birth(&allocation->birth, event, block.span);
}

static void on_free(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct block block;
    int64_t bytes;
    if (read_block(reader, event, &block, &bytes) && !vacate(reader->pages, block, FREED, event))
        count_stray(reader->pages->unmatched, event, bytes);
}

static void *bind_reader(pt_run *run, void *state, const pt_type *type)
{
    struct reader *reader = state;
    reader->page = pt_find_field(type, "page");
    reader->pfn = reader->page ? pt_find_field(type, "pfn") : pt_bind(run, type, "pfn");
    reader->order = pt_bind(run, type, "order");
    reader->gfp_flags = pt_find_field(type, "gfp_flags");
    reader->migratetype = pt_find_field(type, "migratetype");
    return reader;
}

static bool is_before_linux_4_4(const pt_input *input)
{
    for (size_t i = 0; i < input->facts.count; i++) {
        if (strcmp(input->facts.items[i].name->data, "os release") != 0)
            continue;
        char *rest;
        long major = strtol(input->facts.items[i].value->data, &rest, 10);
        return *rest == '.' && (major < 4 || (major == 4 && strtol(rest + 1, NULL, 10) < 4));
    }
    return false;
}

static void start(pt_run *run, void *state)
{
    static const char *const migrate_types[][MIGRATE_TYPES + 1] = {
        {"unmovable", "movable", "reclaimable", "highatomic", "other"},
        {"unmovable", "reclaimable", "movable", "reserve", "other"}};
    struct pages *self = state;
    self->callers = callers_new(run, allocator_functions);
    self->in_use = pt_map_new(1, sizeof(uint64_t));
    if (!ledger_start(&self->ledger, run, "kmem.page"))
        return;
    const pt_input *input = pt_input_of(run);
    self->page_size = input->page_size ? input->page_size : USUAL_PAGE_SIZE;
    for (size_t i = 0; i <= MIGRATE_TYPES; i++)
        self->migrate_types[i] = pt_name_of(migrate_types[is_before_linux_4_4(input)][i]);
    self->failed = failed_pages(run);
    self->unmatched = unmatched_pages(run);
    self->impossible =
        pt_counter(run, "oversized_page_events", "page events of an order above 15 were left out");

    self->alloc.pages = self->free.pages = self;
    pt_on(run, PAGE_ALLOC, on_alloc, &self->alloc, bind_reader, .stack = self->ledger.demand.stack,
          .all = true);
    pt_on(run, PAGE_FREE, on_free, &self->free, bind_reader, .all = true, .system_wide = true);
}

static void finish(pt_run *run, void *state)
{
    (void)run;
    struct pages *self = state;
    ledger_finish(&self->ledger);
}

static void release(void *state)
{
    struct pages *self = state;
    ledger_release(&self->ledger);
    callers_release(&self->callers);
    pt_map_free(self->in_use);
}

PT_PLUGIN(.name = "pages", .summary = "Pairs page allocations with their frees",
          .publishes = PT_PUBLISHES({
              .name = "kmem.page",
              .summary = "A block of pages, from allocation to free",
              .fields = PT_FIELDS(SHARED_FIELDS, REQUEST_FIELD(order, PT_FIELD_INT),
                                  REQUEST_FIELD(migrate_type, PT_FIELD_NAME),
                                  PT_FIELD(struct kmem_object, tail, PT_FIELD_BOOL)),
              .needs = PT_STRINGS(PAGE_ALLOC, PAGE_FREE),
          }),
          .state_size = sizeof(struct pages), .start = start, .finish = finish, .release = release);
