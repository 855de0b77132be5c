/* Finds who called into a part of the kernel: the first frame of a stack that is not its own. */
#ifndef COMMON_CALLERS_H
#define COMMON_CALLERS_H

#include <ptrace/plugin.h>

#include <fnmatch.h>

struct callers {
    pt_run *run;
    const char *const *inside; /* globs for the functions of that part */
    pt_map *by_stack, *by_symbol;
};

static inline struct callers callers_new(pt_run *run, const char *const *inside)
{
    return (struct callers){run, inside, pt_map_new(1, sizeof(uint64_t)),
                            pt_map_new(1, sizeof(bool))};
}

static inline void callers_release(struct callers *callers)
{
    pt_map_free(callers->by_stack);
    pt_map_free(callers->by_symbol);
}

static inline bool matches_any(const char *const *globs, const pt_name *symbol)
{
    while (*globs && fnmatch(*globs, symbol->data, 0) != 0)
        globs++;
    return *globs;
}

static inline bool is_inside(struct callers *callers, const pt_name *symbol)
{
    const char *const *tracing =
        PT_STRINGS("perf_trace_*", "do_perf_trace_*", "perf_tp_event", "__traceiter_*",
                   "__do_trace_*", "trace_event_*", "do_trace_event_*", "trace_buffer_*");
    bool is_new;
    bool *inside = pt_map_insert(callers->by_symbol, PT_WORDS((uintptr_t)symbol), &is_new);
    if (is_new)
        *inside = matches_any(callers->inside, symbol) || matches_any(tracing, symbol);
    return *inside;
}

static inline uint64_t find_caller(struct callers *callers, pt_frames frames)
{
    for (size_t i = 0; i < frames.count; i++) {
        const pt_frame *frame = frames.items[i];
        /* Below named frames a nameless one is a module's. At the leaf, symbols are missing. */
        if (!frame->symbol)
            return i ? frame->address : 0;
        /* The leaf is where the tracepoint fired, whatever a kernel calls that function. */
        if (i && !is_inside(callers, frame->symbol))
            return frame->address;
    }
    return 0;
}

/* The caller's address, or zero if the stack, which may be NULL, does not tell. */
static inline uint64_t caller_of(struct callers *callers, const pt_stack *stack)
{
    bool is_new;
    uint64_t *caller = pt_map_insert(callers->by_stack, PT_WORDS((uintptr_t)stack), &is_new);
    if (is_new)
        *caller = find_caller(callers, pt_kernel_frames(callers->run, stack));
    return *caller;
}

static inline pt_value caller_value(uint64_t caller)
{
    return caller ? PT_SYMBOL(caller) : PT_NONE;
}

/* The event's stack if it was recorded with one: a lone address tells nothing of callers. */
static inline const pt_stack *recorded_stack(pt_run *run, const pt_event *event)
{
    return event->type->has & PT_HAS_STACK ? pt_event_stack(run, event) : NULL;
}

#endif
