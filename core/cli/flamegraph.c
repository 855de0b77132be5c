/*
 * `ptrace flamegraph`: short for collapse, offcpu or diff, with their stacks written as a picture.
 */
#include "base/text.h"
#include "cli/analysis.h"
#include "cli/command.h"
#include "cli/formats.h"
#include "host/host.h"

enum { LEAST_WIDTH = 400, MOST_WIDTH = 100000 };

static const pt_plugin ABOUT_FLAMEGRAPH = {
    .name = "flamegraph",
    .summary = "Draw a flame graph, as SVG or HTML",
    .help = "Draws the stacks of `collapse`, or else those of `offcpu` or `diff`. An -o name that\n"
            "ends in .html gives a page. In place of a terminal it writes flamegraph.svg.",
    .example = "ptrace flamegraph -i perf.data -o cpu.svg\n"
               "ptrace flamegraph --offcpu --wakers -p 1234 --duration 10s\n"
               "ptrace flamegraph --diff before.data -i after.data",
    .options = PT_OPTIONS(
        {"offcpu", PT_OPTION_FLAG, "draw the time asleep or blocked"},
        {"wall", PT_OPTION_FLAG, "draw all of each thread's time, on and off a CPU"},
        {"diff", PT_OPTION_TEXT, "colour by the change since this recording", "BASELINE"},
        {"title", PT_OPTION_TEXT, "the heading", "TEXT"},
        {"width", PT_OPTION_INT, "of the picture, in pixels (default: 1200)", "N"},
        {"min-width", PT_OPTION_REAL, "draw no narrower frame (default: 0.1)", "PIXELS"},
        {"inverted", PT_OPTION_FLAG, "put the root at the top: an icicle graph"},
        {"reverse", PT_OPTION_FLAG, "merge stacks from their leaves, to show each one's callers"},
        {"samples", PT_OPTION_FLAG, "count samples, rather than summing their periods"},
        {"annotate", PT_OPTION_FLAG, "as in collapse; colours tell the kinds of frame in any case"},
        {"by", PT_OPTION_TEXT, "what the root frames stand for (default: comm)", "KEY",
         .choices = "comm|process|thread"},
        {"wakers", PT_OPTION_FLAG, "off-CPU: put the waker's stack on the sleeper's"},
        {"state", PT_OPTION_TEXT, "off-CPU: only sleeps in these states, such as D", "LETTERS"},
        {"min", PT_OPTION_DURATION, "off-CPU: only sleeps at least this long"},
        {"no-normalize", PT_OPTION_FLAG, "with --diff: compare the weights as they were recorded"}),
    .default_output = "flamegraph.svg",
};

static const char DRAWING_OPTIONS[] = "title|width|min-width|inverted|reverse";

static const char *handler_for(const struct option_set *given)
{
    if (option_text(given, "diff"))
        return "diff";
    bool off_cpu =
        option_flag(given, "offcpu") || option_flag(given, "wall") || option_flag(given, "wakers");
    return off_cpu ? "offcpu" : "collapse";
}

/* Hands an option that the user gave to the handler, which must have one like it. */
static bool pass_on(const pt_option *option, pt_value value, struct loaded_handler *handler,
                    struct error *error)
{
    const char *name = handler->plugin->name;
    if (list_contains(DRAWING_OPTIONS, '|', option->name) || strcmp(option->name, name) == 0)
        return true;
    for (const pt_option *own = handler->options.options; own->name; own++) {
        if (strcmp(own->name, option->name) != 0)
            continue;
        pt_value *slot = &handler->options.values[own - handler->options.options];
        *slot = value;
        return !own->choices || parse_option_value(own, value.name->data, slot, error);
    }
    return fail_usage(error,
                      "--%s does not go with a flame graph of `%s`; see `ptrace flamegraph --help`",
                      option->name, name);
}

static bool read_drawing_options(const struct option_set *given, struct flame_options *flame,
                                 struct error *error)
{
    int64_t width = option_int(given, "width", (int64_t)flame->width);
    pt_value least = option_value(given, "min-width");
    *flame = (struct flame_options){option_text(given, "title"), (size_t)width,
                                    least.kind == PT_VALUE_REAL ? least.real : flame->min_width,
                                    option_flag(given, "inverted"), option_flag(given, "reverse")};
    if (width < LEAST_WIDTH || width > MOST_WIDTH)
        return fail_usage(error, "--width takes a number from %d to %d", LEAST_WIDTH, MOST_WIDTH);
    return (flame->min_width >= 0 && flame->min_width <= (double)width / 2) ||
           fail_usage(error, "--min-width takes pixels, from 0 to half the width");
}

/* The baseline and -i become the two inputs of `diff`. */
static void name_inputs(struct analysis *analysis, struct option_set *diff, pt_value baseline)
{
    option_give(diff, "before", baseline);
    option_give(diff, "after", option_value(&analysis->shared, "input"));
    option_give(&analysis->shared, "input", PT_NONE);
}

static bool choose_handler(struct analysis *analysis, struct error *error)
{
    struct loaded_handler command = analysis->handlers.items[0];
    struct loaded_handler *handler = &analysis->handlers.items[0];
    const struct option_set *given = &command.options;
    load_bundled_plugin(handler, find_bundled_plugin(handler_for(given)));
    handler->command = command.command;
    option_give(&handler->options, "collapsed", PT_BOOL(true));
    if (handler->plugin->compares)
        name_inputs(analysis, &handler->options, option_value(given, "diff"));

    const char *format = option_text(&analysis->shared, "format")
                             ?: format_of_path(option_text(&analysis->shared, "output")) ?: "svg";
    option_give(&analysis->shared, "format", PT_NAME(pt_name_of(format)));
    bool done = read_drawing_options(given, &analysis->flame, error);
    for (size_t i = 0; done && given->options[i].name; i++) {
        const pt_option *option = &given->options[i];
        if (given->values[i].kind == PT_VALUE_NONE)
            continue;
        if (list_contains(DRAWING_OPTIONS, '|', option->name) && strcmp(format, "svg") != 0)
            warning("--%s shapes only SVG, not %s", option->name, format);
        done = pass_on(option, given->values[i], handler, error);
    }
    unload_handler(&command);
    return done;
}

static int flamegraph_main(char **words, struct error *error)
{
    analysis_main(&ABOUT_FLAMEGRAPH, choose_handler, words, error);
    return 0;
}

const struct command FLAMEGRAPH_COMMAND = {&ABOUT_FLAMEGRAPH, flamegraph_main, ANALYSIS_OPTIONS};
