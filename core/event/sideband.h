/* Changes to the traced machine that are not events: tasks, their memory, and kernel code. */
#ifndef EVENT_SIDEBAND_H
#define EVENT_SIDEBAND_H

#include <ptrace/input.h>

enum sideband_kind {
    SIDEBAND_COMM,
    SIDEBAND_FORK,
    SIDEBAND_EXIT,
    SIDEBAND_MAP,
    SIDEBAND_KERNEL_SYMBOL, /* code that the kernel made at run time, such as a BPF program */
    SIDEBAND_CGROUP,        /* names a cgroup; or, with a tid, says which one that task is in */
    SIDEBAND_FOLLOW,        /* the task is the target of a live run */
};

struct sideband {
    enum sideband_kind kind;
    uint64_t time; /* zero for what existed before the recording began */
    int32_t pid, tid;
    pt_text name; /* the comm, path or symbol */
    union {
        struct {
            bool exec;
        } comm;
        struct {
            int32_t parent_pid, parent_tid;
            bool existing; /* describes a task that was already running */
        } fork;
        struct {
            uint64_t start, length, offset;
            uint64_t device, inode; /* zero when unknown */
            pt_build_id build_id;
            bool kernel, executable;
        } map;
        struct {
            uint64_t start, length;
            bool removed;
        } symbol;
        struct {
            uint64_t id;
        } cgroup;
        struct {
            bool from_exec, children;
        } follow;
    };
};

#endif
