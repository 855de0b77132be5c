/* Writes what tracing_data.c reads, for some of the running kernel's tracepoints. */
#include "base/text.h"
#include "event/local.h"

#include <stdlib.h>

static void put_terminated(pt_buffer *out, pt_text text)
{
    pt_put(out, text);
    pt_put_char(out, '\0');
}

static void put_count(pt_buffer *out, size_t count)
{
    uint32_t narrow = (uint32_t)count;
    pt_put(out, BYTES_OF(narrow));
}

static void put_sized(pt_buffer *out, pt_text text)
{
    uint64_t size = text.length;
    pt_put(out, BYTES_OF(size));
    pt_put(out, text);
}

static pt_text read_or_empty(pt_buffer *scratch, const char *path)
{
    scratch->length = 0;
    return put_tracing_file(scratch, path) ? pt_buffer_text(scratch) : pt_text_of("");
}

static void put_preamble(pt_buffer *out, pt_buffer *scratch)
{
    struct kernel_abi abi = local_abi();
    put_terminated(out, pt_text_of("\027\010\104tracing0.6"));
    pt_put_char(out, (char)abi.big_endian);
    pt_put_char(out, (char)abi.long_size);
    put_count(out, abi.page_size);
    put_terminated(out, pt_text_of("header_page"));
    put_sized(out, read_or_empty(scratch, "events/header_page"));
    put_terminated(out, pt_text_of("header_event"));
    put_sized(out, read_or_empty(scratch, "events/header_event"));
}

void put_local_tracing_data(pt_buffer *out, const struct tracepoint *const *tracepoints,
                            size_t count)
{
    pt_buffer scratch = {0};
    put_preamble(out, &scratch);
    put_count(out, 0); /* ftrace's own formats */
    put_count(out, count);
    for (size_t i = 0; i < count; i++) { /* a system may be listed any number of times */
        const char *name = tracepoints[i]->name;
        put_terminated(out, (pt_text){name, strcspn(name, ":")});
        put_count(out, 1);
        put_sized(out, tracepoints[i]->format);
    }
    put_count(out, 0); /* kallsyms */
    pt_text strings = read_or_empty(&scratch, "printk_formats");
    put_count(out, strings.length);
    pt_put(out, strings);
    put_sized(out, pt_text_of("")); /* saved_cmdlines */
    free(scratch.data);
}
