/* What the programs and ptrace agree on, and what the files of this folder share. */
#ifndef LIVE_BPF_STATE_H
#define LIVE_BPF_STATE_H

#include "base/text.h"
#include "live/bpf/code.h"
#include "live/bpf/counter.h"

/* Only ptrace writes this. */
struct control {
    uint64_t origin; /* zero while nothing is to be counted */
};

/* Only the programs write this. */
struct outcome {
    uint64_t executed; /* the workload has passed its exec */
    uint64_t lost_events, lost_tasks;
};

/* A key goes on with its operands, and for a histogram the octave. Unused bytes are zero. */
struct key_head {
    uint16_t program;
    uint16_t cpu;   /* so that CPUs never contend for a total */
    uint32_t epoch; /* how many steps had passed; a total rests once its step is over */
};

/* The halves of the amounts are summed apart, which leaves room for their carries. */
struct total {
    uint64_t count, low;
    int64_t high;
};

/* How an operand stands in a key. */
enum slot_kind { SLOT_NONE, SLOT_NUMBER, SLOT_TEXT, SLOT_NOTE };

struct slot {
    enum slot_kind kind;
    uint16_t offset, size;
};

enum { COMM_BYTES = 16, MAX_SLOT_TEXT = 32, MAX_NOTE_TEXT = 8192 };

/* Each CPU has one for each operand. A note is its `id` and `text`. */
struct scratch {
    uint64_t owner, length, id;
    char text[MAX_NOTE_TEXT + sizeof(uint64_t)];
};

struct program {
    struct aggregate *aggregate;
    struct live_event event;
    const char *probe; /* its definition; NULL for a tracepoint */
    bool is_uprobe, on_return;
    bool is_raw; /* it hangs on the bare tracepoint, which spares making a payload */
    struct slot slots[MAX_OPERANDS];
    uint16_t octave_offset;
    int descriptor;
    struct descriptors carriers; /* perf events that only hold the program in place */
};

struct kernel_counter {
    const struct aggregation *aggregation;
    struct target *target;
    struct bpf bpf;
    struct task_layout task;
    PT_ARRAY(struct program) programs;
    size_t key_size;
    bool has_stacks, has_notes, has_cgroups, has_abis, avoids_raw;
    struct {
        int control, outcome, totals, followed, cgroups, scratch, notes;
    } maps;
    uint64_t seed;
    pt_map *collected; /* from keys that are still in the kernel to the totals seen so far */
};

/* The events of "syscalls:" are made from raw_syscalls' two, and have ways of their own. */
static inline bool is_system_call(const struct program *program)
{
    return starts_with(program->event.tracepoint->name, "syscalls:");
}

/* A program in the writing. Once `refusal` is set, the code is not used. */
struct writing {
    struct code code;
    const struct kernel_counter *counter;
    const struct program *program; /* NULL in one that follows tasks */
    struct error *refusal;
    bool needs_perf; /* it reads the payload or the stack */
};

/* R6 holds the program's argument, and R7 the running task's ids, as pid << 32 | tid. */
#define CONTEXT R6
#define TASK_IDS R7

/* Places on the stack. The filter's strings use the room of the key, which is made later. */
enum { WORD = -8, AMOUNT = -16, ZEROS = -40, KEY = -448, MAX_MATCHED_TEXT = 255 };

/* operands.c. All of these spoil R0 to R5. */
void begin_program(struct writing *writing);
/* Into R0. */
void read_number(struct writing *writing, const struct operand *operand);
/* Copies a string, or for NULL the task's name, to R8: with its NUL, at most `size` bytes. */
void read_string(struct writing *writing, const pt_field *field, size_t size);

/* conditions.c. They go on if the condition holds, and else jump. */
void require_text(struct writing *writing, const pt_field *field, pt_text text, bool is_prefix,
                  label otherwise);
void require_filter(struct writing *writing, const struct filter *filter, label otherwise);

/* tasks.c */
void require_selected(struct writing *writing, label otherwise);
/* Starts the programs that keep track of the target's tasks. */
bool follow_target(struct kernel_counter *counter, struct error *refusal);
/* Adds one to a member of `struct outcome`. */
void count_outcome(struct writing *writing, int offset);

/* notes.c */
/* Puts the id of the stack or string at `index` into its slot. Spoils R8 and R9 too. */
void identify_note(struct writing *writing, size_t index);
void send_note(struct writing *writing, size_t index);

/* program.c */
void lay_out_key(struct kernel_counter *counter, struct program *program);
/* Loads it, and sets `descriptor` and `is_raw`. */
bool write_program(struct kernel_counter *counter, struct program *program, struct error *refusal);

#endif
