/* The order of cells and rows. It is total, so output never depends on addresses or hashing. */
#include "results/result.h"

#include <math.h>
#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

enum sort_class { CLASS_NUMBER, CLASS_TEXT, CLASS_STACK, CLASS_UNKNOWN };

static enum sort_class class_of(pt_value cell)
{
    if (cell.kind == PT_VALUE_NONE || (cell.kind == PT_VALUE_REAL && isnan(cell.real)))
        return CLASS_UNKNOWN;
    if (cell.kind == PT_VALUE_TEXT)
        return CLASS_TEXT;
    return cell.kind == PT_VALUE_STACK ? CLASS_STACK : CLASS_NUMBER;
}

static long double number_of(pt_value cell)
{
    if (cell.kind == PT_VALUE_REAL)
        return cell.real;
    return cell.kind == PT_VALUE_INT ? (long double)cell.integer : (long double)cell.bits;
}

static int compare_texts(pt_text a, pt_text b)
{
    size_t shared = PT_MIN(a.length, b.length);
    int order = shared && a.data != b.data ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : COMPARE(a.length, b.length);
}

/* By frame names, from the root. */
static int compare_stacks(const pt_result *result, const pt_stack *left, const pt_stack *right)
{
    if (left == right)
        return 0;
    struct names *names = result->names;
    bool annotate = result->table.annotate;
    pt_frames a = names_frames(names, left), b = names_frames(names, right);
    while (a.count && b.count) {
        const pt_frame *ours = a.items[--a.count], *theirs = b.items[--b.count];
        if (ours == theirs)
            continue;
        int order = compare_texts(pt_name_text(names_frame(names, ours, annotate)),
                                  pt_name_text(names_frame(names, theirs, annotate)));
        if (order)
            return order;
    }
    return COMPARE(a.count, b.count);
}

/* `direction` is 1 for the smallest number first, and -1 for the largest. */
static int compare_shown(const pt_result *result, pt_value a, pt_value b, int direction)
{
    if (a.kind == PT_VALUE_INT && b.kind == PT_VALUE_INT)
        return direction * COMPARE(a.integer, b.integer);
    if (class_of(a) != class_of(b))
        return COMPARE(class_of(a), class_of(b));
    switch (class_of(a)) {
    case CLASS_NUMBER:
        return direction * COMPARE(number_of(a), number_of(b));
    case CLASS_TEXT:
        return compare_texts(cell_text(a), cell_text(b));
    case CLASS_STACK:
        return compare_stacks(result, a.stack, b.stack);
    default:
        return 0;
    }
}

int compare_cells(const pt_result *result, pt_value a, pt_value b)
{
    return compare_shown(result, names_show(result->names, a), names_show(result->names, b), -1);
}

struct sorting {
    const pt_result *result;
    size_t column;
};

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct sorting *by = context;
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    int order = compare_shown(by->result, a->cells[by->column], b->cells[by->column], -1);
    for (size_t i = 0; !order && i < by->result->table.key_count; i++)
        order = compare_shown(by->result, a->cells[i], b->cells[i], 1);
    return order ? order : COMPARE(a->order, b->order);
}

void rows_sort(pt_result *result, size_t column)
{
    if (result->rows.count)
        qsort_r(result->rows.items, result->rows.count, sizeof *result->rows.items, compare_rows,
                &(struct sorting){result, column});
}
