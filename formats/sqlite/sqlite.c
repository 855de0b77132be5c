/*
 * A recording as an SQLite database. The file is nobody's until it is complete, so it needs neither
 * a journal nor locks. The library is loaded here, to spare other commands its start-up.
 */
#include "sql/sql.h"

#include "base/output.h"

#define SUFFIXES PT_STRINGS(".db", ".sqlite", ".sqlite3")

#ifdef HAVE_LIBSQLITE3

#include <dlfcn.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#define FUNCTIONS(X)                                                                               \
    X(open_v2)                                                                                     \
    X(close)                                                                                       \
    X(exec)                                                                                        \
    X(errmsg) X(prepare_v2) X(bind_int64) X(bind_text) X(bind_null) X(step) X(reset) X(finalize)
#define DECLARE(name) __typeof__(sqlite3_##name) *(name);
#define LOAD(name) self->name = dlsym(library, "sqlite3_" #name);

enum { COPY_BLOCK = 64 << 10, BATCH_VALUES = 256 };

/* Rows that wait for one INSERT, as a statement costs more than a row does. */
struct batch {
    const struct sql_table *table;
    size_t capacity, rows;
    pt_value *values; /* the `bits` of a text are its offset in `texts` */
    pt_buffer texts;
    sqlite3_stmt *statement;
};

struct database {
    FUNCTIONS(DECLARE)
    pt_run *run;
    sqlite3 *db;
    int spool; /* where the database is built when the output is a pipe; else -1 */
    struct sql *sql;
    PT_ARRAY(struct batch *) batches;
    pt_buffer text;
};

static bool check(struct database *self, int status)
{
    bool fine = status == SQLITE_OK || status == SQLITE_DONE;
    const char *name = pt_output_name(self->run);
    if (!fine)
        pt_fail(self->run, "cannot write %s: %s", name ? name : "the database",
                self->errmsg(self->db));
    return fine;
}

static bool execute(struct database *self, const char *statements)
{
    return check(self, self->exec(self->db, statements, NULL, NULL, NULL));
}

static pt_buffer *new_text(struct database *self)
{
    self->text.length = 0;
    return &self->text;
}

static void create(void *state, struct sql_table *table)
{
    static const char *const types[SQL_TYPE_COUNT] = {"INTEGER", "BOOLEAN", "TEXT", "TEXT"};
    struct database *self = state;
    pt_buffer *text = new_text(self);
    pt_put_format(text, "CREATE TABLE \"%s\" (recording_id INTEGER, ", table->name);
    sql_put_columns(text, table, types);
    if (table->key)
        pt_put_format(text, ", PRIMARY KEY (%s)) WITHOUT ROWID", table->key);
    else
        pt_put_char(text, ')');
    execute(self, pt_buffer_string(text));
    struct batch *batch = pt_alloc(1, sizeof *batch);
    *batch = (struct batch){table, PT_MAX(BATCH_VALUES / table->column_count, 1)};
    batch->values = pt_alloc(batch->capacity * table->column_count, sizeof *batch->values);
    table->handle = *PT_PUSH(self->batches) = batch;
}

/* OR FAIL spares SQLite the means to undo the statement. */
static void prepare(struct database *self, struct batch *batch)
{
    pt_buffer *text = new_text(self);
    pt_put_format(text, "INSERT OR FAIL INTO \"%s\" VALUES ", batch->table->name);
    for (size_t row = 0; row < batch->rows; row++) {
        pt_put_string(text, row ? ", (1" : "(1");
        for (size_t i = 0; i < batch->table->column_count; i++)
            pt_put_string(text, ", ?");
        pt_put_char(text, ')');
    }
    self->finalize(batch->statement);
    check(self, self->prepare_v2(self->db, pt_buffer_string(text), -1, &batch->statement, NULL));
}

static void flush(struct database *self, struct batch *batch)
{
    if (!batch->statement || batch->rows < batch->capacity)
        prepare(self, batch);
    int count = (int)(batch->rows * batch->table->column_count);
    const char *text = pt_buffer_text(&batch->texts).data;
    batch->rows = batch->texts.length = 0;
    if (pt_failed(self->run))
        return;
    for (int i = 1; i <= count; i++) {
        const pt_value *value = &batch->values[i - 1];
        if (value->kind == PT_VALUE_NONE)
            self->bind_null(batch->statement, i);
        else if (value->kind == PT_VALUE_TEXT)
            self->bind_text(batch->statement, i, text + value->bits, (int)value->length,
                            SQLITE_STATIC);
        else
            self->bind_int64(batch->statement, i, value->integer);
    }
    check(self, self->step(batch->statement));
    self->reset(batch->statement);
}

