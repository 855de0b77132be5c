#include "results/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct spool *spool_new(void)
{
    struct spool *spool = pt_alloc(1, sizeof *spool);
    spool->output.fd = open_temporary();
    if (spool->output.fd < 0)
        spool->output.failure = errno;
    return spool;
}

/* Returns zero or an errno. */
static int copy_file(int fd, struct output *to)
{
    for (off_t offset = 0;;) {
        char *end = pt_reserve(&to->buffer, OUTPUT_BLOCK);
        ssize_t got = TEMP_FAILURE_RETRY(pread(fd, end, OUTPUT_BLOCK, offset));
        if (got <= 0)
            return got ? errno : 0;
        offset += got;
        to->buffer.length += (size_t)got;
        output_drain(to);
    }
}

void spool_copy(struct spool *spool, struct output *to)
{
    output_flush(&spool->output);
    int failure = spool->output.failure ? spool->output.failure : copy_file(spool->output.fd, to);
    if (!failure || to->failure)
        return;
    warning("cannot keep rows in a temporary file in %s: %s", temporary_folder(),
            strerror(failure));
    to->failure = failure;
}

void spool_free(struct spool *spool)
{
    if (!spool)
        return;
    if (spool->output.fd >= 0)
        close(spool->output.fd);
    free(spool->output.buffer.data);
    free(spool);
}
