/* Merely opening a device or a FIFO can block, or have effects, so a path is looked at first. */
#include "symbols/find/paths.h"

#include "base/intern.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>

const char *path_under(const char *root, const char *path)
{
    return root ? intern_format("%s%s%s", root, *path == '/' ? "" : "/", path) : path;
}

const char *path_beside(const char *file, const char *name)
{
    char real[PATH_MAX];
    if (!file || !realpath(file, real))
        return NULL;
    return intern_format("%.*s/%s", (int)(strrchr(real, '/') - real), real, name);
}

bool is_regular_file(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *open_regular_file(const char *path, int *descriptor, struct stat *status)
{
    *descriptor = -1;
    if (stat(path, status) != 0)
        return errno == ENOENT ? "not found" : strerror(errno);
    if (!S_ISREG(status->st_mode))
        return "not a regular file";
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return *descriptor < 0 ? strerror(errno) : NULL;
}