static void insert(void *state, struct sql_table *table, const pt_value *row)
{
    struct batch *batch = table->handle;
    pt_value *kept = batch->values + batch->rows * table->column_count;
    for (size_t i = 0; i < table->column_count; i++) {
        kept[i] = row[i];
        if (row[i].kind == PT_VALUE_TEXT) {
            kept[i].bits = batch->texts.length;
            pt_put(&batch->texts, (pt_text){row[i].text, row[i].length});
        }
    }
    if (++batch->rows == batch->capacity)
        flush(state, batch);
}

static bool open_file(struct database *self, const char *path)
{
    /* A relative name could be taken for a URI. */
    pt_buffer name = {0};
    pt_put_format(&name, "%s%s", *path == '/' ? "" : "./", path);
    int status = self->open_v2(pt_buffer_string(&name), &self->db,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");
    free(name.data);
    return check(self, status) &&
           execute(self, "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
                         "PRAGMA synchronous = OFF; BEGIN");
}

static bool open_spool(struct database *self)
{
    const char *folder = temporary_folder();
    pt_put_format(new_text(self), "%s/ptrace-XXXXXX", folder);
    self->spool = mkostemp(self->text.data, O_CLOEXEC);
    if (self->spool < 0) {
        pt_fail(self->run, "cannot build the database in %s: %m; name a file with -o", folder);
        return false;
    }
    bool opened = open_file(self, self->text.data);
    unlink(self->text.data);
    return opened;
}

static void send_spool(struct database *self)
{
    pt_buffer *out = pt_output(self->run, true);
    ssize_t got;
    while ((got = read(self->spool, pt_reserve(out, COPY_BLOCK), COPY_BLOCK)) > 0) {
        out->length += (size_t)got;
        pt_output_drain(self->run);
    }
    if (got < 0)
        pt_fail(self->run, "cannot read the database back: %m");
}

static void start(pt_run *run, void *state)
{
    static const struct sql_database operations = {create, insert};
    struct database *self = state;
    self->run = run;
    self->spool = -1;
    void *library = dlopen("libsqlite3.so.0", RTLD_LAZY);
    if (!library) {
        pt_fail(run, "to export to SQLite, install libsqlite3-0 (%s)", dlerror());
        return;
    }
    FUNCTIONS(LOAD)
    const char *draft = pt_output_draft(run);
    if (draft ? open_file(self, draft) : open_spool(self))
        self->sql = sql_start(run, &operations, self);
}

static void finish(pt_run *run, void *state)
{
    struct database *self = state;
    sql_finish(self->sql);
    for (size_t i = 0; i < self->batches.count; i++)
        if (self->batches.items[i]->rows)
            flush(self, self->batches.items[i]);
    pt_buffer *text = new_text(self);
    for (const struct sql_view *view = SQL_VIEWS; view->name; view++)
        pt_put_format(text, "CREATE VIEW %s AS %s;", view->name, view->query);
    pt_put_string(text, "COMMIT");
    if (!pt_failed(run) && execute(self, pt_buffer_string(text)) && self->spool >= 0)
        send_spool(self);
}

static void release(void *state)
{
    struct database *self = state;
    for (size_t i = 0; i < self->batches.count; i++) {
        struct batch *batch = self->batches.items[i];
        self->finalize(batch->statement);
        free(batch->values);
        free(batch->texts.data);
        free(batch);
    }
    if (self->db)
        self->close(self->db);
    if (self->spool >= 0)
        close(self->spool);
    sql_free(self->sql);
    free(self->batches.items);
    free(self->text.data);
}

const struct exporter sqlite_exporter = {SUFFIXES, true,   sizeof(struct database),
                                         start,    finish, release};

#else

static void refuse(pt_run *run, void *state)
{
    (void)state;
    pt_fail(run, "to export to SQLite, install libsqlite3-dev and build ptrace again");
}

static void release(void *state)
{
    (void)state;
}

const struct exporter sqlite_exporter = {SUFFIXES, true, 0, refuse, refuse, release};

#endif
