#include "base/lines.h"

#include "base/scan.h"

#include <stdlib.h>

enum { STEP = 1 << 20, LARGEST_FOLIO = 2 << 20, QUOTED = 60, ESCAPE_LENGTH = 4 };

struct lines lines_of_head(pt_text head)
{
    /* The head of a mapped file is all of it, so no search may go further than it must. */
    if (!text_find(head, "\n") && text_find(head, "\r"))
        return (struct lines){.rest = {head.data, 0}};
    const char *end =
        head.length >= TEXT_HEAD_SIZE ? memrchr(head.data, '\n', TEXT_HEAD_SIZE) : NULL;
    return (struct lines){.rest = end ? text_before(head, end) : head};
}

/* False if there is no more to add to `rest`. */
static bool extend(struct lines *lines)
{
    struct input *input = lines->input;
    size_t had = lines->rest.length, done = lines->window - had;
    if (!input)
        return false;
    /* A fault maps its whole folio, and so brings back some of what was released before. */
    size_t behind = PT_MIN(input->position, LARGEST_FOLIO);
    if (input->map)
        release_mapped(input->map + input->position - behind, behind + done);
    input_skip(input, done);
    struct cursor more = input_peek(input, had + 1);
    lines->window = PT_MIN(more.left, had + STEP);
    lines->rest = (pt_text){(const char *)more.at, lines->window};
    return lines->window > had;
}

static const char *find_line_end(struct lines *lines)
{
    size_t searched = 0;
    do {
        pt_text rest = lines->rest;
        const char *end = rest.length > searched
                              ? memchr(rest.data + searched, '\n', rest.length - searched)
                              : NULL;
        if (end)
            return end;
        searched = rest.length;
    } while (searched <= MAX_LINE && extend(lines));
    return lines->rest.length ? text_end(lines->rest) : NULL;
}

bool next_line(struct lines *lines, pt_text *line)
{
    const char *end = find_line_end(lines);
    if (!end)
        return false;
    lines->number++;
    *line = text_before(lines->rest, end);
    lines->too_long = line->length > MAX_LINE;
    lines->rest = text_from(lines->rest, end + (end < text_end(lines->rest)));
    take_prefix(line, "\xef\xbb\xbf");
    *line = without_trailing_blanks(*line);
    return !lines->too_long;
}

bool bad_line(const struct lines *lines, pt_text line, const char *cause, struct error *damage)
{
    pt_buffer quoted = {0};
    line = without_leading_blanks(line);
    pt_put_printable(&quoted, (pt_text){line.data, PT_MIN(line.length, QUOTED)});
    error_set(damage, STATUS_DAMAGED, "damaged at line %llu, which %s: \"%s%s\"",
              (unsigned long long)lines->number, cause, pt_buffer_string(&quoted),
              line.length > QUOTED ? "..." : "");
    free(quoted.data);
    return false;
}

void check_end_of_lines(const struct lines *lines, struct error *damage)
{
    unsigned long long number = lines->number;
    if (mapped_file_shrank()) {
        damage->status = STATUS_OK; /* the zeros that were read instead are not the cause */
        error_set(damage, STATUS_DAMAGED, "damaged at line %llu: the file shrank while it was read",
                  number);
        return;
    }
    if (lines->too_long)
        error_set(damage, STATUS_DAMAGED,
                  "damaged at line %llu, which is longer than the limit of %d MiB", number,
                  MAX_LINE >> 20);
    else if (lines->input && lines->input->failure)
        error_set(damage, STATUS_DAMAGED, "unreadable after line %llu: %s", number,
                  strerror(lines->input->failure));
}

static void put_decoded(pt_buffer *out, pt_text text)
{
    for (size_t i = 0; i < text.length; i++) {
        pt_text digits = {text.data + i, PT_MIN(text.length - i, ESCAPE_LENGTH)};
        uint64_t byte;
        bool escape = take_prefix(&digits, "\\x") && digits.length == 2 && is_hex(digits, &byte);
        pt_put_char(out, (char)(escape ? (int)byte : text.data[i]));
        i += escape ? ESCAPE_LENGTH - 1 : 0;
    }
}

void put_original(pt_buffer *out, pt_text text)
{
    if (!memchr(text.data, '\\', text.length)) {
        pt_put(out, text);
        return;
    }
    pt_buffer decoded = {0}, again = {0};
    put_decoded(&decoded, text);
    pt_put_printable(&again, pt_buffer_text(&decoded));
    pt_put(out, same_text(pt_buffer_text(&again), text) ? pt_buffer_text(&decoded) : text);
    free(decoded.data);
    free(again.data);
}

const pt_name *intern_original(pt_text text)
{
    pt_buffer bytes = {0};
    put_original(&bytes, text);
    const pt_name *name = pt_intern(pt_buffer_text(&bytes));
    free(bytes.data);
    return name;
}
