/* Values between C and Lua. Names that recur are pushed from caches, without hashing their text. */
#include "binding.h"

pt_buffer *scratch_of(lua_State *lua)
{
    pt_buffer *scratch = &script_of(lua)->scratch;
    scratch->length = 0;
    return scratch;
}

/* Pushes the key's string and returns NULL, or else returns the slot for remember(). */
static inline struct cached_string *push_cached(lua_State *lua, struct string_cache *cache,
                                                uint64_t first, uint64_t second)
{
    struct cached_string *slot = &cache->slots[cache_slot(first + second * 31, STRING_CACHE_BITS)];
    if (PT_UNLIKELY(slot->key[0] != first || slot->key[1] != second || !slot->reference))
        return slot;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, slot->reference);
    return NULL;
}

/* Pushes the text, and keeps it in the slot. */
static void remember(lua_State *lua, struct cached_string *slot, uint64_t first, uint64_t second,
                     pt_text text)
{
    push_text(lua, text);
    lua_pushvalue(lua, -1);
    if (slot->reference)
        lua_rawseti(lua, LUA_REGISTRYINDEX, slot->reference);
    else
        slot->reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    slot->key[0] = first;
    slot->key[1] = second;
}

void push_name(lua_State *lua, const pt_name *name)
{
    if (!name) {
        lua_pushnil(lua);
        return;
    }
    struct cached_string *slot = push_cached(lua, &script_of(lua)->names, (uintptr_t)name, 0);
    if (slot)
        remember(lua, slot, (uintptr_t)name, 0, pt_name_text(name));
}

static void push_symbol(lua_State *lua, uint64_t address)
{
    struct script *script = script_of(lua);
    struct cached_string *slot = push_cached(lua, &script->names, 0, address);
    if (!slot)
        return;
    pt_buffer *text = scratch_of(lua);
    pt_put_location(text, pt_frame_at(script->run, NULL, address));
    remember(lua, slot, 0, address, pt_buffer_text(text));
}

void push_value(lua_State *lua, pt_value value)
{
    switch (value.kind) {
    case PT_VALUE_INT:
    case PT_VALUE_UINT:
    case PT_VALUE_ADDRESS:
        lua_pushinteger(lua, value.integer);
        break;
    case PT_VALUE_REAL:
        lua_pushnumber(lua, value.real);
        break;
    case PT_VALUE_BOOL:
        lua_pushboolean(lua, value.bits != 0);
        break;
    case PT_VALUE_TEXT:
        lua_pushlstring(lua, value.text, value.length);
        break;
    case PT_VALUE_NAME:
        push_name(lua, value.name);
        break;
    case PT_VALUE_SYMBOL:
        push_symbol(lua, value.bits);
        break;
    case PT_VALUE_STACK:
        push_stack(lua, value.stack);
        break;
    default:
        lua_pushnil(lua);
    }
}

static void push_chars(lua_State *lua, const pt_event *event, const pt_field *field)
{
    uint64_t words[2]; /* a task's name fills just these */
    if (field->place != PT_PLACE_INLINE || field->size != sizeof words) {
        push_text(lua, pt_string(event, field));
        return;
    }
    memcpy(words, event->payload + field->offset, sizeof words);
    struct cached_string *slot = push_cached(lua, &script_of(lua)->short_texts, words[0], words[1]);
    if (slot)
        remember(lua, slot, words[0], words[1], pt_string(event, field));
}

static __attribute__((noinline)) void push_array(lua_State *lua, const pt_event *event,
                                                 const pt_field *field)
{
    size_t length = pt_array_length(event, field);
    lua_createtable(lua, (int)length, 0);
    for (size_t i = 0; i < length; i++) {
        lua_pushinteger(lua, pt_array_at(event, field, i));
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

void push_field(lua_State *lua, const pt_event *event, const pt_field *field)
{
    if (field->kind == PT_FIELD_INT) {
        int64_t number = pt_int(event, field);
        if (PT_UNLIKELY(number == PT_UNKNOWN && event->type->kind == PT_TYPE_DERIVED))
            lua_pushnil(lua);
        else
            lua_pushinteger(lua, number);
    } else if (field->kind == PT_FIELD_BOOL && field->size == 1) {
        lua_pushboolean(lua, event->payload[field->offset]);
    } else if (field->kind == PT_FIELD_CHARS) {
        push_chars(lua, event, field);
    } else if (field->kind == PT_FIELD_ARRAY) {
        push_array(lua, event, field);
    } else {
        push_value(lua, pt_read(event, field));
    }
}

bool to_value(lua_State *lua, int index, pt_value *value)
{
    int whole;
    pt_text text;
    switch (lua_type(lua, index)) {
    case LUA_TNUMBER: /* 2.0 is the same key as 2, as in a Lua table */
        *value = PT_INT(lua_tointegerx(lua, index, &whole));
        if (!whole)
            *value = PT_REAL(lua_tonumber(lua, index));
        return true;
    case LUA_TSTRING:
        text.data = lua_tolstring(lua, index, &text.length);
        *value = PT_TEXT(text);
        return true;
    case LUA_TBOOLEAN:
        *value = PT_BOOL(lua_toboolean(lua, index));
        return true;
    case LUA_TNIL:
        *value = PT_NONE;
        return true;
    default:
        *value = PT_STACK(to_stack(lua, index));
        return value->kind == PT_VALUE_STACK;
    }
}

void *push_lasting(lua_State *lua, size_t size, int user_values)
{
    void *memory = memset(lua_newuserdatauv(lua, size, user_values), 0, size);
    lua_pushvalue(lua, -1);
    luaL_ref(lua, LUA_REGISTRYINDEX);
    return memory;
}

void wrap_object(lua_State *lua, const luaL_Reg *methods)
{
    lua_createtable(lua, 0, 16); /* sparse, so that a method is found at the first probe */
    lua_insert(lua, -2);
    luaL_setfuncs(lua, methods, 1);
}

void set_field(lua_State *lua, const char *key, pt_value value)
{
    push_value(lua, value);
    lua_setfield(lua, -2, key);
}
