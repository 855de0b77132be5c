/* The four steps of a run: set up, start the handlers, stream, and finish. */
#include "host/session.h"

#include "results/writer.h"

#include <stdlib.h>

static void on_idle(struct sink *sink, uint64_t time)
{
    struct session *session = session_of(sink);
    if (session->timeline.begun || session->source->input.live)
        timeline_advance(session, time);
    output_flush(session->output);
    sink->stop |= session->output->failure != 0;
}

static struct report_options report_options_of(const struct job *job)
{
    struct report_options options = job->report;
    for (size_t i = 0; i < job->handler_count; i++)
        if (job->handlers[i].plugin->owns_sort)
            options.sort = NULL;
    return options;
}

static bool set_up(struct session *session)
{
    const struct job *job = session->job;
    session->sink = (struct sink){dispatch_sample, dispatch_sideband, timeline_add_loss,
                                  adopt_type,      progress_show,     on_idle};
    machine_init(&session->machine, dispatch_task_end, session);
    session->tracker.machine = &session->machine;
    count_of_events(&session->quality);
    count_of_lost_events(&session->quality);
    count_of_discarded_intervals(&session->quality);
    struct report_options options = report_options_of(job);
    session->report = report_new(&options, session->output,
                                 (struct result_namer){name_stack, name_kernel_address, session});
    if (!selection_init(&session->selection, &job->selection, session->error))
        return false;
    session->symbols = symbols_new(&job->symbols, session->source, session->machine.spaces,
                                   &session->quality, session->error);
    return session->symbols && plan_runs(session);
}

/* NULL unless the run's state outlasts this input. */
static struct comparison *comparison_of(const pt_run *run)
{
    return run->named ? run->session->job->comparison : NULL;
}

void start_run(pt_run *run)
{
    if (!run->wanted || run->started || session_failed(run->session))
        return;
    run->started = true;
    struct comparison *comparison = comparison_of(run);
    if (comparison)
        comparison->started = true;
    run->state = comparison ? comparison->state : pt_alloc(1, run->plugin->state_size);
    run->plugin->start(run, run->state);
}

static bool check_output(struct session *session)
{
    if (session->output_owner && session->has_results)
        return fail_usage(
            session->error,
            "%s needs the output to itself; run it apart from handlers that print a report",
            session->output_owner->plugin->name);
    const struct comparison *comparison = session->job->comparison;
    bool writes_report = !session->output_owner && (!comparison || comparison->has_baseline);
    return report_check(session->report, session->error) &&
           (!writes_report || report_check_format(session->report, session->error));
}

/* Subscribers start before their publishers, so that those know what is wanted of them. */
static bool start_handlers(struct session *session)
{
    for (size_t i = 0; i < session->job->event_count; i++)
        note_request(session, session->job->events[i],
                     !find_type(session, session->job->events[i]));
    for (size_t i = 0; i < session->runs.count; i++)
        if (!session->runs.items[i]->plugin->publishes)
            start_run(session->runs.items[i]);
    for (size_t i = session->runs.count; i--;)
        if (session->runs.items[i]->plugin->publishes)
            start_run(session->runs.items[i]);
    const struct catalog *catalog = &session->source->catalog;
    for (size_t i = 0; i < catalog->types.count; i++)
        adopt_type(&session->sink, catalog->types.items[i]);
    return check_requests(session) && !session_failed(session);
}

static bool stream(struct session *session)
{
    struct source *source = session->source;
    if (!counts_offer(session))
        return false;
    session->phase = STREAMING;
    progress_start(&session->progress);
    struct error error = {0};
    if (!source->ops->stream(source, &session->sink, &session->quality, &error))
        error_set(session->error, error.status, "%s%s%s",
                  source->input.live ? "" : source->input.name, source->input.live ? "" : ": ",
                  error.message);
    else
        timeline_finish(session);
    show_status("");
    return !session_failed(session);
}

