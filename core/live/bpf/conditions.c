/* Code for a parsed filter, with the meaning that event/filter.c gives it. */
#include "base/text.h"
#include "event/filter_term.h"
#include "live/bpf/state.h"

/* One more byte is read of a whole string, to tell it from a longer one. */
void require_text(struct writing *writing, const pt_field *field, pt_text text, bool is_prefix,
                  label otherwise)
{
    struct code *code = &writing->code;
    if (text.length > MAX_MATCHED_TEXT) {
        error_set(writing->refusal, STATUS_FAILED, "a string in the filter is too long for BPF");
        return;
    }
    size_t compared = text.length + !is_prefix;
    clear(code, FRAME, KEY, compared + 1);
    set_address(code, R8, FRAME, KEY);
    read_string(writing, field, compared + 1);
    for (size_t at = 0; at < PT_MAX(compared, 1); at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, text.data + at, PT_MIN(sizeof word, text.length - at));
        load(code, sizeof word, R0, FRAME, KEY + (int)at);
        set_number(code, R1, word);
        jump_if(code, R0, BPF_JNE, R1, otherwise);
    }
}

static void require_string(struct writing *writing, const struct term *term, label otherwise)
{
    pt_text text = pt_name_text(term->string);
    size_t plain = strcspn(text.data, "*?[\\");
    bool is_prefix = term->relation == IS_LIKE && plain < text.length;
    if (is_prefix && strcmp(text.data + plain, "*") != 0)
        error_set(writing->refusal, STATUS_FAILED, "BPF cannot match the glob '%s'", text.data);
    text.length -= is_prefix;
    require_text(writing, term->field, text, is_prefix, otherwise);
}

static void require_number(struct writing *writing, const struct term *term, label otherwise)
{
    static const uint8_t tests[RELATIONS][2] = {
        [IS_EQUAL] = {BPF_JEQ, BPF_JEQ},    [IS_UNEQUAL] = {BPF_JNE, BPF_JNE},
        [IS_AT_MOST] = {BPF_JLE, BPF_JSLE}, [IS_AT_LEAST] = {BPF_JGE, BPF_JSGE},
        [IS_LESS] = {BPF_JLT, BPF_JSLT},    [IS_GREATER] = {BPF_JGT, BPF_JSGT},
        [HAS_BITS] = {BPF_JSET, BPF_JSET},
    };
    struct code *code = &writing->code;
    label holds = new_label(code);
    read_number(writing, &(struct operand){term->field ? OPERAND_FIELD : OPERAND_CPU, term->field});
    set_number(code, R1, (uint64_t)term->number);
    jump_if(code, R0, tests[term->relation][!term->field || term->field->is_signed], R1, holds);
    jump(code, otherwise);
    place(code, holds);
}

/* Jumps to one of the two. The parser limits how deep terms lie. */
static void decide(struct writing *writing, const struct term *term, label yes, label no)
{
    struct code *code = &writing->code;
    bool inverted = term->negated != (term->kind == TERM_STRING && term->relation == IS_UNEQUAL);
    label holds = inverted ? no : yes, fails = inverted ? yes : no;
    if (term->kind == TERM_NUMBER)
        require_number(writing, term, fails);
    else if (term->kind == TERM_STRING)
        require_string(writing, term, fails);
    bool is_any = term->kind == TERM_ANY;
    for (const struct term *part = term->first; part; part = part->next) {
        label next = new_label(code);
        decide(writing, part, is_any ? holds : next, is_any ? next : fails);
        place(code, next);
    }
    jump(code, is_any ? fails : holds);
}

void require_filter(struct writing *writing, const struct filter *filter, label otherwise)
{
    label passes = new_label(&writing->code);
    decide(writing, filter->root, passes, otherwise);
    place(&writing->code, passes);
}
