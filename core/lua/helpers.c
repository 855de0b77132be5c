/* Small functions that name and format things. Each gives nil for nil, which is "unknown". */
#include "binding.h"

#include <arpa/inet.h>

static int push_formatted(lua_State *lua, void (*put)(pt_buffer *, int64_t))
{
    if (lua_isnil(lua, 1)) {
        lua_settop(lua, 1);
        return 1;
    }
    int whole;
    lua_Integer number = lua_tointegerx(lua, 1, &whole);
    if (!whole && !lua_numbertointeger(luaL_checknumber(lua, 1), &number))
        luaL_argerror(lua, 1, "number out of range");
    pt_buffer *out = scratch_of(lua);
    put(out, number);
    push_text(lua, pt_buffer_text(out));
    return 1;
}

static void put_hex(pt_buffer *out, int64_t number)
{
    pt_put_string(out, "0x");
    pt_put_hex(out, (uint64_t)number, 0, '0');
}

static void put_time(pt_buffer *out, int64_t ns)
{
    pt_put_time(out, (uint64_t)ns, 6);
}

static int format_hex(lua_State *lua)
{
    return push_formatted(lua, put_hex);
}

static int format_duration(lua_State *lua)
{
    return push_formatted(lua, pt_put_duration);
}

static int format_bytes(lua_State *lua)
{
    return push_formatted(lua, pt_put_bytes);
}

static int format_time(lua_State *lua)
{
    return push_formatted(lua, put_time);
}

/* An IPv4 address that is mapped into IPv6 is shown as IPv4. */
static int format_ip_address(lua_State *lua)
{
    lua_settop(lua, 1);
    if (lua_isnil(lua, 1))
        return 1;
    luaL_checktype(lua, 1, LUA_TTABLE);
    struct in6_addr address = {0};
    size_t length = (size_t)lua_rawlen(lua, 1);
    luaL_argcheck(lua, length == 4 || length == sizeof address, 1, "expected 4 or 16 bytes");
    for (size_t i = 0; i < length; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, 1, (lua_Integer)i + 1);
        address.s6_addr[sizeof address - length + i] = (uint8_t)lua_tointeger(lua, -1);
    }
    char text[INET6_ADDRSTRLEN];
    lua_pushstring(lua, length == 4 || IN6_IS_ADDR_V4MAPPED(&address)
                            ? inet_ntop(AF_INET, &address.s6_addr[12], text, sizeof text)
                            : inet_ntop(AF_INET6, &address, text, sizeof text));
    return 1;
}

static int errno_name(lua_State *lua)
{
    push_name(lua, lua_isnil(lua, 1)
                       ? NULL
                       : pt_errno_name(pt_local_errno(run_of(lua), luaL_checkinteger(lua, 1))));
    return 1;
}

static int syscall_name(lua_State *lua)
{
    push_name(lua, lua_isnil(lua, 1) ? NULL
                                     : pt_syscall_name(run_of(lua), luaL_checkinteger(lua, 1),
                                                       lua_toboolean(lua, 2)));
    return 1;
}

static int task_state(lua_State *lua)
{
    lua_settop(lua, 1);
    if (lua_isnil(lua, 1))
        return 1;
    pt_task_state state = pt_decode_task_state(run_of(lua), (uint64_t)luaL_checkinteger(lua, 1));
    lua_pushlstring(lua, (const char[]){state.letter, '+'}, state.preempted ? 2 : 1);
    return 1;
}

static const pt_task *task_at(lua_State *lua, int index)
{
    lua_Integer tid = luaL_optinteger(lua, index, -1);
    return tid >= 0 && tid <= INT32_MAX ? pt_find_task(run_of(lua), (int32_t)tid) : NULL;
}

