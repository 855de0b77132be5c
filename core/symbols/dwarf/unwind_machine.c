/*
 * Runs an unwind rule. A rule is untrusted, so it has no jumps and can reach only the stack's copy.
 */
#include "symbols/dwarf/unwind_rule.h"

#include "base/cursor.h"

#include <dwarf.h>

enum { MAX_OPERANDS = 16 };

struct machine {
    const struct stack_copy *memory;
    const struct frame_registers *registers;
    uint64_t cfa;
    uint64_t operands[MAX_OPERANDS];
    size_t count;
    bool failed; /* in the expression at hand */
    /* It read below the stack pointer: an epilogue has popped that register, which is as it was. */
    bool below_stack;
};

bool stack_copy_read(const struct stack_copy *stack, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - stack->start;
    if (offset >= stack->size || stack->size - offset < stack->word_size)
        return false;
    *word =
        stack->word_size == 8 ? load_u64(stack->bytes + offset) : load_u32(stack->bytes + offset);
    return true;
}

static inline void push(struct machine *machine, uint64_t value)
{
    if (machine->count < MAX_OPERANDS)
        machine->operands[machine->count++] = value;
    else
        machine->failed = true;
}

static inline uint64_t pop(struct machine *machine)
{
    machine->failed |= !machine->count;
    return machine->count ? machine->operands[--machine->count] : 0;
}

static uint64_t combine(struct machine *machine, uint32_t operation)
{
    uint64_t right = pop(machine), left = pop(machine);
    switch (operation) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_shl:
        return left << (right & 63);
    case DW_OP_shr:
        return left >> (right & 63);
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    case DW_OP_lt:
        return (int64_t)left < (int64_t)right;
    default:
        machine->failed = true;
        return 0;
    }
}

static inline void operate(struct machine *machine, const struct unwind_step *step)
{
    uint64_t value = (uint64_t)step->b;
    if (step->operation == DW_OP_call_frame_cfa) {
        value = machine->cfa;
    } else if (step->operation == DW_OP_plus_uconst) {
        value += pop(machine);
    } else if (step->operation == DW_OP_deref) {
        uint64_t address = pop(machine);
        machine->below_stack = !machine->failed && address < machine->memory->start;
        machine->failed |= !stack_copy_read(machine->memory, address, &value);
    } else if (step->operation == DW_OP_bregx) {
        machine->failed |=
            step->a >= UNWIND_REGISTERS || !(machine->registers->known >> step->a & 1);
        value += machine->registers->values[step->a % UNWIND_REGISTERS];
    } else if (step->operation == DW_OP_drop) {
        pop(machine);
        return;
    } else if (step->operation != DW_OP_consts) {
        value = combine(machine, step->operation);
    }
    push(machine, value);
}

bool unwind_rule_apply(const struct unwind_rule *rule, const struct stack_copy *stack,
                       unsigned stack_pointer, struct frame_registers *registers)
{
    struct machine machine;
    machine.memory = stack;
    machine.registers = registers;
    machine.cfa = machine.count = 0;
    machine.failed = machine.below_stack = false;
    uint64_t results[UNWIND_REGISTERS];
    uint32_t set = 0, lost = 0;
    for (const struct unwind_step *step = rule->steps; step < rule->steps + rule->step_count;
         step++) {
        if (step->operation < STEP_SET_CFA) {
            operate(&machine, step);
            continue;
        }
        unsigned target =
            step->operation == STEP_SET_CFA ? stack_pointer : step->a % UNWIND_REGISTERS;
        uint64_t value = pop(&machine);
        if (step->operation == STEP_SET_CFA && machine.failed)
            return false;
        if (step->operation == STEP_SET_CFA)
            machine.cfa = value;
        results[target] = value;
        if (!machine.failed)
            set |= 1U << target;
        else if (!machine.below_stack || target == rule->return_register)
            lost |= 1U << target;
        machine.count = 0;
        machine.failed = machine.below_stack = false;
    }
    registers->known = (registers->known | set) & ~lost;
    for (; set; set &= set - 1)
        registers->values[__builtin_ctz(set)] = results[__builtin_ctz(set)];
    return true;
}
