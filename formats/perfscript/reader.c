/* A sample is its heading and the frames below it, up to the next heading. */
#include "perfscript/reader.h"

#include "base/scan.h"
#include "base/text.h"
#include "perfscript/payload.h"

#include <stdlib.h>

enum { PROGRESS_LINES = 4096, FIRST_STAND_IN = 1 << 30 };

struct reader {
    struct perfscript *text;
    struct lines lines;
    struct sink *sink;
    struct quality *quality;
    struct error *damage;
    uint32_t layout;   /* what the last heading had */
    pt_buffer joined;  /* a heading that was broken over lines */
    bool begun;        /* past the comments at the top */
    size_t announced;  /* the types that the sink knows */
    pt_map *stand_ins; /* a command -> the tid that carries it, where the text has none */
    uint64_t last_time[PT_MAX_CPUS + 1]; /* by CPU, plus one */
    /* The sample being read: */
    struct event_type *type; /* NULL between samples */
    struct sample sample;
    pt_buffer payload, comm;
    PT_ARRAY(struct given_frame *) frames;
    const struct frame_line *last_line;
    bool has_stack;
};

static bool reject(struct reader *reader, pt_text line, const char *cause)
{
    return bad_line(&reader->lines, line, cause, reader->damage);
}

static void deliver(struct reader *reader, struct event_type *type)
{
    const struct catalog *catalog = &reader->text->source.catalog;
    while (reader->announced < catalog->types.count)
        reader->sink->new_type(reader->sink, catalog->types.items[reader->announced++]);
    pt_input *input = &reader->text->source.input;
    uint64_t time = reader->sample.event.time;
    if (time && (!input->start_time || time < input->start_time))
        input->start_time = time;
    input->end_time = PT_MAX(input->end_time, time);
    type->public.count++;
    if (!type->capture.wanted)
        return;
    struct sample_extras extras = {.frames = reader->frames.items,
                                   .frame_count = reader->frames.count};
    struct sample sample = reader->sample;
    sample.extras = &extras;
    sample.event.ip = extras.frame_count ? extras.frames[0]->frame.address : 0;
    reader->sink->sample(reader->sink, &sample);
}

static void end_sample(struct reader *reader)
{
    struct event_type *type = reader->type;
    if (!type)
        return;
    type->public.has |= reader->layout | (reader->has_stack ? PT_HAS_STACK : 0);
    if (reader->sink)
        deliver(reader, type);
    reader->type = NULL;
}

/* "sched:sched_switch" is one; "cycles:ppp", "cpu/event=1/u" and "mem:0x1000" are not. */
static bool names_tracepoint(pt_text name)
{
    const char *colon = text_find(name, ":");
    if (!colon || text_find(name, "/") || has_prefix(name, "mem:"))
        return false;
    return !are_event_modifiers(pt_intern(text_from(name, colon + 1))->data);
}

static const struct text_event *event_of(struct reader *reader, const struct heading *heading)
{
    struct perfscript *text = reader->text;
    pt_text name = heading->event.length ? heading->event : pt_text_of("samples");
    struct text_event *event = pool_extra(
        &text->event_names, pool_intern(&text->event_names, name.data, name.length, NULL));
    if (event->type)
        return event;
    bool tracepoint = names_tracepoint(name);
    struct error error = {0};
    event->type = catalog_add(&text->source.catalog, pt_intern(name)->data,
                              tracepoint ? PT_TYPE_TRACEPOINT : PT_TYPE_COUNTER, &error);
    if (!event->type)
        return NULL;
    if (tracepoint && !event->type->printed) {
        pt_text payload = heading->rest;
        cut_location(&payload, true);
        event->pattern = *PT_PUSH(text->patterns) = learn_pattern(event->type, payload);
        event->type->public.has |= PT_HAS_PAYLOAD;
    }
    return event;
}

static int32_t stand_in_for(struct reader *reader, pt_text comm)
{
    bool added;
    int32_t *tid = pt_map_insert(reader->stand_ins, PT_WORDS((uintptr_t)pt_intern(comm)), &added);
    if (added)
        *tid = FIRST_STAND_IN + (int32_t)pt_map_count(reader->stand_ins);
    return *tid;
}

