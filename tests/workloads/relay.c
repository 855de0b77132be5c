/* relay tcp|futex ROUNDS SLEEP_MS: `client` asks `frontend`, which asks `backend`, which sleeps
 * SLEEP_MS before replying. Like chain, but over loopback TCP or futexes. */
#include "common.h"

#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

/* Carries a signal one way: over a connection, or else in `word`. */
struct channel {
    int word, sender, receiver;
};

static void connect_ends(struct channel *channel)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *name = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    channel->sender = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(listener >= 0 && channel->sender >= 0);
    CHECK(!bind(listener, name, size) && !listen(listener, 1));
    CHECK(!getsockname(listener, name, &size) && !connect(channel->sender, name, size));
    CHECK(!setsockopt(channel->sender, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on));
    channel->receiver = accept(listener, NULL, NULL);
    CHECK(channel->receiver >= 0 && !close(listener));
}

static NOINLINE void post(struct channel *channel)
{
    if (channel->sender) {
        CHECK(write(channel->sender, "x", 1) == 1);
        return;
    }
    __atomic_store_n(&channel->word, 1, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &channel->word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static NOINLINE void take(struct channel *channel)
{
    char byte;
    if (channel->receiver)
        CHECK(read(channel->receiver, &byte, 1) == 1);
    while (!channel->receiver && !__atomic_exchange_n(&channel->word, 0, __ATOMIC_SEQ_CST))
        syscall(SYS_futex, &channel->word, FUTEX_WAIT, 0, NULL, NULL, 0);
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"client", "frontend", "backend"};
    CHECK(argc == 4);
    struct channel *requests =
        mmap(NULL, 4 * sizeof *requests, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(requests != MAP_FAILED);
    struct channel *replies = requests + 2;
    for (int i = 0; i < 4 && strcmp(argv[1], "tcp") == 0; i++)
        connect_ends(&requests[i]);
    int me = !fork() ? 1 : !fork() ? 2 : 0;
    long long waited = 0;
    set_name(names[me]);
    for (int round = number(argv[2]); round > 0; round--) {
        if (me)
            take(&requests[me - 1]);
        long long start = now_ns();
        if (me == 2) {
            sleep_us(number(argv[3]) * 1000L);
        } else {
            post(&requests[me]);
            take(&replies[me]);
        }
        waited += now_ns() - start;
        if (me)
            post(&replies[me - 1]);
    }
    while (wait(NULL) > 0)
        ;
    TRUTH("relay name=%s pid=%d waited_ns=%lld", names[me], getpid(), waited);
}
