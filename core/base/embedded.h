/* Files that the build puts into the binary, so that ptrace needs no data files. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <ptrace/text.h>

struct embedded_file {
    const char *path; /* from the top of the source tree: "scripts/sched-latency.lua" */
    const char *data; /* with a NUL after it */
    const char *end;
};

/* Sorted by path, and ended by an entry without one. */
extern const struct embedded_file embedded_files[];

static inline const struct embedded_file *find_embedded(const char *path)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}

static inline pt_text embedded_text(const struct embedded_file *file)
{
    return (pt_text){file->data, (size_t)(file->end - file->data)};
}

#endif
