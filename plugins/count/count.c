/* `ptrace count`: pt_count() as a command. */
#include <ptrace/plugin.h>

static pt_count_way chosen_way(pt_run *run)
{
    const char *way = pt_option_text(run, "way");
    return strcmp(way, "kernel") == 0 ? PT_COUNT_IN_KERNEL
           : strcmp(way, "ring") == 0 ? PT_COUNT_IN_PTRACE
                                      : PT_COUNT_ANY_WAY;
}

static void start(pt_run *run, void *state)
{
    (void)state;
    int64_t max_keys = pt_option_int(run, "max-keys"), interval = pt_option_int(run, "interval");
    if (pt_option_value(run, "max-keys").kind && (max_keys < 1 || max_keys > PT_COUNT_MAX_KEYS))
        pt_fail_usage(run, "--max-keys takes a number from 1 to %d", PT_COUNT_MAX_KEYS);
    if (pt_option_value(run, "interval").kind && interval < 1000)
        pt_fail_usage(run, "--interval takes a duration of at least 1us, such as 1s");
    pt_count(run, "*", .by = pt_option_text(run, "by"), .sum = pt_option_text(run, "sum"),
             .hist = pt_option_text(run, "hist"), .filter = pt_option_text(run, "filter"),
             .interval = (uint64_t)interval, .way = chosen_way(run),
             .max_keys = (uint32_t)max_keys);
}

PT_PLUGIN(.name = "count", .summary = "Count events by any keys; live, inside the kernel",
          .help = "A key is comm, pid, tid, cpu, cgroup, stack, event, or a field of the event.\n"
                  "args.pid is the field pid, and args[0] an element of the array args. After a\n"
                  "number, .hex, .sym or .syscall says how to show it.",
          .example =
              "ptrace count -e raw_syscalls:sys_enter --by comm,id.syscall -a --duration 5s\n"
              "ptrace count -e kmem:kmalloc --by call_site --sum bytes_alloc -- make\n"
              "ptrace count -e syscalls:sys_exit_read --hist ret --filter 'ret > 0' -p 1234\n"
              "ptrace count -e 'sched:*' --interval 1s -i perf.data",
          .options = PT_OPTIONS(
              {"by", PT_OPTION_TEXT, "what a row stands for (default: event)", "KEY,..."},
              {"sum", PT_OPTION_TEXT, "add up this field too", "FIELD"},
              {"hist", PT_OPTION_TEXT, "a histogram of this field for each row", "FIELD"},
              {"filter", PT_OPTION_TEXT, "only events that pass, as in 'ret < 0'", "EXPR"},
              {"interval", PT_OPTION_DURATION, "report and start afresh this often"},
              {"way", PT_OPTION_TEXT, "live, count in the kernel or from the ring buffer", "WAY",
               "auto", .choices = "auto|kernel|ring"},
              {"max-keys", PT_OPTION_INT, "the kernel's room for distinct keys", "N"}),
          .start = start);
