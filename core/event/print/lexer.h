/* C's tokens, as far as print formats use them. Each reader skips blanks before its token. */
#ifndef EVENT_PRINT_LEXER_H
#define EVENT_PRINT_LEXER_H

#include "event/print/expression.h"

struct lexer {
    const char *at; /* in a string that ends in NUL */
    uint8_t long_size;
};

/* The next character, which is not taken. */
char lex_peek(struct lexer *lexer);
/* Takes exactly these characters, if they come next. */
bool lex_take(struct lexer *lexer, const char *token);
/* An identifier; empty if none comes next. */
pt_text lex_word(struct lexer *lexer);
/* An integer or character constant. */
bool lex_number(struct lexer *lexer, uint64_t *value, struct integer_type *type);
/* Adjacent string literals, joined and without their escapes. */
bool lex_string(struct lexer *lexer, struct arena *arena, pt_text *text);

struct type_name {
    struct integer_type type; /* of size zero when it is not known */
    bool is_pointer, is_bool;
};

/* Words and stars up to and with a closing parenthesis. Takes nothing if they do not come next. */
bool lex_type_name(struct lexer *lexer, struct type_name *name);

/* Appends the text with C's escapes undone. */
void put_unescaped(pt_buffer *out, pt_text text);

#endif
