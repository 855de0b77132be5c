/* A recording as tables and rows, for any SQL database. docs/export.md describes the schema. */
#ifndef SQL_SQL_H
#define SQL_SQL_H

#include "export/export.h"

enum sql_type { SQL_INTEGER, SQL_BOOLEAN, SQL_TEXT, SQL_JSON, SQL_TYPE_COUNT };

/* The names of tables and columns need no escaping between either kind of quotes. */
struct sql_column {
    const char *name;
    enum sql_type type;
};

/* Each also has a first column `recording_id`, which the database fills. */
struct sql_table {
    const char *name;
    const char *key; /* its primary key, or NULL */
    const struct sql_column *columns;
    size_t column_count;
    void *handle; /* the database's own */
};

struct sql_database {
    void (*create)(void *state, struct sql_table *table);
    /* Each value is NONE, INT, BOOL, or TEXT that is valid UTF-8 without NUL. */
    void (*insert)(void *state, struct sql_table *table, const pt_value *row);
};

struct sql_view {
    const char *name, *query;
};

/* Ends with a zeroed one. */
extern const struct sql_view SQL_VIEWS[];

/* Creates the tables and subscribes. `recordings` is the first table, and gets its row last. */
struct sql *sql_start(pt_run *run, const struct sql_database *database, void *state);
void sql_finish(struct sql *sql);
void sql_free(struct sql *sql);

/* Appends `"name" TYPE, ...`. */
void sql_put_columns(pt_buffer *out, const struct sql_table *table,
                     const char *const types[SQL_TYPE_COUNT]);

#endif
