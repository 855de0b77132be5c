#include "base/file.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { READ_STEP = 16 << 10 };

PT_PRINTF(2, 0) static bool put_file_at(pt_buffer *out, const char *format, va_list arguments)
{
    char path[PATH_MAX];
    vsnprintf(path, sizeof path, format, arguments);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t got;
    while ((got = TEMP_FAILURE_RETRY(read(fd, pt_reserve(out, READ_STEP), READ_STEP))) > 0)
        out->length += (size_t)got;
    int failure = errno;
    close(fd);
    errno = failure;
    return got == 0;
}

bool put_file(pt_buffer *out, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    bool done = put_file_at(out, path_format, arguments);
    va_end(arguments);
    return done;
}

PT_PRINTF(1, 0) static const char *first_line(const char *format, va_list arguments)
{
    pt_buffer text = {0};
    const char *line = NULL;
    if (put_file_at(&text, format, arguments)) {
        const char *all = pt_buffer_string(&text);
        line = pt_intern((pt_text){all, strcspn(all, "\n")})->data;
    }
    free(text.data);
    return line;
}

const char *read_file_line(const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    const char *line = first_line(path_format, arguments);
    va_end(arguments);
    return line;
}

bool read_file_int(int64_t *value, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    const char *line = first_line(path_format, arguments);
    va_end(arguments);
    return line && parse_int(line, value);
}

struct names list_folder(const char *path, const char *glob)
{
    struct names names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (*name != '.' && fnmatch(glob, name, FNM_EXTMATCH) == 0)
            *PT_PUSH(names) = pt_name_of(name)->data;
        free(entries[i]);
    }
    free(entries);
    return names;
}
