/* Walks the copy of a user's stack that `--call-graph dwarf` puts in each sample. */
#include "symbols/state.h"

#include "base/text.h"
#include "symbols/unwind_rule.h"

#include <linux/perf_event.h>

enum { MAX_UNWOUND = 1024 };

struct architecture {
    const char *family;
    uint64_t abi;
    uint32_t word_size;
    uint64_t address_mask; /* arm64 signs return addresses in their upper bits */
    /* By perf's numbers: the instruction pointer, and each of DWARF's registers. */
    uint8_t sampled_ip, register_count, sampled[UNWIND_REGISTERS];
    uint8_t stack_pointer, frame_pointer; /* by DWARF's numbers */
};

static const struct architecture ARCHITECTURES[] = {
    {"x86_64",
     PERF_SAMPLE_REGS_ABI_64,
     8,
     UINT64_MAX,
     8,
     17,
     {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8},
     7,
     6},
    {"x86_64|i386|i686",
     PERF_SAMPLE_REGS_ABI_32,
     4,
     UINT32_MAX,
     8,
     9,
     {0, 2, 3, 1, 7, 6, 4, 5, 8},
     4,
     5},
    {"aarch64|arm64",
     PERF_SAMPLE_REGS_ABI_64,
     8,
     (UINT64_C(1) << 48) - 1,
     32,
     32,
     {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
     31,
     29},
};

struct walk {
    const struct architecture *architecture;
    struct stack_copy stack;
    struct frame_registers registers;
    uint64_t ip;
    bool past_call; /* `ip` is a return address */
};

/* A killed recording names no architecture, but the registers that were sampled tell it. */
static const struct architecture *architecture_of(const struct symbols *symbols,
                                                  const struct sample *sample)
{
    static const uint64_t X86_64_REGISTERS = 0xff0fff, ARM64_REGISTERS = 0x1ffffffff;
    uint64_t mask = sample->extras->registers[PT_REGISTERS_USER].mask;
    const char *name = symbols->origin.source->input.arch;
    if (!name)
        name = mask == X86_64_REGISTERS ? "x86_64" : mask == ARM64_REGISTERS ? "aarch64" : "";
    for (size_t i = 0; i < PT_COUNT(ARCHITECTURES); i++)
        if (ARCHITECTURES[i].abi == sample->extras->values[PT_EXTRA_USER_ABI] &&
            list_contains(ARCHITECTURES[i].family, '|', name))
            return &ARCHITECTURES[i];
    return NULL;
}

static bool start_walk(struct walk *walk, const struct sample *sample)
{
    const struct architecture *architecture = walk->architecture;
    if (!architecture ||
        !pt_event_register(&sample->event, PT_REGISTERS_USER, architecture->sampled_ip, &walk->ip))
        return false;
    struct frame_registers *registers = &walk->registers;
    for (unsigned i = 0; i < architecture->register_count; i++)
        if (pt_event_register(&sample->event, PT_REGISTERS_USER, architecture->sampled[i],
                              &registers->values[i]))
            registers->known |= 1U << i;
    pt_text copy = sample->extras->user_stack;
    walk->stack = (struct stack_copy){copy.data, registers->values[architecture->stack_pointer],
                                      copy.length, architecture->word_size};
    return true;
}

/* Code made at run time has no unwind table, and keeps frame pointers instead. */
static bool follow_frame_pointer(struct walk *walk)
{
    const struct architecture *architecture = walk->architecture;
    struct frame_registers *registers = &walk->registers;
    uint64_t record = registers->values[architecture->frame_pointer];
    if (!(registers->known >> architecture->frame_pointer & 1) ||
        record < registers->values[architecture->stack_pointer] ||
        !stack_copy_read(&walk->stack, record, &registers->values[architecture->frame_pointer]) ||
        !stack_copy_read(&walk->stack, record + architecture->word_size, &walk->ip))
        return false;
    registers->values[architecture->stack_pointer] = record + 2 * architecture->word_size;
    registers->known = 1U << architecture->frame_pointer | 1U << architecture->stack_pointer;
    walk->past_call = true;
    return true;
}

static bool follow_rule(struct walk *walk, const struct unwind_rule *rule)
{
    unsigned stack_pointer = walk->architecture->stack_pointer,
             link = rule->return_register % UNWIND_REGISTERS;
    struct frame_registers *registers = &walk->registers;
    uint64_t ip = walk->ip, depth = registers->values[stack_pointer];
    if (!unwind_rule_apply(rule, &walk->stack, stack_pointer, registers) ||
        !(registers->known >> link & 1))
        return false;
    walk->ip = registers->values[link];
    walk->past_call = !rule->signal_frame;
    return registers->values[stack_pointer] > depth ||
           (registers->values[stack_pointer] == depth && walk->ip != ip);
}

/* Returns whether it reached the outermost frame. */
static bool walk_stack(struct symbols *symbols, struct walk *walk, const struct space *space)
{
    for (size_t depth = 0; depth < MAX_UNWOUND; depth++) {
        /* A call may be its function's last instruction, so a caller is named by the call itself.
         */
        uint64_t address = (walk->ip & walk->architecture->address_mask) - walk->past_call;
        const pt_frame *frame = intern_frame(symbols, space, REALM_USER, address);
        if (depth && !frame_of(frame)->image)
            return false;
        push_frame(symbols, frame, symbols->inlining != INLINE_NEVER);
        const struct unwind_rule *rule =
            unwind_rule_of(symbols, frame, walk->architecture->register_count);
        if (rule && rule->outermost)
            return true;
        if (!(rule ? follow_rule(walk, rule)
                   : lacks_unwind_table(frame) && follow_frame_pointer(walk)))
            return false;
        if (!walk->ip)
            return true;
    }
    return false;
}

void push_unwound_frames(struct symbols *symbols, const struct sample *sample)
{
    struct walk walk = {architecture_of(symbols, sample)};
    if (!start_walk(&walk, sample) || !walk_stack(symbols, &walk, user_space(sample, walk.ip)))
        ++*symbols->stacks_cut_short;
}
