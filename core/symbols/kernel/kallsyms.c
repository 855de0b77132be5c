/* Parses lines of "address type name [module]". A symbol ends where the next one starts. */
#include "symbols/kernel/kallsyms.h"

#include "base/scan.h"
#include "base/text.h"
#include "symbols/lines.h"

#include <stdlib.h>

enum { PAGE = 4096 };

static const char NOT_A_SYMBOL[] = "expected \"address type name\", as in /proc/kallsyms";

struct parser {
    struct kallsyms *kallsyms;
    size_t lines;
};

/* One more than the value of each digit: a table, as their mix defeats branch prediction. */
static const uint8_t HEX_DIGITS[256] = {
    ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['a'] = 11,
    12,        13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16,
};

static void skip(pt_text *text, size_t count)
{
    text->data += count;
    text->length -= count;
}

static bool skip_blanks(pt_text *text)
{
    size_t length = text->length;
    while (text->length && (*text->data == ' ' || *text->data == '\t'))
        skip(text, 1);
    return text->length < length;
}

/* Without the privilege to see addresses, old kernels print "(null)". */
static bool take_address(pt_text *line, uint64_t *address)
{
    size_t digits = 0, most = PT_MIN(line->length, 16);
    uint64_t value = 0;
    for (; digits < most && HEX_DIGITS[(uint8_t)line->data[digits]]; digits++)
        value = value << 4 | (HEX_DIGITS[(uint8_t)line->data[digits]] - 1U);
    if (!digits && line->length > 6 && memcmp(line->data, "(null)", 6) == 0)
        digits = 6;
    *address = value;
    skip(line, digits);
    return digits;
}

/* Cuts "[module]" off the end of the line, if it is there. */
static pt_text take_module(pt_text *line)
{
    const char *open =
        line->data[line->length - 1] == ']' ? memrchr(line->data, '[', line->length) : NULL;
    if (!open || open == line->data)
        return (pt_text){0};
    pt_text module = {open, (size_t)(line->data + line->length - open)};
    line->length -= module.length;
    while (line->data[line->length - 1] == ' ' || line->data[line->length - 1] == '\t')
        line->length--;
    return module;
}

/* A module's symbols are listed together. */
static struct module *current_module(struct kallsyms *kallsyms, pt_text name)
{
    size_t count = kallsyms->modules.count;
    const pt_name *last = count ? kallsyms->modules.items[count - 1].name : NULL;
    if (!last || !same_text(pt_name_text(last), name))
        *PT_PUSH(kallsyms->modules) = (struct module){pt_intern(name), UINT64_MAX};
    return &kallsyms->modules.items[kallsyms->modules.count - 1];
}

static void add_symbol(struct kallsyms *kallsyms, uint64_t address, char type, pt_text name)
{
    struct symbol symbol = {.start = address, .size = UINT32_MAX, .open_ended = true};
    symbol.code = type == 't' || type == 'T' || type == 'w' || type == 'W';
    pt_text module_name = take_module(&name);
    if (module_name.length) {
        struct module *module = current_module(kallsyms, module_name);
        if (type == 't' || type == 'T')
            module->text = PT_MIN(module->text, address);
        symbol.module = (uint16_t)kallsyms->modules.count;
    }
    symbol.name = memcpy(arena_alloc(&kallsyms->names, name.length + 1), name.data, name.length);
    table_add(&kallsyms->table, symbol);
}

static const char *parse_line(void *state, pt_text line)
{
    struct parser *parser = state;
    uint64_t address;
    if (!take_address(&line, &address) || !skip_blanks(&line) || !line.length)
        return NOT_A_SYMBOL;
    char type = *line.data;
    skip(&line, 1);
    if (line.length && !skip_blanks(&line))
        return NOT_A_SYMBOL;
    if (parser->kallsyms->modules.count == UINT16_MAX)
        return "more than 65535 modules";
    parser->lines++;
    bool absolute = type == 'a' || type == 'A';
    if (address && !absolute && line.length && *line.data != '$')
        add_symbol(parser->kallsyms, address, type, line);
    return NULL;
}

/* What follows the last symbol of the kernel, or of a module, is not part of it for long. */
static void bound_last_symbols(struct table *table)
{
    for (size_t i = 0; i < table->symbols.count; i++) {
        struct symbol *symbol = &table->symbols.items[i];
        if (i + 1 == table->symbols.count || symbol[1].module != symbol->module)
            symbol->size = PAGE + (uint32_t)(-symbol->start % PAGE);
    }
}

bool kallsyms_read(struct kallsyms *kallsyms, const char *path, struct error *error)
{
    struct parser parser = {kallsyms};
    if (!read_lines(path, parse_line, &parser, error))
        return false;
    table_sort(&kallsyms->table);
    bound_last_symbols(&kallsyms->table);
    return parser.lines || fail(error, "%s: holds no symbols", path);
}

void kallsyms_parse(struct kallsyms *kallsyms, pt_text text)
{
    struct parser parser = {kallsyms};
    for (pt_text line; text_split(&text, '\n', &line);)
        parse_line(&parser, line);
    table_sort(&kallsyms->table);
    bound_last_symbols(&kallsyms->table);
}

void kallsyms_release(struct kallsyms *kallsyms)
{
    table_release(&kallsyms->table);
    arena_release(&kallsyms->names);
    free(kallsyms->modules.items);
    *kallsyms = (struct kallsyms){0};
}
