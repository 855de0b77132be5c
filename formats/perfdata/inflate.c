#include "perfdata/inflate.h"

#include "base/expansion.h"
#include "perfdata/swap.h"

#include <stdlib.h>
#include <zstd.h>

/* The copies of a stack that hardly changes shrink thousands of times, so a record counts less. */
enum { STEP = 256 << 10, MAX_COUNTED_SIZE = 4 << 10 };

struct inflater {
    ZSTD_DStream *stream;
    pt_buffer compressed;
    size_t consumed;
    bool filled_output; /* so the stream may hold more, though its input is used up */
    bool swapped;
    pt_buffer partial;
    struct expansion expansion;
};

struct inflater *inflater_new(bool swapped)
{
    struct inflater *inflater = pt_alloc(1, sizeof *inflater);
    inflater->stream = ZSTD_createDStream();
    inflater->swapped = swapped;
    return inflater;
}

void inflater_free(struct inflater *inflater)
{
    if (!inflater)
        return;
    ZSTD_freeDStream(inflater->stream);
    free(inflater->compressed.data);
    free(inflater->partial.data);
    free(inflater);
}

const char *inflater_feed(struct inflater *inflater, uint32_t record_type, struct cursor body)
{
    if (record_type == RECORD_COMPRESSED2)
        body = cursor_slice(&body, cursor_u64(&body));
    if (body.overrun)
        return "compressed data runs past the end of its record";
    inflater->compressed.length = inflater->consumed = 0;
    inflater->expansion.packed += body.left;
    pt_put(&inflater->compressed, (pt_text){(const char *)body.at, body.left});
    return inflater->stream ? NULL : "there is no memory to decompress it";
}

bool inflater_busy(const struct inflater *inflater)
{
    return inflater &&
           (inflater->consumed < inflater->compressed.length || inflater->filled_output);
}

bool inflater_has_partial(const struct inflater *inflater)
{
    return inflater && inflater->partial.length;
}

/* Moves what follows the last whole record aside, to be completed by the next step. */
static const char *keep_whole_records(struct inflater *inflater, pt_buffer *records, size_t at)
{
    const char *fault = NULL;
    while (records->length - at >= RECORD_HEADER_SIZE) {
        struct perf_event_header header = record_header((const uint8_t *)records->data + at);
        if (inflater->swapped)
            header = swapped_header(header);
        fault = record_is_control(header.type)
                    ? "compressed data holds a record that cannot be there"
                    : record_header_fault(header);
        if (fault || header.size > records->length - at)
            break;
        memcpy(records->data + at, &header, sizeof header);
        at += header.size;
        inflater->expansion.unpacked += PT_MIN(header.size, MAX_COUNTED_SIZE);
    }
    inflater->partial.length = 0;
    pt_put(&inflater->partial, (pt_text){records->data + at, records->length - at});
    records->length = at;
    return fault;
}

const char *inflater_run(struct inflater *inflater, pt_buffer *records)
{
    size_t start = records->length;
    pt_put(records, pt_buffer_text(&inflater->partial));
    ZSTD_inBuffer in = {inflater->compressed.data, inflater->compressed.length, inflater->consumed};
    ZSTD_outBuffer out = {pt_reserve(records, STEP), STEP, 0};
    if (ZSTD_isError(ZSTD_decompressStream(inflater->stream, &out, &in))) {
        records->length = start;
        return "its compressed data is not valid zstd";
    }
    inflater->consumed = in.pos;
    inflater->filled_output = out.pos == out.size;
    records->length += out.pos;
    const char *fault = keep_whole_records(inflater, records, start);
    return !fault && expands_too_far(inflater->expansion) ? EXPANDS_TOO_FAR : fault;
}
