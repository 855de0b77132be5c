/* Builds the `ptrace` module, and fits Lua's own libraries to a script that is a handler. */
#include "binding.h"

#include <limits.h>
#include <lualib.h>
#include <stdlib.h>

static int call_waiting(lua_State *lua, int status, lua_KContext context)
{
    (void)status, (void)context;
    const luaL_Reg *function = lua_touserdata(lua, lua_upvalueindex(1));
    return function->func(lua);
}

int library_wait(lua_State *lua, lua_KFunction then)
{
    struct script *script = script_of(lua);
    if (lua != script->chunk || !lua_isyieldable(lua))
        raise_error(lua, "a script's first ptrace call cannot be made in a coroutine or in a "
                         "callback of the standard library: call pt.options first, outside it");
    lua_pushlightuserdata(lua, script);
    return lua_yieldk(lua, 1, 0, then);
}

static int wait_for_run(lua_State *lua)
{
    return script_of(lua)->run ? call_waiting(lua, LUA_OK, 0) : library_wait(lua, call_waiting);
}

void library_add_waiting(lua_State *lua, const luaL_Reg *functions)
{
    for (; functions->name; functions++) {
        lua_pushlightuserdata(lua, (void *)(uintptr_t)functions);
        lua_pushcclosure(lua, wait_for_run, 1);
        lua_setfield(lua, -2, functions->name);
    }
}

/* The stack holds the module's name, the loaded modules, and at the top what it returned. */
static int keep_module(lua_State *lua, int status, lua_KContext context)
{
    (void)status, (void)context;
    const char *name = lua_tostring(lua, 1);
    if (lua_isnil(lua, -1) && lua_getfield(lua, 2, name) == LUA_TNIL)
        lua_pushboolean(lua, true);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, 2, name);
    return 1;
}

/* Pushes the file of the module named at index 1, or nil. */
static const char *find_module(lua_State *lua)
{
    lua_getfield(lua, lua_upvalueindex(2), "searchpath");
    lua_pushvalue(lua, 1);
    lua_getfield(lua, lua_upvalueindex(2), "path");
    lua_call(lua, 2, 1);
    return lua_tostring(lua, -1);
}

/* Lua's own `require`, the first upvalue, would not let a module wait for the run. */
static int require_module(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    lua_settop(lua, 1);
    lua_getfield(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(lua, 2, name);
    if (lua_toboolean(lua, -1))
        return 1;
    lua_getfield(lua, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    const char *path = lua_getfield(lua, -1, name) == LUA_TNIL ? find_module(lua) : NULL;
    if (!path) {
        lua_pushvalue(lua, lua_upvalueindex(1));
        lua_pushvalue(lua, 1);
        lua_call(lua, 1, 1);
        return 1;
    }
    if (luaL_loadfilex(lua, path, "t") != LUA_OK)
        raise_error(lua, "cannot load module '%s': %s", name, lua_tostring(lua, -1));
    lua_pushvalue(lua, 1);
    lua_pushstring(lua, path);
    lua_callk(lua, 2, 1, 0, keep_module);
    return keep_module(lua, LUA_OK, 0);
}

static void add_folder(luaL_Buffer *search, const char *folder, size_t length)
{
    static const char *const templates[] = {"/?.lua;", "/?/init.lua;"};
    for (size_t i = 0; length && i < PT_COUNT(templates); i++) {
        luaL_addlstring(search, folder, length);
        luaL_addstring(search, templates[i]);
    }
}

static void add_folder_of(luaL_Buffer *search, const char *path)
{
    const char *slash = strrchr(path, '/');
    add_folder(search, slash ? path : ".", slash ? PT_MAX((size_t)(slash - path), (size_t)1) : 1);
}

/* Modules are beside the script's real file, beside a link to it, or in PTRACE_PATH. */
static void push_search_path(lua_State *lua, const char *path)
{
    luaL_Buffer search;
    luaL_buffinit(lua, &search);
    char real[PATH_MAX];
    if (realpath(path, real))
        add_folder_of(&search, real);
    add_folder_of(&search, path);
    for (const char *at = getenv("PTRACE_PATH"); at && *at; at += strspn(at, ":")) {
        add_folder(&search, at, strcspn(at, ":"));
        at += strcspn(at, ":");
    }
    luaL_pushresult(&search);
}

static void replace_require(lua_State *lua)
{
    lua_getglobal(lua, "require");
    lua_getglobal(lua, "package");
    push_search_path(lua, script_of(lua)->path);
    lua_getfield(lua, -2, "path");
    lua_concat(lua, 2);
    lua_setfield(lua, -2, "path");
    lua_pushcclosure(lua, require_module, 2);
    lua_setglobal(lua, "require");
}

/* Ending the process would lose the output, and that of every other handler. */
static int exit_script(lua_State *lua)
{
    struct script *script = script_of(lua);
    lua_Integer status =
        lua_isboolean(lua, 1) ? !lua_toboolean(lua, 1) : luaL_optinteger(lua, 1, 0);
    if (status)
        pt_fail(script->run, "%s exited with status %lld", script->path, status);
    pt_stop(script->run);
    script->exited = true;
    raise_error(lua, "the script has exited");
}

static int unknown_function(lua_State *lua)
{
    raise_error(lua, "ptrace has no function '%s'", luaL_tolstring(lua, 2, NULL));
}

static int open_module(lua_State *lua)
{
    lua_newtable(lua);
    options_open(lua);
    subscribe_open(lua);
    spans_open(lua);
    results_open(lua);
    calls_open(lua);
    count_open(lua);
    helpers_open(lua);
    lua_newtable(lua);
    lua_pushcfunction(lua, unknown_function);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    return 1;
}

void library_open(lua_State *lua)
{
    static const luaL_Reg os_functions[] = {{"exit", exit_script}, {0}};
    luaL_openlibs(lua);
    replace_require(lua);
    print_open(lua);
    event_open(lua);
    stack_open(lua);
    lua_getglobal(lua, "os");
    library_add_waiting(lua, os_functions);
    lua_pop(lua, 1);
    luaL_requiref(lua, "ptrace", open_module, false);
    lua_setglobal(lua, "pt");
}