/* perf calls a task that it cannot name ":123". */
static void name_task(struct reader *reader, const struct heading *heading)
{
    pt_text digits = heading->comm;
    uint64_t number;
    if (!digits.length || (take_prefix(&digits, ":") && is_decimal(digits, &number)))
        return;
    if (!(heading->has & PT_HAS_TID))
        reader->sample.tid = stand_in_for(reader, heading->comm);
    reader->comm.length = 0;
    put_original(&reader->comm, heading->comm);
    struct sideband change = {SIDEBAND_COMM, heading->time, heading->pid, reader->sample.tid,
                              pt_buffer_text(&reader->comm)};
    reader->sink->sideband(reader->sink, &change);
}

static void push_frames(struct reader *reader, const struct frame_line *line)
{
    __auto_type frames = &reader->frames;
    reader->last_line = line;
    if (PT_UNLIKELY(frames->count + line->count > frames->capacity))
        frames->items = pt_grow(frames->items, &frames->capacity, frames->count + line->count,
                                sizeof *frames->items);
    for (size_t i = 0; i < line->count; i++)
        frames->items[frames->count++] = &line->frames[i];
}

static bool read_payload(struct reader *reader, const struct pattern *pattern, pt_text text)
{
    if (!build_payload(pattern, text, &reader->payload)) {
        if (pattern->exact)
            return reject(reader, text, "does not have the fields that its event had before");
        ++*quality_counter(reader->quality, "unread_payloads",
                           "events lack a field that the first of their kind had");
    }
    reader->sample.event.payload = (const uint8_t *)reader->payload.data;
    reader->sample.event.payload_size = (uint32_t)reader->payload.length;
    return true;
}

static bool fill_sample(struct reader *reader, const struct heading *heading,
                        const struct text_event *event, pt_text payload, pt_text location)
{
    reader->sample = (struct sample){
        {&event->type->public, NULL, heading->time, heading->period, .cpu = heading->cpu},
        heading->pid,
        heading->tid};
    name_task(reader, heading);
    const struct frame_line *line =
        location.length ? find_frame_line(&reader->text->frame_lines, location) : NULL;
    if (line)
        push_frames(reader, line);
    return !event->pattern || read_payload(reader, event->pattern, payload);
}

/* Of perf's own records, which --show-task-events and the like add, only losses matter. */
static void read_record(struct reader *reader, const struct heading *heading, pt_text rest)
{
    if (!text_equals(cut_word(&rest), "PERF_RECORD_LOST"))
        return;
    uint64_t start = reader->last_time[heading->cpu + 1], count;
    struct loss loss = {heading->cpu, PT_MIN(start, heading->time), heading->time,
                        is_decimal(cut_last_word(&rest), &count) ? count : 0};
    if (!reader->sink) {
        *PT_PUSH(reader->text->losses) = loss;
        return;
    }
    *count_of_lost_events(reader->quality) += loss.count;
    if (reader->lines.number > reader->text->lines_surveyed)
        reader->sink->loss(reader->sink, &loss);
}

static bool begin_sample(struct reader *reader, const struct heading *heading, pt_text line)
{
    end_sample(reader);
    reader->begun = true;
    if (!heading->event.length &&
        has_prefix(without_leading_blanks(heading->rest), "PERF_RECORD_")) {
        read_record(reader, heading, heading->rest);
        return true;
    }
    const struct text_event *event = event_of(reader, heading);
    if (!event)
        return reject(reader, line, "passes the limit of 65,536 event types");
    pt_text payload = heading->rest, location = cut_location(&payload, event->pattern != NULL);
    reader->layout = heading->has | (is_frame_line(location) ? PT_HAS_IP : 0);
    reader->last_time[heading->cpu + 1] = heading->time;
    reader->frames.count = 0;
    reader->last_line = NULL;
    reader->has_stack = false;
    if (!reader->sink && heading->tid == 0) /* only a recording of all tasks sees the idle one */
        reader->text->source.input.per_task = false;
    if (reader->sink && !fill_sample(reader, heading, event, payload, location))
        return false;
    reader->type = event->type;
    return true;
}

static bool read_frame(struct reader *reader, pt_text line)
{
    if (!reader->has_stack)
        reader->frames.count = 0;
    reader->has_stack = true;
    reader->layout |= PT_HAS_IP;
    if (!reader->sink)
        return true;
    const struct frame_line *found = find_frame_line(&reader->text->frame_lines, line);
    if (found)
        push_frames(reader, found);
    if (found && reader->frames.count <= MAX_TEXT_FRAMES)
        return true;
    reader->type = NULL; /* its stack is not whole */
    return reject(reader, line,
                  found ? "passes the limit of 65,536 frames in a stack"
                        : "is in a stack, but does not begin with an address");
}

