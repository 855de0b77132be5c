/*
 * `e` and `args`. Each is a light userdata that holds the event's serial number and one bit to tell
 * them apart, so nothing is allocated, and one that outlives its handler is always caught. Lua
 * interns short strings, so a field is found by the address of its name.
 */
#include "binding.h"

enum { IS_ARGS = 1 };

PT_INLINE bool call_handler(struct binding *binding, const pt_event *event, int extra, int results)
{
    struct script *script = binding->callback.script;
    lua_State *lua = script->lua;
    script->event = event;
    script->binding = binding;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, binding->callback.function);
    lua_pushlightuserdata(lua, (void *)(script->serial << 1));
    lua_pushlightuserdata(lua, (void *)(script->serial << 1 | IS_ARGS));
    if (extra)
        lua_rotate(lua, -3 - extra, 3);
    int status = lua_pcall(lua, 2 + extra, results, MESSAGE_HANDLER);
    script->serial++;
    script->event = NULL;
    if (PT_UNLIKELY(status != LUA_OK))
        error_report(script, event->type->name);
    return status == LUA_OK;
}

void event_deliver(void *state, const pt_event *event)
{
    call_handler(state, event, 0, 0);
}

bool event_call(struct binding *binding, const pt_event *event, int extra, int results)
{
    return call_handler(binding, event, extra, results);
}

/* Checks that the first argument belongs to the current event, and tells whether it is `args`. */
static inline bool check_handle(lua_State *lua)
{
    uintptr_t handle = (uintptr_t)lua_touserdata(lua, 1);
    if (PT_UNLIKELY(handle >> 1 != script_of(lua)->serial)) {
        if (!lua_islightuserdata(lua, 1))
            raise_error(lua, "call it with a colon: e:copy()");
        raise_error(lua,
                    "'%s' was used after its handler returned; to keep an event, "
                    "use local kept, kept_args = e:copy()",
                    handle & IS_ARGS ? "args" : "e");
    }
    return handle & IS_ARGS;
}

static void push_args_table(lua_State *lua, const pt_event *event)
{
    lua_createtable(lua, 0, (int)event->type->field_count);
    for (size_t i = 0; i < event->type->field_count; i++) {
        const pt_field *field = &event->type->fields[i];
        if (field->common)
            continue;
        push_field(lua, event, field);
        lua_setfield(lua, -2, field->name);
    }
}

static int copy(lua_State *lua)
{
    bool is_args = check_handle(lua);
    const pt_event *event = script_of(lua)->event;
    push_args_table(lua, event);
    if (is_args)
        return 1;
    lua_createtable(lua, 0, 16);
    for (size_t i = 0; context_name(i); i++) {
        push_context(lua, event, i);
        lua_setfield(lua, -2, context_name(i));
    }
    lua_pushvalue(lua, -2);
    lua_setfield(lua, -2, "args");
    lua_insert(lua, -2);
    return 2;
}

/* The name of a field of `e` or `args` by its number; NULL past the last. */
static const char *name_at(const pt_type *type, bool is_args, size_t number)
{
    if (!is_args)
        return context_name(number);
    return number < type->field_count ? type->fields[number].name : NULL;
}

/* The number of the field, or else that past the last. */
static size_t number_of(const pt_type *type, bool is_args, const char *name)
{
    size_t number = 0;
    for (const char *known; (known = name_at(type, is_args, number)) && strcmp(known, name) != 0;)
        number++;
    return number;
}

static bool is_listed(const pt_type *type, bool is_args, size_t number)
{
    return !is_args || !type->fields[number].common;
}

static void push_numbered(lua_State *lua, const pt_event *event, bool is_args, size_t number)
{
    if (is_args)
        push_field(lua, event, &event->type->fields[number]);
    else
        push_context(lua, event, number);
}

static _Noreturn void unknown_field(lua_State *lua, const pt_type *type, bool is_args,
                                    const char *name)
{
    pt_buffer *out = scratch_of(lua);
    pt_put_format(out, "%s has no field '%s'", is_args ? type->name : "e", name);
    if (name_at(type, !is_args, number_of(type, !is_args, name)))
        pt_put_format(out, " (did you mean %s.%s?)", is_args ? "e" : "args", name);
    size_t listed = 0;
    for (size_t i = 0; name_at(type, is_args, i); i++)
        if (is_listed(type, is_args, i))
            pt_put_format(out, "%s%s", listed++ ? ", " : "; its fields are ",
                          name_at(type, is_args, i));
    raise_error(lua, "%s%s", pt_buffer_string(out), listed ? "" : "; it has no fields");
}

