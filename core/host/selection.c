#include "host/selection.h"

#include "base/text.h"
#include "machine/task.h"

#include <fnmatch.h>
#include <stdlib.h>

typedef bool name_matcher(const char *pattern, const char *name);

static bool parse_numbers(struct ranges *ranges, const char *option, const char *text,
                          struct error *error)
{
    return !text || ranges_parse(ranges, text) ||
           fail_usage(error, "%s takes numbers such as 3 or 0-3,8, not '%s'", option, text);
}

static bool parse_bound(pt_text text, uint64_t *bound)
{
    return !text.length || pt_parse_duration(pt_intern(text)->data, bound);
}

static bool parse_window(struct selection *selection, const char *text, struct error *error)
{
    pt_text rest = pt_text_of(text), start;
    text_split(&rest, ',', &start);
    if (!rest.data || !parse_bound(start, &selection->start) || !parse_bound(rest, &selection->end))
        return fail_usage(error,
                          "--time takes START,END in seconds as `ptrace script` shows them, "
                          "such as 5.94,6.1 or 5.94, (either may be left out), not '%s'",
                          text);
    return selection->start <= selection->end ||
           fail_usage(error, "--time %s ends before it starts", text);
}

bool selection_init(struct selection *selection, const struct selection_options *options,
                    struct error *error)
{
    *selection = (struct selection){
        .active = options->pids || options->tids || options->cpus || options->comms ||
                  options->cgroups || options->time || options->hidden_pid,
        .followed_only = options->followed_only,
        .hidden_pid = options->hidden_pid,
        .comms = options->comms,
        .cgroups = options->cgroups,
        .end = UINT64_MAX,
        .verdicts = pt_map_new(2, sizeof(bool)),
    };
    return parse_numbers(&selection->pids, "--pid", options->pids, error) &&
           parse_numbers(&selection->tids, "--tid", options->tids, error) &&
           parse_numbers(&selection->cpus, "--cpu", options->cpus, error) &&
           (!options->time || parse_window(selection, options->time, error));
}

void selection_release(struct selection *selection)
{
    free(selection->pids.items);
    free(selection->tids.items);
    free(selection->cpus.items);
    pt_map_free(selection->verdicts);
}

/* The kernel keeps only 15 bytes of a name, so a longer one matches by its start. */
static bool comm_matches(const char *pattern, const char *comm)
{
    return strncmp(pattern, comm, COMM_SIZE - 1) == 0 || fnmatch(pattern, comm, 0) == 0;
}

/* A cgroup holds those below it. */
static bool cgroup_matches(const char *pattern, const char *path)
{
    pattern += strspn(pattern, "/");
    return !*pattern || fnmatch(pattern, path + strspn(path, "/"), FNM_LEADING_DIR) == 0;
}

static bool name_is_listed(struct selection *selection, const char *list, const pt_name *name,
                           name_matcher *matches)
{
    if (!list || !name)
        return !list;
    bool is_new;
    bool *verdict =
        pt_map_insert(selection->verdicts, PT_WORDS((uintptr_t)list, (uintptr_t)name), &is_new);
    if (is_new) {
        *verdict = matches(list, name->data);
        pt_text item;
        for (pt_text rest = pt_text_of(list); !*verdict && text_split(&rest, ',', &item);)
            *verdict = item.length && matches(pt_intern(item)->data, name->data);
    }
    return *verdict;
}

static bool number_is_listed(const struct ranges *list, int32_t number)
{
    return !list->count || ranges_contain(list, number);
}

bool selection_has_names(struct selection *selection, const pt_name *comm, const pt_name *cgroup)
{
    return name_is_listed(selection, selection->comms, comm, comm_matches) &&
           name_is_listed(selection, selection->cgroups, cgroup, cgroup_matches);
}

bool selection_has_task(struct selection *selection, const pt_task *task)
{
    return number_is_listed(&selection->pids, task->pid >= 0 ? task->pid : task->tid) &&
           number_is_listed(&selection->tids, task->tid) &&
           (!selection->followed_only || task_of(task)->followed) &&
           (!selection->hidden_pid || task->pid != selection->hidden_pid) &&
           selection_has_names(selection, task->comm, task->cgroup);
}

bool selection_has_event(struct selection *selection, const pt_event *event, uint64_t start,
                         uint64_t end)
{
    return start <= selection->end && end >= selection->start &&
           number_is_listed(&selection->cpus, event->cpu) &&
           selection_has_task(selection, event->task);
}
