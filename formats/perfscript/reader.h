/* One pass over the text. A survey only learns what it holds; the last pass delivers it. */
#ifndef PERFSCRIPT_READER_H
#define PERFSCRIPT_READER_H

#include "base/lines.h"
#include "event/source.h"
#include "perfscript/frames.h"
#include "perfscript/heading.h"

struct text_event {
    struct event_type *type;
    struct pattern *pattern; /* NULL for a counter */
};

struct perfscript {
    struct source source;
    struct input *input;
    struct pool event_names; /* each with its text_event */
    PT_ARRAY(struct pattern *) patterns;
    struct frame_lines frame_lines;
    uint64_t lines_surveyed;
    bool wholly_surveyed;
    PT_ARRAY(struct loss) losses; /* in the lines surveyed */
};

/* With no sink it is a survey. Reading ends at the first bad line, which is noted in `damage`. */
void read_text(struct perfscript *text, struct lines lines, struct sink *sink,
               struct quality *quality, struct error *damage);

#endif
