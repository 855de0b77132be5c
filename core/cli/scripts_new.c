/*
 * `ptrace scripts new`: a handler that reads no event, and writes a script for the input's types.
 */
#include "base/intern.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/analysis.h"
#include "cli/list.h"
#include "cli/scripts.h"
#include "event/catalog.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { TYPE_COLUMN = 28 };

struct starter {
    pt_plugin plugin;
    const char *events; /* what -e was given, or NULL */
};

static const char OPENING[] =
    "local pt = require \"ptrace\"\n"
    "pt.describe \"Events by name and command\"\n\n"
    "-- Other results are pt.stats, pt.histogram, pt.stacks and pt.table.\n"
    "local counts = pt.counts(\"events\", { keys = { \"event\", \"comm\" } })\n\n"
    "-- Keep the events that you need. Each has e.time, e.cpu, e.pid, e.tid, e.comm and e.stack.\n";

static const char KEYWORDS[] = "and|break|do|else|elseif|end|false|for|function|goto|if|in|local|"
                               "nil|not|or|repeat|return|then|true|until|while";

static void put_lua_string(pt_buffer *out, const char *text)
{
    pt_put_char(out, '"');
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c > '~')
            pt_put_format(out, "\\x%02x", *c);
        else
            pt_put_format(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    }
    pt_put_char(out, '"');
}

/* What a pattern would take for syntax becomes "any character". */
static void put_pattern(pt_buffer *out, const char *name)
{
    pt_buffer pattern = {0};
    for (; *name; name++)
        pt_put(&pattern, (pt_text){strchr("|*[\\", *name) ? "?" : name, 1});
    put_lua_string(out, pt_buffer_string(&pattern));
    free(pattern.data);
}

/* A live probe is defined by its pattern, which has the arguments that its type's name lacks. */
static const char *probe_definition(pt_run *run, const pt_type *type)
{
    const struct starter *starter = pt_plugin_of(run)->data;
    if (!starter->events || !pt_input_of(run)->live)
        return NULL;
    pt_text event;
    for (pt_text rest = pt_text_of(starter->events); split_event_list(&rest, &event);) {
        const char *pattern = pt_intern(event)->data, *arguments = strpbrk(pattern, " (");
        if (is_probe_name(pattern) && arguments && event_type_matches(type, pattern))
            return intern_format("%s%s", type->name, arguments);
    }
    return NULL;
}

static bool is_identifier(const char *name)
{
    const char *end = name;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return *name && !*end && !isdigit((unsigned char)*name) && !list_contains(KEYWORDS, '|', name);
}

static void put_field(pt_buffer *out, const pt_field *field)
{
    size_t start = out->length;
    if (is_identifier(field->name)) {
        pt_put_format(out, "  -- args.%s", field->name);
    } else {
        pt_put_string(out, "  -- args[");
        put_lua_string(out, field->name);
        pt_put_char(out, ']');
    }
    pt_put_repeated(out, ' ', TYPE_COLUMN + 1 - PT_MIN(out->length - start, (size_t)TYPE_COLUMN));
    pt_put_printable(out, pt_text_of(field->unit == PT_UNIT_NS || field->unit == PT_UNIT_TIME
                                         ? "nanoseconds"
                                         : type_of_field(field)));
    pt_put_char(out, '\n');
}

static void *put_handler(pt_run *run, void *state, const pt_type *type)
{
    pt_buffer *out = state;
    if (type->kind == PT_TYPE_DERIVED && type->details)
        pt_put_format(out, "\n-- Derived: %s", type->details);
    pt_put_string(out, "\npt.on(");
    const char *probe = probe_definition(run, type);
    if (probe)
        put_lua_string(out, probe);
    else
        put_pattern(out, type->name);
    pt_put_format(out, ", function(e%s)\n", type->field_count ? ", args" : "");
    for (size_t i = 0; i < type->field_count; i++)
        if (!type->fields[i].common)
            put_field(out, &type->fields[i]);
    pt_put_string(out, "  counts:add(e.name, e.comm)\nend)\n");
    return state;
}

static void ignore_event(void *state, const pt_event *event)
{
    (void)state, (void)event;
}

static void put_derived_handlers(pt_run *run, pt_buffer *out)
{
    const pt_type *type;
    for (size_t i = 0; (type = pt_type_at(run, i)); i++)
        if (type->kind == PT_TYPE_DERIVED && pt_find_type(run, type->name))
            put_handler(run, out, type);
}

static void save(pt_run *run, const char *path, pt_text code)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int failure = fd < 0 ? errno : write_fully(fd, code.data, code.length);
    if (fd >= 0 && close(fd) != 0 && !failure)
        failure = errno;
    if (fd >= 0 && failure)
        unlink(path);
    const pt_input *input = pt_input_of(run);
    if (failure == EEXIST)
        pt_fail(run, "%s exists already; choose another name", path);
    else if (failure)
        pt_fail(run, "cannot write %s: %s", path, strerror(failure));
    else if (input->live)
        print_message("Try: ", intern_format("sudo ptrace run %s -a --duration 5s", path));
    else
        print_message("Try: ", intern_format("ptrace run %s -i %s", path, input->name));
}

static void start(pt_run *run, void *state)
{
    pt_buffer *code = state;
    pt_output(run, true);
    if (pt_output_name(run))
        pt_fail_usage(run, "name the script without -o: ptrace scripts new NAME.lua");
    pt_put_string(code, OPENING);
    pt_on(run, "*", ignore_event, code, put_handler);
    const struct starter *starter = pt_plugin_of(run)->data;
    if (!starter->events && !pt_input_of(run)->live)
        put_derived_handlers(run, code);
    pt_stop(run);
}

static void finish(pt_run *run, void *state)
{
    const char *name = pt_option_text(run, "name");
    if (name)
        save(run, ends_with(name, ".lua") ? name : intern_format("%s.lua", name),
             pt_buffer_text(state));
    else
        pt_put(pt_output(run, false), pt_buffer_text(state));
}

static void release(void *state)
{
    free(((pt_buffer *)state)->data);
}

static bool note_events(struct analysis *analysis, struct error *error)
{
    (void)error;
    struct starter *starter = analysis->handlers.items[0].plugin->data;
    starter->events = option_text(&analysis->shared, "event");
    starter->plugin.live = starter->events != NULL;
    return true;
}

void write_starter(char **words, struct error *error)
{
    struct starter starter = {0};
    starter.plugin = (pt_plugin){
        PT_ABI_VERSION,
        sizeof(pt_plugin),
        .name = "scripts.new",
        .summary = "Write a script that runs as it is, with an input's events and their fields",
        .help = "The input is a recording, or with -e and no -i, the running kernel.",
        .example = "ptrace scripts new mine.lua -i perf.data\n"
                   "sudo ptrace scripts new opens.lua -e syscalls:sys_enter_openat",
        .options = PT_OPTIONS({"name", PT_OPTION_TEXT, "a new file; without it, standard output",
                               "NAME.lua", .positional = true}),
        .state_size = sizeof(pt_buffer),
        .data = &starter,
        .start = start,
        .finish = finish,
        .release = release,
    };
    analysis_main(&starter.plugin, note_events, words, error);
}
