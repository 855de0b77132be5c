/*
 * The doctor command: tries what tracing needs, and changes nothing. A check gives a cure, or NULL.
 */
#include "base/file.h"
#include "base/intern.h"
#include "cli/command.h"
#include "cli/features.h"
#include "cli/help.h"
#include "event/local.h"
#include "live/cure.h"
#include "live/descriptors.h"
#include "live/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RING_BYTES = 1 << 20, ENOUGH_DESCRIPTORS = 4096, SYMBOLS_TO_READ = 4096 };

static const pt_plugin ABOUT = {
    .name = "doctor",
    .summary = "Check what this user can trace here, and how to allow the rest",
    .help = "It changes nothing. The status is 1 if not even your own commands can be profiled.",
    .example = "ptrace doctor",
    .options = PT_OPTIONS({"help", PT_OPTION_FLAG, "show this help", .letter = 'h'}),
};

struct checkup {
    struct privileges privileges;
    pt_buffer text;
};

static bool put_check(struct checkup *checkup, const char *name, const char *cure)
{
    pt_put_format(&checkup->text, "  %-4s%s\n", cure ? "no" : "ok", name);
    if (cure)
        pt_put_format(&checkup->text, "        %s\n", cure);
    return !cure;
}

static const char *try_event(const struct checkup *checkup, struct perf_event_attr attr,
                             enum scope scope, size_t ring_bytes)
{
    attr.disabled = 1;
    attr.sample_period = 1000000;
    int fd = scope == SCOPE_CPU ? perf_event_open(&attr, -1, sched_getcpu(), -1, 0)
                                : perf_event_open(&attr, 0, -1, -1, 0);
    if (fd < 0)
        return cure_for_open(&checkup->privileges, errno, &attr, scope);
    struct ring ring = {0};
    const char *cure = ring_bytes && !ring_map(&ring, fd, ring_bytes)
                           ? cure_for_map(&checkup->privileges, errno)
                           : NULL;
    ring_unmap(&ring);
    close(fd);
    return cure;
}

/* Looking for tracefs would mount it, so it is looked for only where it is mounted. */
static const char *find_tracefs(struct error *error)
{
    pt_buffer mounts = {0};
    put_file(&mounts, "/proc/self/mounts");
    bool mounted = strstr(pt_buffer_string(&mounts), " tracefs ");
    free(mounts.data);
    if (!mounted)
        error_set(error, STATUS_FAILED,
                  "tracefs is not mounted; ptrace mounts it when it needs a tracepoint and runs "
                  "with sudo");
    return mounted ? local_tracing_folder(error) : NULL;
}

static const char *try_tracepoint(const struct checkup *checkup, const char *folder)
{
    int64_t id;
    if (!read_file_int(&id, "%s/events/sched/sched_switch/id", folder))
        return intern_format("cannot read the events in %s: %m; run ptrace with sudo", folder);
    struct perf_event_attr attr = {PERF_TYPE_TRACEPOINT, .config = (uint64_t)id,
                                   .sample_type = PERF_SAMPLE_RAW};
    return try_event(checkup, attr, SCOPE_CPU, 0);
}

static const char *try_probes(const char *folder, const char *file, const char *option)
{
    int fd = open(intern_format("%s/%s", folder, file), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd >= 0) {
        close(fd);
        return NULL;
    }
    return errno == ENOENT ? intern_format("this kernel lacks them; boot one built with %s", option)
                           : intern_format("cannot write %s/%s: %m; run ptrace with sudo, on a "
                                           "kernel that is not locked down",
                                           folder, file);
}

static void check_tracefs(struct checkup *checkup)
{
    struct error error = {0};
    const char *folder = find_tracefs(&error), *lacking = "they need tracefs";
    put_check(checkup, "tracefs", folder ? NULL : error.message);
    put_check(checkup, "tracepoints", folder ? try_tracepoint(checkup, folder) : lacking);
    put_check(checkup, "kprobes",
              folder ? try_probes(folder, "kprobe_events", "CONFIG_KPROBE_EVENTS") : lacking);
    put_check(checkup, "uprobes",
              folder ? try_probes(folder, "uprobe_events", "CONFIG_UPROBE_EVENTS") : lacking);
}

/* Hidden addresses read as zero; so do the first few real ones, of per-CPU variables. */
static const char *try_kernel_symbols(void)
{
    FILE *symbols = fopen("/proc/kallsyms", "re");
    if (!symbols)
        return intern_format("cannot read /proc/kallsyms: %m; give --vmlinux FILE");
    char line[1024];
    bool shown = false;
    for (int i = 0; !shown && i < SYMBOLS_TO_READ && fgets(line, sizeof line, symbols); i++)
        shown = strtoull(line, NULL, 16) != 0;
    fclose(symbols);
    return shown ? NULL
                 : "/proc/kallsyms hides its addresses; run ptrace with sudo or CAP_SYSLOG and "
                   "kernel.kptr_restrict at most 1, or `sudo sysctl kernel.kptr_restrict=0 "
                   "kernel.perf_event_paranoid=1`";
}

