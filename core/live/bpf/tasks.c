/*
 * A program runs in every task, so it must tell the target's by itself: the ones that were named,
 * by their ids, and their descendants, by a map of their task_structs.
 */
#include "base/text.h"
#include "live/bpf/state.h"

#include <unistd.h>

void count_outcome(struct writing *writing, int offset)
{
    set_map_value(&writing->code, R1, writing->counter->maps.outcome);
    apply_number(&writing->code, BPF_MOV, R2, 1);
    add_atomically(&writing->code, R1, offset, R2);
}

static void jump_if_among(struct writing *writing, enum operand_kind kind, const struct ids *ids,
                          label to)
{
    if (ids->count)
        read_number(writing, &(struct operand){kind});
    for (size_t i = 0; i < ids->count; i++)
        jump_if_number(&writing->code, R0, BPF_JEQ, ids->items[i], to);
}

static void jump_if_executed_workload(struct writing *writing, label to)
{
    struct code *code = &writing->code;
    label other = new_label(code);
    read_number(writing, &(struct operand){OPERAND_PID});
    jump_if_number(code, R0, BPF_JNE, writing->counter->target->workload.pid, other);
    set_map_value(code, R1, writing->counter->maps.outcome);
    load(code, sizeof(uint64_t), R0, R1, offsetof(struct outcome, executed));
    jump_if_number(code, R0, BPF_JNE, 0, to);
    place(code, other);
}

static void require_target_task(struct writing *writing, label otherwise)
{
    struct code *code = &writing->code;
    const struct kernel_counter *counter = writing->counter;
    label member = new_label(code);
    if (counter->target->kind == TARGET_WORKLOAD)
        jump_if_executed_workload(writing, member);
    jump_if_among(writing, OPERAND_PID, &counter->target->pids, member);
    jump_if_among(writing, OPERAND_TID, &counter->target->tids, member);
    if (counter->target->inherit) {
        call(code, BPF_FUNC_get_current_task);
        store(code, sizeof(uint64_t), FRAME, WORD, R0);
        call_on_map(code, BPF_FUNC_map_lookup_elem, counter->maps.followed, WORD);
        jump_if_number(code, R0, BPF_JNE, 0, member);
    }
    jump(code, otherwise);
    place(code, member);
}

/* The ring buffer sees no more of an exiting task once that has given up its perf events. */
static void require_perf_events(struct writing *writing, label otherwise)
{
    call(&writing->code, BPF_FUNC_get_current_task_btf);
    load(&writing->code, sizeof(uint64_t), R0, R0, writing->counter->task.perf_context);
    jump_if_number(&writing->code, R0, BPF_JEQ, 0, otherwise);
}

static void require_target_cgroup(struct writing *writing, label otherwise)
{
    struct code *code = &writing->code;
    label member = new_label(code);
    for (size_t i = 0; i < writing->counter->target->cgroup_fds.count; i++) {
        set_map(code, R1, writing->counter->maps.cgroups);
        apply_number(code, BPF_MOV, R2, (int32_t)i);
        call(code, BPF_FUNC_current_task_under_cgroup);
        jump_if_number(code, R0, BPF_JEQ, 1, member);
    }
    jump(code, otherwise);
    place(code, member);
}

static void require_listed(struct writing *writing, enum operand_kind kind,
                           const struct ranges *list, label otherwise)
{
    struct code *code = &writing->code;
    if (!list->count)
        return;
    label listed = new_label(code);
    read_number(writing, &(struct operand){kind});
    for (size_t i = 0; i < list->count; i++) {
        label next = new_label(code);
        jump_if_number(code, R0, BPF_JSLT, list->items[i].first, next);
        jump_if_number(code, R0, BPF_JSLE, list->items[i].last, listed);
        place(code, next);
    }
    jump(code, otherwise);
    place(code, listed);
}

