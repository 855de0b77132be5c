#include "sql/schema.h"

#include <ctype.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define TABLE(name, key, ...)                                                                      \
    {                                                                                              \
        name, key, (const struct sql_column[]){__VA_ARGS__},                                       \
            PT_COUNT(((const struct sql_column[]){__VA_ARGS__}))                                   \
    }

const struct sql_table FIXED_TABLES[] = {
    [RECORDINGS] =
        TABLE("recordings", "recording_id", {"fingerprint", SQL_TEXT}, {"input", SQL_TEXT},
              {"format", SQL_TEXT}, {"hostname", SQL_TEXT}, {"kernel", SQL_TEXT},
              {"arch", SQL_TEXT}, {"command", SQL_TEXT}, {"start_ns"}, {"end_ns"}, {"lost_events"}),
    [EVENT_TYPES] = TABLE("event_types", "recording_id, table_name", {"event", SQL_TEXT},
                          {"table_name", SQL_TEXT}, {"events"}),
    [TASKS] = TABLE("tasks", "recording_id, task_id", {"task_id"}, {"thread_id"}, {"pid"}, {"tid"},
                    {"comm", SQL_TEXT}, {"cgroup", SQL_TEXT}, {"parent_thread_id"}),
    [FRAMES] = TABLE("frames", "recording_id, frame_id", {"frame_id"}, {"symbol", SQL_TEXT},
                     {"symbol_offset"}, {"library", SQL_TEXT}, {"address"},
                     {"in_kernel", SQL_BOOLEAN}, {"inlined", SQL_BOOLEAN}),
    [STACKS] =
        TABLE("stacks", "recording_id, stack_id, depth", {"stack_id"}, {"depth"}, {"frame_id"}),
};

static const struct sql_column EVENT_COLUMNS[EVENT_COLUMN_COUNT] = {
    {"time_ns"}, {"cpu"}, {"task_id"}, {"stack_id"}, {"period"}, {"ip"}};

const struct sql_view SQL_VIEWS[] = {
    {"stack_frames", "SELECT * FROM stacks JOIN frames USING (recording_id, frame_id)"},
    {"threads", "SELECT * FROM tasks WHERE (recording_id, task_id) IN "
                "(SELECT recording_id, max(task_id) FROM tasks GROUP BY recording_id, thread_id)"},
    {0},
};

/* PostgreSQL cuts names at 63 bytes. This leaves room for what tells like ones apart. */
enum { MAX_NAME = 63, MAX_STEM = 40 };

uint64_t stable_hash(uint64_t seed, const void *data, size_t size)
{
    return XXH64(data, size, seed);
}

/* How often this name was asked for before, in either case, as SQLite ignores that. */
static uint64_t claim(pt_map *names, const char *name)
{
    char folded[MAX_NAME];
    size_t length = strnlen(name, sizeof folded);
    for (size_t i = 0; i < length; i++)
        folded[i] = (char)tolower((unsigned char)name[i]);
    const pt_name *key = pt_intern((pt_text){folded, length});
    return (*(uint64_t *)pt_map_insert(names, PT_WORDS((uintptr_t)key), NULL))++;
}

static bool is_plain_char(char c)
{
    return isalnum((unsigned char)c) || strchr("_:.-/=,", c);
}

static bool is_system_name(const char *name)
{
    return strncasecmp(name, "sqlite_", strlen("sqlite_")) == 0 ||
           strncasecmp(name, "pg_", strlen("pg_")) == 0;
}

/*
 * A plain name stays, or gets an underscore if it is taken. Any other gets its hash, so that it
 * has the same name in every recording.
 */
static const char *identifier(pt_map *names, const char *name, bool is_table)
{
    size_t length = strlen(name);
    bool is_system = is_table && is_system_name(name);
    bool plain = length && length < MAX_NAME && !is_system;
    for (size_t i = 0; plain && i < length; i++)
        plain = is_plain_char(name[i]);
    if (plain && !claim(names, name))
        return pt_name_of(name)->data;
    pt_buffer text = {0};
    if (plain)
        pt_put_format(&text, "%s_", name);
    if (!plain || claim(names, pt_buffer_string(&text))) {
        text.length = 0;
        pt_put_string(&text, is_system ? "_" : "");
        for (size_t i = 0; i < PT_MIN(length, MAX_STEM); i++)
            pt_put_char(&text, (char)(is_plain_char(name[i]) ? name[i] : '_'));
        pt_put_char(&text, '~');
        pt_put_hex(&text, stable_hash(0, name, length) >> 16, 12, '0');
        uint64_t earlier = claim(names, pt_buffer_string(&text));
        if (earlier)
            pt_put_format(&text, "~%u", (unsigned)earlier);
    }
    const char *result = pt_intern(pt_buffer_text(&text))->data;
    free(text.data);
    return result;
}

static pt_map *reserve(const char *const *reserved)
{
    pt_map *names = pt_map_new(1, sizeof(uint64_t));
    for (; *reserved; reserved++)
        claim(names, *reserved);
    return names;
}

pt_map *reserved_table_names(void)
{
    pt_map *names = reserve(PT_STRINGS("recording_ids"));
    for (size_t i = 0; i < FIXED_TABLE_COUNT; i++)
        claim(names, FIXED_TABLES[i].name);
    for (const struct sql_view *view = SQL_VIEWS; view->name; view++)
        claim(names, view->name);
    return names;
}

static enum sql_type type_of(const pt_field *field)
{
    switch (field->kind) {
    case PT_FIELD_INT:
    case PT_FIELD_ADDRESS:
    case PT_FIELD_STACK:
        return SQL_INTEGER;
    case PT_FIELD_BOOL:
        return SQL_BOOLEAN;
    case PT_FIELD_ARRAY:
        return SQL_JSON;
    default:
        return SQL_TEXT;
    }
}

struct sql_table event_table(pt_map *table_names, const pt_type *type)
{
    pt_map *names =
        reserve(PT_STRINGS("recording_id", "tableoid", "xmin", "xmax", "cmin", "cmax", "ctid"));
    struct sql_column *columns = pt_alloc(EVENT_COLUMN_COUNT + type->field_count, sizeof *columns);
    size_t count = 0;
    for (; count < EVENT_COLUMN_COUNT; count++) {
        columns[count] = EVENT_COLUMNS[count];
        claim(names, columns[count].name);
    }
    for (size_t i = 0; i < type->field_count; i++)
        if (!type->fields[i].common)
            columns[count++] = (struct sql_column){identifier(names, type->fields[i].name, false),
                                                   type_of(&type->fields[i])};
    pt_map_free(names);
    return (struct sql_table){identifier(table_names, type->name, true), NULL, columns, count};
}

void sql_put_columns(pt_buffer *out, const struct sql_table *table,
                     const char *const types[SQL_TYPE_COUNT])
{
    for (size_t i = 0; i < table->column_count; i++)
        pt_put_format(out, "%s\"%s\" %s", i ? ", " : "", table->columns[i].name,
                      types[table->columns[i].type]);
}
