/*
 * Stacks and symbols. Stacks and frames are interned: equal ones are the same pointer, and last
 * for the run. Taking a stack is cheap; its names are looked up when its frames are asked for.
 */
#ifndef PTRACE_STACK_H
#define PTRACE_STACK_H

#include <ptrace/event.h>

enum {
    PT_FRAME_KERNEL = 1 << 0,
    PT_FRAME_JIT = 1 << 1,
    PT_FRAME_INLINE = 1 << 2,
};

typedef struct pt_frame {
    uint64_t address;       /* an offset into its file; absolute in the kernel or in no file */
    uint64_t offset;        /* from the start of `symbol` */
    const pt_name *symbol;  /* demangled, without parameters; NULL when unknown */
    const pt_name *library; /* a path, or "[kernel.kallsyms]"; NULL when unknown */
    uint32_t flags;         /* PT_FRAME_* */
    uint32_t index;         /* frames are numbered from zero, for caches of your own */
} pt_frame;

typedef struct pt_frames {
    const pt_frame *const *items; /* the leaf comes first */
    size_t count;
} pt_frames;

/* The event's stack, or its one sampled address if it has no other. NULL when it has neither. */
PT_API const pt_stack *pt_event_stack(pt_run *run, const pt_event *event);
/*
 * The same, for those who show only function names: a frame may stand for any address in its
 * function or, if it has no name, in its library. Long profiles then need far less memory.
 */
PT_API const pt_stack *pt_event_functions(pt_run *run, const pt_event *event);
/* The frame of the sampled address, or NULL. */
PT_API const pt_frame *pt_event_frame(pt_run *run, const pt_event *event);
/* The same as a stack of one frame, which may stand for any address in its function. */
PT_API const pt_stack *pt_event_site(pt_run *run, const pt_event *event);
/* No frames for NULL. */
PT_API pt_frames pt_stack_frames(pt_run *run, const pt_stack *stack);
/* Only the kernel's frames, at its leaf. No program's symbols are loaded for these. */
PT_API pt_frames pt_kernel_frames(pt_run *run, const pt_stack *stack);
/* The frame of an address in the kernel, or else in the memory of `task`, which may be NULL. */
PT_API const pt_frame *pt_frame_at(pt_run *run, const pt_task *task, uint64_t address)
    __attribute__((returns_nonnull));

/* A frame that need lie nowhere, with the members of `like` but its `index`. */
PT_API const pt_frame *pt_named_frame(pt_run *run, const pt_frame *like)
    __attribute__((returns_nonnull));
/* The stack of these frames of this run, the leaf first. NULL for none. */
PT_API const pt_stack *pt_stack_of(pt_run *run, pt_frames frames);

/* The one frame that stands for all in its function. Overloads and static namesakes are apart. */
PT_API const pt_frame *pt_frame_function(pt_run *run, const pt_frame *frame)
    __attribute__((returns_nonnull));
/* A C++ function's name with its parameters. NULL for any other. */
PT_API const pt_name *pt_frame_signature(pt_run *run, const pt_frame *frame);

typedef struct pt_source {
    const pt_name *file; /* NULL when unknown */
    uint32_t line;
} pt_source;

/* Where the frame stands in its source, by its file's debug information. */
PT_API pt_source pt_frame_source(pt_run *run, const pt_frame *frame);
/*
 * The path of a regular file on this machine that holds that source, or NULL. It is fetched through
 * debuginfod if DEBUGINFOD_URLS is set, and else sought under --symfs and at its own path.
 */
PT_API const pt_name *pt_source_path(pt_run *run, const pt_frame *frame);
/*
 * The static variable at an address in the memory of `task`, or for NULL in the kernel's:
 * "tasklist_lock", "init_mm+0x78". NULL if it is in none that has a symbol.
 */
PT_API const pt_name *pt_variable_at(pt_run *run, const pt_task *task, uint64_t address);

/* Appends the frame's name in a collapsed stack: its symbol, else "[libc.so.6]" or "[unknown]". */
PT_API void pt_put_frame(pt_buffer *out, const pt_frame *frame);
/* Appends "function+0x1f", or the address in hex when it has no symbol. */
PT_API void pt_put_location(pt_buffer *out, const pt_frame *frame);

#endif
