/* kmem SENT RECEIVED BYTES PAGES: each SysV message is one kmalloc of BYTES+48
 * from load_msg; those not received outlive the process, in a queue for `ipcrm -q`. Then PAGES
 * anonymous pages are touched and unmapped. */
#include "common.h"

#include <sys/msg.h>

int main(int argc, char **argv)
{
    static struct {
        long type;
        char text[4000];
    } m = {1, ""};
    CHECK(argc == 5);
    int sent = number(argv[1]), got = number(argv[2]), bytes = number(argv[3]),
        pages = number(argv[4]);
    int q = msgget(IPC_PRIVATE, 0600);
    for (int i = 0; i < sent; i++)
        CHECK(!msgsnd(q, &m, (size_t)bytes, IPC_NOWAIT));
    for (int i = 0; i < got; i++)
        CHECK(msgrcv(q, &m, (size_t)bytes, 0, IPC_NOWAIT) == bytes);
    size_t size = (size_t)pages * 4096;
    char *p = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(p != MAP_FAILED);
    madvise(p, size, MADV_NOHUGEPAGE);
    for (int i = 0; i < pages; i++)
        p[i * 4096L] = 1;
    munmap(p, size);
    TRUTH("kmem pid=%d allocs=%d freed=%d bytes_req=%d pages=%d queue=%d", getpid(), sent, got,
          bytes + 48, pages, q);
}
