/* pt.spans: open intervals by key. One that was open while events were lost is void. */
#include "binding.h"

#define SPANS_TYPE "ptrace.spans"

enum { MAX_PARTS = 6, KIND_BITS = 8, KIND_MASK = (1 << KIND_BITS) - 1 };

struct span {
    uint64_t start;
    lua_Integer value; /* or a reference to it */
    enum { HOLDS_NOTHING, HOLDS_INTEGER, HOLDS_REFERENCE } holds;
};

struct spans {
    pt_map *by_parts[MAX_PARTS + 1]; /* made when needed; the first is for a lone integer */
    int key_arguments;
};

/* A lone integer is one word. Other keys are a word of kinds, and then one for each part. */
struct key {
    pt_map *map;
    uint64_t words[1 + MAX_PARTS];
};

static void read_part(lua_State *lua, int index, struct key *key, size_t part)
{
    pt_value value;
    if (!to_value(lua, index, &value))
        raise_error(lua, "a %s cannot be part of a span's key", luaL_typename(lua, index));
    if (value.kind == PT_VALUE_TEXT)
        value = PT_NAME(pt_intern((pt_text){value.text, value.length}));
    key->words[0] |= (uint64_t)value.kind << part * KIND_BITS;
    key->words[1 + part] = value.bits;
}

static __attribute__((noinline)) void read_composite(lua_State *lua, struct spans *spans,
                                                     struct key *key)
{
    bool listed = spans->key_arguments == 1 && lua_istable(lua, 2);
    size_t parts = listed ? (size_t)lua_rawlen(lua, 2) : (size_t)spans->key_arguments;
    if (parts < 1 || parts > MAX_PARTS)
        raise_error(lua, "a span's key is one value, or a list of 1 to %d", MAX_PARTS);
    if (parts == 1 && lua_isnoneornil(lua, 2))
        raise_error(lua, "a span's key is nil");
    key->words[0] = 0;
    for (size_t i = 0; i < parts; i++) {
        if (listed)
            lua_rawgeti(lua, 2, (lua_Integer)i + 1);
        read_part(lua, listed ? -1 : 2 + (int)i, key, i);
        lua_pop(lua, listed);
    }
    if (parts == 1 && key->words[0] == PT_VALUE_INT) {
        key->words[0] = key->words[1];
        parts = 0;
    }
    if (!spans->by_parts[parts])
        spans->by_parts[parts] = pt_map_new(1 + parts, sizeof(struct span));
    key->map = spans->by_parts[parts];
}

/* Reads a method's key, and returns the index of the argument after it. */
static inline int read_key(lua_State *lua, struct key *key)
{
    struct spans *spans = method_self(lua);
    if (spans->key_arguments == 1 && lua_isinteger(lua, 2)) {
        key->map = spans->by_parts[0];
        key->words[0] = (uint64_t)lua_tointeger(lua, 2);
    } else {
        read_composite(lua, spans, key);
    }
    return 2 + spans->key_arguments;
}

/* The time at `index`, after which at most `spare` arguments may follow. */
static inline uint64_t read_time(lua_State *lua, int index, int spare)
{
    int whole;
    lua_Integer time = lua_tointegerx(lua, index, &whole);
    if (PT_UNLIKELY(!whole || spare < 0))
        raise_error(lua,
                    "expected open(key, time [, value]) or close(key, time), with a key of %d "
                    "and an integer time; for longer keys, use { a, b } or pt.spans{ keys = 2 }",
                    index - 2);
    return (uint64_t)time;
}

static void drop_value(lua_State *lua, const struct span *span)
{
    if (span->holds == HOLDS_REFERENCE)
        luaL_unref(lua, LUA_REGISTRYINDEX, (int)span->value);
}

static void push_span_value(lua_State *lua, const struct span *span)
{
    if (span->holds == HOLDS_NOTHING)
        lua_pushnil(lua);
    else if (span->holds == HOLDS_INTEGER)
        lua_pushinteger(lua, span->value);
    else
        lua_rawgeti(lua, LUA_REGISTRYINDEX, span->value);
}

static bool is_void(lua_State *lua, const struct span *span)
{
    return pt_lost_since(script_of(lua)->run, span->start, PT_ANY_CPU);
}

static int spans_begin(lua_State *lua)
{
    struct key key;
    int at = read_key(lua, &key), top = lua_gettop(lua);
    struct span opened = {read_time(lua, at, at + 1 - top)};
    if (top > at) {
        opened.holds = lua_isinteger(lua, top) ? HOLDS_INTEGER : HOLDS_REFERENCE;
        opened.value = opened.holds == HOLDS_INTEGER ? lua_tointeger(lua, top)
                                                     : luaL_ref(lua, LUA_REGISTRYINDEX);
        if (opened.holds == HOLDS_REFERENCE && opened.value == LUA_REFNIL)
            opened.holds = HOLDS_NOTHING;
    }
    struct span *span = pt_map_insert(key.map, key.words, NULL);
    drop_value(lua, span);
    *span = opened;
    return 0;
}

