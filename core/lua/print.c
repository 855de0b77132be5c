/*
 * A script's standard output. It is escaped, since it carries recorded names, and it joins a text
 * report in order. Beside any other format it goes to standard error.
 */
#include "binding.h"

void put_lines(pt_buffer *out, pt_text text)
{
    size_t start = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] != '\n' && text.data[i] != '\t')
            continue;
        pt_put_printable(out, (pt_text){text.data + start, i - start});
        pt_put_char(out, text.data[i]);
        start = i + 1;
    }
    pt_put_printable(out, (pt_text){text.data + start, text.length - start});
}

static pt_buffer *destination(struct script *script)
{
    return script->prints_to_output ? pt_output(script->run, false) : &script->unwritten;
}

static void send_on(struct script *script)
{
    if (script->prints_to_output) {
        pt_output_drain(script->run);
    } else if (script->phase != PHASE_DESCRIBING && script->unwritten.length) {
        fwrite(script->unwritten.data, 1, script->unwritten.length, stderr);
        script->unwritten.length = 0;
    }
}

void print_start(struct script *script)
{
    script->prints_to_output = strcmp(pt_output_format(script->run), "text") == 0;
    if (script->prints_to_output && script->unwritten.length) {
        pt_put(destination(script), pt_buffer_text(&script->unwritten));
        script->unwritten.length = 0;
    }
    send_on(script);
}

static int print(lua_State *lua)
{
    struct script *script = script_of(lua);
    pt_buffer *out = destination(script);
    for (int i = 1, count = lua_gettop(lua); i <= count; i++) {
        pt_text text;
        text.data = luaL_tolstring(lua, i, &text.length);
        if (i > 1)
            pt_put_char(out, '\t');
        put_lines(out, text);
        lua_pop(lua, 1);
    }
    pt_put_char(out, '\n');
    send_on(script);
    return 0;
}

static ssize_t write_stream(void *script, const char *data, size_t length)
{
    put_lines(destination(script), (pt_text){data, length});
    send_on(script);
    return (ssize_t)length;
}

void print_open(lua_State *lua)
{
    struct script *script = script_of(lua);
    lua_register(lua, "print", print);
    script->output = fopencookie(script, "w", (cookie_io_functions_t){.write = write_stream});
    if (!script->output)
        return;
    setvbuf(script->output, NULL, _IONBF, 0);
    lua_getglobal(lua, "io");
    lua_getfield(lua, -1, "stdout");
    ((luaL_Stream *)lua_touserdata(lua, -1))->f = script->output;
    lua_pop(lua, 2);
}
