/* The command line of `record`, which is perf's. */
#include "base/intern.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/live_options.h"
#include "cli/record.h"
#include "host/bundled.h"
#include "host/host.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_COMPRESSION = 22 };

static const pt_plugin ABOUT_RECORD = {
    .name = "record",
    .summary = "Record events from the running kernel into a perf.data file",
    .help = "It records the COMMAND, or what -a, -p, -t, -C or -G name for as long as the COMMAND\n"
            "runs. With none of these it records every task until Ctrl-C. Without -e or --for it\n"
            "samples cycles, or cpu-clock where there is no PMU. `ptrace sched record` and its\n"
            "siblings record for every command of their family.",
    .example = "sudo ptrace record -F 99 -a -g -- sleep 30\n"
               "sudo ptrace record -e syscalls:sys_enter_write --filter 'fd == 2' make\n"
               "sudo ptrace record --for sched.latency,kmem.stat -a --duration 5s",
    .options = PT_OPTIONS(
        {"event", PT_OPTION_TEXT, "the events to record, as `ptrace list` shows them; globs work",
         "EVENT,...", .letter = 'e'},
        {"filter", PT_OPTION_TEXT, "keep only these hits of the -e before it", "EXPRESSION"},
        {"for", PT_OPTION_TEXT, "record what these handlers need; their options may follow",
         "HANDLER,..."},
        {"output", PT_OPTION_TEXT, "the file to write, or - for standard output", "FILE",
         "perf.data", .letter = 'o'},
        {"compression-level", PT_OPTION_FLAG, "compress with zstd; -z=LEVEL goes from 1 to 22",
         .letter = 'z'},
        {"pid", PT_OPTION_TEXT, "attach to these processes", "PID,...", .letter = 'p'},
        {"tid", PT_OPTION_TEXT, "attach to these threads", "TID,...", .letter = 't'},
        {"cpu", PT_OPTION_TEXT, "only these CPUs, such as 0-3,8", "CPUS", .letter = 'C'},
        {"cgroup", PT_OPTION_TEXT, "only tasks in these cgroups", "PATH,...", .letter = 'G'},
        {"no-inherit", PT_OPTION_FLAG, "leave out the children of the tasks", .letter = 'i'},
        {"no-embed", PT_OPTION_FLAG, "do not store the symbols of what was captured in the file"},
        {"quiet", PT_OPTION_FLAG, "print only warnings and errors", .letter = 'q'},
        {"help", PT_OPTION_FLAG, "show this help", .letter = 'h'}),
};

/* perf's options that ask for what ptrace does anyway. */
static const pt_option NEEDLESS[] = {
    {"clockid", PT_OPTION_TEXT, .letter = 'k'},
    {"no-buildid-cache", PT_OPTION_FLAG, .letter = 'N'},
    {"no-buildid", PT_OPTION_FLAG, .letter = 'B'},
    {"raw-samples", PT_OPTION_FLAG, .letter = 'R'},
    {"timestamp", PT_OPTION_FLAG, .letter = 'T'},
    {"sample-period", PT_OPTION_FLAG, .letter = 'P'},
    {"verbose", PT_OPTION_FLAG, .letter = 'v'},
    {"sample-cpu", PT_OPTION_FLAG},
    {"sample-identifier", PT_OPTION_FLAG},
    {"buildid-all", PT_OPTION_FLAG},
    {"buildid-mmap", PT_OPTION_FLAG},
    {"no-bpf-event", PT_OPTION_FLAG},
    {"exclude-perf", PT_OPTION_FLAG},
    {0},
};

enum { OWN, TARGET, SAMPLING, IGNORED, SET_COUNT };

struct parser {
    struct arguments arguments;
    struct option_set sets[SET_COUNT + 1];
    const char *command;
    struct record_request request;
    struct error *error;
};

/* Its value is optional, so only an attached one counts: -z3, -z=3, --compression-level=3. */
static bool take_compression(struct parser *self)
{
    const char *word = *self->arguments.next, *letters = self->arguments.letters;
    const char *rest = letters ? letters + 1 : word + (word[1] == '-' ? strcspn(word, "=") : 2);
    bool has_level = *rest == '=' || isdigit((unsigned char)*rest);
    struct option_set set = {PT_OPTIONS({"z", has_level ? PT_OPTION_TEXT : PT_OPTION_FLAG}),
                             &PT_NONE};
    int64_t level = 1;
    if (has_level &&
        (!parse_int(rest + (*rest == '='), &level) || level < 0 || level > MAX_COMPRESSION))
        return fail_usage(self->error, "-z takes a level from 1 to %d, not '%s'", MAX_COMPRESSION,
                          rest + (*rest == '='));
    self->request.compression = (int)level;
    return take_option(&self->arguments, &set, set.options, self->error);
}

static bool add_filter(struct parser *self, const char *filter)
{
    if (!self->request.events.count)
        return fail_usage(self->error, "--filter applies to the -e before it, and there is none");
    const char **last = &self->request.events.items[self->request.events.count - 1].filter;
    *last = *last ? intern_format("(%s) && (%s)", *last, filter) : filter;
    return true;
}

static bool add_handlers(struct parser *self, const char *list)
{
    pt_text name;
    for (pt_text rest = pt_text_of(list); text_split(&rest, ',', &name);) {
        struct loaded_handler handler = {0};
        if (!load_handler(&handler, pt_intern(name)->data, self->error))
            return false;
        *PT_PUSH(self->request.handlers) = handler;
    }
    return true;
}

