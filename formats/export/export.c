/* The `export` command: chooses a format, and hands the run to it. */
#include "export/export.h"

#include <stdlib.h>
#include <strings.h>

#define FORMAT(name) {#name, &name##_exporter},
#define CHOICE(name) "|" #name
#define CHOICES (&EXPORTERS(CHOICE)[1])

static const struct format {
    const char *name;
    const struct exporter *exporter;
} FORMATS[] = {EXPORTERS(FORMAT)};

struct command {
    const struct exporter *exporter;
    void *state;
};

static bool has_suffix(const char *path, const char *const *suffixes)
{
    for (size_t length = strlen(path); *suffixes; suffixes++)
        if (length >= strlen(*suffixes) &&
            strcasecmp(path + length - strlen(*suffixes), *suffixes) == 0)
            return true;
    return false;
}

static const struct format *choose_format(pt_run *run)
{
    const char *name = pt_option_text(run, "to"), *path = pt_output_name(run);
    for (const struct format *format = FORMATS; format < FORMATS + PT_COUNT(FORMATS); format++)
        if (name ? strcmp(name, format->name) == 0
                 : path && has_suffix(path, format->exporter->suffixes))
            return format;
    return NULL;
}

/* Whether --format was given. A name such as trace.json implies one too, which is no mistake. */
static bool has_report_format(pt_run *run)
{
    const char *format = pt_output_format(run), *dot = strrchr(pt_output_name(run) ?: "", '.');
    return strcmp(format, "text") != 0 && !(dot && strcasecmp(dot + 1, format) == 0);
}

static void start(pt_run *run, void *state)
{
    struct command *self = state;
    const struct format *format = choose_format(run);
    pt_output(run, true);
    if (has_report_format(run))
        pt_fail_usage(run, "export takes its format from --to %s, not from --format", CHOICES);
    else if (!format)
        pt_fail_usage(run, "export needs --to %s, or a name such as -o trace.db", CHOICES);
    else if (format->exporter->binary && pt_output_is_terminal(run))
        pt_fail_usage(run, "%s is not for a terminal; name a file, as in -o trace%s", format->name,
                      format->exporter->suffixes[0]);
    if (!format || pt_failed(run))
        return;
    *self = (struct command){format->exporter, pt_alloc(1, format->exporter->state_size)};
    self->exporter->start(run, self->state);
}

static void finish(pt_run *run, void *state)
{
    const struct command *self = state;
    self->exporter->finish(run, self->state);
}

static void release(void *state)
{
    const struct command *self = state;
    if (self->exporter)
        self->exporter->release(self->state);
    free(self->state);
}

PT_PLUGIN(.name = "export", .summary = "Events for a database, a profile viewer or a timeline",
          .help = "Writes the recorded events, or those that -e names, which may be derived ones.\n"
                  "Without --to, the format follows from the name given with -o.",
          .example = "ptrace export -i perf.data -o trace.db\n"
                     "ptrace export -i perf.data --to postgres | psql fleet\n"
                     "ptrace export -i perf.data -o cpu.pb.gz\n"
                     "sudo ptrace export -e syscall.call -o trace.json -- make",
          .options = PT_OPTIONS({"to", PT_OPTION_TEXT, "the format to write", "FORMAT",
                                 .choices = CHOICES}),
          .state_size = sizeof(struct command), .start = start, .finish = finish,
          .release = release, .for_programs = true);
