#include "pprof/encoder.h"

#include "base/varint.h"

#include <stdlib.h>

enum { WIRE_BYTES = 2, BLOCK = 64 << 10, GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };

void put_number(pt_buffer *out, unsigned field, uint64_t value)
{
    if (!value)
        return;
    put_varint(out, field << 3);
    put_varint(out, value);
}

void put_nested(pt_buffer *out, unsigned field, pt_buffer *content)
{
    put_varint(out, field << 3 | WIRE_BYTES);
    put_varint(out, content->length);
    pt_put(out, pt_buffer_text(content));
    content->length = 0;
}

/* No such message here reaches 128 bytes, so one byte holds its length. */
void put_numbers(pt_buffer *out, unsigned field, const uint64_t *values, size_t count)
{
    put_varint(out, field << 3 | WIRE_BYTES);
    size_t start = out->length;
    pt_put_char(out, 0);
    for (unsigned i = 0; i < count; i++)
        put_number(out, i + 1, values[i]);
    out->data[start] = (char)(out->length - start - 1);
}

/* Numbers a key from one. True if it is new. */
static bool assign_id(pt_map *ids, const uint64_t *key, uint64_t *id)
{
    bool added;
    uint64_t *known = pt_map_insert(ids, key, &added);
    *id = *known = added ? pt_map_count(ids) : *known;
    return added;
}

uint64_t string_id(struct encoder *self, const pt_name *name)
{
    uint64_t id = 0;
    if (name && name->length && assign_id(self->strings, PT_WORDS((uintptr_t)name), &id)) {
        pt_put_utf8(&self->scratch, pt_name_text(name));
        put_nested(&self->profile, PROFILE_STRING, &self->scratch);
    }
    return id;
}

static const pt_name *take_scratch(struct encoder *self)
{
    const pt_name *name = pt_intern(pt_buffer_text(&self->scratch));
    self->scratch.length = 0;
    return name;
}

/* A frame's address is an offset into its file, so each file is mapped at zero. */
uint64_t mapping_id(struct encoder *self, const pt_name *library)
{
    uint64_t id;
    if (!assign_id(self->mappings, PT_WORDS((uintptr_t)library), &id))
        return id;
    const pt_build_id *known = pt_map_find(self->build_ids, PT_WORDS((uintptr_t)library));
    for (size_t i = 0; known && i < known->length; i++)
        pt_put_hex(&self->scratch, known->bytes[i], 2, '0');
    uint64_t build_id = string_id(self, take_scratch(self));
    uint64_t file = string_id(self, library);
    /* The flags say that it is symbolized, so that pprof looks for no file. */
    PUT_NUMBERS(&self->profile, PROFILE_MAPPING, id, 0, UINT64_MAX, 0, file, build_id, 1, 1, 1, 1);
    return id;
}

static uint64_t function_id(struct encoder *self, const pt_frame *frame, const pt_name *source)
{
    pt_put_frame(&self->scratch, frame);
    const pt_name *shown = take_scratch(self);
    uint64_t name = string_id(self, frame->symbol ? frame->symbol : shown);
    uint64_t file = string_id(self, source), id;
    /* Without a system name, pprof leaves the name as it is. */
    if (assign_id(self->functions, PT_WORDS(name, file), &id))
        PUT_NUMBERS(&self->profile, PROFILE_FUNCTION, id, name, 0, file);
    return id;
}

/* `frames` are the inlined functions at one address, and then the one that holds them. */
static uint64_t location_id(struct encoder *self, pt_frames frames)
{
    uintptr_t key =
        frames.count == 1 ? (uintptr_t)frames.items[0] : (uintptr_t)pt_stack_of(self->run, frames);
    uint64_t id;
    if (!assign_id(self->locations, PT_WORDS(key), &id))
        return id;
    const pt_frame *holder = frames.items[frames.count - 1];
    put_number(&self->location, LOCATION_ID, id);
    put_number(&self->location, LOCATION_MAPPING, mapping_id(self, holder->library));
    put_number(&self->location, LOCATION_ADDRESS, holder->address);
    for (size_t i = 0; i < frames.count; i++) {
        pt_source source = pt_frame_source(self->run, frames.items[i]);
        uint64_t function = function_id(self, frames.items[i], source.file);
        PUT_NUMBERS(&self->location, LOCATION_LINE, function, source.line);
    }
    put_nested(&self->profile, PROFILE_LOCATION, &self->location);
    return id;
}

void put_location_ids(struct encoder *self, pt_buffer *out, pt_frames frames)
{
    for (size_t first = 0, end = 1; end <= frames.count; end++) {
        if ((frames.items[end - 1]->flags & PT_FRAME_INLINE) && end < frames.count)
            continue;
        put_varint(out, location_id(self, (pt_frames){frames.items + first, end - first}));
        first = end;
    }
}

bool encoder_open(struct encoder *self, pt_run *run)
{
    *self = (struct encoder){run};
    if (deflateInit2(&self->gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        pt_fail(run, "zlib cannot start compressing");
        return false;
    }
    self->strings = pt_map_new(1, sizeof(uint64_t));
    self->mappings = pt_map_new(1, sizeof(uint64_t));
    self->functions = pt_map_new(2, sizeof(uint64_t));
    self->locations = pt_map_new(1, sizeof(uint64_t));
    self->build_ids = pt_map_new(1, sizeof(pt_build_id));
    const pt_input *input = pt_input_of(run);
    for (size_t i = 0; i < input->binaries.count; i++) {
        const pt_binary *binary = &input->binaries.items[i];
        bool added;
        pt_build_id *id = pt_map_insert(self->build_ids, PT_WORDS((uintptr_t)binary->path), &added);
        /* A path that held two builds has neither. */
        bool agrees = added || memcmp(id, &binary->build_id, sizeof *id) == 0;
        *id = agrees ? binary->build_id : (pt_build_id){0};
    }
    put_nested(&self->profile, PROFILE_STRING, &self->scratch); /* string 0 is empty */
    return true;
}

void encoder_drain(struct encoder *self, bool last)
{
    if (!last && self->profile.length < BLOCK)
        return;
    pt_buffer *out = pt_output(self->run, true);
    self->gzip.next_in = (Bytef *)self->profile.data;
    self->gzip.avail_in = (uInt)self->profile.length;
    do {
        self->gzip.next_out = (Bytef *)pt_reserve(out, BLOCK);
        self->gzip.avail_out = BLOCK;
        deflate(&self->gzip, last ? Z_FINISH : Z_NO_FLUSH);
        out->length += BLOCK - self->gzip.avail_out;
        pt_output_drain(self->run);
    } while (!self->gzip.avail_out);
    self->profile.length = 0;
}

void encoder_close(struct encoder *self)
{
    deflateEnd(&self->gzip);
    pt_map *maps[] = {self->strings, self->mappings, self->functions, self->locations,
                      self->build_ids};
    for (size_t i = 0; i < PT_COUNT(maps); i++)
        pt_map_free(maps[i]);
    free(self->profile.data);
    free(self->location.data);
    free(self->scratch.data);
}
