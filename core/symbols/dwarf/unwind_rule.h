/* How to get from a frame to its caller's, at one address: a row of the call frame information. */
#ifndef SYMBOLS_UNWIND_RULE_H
#define SYMBOLS_UNWIND_RULE_H

#include <ptrace/base.h>

#include <elfutils/libdw.h>

/* In DWARF's numbering, those that unwinding follows are below this on every architecture. */
enum { UNWIND_REGISTERS = 32 };

/* The other steps are DWARF's operations, which a stack machine runs. */
enum {
    STEP_SET_CFA = 0x100, /* pops the canonical frame address */
    STEP_SET_REGISTER,    /* pops the value that register `a` has in the caller */
};

struct unwind_step {
    uint32_t operation;
    uint32_t a;
    int64_t b;
};

/* It has no pointers, so its bytes can be pooled. Registers that it does not set are unchanged. */
struct unwind_rule {
    uint8_t return_register;
    bool outermost;    /* it has no caller */
    bool signal_frame; /* its caller was interrupted, and so is not past a call */
    uint32_t step_count;
    struct unwind_step steps[];
};

/* The registers of a frame. Bit N of `known` says that `values[N]` is. */
struct frame_registers {
    uint64_t values[UNWIND_REGISTERS];
    uint32_t known;
};

/* The copy of a stack that came with a sample. */
struct stack_copy {
    const char *bytes;
    uint64_t start, size;
    uint32_t word_size;
};

/* Interned. NULL if `cfi`, which may be NULL, says nothing of the address. */
const struct unwind_rule *unwind_rule_from_cfi(Dwarf_CFI *cfi, uint64_t address,
                                               size_t register_count);

bool stack_copy_read(const struct stack_copy *stack, uint64_t address, uint64_t *word);
/* Turns a frame's registers into its caller's. False if not even the frame's address is known. */
bool unwind_rule_apply(const struct unwind_rule *rule, const struct stack_copy *stack,
                       unsigned stack_pointer, struct frame_registers *registers);

#endif
