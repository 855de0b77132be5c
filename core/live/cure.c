#include "live/cure.h"

#include "base/file.h"
#include "base/intern.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t status_field(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line ? strtoull(line + strlen(label), NULL, 16) : 0;
}

struct privileges read_privileges(void)
{
    struct privileges found = {0};
    found.has_perf_events = read_file_int(&found.paranoid, "/proc/sys/kernel/perf_event_paranoid");
    pt_buffer status = {0};
    put_file(&status, "/proc/self/status");
    /* Only the first user namespace maps every id. */
    const char *ids = read_file_line("/proc/self/uid_map");
    if (!ids || strstr(ids, " 4294967295"))
        found.capabilities = status_field(pt_buffer_string(&status), "\nCapEff:");
    found.seccomp = status_field(pt_buffer_string(&status), "\nSeccomp:") != 0;
    free(status.data);
    struct rlimit limit;
    found.descriptor_limit = getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_max : 0;
    found.mlock_limit = getrlimit(RLIMIT_MEMLOCK, &limit) == 0 ? limit.rlim_cur : 0;
    return found;
}

/* The highest perf_event_paranoid that allows it. */
static int level_needed(const struct perf_event_attr *attr, enum scope scope)
{
    if (attr->type == PERF_TYPE_TRACEPOINT && (attr->sample_type & PERF_SAMPLE_RAW))
        return -1;
    if (scope == SCOPE_CPU)
        return 0;
    return attr->exclude_kernel ? 2 : 1;
}

static const char *cure_for_refusal(const struct privileges *privileges,
                                    const struct perf_event_attr *attr, enum scope scope)
{
    static const char *const subjects[] = {"reading tracepoints", "watching every task",
                                           "watching the kernel", "watching your own commands"};
    bool capable = has_capability(privileges, CAPABILITY_PERFMON) ||
                   has_capability(privileges, CAPABILITY_SYS_ADMIN);
    int level = level_needed(attr, scope);
    if (!capable && scope == SCOPE_FOREIGN_TASK)
        return "the task is another user's, or a privileged one; run ptrace with sudo";
    if (!capable && privileges->paranoid > level)
        return intern_format("kernel.perf_event_paranoid is %" PRId64 ", and %s needs %d or less; "
                             "run ptrace with sudo or CAP_PERFMON, or "
                             "`sudo sysctl kernel.perf_event_paranoid=%d`",
                             privileges->paranoid, subjects[level + 1], level, level);
    if (privileges->seccomp)
        return "a seccomp filter, as containers have, may forbid perf_event_open; start the "
               "container with `--cap-add PERFMON`, or with a profile that allows the call";
    if (!has_capability(privileges, CAPABILITY_SYS_ADMIN))
        return "this needs CAP_SYS_ADMIN, or a security module forbids it; run ptrace with sudo";
    return "the kernel forbids it even to root; look for lockdown or a security module in `dmesg`";
}

static bool needs_pmu(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
           attr->type == PERF_TYPE_RAW;
}

static const char *cure_for_unsupported(int number, const struct perf_event_attr *attr)
{
    if (number == EOPNOTSUPP && attr->precise_ip)
        return "the PMU cannot sample it so precisely; leave out the modifier p";
    if (number == EOPNOTSUPP && attr->sample_period)
        return "the PMU cannot sample it; count it with `ptrace stat`, or sample -e cpu-clock";
    if (needs_pmu(attr))
        return "this machine has no hardware counter (PMU) for it, and virtual machines often "
               "have none; use -e cpu-clock, or give the virtual machine a PMU";
    return "this kernel does not support it; `ptrace list` shows what it has";
}

const char *cure_for_open(const struct privileges *privileges, int number,
                          const struct perf_event_attr *attr, enum scope scope)
{
    switch (number) {
    case EACCES:
    case EPERM:
        return cure_for_refusal(privileges, attr, scope);
    case ENOSYS:
        return privileges->has_perf_events
                   ? "a sandbox hides perf_event_open; run ptrace outside it"
                   : "this kernel has no perf events; boot one built with CONFIG_PERF_EVENTS";
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return cure_for_unsupported(number, attr);
    case EMFILE:
        return intern_format("each event takes a descriptor for each CPU or thread, and the limit "
                             "is %" PRIu64 "; name fewer, or raise `ulimit -Hn` as root",
                             privileges->descriptor_limit);
    case E2BIG:
        return "its group is too large, or it needs a newer kernel; split the group, or leave out "
               "its terms";
    case EBUSY:
        return "another program has the PMU to itself; stop that profiler, or use -e cpu-clock";
    case ENOSPC:
        return "no counter or breakpoint register is free; name fewer such events";
    case EINVAL:
        return "the kernel rejects its settings; check its modifiers, terms and group, and give "
               "-a for a PMU that counts only whole CPUs";
    default:
        return intern_format("%s; `ptrace doctor` shows what works here", strerror(number));
    }
}

const char *cure_for_map(const struct privileges *privileges, int number)
{
    if (number != EPERM)
        return intern_format("%s; choose a smaller -m", strerror(number));
    return intern_format("that is more locked memory than kernel.perf_event_mlock_kb and `ulimit "
                         "-l` (%" PRIu64 " KiB) allow; choose a smaller -m, raise either limit, or "
                         "run ptrace with sudo or CAP_IPC_LOCK",
                         privileges->mlock_limit >> 10);
}

bool means_unsupported(int number, const struct live_event *event)
{
    /* x86 answers EINVAL for a cache event that makes no sense on the CPU. */
    return !event->tracepoint &&
           (number == ENOENT || number == EOPNOTSUPP || number == ENODEV || number == ENXIO ||
            (number == EINVAL && event->attr.type == PERF_TYPE_HW_CACHE));
}

/* The files of a task that may not be inspected belong to root, whoever runs it. */
static enum scope scope_of(int32_t tid)
{
    struct stat task;
    if (tid == -1)
        return SCOPE_CPU;
    return stat(intern_format("/proc/%d/status", tid), &task) == 0 && task.st_uid != getuid()
               ? SCOPE_FOREIGN_TASK
               : SCOPE_OWN_TASK;
}

void explain_open_failure(struct error *error, int number, const struct live_event *event,
                          int32_t tid)
{
    struct privileges privileges = read_privileges();
    enum scope scope = scope_of(tid);
    const char *where = scope == SCOPE_FOREIGN_TASK ? intern_format(" for task %d", tid) : "";
    error_set(error, STATUS_FAILED, "cannot open %s%s: %s", event->name,
              scope == SCOPE_CPU ? " for every task" : where,
              cure_for_open(&privileges, number, &event->attr, scope));
}

void explain_map_failure(struct error *error, int number, size_t bytes, size_t cpus)
{
    struct privileges privileges = read_privileges();
    error_set(error, STATUS_FAILED, "cannot map %zu buffers of %zu KiB: %s", cpus, bytes >> 10,
              cure_for_map(&privileges, number));
}
