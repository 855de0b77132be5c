/* The stat command: reads its options, and counts as often as they ask. */
#include "base/clock.h"
#include "base/ending.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/live_options.h"
#include "cli/signals.h"
#include "cli/stat_output.h"
#include "event/catalog.h"

#define MAX_INTERVAL_MS INT32_MAX

static const pt_plugin ABOUT = {
    .name = "stat",
    .summary = "Count events in a command, in running tasks or on the whole machine",
    .help = "The first word that is no option starts the command, whose exit status is passed on.\n"
            "Text goes to standard error, as in perf; other formats go to standard output.",
    .example = "ptrace stat -r 5 make\n"
               "sudo ptrace stat -e 'syscalls:sys_enter_*' -a --duration 5s",
    .options = PT_OPTIONS(
        {"event", PT_OPTION_TEXT, "the events to count; globs and {groups} work", "EVENT,...",
         .letter = 'e'},
        {"filter", PT_OPTION_TEXT, "count only these hits of the -e before it", "FILTER"},
        {"detailed", PT_OPTION_FLAG, "add cache events; twice or thrice for more", .letter = 'd'},
        {"pid", PT_OPTION_TEXT, "count in these processes", "PID,...", .letter = 'p'},
        {"tid", PT_OPTION_TEXT, "count in these threads", "TID,...", .letter = 't'},
        {"cpu", PT_OPTION_TEXT, "count on these CPUs, such as 0-3,8", "CPUS", .letter = 'C'},
        {"cgroup", PT_OPTION_TEXT, "count in each of these cgroups", "PATH,...", .letter = 'G'},
        {"no-inherit", PT_OPTION_FLAG, "leave out new threads and children", .letter = 'i'},
        {"per-cpu", PT_OPTION_FLAG, "a line for each CPU", .letter = 'A'},
        {"no-aggr", PT_OPTION_FLAG, "the same"},
        {"repeat", PT_OPTION_INT, "run this often; show means and their standard errors",
         .letter = 'r'},
        {"interval-print", PT_OPTION_INT, "print the counts of each interval", "MS", .letter = 'I'},
        {"interval-count", PT_OPTION_INT, "stop after this many intervals"},
        {"field-separator", PT_OPTION_TEXT, "print perf's columns with this between them", "SEP",
         .letter = 'x'},
        {"format", PT_OPTION_TEXT, "text, json or csv", "FORMAT", "text"},
        {"output", PT_OPTION_TEXT, "write to this file, or - for standard output", "FILE",
         .letter = 'o'},
        {"help", PT_OPTION_FLAG, "show this help", .letter = 'h'}),
};

static const char DEFAULT_EVENTS[] =
    "context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses";
