/* The values of expressions, by C's rules. What C leaves undefined is zero. */
#include "event/print/expression.h"

#include "base/text.h"
#include "event/print/binary.h"
#include "event/print/lexer.h"

struct integer_type common_type(struct integer_type a, struct integer_type b)
{
    uint8_t size = PT_MAX(PT_MAX(a.size, b.size), 4);
    return (struct integer_type){size,
                                 (a.is_signed || a.size < size) && (b.is_signed || b.size < size)};
}

static uint64_t divide(enum operation operation, bool is_signed, uint64_t a, uint64_t b)
{
    if (!b)
        return 0;
    uint64_t quotient = a / b;
    if (is_signed)
        quotient = b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    return operation == OP_DIVIDE ? quotient : a - quotient * b;
}

static uint64_t shift(const struct expression *node, uint64_t value, uint64_t count)
{
    if (count >= 64)
        return 0;
    if (node->operation == OP_SHIFT_LEFT)
        return value << count;
    return node->type.is_signed ? (uint64_t)((int64_t)value >> count) : value >> count;
}

static uint64_t combine(const struct expression *node, uint64_t a, uint64_t b)
{
    if (node->operation == OP_SHIFT_LEFT || node->operation == OP_SHIFT_RIGHT)
        return shift(node, a, b);
    struct integer_type type = common_type(node->a->type, node->b->type);
    a = convert_to(type, a);
    b = convert_to(type, b);
    bool less = type.is_signed ? (int64_t)a < (int64_t)b : a < b;
    switch (node->operation) {
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_AND:
        return a & b;
    case OP_EQUAL:
        return a == b;
    case OP_UNEQUAL:
        return a != b;
    case OP_LESS:
        return less;
    case OP_AT_MOST:
        return less || a == b;
    case OP_GREATER:
        return !less && a != b;
    case OP_AT_LEAST:
        return !less;
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    default:
        return divide(node->operation, type.is_signed, a, b);
    }
}

static uint64_t element_at(const pt_event *event, const pt_field *field, uint64_t index)
{
    pt_text bytes = pt_bytes(event, field);
    if (index >= bytes.length || (index + 1) * field->element_size > bytes.length)
        return 0;
    return (uint64_t)pt_load_int((const uint8_t *)bytes.data + index * field->element_size,
                                 field->element_size, field->is_signed, field->swapped);
}

uint64_t evaluate_operation(const struct expression *expression, const struct scope *scope)
{
    const struct expression *a = expression->a, *b = expression->b;
    switch (expression->operation) {
    case OP_CONSTANT:
        return expression->value;
    case OP_FIELD:
        return convert_to(expression->type, scope->value);
    case OP_ELEMENT:
        return element_at(scope->event, expression->field, evaluate(a, scope));
    case OP_LENGTH:
        return pt_bytes(scope->event, expression->field).length;
    case OP_CAST:
        return convert_to(expression->type, evaluate(a, scope));
    case OP_CHOICE:
        return convert_to(expression->type,
                          evaluate(evaluate(a, scope) ? b : expression->c, scope));
    case OP_OR_ELSE:
        return evaluate(a, scope) || evaluate(b, scope);
    case OP_AND_ALSO:
        return evaluate(a, scope) && evaluate(b, scope);
    default:
        return convert_to(expression->type,
                          combine(expression, evaluate(a, scope), evaluate(b, scope)));
    }
}

static void put_flags(pt_buffer *out, const struct expression *call, uint64_t value)
{
    pt_text between = {0};
    for (const struct value_name *entry = call->names; entry && value; entry = entry->next) {
        if (!entry->value || (value & entry->value) != entry->value)
            continue;
        pt_put(out, between);
        pt_put(out, entry->name);
        between = call->text;
        value &= ~entry->value;
    }
    if (value) {
        pt_put(out, between);
        put_prefixed_hex(out, value);
    }
}

static void put_symbolic(pt_buffer *out, const struct expression *call, uint64_t value)
{
    const struct value_name *entry = call->names;
    while (entry && entry->value != value)
        entry = entry->next;
    if (entry)
        pt_put(out, entry->name);
    else
        put_prefixed_hex(out, value);
}

/* A pointer to a string in the kernel, of which a recording has only the constant ones. */
static void put_pointed_string(pt_buffer *out, const struct scope *scope, uint64_t address)
{
    const pt_text *string = tracepoints_string(scope->set, address);
    if (string)
        put_unescaped(out, *string);
    else if (address)
        pt_put_hex(out, address, 0, ' ');
    else
        pt_put_string(out, "(null)");
}

static void put_field_bytes(pt_buffer *out, const struct expression *call,
                            const struct scope *scope)
{
    pt_text bytes = pt_bytes(scope->event, call->field);
    if (call->operation == OP_BYTES) {
        pt_put(out, bytes.length ? text_until_nul(bytes.data, bytes.length) : bytes);
    } else if (call->operation == OP_HEX || call->operation == OP_ARRAY) {
        uint32_t size = call->c ? (uint32_t)call->c->value : 1;
        uint64_t count = evaluate(call->b, scope);
        bytes.length = PT_MIN(bytes.length / size, count) * size;
        if (call->operation == OP_HEX)
            put_hex_bytes(out, bytes, call->text);
        else
            put_integers(out, bytes, size, call->field->swapped);
    } else {
        struct bitmap bitmap = {bytes, bytes.length * 8, tracepoints_abi(scope->set)};
        (call->operation == OP_BITMASK ? put_bitmap : put_bit_list)(out, &bitmap);
    }
}

void put_expression(pt_buffer *out, const struct expression *expression, const struct scope *scope)
{
    while (expression->operation == OP_CHOICE)
        expression = evaluate(expression->a, scope) ? expression->b : expression->c;
    if (!expression->is_text)
        put_pointed_string(out, scope, evaluate(expression, scope));
    else if (expression->operation == OP_STRING)
        pt_put(out, expression->text);
    else if (expression->operation == OP_FLAGS)
        put_flags(out, expression, evaluate(expression->a, scope));
    else if (expression->operation == OP_SYMBOLIC)
        put_symbolic(out, expression, evaluate(expression->a, scope));
    else
        put_field_bytes(out, expression, scope);
}
