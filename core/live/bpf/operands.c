/*
 * Code that reads an event. A tracepoint's program is given the payload, a probe's the registers.
 */
#include "base/intern.h"
#include "base/text.h"
#include "live/bpf/state.h"

#include <endian.h>

enum { COMMON_FIELDS_SIZE = 8 };

/* The names that probes have for each word of the kernel's struct pt_regs. */
static const char *const REGISTERS[] = {
#if defined(__x86_64__)
    "%r15",        "%r14",      "%r13",      "%r12",      "%bp",
    "%bx",         "%r11",      "%r10",      "%r9|$arg6", "%r8|$arg5",
    "%ax|$retval", "%cx|$arg4", "%dx|$arg3", "%si|$arg2", "%di|$arg1",
#elif defined(__aarch64__)
    "%x0|$arg1|$retval",
    "%x1|$arg2",
    "%x2|$arg3",
    "%x3|$arg4",
    "%x4|$arg5",
    "%x5|$arg6",
    "%x6|$arg7",
    "%x7|$arg8",
#endif
    NULL};

static void refuse(struct writing *writing, const char *name)
{
    error_set(writing->refusal, STATUS_FAILED, "BPF cannot read '%s' of %s", name,
              writing->program->event.name);
}

void begin_program(struct writing *writing)
{
    apply(&writing->code, BPF_MOV, CONTEXT, R1);
    call(&writing->code, BPF_FUNC_get_current_pid_tgid);
    apply(&writing->code, BPF_MOV, TASK_IDS, R0);
}

/* Where a probe's argument lies among the registers, or -1. It is defined as NAME=VALUE[:TYPE]. */
static int register_of(const struct program *program, const pt_field *field)
{
    const char *argument = strstr(program->probe, intern_format(" %s=", field->name));
    if (!argument)
        return -1;
    const char *value = strchr(argument, '=') + 1;
    bool is_bit_field = memchr(value, '@', strcspn(value, " "));
    /* A return probe's arguments are those of the entry, which the registers no longer hold. */
    if (is_bit_field || (starts_with(value, "$arg") && program->on_return))
        return -1;
    value = pt_intern((pt_text){value, strcspn(value, ": ")})->data;
    for (int i = 0; REGISTERS[i]; i++)
        if (list_contains(REGISTERS[i], '|', value))
            return i * 8;
    return -1;
}

static void read_field(struct writing *writing, const struct operand *operand)
{
    const pt_field *field = operand->field;
    uint32_t size = operand->kind == OPERAND_ELEMENT ? field->element_size : field->size;
    int offset = (int)(field->offset + operand->element * size);
    uint32_t loaded = size;
    writing->needs_perf = true;
    if (writing->program->probe) {
        offset = operand->kind == OPERAND_FIELD ? register_of(writing->program, field) : -1;
        loaded = sizeof(uint64_t);
    } else if (offset < COMMON_FIELDS_SIZE) {
        offset = -1; /* the kernel has put a pointer there */
    }
    if (offset < 0 || field->place != PT_PLACE_INLINE || __builtin_popcount(size) != 1 ||
        size > sizeof(uint64_t))
        refuse(writing, field->name);
    load(&writing->code, loaded, R0, CONTEXT, offset);
    if (field->is_signed || loaded > size)
        extend(&writing->code, R0, size, field->is_signed);
}

static void read_call_and_abi(struct writing *writing, const struct operand *operand)
{
    struct code *code = &writing->code;
    const struct task_layout *task = &writing->counter->task;
    if (!task->abi_bit)
        refuse(writing, "a task's ABI");
    call(code, BPF_FUNC_get_current_task_btf);
    load(code, sizeof(uint32_t), R5, R0, task->abi_word);
    apply_number(code, BPF_RSH, R5, task->abi_bit);
    apply_number(code, BPF_AND, R5, 1);
    read_field(writing, operand); /* which touches only R0 */
    apply_number(code, BPF_LSH, R0, 1);
    apply(code, BPF_OR, R0, R5);
}

void read_number(struct writing *writing, const struct operand *operand)
{
    struct code *code = &writing->code;
    const pt_field *field = operand->field;
    if (operand->kind == OPERAND_TID || (field && strcmp(field->name, "common_pid") == 0)) {
        apply(code, BPF_MOV, R0, TASK_IDS);
        extend(code, R0, sizeof(int32_t), false);
    } else if (operand->kind == OPERAND_PID) {
        apply(code, BPF_MOV, R0, TASK_IDS);
        apply_number(code, BPF_RSH, R0, 32);
    } else if (operand->kind == OPERAND_CPU) {
        call(code, BPF_FUNC_get_smp_processor_id);
    } else if (operand->kind == OPERAND_CGROUP) {
        call(code, BPF_FUNC_get_current_cgroup_id);
    } else if (field && operand->with_abi) {
        read_call_and_abi(writing, operand);
    } else if (field) {
        read_field(writing, operand);
    } else {
        refuse(writing, "period");
    }
}

/* ptrace calls every CPU's idle task "swapper", where the kernel numbers them. */
static void read_comm(struct code *code, size_t size)
{
    label named = new_label(code);
    apply(code, BPF_MOV, R1, R8);
    apply_number(code, BPF_MOV, R2, (int32_t)PT_MIN(size, COMM_BYTES));
    call(code, BPF_FUNC_get_current_comm);
    jump_if_number(code, TASK_IDS, BPF_JNE, 0, named);
    apply_number(code, BPF_MOV, R0, 0);
    store(code, 1, R8, strlen("swapper"), R0);
    clear(code, R8, 8, size > 8 ? 8 : 0);
    place(code, named);
}

/* Sets R3 to the field's bytes, and R2 to one more than their number, or `size` if that is less. */
static void locate_dynamic(struct code *code, const pt_field *field, size_t size)
{
    label fits = new_label(code);
    load(code, sizeof(uint16_t), R1, CONTEXT,
         (int)field->offset + (BYTE_ORDER == BIG_ENDIAN ? 2 : 0));
    load(code, sizeof(uint16_t), R2, CONTEXT,
         (int)field->offset + (BYTE_ORDER == BIG_ENDIAN ? 0 : 2));
    set_address(code, R3, CONTEXT,
                field->place == PT_PLACE_RELATIVE ? (int)(field->offset + field->size) : 0);
    apply(code, BPF_ADD, R3, R1);
    apply_number(code, BPF_ADD, R2, 1);
    jump_if_number(code, R2, BPF_JLE, (int32_t)size, fits);
    apply_number(code, BPF_MOV, R2, (int32_t)size);
    place(code, fits);
}

void read_string(struct writing *writing, const pt_field *field, size_t size)
{
    struct code *code = &writing->code;
    if (!field) {
        read_comm(code, size);
        return;
    }
    writing->needs_perf = true;
    /* A system call's program is given a copy of the numbers alone. */
    if (writing->program->probe || field->place == PT_PLACE_TAIL ||
        is_system_call(writing->program))
        refuse(writing, field->name);
    if (field->place == PT_PLACE_INLINE) {
        set_address(code, R3, CONTEXT, (int)field->offset);
        apply_number(code, BPF_MOV, R2, (int32_t)PT_MIN(size, field->size + 1));
    } else {
        locate_dynamic(code, field, size);
    }
    apply(code, BPF_MOV, R1, R8);
    call(code, BPF_FUNC_probe_read_kernel_str);
}
