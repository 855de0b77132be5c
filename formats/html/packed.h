/*
 * A table that the page draws, as compact columns. A cell is a varint: zero if it is unknown, else
 * one more than its number in zigzag form. Text and stacks are numbered by their node in the tree,
 * and a timestamp is its distance from the one before. page/data.js reads them.
 */
#ifndef HTML_PACKED_H
#define HTML_PACKED_H

#include "results/tree.h"

struct packed_column {
    pt_buffer bytes;
    bool has_time;
    uint64_t first_time, last_time;
};

struct packed_table {
    const struct table *table;
    struct packed_column *columns;
    size_t column_count;
};

void packed_add_rows(struct packed_table *packed, struct stack_tree *tree);
/* Writes a JSON array with each column, deflated and in base64. */
void packed_write(const struct packed_table *packed, struct output *output);
void packed_release(struct packed_table *packed);

#endif
