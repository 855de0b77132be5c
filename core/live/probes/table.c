#include "live/probes/table.h"

#include "base/intern.h"
#include "base/text.h"
#include "event/local.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef HAVE_LIBTRACEFS
#include <tracefs.h>
#else /* local_tracing_folder() then fails before any of these is reached */
#define tracefs_instance_file_append(instance, file, text) ((void)(file), (void)(text), -1)
#define tracefs_error_last(instance) NULL
#endif

/* The kernel allows 63 characters; this leaves room for "__return" and a number. */
enum { MAX_IDENTIFIER = 48 };

static const char *table_file(bool in_kernel)
{
    return in_kernel ? "kprobe_events" : "uprobe_events";
}

bool check_probe_support(bool in_kernel, struct error *error)
{
    const char *folder = local_tracing_folder(error);
    if (!folder)
        return false;
    const char *path = intern_format("%s/%s", folder, table_file(in_kernel));
    if (eaccess(path, W_OK) == 0)
        return true;
    if (errno != ENOENT)
        return fail(error, "probes need to write %s: %m; run ptrace with sudo", path);
    return fail(error, "this kernel has no %s, as it was built without CONFIG_%s_EVENTS",
                in_kernel ? "kprobes" : "uprobes", in_kernel ? "KPROBE" : "UPROBE");
}

/* Each line is like "p:GROUP/EVENT PLACE ARGUMENTS". */
static void read_table(struct placed_probes *probes, bool in_kernel)
{
    pt_buffer text = {0};
    put_tracing_file(&text, table_file(in_kernel));
    pt_buffer_string(&text);
    for (char *rest = text.data; rest;) {
        char *line = strsep(&rest, "\n");
        const char *kind = strsep(&line, ":"), *group = strsep(&line, "/");
        const char *event = strsep(&line, " ");
        if (line)
            *PT_PUSH(*probes) =
                (struct placed_probe){pt_name_of(group)->data, pt_name_of(event)->data, in_kernel,
                                      *kind == 'r', .definition = pt_name_of(line)->data};
    }
    free(text.data);
}

struct placed_probes read_probes(void)
{
    struct placed_probes probes = {0};
    read_table(&probes, true);
    read_table(&probes, false);
    return probes;
}

static bool probe_exists(const char *group, const char *event)
{
    const char *folder = local_tracing_folder(&(struct error){0});
    return folder && access(intern_format("%s/events/%s/%s", folder, group, event), F_OK) == 0;
}

const char *probe_identifier(const char *text)
{
    char name[MAX_IDENTIFIER];
    size_t length = 0;
    if (isdigit((unsigned char)*text))
        name[length++] = '_';
    for (; *text && length < sizeof name; text++)
        name[length++] = isalnum((unsigned char)*text) ? *text : '_';
    return pt_intern((pt_text){name, length})->data;
}

bool remove_probe(const struct placed_probe *probe, struct error *error)
{
    const char *command = intern_format("-:%s/%s\n", probe->group, probe->event);
    if (tracefs_instance_file_append(NULL, table_file(probe->in_kernel), command) >= 0 ||
        errno == ENOENT)
        return true;
    return fail(error, "cannot remove %s:%s: %s", probe->group, probe->event,
                errno == EBUSY ? "it is being traced" : strerror(errno));
}

void remove_probes_after(struct placed_probes *placed, size_t kept)
{
    while (placed->count > kept) {
        struct error error = {0};
        if (!remove_probe(&placed->items[--placed->count], &error))
            warning("%s", error.message);
    }
}

/* The kernel's log says more than errno, if its last entry is about this command. */
static bool explain_refusal(const char *command, bool in_kernel, struct error *error)
{
    int number = errno;
    const char *reason =
        in_kernel && number == ENOENT ? "it has no such function" : strerror(number);
    char *entry = tracefs_error_last(NULL);
    const char *logged = entry && strstr(entry, command) ? strstr(entry, "error: ") : NULL;
    bool vague =
        logged && (strstr(logged, "Failed to register") || strstr(logged, "probed address"));
    if (logged && !(in_kernel && number == ENOENT && vague))
        reason = intern_format("%.*s", (int)strcspn(logged, "\n"), logged) + strlen("error: ");
    free(entry);
    return fail(error, "the kernel refuses the probe: %s (it was given: %s)", reason, command);
}

static bool write_definition(const struct placed_probe *probe, const char *path, const char *place,
                             const char *arguments, struct error *error)
{
    /* The kernel splits a definition at white space, and ends it at '#'. */
    int fd = path && strpbrk(path, " \t\n\v\f\r#") ? open(path, O_PATH | O_CLOEXEC) : -1;
    if (fd >= 0)
        path = intern_format("/proc/self/fd/%d", fd);
    const char *command =
        intern_format("%c:%s/%s %s%s%s%s", probe->on_return ? 'r' : 'p', probe->group, probe->event,
                      path ? path : "", path ? ":" : "", place, arguments);
    bool written = tracefs_instance_file_append(NULL, table_file(probe->in_kernel), command) >= 0 ||
                   explain_refusal(command, probe->in_kernel, error);
    if (fd >= 0)
        close(fd);
    return written;
}

/* A definition under a name that is taken would add to that event, which may be another's. */
static const char *free_name(const struct probe *probe, const char *function,
                             struct probe_naming naming, struct error *error)
{
    const char *base = naming.event ? naming.event
                                    : intern_format("%s%s", probe_identifier(function),
                                                    probe->on_return ? "__return" : "");
    const char *name = base;
    for (unsigned number = 1; probe_exists(naming.group, name); number++) {
        if (!naming.numbered) {
            error_set(error, STATUS_FAILED,
                      "%s:%s exists already; delete it, or let --force number the new one",
                      naming.group, name);
            return NULL;
        }
        name = intern_format("%s_%u", base, number);
    }
    return name;
}

/* Kernel functions that a glob matches may be barred from probing, so those are only counted. */
bool place_probes(const struct probe *probe, const struct sites *sites, struct probe_naming naming,
                  struct placed_probes *placed, struct error *error)
{
    const char *arguments = translate_arguments(probe, sites->machine, error);
    bool lenient = probe->in_kernel && is_glob(probe->function);
    size_t before = placed->count, refused = 0;
    struct error refusal = {0};
    for (size_t i = 0; arguments && i < sites->count && error->status == STATUS_OK; i++) {
        const struct site *site = &sites->items[i];
        bool again =
            placed->count > before && placed->items[placed->count - 1].function == site->function;
        struct placed_probe next = {naming.group,
                                    again ? placed->items[placed->count - 1].event
                                          : free_name(probe, site->function, naming, error),
                                    probe->in_kernel, probe->on_return, site->function};
        if (!next.event || !write_definition(&next, sites->path, site->place, arguments,
                                             lenient ? &refusal : error))
            refused++;
        else if (!again)
            *PT_PUSH(*placed) = next;
    }
    if (placed->count == before)
        error_set(error, STATUS_FAILED, "%s", refusal.message);
    if (error->status != STATUS_OK)
        remove_probes_after(placed, before);
    else if (refused)
        warning("%zu of the functions that match %s cannot be probed", refused, probe->function);
    return error->status == STATUS_OK;
}
