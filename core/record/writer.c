#include "record/writer.h"

#include "base/output.h"
#include "record/preamble.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

enum {
    /* Records are flushed through the compressor in pieces, and perf must have room for one. */
    PIECE = 128 << 10,
    ROOM_TO_INFLATE = 4 * PIECE,
    MAX_BODY = UINT16_MAX - RECORD_HEADER_SIZE,
    COMPRESSION_ZSTD = 1,
    /* Every sample begins with its id, address and task. */
    SAMPLE_TIME_AT = RECORD_HEADER_SIZE + 3 * sizeof(uint64_t),
};

static void emit(struct perfdata_writer *writer, pt_text bytes)
{
    if (!writer->failure)
        writer->failure = write_fully(writer->fd, bytes.data, bytes.length);
    writer->bytes += writer->failure ? 0 : bytes.length;
}

static void emit_staged(struct perfdata_writer *writer)
{
    emit(writer, pt_buffer_text(&writer->staged));
    writer->staged.length = 0;
}

static void describe_compression(struct perfdata_writer *writer, uint64_t ratio)
{
    const uint32_t section[] = {0 /* version */, COMPRESSION_ZSTD, (uint32_t)writer->level,
                                (uint32_t)ratio, ROOM_TO_INFLATE};
    writer->features.sections[FEATURE_COMPRESSED].length = 0;
    pt_put(&writer->features.sections[FEATURE_COMPRESSED], BYTES_OF(section));
}

void perfdata_begin(struct perfdata_writer *writer, const struct sampler *sampler)
{
    describe_events(&writer->features, sampler);
    describe_machine(&writer->features);
    if (writer->level) {
        describe_compression(writer, 0);
        writer->compressor = ZSTD_createCCtx();
        if (writer->compressor)
            ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, writer->level);
        else
            writer->failure = ENOMEM;
    }
    if (writer->is_pipe)
        put_pipe_preamble(&writer->staged, sampler, &writer->features);
    else
        writer->header = put_file_preamble(&writer->staged, sampler, &writer->features);
    emit_staged(writer);
}

/* A ring wraps at a multiple of 8 bytes, so no word is split. */
static const uint8_t *byte_at(pt_text first, pt_text second, size_t at)
{
    return (const uint8_t *)(at < first.length ? first.data + at
                                               : second.data + (at - first.length));
}

static uint64_t word_at(pt_text first, pt_text second, size_t at)
{
    uint64_t word;
    memcpy(&word, byte_at(first, second, at), sizeof word);
    return word;
}

static void show_mapping(const struct perfdata_writer *writer, pt_text first, pt_text second,
                         size_t at, size_t size)
{
    uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
    size_t count = 0;
    for (size_t done = RECORD_HEADER_SIZE; done < size; done += sizeof *words)
        words[count++] = word_at(first, second, at + done);
    writer->on_mapping(writer->context,
                       (struct cursor){(const uint8_t *)words, count * sizeof *words});
}

static void count_records(struct perfdata_writer *writer, pt_text first, pt_text second)
{
    for (size_t at = 0; at < first.length + second.length;) {
        struct perf_event_header header = record_header(byte_at(first, second, at));
        if (header.type == PERF_RECORD_SAMPLE) {
            uint64_t time = word_at(first, second, at + SAMPLE_TIME_AT);
            writer->first_time = writer->samples++ ? PT_MIN(writer->first_time, time) : time;
            writer->last_time = PT_MAX(writer->last_time, time);
        } else if (header.type == PERF_RECORD_MMAP2 && writer->on_mapping) {
            show_mapping(writer, first, second, at, header.size);
        } else if (header.type == PERF_RECORD_LOST) {
            writer->lost += word_at(first, second, at + RECORD_HEADER_SIZE + sizeof(uint64_t));
        } else if (header.type == PERF_RECORD_LOST_SAMPLES) {
            writer->lost_samples += word_at(first, second, at + RECORD_HEADER_SIZE);
        }
        at += PT_MAX(header.size, RECORD_HEADER_SIZE);
    }
    writer->record_bytes += first.length + second.length;
}

static void stage_compressed(struct perfdata_writer *writer, pt_text piece)
{
    ZSTD_inBuffer in = {piece.data, piece.length};
    for (size_t pending = 1; pending && !writer->failure;) {
        char *record = pt_reserve(&writer->staged, UINT16_MAX);
        ZSTD_outBuffer out = {record + RECORD_HEADER_SIZE, MAX_BODY};
        pending = ZSTD_compressStream2(writer->compressor, &out, &in, ZSTD_e_flush);
        if (ZSTD_isError(pending))
            writer->failure = ENOMEM;
        put_record_header(&writer->staged, RECORD_COMPRESSED, out.pos);
        writer->staged.length += out.pos;
    }
}

static void emit_records(struct perfdata_writer *writer, pt_text records)
{
    if (!writer->level) {
        emit(writer, records);
        return;
    }
    for (size_t at = 0; at < records.length; at += PIECE)
        stage_compressed(writer, (pt_text){records.data + at, PT_MIN(records.length - at, PIECE)});
    emit_staged(writer);
}

void perfdata_write(void *context, pt_text first, pt_text second)
{
    count_records(context, first, second);
    emit_records(context, first);
    emit_records(context, second);
}

void perfdata_mark(struct perfdata_writer *writer, uint32_t type)
{
    put_record_header(&writer->staged, type, 0);
    emit_staged(writer);
}

/* The header goes first, so that a reader never takes an unfinished ending for records. */
void perfdata_finish(struct perfdata_writer *writer)
{
    if (writer->is_pipe || writer->failure)
        return;
    writer->header.data.size = writer->bytes - writer->header.data.offset;
    const uint64_t times[] = {writer->first_time, writer->last_time};
    pt_put(&writer->features.sections[FEATURE_SAMPLE_TIME], BYTES_OF(times));
    if (writer->level)
        describe_compression(writer, writer->record_bytes / writer->header.data.size);
    put_file_ending(&writer->staged, &writer->header, &writer->features);
    if (pwrite(writer->fd, &writer->header, sizeof writer->header, 0) < 0)
        writer->failure = errno;
    emit_staged(writer);
}

void perfdata_writer_release(struct perfdata_writer *writer)
{
    for (size_t i = 0; i < FEATURE_BITS; i++)
        free(writer->features.sections[i].data);
    ZSTD_freeCCtx(writer->compressor);
    free(writer->staged.data);
}
