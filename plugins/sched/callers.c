/* Drops the leading frames that every switch has: the tracepoint's and the scheduler's own. */
#include "callers.h"

#include <fnmatch.h>
#include <stdlib.h>

static bool is_plumbing(const pt_frame *frame)
{
    static const char *const patterns[] = {"perf_trace_*", "trace_event_*", "__traceiter_*",
                                           "__schedule",   "schedule",      "preempt_schedule"};
    for (size_t i = 0; frame->symbol && frame->flags & PT_FRAME_KERNEL && i < PT_COUNT(patterns);
         i++)
        if (fnmatch(patterns[i], frame->symbol->data, 0) == 0)
            return true;
    return false;
}

static struct callers trim(struct caller_cache *cache, pt_run *run, const pt_stack *stack)
{
    pt_frames frames = pt_stack_frames(run, stack);
    for (; frames.count && is_plumbing(frames.items[0]); frames.count--)
        frames.items++;
    if (cache->depth)
        frames.count = PT_MIN(frames.count, cache->depth);
    if (!frames.count)
        return (struct callers){0};
    cache->line.length = 0;
    for (size_t i = 0; i < frames.count; i++) {
        pt_put_string(&cache->line, i ? " <- " : "");
        pt_put_frame(&cache->line, frames.items[i]);
    }
    return (struct callers){pt_stack_of(run, frames), pt_intern(pt_buffer_text(&cache->line))};
}

struct callers callers_of(struct caller_cache *cache, pt_run *run, const pt_event *event)
{
    const pt_stack *stack = event->type->has & PT_HAS_STACK ? pt_event_functions(run, event) : NULL;
    if (!stack)
        return (struct callers){0};
    if (!cache->by_stack)
        cache->by_stack = pt_map_new(1, sizeof(struct callers));
    bool is_new;
    struct callers *callers = pt_map_insert(cache->by_stack, PT_WORDS((uintptr_t)stack), &is_new);
    if (is_new)
        *callers = trim(cache, run, stack);
    return *callers;
}

void caller_cache_release(struct caller_cache *cache)
{
    pt_map_free(cache->by_stack);
    free(cache->line.data);
}
