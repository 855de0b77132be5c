/* Finds a program as the shell would, and a library as the loader would. */
#include "live/probes/probe.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "symbols/elf/elf_file.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start");

static const char CACHE_MAGIC[] = "glibc-ld.so.cache1.1";
static const char DEFAULT_FOLDERS[] = "/lib64:/usr/lib64:/lib:/usr/lib:/usr/local/lib";
enum { CACHE_HEADER_REST = 24 };

/* "libc" and "libc.so" both name libc.so.6, unless that is a linker script or of another ABI. */
static bool is_library(const char *name, const char *file_name, const char *path)
{
    if (!starts_with(file_name, name))
        return false;
    const char *rest = file_name + strlen(name);
    struct elf_file file = {0};
    bool fits = (!*rest || starts_with(rest, strstr(name, ".so") ? "." : ".so")) &&
                !elf_file_open(&file, path) && file.header.e_machine == own_header.e_machine &&
                file.header.e_ident[EI_CLASS] == own_header.e_ident[EI_CLASS];
    elf_file_close(&file);
    return fits;
}

static const char *library_in_folders(const char *name, const char *folders)
{
    const char *found = NULL;
    pt_text folder;
    for (pt_text rest = pt_text_of(folders); !found && text_split(&rest, ':', &folder);) {
        struct names files = list_folder(pt_intern(folder)->data, "*.so*");
        for (size_t i = 0; !found && i < files.count; i++) {
            const char *path = intern_format("%s/%s", pt_intern(folder)->data, files.items[i]);
            found = is_library(name, files.items[i], path) ? path : NULL;
        }
        free(files.items);
    }
    return found;
}

static const char *library_in_cache(const char *name)
{
    pt_buffer cache = {0};
    put_file(&cache, "/etc/ld.so.cache");
    const char *found = NULL, *whole = pt_buffer_string(&cache);
    const char *start = memmem(whole, cache.length, CACHE_MAGIC, strlen(CACHE_MAGIC));
    size_t size = start ? cache.length - (size_t)(start - whole) : 0;
    struct cursor cursor = {(const uint8_t *)start, size};
    cursor_take(&cursor, strlen(CACHE_MAGIC));
    uint32_t count = cursor_u32(&cursor);
    cursor_take(&cursor, CACHE_HEADER_REST);
    for (; start && !found && count && cursor.left; count--) {
        cursor_u32(&cursor); /* flags */
        uint32_t key = cursor_u32(&cursor), path = cursor_u32(&cursor);
        cursor_u32(&cursor); /* the oldest kernel */
        bool needs_features = cursor_u64(&cursor) != 0;
        if (!needs_features && key < size && path < size &&
            is_library(name, start + key, start + path))
            found = pt_name_of(start + path)->data;
    }
    free(cache.data);
    return found;
}

static const char *find_library(const char *name)
{
    const char *folders = getenv("LD_LIBRARY_PATH");
    const char *path = folders ? library_in_folders(name, folders) : NULL;
    path = path ? path : library_in_cache(name);
    return path ? path : library_in_folders(name, DEFAULT_FOLDERS);
}

static const char *find_program(const char *name)
{
    const char *folders = getenv("PATH");
    pt_text folder;
    struct stat status;
    for (pt_text rest = pt_text_of(folders ? folders : ""); text_split(&rest, ':', &folder);) {
        const char *path =
            intern_format("%s/%s", folder.length ? pt_intern(folder)->data : ".", name);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

const char *locate_binary(const char *name, struct error *error)
{
    const char *path = strchr(name, '/') ? name : find_program(name);
    path = path ? path : find_library(name);
    path = path ? path : find_library(intern_format("lib%s", name));
    char real[PATH_MAX];
    if (realpath(path ? path : name, real))
        return pt_name_of(real)->data;
    if (path)
        error_set(error, STATUS_FAILED, "cannot open %s: %m", path);
    else
        error_set(error, STATUS_FAILED, "%s is no program on PATH and no library; give its path",
                  name);
    return NULL;
}
