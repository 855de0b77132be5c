/* The keys and the amount of a count: how they are written, and how an event gives them. */
#include "base/intern.h"
#include "base/text.h"
#include "event/print.h"
#include "host/count.h"

#include <stdlib.h>

static const char *const context_names[] = {
    [OPERAND_EVENT] = "event", [OPERAND_COMM] = "comm",     [OPERAND_PID] = "pid",
    [OPERAND_TID] = "tid",     [OPERAND_CPU] = "cpu",       [OPERAND_CGROUP] = "cgroup",
    [OPERAND_STACK] = "stack", [OPERAND_PERIOD] = "period",
};

static const char *const style_suffixes[] = {
    [AS_SYMBOL] = ".sym", [AS_HEX] = ".hex", [AS_SYSCALL] = ".syscall"};

static const char PAYLOAD_PREFIX[] = "args.";

static const char *cut_style(const char *text, enum style *style)
{
    for (enum style s = AS_SYMBOL; s < PT_COUNT(style_suffixes); s++) {
        if (ends_with(text, style_suffixes[s])) {
            *style = s;
            return pt_intern((pt_text){text, strlen(text) - strlen(style_suffixes[s])})->data;
        }
    }
    return text;
}

static bool parse_term(pt_run *run, pt_text text, struct count_term *term)
{
    *term = (struct count_term){.kind = OPERAND_FIELD};
    const char *name = term->column = cut_style(pt_intern(text_trim(text))->data, &term->style);
    for (enum operand_kind kind = OPERAND_EVENT; kind < PT_COUNT(context_names); kind++)
        if (strcmp(name, context_names[kind]) == 0)
            term->kind = kind;
    name += starts_with(name, PAYLOAD_PREFIX) ? strlen(PAYLOAD_PREFIX) : 0;
    const char *open = strchrnul(name, '[');
    term->field = pt_intern((pt_text){name, (size_t)(open - name)})->data;
    uint64_t element = 0;
    if (*open) {
        term->kind = OPERAND_ELEMENT;
        if (!ends_with(open, "]") ||
            !parse_uint(pt_intern((pt_text){open + 1, strlen(open) - 2})->data, &element))
            element = UINT64_MAX;
        term->element = (uint32_t)element;
    }
    if (!*term->field || element > UINT16_MAX)
        pt_fail_usage(run, "'%.*s' is no key or field; write one like comm, bytes_req or args[0]",
                      (int)text.length, text.data);
    return !pt_failed(run);
}

static bool parse_keys(struct count *count)
{
    pt_text item;
    for (pt_text rest = pt_text_of(count->spec.by); text_split(&rest, ',', &item);) {
        struct count_term term;
        if (!parse_term(count->run, item, &term))
            return false;
        for (size_t i = 0; i < count->key_count; i++)
            if (count->keys[i].column == term.column)
                pt_fail_usage(count->run, "'%s' is among the keys twice", term.column);
        if (count->key_count == PT_MAX_KEYS)
            pt_fail_usage(count->run, "a count has at most %d keys", PT_MAX_KEYS);
        if (pt_failed(count->run))
            return false;
        count->keys[count->key_count++] = term;
    }
    return true;
}

bool parse_count_terms(struct count *count)
{
    const pt_count_spec *spec = &count->spec;
    const char *amount = spec->sum ? spec->sum : spec->hist;
    if (spec->sum && spec->hist) {
        pt_fail_usage(count->run, "a count has a sum or a histogram, not both");
        return false;
    }
    if (amount && !parse_term(count->run, pt_text_of(amount), &count->amount))
        return false;
    /* No sum of CPUs or pids is meant, so here the payload's names come first. */
    if (amount && count->amount.kind < OPERAND_PERIOD)
        count->amount.kind = OPERAND_FIELD;
    return !spec->by || !*spec->by || parse_keys(count);
}

static bool is_number(const pt_field *field)
{
    return field->kind == PT_FIELD_INT || field->kind == PT_FIELD_ADDRESS ||
           field->kind == PT_FIELD_BOOL || field->kind == PT_FIELD_SYMBOL;
}

static const char *misfit(const struct count_term *term, const pt_field *field, bool is_amount)
{
    if (term->kind == OPERAND_FIELD && field->kind == PT_FIELD_ARRAY)
        return intern_format("is an array; name an element, as in %s[0]", field->name);
    if (term->kind == OPERAND_FIELD)
        return (is_amount || term->style) && !is_number(field) ? "is not a number" : NULL;
    if (field->kind != PT_FIELD_ARRAY || !field->element_size)
        return "is not an array";
    if (field->place == PT_PLACE_INLINE && term->element >= field->size / field->element_size)
        return intern_format("has only %u elements", field->size / field->element_size);
    return NULL;
}

