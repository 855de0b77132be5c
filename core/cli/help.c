#include "cli/help.h"

#include "base/output.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

enum { TEXT_COLUMN = 26, LINE_WIDTH = 100 };

static void put_wrapped(pt_buffer *out, const char *text, size_t column)
{
    pt_text word;
    for (pt_text rest = pt_text_of(text); text_split(&rest, ' ', &word);) {
        if (column >= TEXT_COLUMN && column + word.length >= LINE_WIDTH) {
            pt_put_char(out, '\n');
            column = 0;
        }
        size_t spaces = column < TEXT_COLUMN ? TEXT_COLUMN - column : 1;
        pt_put_repeated(out, ' ', spaces);
        pt_put_printable(out, word);
        column += spaces + word.length;
    }
}

void put_entry(pt_buffer *out, const char *name, const char *text)
{
    size_t column = 2 + strlen(name);
    pt_put_format(out, "  %s", name);
    if (text && *text && column + 2 > TEXT_COLUMN) {
        pt_put_char(out, '\n');
        column = 0;
    }
    if (text && *text)
        put_wrapped(out, text, column);
    pt_put_char(out, '\n');
}

static void put_value_name(pt_buffer *out, const pt_option *option)
{
    static const char *const by_kind[] = {[PT_OPTION_TEXT] = "TEXT",
                                          [PT_OPTION_INT] = "N",
                                          [PT_OPTION_REAL] = "X",
                                          [PT_OPTION_DURATION] = "TIME"};
    if (option->value_name)
        pt_put_string(out, option->value_name);
    else if (option->positional)
        for (const char *c = option->name; *c; c++)
            pt_put_char(out, (char)toupper((unsigned char)*c));
    else
        pt_put_string(out, option->choices ? option->choices : by_kind[option->kind]);
}

static void put_option(pt_buffer *out, const pt_option *option)
{
    pt_buffer name = {0}, text = {0};
    if (!option->positional && option->letter)
        pt_put_format(&name, "-%c, ", option->letter);
    if (!option->positional)
        pt_put_format(&name, "--%s%s", option->name, option->kind == PT_OPTION_FLAG ? "" : " ");
    if (option->kind != PT_OPTION_FLAG)
        put_value_name(&name, option);
    pt_put_string(&text, option->help ? option->help : "");
    if (option->choices && option->value_name)
        pt_put_format(&text, ": %s", option->choices);
    if (option->preset && option->kind != PT_OPTION_FLAG)
        pt_put_format(&text, "%s(default: %s)", text.length ? " " : "", option->preset);
    put_entry(out, pt_buffer_string(&name), pt_buffer_string(&text));
    free(name.data);
    free(text.data);
}

void put_options(pt_buffer *out, const char *heading, const pt_option *options)
{
    if (options && options->name)
        pt_put_format(out, "\n%s:\n", heading);
    for (const pt_option *option = options; option && option->name; option++)
        put_option(out, option);
}

static void put_indented(pt_buffer *out, const char *text, const char *indent)
{
    pt_text line;
    for (pt_text rest = pt_text_of(text); rest.length && text_split(&rest, '\n', &line);) {
        pt_put_string(out, line.length ? indent : "");
        pt_put_printable(out, line);
        pt_put_char(out, '\n');
    }
}

void put_description(pt_buffer *out, const char *command, const char *operands,
                     const pt_plugin *about)
{
    pt_put_format(out, "Usage: ptrace %s", command);
    for (const pt_option *option = about->options; option && option->name; option++) {
        if (!option->positional)
            continue;
        pt_put_string(out, option->required ? " " : " [");
        put_value_name(out, option);
        pt_put_string(out, option->required ? "" : "]");
    }
    pt_put_format(out, " [OPTION...]%s%s\n", *operands ? " " : "", operands);
    const char *paragraphs[] = {about->summary, about->help};
    for (size_t i = 0; i < PT_COUNT(paragraphs); i++) {
        if (paragraphs[i]) {
            pt_put_char(out, '\n');
            put_indented(out, paragraphs[i], "");
        }
    }
    pt_put_string(out, "\nExample:\n");
    if (about->example)
        put_indented(out, about->example, "  ");
    else
        pt_put_format(out, "  ptrace %s -i perf.data\n", command);
    put_options(out, "Options", about->options);
}

void print_help(pt_buffer *text)
{
    write_fully(STDOUT_FILENO, text->data, text->length);
    free(text->data);
}
