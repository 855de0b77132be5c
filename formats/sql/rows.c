/* Turns events into rows. A task, stack or frame gets its row when an event first refers to it. */
#include "sql/schema.h"

#include <stdlib.h>

/* A table, and its row in the making. */
struct sheet {
    struct sql *sql;
    struct sql_table table;
    const pt_type *type; /* NULL for a fixed table */
    pt_value *row;
    pt_buffer *texts; /* one for each column */
    size_t filled;
    uint64_t rows;
};

/* A task's latest row, and what that says. */
struct task_row {
    uint64_t id;
    const pt_name *comm, *cgroup;
    int32_t pid;
};

struct sql {
    pt_run *run;
    const struct sql_database *database;
    void *state;
    PT_ARRAY(struct sheet *) sheets; /* the fixed tables come first */
    pt_map *table_names, *stack_ids, *frame_ids;
    pt_slot task_row;
    pt_buffer scratch;
    uint64_t lost_events;
    uint64_t digest; /* of the symbols and weights, for an input that has no times */
};

static struct sheet *add_sheet(struct sql *sql, struct sql_table table, const pt_type *type)
{
    struct sheet *sheet = pt_alloc(1, sizeof *sheet);
    *sheet = (struct sheet){sql, table, type, pt_alloc(table.column_count, sizeof *sheet->row),
                            pt_alloc(table.column_count, sizeof *sheet->texts)};
    sql->database->create(sql->state, &sheet->table);
    return *PT_PUSH(sql->sheets) = sheet;
}

static inline void add_cell(struct sheet *sheet, pt_value value)
{
    if (value.kind == PT_VALUE_NAME || value.kind == PT_VALUE_TEXT) {
        pt_buffer *text = &sheet->texts[sheet->filled];
        text->length = 0;
        pt_put_utf8(text, value.kind == PT_VALUE_NAME ? pt_name_text(value.name)
                                                      : (pt_text){value.text, value.length});
        value = PT_TEXT(pt_buffer_text(text));
    } else if (value.kind == PT_VALUE_UINT || value.kind == PT_VALUE_ADDRESS) {
        value.kind = PT_VALUE_INT;
    }
    sheet->row[sheet->filled++] = value;
}

static void end_row(struct sheet *sheet)
{
    sheet->sql->database->insert(sheet->sql->state, &sheet->table, sheet->row);
    sheet->filled = 0;
    sheet->rows++;
}

static void add_row(struct sql *sql, enum fixed_table table, const pt_value *values)
{
    struct sheet *sheet = sql->sheets.items[table];
    for (size_t i = 0; i < sheet->table.column_count; i++)
        add_cell(sheet, values[i]);
    end_row(sheet);
}

static pt_value value_if(bool known, uint64_t number)
{
    return known ? PT_UINT(number) : PT_NONE;
}

static pt_value task_id(struct sql *sql, pt_task *task)
{
    struct task_row *row = pt_task_data(task, sql->task_row);
    if (!row->id || row->comm != task->comm || row->cgroup != task->cgroup ||
        row->pid != task->pid) {
        *row = (struct task_row){sql->sheets.items[TASKS]->rows + 1, task->comm, task->cgroup,
                                 task->pid};
        add_row(sql, TASKS,
                PT_VALUES(PT_UINT(row->id), PT_UINT(task->serial), PT_ID(task->pid),
                          PT_ID(task->tid), PT_NAME(task->comm), PT_NAME(task->cgroup),
                          value_if(task->parent, task->parent)));
    }
    return PT_UINT(row->id);
}

/* Numbers an interned thing from one. True if it is new. */
static bool number(pt_map *ids, const void *thing, pt_value *id)
{
    bool added;
    uint64_t *known = pt_map_insert(ids, PT_WORDS((uintptr_t)thing), &added);
    if (added)
        *known = pt_map_count(ids);
    *id = PT_UINT(*known);
    return added;
}

static pt_value frame_id(struct sql *sql, const pt_frame *frame)
{
    pt_value id;
    if (!number(sql->frame_ids, frame, &id))
        return id;
    if (frame->symbol)
        sql->digest = stable_hash(sql->digest, frame->symbol->data, frame->symbol->length);
    add_row(sql, FRAMES,
            PT_VALUES(id, PT_NAME(frame->symbol),
                      value_if(frame->symbol && frame->address, frame->offset),
                      PT_NAME(frame->library), value_if(frame->address, frame->address),
                      PT_BOOL(frame->flags & PT_FRAME_KERNEL),
                      PT_BOOL(frame->flags & PT_FRAME_INLINE)));
    return id;
}

static pt_value stack_id(struct sql *sql, const pt_stack *stack)
{
    pt_value id = PT_NONE;
    if (stack && number(sql->stack_ids, stack, &id)) {
        pt_frames frames = pt_stack_frames(sql->run, stack);
        for (size_t depth = 0; depth < frames.count; depth++)
            add_row(sql, STACKS, PT_VALUES(id, PT_UINT(depth), frame_id(sql, frames.items[depth])));
    }
    return id;
}

