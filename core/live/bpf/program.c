/* The program of one aggregate: select, filter, make the key, and add to its total. */
#include "live/bpf/state.h"

_Static_assert(sizeof(struct key_head) + (size_t)MAX_OPERANDS * MAX_SLOT_TEXT + sizeof(uint64_t) <=
                   ZEROS - KEY,
               "the longest key fits on the stack");

static struct slot slot_for(const struct operand *operand)
{
    const pt_field *field = operand->field;
    if (operand->kind == OPERAND_ABSENT || operand->kind == OPERAND_EVENT)
        return (struct slot){SLOT_NONE};
    if (operand->kind == OPERAND_COMM)
        return (struct slot){SLOT_TEXT, .size = COMM_BYTES};
    bool is_string = field && field->kind == PT_FIELD_CHARS;
    if (is_string && field->place == PT_PLACE_INLINE && field->size < MAX_SLOT_TEXT)
        return (struct slot){SLOT_TEXT, .size = (uint16_t)((field->size + 8) & ~7U)};
    return (struct slot){is_string || operand->kind == OPERAND_STACK ? SLOT_NOTE : SLOT_NUMBER,
                         .size = sizeof(uint64_t)};
}

void lay_out_key(struct kernel_counter *counter, struct program *program)
{
    const struct aggregate *aggregate = program->aggregate;
    uint16_t end = sizeof(struct key_head);
    for (size_t i = 0; i < aggregate->key_count; i++) {
        struct slot *slot = &program->slots[i];
        *slot = slot_for(&aggregate->keys[i]);
        slot->offset = end;
        end = (uint16_t)(end + slot->size);
        counter->has_notes |= slot->kind == SLOT_NOTE;
        counter->has_stacks |= aggregate->keys[i].kind == OPERAND_STACK;
        counter->has_abis |= aggregate->keys[i].with_abi;
        counter->has_cgroups |= aggregate->keys[i].kind == OPERAND_CGROUP;
    }
    program->octave_offset = end;
    counter->key_size =
        PT_MAX(counter->key_size, end + (aggregate->histogram ? sizeof(uint64_t) : 0));
}

/* Leaves the origin in R9. */
static void require_started(struct writing *writing, label otherwise)
{
    set_map_value(&writing->code, R9, writing->counter->maps.control);
    load(&writing->code, sizeof(uint64_t), R9, R9, offsetof(struct control, origin));
    jump_if_number(&writing->code, R9, BPF_JEQ, 0, otherwise);
}

static void write_head(struct writing *writing)
{
    struct code *code = &writing->code;
    const struct kernel_counter *counter = writing->counter;
    apply_number(code, BPF_MOV, R0, (int32_t)(writing->program - counter->programs.items));
    store(code, sizeof(uint16_t), FRAME, KEY + (int)offsetof(struct key_head, program), R0);
    call(code, BPF_FUNC_get_smp_processor_id);
    store(code, sizeof(uint16_t), FRAME, KEY + (int)offsetof(struct key_head, cpu), R0);
    if (!counter->aggregation->step)
        return;
    call(code, BPF_FUNC_ktime_get_ns);
    apply(code, BPF_SUB, R0, R9);
    set_number(code, R1, counter->aggregation->step);
    apply(code, BPF_DIV, R0, R1);
    store(code, sizeof(uint32_t), FRAME, KEY + (int)offsetof(struct key_head, epoch), R0);
}

static void write_slot(struct writing *writing, size_t index)
{
    const struct operand *operand = &writing->program->aggregate->keys[index];
    const struct slot *slot = &writing->program->slots[index];
    if (slot->kind == SLOT_NUMBER) {
        read_number(writing, operand);
        store(&writing->code, slot->size, FRAME, KEY + slot->offset, R0);
    } else if (slot->kind == SLOT_TEXT) {
        set_address(&writing->code, R8, FRAME, KEY + slot->offset);
        read_string(writing, operand->field, slot->size);
    } else if (slot->kind == SLOT_NOTE) {
        identify_note(writing, index);
    }
}

