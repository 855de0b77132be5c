/* Reads and indexes blocks, on a second thread once that pays, and delivers them in order. */
#include "base/read_ahead.h"
#include "event/perf/order.h"
#include "perfdata/recording.h"

struct stream {
    struct recording *recording;
    struct sink *sink;
    struct order order;
    struct error *error;
    uint64_t total; /* of the input, if that is known */
};

static bool running(const struct stream *stream)
{
    return !stream->sink->stop && stream->error->status == STATUS_OK;
}

static void *produce_block(void *context)
{
    struct stream *stream = context;
    struct recording *recording = stream->recording;
    order_free_spent(&stream->order);
    struct block *block = read_block(recording);
    if (block)
        block->input_offset = recording->size_before_part + recording->part->position;
    return block;
}

static void consume(struct stream *stream, struct block *block)
{
    struct sink *sink = stream->sink;
    uint64_t safe_time = block->safe_time, offset = block->input_offset;
    bool caught_up = block->caught_up;
    if (!running(stream)) {
        block_free(block);
    } else if (order_add(&stream->order, block, stream->error)) {
        order_deliver(&stream->order, safe_time);
        sink->progress(sink, offset, stream->total);
        if (caught_up)
            sink->idle(sink, safe_time);
    }
    if (!running(stream))
        stream->recording->input->cancelled = true;
}

/* Up to the end, or to a control record: those change what the second thread relies on. */
static void consume_blocks(struct stream *stream)
{
    struct read_ahead *ahead = NULL;
    size_t bytes = 0;
    for (struct block *block; (block = ahead ? read_ahead_take(ahead) : produce_block(stream));) {
        bytes += block->size;
        if (!ahead && bytes >= BLOCK_SIZE)
            ahead = read_ahead_start(produce_block, stream);
        consume(stream, block);
    }
}

bool stream_recording(struct source *source, struct sink *sink, struct quality *quality,
                      struct error *error)
{
    struct recording *recording = (struct recording *)source;
    struct stream stream = {recording,
                            sink,
                            {&recording->layouts, sink, quality, {.may_spill = true}},
                            error,
                            recording->input->size + recording->total_size};
    for (consume_blocks(&stream);
         running(&stream) && (!recording->ended || move_to_next_part(recording));
         consume_blocks(&stream)) {
        while (at_control_record(recording))
            apply_control_record(recording);
        if (!settle_events(recording, sink, error))
            break;
    }
    if (running(&stream))
        order_finish(&stream.order, &recording->tally);
    order_release(&stream.order);
    if (mapped_file_shrank() && source->damage.status == STATUS_OK)
        note_damage(recording, recording->input->position, "");
    if (recording->hardware_trace_bytes)
        *quality_counter(quality, "hardware_trace_bytes",
                         "bytes of hardware trace were skipped, as ptrace does not decode it") =
            recording->hardware_trace_bytes;
    tally_publish(&recording->tally, &recording->layouts, source, quality);
    return error->status == STATUS_OK;
}
