/* names CHILDREN PIDS PREFIX NAME...: a thread per NAME, a thread that renames
 * itself, a fork+exec, then CHILDREN short processes squeezed into PIDS pids.
 * It lowers kernel.pid_max for a moment: run it only in a throwaway guest. */
#include "common.h"

static void live(const char *kind, const char *name)
{
    char got[16] = "", hex[33] = "";
    if (name)
        set_name(name);
    prctl(PR_GET_NAME, got);
    for (int i = 0; got[i]; i++)
        sprintf(hex + 2 * i, "%02x", (unsigned char)got[i]);
    for (int i = 0; i < 3; i++)
        sleep_us(2000);
    TRUTH("%s pid=%d tid=%d comm_hex=%s", kind, getpid(), gettid(), hex);
}

static void *named(void *name)
{
    live("thread", name);
    return NULL;
}

static void *renamed(void *unused)
{
    live("rename", "old-name");
    live("rename", "new-name");
    return unused;
}

static void set_sysctl(const char *path, int v)
{
    int fd = open(path, O_WRONLY);
    CHECK(fd >= 0 && dprintf(fd, "%d", v) > 0 && !close(fd));
}

int main(int argc, char **argv)
{
    pthread_t t[32];
    int n = 0;
    if (argc == 1) {
        live("exec", NULL);
        return 0;
    }
    for (int i = 4; i < argc; i++)
        pthread_create(&t[n++], NULL, named, argv[i]);
    pthread_create(&t[n++], NULL, renamed, NULL);
    while (n)
        pthread_join(t[--n], NULL);
    if (!fork()) {
        live("exec", "before-exec");
        execl("/opt/work/bin/after-exec", "after-exec", NULL);
        _exit(1);
    }
    wait(NULL);
    set_sysctl("/proc/sys/kernel/pid_max", 300 + number(argv[2]));
    set_sysctl("/proc/sys/kernel/ns_last_pid", 299);
    for (int i = 0; i < number(argv[1]); i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d", argv[3], i);
        if (!fork()) {
            live("reuse", name);
            _exit(0);
        }
        wait(NULL);
    }
    set_sysctl("/proc/sys/kernel/pid_max", 32768);
    set_sysctl("/proc/sys/kernel/ns_last_pid", 5000);
}
