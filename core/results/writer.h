/*
 * What an output format implements. A writer gets sorted tables whose cells are already named: a
 * cell is NONE, INT, UINT, REAL, BOOL, ADDRESS, TEXT, or a STACK whose frames are in `names`.
 */
#ifndef RESULTS_WRITER_H
#define RESULTS_WRITER_H

#include "results/names.h"

/* The columns of a histogram, after the keys. */
enum { BUCKET_LOW, BUCKET_HIGH, BUCKET_COUNT, BUCKET_COLUMNS };

struct row {
    size_t order;    /* of arrival; it breaks the ties that keys leave */
    pt_group *group; /* what the row was made from, if anything; not for writers */
    pt_value cells[];
};

/*
 * A result, and the rows of it that are due: all of them, one interval's, or a stream's next.
 * In stacks, the column after the keys is the weight, and with `baseline` the next is that.
 * A histogram's rows come in order, those of one key together and with the same `order`.
 */
struct table {
    const char *name;
    const char *title; /* the name, if the result has no title */
    pt_result_kind kind;
    const pt_column *columns; /* each has a label */
    size_t column_count, key_count;
    bool stream, summary, annotate, baseline, hide_empty, drawn;

    const char *time_column; /* a name for `time`; NULL unless the result has been flushed */
    pt_value time;           /* of this flush; NONE for what was added after the last one */
    struct row *const *rows;
    size_t row_count;
    size_t rows_before; /* written by earlier calls */
    size_t left_out;    /* rows (of a histogram, keys) past the limit; a stream says so last */

    void *memo; /* the writer's own, from one call to the next; released with free() */
};

struct writer {
    struct output *output;
    struct names *names;
    const struct flame_options *flame;
    size_t table_count, tables_opened;
    bool only_stacks; /* the run has no result of another kind */
    void *state;      /* `state_size` zeroed bytes */
};

struct writer_format {
    const char *name;
    size_t state_size;
    size_t screenful;  /* the rows to show without --top; zero for all */
    bool folds_stacks; /* it orders the rows of stacks itself, so they need not come sorted */
    bool travels;      /* it is read far from standard error, so damage is among its counters */
    bool needs_stacks; /* it shows no other kind of result */

    /*
     * A format in which a table is one piece has `open`, and may have `close`. Only one table is
     * open at a time: rows that come early for another are put to a spool, which is copied out in
     * its turn.
     */
    void (*open)(struct writer *writer, const struct table *table);
    /* Called at least once for each table, perhaps with no rows. */
    void (*put_rows)(struct writer *writer, struct table *table, struct output *to);
    void (*close)(struct writer *writer, const struct table *table);
    void (*finish)(struct writer *writer, const struct quality *quality);
    /* Frees what `state` points to. May be NULL. */
    void (*release)(struct writer *writer);
};

static inline bool cell_is_number(pt_value cell)
{
    return cell.kind == PT_VALUE_INT || cell.kind == PT_VALUE_UINT || cell.kind == PT_VALUE_REAL;
}

static inline pt_text cell_text(pt_value cell)
{
    return (pt_text){cell.text, cell.length};
}

/* Appends a number, boolean or address exactly. False, with nothing written, for any other cell. */
bool put_exact(pt_buffer *out, pt_value cell);
/* Replaces a character in what was appended from `start` on. */
void replace_since(pt_buffer *out, size_t start, char from, char to);
/* Appends "N <meaning>" lines for the counters that are not zero, `events` aside. */
void put_counters(pt_buffer *out, const struct quality *quality);
/* The same on standard error, for output that has no place for them. */
void warn_of_counters(struct output *output, const struct quality *quality);

#endif
