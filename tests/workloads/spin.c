/* spin N CPU MS PREFIX: N processes pinned to one CPU each burn MS of CPU time,
 * then print the kernel's own account of them (/proc/self/schedstat). */
#include "common.h"

static NOINLINE void burn(int ms)
{
    while (cpu_ns() < ms * 1000000LL)
        for (volatile int i = 0; i < 200000; i++)
            ;
}

int main(int argc, char **argv)
{
    CHECK(argc == 5);
    pin(number(argv[2]));
    for (int i = 0; i < number(argv[1]); i++) {
        if (fork())
            continue;
        char name[32];
        long long run, delay, slices;
        snprintf(name, sizeof name, "%s%d", argv[4], i);
        set_name(name);
        burn(number(argv[3]));
        FILE *f = fopen("/proc/self/schedstat", "r");
        CHECK(f && fscanf(f, "%lld %lld %lld", &run, &delay, &slices) == 3);
        TRUTH("spin name=%s pid=%d run_ns=%lld runq_delay_ns=%lld slices=%lld", name, getpid(), run,
              delay, slices);
        _exit(0);
    }
    while (wait(NULL) > 0)
        ;
}
