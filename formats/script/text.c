/* perf script's layout, to the column: other programs parse it. */
#include "script/script.h"

#include "base/clock.h"

enum { COMM_WIDTH = 16, ID_WIDTH = 5, SECONDS_WIDTH = 5, PERIOD_WIDTH = 10, ADDRESS_WIDTH = 16 };

static const uint32_t CONTEXT = SHOW_COMM | SHOW_TID | SHOW_CPU | SHOW_TIME;

/* Eight bytes at a time: a byte's top bit is set by being below ' ' or above '~'. */
static bool is_plain_ascii(const char *text, size_t length)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word = ones * ' ', found = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (uint8_t)text[i];
        return !(((word - ones * ' ') | (word + ones) | word) & ones * 0x80);
    }
    for (size_t at = 0; at < length; at += sizeof word) {
        memcpy(&word, text + PT_MIN(at, length - sizeof word), sizeof word);
        found |= (word - ones * ' ') | (word + ones) | word;
    }
    return !(found & ones * 0x80);
}

static void put_payload(struct script *script, const pt_event *event)
{
    pt_buffer *out = script->out;
    size_t start = out->length;
    pt_put_payload(script->run, out, event);
    if (is_plain_ascii(out->data + start, out->length - start))
        return;
    script->scratch.length = 0;
    out->length -= out->data[out->length - 1] == '\n';
    pt_put(&script->scratch, (pt_text){out->data + start, out->length - start});
    out->length = start;
    pt_put_printable(out, pt_buffer_text(&script->scratch));
}

static size_t id_length(int32_t id)
{
    size_t length = id < 0 ? 2 : 1;
    for (; id / 10; id /= 10)
        length++;
    return length;
}

static void put_padding(pt_buffer *out, size_t length, size_t width)
{
    if (length < width)
        pt_put_repeated(out, ' ', width - length);
}

static void put_id(pt_buffer *out, int32_t id)
{
    if (id >= 0) {
        pt_put_decimal(out, (uint64_t)id, ID_WIDTH, ' ');
    } else {
        put_padding(out, id_length(id), ID_WIDTH);
        pt_put_int(out, id);
    }
}

static void put_comm(pt_buffer *out, const pt_task *task, size_t width)
{
    const pt_name *name = task->title ? task->title : task->comm;
    put_padding(out, name ? name->length : 1 + id_length(task->tid), width);
    if (name) {
        pt_put_printable(out, pt_name_text(name));
    } else {
        pt_put_char(out, ':');
        pt_put_int(out, task->tid);
    }
    pt_put_char(out, ' ');
}

static void put_task(pt_buffer *out, const pt_task *task, uint32_t fields, bool with_stack)
{
    if (fields & SHOW_COMM)
        put_comm(out, task, with_stack ? 0 : COMM_WIDTH);
    if (!(fields & (SHOW_PID | SHOW_TID)))
        return;
    put_id(out, fields & SHOW_PID ? task->pid : task->tid);
    if ((fields & SHOW_PID) && (fields & SHOW_TID)) {
        pt_put_char(out, '/');
        pt_put_int(out, task->tid);
        put_padding(out, id_length(task->tid), ID_WIDTH);
    }
    pt_put_char(out, ' ');
}

static void put_context(struct script *script, const pt_event *event, uint32_t fields,
                        bool with_stack)
{
    pt_buffer *out = script->out;
    put_task(out, event->task, fields, with_stack);
    if ((fields & SHOW_CPU) && event->cpu >= 0) {
        pt_put_char(out, '[');
        pt_put_decimal(out, (uint64_t)event->cpu, 3, '0');
        pt_put_string(out, "] ");
    }
    if (fields & SHOW_TIME) {
        uint64_t fraction = event->time % NS_PER_SECOND;
        pt_put_decimal(out, event->time / NS_PER_SECOND, SECONDS_WIDTH, ' ');
        pt_put_char(out, '.');
        pt_put_decimal(out, script->decimals == 9 ? fraction : fraction / 1000, script->decimals,
                       '0');
        pt_put_string(out, ": ");
    }
}

static void put_name(pt_buffer *out, const pt_name *name)
{
    pt_put_printable(out, name ? pt_name_text(name) : pt_text_of("[unknown]"));
}

void text_put_names(pt_buffer *out, const pt_frame *frame, uint32_t fields)
{
    if (fields & SHOW_SYM)
        put_name(out, frame->symbol);
    if ((fields & SHOW_SYM) && (fields & SHOW_SYMOFF) && frame->symbol) {
        pt_put_string(out, "+0x");
        pt_put_hex(out, frame->offset, 0, ' ');
    }
    if (frame->flags & PT_FRAME_INLINE) {
        pt_put_string(out, " (inlined)");
    } else if (fields & SHOW_DSO) {
        pt_put_string(out, fields & SHOW_SYM ? " (" : "(");
        put_name(out, frame->library);
        pt_put_char(out, ')');
    }
}

static void write_frame(struct script *script, pt_buffer *out, const pt_frame *frame,
                        uint32_t fields)
{
    (void)script;
    pt_put_char(out, '\t');
    pt_put_hex(out, frame->address, ADDRESS_WIDTH, ' ');
    if (fields & (SHOW_SYM | SHOW_DSO))
        pt_put_char(out, ' ');
    text_put_names(out, frame, fields);
    pt_put_char(out, '\n');
}

