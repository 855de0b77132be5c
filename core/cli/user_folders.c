#include "cli/user_folders.h"

#include "base/intern.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/stat.h>

struct names user_folders(void)
{
    struct names folders = {0};
    pt_text folder;
    for (pt_text rest = pt_text_of(getenv("PTRACE_PATH") ?: ""); text_split(&rest, ':', &folder);)
        if (folder.length)
            *PT_PUSH(folders) = pt_intern(folder)->data;
    return folders;
}

static const char *file_in(const char *folder, const char *name, const char *ending)
{
    const char *path = intern_format("%s/%s%s", folder, name, ending);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? path : NULL;
}

const char *find_user_handler(const char *name)
{
    bool has_ending = ends_with(name, ".lua") || ends_with(name, ".so");
    struct names folders = user_folders();
    const char *path = NULL;
    for (size_t i = 0; !path && i < folders.count; i++) {
        const char *folder = folders.items[i];
        path = has_ending ? file_in(folder, name, "")
                          : (file_in(folder, name, ".lua") ?: file_in(folder, name, ".so"));
    }
    free(folders.items);
    return path;
}
