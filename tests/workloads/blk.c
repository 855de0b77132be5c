/* blk WRITES WRITE_BYTES READS READ_BYTES: O_DIRECT on the guest's scratch
 * disk, request i at offset i*128 KiB, one fsync after the writes. */
#include "common.h"

int main(int argc, char **argv)
{
    static char buf[65536] __attribute__((aligned(4096)));
    CHECK(argc == 5);
    int fd = open("/dev/disk-scratch", O_RDWR | O_DIRECT);
    CHECK(fd >= 0);
    memset(buf, 'x', sizeof buf);
    for (int i = 0; i < number(argv[1]); i++)
        CHECK(pwrite(fd, buf, (size_t)number(argv[2]), i * 131072L) == number(argv[2]));
    CHECK(!fsync(fd));
    for (int i = 0; i < number(argv[3]); i++)
        CHECK(pread(fd, buf, (size_t)number(argv[4]), i * 131072L) == number(argv[4]));
    TRUTH("blk pid=%d writes=%s write_bytes=%s fsyncs=1 reads=%s read_bytes=%s", getpid(), argv[1],
          argv[2], argv[3], argv[4]);
}
