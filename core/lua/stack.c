/* Stacks. Each pt_stack has one userdata, so that Lua's equality and table keys work on them. */
#include "binding.h"

#define STACK_TYPE "ptrace.stack"

/* Its address is the registry's key for the userdata, by pt_stack, and the frames, by pt_frame. */
static const char interned_key;

/* Pushes the object for `pointer`, which `make` pushes the first time. */
static void push_interned(lua_State *lua, const void *pointer,
                          void (*make)(lua_State *, const void *))
{
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &interned_key);
    if (lua_rawgetp(lua, -1, pointer) == LUA_TNIL) {
        lua_pop(lua, 1);
        make(lua, pointer);
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, -3, pointer);
    }
    lua_replace(lua, -2);
}

static void make_stack(lua_State *lua, const void *stack)
{
    *(const void **)lua_newuserdatauv(lua, sizeof stack, 0) = stack;
    luaL_setmetatable(lua, STACK_TYPE);
}

void push_stack(lua_State *lua, const pt_stack *stack)
{
    push_interned(lua, stack, make_stack);
}

const pt_stack *to_stack(lua_State *lua, int index)
{
    const pt_stack **stack = luaL_testudata(lua, index, STACK_TYPE);
    return stack ? *stack : NULL;
}

/* `file` and `line` need debug information, which is read only for a script that asks. */
static int frame_index(lua_State *lua)
{
    const char *key = lua_type(lua, 2) == LUA_TSTRING ? lua_tostring(lua, 2) : "";
    if (strcmp(key, "file") != 0 && strcmp(key, "line") != 0)
        return 0;
    pt_source source = pt_frame_source(run_of(lua), lua_touserdata(lua, lua_upvalueindex(1)));
    if (!source.file)
        return 0;
    if (*key == 'f')
        push_text(lua, pt_name_text(source.file));
    else
        lua_pushinteger(lua, source.line);
    return 1;
}

static void make_frame(lua_State *lua, const void *pointer)
{
    const pt_frame *frame = pointer;
    lua_createtable(lua, 0, 7);
    set_field(lua, "symbol", PT_NAME(frame->symbol));
    set_field(lua, "library", PT_NAME(frame->library));
    set_field(lua, "address", PT_ADDRESS(frame->address));
    set_field(lua, "offset", frame->symbol ? PT_UINT(frame->offset) : PT_NONE);
    set_field(lua, "kernel", PT_BOOL(frame->flags & PT_FRAME_KERNEL));
    set_field(lua, "inline", PT_BOOL(frame->flags & PT_FRAME_INLINE));
    pt_buffer *name = scratch_of(lua);
    pt_put_frame(name, frame);
    set_field(lua, "name", PT_TEXT(pt_buffer_text(name)));
    lua_createtable(lua, 0, 1);
    lua_pushlightuserdata(lua, (void *)(uintptr_t)frame);
    lua_pushcclosure(lua, frame_index, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

static pt_frames check_frames(lua_State *lua)
{
    const pt_stack **stack = luaL_checkudata(lua, 1, STACK_TYPE);
    return pt_stack_frames(run_of(lua), *stack);
}

static int stack_length(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)check_frames(lua).count);
    return 1;
}

static int stack_index(lua_State *lua)
{
    pt_frames frames = check_frames(lua);
    if (lua_type(lua, 2) != LUA_TNUMBER)
        raise_error(lua, "a stack is a list of frames, as in stack[1].symbol; it has no '%s'",
                    luaL_tolstring(lua, 2, NULL));
    size_t index = (size_t)lua_tointeger(lua, 2) - 1;
    if (index >= frames.count)
        return 0;
    push_interned(lua, frames.items[index], make_frame);
    return 1;
}

static int stack_next(lua_State *lua)
{
    lua_Integer index = luaL_optinteger(lua, 2, 0) + 1;
    lua_pushinteger(lua, index);
    return lua_geti(lua, 1, index) == LUA_TNIL ? 1 : 2;
}

static int stack_pairs(lua_State *lua)
{
    lua_pushcfunction(lua, stack_next);
    lua_pushvalue(lua, 1);
    return 2;
}

static int stack_tostring(lua_State *lua)
{
    pt_frames frames = check_frames(lua);
    pt_buffer *out = scratch_of(lua);
    for (size_t i = frames.count; i--;) {
        pt_put_frame(out, frames.items[i]);
        if (i)
            pt_put_char(out, ';');
    }
    push_text(lua, pt_buffer_text(out));
    return 1;
}

void stack_open(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"__len", stack_length},
                                       {"__index", stack_index},
                                       {"__pairs", stack_pairs},
                                       {"__tostring", stack_tostring},
                                       {0}};
    luaL_newmetatable(lua, STACK_TYPE);
    luaL_setfuncs(lua, methods, 0);
    lua_pop(lua, 1);
    lua_newtable(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &interned_key);
}
