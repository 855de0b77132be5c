#include "live/bpf/code.h"

#include <stdlib.h>

static void emit(struct code *code, int opcode, enum reg to, unsigned from, int offset,
                 int32_t number)
{
    code->too_long |= offset > INT16_MAX || code->instructions.count == INT16_MAX;
    *PT_PUSH(code->instructions) =
        (struct bpf_insn){(uint8_t)opcode, to & 15U, from & 15U, (int16_t)offset, number};
}

label new_label(struct code *code)
{
    code->too_long |= code->labels.count == INT16_MAX;
    (void)PT_PUSH(code->labels);
    return (label){(int16_t)(code->too_long ? 0 : code->labels.count - 1)};
}

void place(struct code *code, label here)
{
    code->labels.items[here.number] = code->instructions.count;
}

void apply(struct code *code, uint8_t operation, enum reg to, enum reg from)
{
    emit(code, BPF_ALU64 | operation | BPF_X, to, from, 0, 0);
}

void apply_number(struct code *code, uint8_t operation, enum reg to, int32_t number)
{
    emit(code, BPF_ALU64 | operation, to, 0, 0, number);
}

static void set_wide(struct code *code, enum reg to, int meaning, uint64_t number)
{
    emit(code, BPF_LD | BPF_DW, to, (unsigned)meaning, 0, (int32_t)number);
    emit(code, 0, R0, 0, 0, (int32_t)(number >> 32));
}

void set_number(struct code *code, enum reg to, uint64_t number)
{
    set_wide(code, to, 0, number);
}

void set_address(struct code *code, enum reg to, enum reg base, int offset)
{
    apply(code, BPF_MOV, to, base);
    apply_number(code, BPF_ADD, to, offset);
}

void set_map(struct code *code, enum reg to, int map)
{
    set_wide(code, to, BPF_PSEUDO_MAP_FD, (uint32_t)map);
}

void set_map_value(struct code *code, enum reg to, int map)
{
    set_wide(code, to, BPF_PSEUDO_MAP_VALUE, (uint32_t)map);
}

void extend(struct code *code, enum reg value, size_t size, bool is_signed)
{
    if (size >= sizeof(uint64_t))
        return;
    apply_number(code, BPF_LSH, value, 64 - 8 * (int32_t)size);
    apply_number(code, is_signed ? BPF_ARSH : BPF_RSH, value, 64 - 8 * (int32_t)size);
}

static int width(size_t size)
{
    return size == 1 ? BPF_B : size == 2 ? BPF_H : size == 4 ? BPF_W : BPF_DW;
}

void load(struct code *code, size_t size, enum reg to, enum reg base, int offset)
{
    emit(code, BPF_LDX | BPF_MEM | width(size), to, base, offset, 0);
}

void store(struct code *code, size_t size, enum reg base, int offset, enum reg from)
{
    emit(code, BPF_STX | BPF_MEM | width(size), base, from, offset, 0);
}

void clear(struct code *code, enum reg base, int offset, size_t size)
{
    for (int done = 0; done < (int)size; done += 8)
        emit(code, BPF_ST | BPF_MEM | BPF_DW, base, 0, offset + done, 0);
}

void add_atomically(struct code *code, enum reg base, int offset, enum reg from)
{
    emit(code, BPF_STX | BPF_XADD | BPF_DW, base, from, offset, BPF_ADD);
}

void jump_if(struct code *code, enum reg left, uint8_t test, enum reg right, label to)
{
    emit(code, BPF_JMP | test | BPF_X, left, right, to.number, 0);
}

void jump_if_number(struct code *code, enum reg left, uint8_t test, int32_t number, label to)
{
    emit(code, BPF_JMP | test, left, 0, to.number, number);
}

void jump(struct code *code, label to)
{
    jump_if_number(code, R0, BPF_JA, 0, to);
}

void call(struct code *code, enum bpf_func_id helper)
{
    emit(code, BPF_JMP | BPF_CALL, R0, 0, 0, (int32_t)helper);
}

void call_on_map(struct code *code, enum bpf_func_id helper, int map, int key)
{
    set_map(code, R1, map);
    set_address(code, R2, FRAME, key);
    call(code, helper);
}

void return_number(struct code *code, int32_t number)
{
    apply_number(code, BPF_MOV, R0, number);
    emit(code, BPF_JMP | BPF_EXIT, R0, 0, 0, 0);
}

static void resolve_labels(struct code *code)
{
    for (size_t i = 0; i < code->instructions.count; i++) {
        struct bpf_insn *instruction = &code->instructions.items[i];
        int operation = BPF_OP(instruction->code);
        if (BPF_CLASS(instruction->code) == BPF_JMP && operation != BPF_CALL &&
            operation != BPF_EXIT)
            instruction->off = (int16_t)(code->labels.items[instruction->off] - i - 1);
    }
}

int load_code(struct code *code, struct bpf *bpf, enum bpf_prog_type type, struct error *error)
{
    int program = -1;
    if (code->too_long)
        error_set(error, STATUS_FAILED, "the filter or the selection is too long for BPF");
    if (error->status == STATUS_OK) {
        resolve_labels(code);
        program =
            bpf_new_program(bpf, type, code->instructions.items, code->instructions.count, error);
    }
    free(code->instructions.items);
    free(code->labels.items);
    *code = (struct code){0};
    return program;
}
