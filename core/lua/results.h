/* A result as Lua holds it: results.c declares one, and result_methods.c fills it. */
#ifndef LUA_RESULTS_H
#define LUA_RESULTS_H

#include "binding.h"

enum { MAX_COLUMNS = 64, MAX_SUMS = 8, GROUP_CACHE_BITS = 7 };

struct result {
    pt_result *result;
    const char *name;
    int cell_count; /* its keys, or a table's columns */
    int sum_count;
    bool needs_amount;
    struct cell {
        const char *name;           /* as the script wrote it */
        pt_value_kind integer_kind; /* what an integer here stands for */
    } cells[MAX_COLUMNS];

    pt_group *only_group; /* of a result without keys */
    /* Where the key is one string or stack, by its address. User values keep those alive. */
    struct cached_group {
        const void *object;
        pt_group *group;
    } groups[1 << GROUP_CACHE_BITS];
};

/* Replaces the result on top by the object that the script sees. */
void result_wrap(lua_State *lua, pt_result_kind kind);

#endif
