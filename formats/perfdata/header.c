/* The header of a perf.data, and the sections that it points to. */
#include "base/intern.h"
#include "base/memory.h"
#include "base/text.h"
#include "perfdata/recording.h"
#include "perfdata/symbol_section.h"

#include <inttypes.h>

static struct cursor section_of(const struct recording *recording, struct file_section section)
{
    struct cursor bytes = input_range(recording->input, section.offset, section.size);
    bytes.swapped = recording->swapped;
    return bytes;
}

static struct file_section read_section(struct cursor *cursor)
{
    uint64_t offset = cursor_u64(cursor);
    return (struct file_section){offset, cursor_u64(cursor)};
}

static bool read_attrs(struct recording *recording, const struct file_header *header,
                       struct error *error)
{
    struct cursor attrs = section_of(recording, header->attrs);
    if (attrs.overrun)
        return fail_damaged(error,
                            "the list of events at offset %" PRIu64 " runs past the end of "
                            "the file, at offset %" PRIu64,
                            header->attrs.offset, recording->input->size);
    if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section) ||
        header->attrs.size % header->attr_size)
        return fail_damaged(error, "offset 16: %" PRIu64 " cannot be the size of an event's entry",
                            header->attr_size);
    uint64_t id_bytes = 0;
    while (attrs.left) {
        struct cursor attr = cursor_slice(&attrs, header->attr_size - sizeof(struct file_section));
        struct file_section place = read_section(&attrs);
        struct cursor ids = section_of(recording, place);
        id_bytes += ids.left;
        if (ids.overrun || id_bytes > recording->input->size)
            return fail_damaged(
                error, "an event's ids at offset %" PRIu64 " do not fit in the file", place.offset);
        if (!declare_event(recording, attr, ids, error))
            return false;
    }
    return true;
}

/* Damage here costs only what the feature says, so the events are still read. */
static void read_one_feature(struct recording *recording, unsigned feature, struct cursor *table)
{
    uint64_t entry_offset = table->at ? (uint64_t)(table->at - recording->input->map) : 0;
    struct file_section place = read_section(table);
    struct cursor section = section_of(recording, place);
    struct error error = {0};
    if (table->overrun || section.overrun) {
        recording->header_lost = true;
        error_set(&recording->source.damage, STATUS_DAMAGED,
                  "cut short or damaged at offset %" PRIu64 ": header section %u, listed at offset "
                  "%" PRIu64 ", runs past the end of the file",
                  recording->input->size, feature, entry_offset);
    } else if (!read_feature(recording, feature, section, &error)) {
        error_set(&recording->source.damage, STATUS_DAMAGED,
                  "damaged in the header section at offset %" PRIu64 ": %s", place.offset,
                  error.message);
    }
}

static bool has_feature(const struct file_header *header, unsigned feature)
{
    return header->features[feature / 64] >> feature % 64 & 1;
}

static void read_features(struct recording *recording, const struct file_header *header)
{
    uint64_t end = recording->data_end;
    struct cursor table =
        section_of(recording, (struct file_section){end, recording->input->size - end});
    for (unsigned feature = 0; feature < FEATURE_BITS; feature++)
        if (has_feature(header, feature))
            read_one_feature(recording, feature, &table);
}

/* The file is known to be damaged already, so a fault here only ends the search. */
static void read_spare_features(struct recording *recording, const struct file_header *header)
{
    uint64_t start = header->attrs.offset + header->attrs.size;
    struct cursor spare = input_range(recording->input, start, header->data.offset - start);
    if (!text_equals(cursor_text(&spare, MAGIC_SIZE), SPARE_MAGIC) ||
        cursor_u64(&spare) != SPARE_VERSION)
        return;
    recording->source.input.binaries.count = 0;
    while (spare.left) {
        uint64_t feature = cursor_u64(&spare), size = cursor_u64(&spare);
        struct cursor section = cursor_slice(&spare, size);
        cursor_take(&spare, -size % 8);
        if (spare.overrun || !read_feature(recording, feature, section, &(struct error){0}))
            return;
    }
}

static void add_file_facts(struct recording *recording, const struct file_header *header)
{
    struct source *source = &recording->source;
    source_add_fact(source, "data offset",
                    pt_text_of(intern_format("%" PRIu64, header->data.offset)));
    source_add_fact(source, "data size", pt_text_of(intern_format("%" PRIu64, header->data.size)));
}

