/* Declares results: turns the settings of pt.stats and its kin into a pt_result_spec. */
#include "results.h"

/* The first five are as in pt_unit. The last two say what a column's integers stand for. */
#define UNITS "none, ns, time, bytes, percent, hex, symbol"
enum { UNIT_HEX = PT_UNIT_PERCENT + 1, UNIT_SYMBOL };

static const struct {
    const char *function, *settings;
} kinds[] = {
    [PT_RESULT_COUNTS] = {"pt.counts", "keys, unit, title, sort, amount, sums"},
    [PT_RESULT_STATS] = {"pt.stats", "keys, unit, title, sort, sums"},
    [PT_RESULT_HISTOGRAM] = {"pt.histogram", "keys, unit, title"},
    [PT_RESULT_STACKS] = {"pt.stacks", "keys, unit, title, amount, annotate"},
    [PT_RESULT_TABLE] = {"pt.table", "columns, title, sort, keep, stream, summary"},
};

/* Its address is the registry's key for the set of names in use. */
static const char names_key;

static int unit_named(struct settings settings, const char *name, int last)
{
    int unit = name ? word_position(UNITS, name) : PT_UNIT_NONE;
    if (unit < 0 || unit > last)
        raise_error(settings.lua,
                    "%s: unknown unit '%s'; the units are ns, time, bytes, percent and, for a "
                    "column, hex and symbol",
                    settings.owner, name);
    return unit;
}

static bool ends_with(const char *text, const char *end)
{
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

/* The name of a duration or timestamp ends in "_ns". */
static const char *data_name(lua_State *lua, const char *name, pt_unit unit)
{
    if (!name || (unit != PT_UNIT_NS && unit != PT_UNIT_TIME) || ends_with(name, "_ns"))
        return name;
    pt_buffer *out = scratch_of(lua);
    pt_put_format(out, "%s_ns", name);
    return pt_intern(pt_buffer_text(out))->data;
}

/* Reads the column on top: "name", { "name", "unit" } or { "name", unit = "unit", ... }. */
static pt_column read_column(struct settings parent, struct cell *cell)
{
    lua_State *lua = parent.lua;
    *cell = (struct cell){settings_name(lua, -1, parent.owner), PT_VALUE_INT};
    if (!lua_istable(lua, -1))
        return (pt_column){cell->name};
    struct settings settings =
        settings_check(lua, -1, parent.owner, "1, 2, name, unit, label, width");
    const char *unit_name = lua_rawgeti(lua, -1, 2) == LUA_TNIL ? settings_text(settings, "unit")
                                                                : luaL_tolstring(lua, -1, NULL);
    int unit = unit_named(settings, unit_name, UNIT_SYMBOL);
    lua_settop(lua, settings.index);
    if (unit >= UNIT_HEX) {
        cell->integer_kind = unit == UNIT_HEX ? PT_VALUE_ADDRESS : PT_VALUE_SYMBOL;
        unit = PT_UNIT_NONE;
    }
    return (pt_column){data_name(lua, cell->name, (pt_unit)unit), (pt_unit)unit,
                       settings_text(settings, "label"),
                       (uint16_t)settings_count(settings, "width", 1000)};
}

static int read_columns(struct settings settings, const char *key, pt_column *columns,
                        struct cell *cells, int limit)
{
    lua_State *lua = settings.lua;
    if (!settings_push(settings, key, LUA_TTABLE))
        return 0;
    int count = 0;
    for (; lua_rawgeti(lua, -1, count + 1) != LUA_TNIL; count++, lua_pop(lua, 1)) {
        if (count == limit)
            raise_error(lua, "%s: at most %d %s are allowed", settings.owner, limit, key);
        columns[count] = read_column(settings, &cells[count]);
        for (int i = 0; i < count; i++)
            if (columns[i].name == columns[count].name)
                raise_error(lua, "%s: '%s' is in %s twice", settings.owner, cells[i].name, key);
    }
    if (!count && lua_next(lua, -2))
        raise_error(lua, "%s: %s must be a list, such as { \"comm\" }", settings.owner, key);
    lua_settop(lua, settings.index + 1);
    return count;
}

/* Stacks end in a key for the stack, unless the script has named one. */
static void add_stack_key(struct settings settings, struct result *result, pt_column *keys)
{
    for (int i = 0; i < result->cell_count; i++)
        if (ends_with(keys[i].name, "stack"))
            return;
    if (result->cell_count == PT_MAX_KEYS)
        raise_error(settings.lua, "pt.stacks: too many keys");
    keys[result->cell_count] = (pt_column){"stack"};
    result->cells[result->cell_count++] = (struct cell){"stack", PT_VALUE_INT};
}

static const char *find_column(lua_State *lua, const pt_column *columns, const char *name)
{
    for (; columns && columns->name; columns++)
        if (strcmp(columns->name, data_name(lua, name, columns->unit)) == 0)
            return columns->name;
    return NULL;
}

/* The column that `sort` names, with or without its "_ns". */
static const char *read_sort(struct settings settings, const pt_result_spec *spec)
{
    const char *sort = settings_text(settings, "sort");
    if (!sort)
        return NULL;
    static const char *const statistics[] = {"total", "avg", "min", "p50", "p99", "max"};
    pt_column own[PT_COUNT(statistics) + 2] = {{spec->amount ? spec->amount : "count"}};
    if (spec->amount)
        own[0].unit = spec->unit;
    for (size_t i = 0; spec->kind == PT_RESULT_STATS && i < PT_COUNT(statistics); i++)
        own[i + 1] = (pt_column){data_name(settings.lua, statistics[i], spec->unit), spec->unit};
    const pt_column *lists[] = {spec->columns, spec->keys, spec->sums, spec->columns ? NULL : own};
    for (size_t i = 0; i < PT_COUNT(lists); i++) {
        const char *found = find_column(settings.lua, lists[i], sort);
        if (found)
            return found;
    }
    raise_error(settings.lua, "%s: there is no column '%s' to sort by", settings.owner, sort);
}

static void read_table(struct settings settings, struct result *result, pt_result_spec *spec,
                       pt_column *columns)
{
    result->cell_count = read_columns(settings, "columns", columns, result->cells, MAX_COLUMNS);
    spec->columns = columns;
    spec->keep = settings_count(settings, "keep", INT32_MAX);
    spec->stream = settings_flag(settings, "stream");
    spec->summary = settings_flag(settings, "summary");
    bool sorted = settings_text(settings, "sort");
    if (!result->cell_count)
        raise_error(settings.lua, "pt.table needs columns, as in { columns = { \"comm\" } }");
    if (spec->keep && !sorted)
        raise_error(settings.lua, "pt.table: 'keep' needs 'sort', to tell which rows to keep");
    if (spec->stream && sorted)
        raise_error(settings.lua, "pt.table: rows that are streamed cannot be sorted");
}

static void read_keyed(struct settings settings, struct result *result, pt_result_spec *spec,
                       pt_column *keys, pt_column *sums)
{
    struct cell sum_cells[MAX_SUMS];
    result->cell_count = read_columns(settings, "keys", keys, result->cells, PT_MAX_KEYS);
    result->sum_count = read_columns(settings, "sums", sums, sum_cells, MAX_SUMS);
    result->needs_amount = spec->kind == PT_RESULT_STATS || spec->kind == PT_RESULT_HISTOGRAM;
    if (spec->kind == PT_RESULT_STACKS)
        add_stack_key(settings, result, keys);
    spec->keys = result->cell_count ? keys : NULL;
    spec->sums = result->sum_count ? sums : NULL;
    spec->unit = (pt_unit)unit_named(settings, settings_text(settings, "unit"), PT_UNIT_PERCENT);
    spec->amount = data_name(settings.lua, settings_text(settings, "amount"), spec->unit);
    spec->annotate = settings_flag(settings, "annotate");
}

static void claim_name(lua_State *lua, const char *name)
{
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &names_key);
    if (lua_getfield(lua, -1, name) != LUA_TNIL)
        raise_error(lua, "there is already a result named '%s'", name);
    lua_pop(lua, 1);
    set_field(lua, name, PT_BOOL(true));
    lua_pop(lua, 1);
}

