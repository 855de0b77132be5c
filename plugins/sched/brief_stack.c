/* Drops the leading frames that every switch has: the tracepoint's and the scheduler's own. */
#include "brief_stack.h"

#include <stdlib.h>

static const char *const SCHEDULER[] = {"__schedule", "schedule", "preempt_schedule", NULL};

static bool is_plumbing(struct brief_stacks *cache, const pt_frame *frame)
{
    return frame->symbol && frame->flags & PT_FRAME_KERNEL &&
           is_inside(&cache->scheduler, frame->symbol);
}

static struct brief_stack trim(struct brief_stacks *cache, pt_run *run, const pt_stack *stack)
{
    pt_frames frames = pt_stack_frames(run, stack);
    for (; frames.count && is_plumbing(cache, frames.items[0]); frames.count--)
        frames.items++;
    if (cache->depth)
        frames.count = PT_MIN(frames.count, cache->depth);
    if (!frames.count)
        return (struct brief_stack){0};
    cache->line.length = 0;
    for (size_t i = 0; i < frames.count; i++) {
        pt_put_string(&cache->line, i ? " <- " : "");
        pt_put_frame(&cache->line, frames.items[i]);
    }
    return (struct brief_stack){pt_stack_of(run, frames), pt_intern(pt_buffer_text(&cache->line))};
}

struct brief_stack brief_stack_of(struct brief_stacks *cache, pt_run *run, const pt_event *event)
{
    const pt_stack *stack = event->type->has & PT_HAS_STACK ? pt_event_functions(run, event) : NULL;
    if (!stack)
        return (struct brief_stack){0};
    if (!cache->by_stack) {
        cache->by_stack = pt_map_new(1, sizeof(struct brief_stack));
        cache->scheduler = callers_new(run, SCHEDULER);
    }
    bool is_new;
    struct brief_stack *brief = pt_map_insert(cache->by_stack, PT_WORDS((uintptr_t)stack), &is_new);
    if (is_new)
        *brief = trim(cache, run, stack);
    return *brief;
}

void brief_stacks_release(struct brief_stacks *cache)
{
    pt_map_free(cache->by_stack);
    callers_release(&cache->scheduler);
    free(cache->line.data);
}
