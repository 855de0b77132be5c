/*
 * A task is in at most one call. Calls that no subscriber wants are neither published nor counted,
 * so a run gives the same result whether or not the kernel filtered them out.
 */
#include "pairing.h"

enum {
    MAX_ERRNO = 4095,
    RESTART_SYS = 512,
    RESTART_NO_HANDLER = 514,
    RESTART_BLOCK = 516,
    NO_NUMBER = -1,
};

struct pending {
    struct syscall_call call;
    const pt_stack *stack;
    int32_t cpu;
    enum role role;
    bool active, wanted, selected;
};

static struct pending *pending_of(const struct pairing *self, pt_task *task)
{
    return pt_task_data(task, self->slot);
}

static void discard(struct pairing *self, struct pending *pending)
{
    *self->discarded += pending->active && pending->wanted && pending->selected;
    pending->active = false;
}

/* The task may have moved to any CPU, and there left this call and entered another. */
static bool is_doubtful(const struct pairing *self, const struct pending *pending, uint64_t now)
{
    uint64_t start = pending->call.interval.start;
    return now < start || pt_lost_since(self->run, start, PT_ANY_CPU);
}

static void publish(struct pairing *self, pt_task *task, struct pending *pending)
{
    pending->active = false;
    if (pending->wanted)
        pt_publish(self->run, self->calls.type, task, pending->cpu, pending->stack,
                   &pending->call.interval);
}

static void publish_open(struct pairing *self, pt_task *task, struct pending *pending,
                         bool in_progress)
{
    struct syscall_call *call = &pending->call;
    call->interval.open = true;
    call->interval.duration = in_progress ? pt_now(self->run) - call->interval.start : 0;
    call->ret = PT_UNKNOWN;
    call->failed = call->interrupted = false;
    call->in_progress = in_progress;
    publish(self, task, pending);
}

static void note_exec(struct pairing *self, pt_task *thread)
{
    pt_task **held = pt_map_insert(self->execing, PT_WORDS((uint64_t)thread->pid), NULL);
    pt_task_hold(thread);
    pt_task_drop(*held);
    *held = thread;
}

void pairing_enter(struct pairing *self, const pt_event *event, const struct sighting *entry,
                   const void *args, bool exit_recorded)
{
    pt_task *task = event->task;
    struct pending *pending = pending_of(self, task);
    if (PT_UNLIKELY(pending->active))
        discard(self, pending);
    pending->call.interval.start = event->time;
    pending->call.name = entry->kind.name;
    pending->call.number = entry->number;
    pending->call.compat = entry->compat;
    memcpy(pending->call.args, args, sizeof pending->call.args);
    pending->stack =
        self->calls.stack && entry->kind.wanted ? pt_event_stack(self->run, event) : NULL;
    pending->cpu = event->cpu;
    pending->role = entry->kind.role;
    pending->active = true;
    pending->wanted = entry->kind.wanted;
    pending->selected = event->selected;

    if (PT_UNLIKELY(!exit_recorded || pending->role == ROLE_EXIT || task->tid < 0))
        publish_open(self, task, pending, false);
    else if (PT_UNLIKELY(pending->role == ROLE_EXEC && task->tid != task->pid))
        note_exec(self, task);
}

/* A thread that execs takes over its leader's tid, and returns there. */
static void adopt_exec(struct pairing *self, pt_task *leader)
{
    pt_task *thread;
    if (!pt_map_remove(self->execing, PT_WORDS((uint64_t)leader->tid), &thread))
        return;
    struct pending *from = pending_of(self, thread), *to = pending_of(self, leader);
    if (from->active && from->role == ROLE_EXEC) {
        if (to->active)
            publish_open(self, leader, to, false);
        *to = *from;
        from->active = false;
    }
    pt_task_drop(thread);
}

/* A new program starts with the number of its own ABI's execve, or with none. */
static bool ends_exec(const struct sighting *exit, int64_t ret)
{
    return (exit->kind.role == ROLE_EXEC || exit->number == NO_NUMBER) && ret == 0;
}

