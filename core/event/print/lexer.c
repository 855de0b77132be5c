/* Reads the tokens of a print format. */
#include "event/print/lexer.h"

#include "base/text.h"
#include "event/format.h"

#include <ctype.h>
#include <stdlib.h>

char lex_peek(struct lexer *lexer)
{
    while (isspace((unsigned char)*lexer->at))
        lexer->at++;
    return *lexer->at;
}

bool lex_take(struct lexer *lexer, const char *token)
{
    if (lex_peek(lexer) != token[0] || !starts_with(lexer->at, token))
        return false;
    lexer->at += strlen(token);
    return true;
}

pt_text lex_word(struct lexer *lexer)
{
    bool is_number = isdigit((unsigned char)lex_peek(lexer));
    const char *start = lexer->at;
    while (!is_number && (isalnum((unsigned char)*lexer->at) || *lexer->at == '_'))
        lexer->at++;
    return (pt_text){start, (size_t)(lexer->at - start)};
}

static char unescape(char letter)
{
    static const char letters[] = "ntr0", meanings[] = "\n\t\r\0";
    const char *found = strchr(letters, letter);
    if (found)
        return meanings[found - letters];
    return letter;
}

void put_unescaped(pt_buffer *out, pt_text text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\\' && i + 1 < text.length)
            pt_put_char(out, unescape(text.data[++i]));
        else
            pt_put_char(out, text.data[i]);
    }
}

static bool lex_character(struct lexer *lexer, uint64_t *value)
{
    bool escaped = lexer->at[1] == '\\';
    const char *letter = lexer->at + 1 + escaped;
    if (!letter[0] || letter[1] != '\'')
        return false;
    *value = (uint8_t)(escaped ? unescape(*letter) : *letter);
    lexer->at = letter + 2;
    return true;
}

bool lex_number(struct lexer *lexer, uint64_t *value, struct integer_type *type)
{
    *type = (struct integer_type){4, true};
    char first = lex_peek(lexer);
    if (!isdigit((unsigned char)first))
        return first == '\'' && lex_character(lexer, value);
    char *end;
    *value = strtoull(lexer->at, &end, 0);
    unsigned longs = 0;
    for (; tolower((unsigned char)*end) == 'u' || tolower((unsigned char)*end) == 'l'; end++) {
        if (tolower((unsigned char)*end) == 'u')
            type->is_signed = false;
        else
            type->size = longs++ ? 8 : lexer->long_size;
    }
    if (*value > (first == '0' || !type->is_signed ? UINT32_MAX : INT32_MAX))
        type->size = 8;
    if (convert_to(*type, *value) != *value || *value > INT64_MAX)
        type->is_signed = false;
    lexer->at = end;
    return true;
}

bool lex_string(struct lexer *lexer, struct arena *arena, pt_text *text)
{
    pt_buffer joined = {0};
    bool closed = false;
    while (lex_take(lexer, "\"")) {
        const char *end = lexer->at;
        while (*end && *end != '"')
            end += end[0] == '\\' && end[1] ? 2 : 1;
        put_unescaped(&joined, (pt_text){lexer->at, (size_t)(end - lexer->at)});
        closed = *end;
        lexer->at = end + closed;
    }
    if (closed) {
        const char *string = pt_buffer_string(&joined);
        size_t length = strlen(string);
        *text = (pt_text){memcpy(arena_alloc(arena, length + 1), string, length), length};
    }
    free(joined.data);
    return closed;
}

bool lex_type_name(struct lexer *lexer, struct type_name *name)
{
    enum { MAX_TYPE_NAME = 128 };
    struct lexer ahead = *lexer;
    if (!lex_word(&ahead).length)
        return false;
    while (lex_word(&ahead).length)
        continue;
    while (lex_take(&ahead, "*"))
        continue;
    size_t length = (size_t)(ahead.at - lexer->at);
    if (!lex_take(&ahead, ")") || length >= MAX_TYPE_NAME)
        return false;
    char words[MAX_TYPE_NAME] = "";
    memcpy(words, lexer->at, length);
    *name = (struct type_name){
        .type = {(uint8_t)c_type_size(words, lexer->long_size), c_type_is_signed(words)},
        .is_pointer = strchr(words, '*'),
        .is_bool = strcmp(words, "bool") == 0,
    };
    *lexer = ahead;
    return true;
}
