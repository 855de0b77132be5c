/* One cell as people read it, and the room that it takes. */
#include "base/text.h"
#include "text/page.h"

#include <math.h>
#include <wchar.h>

enum { TIME_DECIMALS = 6 };

static bool nearest_integer(pt_value cell, int64_t *integer)
{
    if (cell.kind != PT_VALUE_REAL) {
        *integer = cell.integer;
        return cell.kind == PT_VALUE_INT || cell.integer >= 0;
    }
    if (fabs(cell.real) >= 0x1p63)
        return false;
    *integer = (int64_t)(cell.real + (cell.real < 0 ? -0.5 : 0.5));
    return true;
}

static void put_real(pt_buffer *out, double real)
{
    double size = fabs(real);
    pt_put_format(out, size == 0 || (size >= 0.1 && size < 1e15) ? "%.2f" : "%.3g", real);
}

static void put_number(pt_buffer *out, pt_value cell, pt_unit unit)
{
    int64_t integer = 0;
    bool fits = nearest_integer(cell, &integer);
    if (fits && unit == PT_UNIT_NS) {
        pt_put_duration(out, integer);
    } else if (fits && unit == PT_UNIT_BYTES) {
        pt_put_bytes(out, integer);
    } else if (fits && unit == PT_UNIT_TIME && integer >= 0) {
        pt_put_time(out, (uint64_t)integer, TIME_DECIMALS);
    } else {
        if (cell.kind == PT_VALUE_REAL)
            put_real(out, cell.real);
        else
            put_exact(out, cell);
        static const char *const suffixes[] = {"", " ns", " ns", " B", "%"};
        if (unit != PT_UNIT_NONE && unit < PT_COUNT(suffixes))
            pt_put_string(out, suffixes[unit]);
    }
}

void put_readable(pt_buffer *out, pt_value cell, pt_unit unit)
{
    if (cell.kind == PT_VALUE_TEXT)
        pt_put_printable(out, cell_text(cell));
    else if (cell_is_number(cell) && (cell.kind != PT_VALUE_REAL || isfinite(cell.real)))
        put_number(out, cell, unit);
    else if (cell.kind != PT_VALUE_STACK && !put_exact(out, cell))
        pt_put_char(out, '-');
}

pt_text readable(struct page *page, pt_value cell, pt_unit unit)
{
    page->cell.length = 0;
    put_readable(&page->cell, cell, unit);
    return pt_buffer_text(&page->cell);
}

/* The user's locale is not asked, so that output is the same everywhere. */
static size_t character_width(struct page *page, uint32_t code)
{
    if (!page->utf8)
        page->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(page->utf8);
    int width = wcwidth((wchar_t)code);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

size_t display_width(struct page *page, pt_text text)
{
    size_t width = 0;
    while (width < text.length && (uint8_t)text.data[width] < 0x80)
        width++;
    for (size_t at = width, length; at < text.length; at += PT_MAX(length, 1)) {
        uint32_t code = (uint8_t)text.data[at];
        length = code < 0x80 ? 1 : utf8_decode((pt_text){text.data + at, text.length - at}, &code);
        width += length > 1 ? character_width(page, code) : 1;
    }
    return width;
}

void put_aligned(pt_buffer *out, struct page *page, pt_text text, size_t width, bool right)
{
    size_t used = display_width(page, text), padding = width - PT_MIN(used, width);
    if (right)
        pt_put_repeated(out, ' ', padding);
    pt_put(out, text);
    if (!right)
        pt_put_repeated(out, ' ', padding);
}

void put_stack_cells(pt_buffer *out, struct writer *writer, const struct table *table,
                     const pt_value *cells)
{
    size_t stacks = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (cells[i].kind != PT_VALUE_STACK || !is_shown(&table->columns[i]))
            continue;
        if (stacks++ || strcmp(table->columns[i].label, "stack") != 0) {
            pt_put_string(out, "  ");
            pt_put_printable(out, pt_text_of(table->columns[i].label));
            pt_put_string(out, ":\n");
        }
        pt_frames frames = names_frames(writer->names, cells[i].stack);
        for (size_t depth = 0; depth < frames.count; depth++) {
            const pt_name *name = names_frame(writer->names, frames.items[depth], table->annotate);
            pt_put_string(out, "    ");
            pt_put_printable(out, pt_name_text(name));
            pt_put_char(out, '\n');
        }
    }
}
