/* pt.describe and pt.options: what a script says of itself before any input is open. */
#include "binding.h"

#include <stdlib.h>

#define OPTION_TYPES "flag, string, integer, number, duration" /* as in pt_option_kind */
#define OPTION_SETTINGS "1, name, type, default, help, choices, letter, value, required, positional"

/* The first line is the summary, and the others are help. */
static void describe_by_text(pt_plugin *plugin, const char *text)
{
    text += strspn(text, " \n");
    size_t length = strcspn(text, "\n");
    plugin->summary = pt_intern((pt_text){text, length})->data;
    text += length + strspn(text + length, "\n");
    if (*text)
        plugin->help = pt_name_of(text)->data;
}

static int describe(lua_State *lua)
{
    struct script *script = script_of(lua);
    if (script->run) {
        pt_warn(script->run, "%s: pt.describe must come first for --help to show it", script->path);
        return 0;
    }
    lua_settop(lua, 2);
    bool has_text = !lua_istable(lua, 1);
    struct settings settings =
        settings_check(lua, has_text ? 2 : 1, "pt.describe", "summary, help, example");
    const char *summary = has_text ? luaL_checkstring(lua, 1) : settings_text(settings, "summary");
    const char *help = settings_text(settings, "help");
    if (summary)
        describe_by_text(&script->plugin, summary);
    if (help)
        script->plugin.help = help;
    script->plugin.example = settings_text(settings, "example");
    return 0;
}

/* min_size is --min-size. */
static const char *dashed(lua_State *lua, const char *name)
{
    return pt_name_of(luaL_gsub(lua, name, "_", "-"))->data;
}

/* Without a type, it is that of the default, which is on top. */
static pt_option_kind read_kind(struct settings settings)
{
    lua_State *lua = settings.lua;
    const char *type = settings_text(settings, "type");
    if (!type && lua_type(lua, -1) == LUA_TNUMBER)
        return lua_isinteger(lua, -1) ? PT_OPTION_INT : PT_OPTION_REAL;
    if (!type)
        return lua_isboolean(lua, -1) ? PT_OPTION_FLAG : PT_OPTION_TEXT;
    int kind = word_position(OPTION_TYPES, type);
    if (kind < 0)
        raise_error(lua, "%s: unknown type '%s'; the types are " OPTION_TYPES, settings.owner,
                    type);
    return (pt_option_kind)kind;
}

/* The default on top, as a user would type it. */
static const char *read_preset(struct settings settings, pt_option_kind kind)
{
    lua_State *lua = settings.lua;
    if (!lua_toboolean(lua, -1))
        return NULL;
    if (kind == PT_OPTION_FLAG)
        raise_error(lua, "%s: a flag is false unless it is given", settings.owner);
    int whole;
    lua_Integer integer = lua_tointegerx(lua, -1, &whole);
    if (whole && kind == PT_OPTION_INT)
        lua_pushinteger(lua, integer);
    else if (whole && kind == PT_OPTION_DURATION && lua_type(lua, -1) == LUA_TNUMBER)
        lua_pushfstring(lua, "%Ins", integer);
    uint64_t ns;
    bool fits = kind == PT_OPTION_INT    ? whole
                : kind == PT_OPTION_REAL ? lua_isnumber(lua, -1)
                : kind == PT_OPTION_TEXT ? lua_isstring(lua, -1)
                                         : lua_type(lua, -1) == LUA_TSTRING &&
                                               pt_parse_duration(lua_tostring(lua, -1), &ns);
    if (!fits)
        raise_error(lua, "%s: the default does not fit its type", settings.owner);
    return pt_name_of(lua_tostring(lua, -1))->data;
}

static const char *read_choices(struct settings settings, const char *preset)
{
    lua_State *lua = settings.lua;
    if (!settings_push(settings, "choices", LUA_TTABLE))
        return NULL;
    pt_buffer *choices = scratch_of(lua);
    bool has_preset = !preset;
    for (int i = 1; lua_rawgeti(lua, -1, i) != LUA_TNIL; i++, lua_pop(lua, 1)) {
        const char *choice = lua_tostring(lua, -1);
        if (!choice || strchr(choice, '|'))
            raise_error(lua, "%s: choices are strings without '|'", settings.owner);
        has_preset = has_preset || strcmp(choice, preset) == 0;
        pt_put_format(choices, "%s%s", i > 1 ? "|" : "", choice);
    }
    if (!has_preset)
        raise_error(lua, "%s: the default is not among the choices", settings.owner);
    return pt_intern(pt_buffer_text(choices))->data;
}

