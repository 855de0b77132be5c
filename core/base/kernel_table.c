#include "base/kernel_table.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/output.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Under sudo, HOME may still be another user's, who must neither see the copy nor supply it. */
static bool make_own_folder(const char *path)
{
    struct stat status;
    return (stat(path, &status) == 0 || (mkdir(path, 0700) == 0 && stat(path, &status) == 0)) &&
           status.st_uid == geteuid() && !(status.st_mode & S_IWOTH);
}

static const char *copy_path(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if ((!cache || *cache != '/') && home && *home == '/' && access(home, F_OK) == 0 &&
        make_own_folder(home))
        cache = intern_format("%s/.cache", home);
    if (!cache || *cache != '/' || !make_own_folder(cache) ||
        !make_own_folder(intern_format("%s/ptrace", cache)))
        return NULL;
    return intern_format("%s/ptrace/kallsyms", cache);
}

/* A comment with all that the table depends on: the boot, who may see it, and where modules lie. */
static const char *stamp_of_kernel(void)
{
    const char *boot = read_file_line("/proc/sys/kernel/random/boot_id");
    const char *hiding = read_file_line("/proc/sys/kernel/kptr_restrict");
    if (!boot || !hiding)
        return NULL;
    pt_buffer modules = {0}, stamp = {0};
    pt_put_format(&stamp, "# boot %s, kptr_restrict %s, modules", boot, hiding);
    put_file(&modules, "/proc/modules");
    pt_buffer_string(&modules);
    for (char *rest = modules.data, *line; (line = strsep(&rest, "\n")) && strstr(line, " 0x");)
        pt_put_format(&stamp, " %.*s%s", (int)strcspn(line, " "), line, strstr(line, " 0x"));
    pt_put_char(&stamp, '\n');
    const char *interned = pt_intern(pt_buffer_text(&stamp))->data;
    free(modules.data);
    free(stamp.data);
    return interned;
}

static bool has_stamp(const char *path, const char *stamp)
{
    size_t length = strlen(stamp);
    char *start = pt_alloc(length, 1);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    bool same =
        fd >= 0 && read(fd, start, length) == (ssize_t)length && memcmp(start, stamp, length) == 0;
    if (fd >= 0)
        close(fd);
    free(start);
    return same;
}

/*
 * Programs that the kernel compiles come and go, and a table whose addresses are hidden is no use.
 */
static bool write_copy(const char *path, const char *stamp)
{
    pt_buffer table = {0};
    struct output copy;
    struct error error = {0};
    bool shown = put_file(&table, PROC_KALLSYMS) &&
                 !strstr(pt_buffer_string(&table), "0000000000 T _stext\n");
    if (shown && output_open(&copy, path, &error)) {
        fchmod(copy.fd, 0600);
        pt_put_string(&copy.buffer, stamp);
        for (char *rest = table.data, *line; (line = strsep(&rest, "\n")) && *line;
             output_drain(&copy)) {
            if (!ends_with(line, "[bpf]") && !strstr(line, "[__builtin__")) {
                pt_put_string(&copy.buffer, line);
                pt_put_char(&copy.buffer, '\n');
            }
        }
        output_close(&copy, true, &error);
    }
    free(table.data);
    return shown && error.status == STATUS_OK;
}

const char *kernel_table_path(void)
{
    const char *path = copy_path(), *stamp = path ? stamp_of_kernel() : NULL;
    return stamp && (has_stamp(path, stamp) || write_copy(path, stamp)) ? path : PROC_KALLSYMS;
}
