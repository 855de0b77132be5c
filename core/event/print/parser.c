/* Parses C's operators, by recursive descent of bounded depth. */
#include "event/print/parser.h"

#include "base/text.h"

#include <ctype.h>

enum { MAX_DEPTH = 200 };

static const struct integer_type INT = {4, true};

/* A longer token comes before any that it starts with. */
static const struct binary_operator {
    const char *token;
    enum operation operation;
    int precedence;
} OPERATORS[] = {
    {"||", OP_OR_ELSE, 1},  {"&&", OP_AND_ALSO, 2},   {"|", OP_OR, 3},
    {"^", OP_XOR, 4},       {"&", OP_AND, 5},         {"==", OP_EQUAL, 6},
    {"!=", OP_UNEQUAL, 6},  {"<<", OP_SHIFT_LEFT, 8}, {">>", OP_SHIFT_RIGHT, 8},
    {"<=", OP_AT_MOST, 7},  {">=", OP_AT_LEAST, 7},   {"<", OP_LESS, 7},
    {">", OP_GREATER, 7},   {"+", OP_ADD, 9},         {"-", OP_SUBTRACT, 9},
    {"*", OP_MULTIPLY, 10}, {"/", OP_DIVIDE, 10},     {"%", OP_REMAINDER, 10},
};

/* Kernels before 4.1 left the names of these constants in their formats. */
static const struct {
    const char *name;
    uint8_t value;
} CONSTANTS[] = {
    {"false", 0},
    {"true", 1},
    {"HRTIMER_NORESTART", 0},
    {"HRTIMER_RESTART", 1},
    {"HI_SOFTIRQ", 0},
    {"TIMER_SOFTIRQ", 1},
    {"NET_TX_SOFTIRQ", 2},
    {"NET_RX_SOFTIRQ", 3},
    {"BLOCK_SOFTIRQ", 4},
    {"BLOCK_IOPOLL_SOFTIRQ", 5},
    {"TASKLET_SOFTIRQ", 6},
    {"SCHED_SOFTIRQ", 7},
    {"HRTIMER_SOFTIRQ", 8},
    {"RCU_SOFTIRQ", 9},
};

static void inherit(struct expression *node, const struct expression *operand)
{
    if (!operand)
        return;
    node->other_inputs |=
        operand->other_inputs || (node->input && operand->input && node->input != operand->input);
    node->input = node->input ? node->input : operand->input;
    node->is_text |= operand->is_text;
    node->has_names |= operand->has_names;
    node->unresolved |= operand->unresolved;
    node->depth = PT_MAX(node->depth, operand->depth + 1);
}

const struct expression *make_node(struct parser *parser, struct expression node)
{
    node.input = node.field;
    node.other_inputs = node.field && node.operation != OP_FIELD;
    node.is_text = node.operation >= OP_STRING;
    node.has_names = node.names;
    if (!node.type.size)
        node.type = (struct integer_type){parser->lexer.long_size, false};
    inherit(&node, node.a);
    inherit(&node, node.b);
    inherit(&node, node.c);
    bool takes_text = node.operation == OP_CHOICE;
    if (node.depth > MAX_DEPTH || (node.a && node.a->is_text) ||
        (!takes_text && ((node.b && node.b->is_text) || (node.c && node.c->is_text))))
        return NULL;
    if (!node.input && !node.is_text)
        node = (struct expression){OP_CONSTANT, node.type, evaluate(&node, &(struct scope){0}),
                                   .unresolved = node.unresolved};
    return memcpy(arena_alloc(parser->arena, sizeof node), &node, sizeof node);
}

const struct expression *make_constant(struct parser *parser, uint64_t value,
                                       struct integer_type type)
{
    return make_node(parser, (struct expression){OP_CONSTANT, type, convert_to(type, value)});
}

