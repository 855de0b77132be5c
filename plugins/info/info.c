/* `ptrace info`: what a recording holds. It subscribes to nothing, as ptrace counts the events. */
#include <ptrace/plugin.h>

#include <stdlib.h>

struct info {
    pt_result *recording, *header, *events, *build_ids;
};

static pt_value optional_string(const char *string)
{
    return string ? PT_STRING(string) : PT_NONE;
}

static void report_header(pt_result *table, const pt_input *input)
{
    for (size_t i = 0; i < input->facts.count; i++) {
        const pt_fact *fact = &input->facts.items[i];
        pt_add_row(table, PT_VALUES(PT_NAME(fact->name), PT_NAME(fact->value)));
    }
}

/* Returns how many samples there are in all. */
static uint64_t report_events(pt_result *table, pt_run *run)
{
    uint64_t samples = 0;
    const pt_type *type;
    for (size_t i = 0; (type = pt_type_at(run, i)); i++) {
        if (type->kind == PT_TYPE_DERIVED)
            continue;
        samples += type->count;
        pt_add_row(table, PT_VALUES(PT_STRING(type->name), PT_UINT(type->count),
                                    optional_string(type->details)));
    }
    return samples;
}

static void report_recording(pt_result *table, const pt_input *input, uint64_t samples)
{
    bool timed = samples && input->end_time;
    pt_add_row(table, PT_VALUES(PT_STRING(input->name), PT_STRING(input->format),
                                optional_string(input->arch), PT_BOOL(input->per_task),
                                PT_UINT(samples), timed ? PT_UINT(input->start_time) : PT_NONE,
                                timed ? PT_UINT(input->end_time) : PT_NONE,
                                timed ? PT_UINT(input->end_time - input->start_time) : PT_NONE));
}

static void report_build_ids(pt_result *table, const pt_input *input)
{
    pt_buffer hex = {0};
    for (size_t i = 0; i < input->binaries.count; i++) {
        const pt_binary *binary = &input->binaries.items[i];
        hex.length = 0;
        for (size_t byte = 0; byte < binary->build_id.length; byte++)
            pt_put_hex(&hex, binary->build_id.bytes[byte], 2, '0');
        pt_add_row(table, PT_VALUES(hex.length ? PT_TEXT(pt_buffer_text(&hex)) : PT_NONE,
                                    PT_NAME(binary->path)));
    }
    free(hex.data);
}

static void start(pt_run *run, void *state)
{
    struct info *self = state;
    self->recording = pt_table(
        run, "recording", .title = "Recording", .summary = true,
        .columns = PT_COLUMNS({"input"}, {"format"}, {"arch"}, {"per_task", .label = "per task"},
                              {"samples"}, {"first_ns", PT_UNIT_TIME}, {"last_ns", PT_UNIT_TIME},
                              {"duration_ns", PT_UNIT_NS}));
    self->header =
        pt_table(run, "header", .title = "Header", .columns = PT_COLUMNS({"name"}, {"value"}));
    self->events = pt_table(run, "events", .title = "Events",
                            .columns = PT_COLUMNS({"name"}, {"count"}, {"details"}));
    self->build_ids = pt_table(run, "build_ids", .title = "Build ids",
                               .columns = PT_COLUMNS({"build_id", .label = "build id"}, {"path"}));
}

static void finish(pt_run *run, void *state)
{
    const struct info *self = state;
    const pt_input *input = pt_input_of(run);
    uint64_t samples = report_events(self->events, run);
    report_recording(self->recording, input, samples);
    report_header(self->header, input);
    report_build_ids(self->build_ids, input);
}

PT_PLUGIN(.name = "info", .summary = "What a recording holds: header, events and build ids",
          .example = "ptrace info -i perf.data", .state_size = sizeof(struct info), .start = start,
          .finish = finish);
