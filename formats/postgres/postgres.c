/*
 * A recording as a script for psql, in one transaction. Its rows are copied into temporary tables,
 * and moved to the shared ones at the end under one lock. So any number of loads may stream at
 * once, and none can deadlock while it adds a table or a column.
 */
#include "sql/sql.h"

#include <stdlib.h>

enum { MAX_PENDING = 1 << 20 };

static const char PROLOGUE[] = "-- A recording, exported by ptrace. Load it with psql.\n"
                               "\\set ON_ERROR_STOP on\n"
                               "\\set QUIET on\n"
                               "SET client_encoding = 'UTF8';\n"
                               "BEGIN ISOLATION LEVEL READ COMMITTED;\n"
                               "SET LOCAL client_min_messages = warning;\n";

/* A field whose type differs from its column's goes into a column named after both. */
static const char PUBLISH[] =
    "CREATE OR REPLACE PROCEDURE pg_temp.publish(stage regclass, target text, key text, id "
    "bigint)\n"
    "LANGUAGE plpgsql AS $$\n"
    "DECLARE field record; place text; known oid; places text := '';\n"
    "  shared text := format('%I.%I', current_schema(), target);\n"
    "BEGIN\n"
    "  IF to_regclass(shared) IS NULL THEN\n"
    "    EXECUTE format('CREATE TABLE %s (recording_id bigint NOT NULL, LIKE %s)', shared, "
    "stage);\n"
    "    IF key <> '' THEN\n"
    "      EXECUTE format('ALTER TABLE %s ADD CONSTRAINT %I PRIMARY KEY (%s)',\n"
    "                     shared, target || ' key', key);\n"
    "    END IF;\n"
    "  END IF;\n"
    "  FOR field IN SELECT attname, atttypid::regtype AS type FROM pg_attribute\n"
    "               WHERE attrelid = stage AND attnum > 0 ORDER BY attnum LOOP\n"
    "    FOREACH place IN ARRAY ARRAY[field.attname::text,\n"
    "                                 left(field.attname, 55) || '~' || field.type] LOOP\n"
    "      SELECT atttypid INTO known FROM pg_attribute\n"
    "        WHERE attrelid = shared::regclass AND attname = place;\n"
    "      IF known IS NULL THEN\n"
    "        EXECUTE format('ALTER TABLE %s ADD %I %s', shared, place, field.type);\n"
    "      END IF;\n"
    "      EXIT WHEN known IS NULL OR known = field.type;\n"
    "    END LOOP;\n"
    "    places := places || format(', %I', place);\n"
    "  END LOOP;\n"
    "  EXECUTE format('INSERT INTO %s (recording_id%s) SELECT %s, * FROM %s',\n"
    "                 shared, places, id, stage);\n"
    "END $$;\n";

/* The lock's number is "ptrace" in ASCII. */
static const char ADMIT[] =
    "DO $$\n"
    "DECLARE id bigint;\n"
    "BEGIN\n"
    "  PERFORM pg_advisory_xact_lock(x'707472616365'::bigint);\n"
    "  IF to_regclass(format('%I.recordings', current_schema())) IS NOT NULL THEN\n"
    "    SELECT recording_id INTO id FROM recordings JOIN \"stage 0\" USING (fingerprint);\n"
    "    IF FOUND THEN\n"
    "      RAISE 'this recording is already loaded, with recording_id %', id;\n"
    "    END IF;\n"
    "  ELSE\n"
    "    CREATE SEQUENCE IF NOT EXISTS recording_ids;\n"
    "  END IF;\n"
    "  id := nextval('recording_ids');\n";

struct stage {
    const struct sql_table *table;
    pt_buffer rows;
};

struct loader {
    pt_buffer *out;
    struct sql *sql;
    PT_ARRAY(struct stage *) stages;
    size_t pending; /* bytes of rows */
};

static void create(void *state, struct sql_table *table)
{
    static const char *const types[SQL_TYPE_COUNT] = {"bigint", "boolean", "text", "jsonb"};
    struct loader *self = state;
    pt_put_format(self->out, "CREATE TEMPORARY TABLE \"stage %zu\" (", self->stages.count);
    sql_put_columns(self->out, table, types);
    pt_put_string(self->out, ") ON COMMIT DROP;\n");
    struct stage *stage = pt_alloc(1, sizeof *stage);
    stage->table = table;
    table->handle = *PT_PUSH(self->stages) = stage;
}

static void copy_rows(struct loader *self)
{
    for (size_t i = 0; i < self->stages.count; i++) {
        pt_buffer *rows = &self->stages.items[i]->rows;
        if (!rows->length)
            continue;
        pt_put_format(self->out, "COPY \"stage %zu\" FROM STDIN;\n", i);
        pt_put(self->out, pt_buffer_text(rows));
        pt_put_string(self->out, "\\.\n");
        free(rows->data);
        *rows = (pt_buffer){0};
    }
    self->pending = 0;
}

/* Only printable ASCII is written as it is, so the stream is safe on a terminal too. */
static void put_text(pt_buffer *out, pt_text text)
{
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte >= ' ' && byte <= '~' && byte != '\\') {
            pt_put_char(out, (char)byte);
        } else {
            pt_put_string(out, "\\x");
            pt_put_hex(out, byte, 2, '0');
        }
    }
}

static void insert(void *state, struct sql_table *table, const pt_value *row)
{
    struct loader *self = state;
    pt_buffer *rows = &((struct stage *)table->handle)->rows;
    size_t before = rows->length;
    for (size_t left = table->column_count; left; left--, row++) {
        if (row->kind == PT_VALUE_NONE)
            pt_put_string(rows, "\\N");
        else if (row->kind == PT_VALUE_TEXT)
            put_text(rows, (pt_text){row->text, row->length});
        else
            pt_put_int(rows, row->integer);
        pt_put_char(rows, left > 1 ? '\t' : '\n');
    }
    self->pending += rows->length - before;
    if (self->pending >= MAX_PENDING)
        copy_rows(self);
}

static void start(pt_run *run, void *state)
{
    static const struct sql_database operations = {create, insert};
    struct loader *self = state;
    self->out = pt_output(run, true);
    pt_put_string(self->out, PROLOGUE);
    self->sql = sql_start(run, &operations, self);
}

static void finish(pt_run *run, void *state)
{
    (void)run;
    struct loader *self = state;
    sql_finish(self->sql);
    copy_rows(self);
    pt_put_format(self->out, "%s%s", PUBLISH, ADMIT);
    for (size_t i = 0; i < self->stages.count; i++) {
        const struct sql_table *table = self->stages.items[i]->table;
        pt_put_format(self->out, "  CALL pg_temp.publish('\"stage %zu\"', '%s', '%s', id);\n", i,
                      table->name, table->key ? table->key : "");
    }
    for (const struct sql_view *view = SQL_VIEWS; view->name; view++)
        pt_put_format(self->out,
                      "  IF to_regclass(format('%%I.%s', current_schema())) IS NULL THEN\n"
                      "    CREATE VIEW %s AS %s;\n  END IF;\n",
                      view->name, view->name, view->query);
    pt_put_string(self->out,
                  "END $$;\nCOMMIT;\nSELECT currval('recording_ids') AS recording_id;\n");
}

static void release(void *state)
{
    struct loader *self = state;
    for (size_t i = 0; i < self->stages.count; i++) {
        free(self->stages.items[i]->rows.data);
        free(self->stages.items[i]);
    }
    free(self->stages.items);
    sql_free(self->sql);
}

const struct exporter postgres_exporter = {
    PT_STRINGS(".sql"), false, sizeof(struct loader), start, finish, release};
