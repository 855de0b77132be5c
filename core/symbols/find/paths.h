/* Paths that a recording names, and that may lead to anything. Those returned are interned. */
#ifndef SYMBOLS_PATHS_H
#define SYMBOLS_PATHS_H

#include <stdbool.h>
#include <sys/stat.h>

/* The path as seen from a root, which may be NULL. */
const char *path_under(const char *root, const char *path);
/* A name in the folder in which a file really lies. NULL if that is unknown, or `file` is. */
const char *path_beside(const char *file, const char *name);

/* False for NULL. */
bool is_regular_file(const char *path);
/* Opens a regular file, and nothing else. Returns NULL, or else why it could not. */
const char *open_regular_file(const char *path, int *descriptor, struct stat *status);

#endif