static int task(lua_State *lua)
{
    const pt_task *found = task_at(lua, 1);
    if (!found) {
        lua_pushnil(lua);
        return 1;
    }
    lua_createtable(lua, 0, 6);
    set_field(lua, "tid", PT_INT(found->tid));
    set_field(lua, "pid", PT_ID(found->pid));
    set_field(lua, "comm", PT_NAME(found->comm));
    set_field(lua, "cgroup", PT_NAME(found->cgroup));
    set_field(lua, "serial", PT_UINT(found->serial));
    set_field(lua, "selected", PT_BOOL(pt_task_selected(run_of(lua), found)));
    return 1;
}

static int symbol(lua_State *lua)
{
    if (lua_isnil(lua, 1) || lua_type(lua, 1) == LUA_TSTRING) { /* a caller is named already */
        lua_settop(lua, 1);
        return 1;
    }
    const struct script *script = script_of(lua);
    const pt_task *current = script->event ? script->event->task : NULL;
    const pt_frame *frame =
        pt_frame_at(script->run, lua_isnoneornil(lua, 2) ? current : task_at(lua, 2),
                    (uint64_t)luaL_checkinteger(lua, 1));
    push_name(lua, frame->symbol);
    return 1;
}

static int field_names(lua_State *lua)
{
    const pt_type *type = pt_find_type(run_of(lua), luaL_checkstring(lua, 1));
    const pt_field *field = type ? pt_find_field(type, luaL_checkstring(lua, 2)) : NULL;
    if (!field)
        raise_error(lua, "pt.field_names: the input has no such event and field");
    pt_buffer *out = scratch_of(lua);
    bool named = pt_put_field_names(out, type, field, (uint64_t)luaL_checkinteger(lua, 3));
    push_value(lua, named ? PT_TEXT(pt_buffer_text(out)) : PT_NONE);
    return 1;
}

static int input(lua_State *lua)
{
    const pt_input *source = pt_input_of(run_of(lua));
    lua_createtable(lua, 0, 6);
    set_field(lua, "name", PT_STRING(source->name));
    set_field(lua, "live", PT_BOOL(source->live));
    set_field(lua, "arch", source->arch ? PT_STRING(source->arch) : PT_NONE);
    set_field(lua, "page_size", source->page_size ? PT_UINT(source->page_size) : PT_NONE);
    set_field(lua, "per_task", PT_BOOL(source->per_task));
    set_field(lua, "some_cpus", PT_BOOL(source->some_cpus));
    return 1;
}

static int counter_add(lua_State *lua)
{
    uint64_t **counter = method_self(lua);
    **counter += (uint64_t)luaL_optinteger(lua, 2, 1);
    return 0;
}

static int counter(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"add", counter_add}, {0}};
    const char *name = pt_name_of(luaL_checkstring(lua, 1))->data;
    const char *meaning = pt_name_of(luaL_checkstring(lua, 2))->data;
    uint64_t **kept = push_lasting(lua, sizeof *kept, 0);
    *kept = pt_counter(run_of(lua), name, meaning);
    wrap_object(lua, methods);
    return 1;
}

static int now(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)pt_now(run_of(lua)));
    return 1;
}

static int warn(lua_State *lua)
{
    pt_text text;
    luaL_checkany(lua, 1);
    text.data = luaL_tolstring(lua, 1, &text.length);
    pt_buffer *out = scratch_of(lua);
    pt_put_printable(out, text);
    pt_warn(run_of(lua), "%s", pt_buffer_string(out));
    return 0;
}

void helpers_open(lua_State *lua)
{
    static const luaL_Reg pure[] = {
        {"hex", format_hex},   {"duration", format_duration},     {"bytes", format_bytes},
        {"time", format_time}, {"ip_address", format_ip_address}, {0}};
    static const luaL_Reg of_the_run[] = {{"syscall_name", syscall_name},
                                          {"errno_name", errno_name},
                                          {"task_state", task_state},
                                          {"task", task},
                                          {"symbol", symbol},
                                          {"field_names", field_names},
                                          {"input", input},
                                          {"counter", counter},
                                          {"now", now},
                                          {"warn", warn},
                                          {0}};
    luaL_setfuncs(lua, pure, 0);
    library_add_waiting(lua, of_the_run);
}
