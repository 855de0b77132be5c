/* Opens an analysis's input and output, and hands it to the host. */
#include "base/ending.h"
#include "base/text.h"
#include "cli/analysis.h"
#include "cli/formats.h"
#include "cli/live_options.h"
#include "cli/signals.h"
#include "host/host.h"
#include "live/source.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char DEFAULT_INPUT[] = "perf.data";

static const char *chosen_format(const struct option_set *shared, const struct job *job)
{
    const char *format =
        option_text(shared, "format") ?: format_of_path(option_text(shared, "output"));
    for (size_t i = 0; !format && i < job->handler_count; i++)
        format = job->handlers[i].plugin->format;
    return format ?: "text";
}

static bool describe_job(const struct option_set *shared, struct job *job, struct error *error)
{
    job->selection = (struct selection_options){
        option_text(shared, "pid"),  option_text(shared, "tid"),    option_text(shared, "cpu"),
        option_text(shared, "comm"), option_text(shared, "cgroup"), option_text(shared, "time"),
    };
    job->arch = option_text(shared, "arch");
    job->symbols =
        (struct symbol_options){option_text(shared, "kallsyms"), option_text(shared, "vmlinux"),
                                option_text(shared, "symfs")};
    if (option_flag(shared, "inline") || option_flag(shared, "no-inline"))
        job->symbols.inlining = option_flag(shared, "no-inline") ? INLINE_NEVER : INLINE_ALWAYS;
    job->report =
        (struct report_options){find_writer(chosen_format(shared, job), error),
                                option_text(shared, "sort"), option_int(shared, "top", -1)};
    if (option_int(shared, "top", 0) < 0)
        return fail_usage(error, "--top cannot be negative");
    return job->report.format != NULL;
}

bool check_not_input(const char *path, const struct input *input, struct error *error)
{
    struct stat in, out;
    if (!path || stat(path, &out) != 0 || fstat(input->fd, &in) != 0 || !S_ISREG(in.st_mode))
        return true;
    return in.st_dev != out.st_dev || in.st_ino != out.st_ino ||
           fail_usage(error, "-o %s would replace the input; choose another name", path);
}

/* Damage decides the status, also where it kept the handlers from starting. */
static void report_damage(const struct source *source, bool has_results, struct error *error)
{
    const struct error *damage = &source->damage;
    if (damage->status == STATUS_OK || error->status == STATUS_USAGE)
        return;
    if (has_results) {
        error_set(error, STATUS_DAMAGED, "%s is %s. The results cover its sound part.",
                  source->input.name, damage->message);
    } else if (source->formats_missing) {
        error_prefix(error, "%s is %s.\nptrace", source->input.name, damage->message);
        error->status = STATUS_DAMAGED;
    }
}

static void run_on_source(const struct job *job, struct source *source, const char *output_path,
                          struct error *error)
{
    if (job->comparison && !job->comparison->has_baseline) {
        report_damage(source, run_baseline(job, source, error), error);
        return;
    }
    struct output output;
    if (!output_open(&output, output_path, error))
        return;
    mark_unfinished(output.draft);
    bool done = run_job(job, source, &output, error);
    mark_unfinished(NULL);
    output_close(&output, done, error);
    report_damage(source, done, error);
}

static void assume_arch(struct source *source, const char *arch)
{
    if (!source->input.arch)
        source->input.arch = arch;
    else if (arch && strcmp(arch, source->input.arch) != 0)
        warning("--arch is not used, as %s says that it is of %s", source->input.name,
                source->input.arch);
}

static void run_on_path(const struct job *job, const char *path, const char *output_path,
                        struct error *error)
{
    struct input input;
    if (input_open(&input, path, error) && check_not_input(output_path, &input, error)) {
        if (!input.map)
            finish_pipe_on_signal();
        struct source *source = open_source(&input, error);
        if (source) {
            assume_arch(source, job->arch);
            run_on_source(job, source, output_path, error);
            source->ops->close(source);
        }
        if (input.abandoned)
            warning("Ctrl-C ended the reading of %s before its writer had finished", input.name);
    }
    input_close(&input);
}

static void run_on_file(const struct job *job, const struct analysis *analysis, struct error *error)
{
    const char *path = option_text(&analysis->shared, "input");
    const char *output_path = option_text(&analysis->shared, "output");
    const char *command = analysis->handlers.items[0].command;
    if (!path && access(DEFAULT_INPUT, F_OK) != 0) {
        error_set(error, STATUS_FAILED,
                  "there is no %s here. Name a recording, or trace the running kernel:\n"
                  "    ptrace %s -i FILE\n    sudo ptrace %s -a --duration 10s",
                  DEFAULT_INPUT, command, command);
        return;
    }
    run_on_path(job, path ? path : DEFAULT_INPUT, output_path, error);
}

