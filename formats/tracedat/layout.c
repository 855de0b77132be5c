/* Finds the parts of a file, as trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5) lay them out. */
#include "tracedat/trace.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAGIC_SIZE = 10, LABEL_SIZE = 10, MAX_SECTION = 256 << 20, SECTION_COMPRESSED = 1 };

static const char ONLY_TEXT[] = "it holds a latency tracer's text, not events; trace-cmd report "
                                "prints that";

struct cursor trace_at(const struct trace *trace, uint64_t offset)
{
    struct cursor cursor = {trace->input->map, trace->input->size, trace->swapped};
    cursor_take(&cursor, offset);
    return cursor;
}

static uint64_t offset_of(const struct trace *trace, const struct cursor *cursor)
{
    return (uint64_t)(cursor->at - trace->input->map);
}

void trace_damaged(struct trace *trace, uint64_t offset, const char *what)
{
    error_set(&trace->source.damage, STATUS_DAMAGED, "damaged at offset %" PRIu64 ": %s", offset,
              what);
}

/* Formats and pages follow the kernel's long, where the file's header gives the recorder's. */
static bool read_page_header(struct trace *trace, struct cursor *cursor, struct error *error)
{
    bool named = text_equals(cursor_string(cursor), "header_page");
    const char *text = pt_intern(cursor_text(cursor, cursor_u64(cursor)))->data;
    named &= text_equals(cursor_string(cursor), "header_event");
    cursor_take(cursor, cursor_u64(cursor));
    if (!named || cursor->overrun)
        return fail(error, "the description of its pages is damaged or cut short");
    const char *commit = strstr(text, " commit;"), *size = commit ? strstr(commit, "size:") : NULL;
    unsigned long bytes = size ? strtoul(size + strlen("size:"), NULL, 10) : trace->abi.long_size;
    if (bytes != 4 && bytes != 8)
        return fail(error, "it says that the kernel's long has %lu bytes", bytes);
    trace->abi.long_size = (uint8_t)bytes;
    trace->tracepoints = tracepoints_new(trace->abi);
    return true;
}

static bool read_part(struct trace *trace, enum option part, struct cursor *cursor,
                      struct error *error)
{
    if (part == OPTION_HEADERS)
        return read_page_header(trace, cursor, error);
    if (part == OPTION_FTRACE_FORMATS)
        return read_system_formats(trace->tracepoints, pt_text_of("ftrace"), cursor, error);
    if (part == OPTION_FORMATS)
        return read_all_formats(trace->tracepoints, cursor, error);
    struct cursor table =
        cursor_slice(cursor, part == OPTION_CMDLINES ? cursor_u64(cursor) : cursor_u32(cursor));
    pt_text text = {(const char *)table.at, table.left};
    if (cursor->overrun)
        return fail(error, "a table of names is cut short");
    if (part == OPTION_KALLSYMS)
        trace->kallsyms = text;
    else if (part == OPTION_PRINTK)
        tracepoints_add_strings(trace->tracepoints, text);
    else
        read_saved_names(trace, text);
    return true;
}

static bool read_option(struct trace *trace, enum option id, struct cursor option,
                        struct error *error)
{
    if (id == OPTION_BUFFER)
        return read_buffer_option(trace, option, error);
    if (id == OPTION_LATENCY_TEXT)
        return fail(error, ONLY_TEXT);
    if (id >= OPTION_HEADERS && id <= OPTION_CMDLINES)
        trace->sections[id] = cursor_u64(&option);
    else
        read_fact_option(trace, id, option);
    return true;
}

/* Up to and with the id of OPTION_DONE. */
static bool read_options(struct trace *trace, struct cursor *cursor, struct error *error)
{
    for (uint16_t id; (id = cursor_u16(cursor)) != OPTION_DONE;) {
        struct cursor option = cursor_slice(cursor, cursor_u32(cursor));
        if (!cursor->overrun && !read_option(trace, id, option, error))
            return false;
    }
    return true;
}

static bool read_version_6(struct trace *trace, struct cursor *cursor, struct error *error)
{
    for (enum option part = OPTION_HEADERS; part <= OPTION_CMDLINES; part++) {
        uint64_t offset = offset_of(trace, cursor);
        if (!read_part(trace, part, cursor, error)) {
            error_prefix(error, "at offset %" PRIu64, offset);
            return false;
        }
    }
    trace->cpu_count = cursor_u32(cursor);
    struct cursor ahead = *cursor;
    if (text_equals(cursor_text(&ahead, LABEL_SIZE), "options  ")) {
        if (!read_options(trace, &ahead, error))
            return false;
        *cursor = ahead;
    }
    ahead = *cursor;
    if (text_equals(cursor_text(&ahead, LABEL_SIZE), "latency  "))
        return fail(error, ONLY_TEXT);
    return read_cpu_table(trace, pt_text_of(""), cursor, error);
}

