/* Writes a parsed filter in the narrower syntax that the kernel itself takes. */
#include "event/filter_term.h"

#include <stdlib.h>

enum { MAX_KERNEL_STRING = 255 };

/* The kernel seeks "*text" at the end of a fixed array, rather than of the string in it. */
static bool is_misread_glob(const struct term *term)
{
    char first = term->string->data[0];
    bool is_fixed = !term->field || term->field->place == PT_PLACE_INLINE;
    return term->relation == IS_LIKE && (first == '!' || (first == '*' && is_fixed));
}

static bool put_string(pt_buffer *out, const struct term *term)
{
    const pt_name *string = term->string;
    char quote = strchr(string->data, '"') ? '\'' : '"';
    pt_put_format(out, "%c%s%c", quote, string->data, quote);
    return !strchr(string->data, quote) && string->length <= MAX_KERNEL_STRING &&
           !is_misread_glob(term) && (!term->field || term->field->kind == PT_FIELD_CHARS);
}

/* The kernel compares a `char *` only as the string that it points to. */
static bool put_number(pt_buffer *out, const struct term *term)
{
    const pt_field *field = term->field;
    if (!field || field->is_signed)
        pt_put_int(out, term->number);
    else
        pt_put_uint(out, (uint64_t)term->number);
    return !field || field->kind != PT_FIELD_ADDRESS || !field->c_type ||
           !strstr(field->c_type, "char");
}

static bool put_term(pt_buffer *out, const struct term *term)
{
    bool sound = true;
    pt_put_string(out, term->negated ? "!(" : "(");
    if (term->kind == TERM_NUMBER || term->kind == TERM_STRING) {
        const char *generic = term->kind == TERM_NUMBER ? "CPU" : "COMM";
        pt_put_format(out, "%s %s ", term->field ? term->field->name : generic,
                      relation_tokens[term->relation]);
        sound = (term->kind == TERM_NUMBER ? put_number : put_string)(out, term);
    }
    for (const struct term *part = term->first; part && sound; part = part->next) {
        sound = put_term(out, part);
        if (part->next)
            pt_put_string(out, term->kind == TERM_ANY ? "||" : "&&");
    }
    pt_put_char(out, ')');
    return sound;
}

const char *filter_for_kernel(const struct filter *filter)
{
    pt_buffer text = {0};
    bool sound = put_term(&text, filter->root);
    const char *whole = sound ? pt_intern(pt_buffer_text(&text))->data : NULL;
    free(text.data);
    return whole;
}
