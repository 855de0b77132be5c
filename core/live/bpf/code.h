/* An assembler for BPF. Jumps go to labels, which are resolved as the program is loaded. */
#ifndef LIVE_BPF_CODE_H
#define LIVE_BPF_CODE_H

#include "live/bpf/calls.h"

/* A call takes R1 to R5, spoils them, and returns in R0. */
enum reg { R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, FRAME };

typedef struct {
    int16_t number;
} label;

/* A zeroed one is empty. */
struct code {
    PT_ARRAY(struct bpf_insn) instructions;
    PT_ARRAY(size_t) labels;
    bool too_long;
};

label new_label(struct code *code);
void place(struct code *code, label here);

/* `operation` is BPF_MOV, BPF_ADD and so on, in 64 bits. */
void apply(struct code *code, uint8_t operation, enum reg to, enum reg from);
void apply_number(struct code *code, uint8_t operation, enum reg to, int32_t number);
void set_number(struct code *code, enum reg to, uint64_t number);
void set_address(struct code *code, enum reg to, enum reg base, int offset);
void set_map(struct code *code, enum reg to, int map);
/* The address of the value of an array that has only one. */
void set_map_value(struct code *code, enum reg to, int map);
/* Cuts a register to `size` bytes, and extends it again. */
void extend(struct code *code, enum reg value, size_t size, bool is_signed);

void load(struct code *code, size_t size, enum reg to, enum reg base, int offset);
void store(struct code *code, size_t size, enum reg base, int offset, enum reg from);
/* Zeroes whole words. */
void clear(struct code *code, enum reg base, int offset, size_t size);
void add_atomically(struct code *code, enum reg base, int offset, enum reg from);

/* `test` is BPF_JEQ, BPF_JSGT and so on. */
void jump_if(struct code *code, enum reg left, uint8_t test, enum reg right, label to);
void jump_if_number(struct code *code, enum reg left, uint8_t test, int32_t number, label to);
void jump(struct code *code, label to);
void call(struct code *code, enum bpf_func_id helper);
/* Calls a helper with a map, and a key that lies on the stack. */
void call_on_map(struct code *code, enum bpf_func_id helper, int map, int key);
void return_number(struct code *code, int32_t number);

/* Empties `code`. Gives the program's descriptor, or -1 if `error` is or was set. */
int load_code(struct code *code, struct bpf *bpf, enum bpf_prog_type type, struct error *error);

#endif
