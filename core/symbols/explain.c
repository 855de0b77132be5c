/* Tells the user which libraries lack names, how much that matters, and what would supply them. */
#include "symbols/state.h"

#include "symbols/binary.h"

#include <stdlib.h>

enum { MAX_LISTED = 5 };

/* A library in which frames that were shown have no name. */
struct lack {
    const pt_name *library;
    const char *problem;
    enum remedy remedy;
    uint64_t samples;          /* those with such a frame anywhere in their stack */
    const pt_name *last_stack; /* so that a stack counts once */
};

/* An address in no mapping is most often no address at all, so no file would name it. */
static bool lacks_name(const struct symbols *symbols, const struct frame *frame)
{
    bool explained = (frame->public.flags & PT_FRAME_KERNEL) && symbols->kernel.problem;
    return frame->looked_up && !frame->public.symbol && frame->image && !explained;
}

static struct lack *lack_of(pt_map *lacks, const struct frame *frame)
{
    struct lack *lack = pt_map_insert(lacks, PT_WORDS((uintptr_t)frame->public.library), NULL);
    const struct binary *binary = frame->image->binary;
    lack->library = frame->public.library;
    if (binary && binary->problem && !(frame->public.flags & PT_FRAME_JIT)) {
        lack->problem = binary->problem;
        lack->remedy = binary->remedy;
    } else if (frame->image->kernel && !is_kernel_proper(frame->image)) {
        lack->problem =
            "pass --kallsyms from the boot that was recorded, or --symfs with its .ko file";
    }
    return lack;
}

static void find_lacks(struct symbols *symbols, pt_map *lacks)
{
    for (size_t i = 0; i < pt_map_count(symbols->frames); i++) {
        const struct frame *frame = *(struct frame **)pt_map_value_at(symbols->frames, i);
        struct lack *lack = lacks_name(symbols, frame) ? lack_of(lacks, frame) : NULL;
        if (lack && !lack->problem && (frame->public.flags & PT_FRAME_JIT))
            lack->problem = jit_problem(&symbols->jit, frame->image);
    }
}

/* Returns the number of samples whose stacks were shown. */
static uint64_t weigh_lacks(const struct symbols *symbols, pt_map *lacks)
{
    const pt_map *stacks = symbols->stacks.by_hash;
    uint64_t total = 0;
    for (size_t i = 0; stacks && i < pt_map_count(stacks); i++) {
        const pt_name *stack = *(const pt_name **)pt_map_value_at(stacks, i);
        const struct stack_use *use = pool_extra(&symbols->stacks, stack);
        if (!use->looked_up)
            continue;
        total += use->samples;
        pt_frames frames = frames_in(stack);
        for (size_t j = 0; j < frames.count; j++) {
            if (!lacks_name(symbols, frame_of(frames.items[j])))
                continue;
            struct lack *lack = lack_of(lacks, frame_of(frames.items[j]));
            lack->samples += lack->last_stack == stack ? 0 : use->samples;
            lack->last_stack = stack;
        }
    }
    return total;
}

static int by_samples(const void *left, const void *right)
{
    const struct lack *a = left, *b = right;
    if (a->samples != b->samples)
        return a->samples > b->samples ? -1 : 1;
    return strcmp(a->library->data, b->library->data);
}

static void put_lack(pt_buffer *out, const struct lack *lack, uint64_t total)
{
    pt_put_string(out, "\n  ");
    pt_put_printable(out, pt_name_text(lack->library));
    double share = lack->samples ? 100.0 * (double)lack->samples / (double)total : 0;
    if (share >= 0.1)
        pt_put_format(out, " (in %.1f%% of stacks)", share);
    else if (lack->samples)
        pt_put_string(out, " (in under 0.1% of stacks)");
    pt_put_format(out, ": %s", lack->problem);
}

static void warn_of_lacks(const struct lack *lacks, size_t count, uint64_t total)
{
    pt_buffer text = {0};
    unsigned remedies = 0;
    for (size_t i = 0; i < PT_MIN(count, MAX_LISTED); i++) {
        put_lack(&text, &lacks[i], total);
        remedies |= 1U << lacks[i].remedy;
    }
    if (count > MAX_LISTED)
        pt_put_format(&text, "\n  and %zu more", count - MAX_LISTED);
    if (remedies & 1U << REMEDY_SYMFS)
        pt_put_string(&text, "\nPass --symfs DIR, with the recorded files at their paths in DIR.");
    if (remedies & 1U << REMEDY_DEBUG_FILE)
        pt_put_string(&text, "\nFor a stripped file, install its -dbgsym or -debuginfo package, or "
                             "set DEBUGINFOD_URLS.");
    warning("symbols are missing for:%s", pt_buffer_string(&text));
    free(text.data);
}

void symbols_explain(struct symbols *symbols)
{
    if (symbols->kernel.problem && !stored_knows_kernel(symbols->stored))
        warning("kernel addresses have no names: %s", symbols->kernel.problem);
    if (!*symbols->unnamed_frames)
        return;
    pt_map *lacks = pt_map_new(1, sizeof(struct lack));
    find_lacks(symbols, lacks);
    uint64_t total = weigh_lacks(symbols, lacks);
    PT_ARRAY(struct lack) listed = {0};
    for (size_t i = 0; i < pt_map_count(lacks); i++) {
        const struct lack *lack = pt_map_value_at(lacks, i);
        if (lack->problem)
            *PT_PUSH(listed) = *lack;
    }
    if (listed.count) {
        qsort(listed.items, listed.count, sizeof *listed.items, by_samples);
        warn_of_lacks(listed.items, listed.count, total);
    }
    free(listed.items);
    pt_map_free(lacks);
}
