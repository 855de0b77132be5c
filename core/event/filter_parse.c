/* Parses the filters of the kernel's Documentation/trace/events.rst. */
#include "event/filter_term.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum { MAX_NESTING = 64, EXCERPT = 60 };

const char *const relation_tokens[RELATIONS] = {
    [IS_EQUAL] = "==", [IS_UNEQUAL] = "!=", [IS_AT_MOST] = "<=", [IS_AT_LEAST] = ">=",
    [IS_LESS] = "<",   [IS_GREATER] = ">",  [HAS_BITS] = "&",    [IS_LIKE] = "~"};

struct parser {
    const char *text, *at;
    const pt_type *type;
    struct arena *arena;
    struct error *error;
    unsigned nesting;
};

/* Fails with the text around `place`, and a caret under it. */
static bool fail_at(struct parser *parser, const char *place, const char *problem)
{
    const char *start = place - PT_MIN(place - parser->text, EXCERPT);
    return fail_usage(parser->error, "in the filter for %s, at column %td: %s\n  %.*s\n  %*s^",
                      parser->type->name, place - parser->text + 1, problem, 2 * EXCERPT, start,
                      (int)(place - start), "");
}

static char peek(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return *parser->at;
}

static bool take(struct parser *parser, const char *token)
{
    if (!peek(parser) || !starts_with(parser->at, token))
        return false;
    parser->at += strlen(token);
    return true;
}

static bool fail_unknown_field(struct parser *parser, pt_text name)
{
    pt_buffer problem = {0};
    pt_put_format(&problem, "there is no field '%.*s'; it has ", (int)PT_MIN(name.length, EXCERPT),
                  name.data);
    for (size_t i = 0; i < parser->type->field_count; i++)
        pt_put_format(&problem, "%s, ", parser->type->fields[i].name);
    pt_put_string(&problem, "CPU and COMM");
    fail_at(parser, name.data, pt_buffer_string(&problem));
    free(problem.data);
    return false;
}

static bool is_string(const pt_field *field)
{
    return field->kind == PT_FIELD_CHARS || field->kind == PT_FIELD_TEXT ||
           field->kind == PT_FIELD_NAME ||
           (field->kind == PT_FIELD_ARRAY && field->element_size == 1);
}

/* The event's own fields hide the generic ones. */
static bool parse_field(struct parser *parser, struct term *term)
{
    peek(parser);
    pt_text name = {parser->at, 0};
    for (; isalnum((unsigned char)*parser->at) || *parser->at == '_'; parser->at++)
        name.length++;
    if (!name.length)
        return fail_at(parser, name.data, "expected the name of a field");
    const pt_field *field = term->field = pt_find_field(parser->type, pt_intern(name)->data);
    if (field && !is_string(field) &&
        (field->kind == PT_FIELD_ARRAY || field->kind == PT_FIELD_STACK))
        return fail_at(parser, name.data, "only numbers and strings can be compared");
    if (field)
        term->kind = is_string(field) ? TERM_STRING : TERM_NUMBER;
    else if (text_equals(name, "CPU") || text_equals(name, "cpu") ||
             text_equals(name, "common_cpu"))
        term->kind = TERM_NUMBER;
    else if (text_equals(name, "COMM") || text_equals(name, "comm") ||
             text_equals(name, "common_comm"))
        term->kind = TERM_STRING;
    else
        return fail_unknown_field(parser, name);
    return true;
}

static bool parse_relation(struct parser *parser, struct term *term)
{
    peek(parser);
    const char *place = parser->at;
    while (term->relation < RELATIONS && !take(parser, relation_tokens[term->relation]))
        term->relation++;
    if (term->relation == RELATIONS || starts_with(place, "&&"))
        return fail_at(parser, place, "expected one of == != < <= > >= & ~");
    if (term->kind == TERM_STRING && term->relation > IS_UNEQUAL && term->relation != IS_LIKE)
        return fail_at(parser, place, "a string is compared with == != or ~");
    if (term->kind == TERM_NUMBER && term->relation == IS_LIKE)
        return fail_at(parser, place, "~ is for strings, and this field is a number");
    if (!term->field && term->relation == HAS_BITS)
        return fail_at(parser, place, "the CPU is compared with == != < <= > or >=");
    return true;
}

static pt_text take_bare_word(struct parser *parser)
{
    pt_text word = {parser->at, strcspn(parser->at, " \t\r\n()&|")};
    parser->at += word.length;
    return word;
}

