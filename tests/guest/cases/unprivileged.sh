# shellcheck shell=dash
# A user may profile their own command; what they may not do names its cure.
set_sysctl perf_event_paranoid 2
unprivileged ptrace collapse -g -e cpu-clock -o stacks -- prof_fp 2 75 25
expect_text 'main;run_outer;run_middle;leaf_heavy' stacks
if unprivileged ptrace collapse -a -e cpu-clock --duration 1s 2>all; then
    fail "a user traced the whole machine"
fi
expect_text perf_event_paranoid all
if unprivileged ptrace sched latency -- true 2>tracepoints; then
    fail "a user traced the scheduler"
fi
expect_text 'sudo|root' tracepoints
set_sysctl perf_event_paranoid 3
if unprivileged ptrace collapse -e cpu-clock -- true 2>forbidden; then
    fail "a user profiled at perf_event_paranoid 3"
fi
expect_text perf_event_paranoid forbidden
