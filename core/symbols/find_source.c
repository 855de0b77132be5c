/* Finds a readable copy of the source file that a frame's debug information names. */
#include "symbols/state.h"

#include "base/intern.h"

static const pt_name *if_regular(const char *root, const pt_name *file)
{
    const char *path =
        intern_format("%s%s%s", root, *root && *file->data != '/' ? "/" : "", file->data);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? pt_name_of(path) : NULL;
}

const pt_name *symbols_source_path(struct symbols *symbols, const pt_frame *frame)
{
    const pt_name *file = symbols_source(symbols, frame).file;
    if (!file)
        return NULL;
    const pt_name *path = symbols->symfs ? if_regular(symbols->symfs, file) : NULL;
    return path ? path : if_regular("", file);
}
