/* What the files behind symbols.h share. */
#ifndef SYMBOLS_STATE_H
#define SYMBOLS_STATE_H

#include "base/intern.h"
#include "symbols/jit/jit.h"
#include "symbols/kernel/kernel.h"
#include "symbols/stored/stored.h"

/* Whose memory an address is in. */
enum realm {
    REALM_USER,
    REALM_KERNEL,
    REALM_FOREIGN, /* a guest's or a hypervisor's, of which nothing is known */
    REALM_UNSTATED,
};

struct frame_details {
    const struct unwind_rule *rule;
    pt_frames expansion; /* with its inlined calls, the innermost first; empty until asked for */
    pt_source source;
    const pt_frame *whole; /* for a level of an expansion, the frame that was expanded */
    uint32_t level;
    bool has_rule, has_source;
    bool lacks_table; /* its code is at hand or was made at run time, and has no rule */
};

struct frame {
    pt_frame public;
    struct image *image;      /* NULL when nothing is known to be mapped there */
    const pt_frame *function; /* the first frame that was seen in its function, or NULL */
    struct frame_details *details;
    const struct jit_function *jit; /* what a runtime had made there, or NULL */
    bool generated; /* in code that the kernel made at run time, which `image` names */
    bool timed;     /* its address may be in another function at another time */
    bool looked_up;
};

/* A pt_stack is a pooled array of pointers to frames, with this before it. */
struct stack_use {
    uint64_t samples : 63;
    bool looked_up : 1;
};

struct symbols {
    struct origin origin;
    struct kernel kernel;
    struct jit jit;
    struct stored *stored; /* what the recording itself holds, which comes first; or NULL */
    const struct keeper *keeper;
    const char *symfs;
    enum inlining inlining;
    const struct space *kernel_space;
    struct spaces *generated; /* its kernel space has an image for each run-time symbol */
    uint64_t kernel_symbol_changes;

    pt_map *frames;       /* image, address and realm -> struct frame * */
    pt_map *functions;    /* image, flags, symbol and start -> const pt_frame * */
    pt_map *named_frames; /* the members of a pt_frame -> struct frame * */
    struct arena frame_memory;
    uint32_t frame_count;
    struct recent_frame *recent_frames;

    struct pool stacks;
    struct recent_stack *recent_stacks;
    PT_ARRAY(const pt_frame *) chain; /* the stack being built */

    uint64_t *unnamed_frames, *stacks_cut_short;
};

/* Changes whenever the meaning of a kernel address may have. */
static inline uint64_t kernel_generation(const struct symbols *symbols)
{
    return space_generation(symbols->kernel_space) + symbols->kernel_symbol_changes;
}

/* Call it before making the frames of a sample. */
static inline void follow_jitdump(struct symbols *symbols, const struct sample *sample)
{
    if (PT_UNLIKELY(symbols->jit.has_dumps))
        jit_advance(&symbols->jit, task_of(sample->event.task), sample->event.time);
}

static inline struct frame *frame_of(const pt_frame *frame)
{
    return (struct frame *)(uintptr_t)frame;
}

static inline pt_frames frames_in(const pt_name *pooled)
{
    return (pt_frames){(const void *)pooled->data, pooled->length / sizeof(const pt_frame *)};
}

/* The frame of an address, which may not have its name yet. `space` may be NULL. */
const pt_frame *intern_frame(struct symbols *symbols, const struct space *space, enum realm realm,
                             uint64_t address);
/* The same, for an offset into an image. */
struct frame *frame_in(struct symbols *symbols, struct image *image, enum realm realm,
                       uint64_t address);
/* Decides, the first time, whether to trust the kernel's table. */
void check_kernel(struct symbols *symbols);
/* Gives the frame its name, if it has one, and returns it. */
const pt_frame *look_up_frame(struct symbols *symbols, const pt_frame *frame);
/* The one frame that stands for all those of the same function. */
const pt_frame *function_of(struct symbols *symbols, const pt_frame *frame);
struct binary *binary_of(struct symbols *symbols, struct image *image)
    __attribute__((returns_nonnull));

/* named.c */
const pt_frame *adopt_frame(struct symbols *symbols, struct given_frame *given);

/* details.c */
/* NULL when there is none; lacks_unwind_table() then says whether that is by design. */
const struct unwind_rule *unwind_rule_of(struct symbols *symbols, const pt_frame *frame,
                                         size_t register_count);
bool lacks_unwind_table(const pt_frame *frame);
pt_frames expansion_of(struct symbols *symbols, const pt_frame *frame);

/* variables.c: the mapping of the code to whose data an address may belong, or NULL. */
const struct mapping *code_below(const struct space *space, uint64_t address);

/* stacks.c */
/* The frame of the sampled address, which may not have its name yet; or NULL. */
const pt_frame *sampled_frame(struct symbols *symbols, const struct sample *sample);
/* Adds a caller to the stack being built, with its inlined calls if `expand`. */
void push_frame(struct symbols *symbols, const pt_frame *frame, bool expand);
/* The memory in which a user's stack lies, given its innermost address. */
const struct space *user_space(const struct sample *sample, uint64_t address);

/* unwind.c: adds the user's frames, from the sample's registers and its copy of the stack. */
void push_unwound_frames(struct symbols *symbols, const struct sample *sample);

#endif