/* A selection that the input cannot answer would otherwise look like an empty result. */
static void explain_selection(const struct session *session)
{
    const struct catalog *catalog = &session->source->catalog;
    uint32_t recorded = 0;
    for (size_t i = 0; i < catalog->types.count; i++)
        if (catalog->types.items[i]->public.kind != PT_TYPE_DERIVED &&
            !catalog->types.items[i]->auxiliary)
            recorded |= catalog->types.items[i]->public.has;
    const char *name = session->source->input.name;
    if (session->selection.cpus.count && !(recorded & PT_HAS_CPU))
        warning("--cpu selects nothing, as %s does not say which CPU an event was on; record with "
                "-a or --sample-cpu",
                name);
    if (session->selection.cgroups && !pt_map_count(session->machine.cgroup_paths))
        warning("--cgroup selects nothing, as %s names no cgroups; record with --all-cgroups",
                name);
}

static bool finish_handlers(struct session *session)
{
    session->phase = FINISHING;
    counts_finish(session);
    for (size_t i = 0; i < session->runs.count && !session_failed(session); i++) {
        pt_run *run = session->runs.items[i];
        if (run->started && run->plugin->finish)
            run->plugin->finish(run, run->state);
    }
    return !session_failed(session);
}

static void write_results(struct session *session)
{
    if (session->job->report.format->travels && session->source->damage.status != STATUS_OK)
        *quality_counter(&session->quality, "damaged_inputs",
                         "input is cut short or damaged; the results cover its sound part") = 1;
    if (!session->output_owner)
        report_write(session->report, &session->quality);
    output_flush(session->output);
    if (session->output->failure)
        return;
    if (session->output_owner)
        warn_of_counters(session->output, &session->quality);
    symbols_explain(session->symbols);
    explain_selection(session);
}

static void tear_down(struct session *session)
{
    for (size_t i = 0; i < session->runs.count; i++) {
        pt_run *run = session->runs.items[i];
        if (comparison_of(run))
            run->state = NULL;
        else if (run->started && run->plugin->release)
            run->plugin->release(run->state);
    }
    for (size_t i = 0; i < session->runs.count; i++) {
        free(session->runs.items[i]->state);
        free(session->runs.items[i]->companion_options);
        free(session->runs.items[i]);
    }
    counts_release(&session->counts);
    report_free(session->report);
    if (session->symbols)
        symbols_free(session->symbols);
    release_routes(session);
    timeline_release(&session->timeline);
    tracker_release(&session->tracker);
    machine_release(&session->machine);
    selection_release(&session->selection);
    quality_release(&session->quality);
    free(session->runs.items);
    free(session->subscriptions.items);
    free(session->task_ends.items);
    free(session->missing.items);
    free(session->requested.items);
    free(session);
}

static struct session *new_session(const struct job *job, struct source *source,
                                   struct output *output, struct error *error)
{
    struct session *session = pt_alloc(1, sizeof *session);
    session->job = job;
    session->source = source;
    session->output = output;
    session->error = error;
    return session;
}

bool run_job(const struct job *job, struct source *source, struct output *output,
             struct error *error)
{
    struct session *session = new_session(job, source, output, error);
    bool done = set_up(session) && start_handlers(session) && check_output(session) &&
                stream(session) && finish_handlers(session) && check_output(session);
    if (done && job->comparison)
        quality_add(&session->quality, &job->comparison->quality);
    if (done)
        write_results(session);
    tear_down(session);
    return done;
}

static bool run_without_output(const struct job *job, struct source *source, bool only_start,
                               struct error *error)
{
    struct output nowhere = {.fd = -1};
    struct session *session = new_session(job, source, &nowhere, error);
    bool done = set_up(session) && start_handlers(session) &&
                (only_start || (stream(session) && finish_handlers(session)));
    tear_down(session);
    free(nowhere.buffer.data);
    return done;
}

bool run_job_silently(const struct job *job, struct source *source, struct error *error)
{
    return run_without_output(job, source, false, error);
}

bool run_baseline(const struct job *job, struct source *source, struct error *error)
{
    struct output nowhere = {.fd = -1};
    struct session *session = new_session(job, source, &nowhere, error);
    bool done =
        set_up(session) && start_handlers(session) && stream(session) && finish_handlers(session);
    if (done) {
        symbols_explain(session->symbols);
        explain_selection(session);
        quality_add(&job->comparison->quality, &session->quality);
    }
    tear_down(session);
    free(nowhere.buffer.data);
    return job->comparison->has_baseline = done;
}

bool plan_job(const struct job *job, struct source *source, struct error *error)
{
    return run_without_output(job, source, true, error);
}
