#include "perfscript/frames.h"

#include "base/lines.h"
#include "base/scan.h"
#include "base/text.h"

#include <stdlib.h>

bool is_frame_line(pt_text line)
{
    uint64_t address;
    return is_hex(cut_word(&line), &address);
}

/* The parenthesis that the text's last character closes, or NULL. */
static const char *find_opening(pt_text text)
{
    size_t depth = 0;
    for (size_t i = has_suffix(text, ")") ? text.length : 0; i--;) {
        depth += text.data[i] == ')';
        if (text.data[i] == '(' && !--depth)
            return text.data + i;
    }
    return NULL;
}

/* Branches or registers may follow the library of a sample without a stack. */
static pt_text without_extras(pt_text text)
{
    const char *close = memrchr(text.data, ')', text.length);
    if (!close)
        return text;
    pt_text extras = without_leading_blanks(text_from(text, close + 1));
    bool known = has_prefix(extras, "0x") || has_prefix(extras, "ABI:") ||
                 has_prefix(extras, "insn:") || has_prefix(extras, "ilen:");
    return known ? text_before(text, close + 1) : text;
}

static pt_text cut_library(pt_text *text)
{
    const char *open = find_opening(*text);
    if (!open || (open > text->data && !is_blank(open[-1])))
        return (pt_text){"", 0};
    pt_text library = text_from(*text, open + 1);
    library.length--;
    *text = without_trailing_blanks(text_before(*text, open));
    return library;
}

static uint64_t cut_offset(pt_text *symbol)
{
    const char *plus = memrchr(symbol->data, '+', symbol->length);
    pt_text digits = plus ? text_from(*symbol, plus) : (pt_text){"", 0};
    uint64_t offset;
    if (!take_prefix(&digits, "+0x") || !is_hex(digits, &offset))
        return 0;
    *symbol = text_before(*symbol, plus);
    return offset;
}

static uint32_t flags_of(pt_text library, uint64_t address)
{
    const char *slash = memrchr(library.data, '/', library.length);
    pt_text file = slash ? text_from(library, slash + 1) : library;
    if ((has_prefix(file, "perf-") && has_suffix(file, ".map")) || has_prefix(file, "jitted-") ||
        has_prefix(file, "[JIT]"))
        return PT_FRAME_JIT;
    if (text_equals(file, "[unknown]") || text_equals(file, "[vsyscall]"))
        return 0;
    bool kernel = address >> 63 || has_prefix(file, "[kernel") || has_prefix(file, "vmlinux") ||
                  has_suffix(file, ".ko") || text_find(file, ".ko.");
    return kernel ? PT_FRAME_KERNEL : 0;
}

/* Only a list at the end goes: parentheses elsewhere are part of a C++ or Go name. */
static pt_text without_arguments(pt_text symbol)
{
    pt_text name = symbol;
    while (take_suffix(&name, " const") || take_suffix(&name, " volatile") ||
           take_suffix(&name, " &&") || take_suffix(&name, " &"))
        continue;
    const char *open = find_opening(name);
    if (!open || open == name.data)
        return symbol;
    name = text_before(name, open);
    return has_suffix(name, "operator") || has_suffix(name, ".") || has_suffix(name, " ") ? symbol
                                                                                          : name;
}

/* "Ljava/io/File;::read(I)V" is java/io/File's read. A long signature may have been cut short. */
static pt_text tidy_jit_name(pt_text symbol)
{
    size_t end = 0;
    while (end < symbol.length && !strchr(";/:( ", symbol.data[end]))
        end++;
    pt_text after = text_from(symbol, symbol.data + end);
    if (!has_prefix(symbol, "L") || !(has_prefix(after, "/") || has_prefix(after, ";")))
        return without_arguments(symbol);
    if (has_prefix(after, "/"))
        take_prefix(&symbol, "L");
    const char *open = text_find(symbol, "(");
    return open ? text_before(symbol, open) : symbol;
}

static const pt_name *name_or_null(pt_text text)
{
    return text.length && !text_equals(text, "[unknown]") ? intern_original(text) : NULL;
}

/* Java's maps give "outer->inner". Cuts off the outer one; `rest` has no data after the last. */
static pt_text cut_outer(pt_text *rest, bool jit)
{
    pt_text all = *rest;
    const char *arrow = jit ? text_find(all, "->") : NULL;
    if (!arrow || has_suffix(text_before(all, arrow), "operator")) {
        *rest = (pt_text){0};
        return all;
    }
    *rest = text_from(all, arrow + 2);
    return text_before(all, arrow);
}

static void name_frames(struct frame_lines *known, struct frame_line *line, pt_frame frame,
                        pt_text symbols)
{
    bool jit = frame.flags & PT_FRAME_JIT;
    for (pt_text rest = symbols; rest.data; line->count++)
        cut_outer(&rest, jit);
    line->frames = arena_alloc(&known->frames, line->count * sizeof *line->frames);
    for (size_t i = line->count; symbols.data; frame.flags |= PT_FRAME_INLINE) {
        pt_text symbol = cut_outer(&symbols, jit);
        frame.symbol = name_or_null(jit ? tidy_jit_name(symbol) : without_arguments(symbol));
        line->frames[--i].frame = frame;
    }
}

static void parse_line(struct frame_lines *known, struct frame_line *line, pt_text text)
{
    pt_frame frame = {0};
    if (!is_hex(cut_word(&text), &frame.address))
        return;
    text = without_extras(without_leading_blanks(text));
    pt_text library = cut_library(&text);
    frame.offset = cut_offset(&text);
    frame.flags = flags_of(library, frame.address);
    if (text_equals(library, "inlined"))
        frame.flags |= PT_FRAME_INLINE;
    else
        frame.library = name_or_null(library);
    name_frames(known, line, frame, text);
}

const struct frame_line *find_frame_line(struct frame_lines *known, pt_text text)
{
    known->pool.extra = sizeof(struct frame_line);
    const pt_name *pooled = pool_intern(&known->pool, text.data, text.length, NULL);
    struct frame_line *line = pool_extra(&known->pool, pooled);
    if (PT_UNLIKELY(!line->text)) {
        line->text = pooled;
        parse_line(known, line, text);
    }
    return line->count ? line : NULL;
}

const struct frame_line *as_inlined(struct frame_lines *known, const struct frame_line *line)
{
    pt_buffer text = {0};
    pt_text bare = pt_name_text(line->text);
    cut_library(&bare);
    pt_put(&text, bare);
    pt_put_string(&text, " (inlined)");
    line = find_frame_line(known, pt_buffer_text(&text));
    free(text.data);
    return line;
}

void frame_lines_release(struct frame_lines *known)
{
    pool_release(&known->pool);
    arena_release(&known->frames);
}
