/* Each distinct stack is read once, and only for a sleep that no task plainly ended. */
#include "cause.h"

#include <fnmatch.h>

struct verdict {
    enum cause as_sleeper, as_interrupt;
    pt_context context; /* as far as the names show it */
    bool named;         /* some kernel frame has a symbol */
    bool own_send;      /* a soft interrupt that the task's own packet raised */
};

static const char *const *const SLEEPS_IN[CAUSE_COUNT] = {
    [CAUSE_TIMER] = PT_STRINGS("*nanosleep*", "msleep*", "usleep_range*", "timerfd_read*"),
    [CAUSE_BLOCK_IO] = PT_STRINGS("io_schedule*", "blk_io_schedule", "submit_bio_wait",
                                  "wait_for_completion_io*", "folio_wait_bit*", "bit_wait_io"),
    [CAUSE_NETWORK] = PT_STRINGS("sk_wait_data", "sk_stream_wait_*", "inet_csk_accept", "tcp_*",
                                 "udp_recvmsg", "udpv6_recvmsg", "*inet_stream_connect"),
};

static const char *const *const WAKES_FROM[CAUSE_COUNT] = {
    [CAUSE_TIMER] =
        PT_STRINGS("hrtimer_wakeup", "*hrtimer_run_queues", "hrtimer_interrupt", "process_timeout",
                   "call_timer_fn", "*run_timers*", "run_timer_softirq", "timerfd_tmrproc"),
    [CAUSE_BLOCK_IO] =
        PT_STRINGS("blk_*", "bio_endio", "*_end_io*", "*_endio", "nvme_*", "scsi_*", "virtblk_*"),
    [CAUSE_NETWORK] = PT_STRINGS("net_rx_action", "*napi_*", "*netif_receive_skb*", "tcp_*",
                                 "udp_*", "sock_def_*", "sk_stream_write_space"),
};

/* Beyond one of these lies whatever the interrupt happened to stop. */
static const char *const *const INTERRUPT_ENTRIES =
    PT_STRINGS("*irq_exit*", "asm_*", "common_interrupt", "sysvec_*", "do_IRQ", "el[01]*_irq*",
               "el[01]_interrupt", "run_ksoftirqd");
static const char *const *const SOFTIRQ_RUNNERS =
    PT_STRINGS("*do_softirq*", "handle_softirqs", "run_ksoftirqd");
static const char *const *const INLINE_SOFTIRQS = PT_STRINGS("*local_bh_enable*", "netif_rx_ni");
static const char *const *const SENDS =
    PT_STRINGS("*dev_queue_xmit", "ip*_output*", "*_sendmsg*", "*tcp_transmit_skb", "netif_rx*");

static const char *const *const TRACING = PT_STRINGS("perf_trace_*", "perf_tp_event", "trace_*",
                                                     "__traceiter_*", "*ftrace_*", "__trace_stack");

static bool is_any(const pt_frame *frame, const char *const *globs)
{
    for (; frame->symbol && (frame->flags & PT_FRAME_KERNEL) && globs && *globs; globs++)
        if (fnmatch(*globs, frame->symbol->data, 0) == 0)
            return true;
    return false;
}

/* How many frames lie before the first that matches: all of them if none does. */
static size_t frames_before(pt_frames frames, const char *const *globs)
{
    size_t count = 0;
    while (count < frames.count && !is_any(frames.items[count], globs))
        count++;
    return count;
}

static bool has_any(pt_frames frames, const char *const *globs)
{
    return frames_before(frames, globs) < frames.count;
}

static enum cause innermost_cause(pt_frames frames, const char *const *const *signs)
{
    for (size_t i = 0; i < frames.count; i++)
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            if (is_any(frames.items[i], signs[cause]))
                return cause;
    return CAUSE_UNKNOWN;
}

/* A send also runs whatever else is pending: timers, completions, and a real device's packets. */
static bool delivers_local_packet(pt_frames softirq, enum cause cause)
{
    return has_any(softirq, PT_STRINGS("process_backlog")) ||
           (cause != CAUSE_TIMER && cause != CAUSE_BLOCK_IO &&
            !has_any(softirq, PT_STRINGS("*napi_poll*")));
}

