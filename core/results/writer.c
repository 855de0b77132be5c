/* What the writers share. */
#include "results/writer.h"

#include <math.h>
#include <stdlib.h>

/* Fifteen digits, unless it takes more to read the same number back. */
static void put_real(pt_buffer *out, double real)
{
    size_t start = out->length;
    for (int digits = 15; digits <= 17; digits++) {
        out->length = start;
        pt_put_format(out, "%.*g", digits, real);
        if (strtod(pt_buffer_string(out) + start, NULL) == real)
            return;
    }
}

bool put_exact(pt_buffer *out, pt_value cell)
{
    switch (cell.kind) {
    case PT_VALUE_INT:
        pt_put_int(out, cell.integer);
        return true;
    case PT_VALUE_UINT:
        pt_put_uint(out, cell.bits);
        return true;
    case PT_VALUE_REAL:
        if (!isfinite(cell.real))
            return false;
        put_real(out, cell.real);
        return true;
    case PT_VALUE_BOOL:
        pt_put_string(out, cell.bits ? "true" : "false");
        return true;
    case PT_VALUE_ADDRESS:
        pt_put_string(out, "0x");
        pt_put_hex(out, cell.bits, 0, '0');
        return true;
    default:
        return false;
    }
}

void replace_since(pt_buffer *out, size_t start, char from, char to)
{
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] == from)
            out->data[i] = to;
}

void put_counters(pt_buffer *out, const struct quality *quality)
{
    for (size_t i = 1; i < quality->counters.count; i++) {
        const struct counter *counter = quality->counters.items[i];
        if (!counter->value || !*counter->meaning)
            continue;
        pt_put_uint(out, counter->value);
        pt_put_char(out, ' ');
        pt_put_printable(out, pt_text_of(counter->meaning));
        pt_put_char(out, '\n');
    }
}

void warn_of_counters(struct output *output, const struct quality *quality)
{
    pt_buffer lines = {0};
    put_counters(&lines, quality);
    if (lines.length) {
        lines.length--;
        output_flush(output);
        print_message("", pt_buffer_string(&lines));
    }
    free(lines.data);
}
