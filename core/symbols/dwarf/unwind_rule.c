/* Makes a rule from what libdw reads in .eh_frame or .debug_frame. */
#include "symbols/dwarf/unwind_rule.h"

#include <ptrace/text.h>

#include <dwarf.h>
#include <stdlib.h>

static void add_step(pt_buffer *rule, uint32_t operation, uint64_t a, uint64_t b)
{
    const struct unwind_step step = {operation, (uint32_t)PT_MIN(a, UINT32_MAX), (int64_t)b};
    pt_put(rule, (pt_text){(const char *)&step, sizeof step});
}

/* Spells each kind of constant and register one way, which keeps the machine small. */
static void add_operation(pt_buffer *rule, const Dwarf_Op *op)
{
    uint8_t atom = op->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        add_step(rule, DW_OP_consts, 0, (uint64_t)atom - DW_OP_lit0);
    else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        add_step(rule, DW_OP_consts, 0, op->number);
    else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        add_step(rule, DW_OP_bregx, (uint64_t)atom - DW_OP_breg0, op->number);
    else if (atom == DW_OP_bregx || atom == DW_OP_regx)
        add_step(rule, DW_OP_bregx, op->number, atom == DW_OP_bregx ? op->number2 : 0);
    else if (atom != DW_OP_stack_value)
        add_step(rule, atom, 0, op->number);
}

static void add_expression(pt_buffer *rule, const Dwarf_Op *ops, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_operation(rule, &ops[i]);
}

/* Returns whether the register is undefined. */
static bool add_register(pt_buffer *rule, Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3], *ops = NULL;
    size_t count = 0;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0 || !count)
        return ops != NULL;
    add_expression(rule, ops, count);
    uint8_t last = ops[count - 1].atom;
    if (last != DW_OP_stack_value && last != DW_OP_regx)
        add_step(rule, DW_OP_deref, 0, 0);
    add_step(rule, STEP_SET_REGISTER, (uint64_t)number, 0);
    return false;
}

static const struct unwind_rule *rule_of(Dwarf_Frame *frame, size_t register_count)
{
    struct unwind_rule head;
    memset(&head, 0, sizeof head);
    Dwarf_Op *ops;
    size_t count;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &head.signal_frame);
    if (return_register < 0 || (size_t)return_register >= register_count ||
        dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
        return NULL;
    pt_buffer rule = {0};
    pt_put_repeated(&rule, 0, sizeof head);
    add_expression(&rule, ops, count);
    add_step(&rule, STEP_SET_CFA, 0, 0);
    for (int number = 0; (size_t)number < register_count; number++)
        head.outermost |= add_register(&rule, frame, number) && number == return_register;
    head.return_register = (uint8_t)return_register;
    head.step_count = (uint32_t)((rule.length - sizeof head) / sizeof(struct unwind_step));
    memcpy(rule.data, &head, sizeof head);
    const pt_name *pooled = pt_intern(pt_buffer_text(&rule));
    free(rule.data);
    return (const void *)pooled->data;
}

const struct unwind_rule *unwind_rule_from_cfi(Dwarf_CFI *cfi, uint64_t address,
                                               size_t register_count)
{
    Dwarf_Frame *frame;
    if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) != 0)
        return NULL;
    const struct unwind_rule *rule = rule_of(frame, register_count);
    free(frame);
    return rule;
}
