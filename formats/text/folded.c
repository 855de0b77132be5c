/*
 * Collapsed stacks, "key;root;...;leaf weight", in the order of their bytes. The text of all the
 * lines can be huge, so they are sorted as lists of numbered levels, and spelled out one by one.
 */
#include "text/page.h"

#include "base/intern.h"

#include <stdlib.h>

struct line {
    uint32_t start, count; /* in `levels` */
    const pt_value *weight;
};

struct folding {
    struct names *names;
    const struct table *table;
    struct pool pool;                /* of the levels' texts, each with its number before it */
    PT_ARRAY(const pt_name *) texts; /* by number, from one */
    PT_ARRAY(uint32_t) of_frame;     /* by frame index; zero until it is needed */
    PT_ARRAY(uint32_t) levels;
    pt_buffer text, other_text;
};

/* The number of the level that `text` holds. */
static uint32_t number_level(struct folding *folding)
{
    replace_since(&folding->text, 0, ';', ':');
    const pt_name *text =
        pool_intern(&folding->pool, folding->text.data, folding->text.length, NULL);
    uint32_t *number = pool_extra(&folding->pool, text);
    if (!*number) {
        *PT_PUSH(folding->texts) = text;
        *number = (uint32_t)folding->texts.count;
    }
    folding->text.length = 0;
    return *number;
}

static uint32_t frame_level(struct folding *folding, const pt_frame *frame)
{
    __auto_type known = &folding->of_frame;
    if (frame->index >= known->capacity)
        known->items =
            pt_grow(known->items, &known->capacity, (size_t)frame->index + 1, sizeof *known->items);
    if (!known->items[frame->index]) {
        pt_put_printable(&folding->text, pt_name_text(names_frame(folding->names, frame,
                                                                  folding->table->annotate)));
        known->items[frame->index] = number_level(folding);
    }
    return known->items[frame->index];
}

static void add_levels(struct folding *folding, pt_value key)
{
    pt_frames frames =
        key.kind == PT_VALUE_STACK ? names_frames(folding->names, key.stack) : (pt_frames){0};
    for (size_t i = frames.count; i-- > 0;)
        *PT_PUSH(folding->levels) = frame_level(folding, frames.items[i]);
    if (frames.count)
        return;
    if (key.kind == PT_VALUE_TEXT)
        pt_put_printable(&folding->text, cell_text(key));
    else if (!put_exact(&folding->text, key))
        pt_put_string(&folding->text, "[unknown]");
    replace_since(&folding->text, 0, ' ', '_');
    *PT_PUSH(folding->levels) = number_level(folding);
}

static struct line add_line(struct folding *folding, const pt_value *cells)
{
    const struct table *table = folding->table;
    size_t start = folding->levels.count;
    for (size_t i = 0; i < table->key_count; i++)
        if (is_shown(&table->columns[i]))
            add_levels(folding, cells[i]);
    if (folding->levels.count == start)
        add_levels(folding, PT_STRING("all"));
    return (struct line){(uint32_t)start, (uint32_t)(folding->levels.count - start),
                         &cells[table->key_count]};
}

static const pt_name *text_at(const struct folding *folding, const struct line *line, size_t depth)
{
    return folding->texts.items[folding->levels.items[line->start + depth] - 1];
}

static void put_line(pt_buffer *out, const struct folding *folding, const struct line *line,
                     size_t depth)
{
    for (; depth < line->count; depth++) {
        pt_put(out, pt_name_text(text_at(folding, line, depth)));
        pt_put_char(out, depth + 1 < line->count ? ';' : ' ');
    }
    if (folding->table->baseline) {
        put_exact(out, line->weight[1]);
        pt_put_char(out, ' ');
    }
    put_exact(out, *line->weight);
    pt_put_char(out, '\n');
}

static int compare_lines(const void *left, const void *right, void *context)
{
    struct folding *folding = context;
    const struct line *a = left, *b = right;
    const uint32_t *a_levels = folding->levels.items + a->start,
                   *b_levels = folding->levels.items + b->start;
    size_t depth = 0, last = PT_MIN(a->count, b->count) - 1;
    while (depth < last && a_levels[depth] == b_levels[depth])
        depth++;
    const pt_name *a_text = text_at(folding, a, depth), *b_text = text_at(folding, b, depth);
    if (a_text == b_text && a->count != b->count)
        return a->count < b->count ? -1 : 1;
    int order = memcmp(a_text->data, b_text->data, PT_MIN(a_text->length, b_text->length));
    if (order)
        return order;
    /* One name begins the other, so what follows it decides. */
    folding->text.length = folding->other_text.length = 0;
    put_line(&folding->text, folding, a, depth);
    put_line(&folding->other_text, folding, b, depth);
    return strcmp(pt_buffer_string(&folding->text), pt_buffer_string(&folding->other_text));
}

void put_folded(struct writer *writer, const struct table *table, struct output *to)
{
    struct folding folding = {writer->names, table, .pool.extra = sizeof(uint64_t)};
    struct line *lines = pt_alloc(table->row_count, sizeof *lines);
    for (size_t i = 0; i < table->row_count; i++)
        lines[i] = add_line(&folding, table->rows[i]->cells);
    qsort_r(lines, table->row_count, sizeof *lines, compare_lines, &folding);
    for (size_t i = 0; i < table->row_count; i++) {
        put_line(&to->buffer, &folding, &lines[i], 0);
        output_drain(to);
    }
    free(lines);
    pool_release(&folding.pool);
    free(folding.texts.items);
    free(folding.of_frame.items);
    free(folding.levels.items);
    free(folding.text.data);
    free(folding.other_text.data);
}