static const char *const DETAILED_EVENTS[] = {
    "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
    "L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
    "L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

struct request {
    struct option_set sets[3]; /* its own, the target's, and none */
    struct event_finder *finder;
    struct counting counting;
    size_t last_list; /* where the events of the last -e begin */
    size_t detail;
    unsigned times; /* bit N: -e named TIME_NAMES[N] */
};

static bool apply_filter(struct request *request, const char *filter, struct error *error)
{
    struct live_events *events = &request->counting.events;
    bool applied = false;
    for (size_t i = request->last_list; i < events->count; i++) {
        if (events->items[i].tracepoint) {
            events->items[i].filter = filter;
            applied = true;
        }
    }
    return applied || fail_usage(error, "--filter must follow a -e that names a tracepoint");
}

/* perf lets -e name times, which no counter measures. */
static bool add_events(struct request *request, const char *list, struct error *error)
{
    pt_text item;
    for (pt_text rest = pt_text_of(list); split_event_list(&rest, &item);) {
        const char *name = pt_intern(text_trim(item))->data;
        size_t time = 0;
        while (time < TIME_COUNT && strcmp(name, TIME_NAMES[time]) != 0)
            time++;
        if (time < TIME_COUNT)
            request->times |= 1U << time;
        else if (!find_events(request->finder, name, &request->counting.events, error))
            return false;
    }
    return true;
}

static bool take_stat_option(struct request *request, struct arguments *arguments,
                             struct error *error)
{
    const pt_option *option = take_command_option(arguments, request->sets, ABOUT.name, error);
    if (!option)
        return false;
    request->detail += option->letter == 'd';
    if (strcmp(option->name, "filter") == 0)
        return apply_filter(request, option_text(request->sets, "filter"), error);
    if (option->letter != 'e')
        return true;
    request->last_list = request->counting.events.count;
    return add_events(request, option_text(request->sets, "event"), error);
}

static bool parse(struct request *request, char **words, struct error *error)
{
    struct arguments arguments = {words};
    while (at_option(&arguments))
        if (!take_stat_option(request, &arguments, error))
            return false;
    if (*arguments.next && strcmp(*arguments.next, "--") == 0 && !*++arguments.next)
        return fail_usage(error, "-- needs a command after it");
    const struct option_set *own = &request->sets[0], *target = &request->sets[1];
    request->counting.target = (struct target_options){
        .all = option_flag(target, "all-cpus"),
        .pids = option_text(own, "pid"),
        .tids = option_text(own, "tid"),
        .cpus = option_text(own, "cpu"),
        .cgroups = option_text(own, "cgroup"),
        .command = *arguments.next ? arguments.next : NULL,
        .duration = (uint64_t)option_int(target, "duration", 0),
        .no_inherit = option_flag(own, "no-inherit"),
        .keep_stdout =
            !option_text(own, "output") && strcmp(option_text(own, "format"), "text") != 0,
    };
    return true;
}

static bool check_options(const struct option_set *own, const struct target_options *target,
                          struct error *error)
{
    int64_t runs = option_int(own, "repeat", 1), interval = option_int(own, "interval-print", 1);
    bool has_interval = option_int(own, "interval-print", 0);
    const char *separator = option_text(own, "field-separator");
    if (runs < 1 || interval < 1 || option_int(own, "interval-count", 1) < 1)
        return fail_usage(error, "-r, -I and --interval-count take a number of 1 or more");
    if (interval > MAX_INTERVAL_MS)
        return fail_usage(error, "-I takes at most %d milliseconds", MAX_INTERVAL_MS);
    if (runs > 1 && has_interval)
        return fail_usage(error, "-r cannot be combined with -I");
    if (runs > 1 && !target->command && !target->duration)
        return fail_usage(error, "-r needs a command or --duration");
    if (option_int(own, "interval-count", 0) && !has_interval)
        return fail_usage(error, "--interval-count needs -I");
    if (separator && (!*separator || strcmp(option_text(own, "format"), "text") != 0))
        return fail_usage(error, "-x takes a separator such as ',', and no --format");
    return true;
}

static bool add_implied_events(struct request *request, struct error *error)
{
    struct live_events *events = &request->counting.events;
    const struct target_options *target = &request->counting.target;
    bool on_tasks = target->pids || target->tids ||
                    (target->command && !target->all && !target->cpus && !target->cgroups);
    if (!events->count && !request->times &&
        !(find_events(request->finder, on_tasks ? "task-clock" : "cpu-clock", events, error) &&
          find_events(request->finder, DEFAULT_EVENTS, events, error)))
        return false;
    for (size_t i = 0; i < PT_MIN(request->detail, PT_COUNT(DETAILED_EVENTS)); i++)
        if (!find_events(request->finder, DETAILED_EVENTS[i], events, error))
            return false;
    return true;
}

static void count_and_write(struct request *request, struct error *error)
{
    struct counting *counting = &request->counting;
    const struct option_set *own = request->sets;
    int64_t runs = option_int(own, "repeat", 1);
    const char *separator = option_text(own, "field-separator");
    struct stat_output out = {.separator =
                                  separator && strcmp(separator, "\\t") == 0 ? "\t" : separator,
                              .repeated = runs > 1,
                              .times = request->times};
    if (!stat_output_open(&out, option_text(own, "output"), option_text(own, "format"), error))
        return;
    counting->per_cpu = option_flag(own, "per-cpu") || option_flag(own, "no-aggr");
    counting->interval = (uint64_t)option_int(own, "interval-print", 0) * NS_PER_MS;
    counting->interval_limit = (uint64_t)option_int(own, "interval-count", 0);
    counting->on_interval = write_counts;
    counting->context = &out;
    mark_unfinished(out.output.draft);
    while (counting_run(counting, error) && --runs && !asked_to_end())
        continue;
    if (counting->elapsed.count)
        write_counts(&out, counting);
    mark_unfinished(NULL);
    stat_output_close(&out, counting->elapsed.count || error->status == STATUS_OK, error);
    counting->context = NULL;
}

static void show_help(void)
{
    pt_buffer text = {0};
    put_description(&text, ABOUT.name, "[--] [COMMAND...]", &ABOUT);
    put_options(&text, "What to count in, and for how long", TARGET_OPTIONS);
    print_help(&text);
}

static int stat_main(char **words, struct error *error)
{
    struct request request = {
        {option_set_new(ABOUT.options, "pid|tid|cpu|cgroup"), option_set_new(TARGET_OPTIONS, NULL)},
        event_finder_new()};
    stop_targets_on_signal();
    if (parse(&request, words, error)) {
        if (option_flag(request.sets, "help"))
            show_help();
        else if (check_options(request.sets, &request.counting.target, error) &&
                 add_implied_events(&request, error))
            count_and_write(&request, error);
    }
    counting_release(&request.counting);
    event_finder_free(request.finder);
    option_set_release(&request.sets[0]);
    option_set_release(&request.sets[1]);
    return request.counting.status;
}

const struct command STAT_COMMAND = {&ABOUT, stat_main, {TARGET_OPTIONS}};
