/* Collapsed stacks, "key;root;...;leaf weight", in the order of their bytes. */
#include "text/page.h"

#include <stdlib.h>

struct span {
    size_t start, length;
};

struct folding {
    struct names *names;
    const struct table *table;
    pt_buffer frame_texts;
    PT_ARRAY(struct span) of_frame; /* in `frame_texts`, by frame index; each ends in ";" */
    pt_buffer lines;
};

static pt_text frame_text(struct folding *folding, const pt_frame *frame)
{
    __auto_type known = &folding->of_frame;
    if (frame->index >= known->capacity)
        known->items =
            pt_grow(known->items, &known->capacity, (size_t)frame->index + 1, sizeof *known->items);
    struct span *span = &known->items[frame->index];
    pt_buffer *texts = &folding->frame_texts;
    if (!span->length) {
        span->start = texts->length;
        pt_put_printable(
            texts, pt_name_text(names_frame(folding->names, frame, folding->table->annotate)));
        replace_since(texts, span->start, ';', ':');
        pt_put_char(texts, ';');
        span->length = texts->length - span->start;
    }
    return (pt_text){texts->data + span->start, span->length};
}

/* Each level ends in ";". */
static void put_levels(struct folding *folding, pt_value key)
{
    pt_buffer *out = &folding->lines;
    size_t start = out->length;
    if (key.kind == PT_VALUE_STACK) {
        pt_frames frames = names_frames(folding->names, key.stack);
        for (size_t i = frames.count; i-- > 0;)
            pt_put(out, frame_text(folding, frames.items[i]));
        if (frames.count)
            return;
    }
    if (key.kind == PT_VALUE_TEXT)
        pt_put_printable(out, cell_text(key));
    else if (!put_exact(out, key))
        pt_put_string(out, "[unknown]");
    replace_since(out, start, ';', ':');
    replace_since(out, start, ' ', '_');
    pt_put_char(out, ';');
}

static struct span add_line(struct folding *folding, const pt_value *cells)
{
    const struct table *table = folding->table;
    pt_buffer *out = &folding->lines;
    size_t start = out->length;
    for (size_t i = 0; i < table->key_count; i++)
        if (is_shown(&table->columns[i]))
            put_levels(folding, cells[i]);
    if (out->length == start)
        pt_put_string(out, "all;");
    out->data[out->length - 1] = ' ';
    put_exact(out, cells[table->key_count]);
    pt_put_char(out, '\n');
    return (struct span){start, out->length - start};
}

/* A line holds one line break, its smallest byte, so none is the start of another. */
static int compare_lines(const void *left, const void *right, void *lines)
{
    const struct span *a = left, *b = right;
    return memcmp((char *)lines + a->start, (char *)lines + b->start, PT_MIN(a->length, b->length));
}

void put_folded(struct writer *writer, const struct table *table, struct output *to)
{
    struct folding folding = {writer->names, table};
    struct span *lines = pt_alloc(table->row_count, sizeof *lines);
    for (size_t i = 0; i < table->row_count; i++)
        lines[i] = add_line(&folding, table->rows[i]->cells);
    qsort_r(lines, table->row_count, sizeof *lines, compare_lines, folding.lines.data);
    for (size_t i = 0; i < table->row_count; i++) {
        pt_put(&to->buffer, (pt_text){folding.lines.data + lines[i].start, lines[i].length});
        output_drain(to);
    }
    free(lines);
    free(folding.lines.data);
    free(folding.of_frame.items);
    free(folding.frame_texts.data);
}
