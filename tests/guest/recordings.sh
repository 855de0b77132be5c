# shellcheck shell=dash
# Makes the recordings of tests/recordings, and perf's reports on them, in /mnt/recordings.
# A report may fail, as perf's on killed.data does; a recording may not.

chain="chain 10 50 client frontend backend" spin="spin 6 1 100 spinner" locks="locks 4 20 2000 60 lk"
sysc="sysc 1000 37 250 5 20" kmem="kmem 200 150 600 512" names="sh /opt/work/run-names.sh"
record="perf record -N -o @" switches="-e sched:sched_switch -e sched:sched_waking"
syscalls="-e raw_syscalls:sys_enter -e raw_syscalls:sys_exit"
tracing=/sys/kernel/tracing

# events SYSTEM NAME...
events() {
    local system="$1"
    shift
    printf " -e $system:%s" "$@"
}

# capture FILE COMMAND [STATUS]: "@" in the command stands for the file.
capture() {
    local command="${2%%@*}$1${2#*@}" status=0
    echo "\$ $command" >"log/$1.log"
    sh -c "$command" >>"log/$1.log" 2>&1 || status=$?
    echo "exit $status" >>"log/$1.log"
    [ "$status" = "${3:-0}" ] || fail "$(cat "log/$1.log")"
}

# reference LABEL COMMAND FILE...
reference() {
    local label="$1" command="$2" file
    shift 2
    for file in "$@"; do
        sh -c "${command%%@*}$file${command#*@}" >"ref/$file.$label.txt" 2>"ref/$file.$label.err" || true
    done
}

prepare() {
    mkdir log ref
    set_sysctl kptr_restrict 0
    set_sysctl perf_event_paranoid -1
    set_sysctl msgmnb 4000000
    set_sysctl perf_cpu_time_max_percent 0
    cat /proc/kallsyms >kallsyms
    cat /proc/modules >modules
    cat >/opt/work/run-names.sh <<'NAMES'
exec names 12 4 reuse 'two words' 'semi;colon' co:lon 12345 '<b>&"' café-日本 \
    "$(printf 'bad\377\376utf8')" 'a ==> b:1 [2]' "$(printf 'new\nline')" 'x prev_pid=7' \
    ' lead trail ' a-name-longer-than-15
NAMES
}

capture_scheduler() {
    capture sched-chain.data "perf sched record -N -o @ -- $chain"
    capture sched-wakeup.data "perf sched record -N -o @ -e sched:sched_wakeup -- $chain"
    capture sched-spin.data "perf sched record -N -o @ -- $spin"
    capture sched-names.data "perf sched record -N -o @ -- $names"
    capture offcpu-chain.data "$record -a -g $switches -- $chain"
    capture offcpu-names.data "$record -a -g $switches$(events sched sched_wakeup_new \
        sched_process_fork sched_process_exec sched_process_exit) -e task:task_rename -- $names"
}

capture_subsystems() {
    capture kmem.data "perf kmem --slab --page record -N -o @ -- $kmem"
    capture kmem-stacks.data "$record -g$(events kmem kmalloc kfree kmem_cache_alloc \
        kmem_cache_free mm_page_alloc mm_page_free) -- $kmem"
    capture lock.data "perf lock record -N -o @ -- $locks"
    capture futex.data "$record -g$(events syscalls sys_enter_futex sys_exit_futex) -- $locks"
    capture syscalls-raw.data "$record $syscalls -- $sysc"
    capture syscalls-named.data "$record$(for call in getppid openat pwrite64 clock_nanosleep; do
        events syscalls "sys_enter_$call" "sys_exit_$call"
    done) -- $sysc"
    capture block.data "$record -a -e 'block:block_rq_*' -- blk 64 4096 32 16384"
    capture cpu-fp.data "$record -e cpu-clock -F 997 -g -- prof_fp 10 75 25"
    capture cpu-cxx.data "$record -e cpu-clock -F 499 -g -- prof_cxx 10 75 25"
}

capture_probes() {
    echo 'p:probe/open_entry do_sys_openat2 dfd=%di:s32 path=+0(%si):ustring' >>$tracing/kprobe_events
    echo "r:probe/open_return do_sys_openat2 ret=\$retval:s64" >>$tracing/kprobe_events
    perf probe -q -x /opt/work/bin/sysc -a 'target_entry=probe_target i=%di:s32' \
        -a "target=probe_target%return ret=\$retval:s32"
    cat $tracing/kprobe_events $tracing/uprobe_events >log/probes.log
    capture kprobe.data "$record -g -e 'probe:*' -- $sysc"
    capture uprobe.data "$record -g -e 'probe_sysc:*' -- $sysc"
    : >$tracing/kprobe_events
    : >$tracing/uprobe_events
}

capture_layouts() {
    capture fmt-pipe.data "perf record -N -o - -a -g $switches -- $chain > @"
    capture fmt-pipe-zstd.data "perf record -N -o - -z -a -g $switches -- $chain > @"
    capture fmt-zstd.data "$record -z -a -g $switches -- $chain"
    capture fmt-threads.data "$record --threads -a -g $switches -- $chain"
    capture lost.data "taskset -c 1 $record -m 1 $syscalls -- sh -c 'renice -n -20 -p \$\$; exec sysc 20000 0 0 1 50'"
    capture killed.data "$record -m 4 -a -g $switches -- sh -c '$chain; kill -9 \$PPID'" 137
}

report() {
    reference script "perf script --ns --show-lost-events -i @" ./*.data
    reference latency "perf sched -i @ latency -p" sched-*.data offcpu-chain.data fmt-pipe.data
    reference latency-merged "perf sched -i @ latency" sched-names.data
    reference timehist "perf sched -i @ timehist -s" sched-*.data offcpu-chain.data fmt-[tz]*.data
    reference slab "perf kmem -i @ --slab --caller stat" kmem*.data
    reference page "perf kmem -i @ --page stat" kmem*.data
    reference page-caller "perf kmem -i @ --page --caller stat" kmem*.data
    reference contention "perf lock -i @ contention" lock.data
    reference contention-threads "perf lock -i @ contention -t" lock.data
    reference trace "perf trace -i @ -s" syscalls-*.data lost.data
    reference trace-errno "perf trace -i @ -s --errno-summary" syscalls-raw.data
    reference report "perf report --stdio --no-children -g folded,0,caller,count -n -i @" cpu-*.data
    reference report "perf report --stdio --no-children -n -i @" offcpu-chain.data block.data \
        kprobe.data uprobe.data lost.data
    reference header "perf report --header-only -i @" cpu-fp.data
    reference buildid-list "perf buildid-list -i @" cpu-fp.data
    find ref -type f -size 0 -exec rm {} +
}

prepare
capture_scheduler
capture_subsystems
capture_probes
capture_layouts
report
cp -r . /mnt/recordings