/* For methods, mistakes, and names that are not indexed or too long for Lua to intern. */
static __attribute__((noinline)) void index_by_text(lua_State *lua, bool is_args)
{
    const pt_event *event = script_of(lua)->event;
    const char *name = luaL_tolstring(lua, 2, NULL);
    size_t number = number_of(event->type, is_args, name);
    if (name_at(event->type, is_args, number))
        push_numbered(lua, event, is_args, number);
    else if (strcmp(name, "copy") == 0)
        lua_pushcfunction(lua, copy);
    else
        unknown_field(lua, event->type, is_args, name);
}

/* The slot that holds the name, or else the free one where it belongs. */
static inline struct indexed_field *probe(struct field_index *index, const void *name)
{
    size_t at = cache_slot((uintptr_t)name, FIELD_INDEX_BITS);
    while (PT_UNLIKELY(index->slots[at].name != name) && index->slots[at].name)
        at = (at + 1) % PT_COUNT(index->slots);
    return &index->slots[at];
}

static int handle_index(lua_State *lua)
{
    struct script *script = script_of(lua);
    bool is_args = check_handle(lua);
    const struct indexed_field *field =
        probe(is_args ? &script->binding->fields : &script->context_fields, lua_topointer(lua, 2));
    if (PT_UNLIKELY(!field->name))
        index_by_text(lua, is_args);
    else
        push_numbered(lua, script->event, is_args, field->number);
    return 1;
}

static int handle_assign(lua_State *lua)
{
    check_handle(lua);
    raise_error(lua, "an event cannot be changed; e:copy() gives tables that can");
}

/* The upvalue is the number of the next field. Unknown values are skipped, as in a table. */
static int handle_next(lua_State *lua)
{
    bool is_args = check_handle(lua);
    const pt_event *event = script_of(lua)->event;
    size_t number = (size_t)lua_tointeger(lua, lua_upvalueindex(1));
    for (const char *name; (name = name_at(event->type, is_args, number)); number++) {
        if (!is_listed(event->type, is_args, number))
            continue;
        lua_pushstring(lua, name);
        push_numbered(lua, event, is_args, number);
        if (!lua_isnil(lua, -1)) {
            lua_pushinteger(lua, (lua_Integer)number + 1);
            lua_replace(lua, lua_upvalueindex(1));
            return 2;
        }
        lua_pop(lua, 2);
    }
    return 0;
}

static int handle_pairs(lua_State *lua)
{
    check_handle(lua);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, handle_next, 1);
    lua_pushvalue(lua, 1);
    return 2;
}

static void put_heading(pt_buffer *out, const pt_event *event)
{
    const pt_task *task = event->task;
    pt_put_format(out, "%s %d ", task->comm ? task->comm->data : "[unknown]", task->tid);
    if (event->cpu >= 0)
        pt_put_format(out, "[%03d] ", event->cpu);
    pt_put_time(out, event->time, 6);
    pt_put_format(out, ": %s%s", event->type->name, event->type->field_count ? ": " : "");
}

static int handle_tostring(lua_State *lua)
{
    const struct script *script = script_of(lua);
    pt_buffer *out = scratch_of(lua);
    if (!check_handle(lua))
        put_heading(out, script->event);
    if (script->event->type->field_count)
        pt_put_payload(script->run, out, script->event);
    push_text(lua, pt_buffer_text(out));
    return 1;
}

void event_index_fields(lua_State *lua, const pt_type *type, struct field_index *index)
{
    const char *name;
    for (size_t i = 0; i < PT_COUNT(index->slots) / 2 && (name = name_at(type, type != NULL, i));
         i++) {
        lua_pushstring(lua, name);
        struct indexed_field *slot = probe(index, lua_topointer(lua, -1));
        if (!slot->name)
            *slot = (struct indexed_field){lua_topointer(lua, -1), i};
        luaL_ref(lua, LUA_REGISTRYINDEX); /* so that the address stays this name's */
    }
}

void event_open(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"__index", handle_index},
                                       {"__newindex", handle_assign},
                                       {"__pairs", handle_pairs},
                                       {"__tostring", handle_tostring},
                                       {0}};
    event_index_fields(lua, NULL, &script_of(lua)->context_fields);
    lua_pushlightuserdata(lua, NULL);
    lua_createtable(lua, 0, 16);
    luaL_setfuncs(lua, methods, 0);
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}