static bool parse_string(struct parser *parser, struct term *term)
{
    char quote = peek(parser);
    pt_text text;
    if (quote == '"' || quote == '\'') {
        const char *end = strchr(parser->at + 1, quote);
        if (!end)
            return fail_at(parser, parser->at, "this quote is not closed");
        text = (pt_text){parser->at + 1, (size_t)(end - parser->at - 1)};
        parser->at = end + 1;
    } else {
        text = take_bare_word(parser);
        if (!text.length)
            return fail_at(parser, text.data, "expected a string");
    }
    /* The kernel negates a glob that starts with '!', and takes one with a digit literally. */
    if (term->relation == IS_LIKE && text.length && text.data[0] == '!') {
        term->negated = true;
        text = (pt_text){text.data + 1, text.length - 1};
    }
    if (term->relation == IS_LIKE && text.length && isdigit((unsigned char)text.data[0]))
        term->relation = IS_EQUAL;
    term->string = pt_intern(text);
    return true;
}

static bool read_number(const char *word, const pt_field *field, uint64_t *value)
{
    if (field && field->kind == PT_FIELD_BOOL && isalpha((unsigned char)word[0])) {
        *value = strcmp(word, "true") == 0;
        return *value || strcmp(word, "false") == 0;
    }
    char *end;
    errno = 0;
    *value =
        !field || field->is_signed ? (uint64_t)strtoll(word, &end, 0) : strtoull(word, &end, 0);
    if (end != word && !*end)
        return !errno;
    return field && field->unit == PT_UNIT_NS && *word && word[strlen(word) - 1] > '9' &&
           pt_parse_duration(word, value);
}

static bool parse_number(struct parser *parser, struct term *term)
{
    const pt_field *field = term->field;
    if (peek(parser) == '-' && field && !field->is_signed)
        return fail_at(parser, parser->at, "this field is unsigned");
    pt_text word = take_bare_word(parser);
    uint64_t value;
    if (!read_number(pt_intern(word)->data, field, &value))
        return fail_at(parser, word.data, "expected a number that fits in 64 bits");
    unsigned unused = 64 - 8 * (field ? field->size : 4);
    term->number = !field || field->is_signed ? (int64_t)(value << unused) >> unused
                                              : (int64_t)(value << unused >> unused);
    return true;
}

static struct term *parse_comparison(struct parser *parser)
{
    struct term *term = arena_alloc(parser->arena, sizeof *term);
    if (!parse_field(parser, term) || !parse_relation(parser, term))
        return NULL;
    return (term->kind == TERM_STRING ? parse_string : parse_number)(parser, term) ? term : NULL;
}

static struct term *parse_list(struct parser *parser, enum term_kind kind);

static struct term *parse_group(struct parser *parser)
{
    const char *open = parser->at - 1;
    if (++parser->nesting > MAX_NESTING) {
        fail_at(parser, open, "parentheses are nested too deeply");
        return NULL;
    }
    struct term *term = parse_list(parser, TERM_ANY);
    parser->nesting--;
    if (!term || take(parser, ")"))
        return term;
    if (peek(parser))
        fail_at(parser, parser->at, "expected && || or )");
    else
        fail_at(parser, open, "this parenthesis is not closed");
    return NULL;
}

static struct term *parse_operand(struct parser *parser)
{
    bool negated = false;
    while (take(parser, "!"))
        negated = !negated;
    struct term *term = take(parser, "(") ? parse_group(parser) : parse_comparison(parser);
    if (term)
        term->negated ^= negated;
    return term;
}

static struct term *parse_list(struct parser *parser, enum term_kind kind)
{
    struct term *list = arena_alloc(parser->arena, sizeof *list), **link = &list->first;
    list->kind = kind;
    do {
        *link = kind == TERM_ANY ? parse_list(parser, TERM_ALL) : parse_operand(parser);
        if (!*link)
            return NULL;
        link = &(*link)->next;
    } while (take(parser, kind == TERM_ANY ? "||" : "&&"));
    return list->first->next ? list : list->first;
}

struct filter *filter_parse(const char *text, const pt_type *type, struct error *error)
{
    struct filter *filter = pt_alloc(1, sizeof *filter);
    filter->scratch = arena_alloc(&filter->arena, sizeof *filter->scratch);
    struct parser parser = {text, text, type, &filter->arena, error};
    filter->root = parse_list(&parser, TERM_ANY);
    if (filter->root && (!peek(&parser) || fail_at(&parser, parser.at, "expected && or ||")))
        return filter;
    filter_free(filter);
    return NULL;
}
