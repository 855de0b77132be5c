/* What the parts of the text writer share. */
#ifndef TEXT_PAGE_H
#define TEXT_PAGE_H

#include "results/writer.h"

#include <locale.h>

struct page {
    bool started;   /* something is written, so the next part begins with a blank line */
    pt_buffer cell; /* the cell being measured */
    locale_t utf8;  /* for the widths of characters; loaded when first needed */
};

/* cell.c */
/* A cell with its readable unit. A stack gives nothing. */
void put_readable(pt_buffer *out, pt_value cell, pt_unit unit);
/* The same in the page's own buffer, good until the next call. */
pt_text readable(struct page *page, pt_value cell, pt_unit unit);
/* The terminal columns that printable text takes. */
size_t display_width(struct page *page, pt_text text);
void put_aligned(pt_buffer *out, struct page *page, pt_text text, size_t width, bool right);
/* The frames of each stack among the cells, indented, the leaf first. */
void put_stack_cells(pt_buffer *out, struct writer *writer, const struct table *table,
                     const pt_value *cells);

static inline bool is_shown(const pt_column *column)
{
    return !(column->flags & PT_COLUMN_DATA_ONLY);
}

/* Each writes the rows of a table that has some. */
void put_grid(struct writer *writer, struct table *table, struct output *to);
void put_histogram(struct writer *writer, const struct table *table, struct output *to);
void put_folded(struct writer *writer, const struct table *table, struct output *to);

#endif
