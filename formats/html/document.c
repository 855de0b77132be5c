/* Fills in page.html, at the comments that mark where the style, the script and the data go. */
#include "html/document.h"

#include "base/embedded.h"
#include "base/text.h"

#define FOLDER "formats/html/page/"

static const char STYLE[] = "<!-- style -->", SCRIPT[] = "<!-- script -->",
                  DATA[] = "<!-- data -->";

static const char *template(void)
{
    return find_embedded(FOLDER "page.html")->data;
}

/* Returns what follows the mark. */
static const char *put_until(pt_buffer *out, const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    pt_put(out, (pt_text){text, (size_t)(found - text)});
    return found + strlen(mark);
}

/* The modules become one, so their imports of each other, a line each, are dropped. */
static void put_sources(pt_buffer *out, const char *start, const char *suffix, const char *end)
{
    pt_put_string(out, start);
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!starts_with(file->path, FOLDER) || !ends_with(file->path, suffix))
            continue;
        pt_text line;
        for (pt_text rest = embedded_text(file); text_split(&rest, '\n', &line);) {
            if (starts_with(line.data, "import "))
                continue;
            pt_put(out, line);
            pt_put_char(out, '\n');
        }
    }
    pt_put_string(out, end);
}

void put_page_start(pt_buffer *out)
{
    const char *rest = put_until(out, template(), STYLE);
    put_sources(out, "<style>\n", ".css", "</style>");
    rest = put_until(out, rest, SCRIPT);
    put_sources(out, "<script type=\"module\">\n", ".js", "</script>");
    put_until(out, rest, DATA);
}

void put_page_end(pt_buffer *out)
{
    pt_put_string(out, strstr(template(), DATA) + strlen(DATA));
}

void put_block_start(pt_buffer *out, const char *role)
{
    pt_put_format(out, "<script type=\"application/json\" data-role=\"%s\">", role);
}

void put_block_end(pt_buffer *out)
{
    pt_put_string(out, "</script>\n");
}

void put_block_string(pt_buffer *out, pt_text text)
{
    const pt_text less_than = pt_text_of("\\u003c");
    size_t start = out->length, extra = 0;
    pt_put_json(out, text);
    for (size_t i = start; i < out->length; i++)
        extra += out->data[i] == '<' ? less_than.length - 1 : 0;
    char *from = pt_reserve(out, extra), *to = from + extra;
    out->length += extra;
    while (from < to) {
        if (*--from == '<')
            to = memcpy(to - less_than.length, less_than.data, less_than.length);
        else
            *--to = *from;
    }
}