/* Gives the option to each handler that has it. False if none has. */
static bool offer_to_handlers(struct parser *self, const char *spelling)
{
    const struct arguments start = self->arguments;
    bool taken = false;
    for (size_t i = 0; i < self->request.handlers.count; i++) {
        struct option_set *set = &self->request.handlers.items[i].options;
        const pt_option *option = find_option(set->options, spelling);
        if (!option)
            continue;
        self->arguments = start;
        take_option(&self->arguments, set, option, self->error);
        taken = true;
    }
    return taken;
}

static bool is_ours(const struct parser *self, const char *spelling)
{
    for (size_t i = 0; i < SET_COUNT; i++)
        if (find_option(self->sets[i].options, spelling))
            return true;
    return false;
}

static bool take_next(struct parser *self)
{
    const char *spelling = peek_option(&self->arguments);
    if (list_contains("-z|--compression-level", '|', spelling))
        return take_compression(self);
    if (strcmp(spelling, "--count") == 0)
        return take_option(&self->arguments, &self->sets[SAMPLING],
                           find_option(SAMPLING_OPTIONS, "-c"), self->error);
    if (!is_ours(self, spelling) && offer_to_handlers(self, spelling))
        return self->error->status == STATUS_OK;
    if (!take_command_option(&self->arguments, self->sets, self->command, self->error))
        return false;
    if (list_contains("-e|--event", '|', spelling))
        PT_PUSH(self->request.events)->list = option_text(&self->sets[OWN], "event");
    if (strcmp(spelling, "--filter") == 0)
        return add_filter(self, option_text(&self->sets[OWN], "filter"));
    return strcmp(spelling, "--for") != 0 ||
           add_handlers(self, option_text(&self->sets[OWN], "for"));
}

static bool check_clock(const char *clock, struct error *error)
{
    return !clock || list_contains("mono|1", '|', clock) || strcasecmp(clock, "monotonic") == 0 ||
           strcasecmp(clock, "CLOCK_MONOTONIC") == 0 ||
           fail_usage(error, "ptrace records on the monotonic clock only, not on '%s'", clock);
}

static bool has_separator(char *const *words)
{
    while (*words && strcmp(*words, "--") != 0)
        words++;
    return *words;
}

/* A bare word starts the workload, unless a handler requires one, or takes one before a "--". */
static bool take_positional(struct parser *self)
{
    char *const *words = self->arguments.next;
    if (!*words || strcmp(*words, "--") == 0)
        return false;
    for (size_t i = 0; i < self->request.handlers.count; i++) {
        struct option_set *set = &self->request.handlers.items[i].options;
        const pt_option *option = next_positional(set);
        if (option && (option->required || has_separator(words)))
            return parse_option_value(option, *self->arguments.next++,
                                      &set->values[option - set->options], self->error);
    }
    return false;
}

static bool parse(struct parser *self)
{
    while (at_option(&self->arguments) ? take_next(self) : take_positional(self))
        continue;
    if (self->error->status != STATUS_OK)
        return false;
    char **command = self->arguments.next;
    if (*command && strcmp(*command, "--") == 0 && !*++command)
        return fail_usage(self->error, "-- needs a command after it");
    const struct option_set *own = &self->sets[OWN];
    struct record_request *request = &self->request;
    request->target = (struct target_options){
        .all = option_flag(&self->sets[TARGET], "all-cpus"),
        .pids = option_text(own, "pid"),
        .tids = option_text(own, "tid"),
        .cpus = option_text(own, "cpu"),
        .cgroups = option_text(own, "cgroup"),
        .command = *command ? command : NULL,
        .duration = (uint64_t)option_int(&self->sets[TARGET], "duration", 0),
        .no_inherit = option_flag(own, "no-inherit"),
    };
    request->path = option_text(own, "output");
    request->no_embed = option_flag(own, "no-embed");
    request->quiet = option_flag(own, "quiet");
    if (!read_sampling_options(&self->sets[SAMPLING], &request->sampling, self->error))
        return false;
    request->sampling.for_file = true;
    return check_clock(option_text(&self->sets[IGNORED], "clockid"), self->error);
}

static void show_help(const char *command)
{
    pt_buffer text = {0};
    put_description(&text, command, "[[--] COMMAND...]", &ABOUT_RECORD);
    put_options(&text, "What to record, and for how long", TARGET_OPTIONS);
    put_options(&text, "How to sample", SAMPLING_OPTIONS);
    print_help(&text);
}

int record_for_family(const char *family, char **words, struct error *error)
{
    struct parser self = {
        {words},
        {option_set_new(ABOUT_RECORD.options, "pid|tid|cpu|cgroup"),
         option_set_new(TARGET_OPTIONS, NULL), option_set_new(SAMPLING_OPTIONS, NULL),
         option_set_new(NEEDLESS, NULL)},
        family ? intern_format("%s record", family) : "record",
        {family},
        error,
    };
    for (const pt_plugin *const *plugin = bundled_plugins; family && *plugin; plugin++)
        if (plugin_in_family(*plugin, family) || strcmp((*plugin)->name, family) == 0)
            load_bundled_plugin(PT_PUSH(self.request.handlers), *plugin);
    int status = 0;
    bool parsed = parse(&self);
    if (parsed && option_flag(&self.sets[OWN], "help"))
        show_help(self.command);
    else if (parsed)
        status = record(&self.request, error);
    for (size_t i = 0; i < self.request.handlers.count; i++)
        unload_handler(&self.request.handlers.items[i]);
    for (size_t i = 0; i < SET_COUNT; i++)
        option_set_release(&self.sets[i]);
    free(self.request.handlers.items);
    free(self.request.events.items);
    return status;
}

static int record_main(char **words, struct error *error)
{
    return record_for_family(NULL, words, error);
}

const struct command RECORD_COMMAND = {
    &ABOUT_RECORD, record_main, {TARGET_OPTIONS, SAMPLING_OPTIONS}};
