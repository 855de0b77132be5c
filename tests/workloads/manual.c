/* Stands in for `make`, `./server` and the like in the manual's examples: it does a bit of all. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static void *volatile kept;

static __attribute__((noinline)) void parse(void)
{
    for (int i = 0; i < 100; i++) {
        kept = malloc(64);
        for (volatile int spin = 0; spin < 10000; spin++)
            continue;
        free(kept);
    }
}

/* With an argument, it goes on for a minute, as a process to attach to. */
int main(int argc, char **argv)
{
    (void)argv;
    prctl(PR_SET_NAME, "client");
    for (int round = 0; round < (argc > 1 ? 6000 : 5); round++) {
        char byte;
        int fd = open("/dev/zero", O_RDONLY);
        if (read(fd, &byte, 1) != 1)
            return 1;
        close(fd);
        parse();
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    return 0;
}