static bool agrees(const struct pending *pending, const struct sighting *exit, int64_t ret)
{
    return pending->call.number == exit->number ||
           (pending->role == ROLE_SIGRETURN && exit->number == NO_NUMBER) ||
           (pending->role == ROLE_EXEC && ret == 0);
}

static void set_result(struct syscall_call *call, uint64_t end, int64_t ret)
{
    if (PT_UNLIKELY(call->compat) && ret > UINT32_MAX - MAX_ERRNO && ret <= UINT32_MAX)
        ret = (int32_t)ret;
    call->interval.duration = end - call->interval.start;
    call->interval.open = call->in_progress = false;
    call->ret = ret;
    call->interrupted =
        (ret <= -RESTART_SYS && ret >= -RESTART_NO_HANDLER) || ret == -RESTART_BLOCK;
    call->failed = ret < 0 && ret >= -MAX_ERRNO && !call->interrupted;
}

PT_INLINE void end_call(struct pairing *self, struct pending *pending, const pt_event *event,
                        int64_t ret)
{
    if (PT_UNLIKELY(is_doubtful(self, pending, event->time))) {
        discard(self, pending);
        return;
    }
    set_result(&pending->call, event->time, ret);
    publish(self, event->task, pending);
}

bool pairing_plain_exit(struct pairing *self, const pt_event *event, int64_t number, int64_t ret)
{
    struct pending *pending = pending_of(self, event->task);
    if (PT_UNLIKELY(!pending->active || pending->call.number != number ||
                    pending->role != ROLE_PLAIN))
        return false;
    end_call(self, pending, event, ret);
    return true;
}

void pairing_exit(struct pairing *self, const pt_event *event, const struct sighting *exit,
                  int64_t ret)
{
    struct pending *pending = pending_of(self, event->task);
    if (ends_exec(exit, ret))
        adopt_exec(self, event->task);
    if (pending->active && agrees(pending, exit, ret)) {
        end_call(self, pending, event, ret);
        return;
    }
    discard(self, pending);
    *self->unseen_starts += exit->kind.wanted && event->selected;
}

static void close_task(struct pairing *self, pt_task *task, bool in_progress)
{
    struct pending *pending = pending_of(self, task);
    if (pending->active && is_doubtful(self, pending, pt_now(self->run)))
        discard(self, pending);
    else if (pending->active)
        publish_open(self, task, pending, in_progress);
}

static void on_task_end(void *state, pt_task *task)
{
    struct pairing *self = state;
    /* The old tid of a thread that execs may end before the call does. */
    if (pending_of(self, task)->role != ROLE_EXEC || task->tid == task->pid)
        close_task(self, task, false);
}

static void on_input_end(void *state, pt_task *task)
{
    struct pairing *self = state;
    close_task(self, task, !pt_task_has_exited(task) && !pt_input_of(self->run)->some_cpus);
}

void pairing_start(struct pairing *self, pt_run *run, pt_demand calls)
{
    *self = (struct pairing){.run = run,
                             .calls = calls,
                             .slot = pt_task_slot(run, sizeof(struct pending)),
                             .execing = pt_map_new(1, sizeof(pt_task *)),
                             .discarded = pt_discarded_intervals(run),
                             .unseen_starts = pt_unseen_starts(run)};
    pt_on_task_end(run, on_task_end, self);
}

void pairing_finish(struct pairing *self)
{
    pt_each_task(self->run, on_input_end, self);
    for (size_t i = 0; i < pt_map_count(self->execing); i++)
        close_task(self, *(pt_task **)pt_map_value_at(self->execing, i), false);
}

void pairing_release(struct pairing *self)
{
    for (size_t i = 0; i < pt_map_count(self->execing); i++)
        pt_task_drop(*(pt_task **)pt_map_value_at(self->execing, i));
    pt_map_free(self->execing);
}
