/* Walks the copy of a user's stack that `--call-graph dwarf` puts in each sample. */
#include "symbols/state.h"

#include "base/text.h"
#include "symbols/dwarf/unwind_rule.h"

#include <linux/perf_event.h>

enum {
    MAX_UNWOUND = 1024,
    LAZY_STUB_PUSHED = 11 /* where an x86 PLT entry has pushed its index */
};

struct architecture {
    const char *family;
    uint64_t abi;
    uint32_t word_size;
    /* By perf's numbers: the instruction pointer, and each of DWARF's registers. */
    uint8_t sampled_ip, register_count, sampled[UNWIND_REGISTERS];
    uint8_t stack_pointer, frame_pointer; /* by DWARF's numbers */
    uint8_t link; /* where a call leaves its return address, which may be signed; 0 for the stack */
};

static const struct architecture ARCHITECTURES[] = {
    {"x86_64",
     PERF_SAMPLE_REGS_ABI_64,
     8,
     8,
     17,
     {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8},
     7,
     6},
    {"x86_64|i386|i686", PERF_SAMPLE_REGS_ABI_32, 4, 8, 9, {0, 2, 3, 1, 7, 6, 4, 5, 8}, 4, 5},
    {"aarch64|arm64",
     PERF_SAMPLE_REGS_ABI_64,
     8,
     32,
     32,
     {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
     31,
     29,
     30},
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

/* lld, and every linker on arm64, describes no PLT entry. One has no frame of its own. */
static bool leave_stub(struct walk *walk, uint64_t offset)
{
    const struct architecture *architecture = walk->architecture;
    struct frame_registers *registers = &walk->registers;
    walk->past_call = true;
    if (architecture->link) {
        bool known = registers->known >> architecture->link & 1;
        walk->ip = registers->values[architecture->link];
        registers->known &= ~(1U << architecture->link);
        return known;
    }
    uint64_t *top = &registers->values[architecture->stack_pointer];
    *top += (uint64_t)architecture->word_size * (offset >= LAZY_STUB_PUSHED ? 2 : 1);
    return stack_copy_read(&walk->stack, *top - architecture->word_size, &walk->ip);
}

static bool follow_convention(struct symbols *symbols, struct walk *walk, const pt_frame *frame)
{
    const pt_name *name = walk->past_call ? NULL : look_up_frame(symbols, frame)->symbol;
    if (name && strcmp(strrchr(name->data, '@') ?: "", "@plt") == 0)
        return leave_stub(walk, frame->offset);
    return lacks_unwind_table(frame) && follow_frame_pointer(walk);
}

static bool follow_rule(struct walk *walk, const struct unwind_rule *rule)
{
    unsigned stack_pointer = walk->architecture->stack_pointer,
             link = rule->return_register % UNWIND_REGISTERS;
    struct frame_registers *registers = &walk->registers;
    uint64_t place = walk->ip - walk->past_call, depth = registers->values[stack_pointer];
    if (!unwind_rule_apply(rule, &walk->stack, stack_pointer, registers) ||
        !(registers->known >> link & 1))
        return false;
    walk->ip = registers->values[link];
    walk->past_call = !rule->signal_frame;
    /* The call overwrote the caller's own return address, which is lost unless it was saved. */
    registers->known &= ~((uint32_t)walk->past_call << link);
    if (registers->values[stack_pointer] == depth)
        return walk->ip - walk->past_call != place;
    /* A handler may run on a stack of its own, anywhere. */
    return registers->values[stack_pointer] > depth || rule->signal_frame;
}

/* A signature fills the bits above an address, and how many those are is the kernel's choice. */
static uint64_t without_signature(uint64_t address, const struct space *space)
{
    static const uint8_t ADDRESS_BITS[] = {52, 48, 47, 42, 39};
    for (size_t i = 0; space && i < PT_COUNT(ADDRESS_BITS); i++) {
        uint64_t plain = address & ((UINT64_C(1) << ADDRESS_BITS[i]) - 1);
        if (space_find(space, plain - 1))
            return plain;
    }
    return address;
}

/* Returns whether it reached the outermost frame. */
static bool walk_stack(struct symbols *symbols, struct walk *walk, const struct space *space)
{
    for (size_t depth = 0; depth < MAX_UNWOUND; depth++) {
        if (walk->architecture->link && walk->past_call)
            walk->ip = without_signature(walk->ip, space);
        /* A call may end its function, so a caller is named by the call itself. */
        const pt_frame *frame =
            intern_frame(symbols, space, REALM_USER, walk->ip - walk->past_call);
        if (depth && !frame_of(frame)->image)
            return false;
        const struct unwind_rule *rule =
            unwind_rule_of(symbols, frame, walk->architecture->register_count);
        if (rule && rule->signal_frame) /* a handler returns to it, though it made no call */
            frame = intern_frame(symbols, space, REALM_USER, walk->ip);
        push_frame(symbols, frame, symbols->inlining != INLINE_NEVER);
        if (rule && rule->outermost)
            return true;
        if (!(rule ? follow_rule(walk, rule) : follow_convention(symbols, walk, frame)))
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
