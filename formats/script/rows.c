/* Events as JSON Lines or as CSV. Both have the same columns, and leave unknown values empty. */
#include "script/script.h"

#include "event/array.h"
#include "results/writer.h"

static const uint32_t USUAL = SHOW_TIME | SHOW_CPU | SHOW_PID | SHOW_TID | SHOW_COMM | SHOW_EVENT |
                              SHOW_TRACE | SHOW_PERIOD | SHOW_IP | SHOW_SYM | SHOW_DSO;

static const struct {
    const char *name;
    uint32_t field;
    pt_extra extra;
    pt_value_kind kind;
} EXTRAS[] = {
    {"addr", SHOW_ADDR, PT_EXTRA_ADDR, PT_VALUE_ADDRESS},
    {"data_src", SHOW_DATA_SRC, PT_EXTRA_DATA_SRC, PT_VALUE_ADDRESS},
    {"weight", SHOW_WEIGHT, PT_EXTRA_WEIGHT, PT_VALUE_UINT},
    {"ins_lat", SHOW_INS_LAT, PT_EXTRA_INSTRUCTION_LATENCY, PT_VALUE_UINT},
    {"phys_addr", SHOW_PHYS_ADDR, PT_EXTRA_PHYS_ADDR, PT_VALUE_ADDRESS},
    {"data_page_size", SHOW_DATA_PAGE_SIZE, PT_EXTRA_DATA_PAGE_SIZE, PT_VALUE_UINT},
    {"code_page_size", SHOW_CODE_PAGE_SIZE, PT_EXTRA_CODE_PAGE_SIZE, PT_VALUE_UINT},
};

/* A line in the making. CSV's heading is a row that writes its columns' names. */
struct event_row {
    struct script *script;
    pt_buffer *out;
    uint32_t fields;
    bool json, heading, begun;
};

static struct event_row new_row(struct script *script, uint32_t fields)
{
    return (struct event_row){script, script->out, fields, script->style == STYLE_JSON};
}

/* One list for every type, since CSV has one heading. */
static uint32_t row_fields(const struct script *script)
{
    return (USUAL | script->choice.added) & ~script->choice.removed;
}

/* Begins a cell, and says whether its value is to follow. */
static inline bool begin_cell(struct event_row *row, uint32_t field, const char *name)
{
    if (!(row->fields & field))
        return false;
    if (row->json || row->begun)
        pt_put_char(row->out, row->begun ? ',' : '{');
    row->begun = true;
    if (row->json) {
        pt_put_char(row->out, '"');
        pt_put_string(row->out, name);
        pt_put_string(row->out, "\":");
    } else if (row->heading) {
        pt_put_string(row->out, name);
    }
    return !row->heading;
}

static void end_row(struct event_row *row)
{
    pt_put_string(row->out, !row->json ? "\n" : row->begun ? "}\n" : "{}\n");
}

static void put_text(const struct event_row *row, pt_text text)
{
    (row->json ? pt_put_json : pt_put_csv)(row->out, text);
}

static pt_buffer *empty_scratch(struct script *script)
{
    script->scratch.length = 0;
    return &script->scratch;
}

static void write_json_frame(struct script *script, pt_buffer *out, const pt_frame *frame,
                             uint32_t fields)
{
    (void)fields;
    pt_put_frame(empty_scratch(script), frame);
    pt_put_json(out, pt_buffer_text(&script->scratch));
}

/* The leaf comes first. */
static void put_frames(const struct event_row *row, pt_frames frames)
{
    pt_buffer *out = row->json ? row->out : empty_scratch(row->script);
    pt_put_string(out, row->json ? "[" : "");
    for (size_t i = 0; i < frames.count; i++) {
        if (i)
            pt_put_char(out, row->json ? ',' : ';');
        if (row->json)
            pt_put(out, frame_text(row->script, frames.items[i], 0, write_json_frame));
        else
            pt_put_frame(out, frames.items[i]);
    }
    if (row->json)
        pt_put_char(out, ']');
    else
        put_text(row, pt_buffer_text(out));
}