static void put_settings(struct checkup *checkup)
{
    static const char *const sysctls[] = {"perf_event_paranoid", "kptr_restrict",
                                          "perf_event_mlock_kb", "perf_event_max_sample_rate"};
    static const char *const capabilities[] = {[CAPABILITY_IPC_LOCK] = "CAP_IPC_LOCK",
                                               [CAPABILITY_SYS_ADMIN] = "CAP_SYS_ADMIN",
                                               [CAPABILITY_SYSLOG] = "CAP_SYSLOG",
                                               [CAPABILITY_PERFMON] = "CAP_PERFMON"};
    const struct privileges *privileges = &checkup->privileges;
    pt_buffer *out = &checkup->text;
    pt_put_format(out, "Settings, for uid %u:\n", geteuid());
    for (size_t i = 0; i < PT_COUNT(sysctls); i++)
        pt_put_format(out, "  kernel.%-28s%s\n", sysctls[i],
                      read_file_line("/proc/sys/kernel/%s", sysctls[i]) ?: "unknown");
    for (unsigned i = 0; i < PT_COUNT(capabilities); i++)
        if (capabilities[i])
            pt_put_format(out, "  %-35s%s\n", capabilities[i],
                          has_capability(privileges, i) ? "yes" : "no");
    pt_put_format(out, "  %-35s%s\n  %-35s%s\n  %-35s%" PRIu64 "\n", "seccomp filter",
                  privileges->seccomp ? "yes" : "no", "mlock limit (ulimit -l)",
                  privileges->mlock_limit == RLIM_INFINITY
                      ? "unlimited"
                      : intern_format("%" PRIu64 " KiB", privileges->mlock_limit >> 10),
                  "descriptor limit (ulimit -Hn)", privileges->descriptor_limit);
}

static bool check_events(struct checkup *checkup)
{
    const struct perf_event_attr clock = {PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK};
    struct perf_event_attr user = clock, cycles = {PERF_TYPE_HARDWARE};
    user.exclude_kernel = user.exclude_hv = cycles.exclude_kernel = cycles.exclude_hv = 1;
    bool works = put_check(checkup, "counting and profiling your own commands",
                           try_event(checkup, user, SCOPE_OWN_TASK, 0));
    put_check(checkup, "their time in the kernel", try_event(checkup, clock, SCOPE_OWN_TASK, 0));
    put_check(checkup, "every task (-a)", try_event(checkup, user, SCOPE_CPU, 0));
    put_check(checkup, "hardware counters (PMU)", try_event(checkup, cycles, SCOPE_OWN_TASK, 0));
    put_check(checkup, "a buffer of 1 MiB, within the mlock limit",
              try_event(checkup, user, SCOPE_OWN_TASK, RING_BYTES));
    put_check(checkup, "descriptors for hundreds of events",
              checkup->privileges.descriptor_limit >= ENOUGH_DESCRIPTORS
                  ? NULL
                  : cure_for_open(&checkup->privileges, EMFILE, &user, SCOPE_CPU));
    return works;
}

static void check_libraries(struct checkup *checkup)
{
    bool has_all = true;
    for (const struct feature *feature = FEATURES; feature->library; feature++)
        if (!feature->built_in)
            has_all =
                put_check(checkup, feature->purpose,
                          intern_format("install %s, and build ptrace again", feature->package));
    if (has_all)
        put_check(checkup, "every optional library is built in", NULL);
}

static int doctor_main(char **words, struct error *error)
{
    struct checkup checkup = {read_privileges()};
    bool works = true;
    if (*words && !find_option(ABOUT.options, **words == '-' && (*words)[1] ? *words : "--")) {
        error_set(error, STATUS_USAGE, "doctor takes no '%s'; see `ptrace doctor --help`", *words);
    } else if (*words) {
        put_description(&checkup.text, ABOUT.name, "", &ABOUT);
    } else {
        put_settings(&checkup);
        pt_put_string(&checkup.text, "\nWhat works:\n");
        works = check_events(&checkup);
        check_tracefs(&checkup);
        put_check(&checkup, "kernel symbols", try_kernel_symbols());
        check_libraries(&checkup);
    }
    print_help(&checkup.text);
    return works ? STATUS_OK : STATUS_FAILED;
}

const struct command DOCTOR_COMMAND = {&ABOUT, doctor_main};