static int push_no_span(lua_State *lua)
{
    lua_pushnil(lua);
    return 1;
}

static int spans_close(lua_State *lua)
{
    struct key key;
    int at = read_key(lua, &key);
    uint64_t time = read_time(lua, at, at - lua_gettop(lua));
    struct span span;
    if (!pt_map_remove(key.map, key.words, &span))
        return push_no_span(lua);
    if (PT_UNLIKELY(time < span.start || is_void(lua, &span))) {
        ++*pt_discarded_intervals(run_of(lua));
        drop_value(lua, &span);
        return push_no_span(lua);
    }
    lua_pushinteger(lua, (lua_Integer)(time - span.start));
    if (span.holds == HOLDS_NOTHING)
        return 1;
    push_span_value(lua, &span);
    drop_value(lua, &span);
    return 2;
}

static int spans_peek(lua_State *lua)
{
    struct key key;
    read_key(lua, &key);
    const struct span *span = pt_map_find(key.map, key.words);
    if (!span || is_void(lua, span))
        return push_no_span(lua);
    lua_pushinteger(lua, (lua_Integer)span->start);
    push_span_value(lua, span);
    return 2;
}

static int spans_cancel(lua_State *lua)
{
    struct key key;
    struct span span;
    read_key(lua, &key);
    if (pt_map_remove(key.map, key.words, &span))
        drop_value(lua, &span);
    return 0;
}

static pt_value part_of(const uint64_t *words, size_t part)
{
    return (pt_value){.kind = (pt_value_kind)(words[0] >> part * KIND_BITS & KIND_MASK),
                      .bits = words[1 + part]};
}

static void push_key(lua_State *lua, const uint64_t *words, size_t parts)
{
    if (parts <= 1) {
        push_value(lua, parts ? part_of(words, 0) : PT_UINT(words[0]));
        return;
    }
    lua_createtable(lua, (int)parts, 0);
    for (size_t i = 0; i < parts; i++) {
        push_value(lua, part_of(words, i));
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

static int spans_list(lua_State *lua)
{
    const struct spans *spans = method_self(lua);
    lua_Integer count = 0;
    lua_newtable(lua);
    for (size_t parts = 0; parts <= MAX_PARTS; parts++) {
        const pt_map *map = spans->by_parts[parts];
        for (size_t i = 0; map && i < pt_map_count(map); i++) {
            const struct span *span = pt_map_value_at(map, i);
            if (is_void(lua, span))
                continue;
            lua_createtable(lua, 0, 3);
            push_key(lua, pt_map_key_at(map, i), parts);
            lua_setfield(lua, -2, "key");
            set_field(lua, "start", PT_UINT(span->start));
            push_span_value(lua, span);
            lua_setfield(lua, -2, "value");
            lua_rawseti(lua, -2, ++count);
        }
    }
    return 1;
}

static int spans_release(lua_State *lua)
{
    struct spans *spans = luaL_checkudata(lua, 1, SPANS_TYPE);
    spans->key_arguments = 0; /* so that a later finalizer gets an error for any key */
    for (size_t parts = 0; parts <= MAX_PARTS; parts++) {
        pt_map *map = spans->by_parts[parts];
        for (size_t i = 0; map && i < pt_map_count(map); i++)
            drop_value(lua, pt_map_value_at(map, i));
        pt_map_free(map);
        spans->by_parts[parts] = NULL;
    }
    return 0;
}

static int spans_new(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"open", spans_begin}, {"close", spans_close},
                                       {"peek", spans_peek},  {"cancel", spans_cancel},
                                       {"list", spans_list},  {0}};
    lua_settop(lua, 1);
    size_t keys = settings_count(settings_check(lua, 1, "pt.spans", "keys"), "keys", MAX_PARTS);
    struct spans *spans = lua_newuserdatauv(lua, sizeof *spans, 0);
    *spans = (struct spans){{pt_map_new(1, sizeof(struct span))}, keys ? (int)keys : 1};
    luaL_setmetatable(lua, SPANS_TYPE);
    wrap_object(lua, methods);
    return 1;
}

void spans_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"spans", spans_new}, {0}};
    luaL_newmetatable(lua, SPANS_TYPE);
    lua_pushcfunction(lua, spans_release);
    lua_setfield(lua, -2, "__gc");
    lua_pop(lua, 1);
    library_add_waiting(lua, functions);
}