struct operand bind_count_term(pt_run *run, const struct count_term *term, const pt_type *type,
                               bool is_amount)
{
    if (term->kind < OPERAND_FIELD)
        return (struct operand){term->kind};
    const pt_field *field = pt_find_field(type, term->field);
    const char *problem = field ? misfit(term, field, is_amount) : NULL;
    if (problem)
        pt_fail_usage(run, "the field '%s' of %s %s", field->name, type->name, problem);
    if (!field || problem)
        return (struct operand){OPERAND_ABSENT};
    return (struct operand){term->kind, field, term->element, field->is_signed,
                            !is_amount && term->style == AS_SYSCALL &&
                                starts_with(type->name, "raw_syscalls:")};
}

enum style style_of(const struct count_term *term, const struct operand *operand,
                    const pt_type *type)
{
    if (term->style || operand->kind != OPERAND_FIELD || !is_number(operand->field))
        return term->style;
    return is_printed_as_symbol(type, operand->field) ? AS_SYMBOL : AS_IT_IS;
}

pt_value number_key(const struct counted_type *counted, size_t index, uint64_t number)
{
    const struct operand *operand = &counted->aggregate.keys[index];
    enum style style = counted->styles[index];
    if (style == AS_SYMBOL)
        return number ? PT_SYMBOL(number) : PT_NONE;
    if (style == AS_SYSCALL) {
        int64_t call = (int64_t)number >> operand->with_abi;
        const pt_name *name =
            pt_syscall_name(counted->count->run, call, operand->with_abi && (number & 1));
        return name ? PT_NAME(name) : PT_INT(call);
    }
    if (style == AS_HEX || operand->field->kind == PT_FIELD_ADDRESS)
        return PT_ADDRESS(number);
    if (operand->field->kind == PT_FIELD_BOOL)
        return PT_BOOL(number);
    return operand->is_signed ? PT_INT((int64_t)number) : PT_UINT(number);
}

static bool read_number(const struct operand *operand, const pt_event *event, uint64_t *number)
{
    const pt_field *field = operand->field;
    if (operand->kind == OPERAND_ELEMENT) {
        *number = (uint64_t)pt_array_at(event, field, operand->element);
        return field->place == PT_PLACE_INLINE || operand->element < pt_array_length(event, field);
    }
    *number = pt_uint(event, field);
    return field->c_type || !field->is_signed || (int64_t)*number != PT_UNKNOWN;
}

static pt_value read_field(const struct counted_type *counted, size_t index, const pt_event *event)
{
    const struct operand *operand = &counted->aggregate.keys[index];
    if (operand->kind == OPERAND_FIELD && !counted->styles[index])
        return pt_read(event, operand->field);
    uint64_t number;
    if (!read_number(operand, event, &number))
        return PT_NONE;
    if (operand->with_abi)
        number = number << 1 | pt_event_is_32_bit(counted->count->run, event);
    return number_key(counted, index, number);
}

pt_value read_key(const struct counted_type *counted, size_t index, const pt_event *event)
{
    switch (counted->aggregate.keys[index].kind) {
    case OPERAND_ABSENT:
        return PT_NONE;
    case OPERAND_EVENT:
        return PT_NAME(counted->name);
    case OPERAND_COMM:
        return PT_NAME(event->task->comm);
    case OPERAND_PID:
        return PT_ID(event->task->pid);
    case OPERAND_TID:
        return PT_ID(event->task->tid);
    case OPERAND_CPU:
        return PT_ID(event->cpu);
    case OPERAND_CGROUP:
        return PT_NAME(event->task->cgroup);
    case OPERAND_STACK:
        return PT_STACK(pt_event_functions(counted->count->run, event));
    case OPERAND_PERIOD:
        return PT_UINT(event->period);
    default:
        return read_field(counted, index, event);
    }
}

bool read_amount(const struct operand *operand, const pt_event *event, __int128 *amount)
{
    uint64_t number = event->period;
    if (operand->kind == OPERAND_ABSENT ||
        (operand->field && !read_number(operand, event, &number)))
        return false;
    /* An open interval's duration is only a lower bound. */
    if (event->type->kind == PT_TYPE_DERIVED && operand->field &&
        operand->field->offset == offsetof(pt_interval, duration) && pt_interval_of(event)->open)
        return false;
    *amount = operand->is_signed ? (__int128)(int64_t)number : (__int128)number;
    return true;
}
