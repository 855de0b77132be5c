/* A recording's bytes: a mapped file, or a stream behind a buffer. */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include "base/cursor.h"
#include "base/error.h"

#include <stdatomic.h>

struct input {
    const char *name;
    const char *path; /* of what was opened; NULL for standard input */
    int fd;
    const uint8_t *map; /* the whole file; NULL for a stream */
    uint64_t size;      /* of the map */
    uint64_t hidden;    /* bytes of the map beyond `size`, which its reader has set aside */
    uint64_t position;  /* of the next byte */
    pt_buffer buffer;   /* a stream's bytes that were read, of which `consumed` are done with */
    size_t consumed;
    int failure;           /* the errno of a read that failed */
    uint64_t deadline;     /* for the writer of a stream to finish, after Ctrl-C */
    bool abandoned;        /* it did not */
    atomic_bool cancelled; /* ends a wait for more of a stream, from any thread */
};

/* "-" is standard input. A folder stands for its file `data`, as perf has it. */
bool input_open(struct input *input, const char *path, struct error *error);
void input_close(struct input *input);

/* At least the next `size` bytes, unless the input ends first. Good until the next call. */
struct cursor input_peek(struct input *input, uint64_t size);
/* False if the input ends first. */
bool input_skip(struct input *input, uint64_t size);
/* Whether asking for this many bytes could mean waiting for a stream's writer. */
bool input_would_wait(struct input *input, size_t size);

/* Copies an unread stream to a temporary file and maps that, for formats that need to seek. */
bool input_make_mapped(struct input *input, struct error *error);
/* Part of a mapped input; `overrun` is set if it lies outside. */
struct cursor input_range(const struct input *input, uint64_t offset, uint64_t size);
/* Lets go of the memory behind part of a map. It is read again if it is touched. */
void release_mapped(const void *start, size_t size);
/* Whether a mapped file was cut short while in use, so that zeros were read in its place. */
bool mapped_file_shrank(void);

#endif
