/* Makes and frees the symbols layer. Its work is in frames.c and stacks.c. */
#include "symbols/state.h"

#include "symbols/binary.h"
#include "symbols/find/keeper.h"

#include <errno.h>
#include <stdlib.h>

static bool check_symfs(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(error, "--symfs %s: %s", path, strerror(errno));
    return S_ISDIR(status.st_mode) || fail(error, "--symfs %s: not a directory", path);
}

struct symbols *symbols_new(const struct symbol_options *options, const struct source *source,
                            struct spaces *spaces, struct quality *quality, struct error *error)
{
    struct symbols *symbols = pt_alloc(1, sizeof *symbols);
    *symbols = (struct symbols){
        .origin = {source, spaces, options->kallsyms},
        .jit = {&symbols->origin, options->symfs, options->keeper},
        .stored = stored_open(source),
        .keeper = options->keeper,
        .symfs = options->symfs,
        .inlining = options->inlining,
        .kernel_space = spaces_kernel(spaces),
        .generated = spaces_new(),
        .frames = pt_map_new(2, sizeof(struct frame *)),
        .functions = pt_map_new(4, sizeof(const pt_frame *)),
        .named_frames = pt_map_new(5, sizeof(struct frame *)),
        .stacks = {.extra = sizeof(struct stack_use)},
        .unnamed_frames =
            quality_counter(quality, "unnamed_frames", "distinct addresses have no symbol"),
        .stacks_cut_short = quality_counter(quality, "stacks_cut_short",
                                            "stacks could not be unwound to their root"),
    };
    symbols->jit.stored = symbols->stored;
    if ((!options->symfs || check_symfs(options->symfs, error)) &&
        kernel_open(&symbols->kernel, &symbols->origin, options, error))
        return symbols;
    symbols_free(symbols);
    return NULL;
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    struct image *image;
    for (size_t i = 0; (image = spaces_image_at(symbols->origin.spaces, i)); i++) {
        binary_free(image->binary);
        image->binary = NULL;
    }
    stored_free(symbols->stored);
    kernel_close(&symbols->kernel);
    jit_release(&symbols->jit);
    origin_release(&symbols->origin);
    spaces_free(symbols->generated);
    pt_map_free(symbols->frames);
    pt_map_free(symbols->functions);
    pt_map_free(symbols->named_frames);
    arena_release(&symbols->frame_memory);
    pool_release(&symbols->stacks);
    free(symbols->recent_frames);
    free(symbols->recent_stacks);
    free(symbols->chain.items);
    free(symbols);
}

/* A live run names its frames at the end, when a file may be deleted and its container gone. */
void symbols_note_mapping(struct symbols *symbols, const struct task *task,
                          const struct sideband *change)
{
    const struct mapping *mapping =
        task && task->space ? space_find(task->space, change->map.start) : NULL;
    if (!mapping)
        return;
    if (symbols->origin.source->input.live && !mapping->image->anonymous)
        processes_hold_mapping(&symbols->origin.processes, change->pid, mapping);
    else if (!mapping->image->held)
        mapping->image->held = keeper_find(symbols->keeper, change->pid, mapping);
    jit_note_mapping(&symbols->jit, change, mapping);
}

bool symbols_is_32_bit(struct symbols *symbols, const struct space *space)
{
    struct footprint footprint = space_footprint(space);
    struct image *program = footprint.program;
    if (PT_UNLIKELY(program && !program->probed)) {
        program->probed = true;
        program->code_bits = stored_code_bits(symbols->stored, program);
        if (!program->code_bits)
            program->code_bits =
                binary_code_bits(&(struct search){&symbols->origin, symbols->symfs, program});
    }
    if (program && program->code_bits)
        return program->code_bits == 32;
    return footprint.end && footprint.end <= UINT64_C(1) << 32;
}
