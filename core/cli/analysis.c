/* Sorts a command line into handlers, their options, and the shared ones. */
#include "cli/analysis.h"

#include "base/intern.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/live_options.h"
#include "cli/shared_options.h"
#include "host/host.h"

#include <stdlib.h>
#include <unistd.h>

const pt_plugin ABOUT_RUN = {
    .name = "run",
    .summary = "Run Lua scripts, C plugins and bundled handlers in one pass",
    .help =
        "A HANDLER is a Lua script, a plugin's .so file, or a name that `ptrace scripts` lists:\n"
        "a bundled one, or yours in a folder of PTRACE_PATH. A handler's own options follow its\n"
        "name, and `ptrace run HANDLER --help` lists them.",
    .example = "ptrace run sched-latency.lua -i perf.data\n"
               "ptrace run ./mine.so kmem.stat --caller -i perf.data",
    .options = PT_OPTIONS({"eval", PT_OPTION_TEXT, "run this Lua code as a script", "CODE"}),
};

static struct loaded_handler *last_handler(const struct analysis *analysis)
{
    return analysis->handlers.count ? &analysis->handlers.items[analysis->handlers.count - 1]
                                    : NULL;
}

static const pt_option *find_reserved(const char *spelling)
{
    return find_option(SHARED_OPTIONS, spelling) ?: find_option(TARGET_OPTIONS, spelling);
}

static bool add_handler(struct analysis *analysis, struct loaded_handler handler,
                        struct error *error)
{
    *PT_PUSH(analysis->handlers) = handler;
    for (const pt_option *option = handler.options.options; option->name; option++) {
        if (option->positional)
            continue;
        if (find_reserved(intern_format("--%s", option->name)))
            return fail(error,
                        "%s declares --%s, which every analysis has already; choose another name",
                        handler.plugin->name, option->name);
        const pt_option *owner =
            option->letter ? find_reserved(intern_format("-%c", option->letter)) : NULL;
        if (owner)
            return fail(error,
                        "%s gives --%s the letter -%c, which is --%s in every analysis; choose "
                        "another letter",
                        handler.plugin->name, option->name, option->letter, owner->name);
    }
    return true;
}

static bool take_eval(struct analysis *analysis, struct arguments *arguments, struct error *error)
{
    pt_value code = PT_NONE;
    struct option_set set = {ABOUT_RUN.options, &code};
    struct loaded_handler handler = {0};
    return take_option(arguments, &set, set.options, error) &&
           load_inline_script(&handler, code.name->data, error) &&
           add_handler(analysis, handler, error);
}

/* perf's option of this spelling takes no value, so none follows when that is what was meant. */
static bool check_perf_spelling(const struct loaded_handler *handler,
                                const struct arguments *arguments, const char *spelling,
                                struct error *error)
{
    const char *hint = handler ? perf_spelling_hint(handler->plugin->name, spelling) : NULL;
    const pt_option *option = find_option(SHARED_OPTIONS, spelling) ?: find_shared_alias(spelling);
    if (!hint || !option || !option->letter || arguments->letters ||
        strcmp(*arguments->next, spelling) != 0 ||
        (arguments->next[1] && arguments->next[1][0] != '-'))
        return true;
    return fail_usage(error, "%s selects by the value that follows it; for perf's %s, use %s",
                      spelling, spelling, hint);
}

static bool take_shared_option(struct analysis *analysis, struct arguments *arguments,
                               const pt_option *option, struct error *error)
{
    const struct loaded_handler *handler = last_handler(analysis);
    bool attaches = peek_option(arguments)[1] != '-' || (handler && handler->plugin->live);
    if (!take_option(arguments, &analysis->shared, option, error))
        return false;
    const char **lists[] = {&analysis->attach.pids, &analysis->attach.tids, &analysis->attach.cpus,
                            &analysis->attach.cgroups};
    const char *letters = "ptCG", *letter = option->letter ? strchr(letters, option->letter) : NULL;
    if (attaches && letter)
        *lists[letter - letters] = option_text(&analysis->shared, option->name);
    return true;
}

/* In perf script and perf report, -c takes commands. A number is the period of a live run. */
static bool selects_commands(const struct loaded_handler *handler,
                             const struct arguments *arguments)
{
    int64_t period;
    return handler && list_contains("script|report", '|', handler->plugin->name) &&
           !arguments->letters && strcmp(*arguments->next, "-c") == 0 && arguments->next[1] &&
           !parse_int(arguments->next[1], &period);
}

static bool take_perf_option(struct analysis *analysis, struct arguments *arguments,
                             struct error *error)
{
    const char *spelling = peek_option(arguments);
    const struct loaded_handler *handler = last_handler(analysis);
    const char *hint = handler ? perf_spelling_hint(handler->plugin->name, spelling) : NULL;
    const pt_option *option = find_shared_alias(spelling);
    if (hint && !(option && option->letter))
        return fail_usage(error, "for perf's %s, use %s", spelling, hint);
    if (option)
        return take_option(arguments, &analysis->shared, option, error);
    if (is_needless_flag(spelling)) {
        struct option_set ignored = {PT_OPTIONS({spelling}), &PT_NONE};
        return take_option(arguments, &ignored, ignored.options, error);
    }
    const char *command = handler ? handler->command : "run";
    return fail_usage(error, "%s has no option %s; see `ptrace %s --help`", command, spelling,
                      command);
}

