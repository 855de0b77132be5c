#include "perfdata/perfdata.h"

#include "perfdata/inflate.h"
#include "perfdata/recording.h"

#include <stdlib.h>

static bool recognises(pt_text head)
{
    static const char *const magics[] = {PERFDATA_MAGIC, "2ELIFREP", "PERFFILE", "ELIFFREP"};
    for (size_t i = 0; i < PT_COUNT(magics); i++)
        if (head.length >= MAGIC_SIZE && memcmp(head.data, magics[i], MAGIC_SIZE) == 0)
            return true;
    return false;
}

static void close_recording(struct source *source)
{
    struct recording *recording = (struct recording *)source;
    for (size_t i = 0; i < recording->events.count; i++)
        free(recording->events.items[i].ids.items);
    free(recording->events.items);
    pt_map_free(recording->event_by_id);
    pt_map_free(recording->indexed_cpus);
    layouts_release(&recording->layouts);
    if (recording->tracepoints)
        tracepoints_free(recording->tracepoints);
    close_parts(recording);
    free(recording->pieces.data);
    inflater_free(recording->inflater);
    free(recording->gathered.data);
    tally_release(&recording->tally);
    source_release(source);
    free(recording);
}

static struct source *open_recording(struct input *input, struct error *error)
{
    static const struct source_ops ops = {.stream = stream_recording, .close = close_recording};
    struct recording *recording = pt_alloc(1, sizeof *recording);
    recording->source.ops = &ops;
    recording->source.input = (pt_input){.name = input->name, .format = perfdata_format.name};
    recording->input = recording->part = input;
    recording->data_end = UINT64_MAX;
    recording->event_by_id = pt_map_new(1, sizeof(size_t));
    recording->indexed_cpus = pt_map_new(1, 0);
    if (read_header(recording, error) && read_preamble(recording, error)) {
        recover_formats(recording);
        if (settle_events(recording, NULL, error))
            return &recording->source;
    }
    close_recording(&recording->source);
    return NULL;
}

const struct source_format perfdata_format = {"perf.data", recognises, open_recording};
