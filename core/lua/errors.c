/* Turns a Lua error into the run's failure: where it was, during what, and how it got there. */
#include "binding.h"

#include <stdlib.h>

enum { MAX_FRAMES = 8, MAX_LEVELS = 64, KEPT_END = 1000 };

void raise_error(lua_State *lua, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    luaL_where(lua, 1);
    lua_pushvfstring(lua, format, arguments);
    va_end(arguments);
    lua_concat(lua, 2);
    lua_error(lua);
    abort();
}

/* Lua frames only. It is left empty if the message names its one line already. */
static void push_traceback(lua_State *lua, lua_State *thread, int level, const char *message)
{
    pt_buffer *out = scratch_of(lua);
    lua_Debug frame;
    int frames = 0;
    bool named = false;
    for (; frames < MAX_FRAMES && level < MAX_LEVELS && lua_getstack(thread, level, &frame);
         level++) {
        lua_getinfo(thread, "Sln", &frame);
        if (frame.currentline < 0)
            continue;
        pt_put_string(out, frames++ ? "\n  called from " : "\n  at ");
        size_t place = out->length;
        pt_put_format(out, "%s:%d", frame.short_src, frame.currentline);
        named = strncmp(message, pt_buffer_string(out) + place, out->length - place) == 0;
        if (frame.name)
            pt_put_format(out, ", in %s", frame.name);
    }
    if (frames == 1 && named)
        out->length = 0;
    push_text(lua, pt_buffer_text(out));
}

/* Each nested coroutine puts its place first, so the cause may be at the end of a long message. */
static void push_abridged(lua_State *lua, const char *message)
{
    size_t length = strlen(message);
    if (length / 3 < KEPT_END) {
        lua_pushstring(lua, message);
        return;
    }
    lua_pushlstring(lua, message, KEPT_END);
    lua_pushfstring(lua, " ... %s", message + length - KEPT_END);
    lua_concat(lua, 2);
}

void error_describe(lua_State *lua, lua_State *thread, int level)
{
    if (lua_isstring(thread, -1))
        push_abridged(lua, lua_tostring(thread, -1));
    else
        lua_pushfstring(lua, "%s: a %s was raised as an error", script_of(lua)->path,
                        luaL_typename(thread, -1));
    push_traceback(lua, thread, level, lua_tostring(lua, -1));
    lua_concat(lua, 2);
}

int error_handler(lua_State *lua)
{
    if (lua_istable(lua, 1))
        luaL_callmeta(lua, 1, "__tostring");
    error_describe(lua, lua, 1);
    return 1;
}

void error_report(struct script *script, const char *during)
{
    lua_State *lua = script->lua;
    pt_text error;
    error.data = lua_tolstring(lua, -1, &error.length);
    if (!script->exited) {
        pt_buffer *out = scratch_of(lua);
        /* Lua calls no message handler for this one, so it comes without a place. */
        if (strcmp(error.data, "not enough memory") == 0)
            pt_put_format(out, "%s: ", script->path);
        put_lines(out, error);
        if (during) {
            pt_put_string(out, "\n  while handling ");
            pt_put_printable(out, pt_text_of(during));
            pt_put_string(out, " at ");
            pt_put_time(out, pt_now(script->run), 9);
        }
        pt_fail(script->run, "%s", pt_buffer_string(out));
    }
    script->exited = false;
    lua_pop(lua, 1);
}