static const struct expression *make_binary(struct parser *parser, enum operation operation,
                                            const struct expression *a, const struct expression *b)
{
    if (!a || !b)
        return NULL;
    bool is_shift = operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT;
    bool is_test = operation <= OP_AND_ALSO || (operation >= OP_EQUAL && operation <= OP_AT_LEAST);
    struct integer_type type = is_test ? INT : common_type(a->type, is_shift ? INT : b->type);
    return make_node(parser, (struct expression){operation, type, .a = a, .b = b});
}

const pt_field *parse_field_name(struct parser *parser)
{
    /* ent is the kernel's own name for the common fields. */
    pt_text name =
        lex_take(&parser->lexer, "ent.pid") ? pt_text_of("common_pid") : lex_word(&parser->lexer);
    for (size_t i = 0; i < parser->tracepoint->field_count; i++)
        if (text_equals(name, parser->tracepoint->fields[i].name))
            return &parser->tracepoint->fields[i];
    return NULL;
}

static const struct expression *parse_field(struct parser *parser)
{
    const pt_field *field = lex_take(&parser->lexer, "->") ? parse_field_name(parser) : NULL;
    if (!field)
        return NULL;
    if (field->kind == PT_FIELD_CHARS || field->kind == PT_FIELD_ARRAY)
        return make_node(parser, (struct expression){OP_BYTES, .field = field});
    struct integer_type type = {(uint8_t)field->size, field->is_signed};
    return make_node(parser, (struct expression){OP_FIELD, type, .field = field});
}

static const struct expression *parse_name(struct parser *parser, pt_text name)
{
    if (text_equals(name, "REC"))
        return parse_field(parser);
    if (lex_take(&parser->lexer, "("))
        return parse_call(parser, name);
    for (size_t i = 0; i < PT_COUNT(CONSTANTS); i++)
        if (text_equals(name, CONSTANTS[i].name))
            return make_constant(parser, CONSTANTS[i].value, INT);
    return make_node(parser, (struct expression){OP_CONSTANT, .unresolved = true});
}

static const struct expression *parse_primary(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct expression literal = {OP_STRING};
    if (lex_take(lexer, "(REC)"))
        return parse_field(parser);
    if (lex_take(lexer, "(")) {
        const struct expression *inner = parse_expression(parser);
        return lex_take(lexer, ")") ? inner : NULL;
    }
    if (lex_peek(lexer) == '"')
        return lex_string(lexer, parser->arena, &literal.text) ? make_node(parser, literal) : NULL;
    if (lex_number(lexer, &literal.value, &literal.type))
        return make_constant(parser, literal.value, literal.type);
    pt_text name = lex_word(lexer);
    return name.length ? parse_name(parser, name) : NULL;
}

static const struct expression *parse_postfix(struct parser *parser)
{
    const struct expression *array = parse_primary(parser);
    if (!array || !lex_take(&parser->lexer, "["))
        return array;
    const struct expression *index = parse_expression(parser);
    if (!index || array->operation != OP_BYTES || !array->field->element_size ||
        !lex_take(&parser->lexer, "]"))
        return NULL;
    struct integer_type type = {(uint8_t)array->field->element_size, array->field->is_signed};
    return make_node(parser,
                     (struct expression){OP_ELEMENT, type, .a = index, .field = array->field});
}

/* Takes "(type)" if an operand follows it. */
static bool take_cast(struct lexer *lexer, struct type_name *name)
{
    struct lexer ahead = *lexer;
    if (!lex_take(&ahead, "(") || !lex_type_name(&ahead, name))
        return false;
    char next = lex_peek(&ahead);
    if (!name->type.size && !isalnum((unsigned char)next) && next != '_' && next != '(' &&
        next != '~')
        return false;
    *lexer = ahead;
    return true;
}

static const struct expression *make_cast(struct parser *parser, struct type_name name,
                                          const struct expression *operand)
{
    if (!operand || operand->is_text || !name.type.size)
        return operand;
    if (name.is_bool)
        return make_binary(parser, OP_UNEQUAL, operand, make_constant(parser, 0, INT));
    /* As in perf, vmemmap_base counts as zero, so that a page is shown by its number. */
    if (name.is_pointer && operand->operation == OP_CONSTANT)
        return make_constant(parser, operand->value, name.type);
    if (name.type.size == operand->type.size && name.type.is_signed == operand->type.is_signed)
        return operand;
    return make_node(parser, (struct expression){OP_CAST, name.type, .a = operand});
}

