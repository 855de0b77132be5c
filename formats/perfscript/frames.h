/* The lines of a stack: "address symbol+offset (library)". Each distinct one is parsed once. */
#ifndef PERFSCRIPT_FRAMES_H
#define PERFSCRIPT_FRAMES_H

#include "base/intern.h"
#include "event/sample.h"

/* A JIT's symbol map may name several functions, inlined in one another, on a line. */
struct frame_line {
    const pt_name *text;
    struct given_frame *frames; /* the innermost first */
    size_t count;
};

/* A zeroed one is empty. */
struct frame_lines {
    struct pool pool;
    struct arena frames;
};

/* Whether it begins with an address. */
bool is_frame_line(pt_text line);
/* NULL if it is no frame. */
const struct frame_line *find_frame_line(struct frame_lines *known, pt_text text);
/* The same line, with "(inlined)" in place of its library. */
const struct frame_line *as_inlined(struct frame_lines *known, const struct frame_line *line);
void frame_lines_release(struct frame_lines *known);

#endif
