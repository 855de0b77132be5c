/* Reads a script's summary from its text, so that listing scripts runs none of them. */
#include "script.h"

#include <ctype.h>
#include <lauxlib.h>
#include <stdlib.h>

/* The end of the long bracket, [[...]] or [=[...]=], that opens here; NULL if none does. */
static const char *skip_long_bracket(const char *at)
{
    size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
    if (*at != '[' || at[level + 1] != '[')
        return NULL;
    for (at += level + 2; *at; at++)
        if (*at == ']' && strspn(at + 1, "=") == level && at[level + 1] == ']')
            return at + level + 2;
    return at;
}

/* The end of the string that opens here; NULL if none does. */
static const char *skip_string(const char *at)
{
    if (*at != '"' && *at != '\'')
        return skip_long_bracket(at);
    char quote = *at++;
    while (*at && *at != quote)
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at != '\0');
}

static const char *skip_blanks(const char *at)
{
    for (at += strspn(at, " \t\r\n"); at[0] == '-' && at[1] == '-'; at += strspn(at, " \t\r\n"))
        at = skip_long_bracket(at + 2) ?: at + strcspn(at, "\n");
    return at;
}

/* Passes a string, a word or else one character, and the blanks after it. */
static const char *next_token(const char *at)
{
    const char *end = at;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return skip_blanks(end > at ? end : skip_string(at) ?: at + (*at != '\0'));
}

/* What follows the next `word` that comes just before one of `followers`, or the text's end. */
static const char *find_word(const char *at, const char *word, const char *followers)
{
    size_t length = strlen(word);
    for (; *at; at = next_token(at)) {
        const char *after = strncmp(at, word, length) == 0 ? skip_blanks(at + length) : "";
        if (*after && strchr(followers, *after))
            return after;
    }
    return at;
}

/* Lua decodes the literal, in a state that has no library. */
static void put_literal(pt_buffer *out, const char *start, const char *end)
{
    lua_State *lua = luaL_newstate();
    if (!lua)
        return;
    pt_buffer code = {0};
    pt_put_string(&code, "return ");
    pt_put(&code, (pt_text){start, (size_t)(end - start)});
    if (luaL_loadbufferx(lua, code.data, code.length, "summary", "t") == LUA_OK &&
        lua_pcall(lua, 0, 1, 0) == LUA_OK)
        pt_put_string(out, lua_tostring(lua, -1));
    free(code.data);
    lua_close(lua);
}

const char *script_summary(const char *code)
{
    const char *at = find_word(skip_blanks(code), "describe", "({[\"'");
    if (*at == '(')
        at = next_token(at);
    if (*at == '{')
        at = next_token(find_word(at, "summary", "="));
    pt_buffer text = {0};
    for (const char *end; (end = skip_string(at)); at = skip_blanks(at + 2)) {
        put_literal(&text, at, end);
        at = skip_blanks(end);
        if (strncmp(at, "..", 2) != 0)
            break;
    }
    const char *line = pt_buffer_string(&text);
    line += strspn(line, " \n");
    const char *summary = pt_intern((pt_text){line, strcspn(line, "\n")})->data;
    free(text.data);
    return summary;
}
