/* Reads where the pages of each instance and CPU lie. */
#include "tracedat/trace.h"

enum { MIN_PAGE = 256, MAX_PAGE = 8 << 20, LABEL_SIZE = 10, MAX_CLOCK_LIST = 1024 };

static bool add_instance(struct trace *trace, struct instance instance, struct error *error)
{
    if (trace->instances.count == MAX_INSTANCES)
        return fail(error, "it has more than %d instances, which is the limit", MAX_INSTANCES);
    if (instance.page_size < MIN_PAGE || instance.page_size > MAX_PAGE)
        return fail(error, "it says that a page has %u bytes", instance.page_size);
    *PT_PUSH(trace->instances) = instance;
    return true;
}

/* Extents do not overlap, so together they are no larger than the file. That bounds the work. */
static void add_extent(struct trace *trace, int64_t cpu, uint64_t offset, uint64_t size)
{
    uint64_t present = PT_MIN(size, trace_at(trace, offset).left);
    if (cpu >= PT_MAX_CPUS || trace->extents.count == (size_t)MAX_INSTANCES * PT_MAX_CPUS ||
        trace->claimed_size + present > trace->input->size) {
        trace_damaged(trace, offset, "the table of CPUs places data that cannot be there");
    } else if (size) {
        trace->claimed_size += present;
        *PT_PUSH(trace->extents) =
            (struct extent){offset, size, (int32_t)cpu, (uint8_t)(trace->instances.count - 1)};
    }
}

/* After its table of CPUs, version 6 may have a list like "[local] global counter". */
static const pt_name *read_chosen_clock(struct cursor cursor)
{
    uint64_t size = cursor_u64(&cursor);
    const char *list = pt_intern(cursor_text(&cursor, size <= MAX_CLOCK_LIST ? size : 0))->data;
    const char *open = strchr(list, '[');
    return open ? pt_intern((pt_text){open + 1, strcspn(open + 1, "]")}) : NULL;
}

bool read_cpu_table(struct trace *trace, pt_text name, struct cursor *cursor, struct error *error)
{
    uint64_t offset = trace->input->size - cursor->left;
    if (!add_instance(trace, (struct instance){pt_intern(name), NULL, trace->abi.page_size}, error))
        return false;
    pt_text label = cursor_text(cursor, LABEL_SIZE);
    bool labelled = pt_intern(label) == pt_name_of("flyrecord");
    for (uint32_t cpu = 0; labelled && cpu < trace->cpu_count && !cursor->overrun; cpu++) {
        uint64_t start = cursor_u64(cursor);
        add_extent(trace, cpu, start, cursor_u64(cursor));
    }
    if (!labelled || cursor->overrun)
        trace_damaged(trace, offset, "a table of CPUs is damaged or missing");
    else
        trace->instances.items[trace->instances.count - 1].clock = read_chosen_clock(*cursor);
    return true;
}

static bool is_compressed_buffer(const struct trace *trace, uint64_t offset)
{
    struct cursor header = trace_at(trace, offset);
    return cursor_u16(&header) == OPTION_BUFFER && cursor_u16(&header) & 1;
}

bool read_buffer_option(struct trace *trace, struct cursor option, struct error *error)
{
    uint64_t offset = cursor_u64(&option);
    pt_text name = cursor_string(&option);
    if (trace->version == 6) {
        struct cursor table = trace_at(trace, offset);
        return read_cpu_table(trace, name, &table, error);
    }
    struct instance instance = {pt_intern(name), pt_intern(cursor_string(&option))};
    instance.page_size = cursor_u32(&option);
    instance.compressed = is_compressed_buffer(trace, offset);
    if (!add_instance(trace, instance, error))
        return false;
    for (uint32_t count = cursor_u32(&option); count && !option.overrun; count--) {
        uint32_t cpu = cursor_u32(&option);
        uint64_t start = cursor_u64(&option);
        add_extent(trace, cpu, start, cursor_u64(&option));
    }
    if (option.overrun)
        trace_damaged(trace, offset, "the table of this buffer's CPUs is cut short");
    return true;
}

/* Each CPU's chunks start on a page of the file, but nothing there says which CPU it is. */
void recover_buffer(struct trace *trace, uint64_t offset)
{
    enum { SECTION_HEADER = 16 };
    uint32_t page = trace->abi.page_size;
    trace_damaged(trace, offset, "the table of CPUs is missing");
    if (!is_compressed_buffer(trace, offset) ||
        !add_instance(trace, (struct instance){pt_name_of(""), NULL, page, true},
                      &(struct error){0}))
        return;
    trace->cpus_unknown = true;
    for (offset += SECTION_HEADER; offset < trace->input->size;) {
        offset += (page - offset % page) % page;
        struct cursor chunks = trace_at(trace, offset);
        for (uint32_t count = cursor_u32(&chunks); count && !chunks.overrun; count--)
            cursor_take(&chunks, (uint64_t)cursor_u32(&chunks) + sizeof(uint32_t));
        uint64_t end = trace->input->size - chunks.left;
        if (end > offset)
            add_extent(trace, -1, offset, end - offset);
        offset = end;
    }
}
