/*
 * A command may hold spaces and digits, so a heading is read outwards from its time or its event.
 * Where two numbers could be confused, perf's column widths tell them apart.
 */
#include "perfscript/heading.h"

#include "base/scan.h"
#include "base/text.h"

#include <ptrace/input.h>

enum { PERIOD_WIDTH = 10, ADDRESS_WIDTH = 16, FEWEST_DECIMALS = 6, MOST_DECIMALS = 9 };

enum { COMM_WIDTH = 16, MOST_BREAKS = 3 * COMM_WIDTH };

/* Whether the column of commands, which is right-aligned, ends on the next line. */
static bool breaks_in_column(pt_text line, pt_text next)
{
    if (line.length + 1 >= COMM_WIDTH || !has_prefix(line, " ") || text_find(line, ":"))
        return false;
    size_t left = COMM_WIDTH - line.length - 1;
    return next.length > left && next.data[left] == ' ' && !is_blank(next.data[0]) &&
           !is_blank(next.data[left - 1]);
}

/* No scheduler event ends with a name. */
static bool breaks_in_field(pt_text line)
{
    size_t length = PT_MIN(line.length, sizeof "comm=" + COMM_WIDTH);
    const char *equals = memrchr(text_end(line) - length, '=', length);
    return equals && has_suffix(text_before(line, equals), "comm") && text_find(line, " sched:");
}

pt_text mend_heading(struct lines *lines, pt_text line, pt_buffer *joined)
{
    for (int breaks = 0;
         breaks < MOST_BREAKS && (breaks_in_column(line, lines->rest) || breaks_in_field(line));
         breaks++) {
        if (!breaks) {
            joined->length = 0;
            pt_put(joined, line);
        }
        if (!next_line(lines, &line))
            return pt_buffer_text(joined);
        pt_put_char(joined, '\n');
        pt_put(joined, line);
        line = pt_buffer_text(joined);
    }
    return line;
}

static bool is_id(pt_text word, int32_t *id)
{
    uint64_t value;
    if (text_equals(word, "-1"))
        *id = -1;
    else if (is_decimal(word, &value) && value <= INT32_MAX)
        *id = (int32_t)value;
    else
        return false;
    return true;
}

static bool read_ids(pt_text word, struct heading *heading)
{
    const char *slash = memchr(word.data, '/', word.length);
    int32_t pid = -1, tid;
    if ((slash && !is_id(text_before(word, slash), &pid)) ||
        !is_id(slash ? text_from(word, slash + 1) : word, &tid))
        return false;
    heading->pid = pid;
    heading->tid = tid;
    heading->has |= PT_HAS_TID;
    return true;
}

static bool read_cpu(pt_text word, struct heading *heading)
{
    int32_t cpu = -1;
    if (!take_prefix(&word, "[") || !take_suffix(&word, "]") ||
        !(text_equals(word, "-01") || is_id(word, &cpu)) || cpu >= PT_MAX_CPUS)
        return false;
    heading->cpu = cpu;
    heading->has |= cpu < 0 ? 0 : PT_HAS_CPU;
    return true;
}

/* What -F +misc adds after the ids: where the sample was taken. */
static bool is_mode(pt_text word, pt_text before)
{
    pt_text previous = cut_last_word(&before);
    return word.length == 1 && word.data[0] && strchr("KUHGg", word.data[0]) && previous.length &&
           (has_suffix(previous, "]") || is_digit(previous.data[previous.length - 1]));
}

/* Reads "comm pid/tid [cpu]", from its end. */
static void read_context(pt_text text, struct heading *heading)
{
    *heading = (struct heading){.pid = -1, .tid = -1, .cpu = -1, .period = 1};
    pt_text before = text, word = cut_last_word(&before);
    if (is_mode(word, before)) {
        text = before;
        word = cut_last_word(&before);
    }
    if (read_cpu(word, heading)) {
        text = before;
        word = cut_last_word(&before);
    }
    if (read_ids(word, heading))
        text = before;
    heading->comm = without_leading_blanks(without_trailing_blanks(text));
}