static char read_letter(struct settings settings)
{
    const char *letter = settings_text(settings, "letter");
    if (!letter)
        return 0;
    if (strlen(letter) != 1)
        raise_error(settings.lua, "%s: 'letter' must be one character", settings.owner);
    return *letter;
}

/* Reads the declaration on top: a table of settings, or just a default. */
static pt_option read_option(lua_State *lua, const char *name)
{
    if (!lua_istable(lua, -1)) {
        lua_newtable(lua);
        lua_pushvalue(lua, -2);
        lua_setfield(lua, -2, "default");
    }
    const char *owner = lua_pushfstring(lua, "option '%s'", name);
    struct settings settings = settings_check(lua, -2, owner, OPTION_SETTINGS);
    const char *help = settings_text(settings, "help");
    pt_option option = {.name = dashed(lua, name),
                        .help = help ? help : "",
                        .value_name = settings_text(settings, "value"),
                        .letter = read_letter(settings),
                        .required = settings_flag(settings, "required"),
                        .positional = settings_flag(settings, "positional")};
    lua_getfield(lua, settings.index, "default");
    option.kind = read_kind(settings);
    option.preset = read_preset(settings, option.kind);
    option.choices = read_choices(settings, option.preset);
    return option;
}

/* Declares the option on top, and notes at index 2 what the command line calls it. */
static void declare(lua_State *lua, const char *name)
{
    struct script *script = script_of(lua);
    int top = lua_gettop(lua);
    pt_option option = read_option(lua, name);
    if (lua_getfield(lua, 2, name) != LUA_TNIL)
        raise_error(lua, "option '%s' is declared twice", name);
    lua_pushstring(lua, option.name);
    lua_setfield(lua, 2, name);
    *PT_PUSH(script->options) = option;
    lua_settop(lua, top);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const pt_option *)a)->name, ((const pt_option *)b)->name);
}

/* Options in a list keep their order. Those under their names have none, and so are sorted. */
static void declare_all(lua_State *lua)
{
    struct script *script = script_of(lua);
    size_t listed = 0, positional = 0;
    for (; lua_rawgeti(lua, 1, (lua_Integer)listed + 1) == LUA_TTABLE; listed++, lua_pop(lua, 1))
        declare(lua, settings_name(lua, -1, "pt.options"));
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) == LUA_TSTRING) {
            declare(lua, lua_tostring(lua, -2));
            positional += script->options.items[script->options.count - 1].positional;
        } else if ((size_t)lua_tointeger(lua, -2) - 1 >= listed) {
            raise_error(lua, "pt.options: write name = { ... } or { \"name\", ... }");
        }
    }
    if (positional > 1)
        raise_error(lua, "pt.options: positional options need an order: write { \"name\", ... }");
    size_t named = script->options.count - listed;
    *PT_PUSH(script->options) = (pt_option){0};
    qsort(script->options.items + listed, named, sizeof(pt_option), by_name);
    script->plugin.options = script->options.items;
}

static int undeclared_option(lua_State *lua)
{
    const char *name = luaL_tolstring(lua, 2, NULL);
    if (lua_getfield(lua, lua_upvalueindex(1), name) == LUA_TNIL)
        raise_error(lua, "no option '%s' was declared", name);
    return 0;
}

/* A flag that was not given is false, not unknown. */
static pt_value value_of(const struct script *script, const char *name)
{
    const pt_option *option = script->options.items;
    while (strcmp(option->name, name) != 0)
        option++;
    return option->kind == PT_OPTION_FLAG ? PT_BOOL(pt_option_flag(script->run, name))
                                          : pt_option_value(script->run, name);
}

static int push_values(lua_State *lua, int status, lua_KContext context)
{
    (void)status, (void)context;
    lua_settop(lua, 2);
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, 2); lua_pop(lua, 1)) {
        push_value(lua, value_of(script_of(lua), lua_tostring(lua, -1)));
        lua_setfield(lua, 3, lua_tostring(lua, -3));
    }
    lua_newtable(lua);
    lua_pushvalue(lua, 2);
    lua_pushcclosure(lua, undeclared_option, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, 3);
    return 1;
}

static int options(lua_State *lua)
{
    struct script *script = script_of(lua);
    if (script->phase != PHASE_DESCRIBING)
        raise_error(lua, "pt.options must be called once, before every call but pt.describe");
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    lua_newtable(lua);
    script->plugin.options = NULL;
    script->options.count = 0;
    declare_all(lua);
    return library_wait(lua, push_values);
}

void options_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"describe", describe}, {"options", options}, {0}};
    luaL_setfuncs(lua, functions, 0);
}
