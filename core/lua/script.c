/*
 * A script's life. Its main chunk runs once, as a coroutine: loading runs it up to the first call
 * that needs the run, where it yields, and `start` resumes it.
 */
#include "script.h"

#include "binding.h"

#include <stdlib.h>

/* Drops a byte order mark and a #! line, but not that line's end, so that line numbers hold. */
static pt_text without_preamble(pt_text code)
{
    const char *at = code.data, *end = code.data + code.length;
    if (code.length >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0)
        at += 3;
    if (at < end && *at == '#')
        while (at < end && *at != '\n')
            at++;
    return (pt_text){at, (size_t)(end - at)};
}

static bool compile(lua_State *lua, const struct script_source *source)
{
    if (!source->code.data)
        return luaL_loadfilex(lua, source->path, "t") == LUA_OK;
    pt_text code = without_preamble(source->code);
    const char *name = lua_pushfstring(lua, "@%s", source->path);
    int status = luaL_loadbufferx(lua, code.data, code.length, name, "t");
    lua_remove(lua, -2);
    return status == LUA_OK;
}

/* Runs the main chunk until it waits or ends. On failure, leaves a description of the error. */
static bool resume(struct script *script)
{
    lua_State *chunk = script->chunk;
    int results;
    int status = lua_resume(chunk, script->lua, 0, &results);
    bool waits = status == LUA_YIELD && script->phase == PHASE_DESCRIBING && results == 1 &&
                 lua_touserdata(chunk, -1) == script;
    if (waits) {
        lua_pop(chunk, 1);
        return true;
    }
    script->chunk = NULL;
    if (status == LUA_OK)
        return true;
    if (status == LUA_YIELD)
        lua_pushfstring(chunk, "%s: attempt to yield from outside a coroutine", script->path);
    error_describe(script->lua, chunk, 0);
    return false;
}

static void start(pt_run *run, void *state)
{
    (void)state;
    struct script *script = pt_plugin_of(run)->data;
    script->run = run;
    script->phase = PHASE_STARTING;
    print_start(script);
    if (script->chunk && !resume(script))
        error_report(script, NULL);
    script->phase = PHASE_RUNNING;
}

static void finish(pt_run *run, void *state)
{
    (void)state;
    subscribe_finish(pt_plugin_of(run)->data);
}

static struct script *script_new(const struct script_source *source)
{
    struct script *script = pt_alloc(1, sizeof *script);
    script->plugin = (pt_plugin){PT_ABI_VERSION,
                                 sizeof(pt_plugin),
                                 .name = pt_name_of(source->name)->data,
                                 .summary = "A Lua script",
                                 .data = script,
                                 .start = start,
                                 .finish = finish};
    script->path = pt_name_of(source->path)->data;
    script->serial = 1;
    return script;
}

static bool first_pass(struct script *script, const struct script_source *source)
{
    lua_State *lua = script->lua;
    *(struct script **)lua_getextraspace(lua) = script;
    library_open(lua);
    lua_pushcfunction(lua, error_handler);
    if (!compile(lua, source))
        return false;
    script->chunk = lua_newthread(lua);
    luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_xmove(lua, script->chunk, 1);
    return resume(script);
}

const pt_plugin *script_load(const struct script_source *source, pt_buffer *message)
{
    lua_State *lua = luaL_newstate();
    if (!lua) {
        pt_put_string(message, "out of memory");
        return NULL;
    }
    struct script *script = script_new(source);
    script->lua = lua;
    interrupt_watch(script);
    if (first_pass(script, source))
        return &script->plugin;
    fwrite(pt_buffer_string(&script->unwritten), 1, script->unwritten.length, stderr);
    const char *reason = lua_tostring(lua, -1);
    if (!strstr(reason, source->name) && !strstr(reason, source->path))
        pt_put_format(message, "%s: ", source->path);
    put_lines(message, pt_text_of(reason));
    script_free(&script->plugin);
    return NULL;
}

void script_free(const pt_plugin *plugin)
{
    if (!plugin)
        return;
    struct script *script = plugin->data;
    /* The run is gone, but the script's finalizers are yet to run. */
    script->run = NULL;
    script->prints_to_output = false;
    interrupt_forget(script);
    lua_close(script->lua);
    if (script->output)
        fclose(script->output);
    free(script->end_callbacks.items);
    free(script->options.items);
    free(script->unwritten.data);
    free(script->scratch.data);
    free(script);
}
