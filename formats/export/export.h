/* What a format gives the `export` command, and what the formats share. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include <ptrace/plugin.h>

/* `--to NAME` runs NAME_exporter, which formats/NAME/ defines. */
#define EXPORTERS(X) X(sqlite) X(postgres) X(pprof) X(perfetto) X(csv)

/* The callbacks are a plugin's. The output is theirs alone. */
struct exporter {
    const char *const *suffixes; /* of the file names that imply this format */
    bool binary;
    size_t state_size;
    void (*start)(pt_run *run, void *state);
    void (*finish)(pt_run *run, void *state);
    void (*release)(void *state);
};

#define DECLARE_EXPORTER(name) extern const struct exporter name##_exporter;
EXPORTERS(DECLARE_EXPORTER)

/* Like pt_read(), but a symbol, or an array as JSON, is text that lies in `scratch`. */
pt_value export_field(pt_run *run, const pt_event *event, const pt_field *field,
                      pt_buffer *scratch);

/* NULL for a tracepoint that has no stack, whose one address is always its own. */
static inline const pt_stack *export_stack(pt_run *run, const pt_event *event)
{
    bool tells = event->type->kind != PT_TYPE_TRACEPOINT || (event->type->has & PT_HAS_STACK);
    return tells ? pt_event_stack(run, event) : NULL;
}

#endif
