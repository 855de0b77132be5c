/* Applies side-band records: forks, execs, renames, exits, maps and cgroups. */
#include "machine/machine.h"

static void replace_space(struct task *task, struct space *space)
{
    space_drop(task->space_before_exec);
    task->space_before_exec = task->space;
    task->space = space;
}

void machine_join_process(struct machine *machine, struct task *task, int32_t pid)
{
    if (pid <= 0 || task->public.tid <= 0)
        return;
    task->public.pid = pid;
    if (task->space)
        return;
    struct task *leader = machine_task(machine, pid, -1);
    leader->public.pid = pid;
    if (!leader->space)
        leader->space = space_new(machine->spaces, pid);
    if (task != leader)
        task->space = space_share(leader->space);
}

static struct task *task_in_process(struct machine *machine, int32_t pid, int32_t tid)
{
    struct task *task = machine_task(machine, tid, -1);
    machine_join_process(machine, task, pid);
    return task;
}

static void apply_comm(struct machine *machine, const struct sideband *change)
{
    struct task *task = task_in_process(machine, change->pid, change->tid);
    task->public.comm = task->public.title = pt_intern(change->name);
    memset(task->comm_field, 0, sizeof task->comm_field);
    if (change->comm.exec) {
        replace_space(task, space_new(machine->spaces, change->pid));
        task->followed |= task->followed_from_exec;
    }
}

static void apply_fork(struct machine *machine, const struct sideband *change)
{
    if (change->fork.existing || change->tid == change->fork.parent_tid) {
        task_in_process(machine, change->pid, change->tid);
        return;
    }
    struct task *parent =
        task_in_process(machine, change->fork.parent_pid, change->fork.parent_tid);
    struct task *child = machine_start_task(machine, change->tid, parent, change->time);
    child->awaits_fork_event = true;
    if (parent->space)
        child->space = change->pid == change->fork.parent_pid
                           ? space_share(parent->space)
                           : space_fork(parent->space, change->pid);
    machine_join_process(machine, child, change->pid);
}

static void apply_exit(struct machine *machine, const struct sideband *change)
{
    struct task *task = machine_find(machine, change->tid);
    if (!task || task->exited)
        return;
    task->exited = true;
    struct task **oldest = &machine->exited[machine->exit_count++ % EXITED_TASKS];
    if (*oldest) {
        machine_end_task(machine, *oldest);
        pt_task_drop(&(*oldest)->public);
    }
    *oldest = task_of(pt_task_hold(&task->public));
}

static void apply_map(struct machine *machine, const struct sideband *change)
{
    int32_t tid = change->tid > 0 ? change->tid : change->pid;
    struct space *space = change->map.kernel ? spaces_kernel(machine->spaces)
                                             : task_in_process(machine, change->pid, tid)->space;
    if (space)
        space_map(space, change);
}

static void apply_cgroup(struct machine *machine, const struct sideband *change)
{
    const pt_name *path = pt_intern(change->name);
    if (change->tid > 0)
        machine_task(machine, change->tid, -1)->public.cgroup = path;
    else
        *(const pt_name **)pt_map_insert(machine->cgroup_paths, &change->cgroup.id, NULL) = path;
}

static void apply_follow(struct machine *machine, const struct sideband *change)
{
    struct task *task = machine_task(machine, change->tid, -1);
    task->followed = !change->follow.from_exec;
    task->followed_from_exec = change->follow.from_exec;
    task->children_followed = change->follow.children;
}

void machine_apply(struct machine *machine, const struct sideband *change)
{
    static void (*const appliers[])(struct machine *, const struct sideband *) = {
        [SIDEBAND_COMM] = apply_comm,     [SIDEBAND_FORK] = apply_fork,
        [SIDEBAND_EXIT] = apply_exit,     [SIDEBAND_MAP] = apply_map,
        [SIDEBAND_CGROUP] = apply_cgroup, [SIDEBAND_FOLLOW] = apply_follow,
    };
    if (change->tid > 0 || change->kind == SIDEBAND_MAP || change->kind == SIDEBAND_CGROUP)
        appliers[change->kind](machine, change);
}

void machine_note_cgroup(struct machine *machine, struct task *task, const pt_event *event)
{
    uint64_t id;
    if (!pt_event_extra(event, PT_EXTRA_CGROUP_ID, &id) ||
        (id == task->cgroup_id && task->public.cgroup))
        return;
    const pt_name *const *path = pt_map_find(machine->cgroup_paths, &id);
    task->cgroup_id = id;
    task->public.cgroup = path ? *path : NULL;
}
