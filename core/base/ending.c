#include "base/ending.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_bool asked;
static _Atomic(const char *) unfinished_file;

void ask_to_end(void)
{
    asked = true;
}

bool asked_to_end(void)
{
    return asked;
}

void mark_unfinished(const char *path)
{
    unfinished_file = path;
}

void remove_unfinished(void)
{
    const char *path = unfinished_file;
    if (path)
        unlink(path);
}