static void put_value(const struct event_row *row, pt_value value)
{
    pt_buffer *out = row->out;
    pt_run *run = row->script->run;
    switch (value.kind) {
    case PT_VALUE_INT:
    case PT_VALUE_UINT:
    case PT_VALUE_BOOL:
        put_exact(out, value);
        break;
    case PT_VALUE_TEXT:
        put_text(row, (pt_text){value.text, value.length});
        break;
    case PT_VALUE_NAME:
        put_text(row, pt_name_text(value.name));
        break;
    case PT_VALUE_STACK:
        put_frames(row, pt_stack_frames(run, value.stack));
        break;
    case PT_VALUE_ADDRESS:
        pt_put_string(out, row->json ? "\"0x" : "0x");
        pt_put_hex(out, value.bits, 0, ' ');
        pt_put_string(out, row->json ? "\"" : "");
        break;
    case PT_VALUE_SYMBOL:
        pt_put_location(empty_scratch(row->script), pt_frame_at(run, NULL, value.bits));
        put_text(row, pt_buffer_text(&row->script->scratch));
        break;
    default:
        pt_put_string(out, row->json ? "null" : "");
    }
}

static inline void put_cell(struct event_row *row, uint32_t field, const char *name, pt_value value)
{
    if (begin_cell(row, field, name))
        put_value(row, value);
}

static void put_args(const struct event_row *row, const struct layout *layout,
                     const pt_event *event)
{
    if (!event->payload || !event->type->field_count ||
        (row->script->columns && !layout->lacks_columns)) {
        put_value(row, PT_NONE);
    } else if (!row->json) {
        pt_put_payload(row->script->run, empty_scratch(row->script), event);
        put_text(row, pt_buffer_text(&row->script->scratch));
    } else {
        pt_put_char(row->out, '{');
        for (size_t i = 0; i < layout->key_count; i++) {
            const pt_field *field = &event->type->fields[i];
            if (field->common)
                continue;
            pt_put(row->out, pt_buffer_text(&layout->keys[i]));
            if (field->kind == PT_FIELD_ARRAY)
                put_array(row->out, event, field);
            else
                put_value(row, pt_read(event, field));
        }
        pt_put_char(row->out, '}');
    }
}

static void put_context(struct event_row *row, const pt_event *event, bool has_time)
{
    put_cell(row, SHOW_TIME, "time_ns", has_time ? PT_UINT(event->time) : PT_NONE);
    put_cell(row, SHOW_CPU, "cpu", PT_ID(event->cpu));
    put_cell(row, SHOW_PID, "pid", PT_ID(event->task->pid));
    put_cell(row, SHOW_TID, "tid", PT_ID(event->task->tid));
    put_cell(row, SHOW_COMM, "comm", PT_NAME(event->task->comm));
}

/* The columns after `args`. Without a sample they are all unknown. JSON then has only `stack`. */
static void put_sample(struct event_row *row, const pt_event *event, bool with_stack)
{
    uint32_t has = event ? event->type->has : 0;
    if (begin_cell(row, SHOW_IP, "stack")) {
        if (with_stack)
            put_frames(row, shown_frames(row->script, event));
        else
            put_value(row, PT_NONE);
    }
    if (!row->json || (has & PT_HAS_PERIOD))
        put_cell(row, SHOW_PERIOD, "period",
                 has & PT_HAS_PERIOD ? PT_UINT(event->period) : PT_NONE);
    if (!row->json || (has & PT_HAS_IP))
        put_cell(row, SHOW_IP, "ip", has & PT_HAS_IP ? PT_ADDRESS(event->ip) : PT_NONE);
    /* A tracepoint's address is always its own, so it is not worth loading symbols for. */
    bool named = (has & PT_HAS_IP) && (row->fields & SHOW_NAMES) &&
                 (event->type->kind == PT_TYPE_COUNTER || (row->script->choice.added & SHOW_NAMES));
    const pt_frame *frame = named ? pt_event_frame(row->script->run, event) : NULL;
    if (!row->json || named) {
        put_cell(row, SHOW_SYM, "symbol", PT_NAME(frame ? frame->symbol : NULL));
        put_cell(row, SHOW_DSO, "dso", PT_NAME(frame ? frame->library : NULL));
    }
    for (size_t i = 0; row->fields & ~USUAL && i < PT_COUNT(EXTRAS); i++) {
        pt_value value = {EXTRAS[i].kind};
        bool known = event && pt_event_extra(event, EXTRAS[i].extra, &value.bits);
        put_cell(row, EXTRAS[i].field, EXTRAS[i].name, known ? value : PT_NONE);
    }
}

