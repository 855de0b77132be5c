/* Text as lines, without their endings (LF or CRLF), trailing blanks, or a byte-order mark. */
#ifndef BASE_LINES_H
#define BASE_LINES_H

#include "base/input.h"

enum {
    MAX_LINE = 16 << 20,
    MAX_TEXT_FRAMES = 1 << 16, /* in one stack */
    TEXT_HEAD_SIZE = 1 << 20,  /* by which a text format is recognised */
};

/* Set `input` to consume that, or else `rest` to read those bytes. */
struct lines {
    struct input *input;
    pt_text rest;
    size_t window;   /* the bytes of `input` that `rest` is the end of */
    uint64_t number; /* of the last line read, from one */
    bool too_long;   /* that line ended the reading */
};

/* The whole lines among an input's first bytes. None if they end in CR alone. */
struct lines lines_of_head(pt_text head);
/* The line is good until the next call. False at the end. */
bool next_line(struct lines *lines, pt_text *line);

/* Notes damage at the last line read, quoting its start. Always false. */
bool bad_line(const struct lines *lines, pt_text line, const char *cause, struct error *damage);
/* Notes damage if the lines ended before their input did. */
void check_end_of_lines(const struct lines *lines, struct error *damage);

/* Appends the bytes that pt_put_printable() would write as this text. */
void put_original(pt_buffer *out, pt_text text);
const pt_name *intern_original(pt_text text);

#endif