/* octave_of() for R0, into R1. */
static void find_octave(struct code *code, bool is_signed)
{
    apply_number(code, BPF_MOV, R1, 0);
    apply(code, BPF_MOV, R3, is_signed ? R0 : R1);
    apply_number(code, BPF_ARSH, R3, 63);
    apply(code, BPF_XOR, R0, R3);
    for (int32_t bits = 32; bits; bits /= 2) {
        label fewer = new_label(code);
        apply(code, BPF_MOV, R2, R0);
        apply_number(code, BPF_RSH, R2, bits);
        jump_if_number(code, R2, BPF_JEQ, 0, fewer);
        apply(code, BPF_MOV, R0, R2);
        apply_number(code, BPF_ADD, R1, bits);
        place(code, fewer);
    }
    apply(code, BPF_ADD, R1, R0);
    apply(code, BPF_XOR, R1, R3);
}

static void write_amount(struct writing *writing)
{
    const struct aggregate *aggregate = writing->program->aggregate;
    read_number(writing, &aggregate->amount);
    store(&writing->code, sizeof(uint64_t), FRAME, AMOUNT, R0);
    if (!aggregate->histogram)
        return;
    find_octave(&writing->code, aggregate->amount.is_signed);
    store(&writing->code, sizeof(uint64_t), FRAME, KEY + writing->program->octave_offset, R1);
}

/* Leaves the key's total in R0. */
static void find_total(struct writing *writing, label lost)
{
    struct code *code = &writing->code;
    int totals = writing->counter->maps.totals;
    label found = new_label(code), noted = new_label(code);
    call_on_map(code, BPF_FUNC_map_lookup_elem, totals, KEY);
    jump_if_number(code, R0, BPF_JNE, 0, found);
    clear(code, FRAME, ZEROS, sizeof(struct total));
    set_address(code, R3, FRAME, ZEROS);
    apply_number(code, BPF_MOV, R4, BPF_NOEXIST);
    call_on_map(code, BPF_FUNC_map_update_elem, totals, KEY);
    jump_if_number(code, R0, BPF_JNE, 0, noted);
    for (size_t i = 0; i < writing->program->aggregate->key_count; i++)
        if (writing->program->slots[i].kind == SLOT_NOTE)
            send_note(writing, i);
    place(code, noted);
    call_on_map(code, BPF_FUNC_map_lookup_elem, totals, KEY);
    jump_if_number(code, R0, BPF_JEQ, 0, lost);
    place(code, found);
}

/* A total belongs to one CPU, but a program may be preempted there. */
static void add_event(struct writing *writing)
{
    struct code *code = &writing->code;
    const struct aggregate *aggregate = writing->program->aggregate;
    apply_number(code, BPF_MOV, R1, 1);
    add_atomically(code, R0, offsetof(struct total, count), R1);
    if (aggregate->amount.kind == OPERAND_ABSENT || aggregate->histogram)
        return;
    load(code, sizeof(uint64_t), R1, FRAME, AMOUNT);
    extend(code, R1, sizeof(uint32_t), false);
    add_atomically(code, R0, offsetof(struct total, low), R1);
    load(code, sizeof(uint64_t), R1, FRAME, AMOUNT);
    apply_number(code, aggregate->amount.is_signed ? BPF_ARSH : BPF_RSH, R1, 32);
    add_atomically(code, R0, offsetof(struct total, high), R1);
}

bool write_program(struct kernel_counter *counter, struct program *program, struct error *refusal)
{
    struct writing writing = {.counter = counter, .program = program, .refusal = refusal};
    struct code *code = &writing.code;
    const struct aggregate *aggregate = program->aggregate;
    label lost = new_label(code), done = new_label(code);
    begin_program(&writing);
    require_started(&writing, done);
    require_selected(&writing, done);
    if (aggregate->filter)
        require_filter(&writing, aggregate->filter, done);
    clear(code, FRAME, KEY, counter->key_size);
    write_head(&writing);
    for (size_t i = 0; i < aggregate->key_count; i++)
        write_slot(&writing, i);
    if (aggregate->amount.kind != OPERAND_ABSENT)
        write_amount(&writing);
    find_total(&writing, lost);
    add_event(&writing);
    jump(code, done);
    place(code, lost);
    count_outcome(&writing, offsetof(struct outcome, lost_events));
    place(code, done);
    /* Zero would hide the event from every perf user on the machine. */
    return_number(code, 1);
    program->is_raw =
        !writing.needs_perf && !counter->avoids_raw && !program->probe && !is_system_call(program);
    enum bpf_prog_type type = program->is_raw  ? BPF_PROG_TYPE_RAW_TRACEPOINT
                              : program->probe ? BPF_PROG_TYPE_KPROBE
                                               : BPF_PROG_TYPE_TRACEPOINT;
    program->descriptor = load_code(code, &counter->bpf, type, refusal);
    return program->descriptor >= 0;
}
