/* The state of one run, as the files of this folder share it. */
#ifndef HOST_SESSION_H
#define HOST_SESSION_H

#include "base/heap.h"
#include "event/aggregate.h"
#include "host/host.h"
#include "host/kernel_names.h"
#include "machine/tracker.h"

struct pt_run {
    struct session *session;
    const pt_plugin *plugin;
    const pt_value *options; /* NULL for a publisher that the user did not name */
    void *state;
    bool named;                  /* by the user, rather than started for its events */
    pt_value *companion_options; /* what `options` points to, if another handler started it */
    bool wanted, started, stopped;
    uint64_t stopped_at;
    bool ranking;
    size_t rank; /* its place in the order of finishing, from one */
};

struct subscriber {
    pt_handler *handler;
    void *state;
    pt_run *run;
    struct filter *filter;
    bool all, late;
};

struct route {
    PT_ARRAY(struct subscriber) subscribers;
    enum tracked tracked;
    /* For a derived type: */
    pt_run *publisher;
    const pt_derived *derived;
    pt_field *fields;
};

struct subscription {
    pt_run *run;
    pt_subscription spec;
};

/* A handler's callback of any kind but an event's. */
struct hook {
    pt_run *run;
    void *state;
    union {
        pt_gap_handler *on_gap;
        pt_task_handler *on_task_end;
        pt_tick_handler *on_tick;
    };
    uint64_t interval, due; /* of a tick */
};

struct hooks {
    struct hook *items;
    size_t count, capacity;
};

struct timeline {
    bool begun;
    uint64_t now;
    uint64_t next_due; /* of a tick or a loss: before it, an event need only set `now` */
    struct hooks ticks, gaps;
    struct heap losses; /* those that have yet to begin */
    /* Where the losses that have begun end: on any CPU, on an unknown one, and on each. */
    uint64_t lost_until, lost_everywhere_until;
    PT_ARRAY(uint64_t) cpu_lost_until;
};

struct progress {
    bool enabled;
    uint64_t due;
};

struct patterns {
    const char **items;
    size_t count, capacity;
};

struct counts_of_run {
    PT_ARRAY(struct count *) all;
    struct aggregation offer;
    bool handed_over; /* the source took the offer */
    pt_map *notes;    /* from the id of a stack or string to its pt_value */
    pt_run notes_run; /* takes the notes, whichever handlers have stopped */
};

enum phase { STARTING, STREAMING, FINISHING };

struct session {
    struct sink sink;
    struct timeline timeline;
    struct selection selection;
    struct tracker tracker;
    enum phase phase;
    bool choosy; /* a selection, filter or stop may keep an event from a subscriber */
    const struct job *job;
    struct source *source;
    struct output *output;
    struct error *error;
    struct symbols *symbols;
    struct report *report;
    struct quality quality;
    struct progress progress;
    PT_ARRAY(pt_run *) runs; /* publishers first, each before those that depend on it */
    PT_ARRAY(struct subscription) subscriptions;
    struct hooks task_ends;
    struct counts_of_run counts;
    pt_run *output_owner;
    bool has_results;
    /* The required events that the input lacks, and all that were asked for. */
    struct patterns missing, requested;
    bool wants_stacks;
    struct machine machine;
    struct syscall_names syscall_names;
};

static inline struct session *session_of(struct sink *sink)
{
    return (struct session *)sink;
}

static inline bool session_failed(const struct session *session)
{
    return session->error->status != STATUS_OK;
}

/* session.c: starts a run that is wanted, once. */
void start_run(pt_run *run);

/* publishers.c: makes a run of each handler and publisher, and a type of each derived event. */
bool plan_runs(struct session *session);
bool derived_is_available(struct session *session, const pt_derived *derived);

/* subscribe.c */
struct route *route_of(struct event_type *type);
/* Offers a type to the tracker, and to the subscriptions made so far. */
void adopt_type(struct sink *sink, struct event_type *type);
struct event_type *find_type(struct session *session, const char *pattern);
void release_routes(struct session *session);
/* Fails the run, and is false, unless the handlers are still starting. */
bool require_starting(pt_run *run, const char *what);

/* missing.c */
void note_request(struct session *session, const char *pattern, bool missing);
/* Fails the run if an event is missing, with the command that would record it. */
bool check_requests(struct session *session);

/* dispatch.c */
void dispatch_sample(struct sink *sink, struct sample *sample);
void dispatch_sideband(struct sink *sink, const struct sideband *change);
void dispatch_task_end(void *session, pt_task *task);

/* timeline.c */
/* Fires what is due up to `time`. */
void timeline_advance(struct session *session, uint64_t time);
/* The same for an event's time, which may lie in the past. */
void timeline_reach_event(struct session *session, uint64_t time);
void timeline_add_loss(struct sink *sink, const struct loss *loss);
void timeline_announce_gap(struct session *session, const pt_gap *gap);
void timeline_finish(struct session *session);
void timeline_release(struct timeline *timeline);

/* api.c: for the layers that are given a function to name things with. */
const pt_frame *name_kernel_address(void *session, uint64_t address);
pt_frames name_stack(void *session, const pt_stack *stack);

/* count.c and count_offer.c */
/* Lets the source keep the counts that it can, once the handlers have started. */
bool counts_offer(struct session *session);
/* Brings the results of those up to a tick's time. */
void counts_collect(struct session *session, uint64_t until);
void counts_finish(struct session *session);
void counts_release(struct counts_of_run *counts);

/* progress.c */
void progress_start(struct progress *progress);
void progress_show(struct sink *sink, uint64_t done, uint64_t total);

#endif
