/* The calls, grouped by their arguments. */
#include "signatures.h"

static const struct {
    const char *arguments, *calls;
} signatures[] = {
    {"", "fork vfork getpid getppid gettid getuid geteuid getgid getegid getuid32 "
         "geteuid32 getgid32 getegid32 getpgrp setsid sync pause sched_yield munlockall "
         "vhangup inotify_init restart_syscall rt_sigreturn sigreturn uprobe uretprobe"},
    {"apap", "renameat"},
    {"apapx", "renameat2 linkat move_mount"},
    {"apiix", "fchownat"},
    {"apm", "mkdirat fchmodat"},
    {"apmx", "mknodat fchmodat2"},
    {"apo", "open_by_handle_at"},
    {"apoM", "openat"},
    {"app", "futimesat"},
    {"apppx", "execveat name_to_handle_at"},
    {"appu", "openat2 readlinkat"},
    {"appx", "newfstatat fstatat64 utimensat"},
    {"apr", "faccessat"},
    {"aprx", "faccessat2"},
    {"apx", "unlinkat open_tree fspick"},
    {"apxpu", "mount_setattr"},
    {"apxxp", "statx"},
    {"cp", "clock_gettime clock_settime clock_getres clock_adjtime clock_gettime64"},
    {"cpp", "timer_create"},
    {"cx", "timerfd_create"},
    {"cxpp", "clock_nanosleep clock_nanosleep_time64"},
    {"dyi", "socket"},
    {"dyip", "socketpair"},
    {"gppu", "rt_sigaction"},
    {"hppu", "rt_sigprocmask"},
    {"i", "close dup exit exit_group fsync fdatasync syncfs fchdir alarm getpgid getsid "
          "setuid setgid setfsuid setfsgid setuid32 setgid32 epoll_create eventfd iopl "
          "pkey_free sched_getscheduler sched_get_priority_max sched_get_priority_min "
          "timer_delete timer_getoverrun nice"},
    {"iL", "ftruncate"},
    {"iLLx", "sync_file_range fadvise64"},
    {"iLu", "readahead"},
    {"ig", "kill tkill"},
    {"igp", "rt_sigqueueinfo"},
    {"igpx", "pidfd_send_signal"},
    {"ii", "dup2 listen shutdown flock setpgid setreuid setregid getpriority ioprio_get "
           "inotify_rm_watch"},
    {"iig", "tgkill"},
    {"iigp", "rt_tgsigqueueinfo"},
    {"iii", "setresuid setresgid setpriority ioprio_set fchown fchown32"},
    {"iiip", "epoll_ctl"},
    {"iiipi", "setsockopt"},
    {"iiipp", "getsockopt"},
    {"iiiuu", "kcmp"},
    {"iiix", "semctl"},
    {"iiixpu", "io_uring_enter"},
    {"iip", "sched_setscheduler msgctl shmctl"},
    {"iipi", "io_uring_register"},
    {"iipp", "prlimit64 ptrace"},
    {"iippi", "fsconfig"},
    {"iipu", "sendfile sendfile64"},
    {"iipx", "landlock_add_rule"},
    {"iipxp", "waitid"},
    {"iiux", "tee"},
    {"iix", "dup3 close_range pidfd_getfd semget"},
    {"ilw", "lseek"},
    {"im", "fchmod"},
    {"inx", "fcntl fcntl64"},
    {"ip", "fstat fstat64 fstatfs getrlimit ugetrlimit setrlimit getrusage getgroups "
           "setgroups getitimer sched_getparam sched_setparam sched_rr_get_interval "
           "timer_gettime timerfd_gettime io_setup fremovexattr socketcall io_uring_setup "
           "mq_notify"},
    {"ipi", "readv writev syslog bpf"},
    {"ipiL", "preadv pwritev"},
    {"ipiLxx", "preadv2 pwritev2"},
    {"ipii", "epoll_wait"},
    {"ipiipu", "epoll_pwait"},
    {"ipippu", "epoll_pwait2"},
    {"ipipux", "splice copy_file_range"},
    {"ipix", "sendmmsg vmsplice sched_getattr"},
    {"ipixp", "recvmmsg"},
    {"ipp", "accept getsockname getpeername setitimer get_robust_list mq_getsetattr"},
    {"ipppp", "select _newselect"},
    {"ippppp", "pselect6"},
    {"ippu", "fgetxattr"},
    {"ippux", "fsetxattr"},
    {"ippx", "accept4 cachestat"},
    {"ipu", "read write getdents getdents64 bind connect flistxattr semop signalfd modify_ldt "
            "set_mempolicy"},
    {"ipuL", "pread64 pwrite64"},
    {"ipuip", "mq_timedsend"},
    {"ipuix", "process_madvise"},
    {"ipulx", "msgrcv"},
    {"ipup", "semtimedop"},
    {"ipupp", "mq_timedreceive"},
    {"ipupux", "process_vm_readv process_vm_writev"},
    {"ipux", "signalfd4 msgsnd"},
    {"ipuxpi", "sendto"},
    {"ipuxpp", "recvfrom"},
    {"ipx", "sendmsg recvmsg shmat sched_setattr inotify_add_watch finit_module waitpid"},
    {"ipxp", "wait4"},
    {"iup", "sched_getaffinity sched_setaffinity"},
    {"iupp", "migrate_pages"},
    {"iupppx", "move_pages"},
    {"iuupw", "_llseek"},
    {"iux", "shmget"},
    {"ix", "eventfd2 pidfd_open setns msgget arch_prctl process_mrelease "
           "landlock_restrict_self"},
    {"ixLL", "fallocate"},
    {"ixi", "membarrier"},
    {"ixp", "seccomp"},
    {"ixpp", "timerfd_settime timer_settime"},
    {"ixx", "ioctl sysfs fsmount"},
    {"ixxxx", "prctl keyctl"},
    {"m", "umask"},
    {"p", "brk chdir chroot rmdir unlink acct pipe uname sysinfo times time adjtimex "
          "set_tid_address set_thread_area get_thread_area shmdt swapoff mq_unlink"},
    {"pL", "truncate"},
    {"pap", "symlinkat"},
    {"pii", "chown lchown poll"},
    {"piiix", "perf_event_open"},
    {"pippu", "ppoll"},
    {"pixpc", "futex_waitv"},
    {"pm", "mkdir chmod creat"},
    {"pmx", "mknod"},
    {"poM", "open"},
    {"pomp", "mq_open"},
    {"pp", "stat lstat stat64 lstat64 statfs rename link symlink nanosleep gettimeofday "
           "settimeofday utime utimes capget capset sigaltstack pivot_root removexattr "
           "lremovexattr"},
    {"ppp", "execve getresuid getresgid getcpu"},
    {"pppi", "request_key"},
    {"pppu", "getxattr lgetxattr rt_sigtimedwait"},
    {"pppui", "add_key"},
    {"pppux", "setxattr lsetxattr"},
    {"pppxp", "mount"},
    {"ppu", "readlink listxattr llistxattr"},
    {"ppupx", "get_mempolicy"},
    {"pr", "access"},
    {"ptippx", "futex futex_time64"},
    {"pu", "munmap mlock munlock getcwd clone3 set_robust_list rt_sigpending rt_sigsuspend "
           "sethostname setdomainname"},
    {"puP", "mprotect"},
    {"puPFiL", "mmap"},
    {"puPFiu", "mmap2"},
    {"puPi", "pkey_mprotect"},
    {"puipux", "mbind"},
    {"pup", "mincore init_module"},
    {"puuxp", "mremap"},
    {"puv", "madvise"},
    {"pux", "getrandom msync mlock2 mseal landlock_create_ruleset"},
    {"puxx", "rseq"},
    {"px", "pipe2 umount2 swapon memfd_create fsopen delete_module"},
    {"uui", "ioperm"},
    {"x", "epoll_create1 inotify_init1 unshare personality mlockall userfaultfd "
          "memfd_secret io_destroy"},
    {"xllpp", "io_getevents"},
    {"xllppp", "io_pgetevents"},
    {"xlp", "io_submit"},
    {"xpip", "quotactl"},
    {"xpp", "io_cancel"},
    {"xpxxx", "clone"},
    {"xx", "fanotify_init pkey_alloc"},
    {"xxxp", "reboot"},
};

static bool is_listed(const char *list, const pt_name *word)
{
    for (const char *at = list; word->length && (at = strstr(at, word->data)); at++)
        if ((at == list || at[-1] == ' ') && (at[word->length] == ' ' || !at[word->length]))
            return true;
    return false;
}

const char *signature_of(const pt_name *call)
{
    for (size_t i = 0; i < PT_COUNT(signatures); i++)
        if (is_listed(signatures[i].calls, call))
            return signatures[i].arguments;
    return NULL;
}

bool returns_address(const pt_name *call)
{
    return is_listed("brk mmap mmap2 mremap shmat map_shadow_stack", call);
}
