/*
 * Lets a signal handler see whether a script is running, and break into it, at no cost to a call.
 */
#include "binding.h"
#include "script.h"

/* Scripts run on the thread that takes the signals. */
static struct script *volatile scripts;

void interrupt_watch(struct script *script)
{
    script->next = scripts;
    scripts = script;
}

void interrupt_forget(const struct script *script)
{
    for (struct script *volatile *link = &scripts; *link; link = &(*link)->next) {
        if (*link == script) {
            *link = script->next;
            return;
        }
    }
}

static bool is_running(lua_State *thread)
{
    lua_Debug frame;
    return thread && lua_status(thread) == LUA_OK && lua_getstack(thread, 0, &frame);
}

uint64_t script_current_call(void)
{
    uint64_t calls = 0;
    bool running = false;
    for (const struct script *script = scripts; script; script = script->next) {
        calls += script->serial + script->other_calls;
        running |= is_running(script->lua) || is_running(script->chunk);
    }
    return running ? calls : 0;
}

/* The hook stays, so that no pcall can go on from the error. */
static void raise_interruption(lua_State *lua, lua_Debug *frame)
{
    (void)frame;
    luaL_where(lua, 0);
    lua_pushliteral(lua, "interrupted");
    lua_concat(lua, 2);
    lua_error(lua);
}

void script_interrupt(void)
{
    for (const struct script *script = scripts; script; script = script->next) {
        lua_sethook(script->lua, raise_interruption, LUA_MASKCOUNT, 1);
        if (script->chunk)
            lua_sethook(script->chunk, raise_interruption, LUA_MASKCOUNT, 1);
    }
}