/* A recorder that is killed never comes back to fill in the size of the data. */
static bool never_finished(const struct recording *recording, const struct file_header *header)
{
    if (header->data.size)
        return false;
    struct cursor first = section_of(recording, (struct file_section){header->data.offset, 16});
    return first.overrun || section_of(recording, read_section(&first)).overrun;
}

static bool locate_data(struct recording *recording, const struct file_header *header,
                        struct error *error)
{
    struct input *input = recording->input;
    if (header->data.offset < sizeof *header - sizeof header->features ||
        header->data.offset > input->size)
        return fail_damaged(error,
                            "the events should begin at offset %" PRIu64 ", but the file "
                            "ends at offset %" PRIu64,
                            header->data.offset, input->size);
    input->position = header->data.offset;
    bool any_feature = header->features[0] || header->features[1];
    if (never_finished(recording, header) && (any_feature || input->size > input->position))
        recording->cut_reason =
            "its recorder was killed before it could finish the file, or ran out of space";
    else if (header->data.size > input->size - header->data.offset)
        recording->cut_reason =
            intern_format("its header promises %" PRIu64 " bytes of events from offset %" PRIu64,
                          header->data.size, header->data.offset);
    else
        recording->data_end = header->data.offset + header->data.size;
    recording->header_lost = recording->cut_reason != NULL;
    if (recording->cut_reason)
        error_set(&recording->source.damage, STATUS_DAMAGED, "cut short at offset %" PRIu64 ": %s",
                  input->size, recording->cut_reason);
    return true;
}

static void swap_file_header(struct file_header *header)
{
    for (size_t at = MAGIC_SIZE; at < sizeof *header; at += sizeof(uint64_t)) {
        uint64_t word = __builtin_bswap64(load_u64((char *)header + at));
        memcpy((char *)header + at, &word, sizeof word);
    }
    /* A 32-bit perf keeps the bits in words half as wide. Every perf records the host's name. */
    bool narrow =
        !has_feature(header, FEATURE_HOSTNAME) && has_feature(header, 32 + FEATURE_HOSTNAME);
    for (size_t i = 0; narrow && i < PT_COUNT(header->features); i++)
        header->features[i] = header->features[i] >> 32 | header->features[i] << 32;
}

static bool read_file_header(struct recording *recording, uint64_t size, struct error *error)
{
    struct file_header header;
    if (size < offsetof(struct file_header, features) || size > UINT16_MAX)
        return fail_damaged(error, "offset 8: %" PRIu64 " cannot be the size of a header", size);
    struct cursor bytes = input_range(recording->input, 0, size);
    if (bytes.overrun)
        return fail_damaged(error, "cut short at offset %" PRIu64 ", inside its header",
                            recording->input->size);
    copy_sized(&header, sizeof header, bytes.at, bytes.left);
    if (recording->swapped)
        swap_file_header(&header);
    if (has_feature(&header, FEATURE_DIRECTORY) && !open_parts(recording, error))
        return false;
    if (!read_attrs(recording, &header, error) || !locate_data(recording, &header, error))
        return false;
    add_file_facts(recording, &header);
    if (!recording->header_lost)
        read_features(recording, &header);
    if (recording->source.damage.status != STATUS_OK)
        read_spare_features(recording, &header);
    return true;
}

static bool read_file(struct recording *recording, uint64_t header_size, struct error *error)
{
    if (!input_make_mapped(recording->input, error))
        return false;
    struct symbol_section symbols = take_file_section(recording->input);
    bool sound = read_file_header(recording, header_size, error);
    unpack_symbol_section(symbols, &recording->source);
    return sound;
}

bool read_header(struct recording *recording, struct error *error)
{
    struct cursor start = input_peek(recording->input, PIPE_HEADER_SIZE);
    uint64_t available = start.left;
    cursor_take(&start, MAGIC_SIZE);
    uint64_t size = cursor_u64(&start);
    if (start.overrun)
        return fail_damaged(error, "cut short at offset %" PRIu64 ", inside its header", available);
    /* The magic of before 2012 does not show the byte order, but the size of the header does. */
    recording->swapped = size > UINT16_MAX && __builtin_bswap64(size) <= UINT16_MAX;
    size = recording->swapped ? __builtin_bswap64(size) : size;
    if (size != PIPE_HEADER_SIZE)
        return read_file(recording, size, error);
    source_add_fact(&recording->source, "layout", pt_text_of("pipe"));
    input_skip(recording->input, PIPE_HEADER_SIZE);
    unpack_symbol_section(take_pipe_section(recording->input, recording->swapped),
                          &recording->source);
    return true;
}
