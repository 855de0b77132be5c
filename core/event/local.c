#include "event/local.h"

#include "base/file.h"
#include "base/intern.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef HAVE_LIBTRACEFS
#include <tracefs.h>
#endif

struct kernel_abi local_abi(void)
{
    return (struct kernel_abi){__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, sizeof(long),
                               (uint32_t)getpagesize()};
}

const char *local_tracing_folder(struct error *error)
{
#ifdef HAVE_LIBTRACEFS
    /* The library mounts it if need be. Asked again about one that it cannot read, it leaks. */
    static const char *folder;
    if (!folder)
        folder = tracefs_tracing_dir();
    if (!folder)
        error_set(error, STATUS_FAILED,
                  "tracepoints need tracefs, which is not mounted; run ptrace with sudo, or "
                  "`sudo mount -t tracefs nodev /sys/kernel/tracing`");
    else if (eaccess(intern_format("%s/events/header_page", folder), R_OK) != 0)
        error_set(error, STATUS_FAILED,
                  "tracepoints need tracefs, and %s cannot be read: %m; run ptrace with sudo, or "
                  "`sudo mount -o remount,mode=750,gid=$(id -g) %s`",
                  folder, folder);
    else
        return folder;
#else
    error_set(error, STATUS_FAILED,
              "this ptrace was built without libtracefs, which the running kernel's tracepoints "
              "need; install libtracefs-dev and build it again");
#endif
    return NULL;
}

bool each_local_tracepoint(const char *pattern, local_visitor *visit, void *context,
                           struct error *error)
{
    const char *folder = local_tracing_folder(error), *colon = strchr(pattern, ':');
    if (!folder)
        return false;
    if (strchr(pattern, '/'))
        return true;
    /* Only an event with an id can be opened. */
    const char *paths = colon ? intern_format("%s/events/%.*s/%s/id", folder,
                                              (int)(colon - pattern), pattern, colon + 1)
                              : intern_format("%s/events/*/%s/id", folder, pattern);
    glob_t found = {0};
    glob(paths, 0, NULL, &found);
    bool going = true;
    for (size_t i = 0; going && i < found.gl_pathc; i++) {
        char *rest = found.gl_pathv[i] + strlen(folder) + strlen("/events/");
        const char *system = strsep(&rest, "/");
        going = visit(context, system, strsep(&rest, "/"));
    }
    globfree(&found);
    return error->status == STATUS_OK;
}

bool put_tracing_file(pt_buffer *out, const char *path)
{
    const char *folder = local_tracing_folder(&(struct error){0});
    return folder && put_file(out, "%s/%s", folder, path);
}

struct tracepoint *load_local_tracepoint(struct tracepoints *set, const char *system,
                                         const char *name, struct error *error)
{
    const char *folder = local_tracing_folder(error);
    if (!folder)
        return NULL;
    int64_t id;
    struct tracepoint *tracepoint = NULL;
    if (read_file_int(&id, "%s/events/%s/%s/id", folder, system, name))
        tracepoint = tracepoints_find(set, (uint64_t)id);
    pt_buffer text = {0};
    if (!tracepoint && put_file(&text, "%s/events/%s/%s/format", folder, system, name))
        tracepoint = tracepoints_add(set, pt_text_of(system), pt_buffer_text(&text), error);
    else if (!tracepoint && errno == ENOENT)
        error_set(error, STATUS_FAILED,
                  "this kernel has no tracepoint %s:%s; `ptrace list` shows its events", system,
                  name);
    else if (!tracepoint)
        error_set(error, STATUS_FAILED,
                  "cannot read the format of %s:%s in %s: %m; run ptrace with sudo", system, name,
                  folder);
    free(text.data);
    return tracepoint;
}
