/* The tables of a recording, and their names. */
#ifndef SQL_SCHEMA_H
#define SQL_SCHEMA_H

#include "sql/sql.h"

enum fixed_table { RECORDINGS, EVENT_TYPES, TASKS, FRAMES, STACKS, FIXED_TABLE_COUNT };

/* PostgreSQL allows 1600 columns, to which the recordings of other kernels may add. */
enum { EVENT_COLUMN_COUNT = 6, MAX_FIELDS = 1000 };

extern const struct sql_table FIXED_TABLES[FIXED_TABLE_COUNT];

/* The names that no event's table may have, to which event_table() adds. */
pt_map *reserved_table_names(void);
/* Its columns are those of every event, then the fields that are not common. Free them. */
struct sql_table event_table(pt_map *table_names, const pt_type *type);

/* A hash that is the same in every run. */
uint64_t stable_hash(uint64_t seed, const void *data, size_t size);

#endif
