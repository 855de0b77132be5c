/* Parses calls of the helpers that the kernel offers to print formats: __print_flags and so on. */
#include "event/print/parser.h"

#include "base/text.h"

static const struct expression *next_argument(struct parser *parser)
{
    return lex_take(&parser->lexer, ",") ? parse_expression(parser) : NULL;
}

/* Reads ", { value, name }" to the end of the call. Entries that can never match are left out. */
static bool parse_names(struct parser *parser, const struct value_name **link)
{
    struct lexer *lexer = &parser->lexer;
    while (lex_take(lexer, ",") && lex_take(lexer, "{")) {
        if (lex_take(lexer, "}"))
            continue;
        const struct expression *value = parse_expression(parser);
        const struct expression *name = value ? next_argument(parser) : NULL;
        if (!name || value->operation != OP_CONSTANT || !lex_take(lexer, "}"))
            return false;
        if (value->unresolved || name->operation != OP_STRING)
            continue;
        struct value_name *entry = arena_alloc(parser->arena, sizeof *entry);
        *entry = (struct value_name){value->value, name->text};
        *link = entry;
        link = &entry->next;
    }
    return true;
}

static bool parse_symbolic(struct parser *parser, struct expression *call)
{
    call->a = parse_expression(parser);
    return call->a && parse_names(parser, &call->names);
}

static bool parse_flags(struct parser *parser, struct expression *call)
{
    call->a = parse_expression(parser);
    return call->a && lex_take(&parser->lexer, ",") &&
           lex_string(&parser->lexer, parser->arena, &call->text) &&
           parse_names(parser, &call->names);
}

static bool parse_one_field(struct parser *parser, struct expression *call)
{
    call->field = parse_field_name(parser);
    return call->field;
}

static bool parse_bytes_and_count(struct parser *parser, struct expression *call)
{
    const struct expression *bytes = parse_expression(parser);
    if (!bytes || bytes->operation != OP_BYTES)
        return false;
    call->field = bytes->field;
    call->b = next_argument(parser);
    return call->b;
}

static bool parse_spaced_hex(struct parser *parser, struct expression *call)
{
    call->text = pt_text_of(" ");
    return parse_bytes_and_count(parser, call);
}

static bool parse_element_size(struct parser *parser, struct expression *call)
{
    call->c = next_argument(parser);
    return call->c && call->c->operation == OP_CONSTANT && call->c->value <= 8 &&
           __builtin_popcountll(call->c->value) == 1;
}

static bool parse_array(struct parser *parser, struct expression *call)
{
    return parse_bytes_and_count(parser, call) && parse_element_size(parser, call);
}

static bool parse_dynamic_array(struct parser *parser, struct expression *call)
{
    call->b = make_constant(parser, UINT32_MAX, (struct integer_type){4, false});
    return parse_one_field(parser, call) && parse_element_size(parser, call);
}

static const struct {
    const char *name;
    enum operation operation;
    bool (*parse_arguments)(struct parser *parser, struct expression *call);
} HELPERS[] = {
    {"__print_flags", OP_FLAGS, parse_flags},
    {"__print_flags_u64", OP_FLAGS, parse_flags},
    {"__print_symbolic", OP_SYMBOLIC, parse_symbolic},
    {"__print_symbolic_u64", OP_SYMBOLIC, parse_symbolic},
    {"__print_hex", OP_HEX, parse_spaced_hex},
    {"__print_hex_str", OP_HEX, parse_bytes_and_count},
    {"__print_array", OP_ARRAY, parse_array},
    {"__print_dynamic_array", OP_ARRAY, parse_dynamic_array},
    {"__get_str", OP_BYTES, parse_one_field},
    {"__get_rel_str", OP_BYTES, parse_one_field},
    {"__get_dynamic_array", OP_BYTES, parse_one_field},
    {"__get_rel_dynamic_array", OP_BYTES, parse_one_field},
    {"__get_sockaddr", OP_BYTES, parse_one_field},
    {"__get_rel_sockaddr", OP_BYTES, parse_one_field},
    {"__get_dynamic_array_len", OP_LENGTH, parse_one_field},
    {"__get_rel_dynamic_array_len", OP_LENGTH, parse_one_field},
    {"__get_bitmask", OP_BITMASK, parse_one_field},
    {"__get_rel_bitmask", OP_BITMASK, parse_one_field},
    {"__get_cpumask", OP_CPU_LIST, parse_one_field},
    {"__get_rel_cpumask", OP_CPU_LIST, parse_one_field},
};

static const struct expression *parse_sizeof(struct parser *parser)
{
    struct type_name name = {0};
    uint32_t size = 0;
    if (lex_type_name(&parser->lexer, &name)) {
        size = name.type.size;
    } else {
        const struct expression *operand = parse_expression(parser);
        if (operand && operand->field && lex_take(&parser->lexer, ")"))
            size = operand->operation == OP_BYTES ? operand->field->size : operand->type.size;
    }
    struct integer_type type = {parser->lexer.long_size, false};
    return make_node(parser, (struct expression){OP_CONSTANT, type, size, .unresolved = !size});
}

const struct expression *parse_call(struct parser *parser, pt_text name)
{
    if (text_equals(name, "sizeof"))
        return parse_sizeof(parser);
    if (text_equals(name, "__builtin_expect")) {
        const struct expression *value = parse_expression(parser);
        return value && next_argument(parser) && lex_take(&parser->lexer, ")") ? value : NULL;
    }
    for (size_t i = 0; i < PT_COUNT(HELPERS); i++) {
        struct expression call = {HELPERS[i].operation};
        if (text_equals(name, HELPERS[i].name))
            return HELPERS[i].parse_arguments(parser, &call) && lex_take(&parser->lexer, ")")
                       ? make_node(parser, call)
                       : NULL;
    }
    return NULL;
}
