/*
 * Each line is one sample, whose period is its weight. Nothing says whether the first level is a
 * command or a function, so every level is a frame, and the samples have no task.
 */
#include "collapsed/collapsed.h"

#include "base/intern.h"
#include "base/lines.h"
#include "base/scan.h"
#include "base/text.h"

#include <stdlib.h>

enum { LINES_JUDGED = 1000, PROGRESS_LINES = 1024 };

struct collapsed {
    struct source source;
    struct input *input;
    size_t weights;              /* on each line: two in a differential profile */
    struct event_type *types[2]; /* for the last weight, and the one before it */
    struct pool levels;          /* each with its given_frame */
    PT_ARRAY(struct given_frame *) frames;
};

/* A stack may begin with '#', but a comment is not likely to look like "#a;b 1". */
static bool is_ignored(pt_text line)
{
    line = without_leading_blanks(line);
    return !line.length ||
           (line.data[0] == '#' && (has_prefix(line, "# ") || !text_find(line, ";") ||
                                    !is_digit(line.data[line.length - 1])));
}

/* Cuts a weight off the end of a line. Returns NULL, or what is wrong. */
static const char *cut_weight(pt_text *line, uint64_t *weight)
{
    pt_text fraction = cut_last_word(line), whole;
    pt_text stack = without_trailing_blanks(*line);
    line->length = has_suffix(stack, ";") ? line->length - 1 : stack.length; /* a blank name */
    uint64_t part = 0;
    if (!line->length || !text_split(&fraction, '.', &whole) || !is_decimal(whole, weight) ||
        *weight > INT64_MAX || (fraction.length && !is_decimal(fraction, &part)))
        return "is not a stack, a space and a weight from 0 to 2^63-1";
    return part ? "has a weight with a fraction; scale the weights to whole numbers" : NULL;
}

static bool ends_in_number(pt_text *line)
{
    uint64_t ignored;
    pt_text fraction = cut_last_word(line), whole;
    *line = without_trailing_blanks(*line);
    return line->length && text_split(&fraction, '.', &whole) && is_decimal(whole, &ignored) &&
           (!fraction.length || is_decimal(fraction, &ignored));
}

/* What the first lines look like. */
struct census {
    size_t lines, weighted, twice_weighted;
    size_t nested, single_names; /* of the weighted: with a ';', or one word that is no number */
};

static struct census take_census(pt_text head)
{
    struct census census = {0};
    struct lines lines = lines_of_head(head);
    for (pt_text line; census.lines < LINES_JUDGED && next_line(&lines, &line);) {
        if (is_ignored(line))
            continue;
        census.lines++;
        if (memchr(line.data, '\0', line.length) || !ends_in_number(&line))
            continue;
        census.weighted++;
        pt_text shorter = line;
        if (ends_in_number(&shorter)) {
            census.twice_weighted++;
            line = shorter;
        }
        census.nested += text_find(line, ";") != NULL;
        census.single_names += !text_find(line, " ") && !is_digit(line.data[0]);
    }
    return census;
}

/* A few bad lines do not hide the format, so that each can be named. */
static bool recognises(pt_text head)
{
    struct census census = take_census(head);
    return census.nested ? 2 * census.weighted >= census.lines
                         : census.lines && census.single_names == census.lines;
}

static uint32_t cut_annotation(pt_text *level)
{
    if (take_suffix(level, "_[k]"))
        return PT_FRAME_KERNEL;
    if (take_suffix(level, "_[j]"))
        return PT_FRAME_JIT;
    return take_suffix(level, "_[i]") ? PT_FRAME_INLINE : 0;
}

static struct given_frame *frame_of_level(struct collapsed *self, pt_text level)
{
    bool added;
    struct given_frame *given =
        pool_extra(&self->levels, pool_intern(&self->levels, level.data, level.length, &added));
    if (added) {
        given->frame.flags = cut_annotation(&level);
        given->frame.symbol = intern_original(level);
    }
    return given;
}

static bool read_frames(struct collapsed *self, pt_text stack)
{
    for (self->frames.count = 0; self->frames.count < MAX_TEXT_FRAMES;) {
        const char *separator = memrchr(stack.data, ';', stack.length);
        *PT_PUSH(self->frames) =
            frame_of_level(self, separator ? text_from(stack, separator + 1) : stack);
        if (!separator)
            return true;
        stack = text_before(stack, separator);
    }
    return false;
}

/* Returns NULL, or what is wrong with the line. */
static const char *deliver_line(struct collapsed *self, pt_text line, struct sink *sink)
{
    uint64_t weights[PT_COUNT(self->types)];
    size_t count = self->weights;
    for (size_t i = 0; i < count; i++) {
        const char *fault = cut_weight(&line, &weights[i]);
        if (fault)
            return i ? "has one weight, where the lines before it have two" : fault;
    }
    if (!read_frames(self, without_leading_blanks(line)))
        return "has more frames than the limit of 65,536";
    struct sample_extras extras = {.frames = self->frames.items, .frame_count = self->frames.count};
    for (size_t i = 0; i < count; i++) {
        struct sample sample = {{&self->types[i]->public, .period = weights[i], .cpu = -1},
                                .pid = -1,
                                .tid = -1,
                                .extras = &extras};
        self->types[i]->public.count++;
        if (self->types[i]->capture.wanted)
            sink->sample(sink, &sample);
    }
    return NULL;
}

static bool stream(struct source *source, struct sink *sink, struct quality *quality,
                   struct error *error)
{
    (void)error;
    struct collapsed *self = (struct collapsed *)source;
    struct lines lines = {self->input};
    for (pt_text line; !sink->stop && next_line(&lines, &line);) {
        const char *fault = is_ignored(line) ? NULL : deliver_line(self, line, sink);
        if (fault) {
            bad_line(&lines, line, fault, &source->damage);
            break;
        }
        if (lines.number % PROGRESS_LINES == 0)
            sink->progress(sink, self->input->position, self->input->size);
    }
    check_end_of_lines(&lines, &source->damage);
    *count_of_events(quality) += self->types[0]->public.count * self->weights;
    return true;
}

static void close_collapsed(struct source *source)
{
    struct collapsed *self = (struct collapsed *)source;
    pool_release(&self->levels);
    free(self->frames.items);
    source_release(source);
    free(self);
}

static struct source *open_collapsed(struct input *input, struct error *error)
{
    static const struct source_ops ops = {.stream = stream, .close = close_collapsed};
    struct cursor head = input_peek(input, TEXT_HEAD_SIZE);
    struct census census = take_census((pt_text){(const char *)head.at, head.left});
    struct collapsed *self = pt_alloc(1, sizeof *self);
    self->source.ops = &ops;
    self->source.input = (pt_input){.name = input->name, .format = collapsed_format.name};
    self->input = input;
    self->levels.extra = sizeof(struct given_frame);
    self->weights = census.twice_weighted == census.weighted ? 2 : 1;
    const char *names[] = {self->weights == 2 ? "after" : "samples", "before"};
    for (size_t i = 0; i < PT_COUNT(names) && i < self->weights; i++) {
        self->types[i] = catalog_add(&self->source.catalog, names[i], PT_TYPE_COUNTER, error);
        self->types[i]->public.has = PT_HAS_STACK | PT_HAS_PERIOD;
    }
    return &self->source;
}

const struct source_format collapsed_format = {PT_FORMAT_COLLAPSED, recognises, open_collapsed,
                                               .head_size = TEXT_HEAD_SIZE};
