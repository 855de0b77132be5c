/* Turns addresses into interned stacks and frames, and names them only when asked. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "event/source.h"
#include "machine/task.h"

#include <ptrace/stack.h>

/* Which stacks get a frame for each inlined call: by default, those that were unwound. */
enum inlining { INLINE_UNWOUND, INLINE_ALWAYS, INLINE_NEVER };

/* Each path is NULL unless the user gave it. */
struct symbol_options {
    const char *kallsyms, *vmlinux, *symfs;
    enum inlining inlining;
    const struct keeper *keeper; /* of a recording that this process has just made, or NULL */
};

struct symbols;

/* Reads only the files in the options, and fails if it cannot. Free it before `spaces`. */
struct symbols *symbols_new(const struct symbol_options *options, const struct source *source,
                            struct spaces *spaces, struct quality *quality, struct error *error);
void symbols_free(struct symbols *symbols);

/* Takes note of a SIDEBAND_KERNEL_SYMBOL. */
void symbols_add_kernel_symbol(struct symbols *symbols, const struct sideband *change);
/* Takes note of code that `task`, which may be NULL, has just mapped. */
void symbols_note_mapping(struct symbols *symbols, const struct task *task,
                          const struct sideband *change);

/* These stand behind the functions of the same purpose in <ptrace/stack.h>. */
const pt_stack *symbols_stack(struct symbols *symbols, const struct sample *sample);
const pt_stack *symbols_functions(struct symbols *symbols, const struct sample *sample);
const pt_frame *symbols_sample_frame(struct symbols *symbols, const struct sample *sample);
pt_frames symbols_frames(struct symbols *symbols, const pt_stack *stack);
pt_frames symbols_kernel_frames(struct symbols *symbols, const pt_stack *stack);
const pt_frame *symbols_frame_at(struct symbols *symbols, const struct task *task,
                                 uint64_t address);
const pt_frame *symbols_named_frame(struct symbols *symbols, const pt_frame *like);
const pt_stack *symbols_stack_of(struct symbols *symbols, pt_frames frames);
const pt_stack *symbols_site(struct symbols *symbols, const struct sample *sample);
const pt_frame *symbols_function(struct symbols *symbols, const pt_frame *frame);
const pt_name *symbols_signature(struct symbols *symbols, const pt_frame *frame);
pt_source symbols_source(struct symbols *symbols, const pt_frame *frame);
const pt_name *symbols_source_path(struct symbols *symbols, const pt_frame *frame);

/* Stands behind pt_task_is_32_bit(). */
bool symbols_is_32_bit(struct symbols *symbols, const struct space *space);
const pt_name *symbols_variable_at(struct symbols *symbols, const struct task *task,
                                   uint64_t address);

/* Warns, once the results are written, of what could not be named and how to get its names. */
void symbols_explain(struct symbols *symbols);

#endif
