/* Reads tables of named arguments strictly, so that a misspelt key is an error. */
#include "binding.h"

int word_position(const char *list, const char *word)
{
    for (int position = 0; *list; position++) {
        size_t length = strcspn(list, ",");
        if (strncmp(list, word, length) == 0 && !word[length])
            return position;
        list += length + strspn(list + length, ", ");
    }
    return -1;
}

struct settings settings_check(lua_State *lua, int index, const char *owner, const char *known)
{
    index = lua_absindex(lua, index);
    if (lua_isnil(lua, index)) {
        lua_newtable(lua);
        lua_replace(lua, index);
    }
    if (!lua_istable(lua, index))
        raise_error(lua, "%s: expected a table of settings (%s), got a %s", owner, known,
                    luaL_typename(lua, index));
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 2)) {
        const char *key = luaL_tolstring(lua, -2, NULL);
        if (word_position(known, key) < 0)
            raise_error(lua, "%s: unknown setting '%s'; the settings are %s", owner, key, known);
    }
    return (struct settings){lua, index, owner};
}

bool settings_push(struct settings settings, const char *key, int type)
{
    lua_State *lua = settings.lua;
    int found = lua_getfield(lua, settings.index, key);
    if (found == type)
        return true;
    if (found != LUA_TNIL)
        raise_error(lua, "%s: '%s' must be a %s, not a %s", settings.owner, key,
                    lua_typename(lua, type), lua_typename(lua, found));
    lua_pop(lua, 1);
    return false;
}

bool settings_flag(struct settings settings, const char *key)
{
    if (!settings_push(settings, key, LUA_TBOOLEAN))
        return false;
    bool flag = lua_toboolean(settings.lua, -1);
    lua_pop(settings.lua, 1);
    return flag;
}

const char *settings_text(struct settings settings, const char *key)
{
    if (!settings_push(settings, key, LUA_TSTRING))
        return NULL;
    const char *text = pt_name_of(lua_tostring(settings.lua, -1))->data;
    lua_pop(settings.lua, 1);
    return text;
}

size_t settings_count(struct settings settings, const char *key, size_t limit)
{
    if (!settings_push(settings, key, LUA_TNUMBER))
        return 0;
    lua_Integer count = lua_tointeger(settings.lua, -1);
    if (count < 1 || (size_t)count > limit)
        raise_error(settings.lua, "%s: '%s' must be a whole number from 1 to %I", settings.owner,
                    key, (lua_Integer)limit);
    lua_pop(settings.lua, 1);
    return (size_t)count;
}

const char *settings_name(lua_State *lua, int index, const char *owner)
{
    index = lua_absindex(lua, index);
    int top = lua_gettop(lua);
    if (!lua_istable(lua, index))
        lua_pushvalue(lua, index);
    else if (lua_getfield(lua, index, "name") == LUA_TNIL)
        lua_rawgeti(lua, index, 1);
    if (lua_type(lua, -1) != LUA_TSTRING || !*lua_tostring(lua, -1))
        raise_error(lua, "%s: each entry needs a name, as in { \"size\", ... }", owner);
    const char *name = pt_name_of(lua_tostring(lua, -1))->data;
    lua_settop(lua, top);
    return name;
}
