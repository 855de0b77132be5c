#include "timeline.h"

#include "../sched/schedule.h"
#include "../sched/switches.h"

struct lane *timeline_lane_of(struct timeline *self, pt_task *task)
{
    struct lane **lane = pt_task_data(task, self->lane);
    if (!*lane)
        *lane = lanes_find(&self->lanes, LANE_THREAD, task->serial, task->tid);
    (*lane)->comm = task->comm;
    (*lane)->pid = task->pid;
    return *lane;
}

static struct slice slice_of(const pt_event *event, enum slice_kind kind, unsigned flags)
{
    const pt_interval *interval = pt_interval_of(event);
    return (struct slice){
        interval->start,       interval->duration,
        .other = -1,           .cpu = (int16_t)(is_cpu(event->cpu) ? event->cpu : -1),
        .kind = (uint8_t)kind, .flags = (uint8_t)(flags | (interval->open ? SLICE_OPEN : 0))};
}

static void on_run(void *state, const pt_event *event)
{
    struct timeline *self = state;
    const pt_name *left_as = ((const struct sched_run *)pt_interval_of(event))->state;
    struct slice slice = slice_of(event, SLICE_RUNNING, 0);
    struct lane *cpu =
        slice.cpu < 0 ? NULL : lanes_find(&self->lanes, LANE_CPU, (uint64_t)slice.cpu, slice.cpu);
    if (event->task->tid <= 0)
        return;
    struct lane *thread = timeline_lane_of(self, event->task);
    struct slice on_cpu = slice;
    on_cpu.other = thread->number;
    if (cpu)
        lanes_add(&self->lanes, cpu, on_cpu);
    /* Any other run's stack is that of the sleep that follows it. */
    if (self->has_stacks && left_as && left_as->data[0] == 'R')
        slice.stack = pt_event_stack(self->run, event);
    lanes_add(&self->lanes, thread, slice);
}

static void on_wait(void *state, const pt_event *event)
{
    struct timeline *self = state;
    const struct sched_wait *wait = (const struct sched_wait *)pt_interval_of(event);
    struct slice slice = slice_of(event, SLICE_WAITING,
                                  (wait->preempted ? SLICE_PREEMPTED : 0) |
                                      (wait->by_interrupt ? SLICE_BY_INTERRUPT : 0));
    pt_task *waker = wait->waker_tid > 0 ? pt_find_task(self->run, (int32_t)wait->waker_tid) : NULL;
    if (waker && waker->born <= slice.start)
        slice.other = timeline_lane_of(self, waker)->number;
    lanes_add(&self->lanes, timeline_lane_of(self, event->task), slice);
}

static void on_sleep(void *state, const pt_event *event)
{
    struct timeline *self = state;
    const struct sched_sleep *sleep = sched_sleep_of(event);
    struct slice slice = slice_of(
        event, sched_sleep_is_blocked(sleep) ? SLICE_BLOCKED : SLICE_SLEEPING,
        (sleep->by_interrupt ? SLICE_BY_INTERRUPT : 0) | (sleep->probable ? SLICE_PROBABLE : 0));
    slice.state = sleep->state;
    slice.cause = sleep->cause;
    slice.stack = pt_event_stack(self->run, event);
    slice.waker_stack = sleep->waker_stack;
    if (sleep->waker_tid > 0 && sleep->waker_serial > 0) {
        struct lane *waker = lanes_find(&self->lanes, LANE_THREAD, (uint64_t)sleep->waker_serial,
                                        (int32_t)sleep->waker_tid);
        waker->comm = waker->comm ?: sleep->waker_comm;
        slice.other = waker->number;
    }
    lanes_add(&self->lanes, timeline_lane_of(self, event->task), slice);
}

static void on_gap(void *state, const pt_gap *gap)
{
    struct timeline *self = state;
    uint64_t start, end;
    pt_time_window(self->run, &start, &end);
    start = PT_MAX(start, gap->start);
    end = PT_MIN(end, gap->end);
    if (start <= end)
        lanes_add(&self->lanes, lanes_find(&self->lanes, LANE_GAPS, (uint64_t)gap->cpu, gap->cpu),
                  (struct slice){start, end - start, .other = -1, .cpu = -1});
}

void timeline_start(struct timeline *self, pt_run *run, size_t limit)
{
    const pt_type *switches = pt_find_type(run, SCHED_SWITCH);
    self->run = run;
    self->has_stacks = pt_input_of(run)->live || (switches && switches->has & PT_HAS_STACK);
    self->lane = pt_task_slot(run, sizeof(struct lane *));
    lanes_start(&self->lanes, run, limit);
    pt_on(run, "sched.run", on_run, self, .stack = true, .optional = true);
    pt_on(run, "sched.wait", on_wait, self, .optional = true);
    pt_on(run, "sched.sleep", on_sleep, self, .stack = true, .optional = true);
    pt_on_gap(run, on_gap, self);
}