/* A line of its own, with the file's base name, as in perf. */
static void put_source(struct script *script, const pt_frame *frame)
{
    pt_source source = frame ? pt_frame_source(script->run, frame) : (pt_source){0};
    const char *file = source.file ? source.file->data : "??", *slash = strrchr(file, '/');
    pt_put_string(script->out, "  ");
    pt_put_printable(script->out, pt_text_of(slash ? slash + 1 : file));
    pt_put_char(script->out, ':');
    pt_put_int(script->out, source.line);
    pt_put_char(script->out, '\n');
}

static void put_stack(struct script *script, const pt_event *event, uint32_t fields)
{
    pt_frames frames = shown_frames(script, event);
    pt_put_char(script->out, '\n');
    for (size_t i = 0; i < frames.count; i++) {
        pt_put(script->out, frame_text(script, frames.items[i], fields, write_frame));
        if (fields & SHOW_SRCLINE)
            put_source(script, frames.items[i]);
    }
}

/* Without a stack the address is the sampled one, and the names are those of the frame's line. */
static void put_ip(struct script *script, const pt_event *event, uint32_t fields)
{
    pt_put_char(script->out, ' ');
    pt_put_hex(script->out, event->ip, ADDRESS_WIDTH, ' ');
    const pt_frame *frame = fields & SHOW_NAMES ? pt_event_frame(script->run, event) : NULL;
    if (!frame)
        return;
    pt_text line = frame_text(script, frame, fields, write_frame);
    size_t skipped = 1 + ADDRESS_WIDTH;
    pt_put(script->out, (pt_text){line.data + skipped, line.length - skipped - 1});
}

void text_put_event(struct layout *layout, const pt_event *event)
{
    struct script *script = layout->script;
    pt_buffer *out = script->out;
    uint32_t fields = layout->fields;
    put_context(script, event, fields, layout->with_stack);
    if (fields & SHOW_PERIOD) {
        pt_put_decimal(out, event->period, PERIOD_WIDTH, ' ');
        pt_put_char(out, ' ');
    }
    pt_put(out, pt_buffer_text(&layout->label));
    if (fields & SHOW_TRACE)
        put_payload(script, event);
    if (fields & SHOW_BEFORE_IP)
        put_extras_before_ip(script, event, fields);
    if (layout->with_stack)
        put_stack(script, event, fields);
    else if (fields & SHOW_IP)
        put_ip(script, event, fields);
    if (fields & SHOW_AFTER_IP)
        put_extras_after_ip(script, event, fields);
    pt_put_char(out, '\n');
    if ((fields & SHOW_SRCLINE) && (fields & SHOW_IP) && !layout->with_stack)
        put_source(script, pt_event_frame(script->run, event));
}

void text_put_loss(struct script *script, const pt_event *place, uint64_t lost)
{
    const struct layout *like = script->layouts.count ? script->layouts.items[0] : NULL;
    put_context(script, place, like ? like->fields : CONTEXT, like && like->with_stack);
    pt_put_string(script->out, "PERF_RECORD_LOST");
    if (lost)
        pt_put_format(script->out, " lost %llu", (unsigned long long)lost);
    pt_put_char(script->out, '\n');
}

void text_put_header(struct script *script)
{
    const pt_input *input = pt_input_of(script->run);
    pt_put_string(script->out, "# ========\n");
    for (size_t i = 0; i < input->facts.count; i++) {
        pt_put_string(script->out, "# ");
        put_name(script->out, input->facts.items[i].name);
        pt_put_string(script->out, " : ");
        put_name(script->out, input->facts.items[i].value);
        pt_put_char(script->out, '\n');
    }
    for (const pt_type *type = pt_type_at(script->run, 0); type;
         type = pt_type_at(script->run, type->index + 1)) {
        if (type->kind == PT_TYPE_DERIVED)
            continue;
        pt_put_string(script->out, "# event : name = ");
        pt_put_printable(script->out, pt_text_of(type->name));
        pt_put_string(script->out, ", ");
        pt_put_printable(script->out, pt_text_of(type->details ? type->details : ""));
        pt_put_char(script->out, '\n');
    }
    pt_put_string(script->out, "# ========\n#\n");
}

/* Names are aligned to the longest in the input, whether it is shown or not. */
static size_t name_width(struct script *script)
{
    for (const pt_type *type; (type = pt_type_at(script->run, script->types_measured));
         script->types_measured++)
        if (type->kind != PT_TYPE_DERIVED)
            script->name_width = PT_MAX(script->name_width, strlen(type->name));
    return script->name_width;
}

static uint32_t recorded_fields(const pt_type *type)
{
    uint32_t missing = type->kind == PT_TYPE_COUNTER ? SHOW_TRACE : 0;
    missing |= type->has & PT_HAS_TIME ? 0 : SHOW_TIME;
    missing |= type->has & (PT_HAS_IP | PT_HAS_STACK) ? 0 : SHOW_IP;
    return ~missing;
}

void text_prepare(struct layout *layout, const pt_type *type)
{
    struct script *script = layout->script;
    uint32_t defaults = CONTEXT | SHOW_EVENT | SHOW_TRACE;
    if (type->kind == PT_TYPE_COUNTER || layout->with_stack)
        defaults |= SHOW_IP | SHOW_NAMES;
    if (type->kind == PT_TYPE_COUNTER)
        defaults |= SHOW_PERIOD;
    if (script->choice.added & SHOW_IP)
        defaults |= SHOW_NAMES;
    layout->fields = chosen_fields(script->choice, type->kind, defaults) & recorded_fields(type);
    layout->with_stack &= (layout->fields & SHOW_IP) != 0;
    if (layout->fields & SHOW_EVENT) {
        put_padding(&layout->label, strlen(type->name), name_width(script));
        pt_put_printable(&layout->label, pt_text_of(type->name));
        pt_put_string(&layout->label, ": ");
    }
}
