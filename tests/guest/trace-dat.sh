# shellcheck shell=dash
# Makes the trace.dat files of tests/recordings, and trace-cmd's reports on them, in /mnt/recordings.
# To keep them small, trace-cmd is shown few kernel symbols and few systems of events.

tracing=/sys/kernel/tracing out=/mnt/recordings
sysc="sysc 100 7 25 2 20"

hide_the_rest() {
    grep -E ' (__pfx_)?(_stext|_etext|.*getppid|__task_pid_nr_ns|_*rcu_read_(un)?lock|.*schedule.*|.*nanosleep.*|do_syscall_64|entry_SYSCALL.*|load_msg)$' \
        /proc/kallsyms >/few-symbols
    mount --bind /few-symbols /proc/kallsyms
    mkdir /nothing
    for system in "$tracing"/events/*/; do
        case $system in
        */sched/ | */raw_syscalls/ | */ftrace/ | */task/ | */kmem/) ;;
        *) mount --bind /nothing "$system" ;;
        esac
    done
}

# trace FILE ARGUMENT...
trace() {
    local file="$1"
    shift
    trace-cmd record -o "$file" "$@" >"$out/log/$file.log" 2>&1
    trace-cmd report -t -i "$file" >"$out/ref/$file.report.txt"
    cp "$file" "$out"
}

mkdir -p $out/log $out/ref
hide_the_rest
# shellcheck disable=SC2086
{
    trace instances.dat -e raw_syscalls -B second -e raw_syscalls -e sched:sched_switch $sysc
    trace stacks.dat --file-version 6 --compression none -e sched:sched_switch -T -e task:task_rename \
        -e sched:sched_process_exec sh -c "echo hello >$tracing/trace_marker; exec $sysc"
    trace graph.dat -p function_graph -l __do_sys_getppid -l __task_pid_nr_ns -F sysc 5 0 0 1 1
    trace function.dat -p function -l __do_sys_getppid -l __task_pid_nr_ns -F sysc 5 0 0 1 1
}
