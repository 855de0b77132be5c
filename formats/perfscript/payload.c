#include "perfscript/payload.h"

#include "base/intern.h"
#include "base/lines.h"
#include "base/scan.h"
#include "base/text.h"
#include "event/task_state.h"

#include <ctype.h>
#include <stdlib.h>

/*
 * Events whose first payload must not mislead, as a task's name can look like a field; and the
 * short forms that perf prints where libtraceevent's plugins are installed.
 */
static const struct {
    const char *event, *form;
} KNOWN[] = {
    {"sched:sched_switch", "prev_comm={prev_comm} prev_pid={prev_pid} prev_prio={prev_prio}"
                           " prev_state={prev_state} ==> next_comm={next_comm}"
                           " next_pid={next_pid} next_prio={next_prio}"},
    {"sched:sched_switch", "{prev_comm}:{prev_pid} [{prev_prio}] {prev_state} ==> "
                           "{next_comm}:{next_pid} [{next_prio}"},
    {"sched:sched_wak", "comm={comm} pid={pid} prio={prio} success={success}"
                        " target_cpu={target_cpu}"},
    {"sched:sched_wak", "comm={comm} pid={pid} prio={prio} target_cpu={target_cpu}"},
    {"sched:sched_wak", "{comm}:{pid} [{prio} CPU:{target_cpu}"},
};

/* The length of the number that starts the text; zero if there is none. */
static size_t read_number(pt_text text, enum spelling spelling, uint64_t *value)
{
    pt_text rest = text;
    *value = 0;
    if (take_prefix(&rest, "(nil)") || take_prefix(&rest, "(null)"))
        return text.length - rest.length;
    bool negative = take_prefix(&rest, "-");
    bool hex = take_prefix(&rest, "0x") || spelling == SPELLED_HEX;
    pt_text digits = {rest.data, 0};
    while (digits.length < rest.length && isalnum((unsigned char)rest.data[digits.length]))
        digits.length++;
    if (!(hex ? is_hex(digits, value) : is_decimal(digits, value)))
        return 0;
    *value = negative ? -*value : *value;
    return (size_t)(text_end(digits) - text.data);
}

static bool is_name_of_text(const char *name)
{
    return ends_with(name, "comm") || ends_with(name, "name") || ends_with(name, "path");
}

/* A number may have a unit after it. The kernel prints a pointer as sixteen digits. */
static enum spelling spelling_of(const char *name, pt_text value)
{
    pt_text word = cut_word(&value);
    uint64_t number;
    take_suffix(&word, ",");
    if (strcmp(name, "prev_state") == 0)
        return SPELLED_STATE;
    if (is_name_of_text(name) || !word.length)
        return SPELLED_TEXT;
    bool pointer = word.length == 16 && (word.data[0] == '0' || !is_decimal(word, &number));
    enum spelling spelling =
        pointer || has_prefix(word, "0x") || word.data[0] == '(' ? SPELLED_HEX : SPELLED_DECIMAL;
    return read_number(word, spelling, &number) == word.length ? spelling : SPELLED_TEXT;
}

static void add_field(struct pattern *pattern, pt_text before, pt_text name, pt_text value)
{
    static const pt_field_kind kinds[] = {PT_FIELD_CHARS, PT_FIELD_INT, PT_FIELD_ADDRESS,
                                          PT_FIELD_INT};
    const char *label = pt_intern(name)->data;
    enum spelling spelling = spelling_of(label, value);
    /* Reports read these two as the numbers that were recorded, which the text has lost. */
    if (spelling == SPELLED_TEXT &&
        (text_equals(name, "call_site") || text_equals(name, "gfp_flags")))
        label = intern_format("%s_name", label);
    pattern->slots[pattern->count] = (struct slot){pt_intern(before), spelling};
    pattern->fields[pattern->count] = (pt_field){
        .name = label,
        .offset = (uint32_t)(pattern->count * sizeof(uint64_t)),
        .size = sizeof(uint64_t),
        .element_size = spelling == SPELLED_TEXT,
        .kind = kinds[spelling],
        .place = spelling == SPELLED_TEXT ? PT_PLACE_DYNAMIC : PT_PLACE_INLINE,
        .is_signed = kinds[spelling] == PT_FIELD_INT,
    };
    pattern->count++;
}

static bool adopt_form(struct pattern *pattern, const char *form, pt_text text)
{
    pt_text rest = pt_text_of(form), before, name;
    while (text_split(&rest, '{', &before) && text_split(&rest, '}', &name))
        add_field(pattern, before, name, pt_text_of("0"));
    pt_buffer trial = {0};
    pattern->exact = build_payload(pattern, text, &trial);
    pattern->count = pattern->exact ? pattern->count : 0;
    free(trial.data);
    return pattern->exact;
}