static bool is_time(pt_text word, uint64_t *ns)
{
    const char *point = memchr(word.data, '.', word.length);
    if (!point)
        return false;
    pt_text decimals = text_from(word, point + 1);
    uint64_t seconds, fraction;
    if (decimals.length < FEWEST_DECIMALS || decimals.length > MOST_DECIMALS ||
        !is_decimal(text_before(word, point), &seconds) || !is_decimal(decimals, &fraction))
        return false;
    for (size_t i = decimals.length; i < MOST_DECIMALS; i++)
        fraction *= 10;
    return !__builtin_mul_overflow(seconds, 1000000000, ns) &&
           !__builtin_add_overflow(*ns, fraction, ns);
}

/* Reads "period event: rest". */
static void read_event(pt_text text, struct heading *heading)
{
    pt_text after = text, word = cut_word(&after);
    uint64_t period;
    if (is_decimal(word, &period)) {
        pt_text after_next = after, next = cut_word(&after_next);
        if (has_suffix(next, ":") || text.length - after.length <= ADDRESS_WIDTH) {
            heading->period = period;
            heading->has |= PT_HAS_PERIOD;
            text = after;
            word = next;
            after = after_next;
        }
    }
    if (!has_prefix(word, "PERF_RECORD_") && take_suffix(&word, ":")) {
        heading->event = word;
        text = after;
        take_prefix(&text, " ");
    }
    heading->rest = text;
}

/* The next colon that ends a word, or NULL. */
static const char *find_colon(pt_text line, const char *from)
{
    const char *end = text_end(line);
    while ((from = memchr(from, ':', (size_t)(end - from))) && from + 1 < end && !is_blank(from[1]))
        from++;
    return from;
}

bool parse_timed_heading(pt_text line, struct heading *heading)
{
    for (const char *colon = line.data; (colon = find_colon(line, colon)); colon++) {
        pt_text context = text_before(line, colon);
        uint64_t time;
        if (!is_time(cut_last_word(&context), &time))
            continue;
        read_context(context, heading);
        heading->time = time;
        heading->has |= PT_HAS_TIME;
        read_event(text_from(line, colon + 1), heading);
        return true;
    }
    return false;
}

/* Reads "comm pid/tid [cpu] period". */
static void read_untimed_context(pt_text text, struct heading *heading)
{
    pt_text before = text, word = cut_last_word(&before);
    uint64_t period;
    before = without_trailing_blanks(before);
    if (!is_decimal(word, &period) || text_end(word) - text_end(before) <= PERIOD_WIDTH) {
        read_context(text, heading);
        return;
    }
    read_context(before, heading);
    heading->period = period;
    heading->has |= PT_HAS_PERIOD;
}

bool parse_untimed_heading(pt_text line, struct heading *heading)
{
    for (const char *colon = line.data; (colon = find_colon(line, colon)); colon++) {
        pt_text context = text_before(line, colon), event = cut_last_word(&context);
        read_untimed_context(context, heading);
        if (!(heading->has & PT_HAS_TID) && colon + 1 < text_end(line))
            continue;
        heading->event = event;
        heading->rest = text_from(line, colon + 1);
        take_prefix(&heading->rest, " ");
        return event.length > 0;
    }
    read_untimed_context(line, heading);
    heading->rest = text_from(line, text_end(line));
    return heading->has & PT_HAS_TID;
}

/* The last address that fills a column of its own, or NULL. One before it is a data address. */
static const char *find_address(pt_text text)
{
    for (pt_text before = text, word; (word = cut_last_word(&before)).length;) {
        uint64_t address;
        if (is_hex(word, &address) &&
            text_end(word) - text_end(without_trailing_blanks(before)) >= ADDRESS_WIDTH)
            return word.data;
    }
    return NULL;
}

pt_text cut_location(pt_text *rest, bool after_payload)
{
    pt_text text = *rest, none = {text.data, 0};
    if (after_payload && !has_suffix(text, ")"))
        return none;
    const char *arrow = after_payload ? NULL : text_find(text, " => "); /* a branch's target */
    text = arrow ? text_before(text, arrow) : text;
    const char *start = find_address(text);
    pt_text location = start ? text_from(text, start) : text;
    if (after_payload && !(start && (text_find(location, " (/") || text_find(location, " (["))))
        return none;
    *rest = without_trailing_blanks(text_before(*rest, location.data));
    return location;
}