static void on_event(void *state, const pt_event *event)
{
    struct sheet *sheet = state;
    struct sql *sql = sheet->sql;
    const pt_type *type = event->type;
    bool timed = (type->has & PT_HAS_TIME) || type->kind == PT_TYPE_DERIVED;
    if (!timed)
        sql->digest = stable_hash(sql->digest, &event->period, sizeof event->period);
    add_cell(sheet, value_if(timed, event->time));
    add_cell(sheet, PT_ID(event->cpu));
    add_cell(sheet, task_id(sql, event->task));
    add_cell(sheet, stack_id(sql, export_stack(sql->run, event)));
    add_cell(sheet, PT_UINT(event->period));
    add_cell(sheet, value_if(type->has & PT_HAS_IP, event->ip));
    for (size_t i = 0; i < type->field_count; i++) {
        if (type->fields[i].common)
            continue;
        pt_value value = export_field(sql->run, event, &type->fields[i], &sql->scratch);
        add_cell(sheet, value.kind == PT_VALUE_STACK ? stack_id(sql, value.stack) : value);
    }
    end_row(sheet);
}

static void *bind_type(pt_run *run, void *state, const pt_type *type)
{
    struct sql *sql = state;
    if (type->field_count <= MAX_FIELDS)
        return add_sheet(sql, event_table(sql->table_names, type), type);
    pt_fail(run, "%s has %zu fields, and a table takes at most %d; choose other events with -e",
            type->name, type->field_count, MAX_FIELDS);
    return NULL;
}

static void on_gap(void *state, const pt_gap *gap)
{
    ((struct sql *)state)->lost_events += gap->lost;
}

struct sql *sql_start(pt_run *run, const struct sql_database *database, void *state)
{
    struct sql *sql = pt_alloc(1, sizeof *sql);
    *sql = (struct sql){run,
                        database,
                        state,
                        .table_names = reserved_table_names(),
                        .stack_ids = pt_map_new(1, sizeof(uint64_t)),
                        .frame_ids = pt_map_new(1, sizeof(uint64_t)),
                        .task_row = pt_task_slot(run, sizeof(struct task_row))};
    for (size_t i = 0; i < FIXED_TABLE_COUNT; i++)
        add_sheet(sql, FIXED_TABLES[i], NULL);
    pt_on(run, "*", on_event, sql, .bind = bind_type, .optional = true,
          .stack = !pt_input_of(run)->live);
    pt_on_gap(run, on_gap, sql);
    return sql;
}

static pt_value fact(const pt_input *input, const char *name)
{
    for (size_t i = 0; i < input->facts.count; i++)
        if (input->facts.items[i].name == pt_name_of(name))
            return PT_NAME(input->facts.items[i].value);
    return PT_NONE;
}

/* Tells recordings apart, whatever their file's name and whichever events are selected. */
static uint64_t fingerprint(const struct sql *sql, const pt_input *input)
{
    uint64_t times[] = {input->start_time, input->end_time};
    uint64_t hash = stable_hash(input->end_time ? 0 : sql->digest, times, sizeof times);
    pt_value host = fact(input, "hostname");
    if (host.kind == PT_VALUE_NAME)
        hash = stable_hash(hash, host.name->data, host.name->length);
    const pt_type *type;
    for (size_t i = 0; (type = pt_type_at(sql->run, i)); i++)
        if (type->kind != PT_TYPE_DERIVED && type->count)
            hash = stable_hash(hash + type->count, type->name, strlen(type->name));
    return hash;
}

void sql_finish(struct sql *sql)
{
    for (size_t i = FIXED_TABLE_COUNT; i < sql->sheets.count; i++) {
        const struct sheet *sheet = sql->sheets.items[i];
        add_row(sql, EVENT_TYPES,
                PT_VALUES(PT_STRING(sheet->type->name), PT_STRING(sheet->table.name),
                          PT_UINT(sheet->rows)));
    }
    const pt_input *input = pt_input_of(sql->run);
    sql->scratch.length = 0;
    pt_put_hex(&sql->scratch, fingerprint(sql, input), 16, '0');
    add_row(sql, RECORDINGS,
            PT_VALUES(PT_TEXT(pt_buffer_text(&sql->scratch)), PT_STRING(input->name),
                      PT_STRING(input->format), fact(input, "hostname"), fact(input, "os release"),
                      input->arch ? PT_STRING(input->arch) : PT_NONE, fact(input, "cmdline"),
                      value_if(input->end_time, input->start_time),
                      value_if(input->end_time, input->end_time), PT_UINT(sql->lost_events)));
}

static void free_sheet(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->table.column_count; i++)
        free(sheet->texts[i].data);
    if (sheet->type)
        free((void *)(uintptr_t)sheet->table.columns);
    free(sheet->texts);
    free(sheet->row);
    free(sheet);
}

void sql_free(struct sql *sql)
{
    if (!sql)
        return;
    for (size_t i = 0; i < sql->sheets.count; i++)
        free_sheet(sql->sheets.items[i]);
    free(sql->sheets.items);
    pt_map_free(sql->table_names);
    pt_map_free(sql->stack_ids);
    pt_map_free(sql->frame_ids);
    free(sql->scratch.data);
    free(sql);
}
