/*
 * Cuts the input into blocks: in place where it is a mapped file of plain records, and otherwise by
 * gathering whole records in memory. read_block() may run on a second thread.
 */
#include "base/memory.h"
#include "base/text.h"
#include "perfdata/inflate.h"
#include "perfdata/recording.h"
#include "perfdata/swap.h"

#include <inttypes.h>
#include <stdlib.h>

static void end_early(struct recording *recording, const char *what, uint64_t offset,
                      const char *cause)
{
    recording->ended = true;
    recording->source.damage.status = STATUS_OK; /* damage among the events matters most */
    error_set(&recording->source.damage, STATUS_DAMAGED, "%s at offset %" PRIu64 "%s%s: %s", what,
              offset, recording->parts_begun ? " of " : "",
              recording->parts_begun ? recording->part->name : "", cause);
}

void note_damage(struct recording *recording, uint64_t offset, const char *cause)
{
    end_early(recording, "damaged", offset,
              mapped_file_shrank() ? "the file shrank while it was read" : cause);
}

struct perf_event_header header_of(const struct recording *recording, const uint8_t *record)
{
    return recording->swapped ? swapped_header(record_header(record)) : record_header(record);
}

static struct cursor peek_data(struct recording *recording, size_t size)
{
    struct cursor data = input_peek(recording->part, size);
    uint64_t end = recording->data_end, position = recording->part->position;
    data.left = PT_MIN(data.left, end > position ? end - position : 0);
    return data;
}

static void reach_end(struct recording *recording, bool inside_record)
{
    const struct input *input = recording->part;
    recording->ended = true;
    if (recording->input->cancelled)
        return;
    if (input->failure)
        end_early(recording, "unreadable", input->position, strerror(input->failure));
    else if (recording->cut_reason)
        end_early(recording, "cut short", input->position, recording->cut_reason);
    else if (inside_record && recording->data_end != UINT64_MAX)
        note_damage(recording, input->position, "a record runs past the end of the events");
    else if (inside_record || inflater_has_partial(recording->inflater))
        end_early(recording, "cut short", input->position, "it ends inside a record");
}

struct cursor peek_record(struct recording *recording)
{
    struct cursor data =
        recording->ended ? (struct cursor){0} : peek_data(recording, RECORD_HEADER_SIZE);
    if (data.left >= RECORD_HEADER_SIZE) {
        struct perf_event_header header = header_of(recording, data.at);
        const char *fault = record_header_fault(header);
        if (fault)
            note_damage(recording, recording->part->position, fault);
        else if (data.left >= header.size ||
                 (data = peek_data(recording, header.size)).left >= header.size)
            return (struct cursor){data.at, header.size};
    }
    if (!recording->ended)
        reach_end(recording, data.left != 0);
    return (struct cursor){0};
}

static bool is_compressed(uint32_t type)
{
    return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

bool at_control_record(struct recording *recording)
{
    struct cursor record = peek_record(recording);
    uint32_t type = record.left ? header_of(recording, record.at).type : 0;
    return record_is_control(type) && !is_compressed(type);
}

static void gather(struct recording *recording, struct cursor record)
{
    const char *fault = NULL;
    if (!recording->gathered.length)
        recording->gathered_from = recording->part->position;
    struct perf_event_header header = header_of(recording, record.at);
    struct cursor body = {record.at + sizeof header, record.left - sizeof header,
                          recording->swapped};
    if (is_compressed(header.type)) {
        if (!recording->inflater)
            recording->inflater = inflater_new(recording->swapped);
        fault = inflater_feed(recording->inflater, header.type, body);
    } else {
        pt_put(&recording->gathered, BYTES_OF(header));
        pt_put(&recording->gathered, (pt_text){(const char *)body.at, body.left});
    }
    recording->last_record = recording->part->position;
    input_skip(recording->part, record.left);
    if (fault)
        note_damage(recording, recording->last_record, fault);
}

bool read_preamble(struct recording *recording, struct error *error)
{
    for (struct cursor record; (record = peek_record(recording)).left;) {
        uint32_t type = header_of(recording, record.at).type;
        if (type == PERF_RECORD_SAMPLE || type == RECORD_FINISHED_INIT || is_compressed(type) ||
            recording->gathered.length >= BLOCK_SIZE)
            break;
        if (record_is_control(type))
            apply_control_record(recording);
        else
            gather(recording, record);
    }
    if (!recording->events.count && recording->source.damage.status != STATUS_OK)
        return fail_damaged(error, "%s", recording->source.damage.message);
    return true;
}

/* Gathers until a block is full or something else is due. True if the writer has fallen behind. */
static bool gather_block(struct recording *recording)
{
    pt_buffer *gathered = &recording->gathered;
    while (gathered->length < BLOCK_SIZE && !recording->ended && !recording->input->cancelled) {
        if (inflater_busy(recording->inflater)) {
            const char *fault = inflater_run(recording->inflater, gathered);
            if (fault)
                note_damage(recording, recording->last_record, fault);
            continue;
        }
        if (gathered->length && input_would_wait(recording->part, RECORD_HEADER_SIZE))
            return true;
        struct cursor record = peek_record(recording);
        if (!record.left || at_control_record(recording))
            break;
        gather(recording, record);
    }
    return false;
}

static struct block *take_gathered(struct recording *recording, bool caught_up)
{
    pt_buffer *gathered = &recording->gathered;
    struct block *block = pt_alloc(1, sizeof *block);
    block->data = block->memory = resize(gathered->data, gathered->length);
    block->size = gathered->length;
    block->caught_up = caught_up;
    *gathered = (pt_buffer){0};
    if (recording->swapped)
        swap_records(block->memory, block->size, &recording->layouts);
    const char *fault = block_index(block, &recording->layouts, &recording->tally, true);
    if (fault)
        note_damage(recording, recording->gathered_from + (recording->inflater ? 0 : block->size),
                    fault);
    recording->gathered_from = recording->last_record;
    return block;
}

static struct block *take_in_place(struct recording *recording)
{
    struct cursor data = peek_data(recording, 0);
    struct block *block = pt_alloc(1, sizeof *block);
    block->data = data.at;
    block->size = data.left;
    const char *fault = block_index(block, &recording->layouts, &recording->tally, false);
    input_skip(recording->part, block->size);
    if (fault)
        note_damage(recording, recording->part->position, fault);
    return block;
}

struct block *read_block(struct recording *recording)
{
    struct input *input = recording->part;
    if (recording->input->cancelled)
        return NULL;
    /* The preamble is a block of its own, so that offsets within the others stay true. */
    if (recording->gathered.length)
        return take_gathered(recording, false);
    if (input->map && !recording->inflater && !recording->swapped) {
        struct cursor record = peek_record(recording);
        if (record.left && !record_is_control(header_of(recording, record.at).type))
            return take_in_place(recording);
    }
    uint64_t start = input->position;
    if (!recording->ended)
        pt_reserve(&recording->gathered, BLOCK_SIZE + BLOCK_SIZE / 2);
    bool caught_up = gather_block(recording);
    if (input->map)
        release_mapped(input->map + start, input->position - start);
    return recording->gathered.length ? take_gathered(recording, caught_up) : NULL;
}
