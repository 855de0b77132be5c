/* A file format that can be read as a source. */
#ifndef EVENT_SOURCE_FORMAT_H
#define EVENT_SOURCE_FORMAT_H

#include "base/input.h"
#include "event/source.h"

/* How many of a file's first bytes a format is shown, if it has that many. */
enum { FORMAT_HEAD_SIZE = 16 };

struct source_format {
    const char *name;
    bool (*recognises)(pt_text head);
    /* The input is unread, and outlives the source. Errors need not name it. */
    struct source *(*open)(struct input *input, struct error *error);
    size_t head_size; /* if it must see more than FORMAT_HEAD_SIZE */
};

#endif
