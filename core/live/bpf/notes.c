/*
 * A stack or a long string stands in a key as a 64-bit hash. When the key is new, a note goes
 * through the ring buffer, where it meets the side band in its proper order.
 */
#include "live/bpf/state.h"

enum { MAX_FRAMES = 127, TEXT = offsetof(struct scratch, text) };

#define SCRATCH R8
#define HASH R9

struct live_event note_event(void)
{
    return (struct live_event){.name = "ptrace-notes",
                               .attr = {.type = PERF_TYPE_SOFTWARE,
                                        .config = PERF_COUNT_SW_BPF_OUTPUT,
                                        .sample_period = 1,
                                        .sample_type = PERF_SAMPLE_RAW},
                               .stack = true,
                               .system_wide = true};
}

static void find_scratch(struct writing *writing, size_t index, label missing)
{
    struct code *code = &writing->code;
    apply_number(code, BPF_MOV, R0, (int32_t)index);
    store(code, sizeof(uint32_t), FRAME, WORD, R0);
    call_on_map(code, BPF_FUNC_map_lookup_elem, writing->counter->maps.scratch, WORD);
    jump_if_number(code, R0, BPF_JEQ, 0, missing);
    apply(code, BPF_MOV, SCRATCH, R0);
}

/* Spoils only the register and R5. */
static void mix(struct code *code, enum reg word)
{
    apply(code, BPF_XOR, HASH, word);
    set_number(code, R5, 0x9e3779b97f4a7c15);
    apply(code, BPF_MUL, HASH, R5);
    apply(code, BPF_MOV, word, HASH);
    apply_number(code, BPF_RSH, word, 29);
    apply(code, BPF_XOR, HASH, word);
}

/* Mixes in the words of the first R0 bytes of the text, of which there are at most `limit`. */
static void mix_text(struct code *code, int32_t limit)
{
    label again = new_label(code), done = new_label(code);
    apply_number(code, BPF_MOV, R1, 0);
    place(code, again);
    jump_if(code, R1, BPF_JSGE, R0, done);
    apply(code, BPF_MOV, R2, SCRATCH);
    apply(code, BPF_ADD, R2, R1);
    load(code, sizeof(uint64_t), R2, R2, TEXT);
    mix(code, R2);
    apply_number(code, BPF_ADD, R1, sizeof(uint64_t));
    jump_if_number(code, R1, BPF_JLT, limit, again);
    place(code, done);
}

static void mix_frames(struct code *code, int32_t flags)
{
    apply(code, BPF_MOV, R1, CONTEXT);
    set_address(code, R2, SCRATCH, TEXT);
    apply_number(code, BPF_MOV, R3, MAX_FRAMES * sizeof(uint64_t));
    apply_number(code, BPF_MOV, R4, flags);
    call(code, BPF_FUNC_get_stack);
    mix_text(code, MAX_FRAMES * sizeof(uint64_t));
}

/* The same addresses mean other functions in another process, or after an exec. */
static void mix_program(struct code *code, const struct task_layout *task)
{
    call(code, BPF_FUNC_get_current_task_btf);
    load(code, sizeof(uint64_t), R1, R0, task->exec_id);
    mix(code, R1);
    load(code, sizeof(uint64_t), R0, R0, task->group_leader);
    load(code, sizeof(uint64_t), R1, R0, task->start_time);
    mix(code, R1);
}

static void mark(struct code *code, enum note_kind kind)
{
    apply_number(code, BPF_AND, HASH, ~NOTE_KIND_BITS);
    apply_number(code, BPF_OR, HASH, (int32_t)kind);
}

/* A system call's samples have no kernel frames, though some kernels give its program a few. */
static void hash_stack(struct writing *writing)
{
    struct code *code = &writing->code;
    label sound = new_label(code);
    store(code, sizeof(uint64_t), SCRATCH, offsetof(struct scratch, owner), TASK_IDS);
    mix_program(code, &writing->counter->task);
    bool is_user = is_system_call(writing->program);
    writing->needs_perf = true;
    if (!is_user)
        mix_frames(code, 0);
    mix_frames(code, BPF_F_USER_STACK);
    /* If another task has used the scratch meanwhile, this event gets a key of its own. */
    load(code, sizeof(uint64_t), R0, SCRATCH, offsetof(struct scratch, owner));
    jump_if(code, R0, BPF_JEQ, TASK_IDS, sound);
    call(code, BPF_FUNC_ktime_get_ns);
    mix(code, R0);
    place(code, sound);
    mark(code, is_user ? NOTE_OF_USER_STACK : NOTE_OF_STACK);
}

static void hash_string(struct writing *writing, const pt_field *field, label unreadable)
{
    struct code *code = &writing->code;
    apply_number(code, BPF_ADD, SCRATCH, TEXT);
    read_string(writing, field, MAX_NOTE_TEXT);
    apply_number(code, BPF_ADD, SCRATCH, -TEXT);
    store(code, sizeof(uint64_t), SCRATCH, offsetof(struct scratch, length), R0);
    jump_if_number(code, R0, BPF_JGT, MAX_NOTE_TEXT, unreadable);
    apply(code, BPF_MOV, R1, SCRATCH);
    apply(code, BPF_ADD, R1, R0);
    clear(code, R1, TEXT, sizeof(uint64_t));
    mix_text(code, MAX_NOTE_TEXT);
    mark(code, NOTE_OF_STRING);
    store(code, sizeof(uint64_t), SCRATCH, offsetof(struct scratch, id), HASH);
}

void identify_note(struct writing *writing, size_t index)
{
    struct code *code = &writing->code;
    const pt_field *field = writing->program->aggregate->keys[index].field;
    label done = new_label(code);
    find_scratch(writing, index, done);
    set_number(code, HASH, writing->counter->seed);
    if (field)
        hash_string(writing, field, done);
    else
        hash_stack(writing);
    store(code, sizeof(uint64_t), FRAME, KEY + writing->program->slots[index].offset, HASH);
    place(code, done);
}

void send_note(struct writing *writing, size_t index)
{
    struct code *code = &writing->code;
    label done = new_label(code);
    if (writing->program->aggregate->keys[index].field) {
        find_scratch(writing, index, done);
        load(code, sizeof(uint64_t), R5, SCRATCH, offsetof(struct scratch, length));
        jump_if_number(code, R5, BPF_JGT, MAX_NOTE_TEXT, done);
        apply_number(code, BPF_ADD, R5, sizeof(uint64_t));
        set_address(code, R4, SCRATCH, offsetof(struct scratch, id));
    } else {
        apply_number(code, BPF_MOV, R5, sizeof(uint64_t));
        set_address(code, R4, FRAME, KEY + writing->program->slots[index].offset);
    }
    apply(code, BPF_MOV, R1, CONTEXT);
    set_map(code, R2, writing->counter->maps.notes);
    set_number(code, R3, BPF_F_CURRENT_CPU);
    call(code, BPF_FUNC_perf_event_output);
    place(code, done);
}
