#include "live/probes/temporary.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "event/local.h"

#include <errno.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Of /proc/PID/stat, counted from the state. */
enum { START_TIME_FIELD = 19 };

/* A pid means something only in its namespace. */
static const char *group_prefix(void)
{
    struct stat space = {0};
    stat("/proc/self/ns/pid", &space);
    return intern_format("ptrace_%ju_", (uintmax_t)space.st_ino);
}

/* "ptrace_NAMESPACE_PID_STARTTIME"; "" for a zombie, and NULL if /proc does not say. */
static const char *group_of(int pid)
{
    pt_buffer text = {0};
    put_file(&text, "/proc/%d/stat", pid);
    const char *field = strrchr(pt_buffer_string(&text), ')'), *group = NULL;
    bool is_zombie = field && starts_with(field, ") Z");
    for (int i = 0; field && i <= START_TIME_FIELD; i++)
        field = strchr(field + 1, ' ');
    if (field)
        group = is_zombie
                    ? ""
                    : intern_format("%s%d_%llu", group_prefix(), pid, strtoull(field, NULL, 10));
    free(text.data);
    return group;
}

bool is_temporary_group(const char *group)
{
    return fnmatch("ptrace_+([0-9])_+([0-9])_+([0-9])", group, FNM_EXTMATCH) == 0;
}

static bool is_orphaned(const char *group)
{
    if (!is_temporary_group(group) || !starts_with(group, group_prefix()))
        return false;
    int pid = (int)strtol(group + strlen(group_prefix()), NULL, 10);
    const char *current = group_of(pid);
    return current ? strcmp(current, group) != 0 : kill(pid, 0) != 0 && errno == ESRCH;
}

void remove_orphaned_probes(void)
{
    struct placed_probes all = read_probes();
    for (size_t i = 0; i < all.count; i++)
        if (is_orphaned(all.items[i].group))
            remove_probe(&all.items[i], &(struct error){0});
    free(all.items);
}

void remove_temporary_probes(struct temporary_probes *probes)
{
    remove_probes_after(&probes->placed, 0);
    free(probes->placed.items);
    free(probes->events.items);
}

/* Without arguments, any probe of that name will do. */
static struct tracepoint *find_placed(const struct temporary_probes *probes, const char *name,
                                      const char *arguments)
{
    for (size_t i = 0; i < probes->events.count; i++) {
        const struct probe_event *event = &probes->events.items[i];
        if (event->name == name && (!*arguments || event->arguments == arguments))
            return event->format;
    }
    return NULL;
}

static bool place_missing(struct temporary_probes *probes, struct tracepoints *formats,
                          const struct probe *probe, const struct sites *sites, struct error *error)
{
    struct probe_naming naming = {group_of(getpid()), .numbered = true};
    if (!naming.group)
        return fail(error, "probes need /proc, which is not mounted");
    struct sites missing = {.path = sites->path, .machine = sites->machine};
    for (size_t i = 0; i < sites->count; i++)
        if (!find_placed(probes, probe_name(probe, sites->items[i].function), probe->arguments))
            *PT_PUSH(missing) = sites->items[i];
    size_t first = probes->placed.count;
    bool sound = !missing.count || place_probes(probe, &missing, naming, &probes->placed, error);
    free(missing.items);
    for (size_t i = first; sound && i < probes->placed.count; i++) {
        const struct placed_probe *placed = &probes->placed.items[i];
        struct tracepoint *format =
            load_local_tracepoint(formats, placed->group, placed->event, error);
        *PT_PUSH(probes->events) =
            (struct probe_event){probe_name(probe, placed->function), probe->arguments, format};
        sound = format != NULL;
    }
    return sound;
}

bool find_probes(struct temporary_probes *probes, struct tracepoints *formats, const char *text,
                 const struct request *request)
{
    struct probe probe;
    struct sites sites = {0};
    struct error *error = request->error;
    const char *typed = pt_intern((pt_text){text, strcspn(text, " (")})->data;
    bool found = parse_probe(text, &probe, error) && find_sites(&probe, &sites, error) &&
                 place_missing(probes, formats, &probe, &sites, error);
    for (size_t i = 0; found && i < sites.count; i++) {
        const char *name = probe_name(&probe, sites.items[i].function);
        struct tracepoint *format = find_placed(probes, name, probe.arguments);
        if (format && (!i || sites.items[i].function != sites.items[i - 1].function))
            add_event(request, tracepoint_event(format), is_glob(probe.function) ? name : typed);
    }
    free(sites.items);
    if (!found)
        error_prefix(error, "%s", typed);
    return found;
}
