#include "perfdata/symbol_section.h"

#include "base/intern.h"
#include "base/text.h"
#include "event/perf/block.h"
#include "perfdata/layout.h"
#include "perfdata/put.h"
#include "perfdata/swap.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

#define SECTION_MAGIC "PTRSYMBS"
#define TRAILER_MAGIC "PTRSYEND"
#define PIECE_MAGIC "PTRSYPCE"

enum {
    SECTION_VERSION = 1,
    MAX_CONTENTS = 256 << 20,
    /* Each few bytes of the contents become an entry in a map, so events' allowance is too much. */
    SMALL_CONTENTS = 1 << 20,
    MAX_RATIO = 1000,
    MAX_SECTION = MAX_CONTENTS + (MAX_CONTENTS >> 6),
    TRAILER_SIZE = sizeof(uint64_t) + MAGIC_SIZE,
    PIECE_HEAD = RECORD_HEADER_SIZE + MAGIC_SIZE,
    PIECE_SIZE = 32 << 10,
};

static uint64_t take_le64(struct cursor *in)
{
    return le64toh(cursor_u64(in));
}

static void put_le64(pt_buffer *out, uint64_t value)
{
    put_u64(out, htole64(value));
}

static bool take_magic(struct cursor *in, const char *magic)
{
    return text_equals(cursor_text(in, MAGIC_SIZE), magic);
}

struct symbol_section take_file_section(struct input *input)
{
    uint64_t end = input->size - TRAILER_SIZE;
    struct cursor trailer = input_range(input, end, TRAILER_SIZE);
    uint64_t size = take_le64(&trailer);
    if (!take_magic(&trailer, TRAILER_MAGIC))
        return (struct symbol_section){0};
    struct cursor whole = input_range(input, end - size, size), head = whole;
    if (size > MAX_SECTION || !take_magic(&head, SECTION_MAGIC))
        return (struct symbol_section){end};
    struct symbol_section section = {end - size};
    pt_put(&section.bytes, (pt_text){(const char *)whole.at, whole.left});
    input->hidden = input->size - section.offset;
    input->size = section.offset;
    return section;
}

struct symbol_section take_pipe_section(struct input *input, bool swapped)
{
    struct symbol_section section = {0};
    for (struct cursor next; (next = input_peek(input, PIECE_HEAD)).left >= PIECE_HEAD;) {
        struct perf_event_header header = record_header(next.at);
        header = swapped ? swapped_header(header) : header;
        if (header.type != RECORD_FINISHED_ROUND || header.size < PIECE_HEAD ||
            memcmp(next.at + RECORD_HEADER_SIZE, PIECE_MAGIC, MAGIC_SIZE) != 0 ||
            (next = input_peek(input, header.size)).left < header.size)
            break;
        section.offset = section.offset ? section.offset : input->position;
        if (section.bytes.length < MAX_SECTION)
            pt_put(&section.bytes,
                   (pt_text){(const char *)next.at + PIECE_HEAD, header.size - PIECE_HEAD});
        input_skip(input, header.size);
    }
    return section;
}

/* Returns NULL, or what is wrong. */
static const char *unpack(struct cursor in, struct source *source)
{
    if (!take_magic(&in, SECTION_MAGIC))
        return "their start is not where it should be";
    uint64_t version = take_le64(&in);
    if (version > SECTION_VERSION) {
        warning("the symbols embedded in %s are not used: they have version %" PRIu64
                ", and this ptrace reads up to %d; a newer one is needed",
                source->input.name, version, SECTION_VERSION);
        return NULL;
    }
    uint64_t size = take_le64(&in);
    struct cursor packed = cursor_slice(&in, take_le64(&in));
    if (in.overrun || !version || !size)
        return "their header is impossible";
    if (size > MAX_CONTENTS)
        return intern_format("they are larger than %d MiB, which is the limit", MAX_CONTENTS >> 20);
    if (size > SMALL_CONTENTS + (uint64_t)MAX_RATIO * packed.left)
        return "they would unpack to more than 1,000 times their size, which is the limit";
    pt_buffer *contents = &source->stored_symbols;
    size_t got = ZSTD_decompress(pt_reserve(contents, size), size, packed.at, packed.left);
    if (got != size)
        return ZSTD_isError(got) ? ZSTD_getErrorName(got) : "they are shorter than stated";
    contents->length = size;
    source_add_fact(source, "symbols",
                    pt_text_of(intern_format("embedded (version %" PRIu64 ", %zu bytes)", version,
                                             packed.left)));
    return NULL;
}

void unpack_symbol_section(struct symbol_section section, struct source *source)
{
    struct cursor bytes = {(const uint8_t *)section.bytes.data, section.bytes.length};
    const char *fault = section.offset ? unpack(bytes, source) : NULL;
    if (fault)
        error_set(&source->damage, STATUS_DAMAGED,
                  "damaged in its embedded symbols at offset %" PRIu64 ": %s", section.offset,
                  fault);
    free(section.bytes.data);
}

static bool pack(pt_buffer *out, pt_text contents, struct error *error)
{
    if (contents.length > MAX_CONTENTS)
        return fail(error, "the symbols are larger than %d MiB, which is the limit",
                    MAX_CONTENTS >> 20);
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (!compressor)
        return fail(error, "there is no memory to compress the symbols");
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
    size_t room = ZSTD_compressBound(contents.length);
    char *packed = pt_alloc(1, room);
    size_t size = ZSTD_compress2(compressor, packed, room, contents.data, contents.length);
    ZSTD_freeCCtx(compressor);
    if (!ZSTD_isError(size)) {
        pt_put_string(out, SECTION_MAGIC);
        put_le64(out, SECTION_VERSION);
        put_le64(out, contents.length);
        put_le64(out, size);
        pt_put(out, (pt_text){packed, size});
        pt_put_repeated(out, '\0', -size % 8);
    }
    free(packed);
    return !ZSTD_isError(size) ||
           fail(error, "cannot compress the symbols: %s", ZSTD_getErrorName(size));
}

/* perf refuses a record that it does not know, but never looks at the body of this one. */
static void put_pieces(pt_buffer *out, pt_text section, bool swapped)
{
    for (size_t at = 0; at < section.length; at += PIECE_SIZE) {
        pt_text piece = {section.data + at, PT_MIN(section.length - at, PIECE_SIZE)};
        struct perf_event_header header = {RECORD_FINISHED_ROUND,
                                           .size = (uint16_t)(PIECE_HEAD + piece.length)};
        header = swapped ? swapped_header(header) : header;
        pt_put(out, BYTES_OF(header));
        pt_put_string(out, PIECE_MAGIC);
        pt_put(out, piece);
    }
}

bool put_symbol_section(pt_buffer *out, pt_text contents, enum placement placement,
                        struct error *error)
{
    pt_buffer section = {0};
    if (!pack(&section, contents, error))
        return false;
    if (placement != AT_FILE_END) {
        put_pieces(out, pt_buffer_text(&section), placement == IN_SWAPPED_PIPE);
    } else {
        pt_put(out, pt_buffer_text(&section));
        put_le64(out, section.length);
        pt_put_string(out, TRAILER_MAGIC);
    }
    free(section.data);
    return true;
}