/* Source lines, source code, registers and instructions, which -F adds below a sample. */
static bool is_remark(pt_text line)
{
    return has_prefix(line, "|") || has_prefix(line, "PERF_RECORD_") ||
           (has_prefix(line, " ") && (text_find(line, ":") || text_find(line, "[")));
}

/* With source lines, "(inlined)" comes after the frame's source. */
static void read_remark(struct reader *reader, pt_text line)
{
    if (!reader->type || !reader->last_line || !has_suffix(line, " (inlined)"))
        return;
    reader->frames.count -= reader->last_line->count;
    push_frames(reader, as_inlined(&reader->text->frame_lines, reader->last_line));
}

/* "# hostname : name" */
static void read_comment(struct reader *reader, pt_text line)
{
    const char *colon = text_find(line, ": ");
    if (reader->begun || reader->sink || reader->text->lines_surveyed || !colon)
        return;
    pt_text name = text_trim(text_from(text_before(line, colon), line.data + 1));
    pt_text value = text_trim(text_from(line, colon + 1));
    if (text_equals(name, "event") || text_equals(name, "missing features"))
        return;
    source_add_fact(&reader->text->source, pt_intern(name)->data, value);
    if (text_equals(name, "arch"))
        reader->text->source.input.arch = pt_intern(value)->data;
    const char *workload = text_find(value, " -- ");
    pt_text options = workload ? text_before(value, workload + 1) : value;
    if (text_equals(name, "cmdline") && (text_find(options, " -a ") || text_find(options, " -ag ")))
        reader->text->source.input.per_task = false;
}

/* A command may look like an address. */
static bool continues_stack(const struct reader *reader, pt_text line)
{
    return reader->type && is_frame_line(line) && (is_blank(*line.data) || has_suffix(line, ")"));
}

/* Such a heading could be many things, so it must be like those before it. */
static bool is_untimed_heading(const struct reader *reader, pt_text line, struct heading *heading)
{
    if ((reader->layout & PT_HAS_TIME) || !parse_untimed_heading(line, heading))
        return false;
    bool could_be_frame =
        continues_stack(reader, line) && (reader->has_stack || !(reader->layout & PT_HAS_IP));
    return !could_be_frame ||
           (heading->event.length && !reader->has_stack &&
            catalog_find(&reader->text->source.catalog, pt_intern(heading->event)->data));
}

static bool read_line(struct reader *reader, pt_text line)
{
    struct heading heading;
    if (!line.length)
        return true;
    if (line.data[0] == '\t' && reader->type)
        return read_frame(reader, line);
    line = mend_heading(&reader->lines, line, &reader->joined);
    if (!has_prefix(line, "# ") && parse_timed_heading(line, &heading))
        return begin_sample(reader, &heading, line);
    if (line.data[0] == '#')
        read_comment(reader, line);
    else if (is_untimed_heading(reader, line, &heading))
        return begin_sample(reader, &heading, line);
    else if (continues_stack(reader, line))
        return read_frame(reader, line);
    else if (is_remark(line))
        read_remark(reader, line);
    else
        return reject(reader, line, "is neither the first line of a sample nor a frame of one");
    return true;
}

static void keep_sink_informed(struct reader *reader)
{
    struct input *input = reader->text->input;
    if (reader->lines.number % PROGRESS_LINES == 0)
        reader->sink->progress(reader->sink, input->position, input->size);
    if (!reader->lines.rest.length && input_would_wait(input, reader->lines.window + 1))
        reader->sink->idle(reader->sink, 0);
}

void read_text(struct perfscript *text, struct lines lines, struct sink *sink,
               struct quality *quality, struct error *damage)
{
    struct reader *reader = pt_alloc(1, sizeof *reader);
    *reader = (struct reader){text,
                              lines,
                              sink,
                              quality,
                              damage,
                              .announced = text->source.catalog.types.count,
                              .stand_ins = pt_map_new(1, sizeof(int32_t))};
    for (pt_text line;
         !(sink && sink->stop) && next_line(&reader->lines, &line) && read_line(reader, line);)
        if (sink)
            keep_sink_informed(reader);
    if (!(sink && sink->stop))
        end_sample(reader);
    check_end_of_lines(&reader->lines, damage);
    if (!sink)
        text->lines_surveyed = reader->lines.number;
    pt_map_free(reader->stand_ins);
    free(reader->frames.items);
    free(reader->payload.data);
    free(reader->comm.data);
    free(reader->joined.data);
    free(reader);
}