/* The name in "name=value"; empty for any other word. */
static pt_text name_in(pt_text word)
{
    size_t length = 0;
    while (length < word.length &&
           (isalnum((unsigned char)word.data[length]) || word.data[length] == '_'))
        length++;
    bool named = length < word.length && word.data[length] == '=' && !is_digit(word.data[0]);
    return (pt_text){word.data, named ? length : 0};
}

/* A probe's fields follow its address, which is in parentheses. */
static void learn_pairs(struct pattern *pattern, pt_text text)
{
    pt_text rest = text;
    if (has_prefix(text, "("))
        add_field(pattern, pt_text_of(""), pt_text_of("location"), pt_text_of(""));
    else if (!name_in(text).length)
        return;
    for (pt_text word; pattern->count < MAX_PAYLOAD_FIELDS && (word = cut_word(&rest)).length;) {
        pt_text name = name_in(word);
        if (!name.length)
            continue;
        pt_text value = text_from(word, text_end(name) + 1);
        const char *start = word.data - (word.data > text.data);
        add_field(pattern, text_before(text_from(text, start), value.data), name, value);
    }
}

struct pattern *learn_pattern(struct event_type *type, pt_text text)
{
    struct pattern *pattern = pt_alloc(1, sizeof *pattern);
    for (size_t i = 0; i < PT_COUNT(KNOWN) && !pattern->count; i++)
        if (starts_with(type->public.name, KNOWN[i].event))
            adopt_form(pattern, KNOWN[i].form, text);
    if (!pattern->count)
        learn_pairs(pattern, text);
    if (!pattern->count)
        add_field(pattern, pt_text_of(""), pt_text_of("text"), pt_text_of(""));
    type->public.fields = pattern->fields;
    type->public.field_count = pattern->count;
    type->min_payload = (uint32_t)(pattern->count * sizeof(uint64_t));
    type->printed = true;
    return pattern;
}

/* Whether a slot's number starts the text, and the next slot comes straight after it. */
static bool fits_snugly(const struct pattern *pattern, size_t index, pt_text text)
{
    uint64_t ignored;
    if (pattern->slots[index].spelling == SPELLED_TEXT || index + 1 == pattern->count)
        return true;
    size_t length = read_number(text, pattern->slots[index].spelling, &ignored);
    return length &&
           has_prefix(text_from(text, text.data + length), pattern->slots[index + 1].before->data);
}

/* Where a slot's leading text is, or NULL. A string before it may hold the like of that. */
static const char *find_slot(const struct pattern *pattern, size_t index, pt_text text)
{
    const pt_name *before = pattern->slots[index].before;
    if (has_prefix(text, before->data) && !index)
        return text.data;
    const char *first = index ? text_find(text, before->data) : NULL;
    if (!first || pattern->slots[index - 1].spelling != SPELLED_TEXT)
        return first;
    for (const char *at = first; at; at = text_find(text_from(text, at + 1), before->data))
        if (fits_snugly(pattern, index, text_from(text, at + before->length)))
            return at;
    return first;
}

static bool store_value(const struct pattern *pattern, size_t index, pt_text value,
                        pt_buffer *payload)
{
    enum spelling spelling = pattern->slots[index].spelling;
    uint64_t word = 0;
    bool sound = value.data != NULL;
    if (sound && spelling == SPELLED_TEXT)
        word = value.length << 16 | (size_t)(value.data - payload->data);
    else if (sound)
        sound = (spelling == SPELLED_STATE && task_state_encode(value, &word)) ||
                read_number(value, spelling, &word);
    if (!sound)
        word = pattern->fields[index].is_signed ? (uint64_t)PT_UNKNOWN : 0;
    memcpy(payload->data + pattern->fields[index].offset, &word, sizeof word);
    return sound;
}

bool build_payload(const struct pattern *pattern, pt_text text, pt_buffer *payload)
{
    size_t words = pattern->count * sizeof(uint64_t);
    payload->length = 0;
    pt_put_repeated(payload, '\0', words);
    put_original(payload, (pt_text){text.data, PT_MIN(text.length, MAX_PAYLOAD_TEXT)});
    pt_text rest = {payload->data + words, payload->length - words};
    pt_text values[MAX_PAYLOAD_FIELDS], *last = NULL;
    for (size_t i = 0; i < pattern->count; i++) {
        const char *at = find_slot(pattern, i, rest);
        values[i] = (pt_text){0};
        if (!at)
            continue;
        if (last)
            *last = text_before(*last, at);
        last = &values[i];
        *last = rest = text_from(rest, at + pattern->slots[i].before->length);
    }
    bool sound = text.length <= MAX_PAYLOAD_TEXT;
    for (size_t i = 0; i < pattern->count; i++)
        sound &= store_value(pattern, i, values[i], payload);
    return sound;
}
