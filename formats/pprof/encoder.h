/*
 * Writes pprof's Profile message through gzip. Its repeated fields may come in any order, so each
 * string, mapping, function and location is written when it is first used.
 */
#ifndef PPROF_ENCODER_H
#define PPROF_ENCODER_H

#include <ptrace/plugin.h>

#include <zlib.h>

/* Field numbers of Profile, in profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};

struct encoder {
    pt_run *run;
    z_stream gzip;
    pt_buffer profile; /* what is yet to be compressed */
    pt_buffer location, scratch;
    pt_map *strings, *mappings, *functions, *locations, *build_ids;
};

void put_number(pt_buffer *out, unsigned field, uint64_t value);
/* Appends `content` as a field, and empties it. */
void put_nested(pt_buffer *out, unsigned field, pt_buffer *content);
/* A message of numbers alone, which are its fields from 1 on. */
void put_numbers(pt_buffer *out, unsigned field, const uint64_t *values, size_t count);
#define PUT_NUMBERS(out, field, ...)                                                               \
    put_numbers(out, field, PT_WORDS(__VA_ARGS__), PT_COUNT(PT_WORDS(__VA_ARGS__)))

/* False, with the run failed, if zlib cannot start. */
bool encoder_open(struct encoder *self, pt_run *run);
/* Compresses `profile` into the output, if much has gathered or this is its end. */
void encoder_drain(struct encoder *self, bool last);
void encoder_close(struct encoder *self);

/* NULL is the empty string. */
uint64_t string_id(struct encoder *self, const pt_name *name);
uint64_t mapping_id(struct encoder *self, const pt_name *library);
/* Appends the ids of a stack's locations as varints, the leaf first. */
void put_location_ids(struct encoder *self, pt_buffer *out, pt_frames frames);

#endif
