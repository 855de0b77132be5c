#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int write_fully(int fd, const void *data, size_t size)
{
    for (const char *at = data; size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, at, size));
        if (written < 0)
            return errno;
        at += written;
        size -= (size_t)written;
    }
    return 0;
}

const char *temporary_folder(void)
{
    const char *folder = secure_getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

/* Not every file system has O_TMPFILE. */
int open_temporary(void)
{
    pt_buffer path = {0};
    pt_put_format(&path, "%s/ptrace.XXXXXX", temporary_folder());
    int fd = mkostemp(path.data, O_CLOEXEC);
    if (fd >= 0)
        unlink(path.data);
    free(path.data);
    return fd;
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* The draft lies beside the file that `path` leads to, so that renaming it is atomic. */
static int open_draft(struct output *output, const struct stat *existing)
{
    output->target = existing ? realpath(output->path, NULL) : strdup(output->path);
    if (!output->target)
        return -1;
    pt_buffer draft = {0};
    pt_put_format(&draft, "%s.XXXXXX", output->target);
    output->draft = draft.data;
    int fd = mkostemp(output->draft, O_CLOEXEC);
    if (fd >= 0)
        fchmod(fd, existing ? existing->st_mode & 0777 : default_mode());
    return fd;
}

static void release(struct output *output)
{
    free(output->buffer.data);
    free(output->target);
    free(output->draft);
    *output = (struct output){.fd = -1};
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    *output = (struct output){.fd = STDOUT_FILENO};
    if (path && strcmp(path, "-") != 0) {
        output->path = path;
        struct stat status;
        bool exists = stat(path, &status) == 0;
        output->fd = exists && !S_ISREG(status.st_mode)
                         ? open(path, O_WRONLY | O_CLOEXEC)
                         : open_draft(output, exists ? &status : NULL);
    }
    if (output->fd < 0) {
        error_set(error, STATUS_FAILED, "cannot write %s: %m", path);
        release(output);
        return false;
    }
    output->is_terminal = isatty(output->fd);
    return true;
}

void output_flush(struct output *output)
{
    if (output->is_terminal && output->buffer.length)
        show_status("");
    if (!output->failure)
        output->failure = write_fully(output->fd, output->buffer.data, output->buffer.length);
    output->buffer.length = 0;
}

bool output_close(struct output *output, bool complete, struct error *error)
{
    output_flush(output);
    int failure = output->failure == EPIPE ? 0 : output->failure;
    if (output->path && close(output->fd) != 0 && !failure)
        failure = errno;
    if (output->draft && complete && !failure && rename(output->draft, output->target) != 0)
        failure = errno;
    if (output->draft && (failure || !complete))
        unlink(output->draft);
    if (failure)
        error_set(error, STATUS_FAILED, "cannot write %s: %s",
                  output->path ? output->path : "to standard output", strerror(failure));
    release(output);
    return !failure;
}
