/* pt.count{...}: turns its settings into a pt_count_spec. */
#include "binding.h"

static const char OWNER[] = "pt.count";

/* A string as it is, or a list of them joined by commas. NULL when absent. */
static const char *read_list(struct settings settings, const char *key)
{
    lua_State *lua = settings.lua;
    int top = lua_gettop(lua);
    if (lua_getfield(lua, settings.index, key) != LUA_TTABLE) {
        lua_settop(lua, top);
        return settings_text(settings, key);
    }
    const char *list = "";
    for (int i = 1; lua_rawgeti(lua, top + 1, i) != LUA_TNIL; i++, lua_settop(lua, top + 1)) {
        const char *item = settings_name(lua, -1, OWNER);
        list = pt_name_of(lua_pushfstring(lua, "%s%s%s", list, *list ? "," : "", item))->data;
    }
    lua_settop(lua, top);
    return list;
}

/* The position of the setting's value among `choices`; zero when absent. */
static int read_choice(struct settings settings, const char *key, const char *choices)
{
    const char *text = settings_text(settings, key);
    int position = text ? word_position(choices, text) : 0;
    if (position < 0)
        raise_error(settings.lua, "%s: '%s' is one of %s, not '%s'", OWNER, key, choices, text);
    return position;
}

static void deliver_row(void *state, const pt_column *columns, const pt_value *cells, size_t count,
                        uint64_t time)
{
    const struct callback *callback = state;
    lua_State *lua = callback->script->lua;
    if (pt_failed(callback->script->run))
        return;
    lua_createtable(lua, 0, (int)count + 1);
    set_field(lua, "time_ns", PT_UINT(time));
    for (size_t i = 0; i < count; i++)
        set_field(lua, columns[i].name, cells[i]);
    callback_call(callback, "a row of pt.count");
}

static pt_count_spec read_spec(struct settings settings)
{
    lua_State *lua = settings.lua;
    pt_count_spec spec = {
        .size = sizeof spec,
        .events = read_list(settings, "event"),
        .by = read_list(settings, "by"),
        .sum = settings_text(settings, "sum"),
        .hist = settings_text(settings, "hist"),
        .filter = settings_text(settings, "filter"),
        .name = settings_text(settings, "name"),
        .title = settings_text(settings, "title"),
        .unit = (pt_unit)read_choice(settings, "unit", "none, ns, time, bytes, percent"),
        .optional = settings_flag(settings, "optional"),
        .way = (pt_count_way)read_choice(settings, "way", "auto, kernel, ring"),
        .max_keys = (uint32_t)settings_count(settings, "max_keys", PT_COUNT_MAX_KEYS),
    };
    if (!spec.events && lua_rawgeti(lua, settings.index, 1) != LUA_TNIL)
        spec.events = settings_name(lua, -1, OWNER);
    if (!spec.events)
        raise_error(lua, "pt.count needs an event, as in pt.count{ event = \"kmem:kmalloc\" }");
    if (lua_getfield(lua, settings.index, "interval") != LUA_TNIL)
        spec.interval = check_interval(lua, -1, OWNER);
    if (settings_push(settings, "each", LUA_TFUNCTION)) {
        spec.each = deliver_row;
        spec.state = check_callback(lua, lua_gettop(lua));
    }
    return spec;
}

static int flush(lua_State *lua)
{
    pt_result **result = method_self(lua);
    pt_result_flush(*result, (uint64_t)luaL_optinteger(lua, 2, (lua_Integer)pt_now(run_of(lua))));
    return 0;
}

static int count(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"flush", flush}, {0}};
    check_starting(lua, OWNER);
    lua_settop(lua, 1);
    pt_count_spec spec =
        read_spec(settings_check(lua, 1, OWNER,
                                 "1, event, by, sum, hist, filter, interval, name, "
                                 "title, unit, optional, each, way, max_keys"));
    pt_result **result = push_lasting(lua, sizeof(pt_result *), 0);
    *result = pt_count_new(run_of(lua), &spec);
    if (spec.each)
        return 0;
    wrap_object(lua, methods);
    return 1;
}

void count_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"count", count}, {0}};
    library_add_waiting(lua, functions);
}