static pt_context context_of(pt_frames frames)
{
    size_t entry = frames_before(frames, INTERRUPT_ENTRIES),
           soft = frames_before(frames, SOFTIRQ_RUNNERS);
    if (soft < frames.count && soft <= entry)
        return PT_IN_SOFTIRQ;
    /* A fault enters through "asm_" too, but is the task's own. */
    return entry < frames.count && !is_any(frames.items[entry], PT_STRINGS("asm_exc_*"))
               ? PT_IN_HARDIRQ
               : PT_IN_TASK;
}

static struct verdict read_stack(pt_frames frames)
{
    size_t entry = frames_before(frames, INTERRUPT_ENTRIES);
    pt_frames handler = {frames.items, PT_MIN(entry, frames_before(frames, INLINE_SOFTIRQS))};
    pt_frames caller = {frames.items + handler.count, entry - handler.count};
    enum cause cause = innermost_cause(handler, WAKES_FROM);
    bool named = frames.count > 1 && has_any(frames, PT_STRINGS("*"));
    return (struct verdict){
        .as_sleeper = innermost_cause(frames, SLEEPS_IN),
        .as_interrupt = cause,
        .context = named ? context_of(frames) : PT_IN_UNKNOWN,
        .named = named,
        .own_send = has_any(caller, SENDS) && delivers_local_packet(handler, cause),
    };
}

static struct verdict verdict_on(struct causes *self, const pt_stack *stack)
{
    if (!stack)
        return (struct verdict){0};
    bool is_new;
    struct verdict *verdict = pt_map_insert(self->verdicts, PT_WORDS((uintptr_t)stack), &is_new);
    if (is_new)
        *verdict = read_stack(pt_stack_frames(self->run, stack));
    return *verdict;
}

static bool is_softirq_thread(const pt_name *comm)
{
    return comm && strncmp(comm->data, "ksoftirqd/", strlen("ksoftirqd/")) == 0;
}

static bool task_woke(struct causes *self, struct sched_sleep *sleep, pt_context context)
{
    if (sleep->waker_tid == PT_UNKNOWN || context == PT_IN_HARDIRQ)
        return false;
    if (context != PT_IN_SOFTIRQ) {
        sleep->probable = context == PT_IN_UNKNOWN;
        return true;
    }
    if (is_softirq_thread(sleep->waker_comm))
        return false;
    struct verdict verdict = verdict_on(self, sleep->waker_stack);
    sleep->probable = !verdict.named;
    return verdict.own_send || sleep->probable;
}

pt_context causes_context(struct causes *self, const pt_event *event)
{
    pt_context context = pt_event_context(event);
    if (context != PT_IN_UNKNOWN || !(event->type->has & PT_HAS_STACK))
        return context;
    return verdict_on(self, pt_event_stack(self->run, event)).context;
}

void causes_explain(struct causes *self, struct sched_sleep *sleep, pt_context context,
                    const pt_stack *stack)
{
    if (task_woke(self, sleep, context)) {
        sleep->cause = self->names[CAUSE_TASK];
        return;
    }
    sleep->waker_tid = sleep->waker_serial = PT_UNKNOWN;
    sleep->waker_comm = NULL;
    sleep->by_interrupt = context == PT_IN_HARDIRQ || context == PT_IN_SOFTIRQ;
    enum cause cause = verdict_on(self, sleep->waker_stack).as_interrupt;
    sleep->cause = self->names[cause ? cause : verdict_on(self, stack).as_sleeper];
}

void causes_start(struct causes *self, pt_run *run)
{
    *self = (struct causes){
        .run = run,
        .verdicts = pt_map_new(1, sizeof(struct verdict)),
        .names = {[CAUSE_UNKNOWN] = pt_name_of("unknown"),
                  [CAUSE_TASK] = pt_name_of("task"),
                  [CAUSE_TIMER] = pt_name_of("timer"),
                  [CAUSE_BLOCK_IO] = pt_name_of("block I/O"),
                  [CAUSE_NETWORK] = pt_name_of("network")},
    };
}

void causes_release(struct causes *self)
{
    pt_map_free(self->verdicts);
}

const pt_stack *trim_stack(pt_run *run, const pt_stack *stack, bool interrupt)
{
    pt_frames frames = pt_stack_frames(run, stack);
    while (frames.count > 1 && is_any(frames.items[0], TRACING))
        frames = (pt_frames){frames.items + 1, frames.count - 1};
    if (interrupt)
        frames.count = PT_MIN(frames.count, frames_before(frames, INTERRUPT_ENTRIES) + 1);
    return pt_stack_of(run, frames);
}