static int declare(lua_State *lua, pt_result_kind kind)
{
    const char *name = pt_name_of(luaL_checkstring(lua, 1))->data;
    lua_settop(lua, 2);
    struct settings settings = settings_check(lua, 2, kinds[kind].function, kinds[kind].settings);
    struct result *result = push_lasting(lua, sizeof *result, 1 << GROUP_CACHE_BITS);
    result->name = name;
    pt_column columns[MAX_COLUMNS + 1] = {0}, sums[MAX_SUMS + 1] = {0};
    pt_result_spec spec = {sizeof spec, kind, name, settings_text(settings, "title")};
    if (kind == PT_RESULT_TABLE)
        read_table(settings, result, &spec, columns);
    else
        read_keyed(settings, result, &spec, columns, sums);
    spec.sort = read_sort(settings, &spec);
    claim_name(lua, name);
    result->result = pt_result_new(run_of(lua), &spec);
    result_wrap(lua, kind);
    return 1;
}

static int counts(lua_State *lua)
{
    return declare(lua, PT_RESULT_COUNTS);
}

static int stats(lua_State *lua)
{
    return declare(lua, PT_RESULT_STATS);
}

static int histogram(lua_State *lua)
{
    return declare(lua, PT_RESULT_HISTOGRAM);
}

static int stacks(lua_State *lua)
{
    return declare(lua, PT_RESULT_STACKS);
}

static int table(lua_State *lua)
{
    return declare(lua, PT_RESULT_TABLE);
}

void results_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"counts", counts},       {"stats", stats},
                                         {"histogram", histogram}, {"stacks", stacks},
                                         {"table", table},         {0}};
    lua_newtable(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &names_key);
    library_add_waiting(lua, functions);
}
