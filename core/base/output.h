/* Where results go: standard output, or a file that appears only once it is complete. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include "base/error.h"

#include <ptrace/text.h>

enum { OUTPUT_BLOCK = 64 << 10 };

struct output {
    pt_buffer buffer;
    int fd;
    int failure; /* the errno of the first write that failed; later ones are dropped */
    bool is_terminal;
    const char *path;     /* NULL for standard output */
    char *target, *draft; /* a regular file, and the name that it has until it is complete */
};

/* `path` is NULL or "-" for standard output. */
bool output_open(struct output *output, const char *path, struct error *error);
void output_flush(struct output *output);
/* Flushes and closes. Unless `complete`, a file is not put in place. A closed pipe is no error. */
bool output_close(struct output *output, bool complete, struct error *error);

static inline void output_drain(struct output *output)
{
    if (PT_UNLIKELY(output->buffer.length >= OUTPUT_BLOCK))
        output_flush(output);
}

/* Writes it all; returns zero or an errno. */
int write_fully(int fd, const void *data, size_t size);

const char *temporary_folder(void);
/* A file without a name in that folder, or -1 with errno set. */
int open_temporary(void);

#endif
