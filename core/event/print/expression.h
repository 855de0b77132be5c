/*
 * The C expressions that a print format gives as arguments. They are parsed here because
 * libtraceevent's trees have no types and lose parentheses: it reads a & (b | c) as (a & b) | c.
 */
#ifndef EVENT_PRINT_EXPRESSION_H
#define EVENT_PRINT_EXPRESSION_H

#include "base/memory.h"
#include "event/tracepoint.h"

enum operation {
    OP_CONSTANT,
    OP_FIELD,
    OP_ELEMENT, /* field[a] */
    OP_LENGTH,  /* of a dynamic field, in bytes */
    OP_CAST,
    OP_CHOICE, /* a ? b : c */
    OP_OR_ELSE,
    OP_AND_ALSO,
    OP_OR,
    OP_XOR,
    OP_AND,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    /* The rest give text. */
    OP_STRING,
    OP_BYTES,    /* of a field */
    OP_FLAGS,    /* the names of a's bits, with `text` between them */
    OP_SYMBOLIC, /* the name of a */
    OP_HEX,      /* b bytes of a field, with `text` between them */
    OP_ARRAY,    /* b integers of c bytes each */
    OP_BITMASK,
    OP_CPU_LIST,
};

struct integer_type {
    uint8_t size;
    bool is_signed;
};

struct value_name {
    uint64_t value;
    pt_text name;
    const struct value_name *next;
};

struct expression {
    enum operation operation;
    struct integer_type type;
    uint64_t value;
    const struct expression *a, *b, *c;
    const pt_field *field;
    pt_text text;
    const struct value_name *names;

    /* What is true of it or of any operand: */
    const pt_field *input; /* a field that it reads */
    bool other_inputs;     /* it reads more than that one number */
    bool is_text;
    bool has_names;
    bool unresolved; /* it uses a name that only the kernel's compiler knew */
    unsigned depth;
};

/* What expressions are evaluated against. */
struct scope {
    const pt_event *event; /* if NULL, every field reads as `value` */
    uint64_t value;
    const struct tracepoints *set;
};

/*
 * Parses a list with commas between its items, folding constants. Returns how many there are, or
 * zero for more than `capacity` and for anything that is not understood.
 */
size_t parse_expressions(const char *text, const struct tracepoint *tracepoint, struct arena *arena,
                         const struct expression **items, size_t capacity);

/* Cuts a value to the type's size, and extends it again by the type's sign. */
static inline uint64_t convert_to(struct integer_type type, uint64_t value)
{
    unsigned unused = 64 - 8U * type.size;
    return type.is_signed ? (uint64_t)((int64_t)(value << unused) >> unused)
                          : value << unused >> unused;
}

/* The type in which C works on two operands. */
struct integer_type common_type(struct integer_type a, struct integer_type b);

uint64_t evaluate_operation(const struct expression *expression, const struct scope *scope);

static inline uint64_t evaluate(const struct expression *expression, const struct scope *scope)
{
    if (expression->operation == OP_FIELD && scope->event)
        return pt_uint(scope->event, expression->field);
    return evaluate_operation(expression, scope);
}

/* Appends what %s makes of it. */
void put_expression(pt_buffer *out, const struct expression *expression, const struct scope *scope);

#endif