static bool take_any_option(struct analysis *analysis, struct arguments *arguments,
                            struct error *error)
{
    const char *spelling = peek_option(arguments);
    struct loaded_handler *handler = last_handler(analysis);
    if (!check_perf_spelling(handler, arguments, spelling, error))
        return false;
    const pt_option *option =
        find_option(SHARED_OPTIONS, selects_commands(handler, arguments) ? "--comm" : spelling);
    if (option)
        return take_shared_option(analysis, arguments, option, error);
    if ((option = find_option(TARGET_OPTIONS, spelling)))
        return take_option(arguments, &analysis->target, option, error);
    if (analysis->takes_handlers && find_option(ABOUT_RUN.options, spelling))
        return take_eval(analysis, arguments, error);
    if (handler && (option = find_option(handler->options.options, spelling)))
        return take_option(arguments, &handler->options, option, error);
    if ((option = find_option(SAMPLING_OPTIONS, spelling)))
        return take_option(arguments, &analysis->sampling, option, error);
    return take_perf_option(analysis, arguments, error);
}

static bool take_word(struct analysis *analysis, const char *word, struct error *error)
{
    struct loaded_handler *last = last_handler(analysis);
    const pt_option *positional = last ? next_positional(&last->options) : NULL;
    if (positional)
        return parse_option_value(positional, word,
                                  &last->options.values[positional - last->options.options], error);
    const char *hint = last ? perf_spelling_hint(last->plugin->name, "-g TYPE") : NULL;
    if (hint && !analysis->takes_handlers && option_flag(&analysis->sampling, "stacks"))
        return fail_usage(error, "-g takes no value; for perf's -g %s, use %s", word, hint);
    if (!analysis->takes_handlers)
        return fail_usage(error, "unexpected '%s'; to read a file, write -i %s", word, word);
    struct loaded_handler handler = {0};
    return load_handler(&handler, word, error) && add_handler(analysis, handler, error);
}

static bool parse(struct analysis *analysis, char **words, struct error *error)
{
    struct arguments arguments = {words};
    while (arguments.letters || (*arguments.next && strcmp(*arguments.next, "--") != 0))
        if (!(at_option(&arguments) ? take_any_option(analysis, &arguments, error)
                                    : take_word(analysis, *arguments.next++, error)))
            return false;
    analysis->command = *arguments.next ? arguments.next + 1 : NULL;
    return !analysis->command || *analysis->command ||
           fail_usage(error, "-- needs a command after it");
}

static void show_help(const struct analysis *analysis)
{
    pt_buffer text = {0};
    if (!analysis->handlers.count)
        put_description(&text, "run HANDLER...", "", &ABOUT_RUN);
    for (size_t i = 0; i < analysis->handlers.count; i++) {
        pt_put_string(&text, i ? "\n" : "");
        put_description(&text, analysis->handlers.items[i].command, "",
                        analysis->handlers.items[i].plugin);
    }
    put_options(&text, "Options of every analysis", SHARED_OPTIONS);
    put_options(&text,
                "Without -i, these trace the running kernel, as do -p, -t, -C, -G and `-- COMMAND`",
                TARGET_OPTIONS);
    put_options(&text, "When it is traced", SAMPLING_OPTIONS);
    print_help(&text);
}

static bool check_handlers(const struct analysis *analysis, struct error *error)
{
    const struct loaded_handler *last = last_handler(analysis);
    const char *hint = last ? perf_spelling_hint(last->plugin->name, "--duration") : NULL;
    if (hint && option_int(&analysis->target, "duration", 0) &&
        option_text(&analysis->shared, "input"))
        return fail_usage(error, "--duration ends a live run; for perf's --duration, use %s", hint);
    for (size_t i = 0; i < analysis->handlers.count; i++)
        if (!check_required(&analysis->handlers.items[i].options,
                            analysis->handlers.items[i].command, error))
            return false;
    return analysis->handlers.count ||
           fail_usage(error,
                      "run needs a handler, as in `ptrace run sched-latency.lua -i perf.data`");
}

static void execute(struct analysis *analysis, analysis_adapter *adapt, struct error *error)
{
    const struct loaded_handler *handler = last_handler(analysis);
    const char *file = handler ? handler->plugin->default_output : NULL;
    bool diverted = file && !option_text(&analysis->shared, "output") && isatty(STDOUT_FILENO);
    if (diverted)
        option_give(&analysis->shared, "output", PT_NAME(pt_name_of(file)));
    if (!adapt || adapt(analysis, error))
        execute_analysis(analysis, error);
    if (diverted && (error->status == STATUS_OK || error->status == STATUS_DAMAGED))
        print_message("ptrace: wrote ", file);
}

void analysis_main(const pt_plugin *plugin, analysis_adapter *adapt, char **words,
                   struct error *error)
{
    struct analysis analysis = {
        option_set_new(SHARED_OPTIONS, SHARED_LISTS), option_set_new(TARGET_OPTIONS, NULL),
        option_set_new(SAMPLING_OPTIONS, NULL), .flame = USUAL_FLAME, .takes_handlers = !plugin};
    if (plugin)
        load_bundled_plugin(PT_PUSH(analysis.handlers), plugin);
    if (parse(&analysis, words, error)) {
        if (option_flag(&analysis.shared, "help"))
            show_help(&analysis);
        else if (check_handlers(&analysis, error))
            execute(&analysis, adapt, error);
    }
    for (size_t i = 0; i < analysis.handlers.count; i++)
        unload_handler(&analysis.handlers.items[i]);
    free(analysis.handlers.items);
    option_set_release(&analysis.shared);
    option_set_release(&analysis.target);
    option_set_release(&analysis.sampling);
}
