/* chores JOB [FILE]: one small job with exact counts, for the bundled scripts. */
#include "common.h"

#include <arpa/inet.h>
#include <malloc.h>
#include <net/if.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/ioctl.h>

enum { PAGE = 4096 };

/* Each level sleeps on the way down. With `escape`, the last jumps out of them all. */
static NOINLINE void descend(int levels, long sleep, jmp_buf *escape) // NOLINT(misc-no-recursion)
{
    if (sleep)
        sleep_us(sleep);
    if (levels > 1)
        descend(levels - 1, sleep, escape);
    else if (escape)
        longjmp(*escape, 1);
}

/* Three calls that never return, and then five nested ones of at least 2, 4, ... 10 ms. */
static void recurse(void)
{
    jmp_buf escape;
    if (!setjmp(escape))
        descend(3, 0, &escape);
    descend(5, 2000, NULL);
}

/* Leaks 10 x 1000 + 21 + 5000 + 640 + 768 + 300 bytes in 15 blocks, and one of posix_memalign. */
static NOINLINE void leak(void)
{
    static void *volatile kept[16];
    volatile size_t too_much = (size_t)1 << 60;
    for (int i = 0; i < 10; i++) {
        kept[i] = malloc(1000);
        kept[10] = malloc(77);
        free(kept[10]);
    }
    kept[10] = calloc(3, 7);
    kept[11] = malloc(10);
    kept[11] = realloc(kept[11], 5000);
    kept[12] = aligned_alloc(64, 640);
    kept[13] = memalign(256, 768);
    kept[14] = malloc(300);
    CHECK(!realloc(kept[14], too_much));
    CHECK(posix_memalign((void **)(uintptr_t)&kept[15], 128, 999) == 0);
}

static void send_signals(void)
{
    CHECK(signal(SIGUSR1, SIG_IGN) != SIG_ERR);
    CHECK(kill(getpid(), SIGUSR1) == 0 && tgkill(getpid(), gettid(), 0) == 0);
    CHECK(kill(-0x7ffffff0, 0) < 0);
}

static NOINLINE void touch_pages(void)
{
    char *area = mmap(NULL, 300L * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(area != MAP_FAILED);
    madvise(area, 300L * PAGE, MADV_NOHUGEPAGE);
    for (long i = 0; i < 300; i++)
        area[i * PAGE] = 1;
}

/* Reads the first 50 pages one by one, from the disk and then twice from the cache. */
static void read_thrice(const char *path)
{
    char page[PAGE];
    int fd = open(path, O_RDONLY);
    CHECK(fd >= 0 && fsync(fd) == 0);
    CHECK(!posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) &&
          !posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM));
    set_name("reader");
    for (long i = 0; i < 150; i++)
        CHECK(pread(fd, page, PAGE, i % 50 * PAGE) == PAGE);
    set_name("chores");
}

/* In a network namespace of its own, a full backlog drops a SYN, which is resent after a second. */
static void overflow_backlog(void)
{
    CHECK(unshare(CLONE_NEWNET) == 0);
    int server = socket(AF_INET, SOCK_STREAM, 0);
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    struct sockaddr_in address = {AF_INET, htons(4567), {htonl(INADDR_LOOPBACK)}, {0}};
    CHECK(ioctl(server, SIOCSIFFLAGS, &loopback) == 0);
    CHECK(bind(server, (struct sockaddr *)&address, sizeof address) == 0 && listen(server, 0) == 0);
    int first = socket(AF_INET, SOCK_STREAM, 0);
    int second = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    CHECK(connect(first, (struct sockaddr *)&address, sizeof address) == 0);
    CHECK(connect(second, (struct sockaddr *)&address, sizeof address) < 0);
    socklen_t size = sizeof address;
    CHECK(getsockname(second, (struct sockaddr *)&address, &size) == 0);
    TRUTH("retransmit port=%d", ntohs(address.sin_port));
    sleep_us(1400000);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    if (strcmp(argv[1], "recurse") == 0)
        recurse();
    else if (strcmp(argv[1], "deep") == 0)
        descend(80, 500, NULL);
    else if (strcmp(argv[1], "leak") == 0)
        leak();
    else if (strcmp(argv[1], "signal") == 0)
        send_signals();
    else if (strcmp(argv[1], "fault") == 0)
        touch_pages();
    else if (strcmp(argv[1], "read") == 0)
        read_thrice(argv[2]);
    else if (strcmp(argv[1], "retransmit") == 0)
        overflow_backlog();
    TRUTH("chores pid=%d", getpid());
}