static void jump_if_name_starts(struct writing *writing, pt_text pattern, label to)
{
    label other = new_label(&writing->code);
    size_t plain = PT_MIN(strcspn(pattern.data, "*?[\\"), pattern.length);
    require_text(writing, NULL, (pt_text){pattern.data, PT_MIN(plain, COMM_BYTES - 1)}, true,
                 other);
    jump(&writing->code, to);
    place(&writing->code, other);
}

/* The host has the last word on names. This only keeps most other tasks' keys out of the map. */
static void require_likely_name(struct writing *writing, const char *list, label otherwise)
{
    label likely = new_label(&writing->code);
    pt_text pattern;
    for (pt_text rest = pt_text_of(list); text_split(&rest, ',', &pattern);)
        jump_if_name_starts(writing, pattern, likely);
    jump(&writing->code, otherwise);
    place(&writing->code, likely);
}

void require_selected(struct writing *writing, label otherwise)
{
    const struct aggregation *aggregation = writing->counter->aggregation;
    enum target_kind kind = writing->counter->target->kind;
    read_number(writing, &(struct operand){OPERAND_PID});
    jump_if_number(&writing->code, R0, BPF_JEQ, getpid(), otherwise);
    if (kind == TARGET_CGROUPS) {
        require_target_cgroup(writing, otherwise);
    } else if (kind != TARGET_CPUS) {
        require_target_task(writing, otherwise);
        require_perf_events(writing, otherwise);
    }
    require_listed(writing, OPERAND_PID, aggregation->pids, otherwise);
    require_listed(writing, OPERAND_TID, aggregation->tids, otherwise);
    require_listed(writing, OPERAND_CPU, aggregation->cpus, otherwise);
    if (aggregation->comms)
        require_likely_name(writing, aggregation->comms, otherwise);
}

static void copy_argument(struct code *code, int index)
{
    load(code, sizeof(uint64_t), R0, CONTEXT, 8 * index);
    store(code, sizeof(uint64_t), FRAME, WORD, R0);
}

/* Its arguments are the parent, which is running, and the child. */
static void write_fork(struct writing *writing, label done)
{
    struct code *code = &writing->code;
    require_target_task(writing, done);
    copy_argument(code, 1);
    set_address(code, R3, FRAME, WORD);
    apply_number(code, BPF_MOV, R4, BPF_ANY);
    call_on_map(code, BPF_FUNC_map_update_elem, writing->counter->maps.followed, WORD);
    jump_if_number(code, R0, BPF_JEQ, 0, done);
    count_outcome(writing, offsetof(struct outcome, lost_tasks));
}

static void write_free(struct writing *writing, label done)
{
    (void)done;
    copy_argument(&writing->code, 0);
    call_on_map(&writing->code, BPF_FUNC_map_delete_elem, writing->counter->maps.followed, WORD);
}

/* An exec renames the task just as it enables perf events, well before sched_process_exec. */
static void write_rename(struct writing *writing, label done)
{
    read_number(writing, &(struct operand){OPERAND_PID});
    jump_if_number(&writing->code, R0, BPF_JNE, writing->counter->target->workload.pid, done);
    count_outcome(writing, offsetof(struct outcome, executed));
}

static bool hook(struct kernel_counter *counter, const char *tracepoint,
                 void (*write)(struct writing *, label), struct error *refusal)
{
    struct writing writing = {.counter = counter, .refusal = refusal};
    label done = new_label(&writing.code);
    begin_program(&writing);
    write(&writing, done);
    place(&writing.code, done);
    return_number(&writing.code, 0);
    int program = load_code(&writing.code, &counter->bpf, BPF_PROG_TYPE_RAW_TRACEPOINT, refusal);
    return program >= 0 && bpf_attach_raw(&counter->bpf, tracepoint, program, refusal) >= 0;
}

bool follow_target(struct kernel_counter *counter, struct error *refusal)
{
    return !counter->target->inherit || (hook(counter, "sched_process_free", write_free, refusal) &&
                                         hook(counter, "sched_process_fork", write_fork, refusal) &&
                                         (counter->target->kind != TARGET_WORKLOAD ||
                                          hook(counter, "task_rename", write_rename, refusal)));
}
