/*
 * Text has no list of its events. Its start is surveyed for them, and all of it if a handler asks
 * for one that is not there; any others join the catalog when they are met.
 */
#include "perfscript/perfscript.h"

#include "base/scan.h"
#include "base/text.h"
#include "perfscript/reader.h"

#include <stdlib.h>

static bool next_content(struct lines *lines, pt_text *line, bool *has_header)
{
    while (next_line(lines, line)) {
        *has_header |= has_prefix(*line, "# captured on") || has_prefix(*line, "# perf version");
        if (line->length && line->data[0] != '#')
            return true;
    }
    return false;
}

static bool looks_like_frame(pt_text line)
{
    return is_frame_line(line) &&
           (has_prefix(line, "\t") || (has_suffix(line, ")") && text_find(line, " (")));
}

/* A full heading is enough. A scant one needs a frame, beside it or below it. */
static bool recognises(pt_text head)
{
    struct lines lines = lines_of_head(head);
    struct heading heading;
    pt_text line;
    bool has_header = false;
    if (!next_content(&lines, &line, &has_header))
        return has_header;
    bool timed = parse_timed_heading(line, &heading);
    if (!timed && !parse_untimed_heading(line, &heading))
        return false;
    if (timed && (heading.has & PT_HAS_TID) &&
        (heading.event.length || text_find(heading.rest, "PERF_RECORD_")))
        return true;
    return has_header || cut_location(&heading.rest, true).length ||
           (next_content(&lines, &line, &has_header) && looks_like_frame(line));
}

static void survey(struct perfscript *text, struct lines lines)
{
    struct error damage = {0};
    text->losses.count = 0;
    read_text(text, lines, NULL, NULL, &damage);
    if (damage.status && text->wholly_surveyed)
        text->source.formats_missing = intern_format("it is %s", damage.message);
}

/* Searches in overlapping steps, so that the file is never in memory whole. */
static bool mentions_loss(const struct input *input)
{
    static const char mark[] = "PERF_RECORD_LOST";
    const size_t step = 4 << 20;
    bool found = false;
    for (size_t at = 0; at < input->size && !found; at += step) {
        pt_text part = {(const char *)input->map + at,
                        PT_MIN(input->size - at, step + sizeof mark)};
        found = text_find(part, mark) != NULL;
        release_mapped(part.data, part.length);
    }
    return found;
}

static bool survey_all(struct perfscript *text, struct error *error)
{
    if (text->wholly_surveyed)
        return true;
    if (!input_make_mapped(text->input, error))
        return false;
    text->wholly_surveyed = true;
    struct input again = {.map = text->input->map, .size = text->input->size};
    survey(text, (struct lines){&again});
    return true;
}

static bool load_types(struct source *source, const char *pattern, struct error *error)
{
    for (size_t i = 0; i < source->catalog.types.count; i++)
        if (event_type_matches(&source->catalog.types.items[i]->public, pattern))
            return true;
    return survey_all((struct perfscript *)source, error);
}

/* A loss is printed at its end, but those who pair tracepoints must hear of it at its start. */
static bool announce_losses(struct perfscript *text, struct sink *sink, struct error *error)
{
    if (text->patterns.count && text->input->map && mentions_loss(text->input) &&
        !survey_all(text, error))
        return false;
    for (size_t i = 0; i < text->losses.count; i++)
        sink->loss(sink, &text->losses.items[i]);
    return true;
}

static bool stream(struct source *source, struct sink *sink, struct quality *quality,
                   struct error *error)
{
    struct perfscript *text = (struct perfscript *)source;
    if (!announce_losses(text, sink, error))
        return false;
    read_text(text, (struct lines){text->input}, sink, quality, &source->damage);
    for (size_t i = 0; i < source->catalog.types.count; i++)
        if (source->catalog.types.items[i]->public.kind != PT_TYPE_DERIVED)
            *count_of_events(quality) += source->catalog.types.items[i]->public.count;
    return true;
}

static void close_text(struct source *source)
{
    struct perfscript *text = (struct perfscript *)source;
    for (size_t i = 0; i < text->patterns.count; i++)
        free(text->patterns.items[i]);
    free(text->patterns.items);
    free(text->losses.items);
    pool_release(&text->event_names);
    frame_lines_release(&text->frame_lines);
    source_release(source);
    free(text);
}

static struct source *open_text(struct input *input, struct error *error)
{
    (void)error;
    static const struct source_ops ops = {
        .load_types = load_types, .stream = stream, .close = close_text};
    struct perfscript *text = pt_alloc(1, sizeof *text);
    text->source.ops = &ops;
    text->source.input =
        (pt_input){.name = input->name, .format = perfscript_format.name, .per_task = true};
    text->input = input;
    text->event_names.extra = sizeof(struct text_event);
    struct cursor head = input_peek(input, TEXT_HEAD_SIZE);
    text->wholly_surveyed = head.left < TEXT_HEAD_SIZE;
    survey(text, lines_of_head((pt_text){(const char *)head.at, head.left}));
    return &text->source;
}

const struct source_format perfscript_format = {"perf script text", recognises, open_text,
                                                .head_size = TEXT_HEAD_SIZE};
