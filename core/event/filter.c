/* Matches events against a parsed filter. */
#include "event/filter_term.h"

#include "base/text.h"

#include <fnmatch.h>
#include <ptrace/task.h>
#include <stdlib.h>

static bool number_matches(const struct term *term, const pt_event *event)
{
    const pt_field *field = term->field;
    int64_t value = field ? pt_int(event, field) : event->cpu;
    bool unknown = field ? !field->c_type && field->is_signed && value == PT_UNKNOWN : value < 0;
    if (unknown)
        return false;
    bool equal = value == term->number;
    bool less = !field || field->is_signed ? value < term->number
                                           : (uint64_t)value < (uint64_t)term->number;
    switch (term->relation) {
    case IS_EQUAL:
        return equal;
    case IS_UNEQUAL:
        return !equal;
    case IS_LESS:
        return less;
    case IS_AT_MOST:
        return less || equal;
    case IS_GREATER:
        return !less && !equal;
    case IS_AT_LEAST:
        return !less;
    default:
        return value & term->number;
    }
}

static pt_text string_of(const pt_field *field, const pt_event *event)
{
    if (!field)
        return event->task->comm ? pt_name_text(event->task->comm) : pt_text_of("");
    if (field->kind != PT_FIELD_ARRAY)
        return pt_string(event, field);
    pt_text bytes = pt_bytes(event, field);
    return bytes.length ? text_until_nul(bytes.data, bytes.length) : bytes;
}

static bool string_matches(const struct filter *filter, const struct term *term,
                           const pt_event *event)
{
    pt_text text = string_of(term->field, event);
    if (term->relation == IS_LIKE) {
        filter->scratch->length = 0;
        pt_put(filter->scratch, text);
        return fnmatch(term->string->data, pt_buffer_string(filter->scratch), 0) == 0;
    }
    bool equal = text.length == term->string->length &&
                 (!text.length || memcmp(text.data, term->string->data, text.length) == 0);
    return equal == (term->relation == IS_EQUAL);
}

static bool term_matches(const struct filter *filter, const struct term *term,
                         const pt_event *event)
{
    if (term->kind == TERM_NUMBER)
        return number_matches(term, event) != term->negated;
    if (term->kind == TERM_STRING)
        return string_matches(filter, term, event) != term->negated;
    bool decisive = term->kind == TERM_ANY;
    for (const struct term *part = term->first; part; part = part->next)
        if (term_matches(filter, part, event) == decisive)
            return decisive != term->negated;
    return decisive == term->negated;
}

bool filter_matches(const struct filter *filter, const pt_event *event)
{
    return term_matches(filter, filter->root, event);
}

static bool is_known(const pt_field *field, const char *const *known)
{
    while (field && *known && strcmp(*known, field->name) != 0)
        known++;
    return field && *known;
}

static bool term_may_give(const struct filter *filter, const struct term *term,
                          const pt_event *event, const char *const *known, bool outcome)
{
    if (term->kind == TERM_NUMBER || term->kind == TERM_STRING)
        return !is_known(term->field, known) || term_matches(filter, term, event) == outcome;
    outcome ^= term->negated;
    bool one_is_enough = outcome == (term->kind == TERM_ANY);
    for (const struct term *part = term->first; part; part = part->next)
        if (term_may_give(filter, part, event, known, outcome) == one_is_enough)
            return one_is_enough;
    return !one_is_enough;
}

bool filter_may_match(const struct filter *filter, const pt_event *event, const char *const *known)
{
    return term_may_give(filter, filter->root, event, known, true);
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    free(filter->scratch->data);
    arena_release(&filter->arena);
    free(filter);
}
