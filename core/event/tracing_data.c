/* The container in which perf and trace-cmd store a kernel's formats: trace-cmd.dat.v6(5). */
#include "event/tracepoint.h"

#include "base/text.h"

static pt_text take_text(struct cursor *cursor, uint64_t size)
{
    const char *data = (const char *)cursor_take(cursor, size);
    return data ? (pt_text){data, size} : (pt_text){"", 0};
}

static bool is_whole(const struct cursor *cursor, const char *part, struct error *error)
{
    return !cursor->overrun || fail(error, "the tracing data ends inside its %s", part);
}

bool read_system_formats(struct tracepoints *set, pt_text system, struct cursor *cursor,
                         struct error *error)
{
    for (uint32_t count = cursor_u32(cursor); count; count--) {
        pt_text format = take_text(cursor, cursor_u64(cursor));
        if (cursor->overrun)
            break;
        if (!tracepoints_add(set, system, format, error))
            return false;
    }
    return is_whole(cursor, "event formats", error);
}

bool read_all_formats(struct tracepoints *set, struct cursor *cursor, struct error *error)
{
    for (uint32_t count = cursor_u32(cursor); count; count--)
        if (!read_system_formats(set, cursor_string(cursor), cursor, error))
            return false;
    return is_whole(cursor, "event formats", error);
}

static bool read_preamble(struct cursor *cursor, pt_text *version, struct kernel_abi *abi,
                          struct error *error)
{
    static const char magic[] = "\027\010\104tracing";
    if (!text_equals(take_text(cursor, sizeof magic - 1), magic))
        return fail(error, "the tracing data does not begin with its signature");
    *version = cursor_string(cursor);
    abi->big_endian = cursor_u8(cursor);
    abi->long_size = cursor_u8(cursor);
    cursor->swapped = abi->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    abi->page_size = cursor_u32(cursor);
    if (!is_whole(cursor, "header", error))
        return false;
    if (abi->long_size != 4 && abi->long_size != 8)
        return fail(error, "the tracing data says that a long has %u bytes", abi->long_size);
    return true;
}

static bool skip_header_file(struct cursor *cursor, const char *name, struct error *error)
{
    if (!text_equals(cursor_string(cursor), name))
        return fail(error, "the tracing data lacks its %s", name);
    cursor_take(cursor, cursor_u64(cursor));
    return is_whole(cursor, name, error);
}

static bool read_tables(struct tracepoints *set, pt_text version, struct cursor *cursor,
                        struct error *error)
{
    cursor_take(cursor, cursor_u32(cursor)); /* kallsyms, which perf leaves empty */
    tracepoints_add_strings(set, take_text(cursor, cursor_u32(cursor)));
    if (!text_equals(version, "0.5"))
        cursor_take(cursor, cursor_u64(cursor)); /* saved_cmdlines */
    return is_whole(cursor, "tables of names", error);
}

struct tracepoints *read_tracing_data(struct cursor *cursor, struct error *error)
{
    bool swapped = cursor->swapped;
    pt_text version;
    struct kernel_abi abi;
    struct tracepoints *set = NULL;
    if (read_preamble(cursor, &version, &abi, error)) {
        set = tracepoints_new(abi);
        if (!skip_header_file(cursor, "header_page", error) ||
            !skip_header_file(cursor, "header_event", error) ||
            !read_system_formats(set, pt_text_of("ftrace"), cursor, error) ||
            !read_all_formats(set, cursor, error) || !read_tables(set, version, cursor, error)) {
            tracepoints_free(set);
            set = NULL;
        }
    }
    cursor->swapped = swapped;
    return set;
}
