/* Trace time: its ticks, and the stretches of it in which events are missing. */
#include "host/session.h"

#include <stdlib.h>

/* After a longer silence than this many ticks, the rest of it is passed over. */
enum { MAX_TICKS_AT_ONCE = 100000 };

static uint64_t later_by(uint64_t time, uint64_t interval)
{
    return time + interval < time ? UINT64_MAX : time + interval;
}

uint64_t pt_now(pt_run *run)
{
    return run->session->timeline.now;
}

void pt_every(pt_run *run, uint64_t interval, pt_tick_handler *handler, void *state)
{
    if (!interval)
        pt_fail(run, "the interval of a tick cannot be zero");
    else if (require_starting(run, "ask for ticks"))
        *PT_PUSH(run->session->timeline.ticks) =
            (struct hook){run, state, .on_tick = handler, .interval = interval};
}

void pt_on_gap(pt_run *run, pt_gap_handler *handler, void *state)
{
    if (require_starting(run, "ask for gaps"))
        *PT_PUSH(run->session->timeline.gaps) = (struct hook){run, state, .on_gap = handler};
}

bool pt_lost_since(pt_run *run, uint64_t time, int32_t cpu)
{
    const struct timeline *timeline = &run->session->timeline;
    if (time >= timeline->lost_until)
        return false;
    return cpu < 0 || time < timeline->lost_everywhere_until ||
           ((size_t)cpu < timeline->cpu_lost_until.count &&
            time < timeline->cpu_lost_until.items[cpu]);
}

static void extend_loss(struct timeline *timeline, int32_t cpu, uint64_t end)
{
    while (cpu >= 0 && timeline->cpu_lost_until.count <= (size_t)cpu)
        (void)PT_PUSH(timeline->cpu_lost_until);
    uint64_t *until =
        cpu < 0 ? &timeline->lost_everywhere_until : &timeline->cpu_lost_until.items[cpu];
    *until = PT_MAX(*until, end);
    timeline->lost_until = PT_MAX(timeline->lost_until, end);
}

void timeline_announce_gap(struct session *session, const pt_gap *gap)
{
    const struct hooks *gaps = &session->timeline.gaps;
    for (size_t i = 0; i < gaps->count && !session_failed(session); i++)
        if (!gaps->items[i].run->stopped)
            gaps->items[i].on_gap(gaps->items[i].state, gap);
}

static void begin_loss(struct session *session)
{
    pt_gap *gap = heap_pop(&session->timeline.losses);
    extend_loss(&session->timeline, gap->cpu, gap->end);
    timeline_announce_gap(session, gap);
    free(gap);
}

void timeline_add_loss(struct sink *sink, const struct loss *loss)
{
    struct timeline *timeline = &session_of(sink)->timeline;
    pt_gap *gap = pt_alloc(1, sizeof *gap);
    *gap = (pt_gap){PT_GAP_LOST, loss->cpu, loss->start, loss->end, loss->count};
    /* The event at its start is the last sound one. */
    uint64_t due = PT_MIN(later_by(loss->start, 1), loss->end);
    heap_push(&timeline->losses, (struct heap_item){due, loss->end, gap});
    timeline->next_due = PT_MIN(timeline->next_due, due);
}

static struct hook *earliest_tick(const struct timeline *timeline)
{
    struct hook *earliest = NULL;
    for (size_t i = 0; i < timeline->ticks.count; i++) {
        struct hook *tick = &timeline->ticks.items[i];
        if (!tick->run->stopped && tick->due != UINT64_MAX &&
            (!earliest || tick->due < earliest->due))
            earliest = tick;
    }
    return earliest;
}

static void fire_tick(struct session *session, struct hook *tick, uint64_t until)
{
    uint64_t time = tick->due, behind = (until - time) / tick->interval;
    tick->due = later_by(time, (behind > MAX_TICKS_AT_ONCE ? behind : 1) * tick->interval);
    session->timeline.now = PT_MAX(session->timeline.now, time);
    counts_collect(session, time);
    tick->on_tick(tick->state, time);
    output_drain(session->output);
}

void timeline_advance(struct session *session, uint64_t time)
{
    struct timeline *timeline = &session->timeline;
    for (size_t i = 0; !timeline->begun && i < timeline->ticks.count; i++)
        timeline->ticks.items[i].due = later_by(time, timeline->ticks.items[i].interval);
    timeline->begun = true;
    while (!session->sink.stop) {
        struct hook *tick = earliest_tick(timeline);
        uint64_t tick_due = tick ? tick->due : UINT64_MAX;
        uint64_t loss_due = timeline->losses.count ? timeline->losses.items[0].key : UINT64_MAX;
        timeline->next_due = PT_MIN(tick_due, loss_due);
        if (timeline->losses.count && loss_due <= PT_MIN(tick_due, time))
            begin_loss(session);
        else if (tick && tick_due <= time)
            fire_tick(session, tick, time);
        else
            break;
    }
    timeline->now = PT_MAX(timeline->now, time);
}

void timeline_reach_event(struct session *session, uint64_t time)
{
    struct timeline *timeline = &session->timeline;
    /* An event out of its order casts the same doubt on what was paired as a lost one. */
    if (time && time < timeline->now)
        extend_loss(timeline, -1, later_by(timeline->now, 1));
    timeline_advance(session, time);
}

void timeline_finish(struct session *session)
{
    struct timeline *timeline = &session->timeline;
    const pt_input *input = &session->source->input;
    if (session->sink.stop)
        return;
    if (!timeline->begun)
        timeline_advance(session, input->start_time);
    timeline_advance(session, input->end_time);
    while (timeline->losses.count)
        begin_loss(session);
}

void timeline_release(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->losses.count; i++)
        free(timeline->losses.items[i].value);
    free(timeline->losses.items);
    free(timeline->ticks.items);
    free(timeline->gaps.items);
    free(timeline->cpu_lost_until.items);
}
