#include "cli/live_options.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_STACK_BYTES = 65528 };

const pt_option TARGET_OPTIONS[] = {
    {"all-cpus", PT_OPTION_FLAG, "trace every task on the running kernel", .letter = 'a'},
    {"duration", PT_OPTION_DURATION, "stop after this long; Ctrl-C also stops"},
    {0},
};

const pt_option SAMPLING_OPTIONS[] = {
    {"freq", PT_OPTION_TEXT, "sample counters this many times a second, or max (default: 4000)",
     "HZ", .letter = 'F'},
    {"period", PT_OPTION_INT, "sample once in this many events", .letter = 'c'},
    {"stacks", PT_OPTION_FLAG, "take stacks, by frame pointers", .letter = 'g'},
    {"call-graph", PT_OPTION_TEXT,
     "take stacks: fp, or dwarf[,BYTES] for programs without frame pointers", "METHOD"},
    {"mmap-pages", PT_OPTION_TEXT, "each CPU's buffer, in pages or with K, M or G", "SIZE",
     .letter = 'm'},
    {"all-cgroups", PT_OPTION_FLAG, "take each event's cgroup"},
    {0},
};

static bool read_frequency(const char *text, struct sampling_options *options, struct error *error)
{
    int64_t hertz = 0;
    if (text && strcmp(text, "max") != 0 && (!parse_int(text, &hertz) || hertz <= 0))
        return fail_usage(error, "-F takes a frequency such as 99, or max, not '%s'", text);
    options->frequency = text && !hertz ? UINT64_MAX : (uint64_t)hertz;
    return true;
}

static bool read_call_graph(const char *text, struct sampling_options *options, struct error *error)
{
    int64_t bytes = 0;
    if (!text || strcmp(text, "none") == 0)
        return true;
    if (strcmp(text, "fp") != 0 && strcmp(text, "dwarf") != 0 &&
        !(starts_with(text, "dwarf,") && parse_int(strchr(text, ',') + 1, &bytes) && bytes > 0 &&
          bytes <= MAX_STACK_BYTES))
        return fail_usage(error,
                          "--call-graph takes fp, dwarf or dwarf,BYTES (at most %d), not '%s'",
                          MAX_STACK_BYTES, text);
    options->call_graph = *text == 'f' ? CALL_GRAPH_FP : CALL_GRAPH_DWARF;
    options->stack_bytes = (uint32_t)(bytes + 7) & ~7U;
    return true;
}

static bool read_ring_size(const char *text, struct sampling_options *options, struct error *error)
{
    static const char units[] = "BKMG";
    if (!text)
        return true;
    char *end;
    uint64_t count = strtoull(text, &end, 10);
    const char *unit = *end && !end[1] ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (!count || count > UINT32_MAX || (*end && !unit))
        return fail_usage(error, "-m takes a number of pages, or a size such as 16M, not '%s'",
                          text);
    options->ring_bytes = unit ? count << 10 * (unit - units) : count * (uint64_t)getpagesize();
    return true;
}

bool read_sampling_options(const struct option_set *set, struct sampling_options *options,
                           struct error *error)
{
    if (option_int(set, "period", 1) <= 0)
        return fail_usage(error, "-c takes a period of 1 or more");
    if (option_text(set, "freq") && option_int(set, "period", 0))
        return fail_usage(error, "-F and -c both set the rate of samples; give one");
    *options = (struct sampling_options){
        .period = (uint64_t)option_int(set, "period", 0),
        .call_graph = option_flag(set, "stacks") ? CALL_GRAPH_FP : CALL_GRAPH_NONE,
        .cgroups = option_flag(set, "all-cgroups"),
    };
    return read_frequency(option_text(set, "freq"), options, error) &&
           read_call_graph(option_text(set, "call-graph"), options, error) &&
           read_ring_size(option_text(set, "mmap-pages"), options, error);
}
