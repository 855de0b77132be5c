#include "tracedat/tracedat.h"

#include "tracedat/trace.h"

#include <stdlib.h>

static bool recognises(pt_text head)
{
    static const char magic[] = "\027\010\104tracing";
    return head.length >= sizeof magic - 1 && memcmp(head.data, magic, sizeof magic - 1) == 0;
}

static void close_trace(struct source *source)
{
    struct trace *trace = (struct trace *)source;
    for (size_t id = 0; id < EVENT_IDS; id++)
        if (trace->kinds[id])
            free(trace->kinds[id]);
    free(trace->kinds);
    free(trace->instances.items);
    free(trace->extents.items);
    pt_map_free(trace->names);
    tracepoints_free(trace->tracepoints);
    codec_close(&trace->codec);
    source_release(source);
    free(trace);
}

static struct source *open_trace(struct input *input, struct error *error)
{
    static const struct source_ops ops = {.kallsyms = read_kallsyms,
                                          .load_unfired = load_unfired,
                                          .stream = stream_trace,
                                          .close = close_trace};
    struct trace *trace = pt_alloc(1, sizeof *trace);
    struct source *source = &trace->source;
    source->ops = &ops;
    source->input = (pt_input){.name = input->name, .format = tracedat_format.name};
    trace->input = input;
    trace->names = pt_map_new(1, sizeof(const pt_name *));
    trace->kinds = pt_alloc(EVENT_IDS, sizeof(struct kind *));
    if (!input_make_mapped(input, error) || !read_layout(trace, error)) {
        close_trace(source);
        return NULL;
    }
    source->input.arch = source_fact(source, "arch");
    source->input.page_size = trace->abi.page_size;
    describe_instances(trace);
    survey_events(trace);
    if (trace->abi.long_size == 4)
        source->kernel_floor = 1 << 30; /* the lowest split of memory that Linux offers */
    if (source->damage.status)
        source->formats_missing = "it may have been in the damaged part";
    return source;
}

const struct source_format tracedat_format = {"trace.dat", recognises, open_trace};
