/* What the parser's two halves share. A function that fails gives NULL, and passes on a NULL. */
#ifndef EVENT_PRINT_PARSER_H
#define EVENT_PRINT_PARSER_H

#include "event/print/lexer.h"

struct parser {
    struct lexer lexer;
    const struct tracepoint *tracepoint;
    struct arena *arena;
    unsigned nesting;
};

const struct expression *parse_expression(struct parser *parser);
/* The field whose name comes next. */
const pt_field *parse_field_name(struct parser *parser);
/* A call of one of the kernel's helpers, from after its opening parenthesis. */
const struct expression *parse_call(struct parser *parser, pt_text name);

/* Keeps a node, with what it inherits from its operands; a constant if they all are. */
const struct expression *make_node(struct parser *parser, struct expression node);
const struct expression *make_constant(struct parser *parser, uint64_t value,
                                       struct integer_type type);

#endif
