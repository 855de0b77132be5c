/* The methods of results. They run for every event, so the usual keys skip the result's hashing. */
#include "results.h"

#include <math.h>

/* Shows the call that was expected. */
static _Noreturn void wrong_call(lua_State *lua, const struct result *self, const char *amount,
                                 const char *problem)
{
    pt_buffer *out = scratch_of(lua);
    for (int i = 0; i < self->cell_count; i++)
        pt_put_format(out, "%s%s", i ? ", " : "", self->cells[i].name);
    if (amount)
        pt_put_format(out, "%s%s", self->cell_count ? ", " : "", amount);
    raise_error(lua, "%s: expected add(%s%s), but %s", self->name, pt_buffer_string(out),
                self->sum_count ? ", sums..." : "", problem);
}

static const char *amount_name(const struct result *self)
{
    return self->needs_amount ? "amount" : "[amount]";
}

static const char *count_problem(lua_State *lua, int count)
{
    return lua_pushfstring(lua, "got %d value%s", count, count == 1 ? "" : "s");
}

/* Reads the cells that start at `first`. */
static void read_cells(lua_State *lua, const struct result *self, int first, pt_value *values)
{
    for (int i = 0; i < self->cell_count; i++) {
        if (!to_value(lua, first + i, &values[i]))
            raise_error(lua, "%s: '%s' must be a number, string, boolean, stack or nil, not a %s",
                        self->name, self->cells[i].name, luaL_typename(lua, first + i));
        if (values[i].kind == PT_VALUE_INT)
            values[i].kind = self->cells[i].integer_kind;
    }
}

static pt_group *look_up_group(lua_State *lua, const struct result *self)
{
    pt_value key[PT_MAX_KEYS];
    read_cells(lua, self, 2, key);
    return pt_group_of(self->result, key);
}

static inline pt_group *group_of(lua_State *lua, struct result *self)
{
    if (!self->cell_count) {
        if (PT_UNLIKELY(!self->only_group))
            self->only_group = look_up_group(lua, self);
        return self->only_group;
    }
    const void *object = self->cell_count == 1 ? lua_topointer(lua, 2) : NULL;
    if (!object)
        return look_up_group(lua, self);
    size_t slot = cache_slot((uintptr_t)object, GROUP_CACHE_BITS);
    if (PT_UNLIKELY(self->groups[slot].object != object)) {
        self->groups[slot] = (struct cached_group){object, look_up_group(lua, self)};
        lua_pushvalue(lua, 2);
        lua_setiuservalue(lua, lua_upvalueindex(1), (int)slot + 1);
    }
    return self->groups[slot].group;
}

/* An amount that is not an integer. */
static void add_other(lua_State *lua, struct result *self, int index)
{
    if (lua_isnoneornil(lua, index) && !self->needs_amount)
        pt_group_add(group_of(lua, self), 1);
    else if (lua_type(lua, index) != LUA_TNUMBER)
        wrong_call(lua, self, amount_name(self),
                   lua_pushfstring(lua, "the amount is a %s", luaL_typename(lua, index)));
    else if (!isfinite(lua_tonumber(lua, index)))
        wrong_call(lua, self, amount_name(self), "the amount is not finite");
    else
        pt_group_add_real(group_of(lua, self), lua_tonumber(lua, index));
}

static int keyed_add(lua_State *lua)
{
    struct result *self = method_self(lua);
    int top = lua_gettop(lua), at = 2 + self->cell_count;
    if (PT_UNLIKELY(top < at - 1 + self->needs_amount || top > at + self->sum_count))
        wrong_call(lua, self, amount_name(self), count_problem(lua, top - 1));
    int whole;
    lua_Integer amount = lua_tointegerx(lua, at, &whole);
    if (whole)
        pt_group_add(group_of(lua, self), amount);
    else
        add_other(lua, self, at);
    for (int i = at + 1; i <= top; i++)
        pt_group_sum(group_of(lua, self), (size_t)(i - at - 1), luaL_optinteger(lua, i, 0));
    return 0;
}

static bool has_cell(lua_State *lua, const struct result *self, int key)
{
    if (lua_type(lua, key) != LUA_TSTRING)
        return (size_t)lua_tointeger(lua, key) - 1 < (size_t)self->cell_count;
    for (int i = 0; i < self->cell_count; i++)
        if (strcmp(self->cells[i].name, lua_tostring(lua, key)) == 0)
            return true;
    return false;
}

/* Pushes the cells of the row at index 2, which has them by name or by position. */
static void unpack_row(lua_State *lua, const struct result *self)
{
    luaL_checkstack(lua, self->cell_count + LUA_MINSTACK, NULL);
    for (lua_pushnil(lua); lua_next(lua, 2); lua_pop(lua, 1))
        if (!has_cell(lua, self, -2))
            wrong_call(lua, self, NULL,
                       lua_pushfstring(lua, "the row has '%s'", luaL_tolstring(lua, -2, NULL)));
    for (int i = 0; i < self->cell_count; i++) {
        if (lua_getfield(lua, 2, self->cells[i].name) != LUA_TNIL)
            continue;
        lua_pop(lua, 1);
        lua_rawgeti(lua, 2, i + 1);
    }
}

static int table_add(lua_State *lua)
{
    const struct result *self = method_self(lua);
    int count = lua_gettop(lua) - 1;
    bool packed = count == 1 && lua_istable(lua, 2);
    if (packed)
        unpack_row(lua, self);
    else if (count != self->cell_count)
        wrong_call(lua, self, NULL, count_problem(lua, count));
    pt_value row[MAX_COLUMNS];
    read_cells(lua, self, packed ? 3 : 2, row);
    pt_add_row(self->result, row);
    lua_pushinteger(lua, pt_least_kept(self->result));
    return 1;
}

static int flush(lua_State *lua)
{
    struct result *self = method_self(lua);
    lua_Integer time = luaL_optinteger(lua, 2, (lua_Integer)pt_now(run_of(lua)));
    pt_result_flush(self->result, (uint64_t)time);
    self->only_group = NULL;
    memset(self->groups, 0, sizeof self->groups);
    return 0;
}

void result_wrap(lua_State *lua, pt_result_kind kind)
{
    static const luaL_Reg keyed[] = {{"add", keyed_add}, {"flush", flush}, {0}};
    static const luaL_Reg table[] = {{"add", table_add}, {"flush", flush}, {0}};
    wrap_object(lua, kind == PT_RESULT_TABLE ? table : keyed);
}