static bool is_live(const struct analysis *analysis)
{
    const struct target_options *attach = &analysis->attach;
    if (analysis->command || option_flag(&analysis->target, "all-cpus") ||
        option_int(&analysis->target, "duration", 0))
        return true;
    return !option_text(&analysis->shared, "input") &&
           (attach->pids || attach->tids || attach->cpus || attach->cgroups ||
            analysis->handlers.items[0].plugin->live);
}

static void run_live(struct job *job, const struct analysis *analysis, struct error *error)
{
    struct sampling_options sampling;
    if (!read_sampling_options(&analysis->sampling, &sampling, error))
        return;
    sampling.cgroups |= job->selection.cgroups != NULL;
    struct target_options options = analysis->attach;
    options.all = option_flag(&analysis->target, "all-cpus");
    options.duration = (uint64_t)option_int(&analysis->target, "duration", 0);
    options.command = analysis->command;
    /* A command's output would spoil a table that a program is to read. */
    options.keep_stdout =
        !option_text(&analysis->shared, "output") &&
        (strcmp(job->report.format->name, "text") != 0 || job->handlers[0].plugin->for_programs);
    struct target target;
    if (target_open(&target, &options, error)) {
        job->selection.pids = options.pids ? NULL : job->selection.pids;
        job->selection.tids = options.tids ? NULL : job->selection.tids;
        job->selection.followed_only = target.threads.count > 0;
        job->selection.hidden_pid = getpid();
        struct source *source = live_source_new(&target, &sampling);
        stop_targets_on_signal();
        run_on_source(job, source, option_text(&analysis->shared, "output"), error);
        source->ops->close(source);
    }
    target_close(&target);
}

/* Damage to the first input decides the status only once the second has given its results. */
static void run_on_both(const struct job *job, const char *before, const char *after,
                        const char *output_path, struct error *error)
{
    struct error first = {0};
    run_on_path(job, before, output_path, &first);
    if (job->comparison->has_baseline)
        run_on_path(job, after, output_path, error);
    if (error->status == STATUS_OK)
        *error = first;
    else if (first.status != STATUS_OK)
        warning("%s", first.message);
}

static void run_comparison(struct job *job, const struct analysis *analysis,
                           const struct loaded_handler *handler, struct error *error)
{
    const pt_plugin *plugin = handler->plugin;
    const pt_option *options = handler->options.options;
    const char *before = options[0].name ? option_text(&handler->options, options[0].name) : NULL;
    const char *after =
        before && options[1].name ? option_text(&handler->options, options[1].name) : NULL;
    if (!after || analysis->handlers.count > 1 || is_live(analysis) ||
        option_text(&analysis->shared, "input")) {
        error_set(error, STATUS_USAGE, "%s runs alone, on two recordings: ptrace %s BEFORE AFTER",
                  plugin->name, handler->command);
        return;
    }
    struct comparison comparison = {pt_alloc(1, plugin->state_size)};
    job->comparison = &comparison;
    run_on_both(job, before, after, option_text(&analysis->shared, "output"), error);
    job->comparison = NULL;
    if (comparison.started && plugin->release)
        plugin->release(comparison.state);
    quality_release(&comparison.quality);
    free(comparison.state);
}

static void run_anywhere(struct job *job, const struct analysis *analysis, struct error *error)
{
    for (size_t i = 0; i < analysis->handlers.count; i++) {
        if (analysis->handlers.items[i].plugin->compares) {
            run_comparison(job, analysis, &analysis->handlers.items[i], error);
            return;
        }
    }
    if (!is_live(analysis))
        run_on_file(job, analysis, error);
    else if (option_text(&analysis->shared, "input"))
        error_set(error, STATUS_USAGE,
                  "-i reads a recording, so -a, --duration and a command do not apply; --time "
                  "selects part of it");
    else
        run_live(job, analysis, error);
}

void execute_analysis(const struct analysis *analysis, struct error *error)
{
    struct handler *handlers = pt_alloc(analysis->handlers.count, sizeof *handlers);
    for (size_t i = 0; i < analysis->handlers.count; i++)
        handlers[i] = (struct handler){analysis->handlers.items[i].plugin,
                                       analysis->handlers.items[i].options.values};
    PT_ARRAY(const char *) events = {0};
    const char *list = option_text(&analysis->shared, "event");
    pt_text event;
    for (pt_text rest = list ? pt_text_of(list) : (pt_text){0}; split_event_list(&rest, &event);)
        *PT_PUSH(events) = pt_intern(event)->data;

    struct job job = {handlers, analysis->handlers.count, events.items, events.count};
    if (describe_job(&analysis->shared, &job, error)) {
        job.report.flame = analysis->flame;
        run_anywhere(&job, analysis, error);
    }
    free(events.items);
    free(handlers);
}
