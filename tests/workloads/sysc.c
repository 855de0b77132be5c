/* sysc GETPPID BAD_OPENAT PWRITES SLEEPS SLEEP_MS: exact syscall counts.
 * probe_target(i) is called once per failing openat and returns 2*i. */
#include "common.h"

static NOINLINE int probe_target(int i)
{
    CHECK(openat(AT_FDCWD, "/opt/work/no such file", O_RDONLY) < 0 && errno == ENOENT);
    return 2 * i;
}

int main(int argc, char **argv)
{
    static char buf[123];
    CHECK(argc == 6);
    int fd = open("/dev/null", O_WRONLY);
    for (int i = number(argv[1]); i > 0; i--)
        syscall(SYS_getppid);
    for (int i = 0; i < number(argv[2]); i++)
        probe_target(i);
    for (int i = 0; i < number(argv[3]); i++)
        CHECK(pwrite(fd, buf, sizeof buf, 0) == sizeof buf);
    long long t = now_ns();
    for (int i = 0; i < number(argv[4]); i++)
        sleep_us(number(argv[5]) * 1000L);
    t = now_ns() - t;
    TRUTH("sysc pid=%d getppid=%s openat_enoent=%s pwrite64=%s clock_nanosleep=%s slept_ns=%lld",
          getpid(), argv[1], argv[2], argv[3], argv[4], t);
}