/* A section's contents, in the file or else in `room`; `overrun` is set if it is not sound. */
static struct cursor open_section(const struct trace *trace, uint64_t offset, enum option id,
                                  pt_buffer *room, uint64_t *end)
{
    struct cursor file = trace_at(trace, offset);
    bool expected = cursor_u16(&file) == id, compressed = cursor_u16(&file) & SECTION_COMPRESSED;
    cursor_u32(&file); /* its description */
    struct cursor body = cursor_slice(&file, cursor_u64(&file));
    if (!expected || file.overrun ||
        (compressed && codec_unpack(&trace->codec, &body, MAX_SECTION, room)))
        return (struct cursor){.overrun = true};
    if (end)
        *end = offset_of(trace, &file);
    return compressed ? (struct cursor){(const uint8_t *)room->data, room->length, trace->swapped}
                      : body;
}

/* Each section of options names the next. `end` is set to where the last sound one ends. */
static bool read_option_sections(struct trace *trace, uint64_t offset, pt_buffer *room,
                                 uint64_t *end, struct error *error)
{
    while (offset) {
        struct cursor body = offset < *end ? (struct cursor){.overrun = true}
                                           : open_section(trace, offset, OPTION_DONE, room, end);
        if (!read_options(trace, &body, error))
            return false;
        cursor_u32(&body);
        uint64_t next = cursor_u64(&body);
        if (body.overrun)
            trace_damaged(trace, offset, "a section of options is damaged or missing");
        offset = next;
    }
    return true;
}

static bool read_sections(struct trace *trace, pt_buffer *room, struct error *error)
{
    if (!trace->sections[OPTION_HEADERS])
        return fail(error, "it is cut short or damaged before its first event%s%s",
                    trace->source.damage.status ? ": " : "", trace->source.damage.message);
    for (enum option part = OPTION_HEADERS; part <= OPTION_CMDLINES; part++) {
        uint64_t offset = trace->sections[part];
        if (!offset || part == OPTION_KALLSYMS)
            continue;
        struct cursor body = open_section(trace, offset, part, room, NULL);
        struct error fault = {0};
        if (read_part(trace, part, &body, &fault))
            continue;
        if (part == OPTION_HEADERS)
            return fail(error, "at offset %" PRIu64 ": %s", offset, fault.message);
        trace_damaged(trace, offset, fault.message);
    }
    return true;
}

static bool read_version_7(struct trace *trace, struct cursor *cursor, struct error *error)
{
    pt_text compression = cursor_string(cursor);
    cursor_string(cursor); /* its version */
    uint64_t first = cursor_u64(cursor), end = 0;
    if (cursor->overrun)
        return fail(error, "it ends inside its header, at offset %" PRIu64, trace->input->size);
    source_add_fact(&trace->source, "compression", compression);
    pt_buffer room = {0};
    bool sound = codec_open(&trace->codec, compression, error) &&
                 read_option_sections(trace, first, &room, &end, error) &&
                 read_sections(trace, &room, error);
    free(room.data);
    if (sound && !trace->instances.count)
        recover_buffer(trace, end);
    return sound;
}

bool read_layout(struct trace *trace, struct error *error)
{
    struct cursor cursor = trace_at(trace, MAGIC_SIZE);
    pt_text version = cursor_string(&cursor);
    trace->abi.big_endian = cursor_u8(&cursor);
    trace->abi.long_size = cursor_u8(&cursor);
    trace->swapped = trace->abi.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    cursor.swapped = trace->swapped;
    trace->abi.page_size = cursor_u32(&cursor);
    if (cursor.overrun)
        return fail(error, "it ends inside its header, at offset %" PRIu64, trace->input->size);
    if (!text_equals(version, "6") && !text_equals(version, "7"))
        return fail(error, "it is a trace.dat of version '%.*s'; ptrace reads 6 and 7",
                    (int)PT_MIN(version.length, 16), version.data);
    source_add_fact(&trace->source, "file version", version);
    trace->version = (unsigned)(*version.data - '0');
    return (trace->version == 6 ? read_version_6 : read_version_7)(trace, &cursor, error);
}

bool read_kallsyms(const struct source *source, pt_buffer *text)
{
    const struct trace *trace = (const struct trace *)source;
    pt_buffer room = {0};
    pt_text table = trace->kallsyms;
    if (trace->version == 7) {
        struct cursor body =
            open_section(trace, trace->sections[OPTION_KALLSYMS], OPTION_KALLSYMS, &room, NULL);
        table = cursor_text(&body, cursor_u32(&body));
    }
    pt_put(text, table);
    free(room.data);
    return table.length;
}
