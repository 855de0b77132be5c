/* The calls by which a script asks to be called: on events, ticks, gaps and the end. */
#include "binding.h"

void check_starting(lua_State *lua, const char *function)
{
    if (script_of(lua)->phase != PHASE_STARTING)
        raise_error(lua, "%s must be called as the script starts, not from a handler", function);
}

struct callback *check_callback(lua_State *lua, int index)
{
    luaL_checktype(lua, index, LUA_TFUNCTION);
    struct callback *callback = push_lasting(lua, sizeof *callback, 0);
    lua_pushvalue(lua, index);
    *callback = (struct callback){script_of(lua), luaL_ref(lua, LUA_REGISTRYINDEX)};
    return callback;
}

void callback_call(const struct callback *callback, const char *during)
{
    lua_State *lua = callback->script->lua;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, callback->function);
    lua_insert(lua, -2);
    callback->script->other_calls++;
    if (lua_pcall(lua, 1, 0, MESSAGE_HANDLER) != LUA_OK)
        error_report(callback->script, during);
}

static void *bind_type(pt_run *run, void *state, const pt_type *type)
{
    (void)run;
    const struct callback *callback = state;
    lua_State *lua = callback->script->lua;
    struct binding *binding = push_lasting(lua, sizeof *binding, 0);
    lua_pop(lua, 1);
    binding->callback = *callback;
    event_index_fields(lua, type, &binding->fields);
    return binding;
}

static int on(lua_State *lua)
{
    check_starting(lua, "pt.on");
    lua_settop(lua, 3);
    const char *pattern = pt_name_of(luaL_checkstring(lua, 1))->data;
    struct callback *callback = check_callback(lua, 2);
    struct settings settings =
        settings_check(lua, 3, "pt.on", "stack, filter, optional, all, system_wide, cgroup");
    const pt_type *type = pt_on(
        run_of(lua), pattern, event_deliver, callback, bind_type,
        .filter = settings_text(settings, "filter"), .stack = settings_flag(settings, "stack"),
        .optional = settings_flag(settings, "optional"), .all = settings_flag(settings, "all"),
        .system_wide = settings_flag(settings, "system_wide"),
        .cgroup = settings_flag(settings, "cgroup"));
    lua_pushboolean(lua, type != NULL);
    return 1;
}

static int has(lua_State *lua)
{
    const pt_type *type = pt_find_type(run_of(lua), luaL_checkstring(lua, 1));
    const char *field = luaL_optstring(lua, 2, NULL);
    lua_pushboolean(lua, type && (!field || pt_find_field(type, field)));
    return 1;
}

static void deliver_tick(void *state, uint64_t time)
{
    const struct callback *callback = state;
    lua_pushinteger(callback->script->lua, (lua_Integer)time);
    callback_call(callback, "a tick of pt.every");
}

uint64_t check_interval(lua_State *lua, int index, const char *function)
{
    uint64_t interval = 0;
    if (lua_type(lua, index) == LUA_TNUMBER)
        interval = (uint64_t)PT_MAX(luaL_checkinteger(lua, index), 0);
    else if (!pt_parse_duration(luaL_checkstring(lua, index), &interval))
        interval = 0;
    if (interval < 1000) /* pt.every(1, ...) is surely not meant as a nanosecond */
        raise_error(lua,
                    "%s: give an interval of at least 1us, as text such as \"100ms\" or in "
                    "nanoseconds",
                    function);
    return interval;
}

static int every(lua_State *lua)
{
    check_starting(lua, "pt.every");
    uint64_t interval = check_interval(lua, 1, "pt.every");
    pt_every(run_of(lua), interval, deliver_tick, check_callback(lua, 2));
    return 0;
}

static void deliver_gap(void *state, const pt_gap *gap)
{
    const struct callback *callback = state;
    lua_State *lua = callback->script->lua;
    lua_createtable(lua, 0, 5);
    set_field(lua, "kind", PT_STRING(gap->kind == PT_GAP_LOST ? "lost" : "switch"));
    set_field(lua, "cpu", PT_ID(gap->cpu));
    set_field(lua, "start", PT_UINT(gap->start));
    set_field(lua, "stop", PT_UINT(gap->end));
    set_field(lua, "lost", gap->lost ? PT_UINT(gap->lost) : PT_NONE);
    callback_call(callback, "a gap");
}

static int on_gap(lua_State *lua)
{
    check_starting(lua, "pt.on_gap");
    pt_on_gap(run_of(lua), deliver_gap, check_callback(lua, 1));
    return 0;
}

static int on_end(lua_State *lua)
{
    struct callback *callback = check_callback(lua, 1);
    *PT_PUSH(script_of(lua)->end_callbacks) = callback;
    return 0;
}

void subscribe_finish(struct script *script)
{
    for (size_t i = 0; i < script->end_callbacks.count && !pt_failed(script->run); i++) {
        lua_pushinteger(script->lua, (lua_Integer)pt_now(script->run));
        callback_call(script->end_callbacks.items[i], "the end of the input");
    }
}

static int stop(lua_State *lua)
{
    pt_stop(run_of(lua));
    return 0;
}

void subscribe_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"on", on},     {"has", has}, {"every", every}, {"on_gap", on_gap}, {"on_end", on_end},
        {"stop", stop}, {0}};
    library_add_waiting(lua, functions);
}
