/* Checks a format file's lines, and has libtraceevent parse a clean copy of them. */
#include "event/format.h"

#include "base/scan.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_FIELDS = 1024, MAX_DECLARATION = 512, MAX_DIGITS = 6 };

static bool take_label(pt_text *text, const char *label)
{
    *text = text_trim(*text);
    if (!take_prefix(text, label))
        return false;
    *text = text_trim(*text);
    return true;
}

bool format_line(pt_text format, const char *label, pt_text *value)
{
    while (text_split(&format, '\n', value))
        if (take_label(value, label))
            return true;
    return false;
}

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Past the group that starts at `at`, and any nested in it; NULL if it is not closed. */
static const char *skip_group(const char *at, const char *end, char close)
{
    char open = *at;
    for (int depth = 0; at < end; at++) {
        depth += (*at == open) - (*at == close);
        if (!depth)
            return at + 1;
    }
    return NULL;
}

/* Copies a bracketed length if it is one word or number. The field's size tells the rest. */
static void put_length(pt_buffer *out, const char *open, const char *end)
{
    const char *at = open + 1;
    while (is_word_char(*at))
        at++;
    pt_put(out, at + 1 == end ? (pt_text){open, (size_t)(end - open)} : pt_text_of("[]"));
}

/* Copies the words and stars of a declaration and its first length, leaving out attributes. */
static bool put_declaration(pt_buffer *out, pt_text text)
{
    const char *end = text.data + text.length;
    bool dynamic = take_label(&(pt_text){text.data, text.length}, "__data_loc") ||
                   take_label(&(pt_text){text.data, text.length}, "__rel_loc");
    unsigned words = 0, words_before_length = 0;
    bool named = false;
    for (const char *at = text.data, *next; at < end; at = next) {
        next = at + 1;
        if (*at == '(' || *at == '[') {
            next = skip_group(at, end, *at == '(' ? ')' : ']');
            if (!next || (*at == '[' && (words < 2 || !(named || dynamic))))
                return false;
            if (*at == '[' && !words_before_length) {
                put_length(out, at, next);
                words_before_length = words;
            }
        } else if (is_word_char(*at)) {
            while (next < end && is_word_char(*next))
                next++;
            pt_text word = {at, (size_t)(next - at)};
            if (text_equals(word, "__attribute__"))
                continue;
            pt_put_string(out, words++ ? " " : "");
            pt_put(out, word);
            named = true;
        } else if (*at == '*' && words && !words_before_length) {
            pt_put_string(out, " *");
            named = false;
        } else if (*at != ' ' && *at != '.') {
            return false;
        }
    }
    return named && words >= 2 && (!words_before_length || words == words_before_length + dynamic);
}

/* Copies the next "label:number;" of a field's line. */
static bool put_property(pt_buffer *out, pt_text *line, const char *label)
{
    pt_text number;
    if (!text_split(line, ';', &number) || !take_label(&number, label) || !number.length ||
        number.length > MAX_DIGITS)
        return false;
    for (size_t i = 0; i < number.length; i++)
        if (!isdigit((unsigned char)number.data[i]))
            return false;
    pt_put_format(out, "\t%s%.*s;", label, (int)number.length, number.data);
    return true;
}

static bool put_field(pt_buffer *out, pt_text line)
{
    pt_text declaration;
    if (!text_split(&line, ';', &declaration) || declaration.length > MAX_DECLARATION)
        return false;
    pt_put_string(out, "\tfield:");
    if (!put_declaration(out, declaration))
        return false;
    pt_put_char(out, ';');
    if (!put_property(out, &line, "offset:") || !put_property(out, &line, "size:"))
        return false;
    if (text_trim(line).length && !put_property(out, &line, "signed:"))
        return false;
    pt_put_char(out, '\n');
    return true;
}

static bool put_fields(pt_buffer *out, pt_text format, struct error *error)
{
    size_t count = 0;
    pt_text line;
    for (size_t number = 1; text_split(&format, '\n', &line); number++) {
        if (take_label(&line, "print fmt:"))
            break;
        if (!line.length || take_label(&line, "name:") || take_label(&line, "ID:") ||
            take_label(&line, "format:"))
            continue;
        if (++count > MAX_FIELDS)
            return fail(error, "it has more than %d fields", MAX_FIELDS);
        if (!(take_label(&line, "field:") || take_label(&line, "field special:")) ||
            !put_field(out, line))
            return fail(error, "line %zu is not 'field:TYPE NAME; offset:N; size:N;'", number);
    }
    return true;
}

static struct tep_handle *new_handle(struct kernel_abi abi)
{
    tep_set_loglevel(TEP_LOG_NONE);
    struct tep_handle *tep = tep_alloc();
    tep_set_long_size(tep, abi.long_size);
    tep_set_file_bigendian(tep, abi.big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    return tep;
}

struct tep_event *format_parse(const struct tracepoint *tracepoint, struct error *error)
{
    struct tep_event *event = NULL;
    pt_buffer text = {0};
    /* With no common fields before the empty line, the library keeps them all in one list. */
    pt_put_string(&text, "name: event\nID: 1\nformat:\n\n");
    if (put_fields(&text, tracepoint->format, error)) {
        pt_put_string(&text, "\nprint fmt: \"\"\n");
        struct tep_handle *tep = new_handle(tracepoints_abi(tracepoint->set));
        if (tep_parse_format(tep, &event, pt_buffer_string(&text), text.length, "system") != 0) {
            error_set(error, STATUS_FAILED, "libtraceevent cannot parse it");
            tep_free(tep);
            event = NULL;
        }
    }
    free(text.data);
    return event;
}
