/* Reads the small files of /proc and /sys. Each takes the path as printf does, and sets errno. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <ptrace/text.h>

/* Appends the whole file. */
bool put_file(pt_buffer *out, const char *path_format, ...) PT_PRINTF(2, 3);
/* Its first line, interned; NULL if it cannot be read. */
const char *read_file_line(const char *path_format, ...) PT_PRINTF(1, 2);
bool read_file_int(int64_t *value, const char *path_format, ...) PT_PRINTF(2, 3);

/* Interned names. The caller frees `items`. */
struct names {
    const char **items;
    size_t count, capacity;
};

/* The entries that match a glob, which may use ksh's !(a|b), sorted. None if it cannot be read. */
struct names list_folder(const char *path, const char *glob);

#endif