static const struct expression *make_address(struct parser *parser, const struct expression *of)
{
    if (!of || (of->operation != OP_FIELD && of->operation != OP_BYTES))
        return NULL;
    return make_node(parser, (struct expression){OP_BYTES, .field = of->field});
}

static const struct expression *parse_unary(struct parser *parser);

static const struct expression *parse_prefixed(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct type_name name;
    if (lex_take(lexer, "-"))
        return make_binary(parser, OP_SUBTRACT, make_constant(parser, 0, INT), parse_unary(parser));
    if (lex_take(lexer, "!"))
        return make_binary(parser, OP_EQUAL, make_constant(parser, 0, INT), parse_unary(parser));
    if (lex_take(lexer, "~"))
        return make_binary(parser, OP_XOR, make_constant(parser, UINT64_MAX, INT),
                           parse_unary(parser));
    if (lex_take(lexer, "+"))
        return parse_unary(parser);
    if (lex_take(lexer, "&"))
        return make_address(parser, parse_unary(parser));
    if (take_cast(lexer, &name))
        return make_cast(parser, name, parse_unary(parser));
    return parse_postfix(parser);
}

/* Every cycle of the grammar passes through here. */
static const struct expression *nested(struct parser *parser,
                                       const struct expression *(*parse)(struct parser *))
{
    const struct expression *result = ++parser->nesting <= MAX_DEPTH ? parse(parser) : NULL;
    parser->nesting--;
    return result;
}

static const struct expression *parse_unary(struct parser *parser)
{
    return nested(parser, parse_prefixed);
}

static const struct binary_operator *take_operator(struct lexer *lexer, int least_precedence)
{
    char next = lex_peek(lexer);
    for (const struct binary_operator *it = OPERATORS; it < OPERATORS + PT_COUNT(OPERATORS); it++)
        if (next == it->token[0] && starts_with(lexer->at, it->token))
            return it->precedence >= least_precedence && lex_take(lexer, it->token) ? it : NULL;
    return NULL;
}

static const struct expression *parse_binary(struct parser *parser, int least_precedence)
{
    const struct expression *left = parse_unary(parser);
    const struct binary_operator *it;
    while (left && (it = take_operator(&parser->lexer, least_precedence)))
        left = make_binary(parser, it->operation, left, parse_binary(parser, it->precedence + 1));
    return left;
}

static const struct expression *parse_choice(struct parser *parser)
{
    const struct expression *test = parse_binary(parser, 0);
    if (!test || !lex_take(&parser->lexer, "?"))
        return test;
    const struct expression *yes = parse_expression(parser);
    const struct expression *no =
        yes && lex_take(&parser->lexer, ":") ? parse_expression(parser) : NULL;
    if (!no)
        return NULL;
    if (test->operation == OP_BYTES) /* an array's address is never null */
        return yes;
    struct integer_type type = common_type(yes->type, no->type);
    return make_node(parser, (struct expression){OP_CHOICE, type, .a = test, .b = yes, .c = no});
}

const struct expression *parse_expression(struct parser *parser)
{
    return nested(parser, parse_choice);
}

size_t parse_expressions(const char *text, const struct tracepoint *tracepoint, struct arena *arena,
                         const struct expression **items, size_t capacity)
{
    struct parser parser = {{text, tracepoints_abi(tracepoint->set).long_size}, tracepoint, arena};
    size_t count = 0;
    do {
        const struct expression *item = parse_expression(&parser);
        if (!item || item->unresolved || count == capacity)
            return 0;
        items[count++] = item;
    } while (lex_take(&parser.lexer, ","));
    return lex_peek(&parser.lexer) ? 0 : count;
}
