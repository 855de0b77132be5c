/* chain ROUNDS SLEEP_MS NAME...: one process per name. Each asks the next over
 * a pipe and blocks for the reply; the last sleeps SLEEP_MS before replying. */
#include "common.h"

static char byte;

static NOINLINE void wait_for_request(int fd)
{
    CHECK(read(fd, &byte, 1) == 1);
}

static NOINLINE void wait_for_reply(int fd)
{
    CHECK(read(fd, &byte, 1) == 1);
}

static NOINLINE void send_byte(int fd)
{
    CHECK(write(fd, &byte, 1) == 1);
}

static NOINLINE void slow_work(int ms)
{
    sleep_us(ms * 1000L);
}

int main(int argc, char **argv)
{
    int rounds = number(argv[1]), ms = number(argv[2]), n = argc - 3, me = 0;
    int req[8][2], rep[8][2], ready[2];
    long long waited = 0;
    CHECK(n >= 2 && n <= 8 && !pipe(ready));
    for (int i = 1; i < n; i++)
        CHECK(!pipe(req[i]) && !pipe(rep[i]));
    for (int i = 1; i < n && !me; i++)
        if (!fork())
            me = i;
    set_name(argv[3 + me]);
    if (me)
        send_byte(ready[1]);
    else
        for (int i = 1; i < n; i++)
            CHECK(read(ready[0], &byte, 1) == 1);
    for (int r = 0; r < rounds; r++) {
        if (me)
            wait_for_request(req[me][0]);
        long long t = now_ns();
        if (me == n - 1) {
            slow_work(ms);
        } else {
            send_byte(req[me + 1][1]);
            wait_for_reply(rep[me + 1][0]);
        }
        waited += now_ns() - t;
        if (me)
            send_byte(rep[me][1]);
    }
    while (wait(NULL) > 0)
        ;
    TRUTH("chain name=%s pid=%d rounds=%d waited_ns=%lld", argv[3 + me], getpid(), rounds, waited);
}
