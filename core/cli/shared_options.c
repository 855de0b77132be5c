#include "cli/shared_options.h"

#include "base/text.h"

const pt_option SHARED_OPTIONS[] = {
    {"input", PT_OPTION_TEXT, "the recording to read, or - for standard input (default: perf.data)",
     "FILE", .letter = 'i'},
    {"event", PT_OPTION_TEXT, "the events to use, for a handler that takes any; globs work",
     "EVENT,...", .letter = 'e'},
    {"pid", PT_OPTION_TEXT, "only these processes", "PID,...", .letter = 'p'},
    {"tid", PT_OPTION_TEXT, "only these threads", "TID,...", .letter = 't'},
    {"comm", PT_OPTION_TEXT, "only tasks of these names; globs work", "NAME,..."},
    {"cpu", PT_OPTION_TEXT, "only these CPUs, such as 0-3,8", "CPUS", .letter = 'C'},
    {"cgroup", PT_OPTION_TEXT, "only tasks in or below these cgroups", "PATH,...", .letter = 'G'},
    {"time", PT_OPTION_TEXT,
     "only this range of timestamps, in seconds; either end may be left out", "START,END"},
    {"kallsyms", PT_OPTION_TEXT, "a copy of the recorded kernel's /proc/kallsyms", "FILE"},
    {"vmlinux", PT_OPTION_TEXT, "the recorded kernel's image", "FILE"},
    {"symfs", PT_OPTION_TEXT, "look for programs and libraries under this folder", "DIR"},
    {"arch", PT_OPTION_TEXT, "the recorded machine, as uname -m prints it, if the input names none",
     "ARCH"},
    {"inline", PT_OPTION_FLAG,
     "show inlined functions in every stack, not only in those unwound by DWARF"},
    {"no-inline", PT_OPTION_FLAG, "show no inlined functions"},
    {"format", PT_OPTION_TEXT, "text, json, csv, html or svg (default: by the -o name, else text)",
     "FORMAT"},
    {"output", PT_OPTION_TEXT, "write the results to this file", "FILE", .letter = 'o'},
    {"sort", PT_OPTION_TEXT, "order the rows by this column", "COLUMN"},
    {"top", PT_OPTION_INT, "show only this many rows; 0 shows all"},
    {"help", PT_OPTION_FLAG, "show this help", .letter = 'h'},
    {0},
};

const char SHARED_LISTS[] = "event|pid|tid|comm|cpu|cgroup";

const pt_option *find_shared_alias(const char *spelling)
{
    static const char *const aliases[][2] = {
        {"-s", "--sort"},    {"-k", "--vmlinux"}, {"--comms", "--comm"},  {"--pids", "--pid"},
        {"--tids", "--tid"}, {"--CPU", "--cpu"},  {"--line", "--top"},    {"-l", "--top"},
        {"--cpus", "--cpu"}, {"-E", "--top"},     {"--entries", "--top"},
    };
    for (size_t i = 0; i < PT_COUNT(aliases); i++)
        if (strcmp(spelling, aliases[i][0]) == 0)
            return find_option(SHARED_OPTIONS, aliases[i][1]);
    return NULL;
}

bool is_needless_flag(const char *spelling)
{
    return list_contains("-f|--force|--stdio|--no-pager|-v|--verbose|-q|--quiet", '|', spelling);
}

const char *perf_spelling_hint(const char *plugin_name, const char *spelling)
{
    static const char *const hints[][3] = {
        {"sched.latency", "-p", "--by thread"},
        {"sched.latency", "--pids", "--by thread"},
        {"report", "-g TYPE", "--callers, --callees or `ptrace collapse`"},
        {"script", "-G", "--hide-call-graph"},
        {"script", "-s", "`ptrace run SCRIPT.lua`"},
        {"script", "--script", "`ptrace run SCRIPT.lua`"},
        {"script", "--gen-script", "`ptrace scripts new`"},
        {"lock.contention", "-t", "--threads"},
        {"sched.timehist", "-V", "`ptrace sched map`"},
        {"sched.timehist", "--cpu-visual", "`ptrace sched map`"},
        {"syscall.trace", "--duration", "--min, as in --min 10ms"},
        {"syscall.trace", "-s", "`ptrace syscall summary`"},
        {"syscall.trace", "--summary", "`ptrace syscall summary`"},
    };
    for (size_t i = 0; i < PT_COUNT(hints); i++)
        if (strcmp(plugin_name, hints[i][0]) == 0 && strcmp(spelling, hints[i][1]) == 0)
            return hints[i][2];
    return NULL;
}

const char *perf_command_hint(const char *command)
{
    static const char *const hints[][2] = {
        {"evlist|buildid-list", "info"},
        {"trace", "syscall trace"},
        {"annotate", "report --annotate SYMBOL"},
        {"sched script|lock script", "script"},
        {"lock report", "lock contention --by lock"},
    };
    for (size_t i = 0; i < PT_COUNT(hints); i++)
        if (list_contains(hints[i][0], '|', command))
            return hints[i][1];
    return NULL;
}