static void put_field_cells(const struct event_row *row, const struct layout *layout,
                            const pt_event *event)
{
    size_t filled = event->payload ? layout->cells.count : 0;
    for (size_t i = 0; i < filled; i++) {
        const pt_field *field = layout->cells.items[i];
        pt_put_char(row->out, ',');
        if (field && field->kind == PT_FIELD_ARRAY) {
            pt_put_char(row->out, '"');
            put_array(row->out, event, field);
            pt_put_char(row->out, '"');
        } else if (field) {
            put_value(row, pt_read(event, field));
        }
    }
    pt_put_repeated(row->out, ',', pt_map_count(row->script->columns) - filled);
}

void rows_put_event(struct layout *layout, const pt_event *event)
{
    struct event_row row = new_row(layout->script, layout->fields);
    put_context(&row, event, event->type->has & PT_HAS_TIME);
    if (begin_cell(&row, SHOW_EVENT, "event"))
        pt_put(row.out, pt_buffer_text(&layout->label));
    if (begin_cell(&row, SHOW_TRACE, "args"))
        put_args(&row, layout, event);
    put_sample(&row, event, layout->with_stack);
    if (layout->script->columns)
        put_field_cells(&row, layout, event);
    end_row(&row);
}

static void put_loss(struct event_row *row, const pt_event *place, uint64_t lost)
{
    put_context(row, place, true);
    put_cell(row, SHOW_EVENT, "event", PT_STRING("PERF_RECORD_LOST"));
    if (begin_cell(row, SHOW_TRACE, "args")) {
        pt_put_string(row->out, row->json ? "{\"lost\":" : "lost=");
        put_value(row, lost ? PT_UINT(lost) : PT_NONE);
        pt_put_string(row->out, row->json ? "}" : "");
    }
    put_sample(row, NULL, false);
}

void rows_put_loss(struct script *script, const pt_event *place, uint64_t lost)
{
    struct event_row row = new_row(script, row_fields(script));
    put_loss(&row, place, lost);
    end_row(&row);
}

void rows_put_heading(struct script *script)
{
    struct event_row row = new_row(script, row_fields(script));
    row.heading = true;
    put_loss(&row, &(pt_event){.task = &(pt_task){0}}, 0);
    for (size_t i = 0; script->columns && i < pt_map_count(script->columns); i++) {
        pt_put_string(empty_scratch(script), "args.");
        pt_put(&script->scratch,
               pt_name_text((const pt_name *)(uintptr_t)*pt_map_key_at(script->columns, i)));
        pt_put_char(row.out, ',');
        put_text(&row, pt_buffer_text(&script->scratch));
    }
    end_row(&row);
    script->heading_written = true;
}

/* Fields of one name share a column, whatever their event. */
static void assign_column(struct layout *layout, const pt_field *field)
{
    pt_map *columns = layout->script->columns;
    const uint64_t key[] = {(uintptr_t)pt_name_of(field->name)};
    size_t *column = pt_map_find(columns, key);
    if (!column && !layout->script->heading_written) {
        column = pt_map_insert(columns, key, NULL);
        *column = pt_map_count(columns) - 1;
    }
    while (column && layout->cells.count <= *column)
        *PT_PUSH(layout->cells) = NULL;
    if (column && !layout->cells.items[*column])
        layout->cells.items[*column] = field;
    else
        layout->lacks_columns = true;
}

void rows_prepare(struct layout *layout, const pt_type *type)
{
    struct event_row row = new_row(layout->script, 0);
    row.out = &layout->label;
    put_text(&row, pt_text_of(type->name));
    layout->fields = row_fields(layout->script);
    layout->key_count = type->field_count;
    layout->keys = pt_alloc(type->field_count + 1, sizeof *layout->keys);
    for (size_t i = 0, shown = 0; i < type->field_count; i++) {
        if (type->fields[i].common)
            continue;
        if (layout->script->columns)
            assign_column(layout, &type->fields[i]);
        pt_put_string(&layout->keys[i], shown++ ? "," : "");
        pt_put_json(&layout->keys[i], pt_text_of(type->fields[i].name));
        pt_put_char(&layout->keys[i], ':');
    }
}
