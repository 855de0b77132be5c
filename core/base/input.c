#include "base/input.h"

#include "base/clock.h"
#include "base/ending.h"
#include "base/intern.h"
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 20, CANCEL_CHECK_MS = 100, WRITER_PATIENCE_MS = 3000 };

static volatile sig_atomic_t shrank;

static uintptr_t page_start(const void *address)
{
    return (uintptr_t)address & -(uintptr_t)getpagesize();
}

/* Zeros take the place of the missing page; every parser already copes with those. */
static void on_missing_page(int number, siginfo_t *info, void *context)
{
    (void)context;
    shrank = 1;
    if (mmap((void *)page_start(info->si_addr), 1, PROT_READ,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        signal(number, SIG_DFL);
}

bool mapped_file_shrank(void)
{
    return shrank;
}

static bool map_file(struct input *input, uint64_t size, struct error *error)
{
    void *map = mmap(NULL, size, PROT_READ, MAP_PRIVATE, input->fd, 0);
    if (map == MAP_FAILED)
        return fail(error, "cannot map %s: %m", input->name);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_missing_page, .sa_flags = SA_SIGINFO},
              NULL);
    input->map = map;
    input->size = size;
    return true;
}

bool input_open(struct input *input, const char *path, struct error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    *input =
        (struct input){.name = is_stdin ? "standard input" : path, .path = is_stdin ? NULL : path};
    const char *inner = is_stdin ? NULL : intern_format("%s/data", path);
    if (inner && access(inner, F_OK) == 0)
        input->path = path = inner;
    input->fd =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return fail(error, "cannot open %s: %m", input->name);
    if (S_ISDIR(status.st_mode))
        return fail(error, "%s is a directory, not a recording", input->name);
    if (isatty(input->fd))
        return fail_usage(error, "%s is a terminal; pipe a recording in, or name a file with -i",
                          input->name);
    if (S_ISREG(status.st_mode) && status.st_size > 0)
        return map_file(input, (uint64_t)status.st_size, error);
    fcntl(input->fd, F_SETPIPE_SZ, READ_SIZE);
    return true;
}

void input_close(struct input *input)
{
    if (input->map)
        munmap((void *)(uintptr_t)input->map, input->size + input->hidden);
    if (input->fd >= 0)
        close(input->fd);
    free(input->buffer.data);
}

static size_t buffered(const struct input *input)
{
    return input->buffer.length - input->consumed;
}

static bool readable(const struct input *input, int timeout_ms)
{
    return poll(&(struct pollfd){input->fd, POLLIN}, 1, timeout_ms) > 0;
}

/* Ctrl-C has usually reached the writer too, which then has its last records to give. */
static bool stop_waiting(struct input *input)
{
    if (asked_to_end()) {
        input->deadline = input->deadline ?: monotonic_ns() + WRITER_PATIENCE_MS * NS_PER_MS;
        input->abandoned = monotonic_ns() > input->deadline;
    }
    return input->cancelled || input->abandoned;
}

/* False at the end of the stream. */
static bool read_more(struct input *input)
{
    pt_buffer *buffer = &input->buffer;
    if (input->consumed) {
        buffer->length = buffered(input);
        memmove(buffer->data, buffer->data + input->consumed, buffer->length);
        input->consumed = 0;
    }
    while (!stop_waiting(input) && !readable(input, CANCEL_CHECK_MS))
        continue;
    if (input->cancelled || input->abandoned)
        return false;
    ssize_t got = TEMP_FAILURE_RETRY(read(input->fd, pt_reserve(buffer, READ_SIZE), READ_SIZE));
    if (got < 0)
        input->failure = errno;
    else
        buffer->length += (size_t)got;
    return got > 0;
}

struct cursor input_peek(struct input *input, uint64_t size)
{
    if (input->map)
        return input_range(input, input->position, input->size - input->position);
    while (buffered(input) < size && read_more(input))
        continue;
    return (struct cursor){(const uint8_t *)pt_buffer_text(&input->buffer).data + input->consumed,
                           buffered(input)};
}

bool input_skip(struct input *input, uint64_t size)
{
    while (size) {
        size_t step = PT_MIN(input_peek(input, 1).left, size);
        if (!step)
            return false;
        input->position += step;
        input->consumed += input->map ? 0 : step;
        size -= step;
    }
    return true;
}

bool input_would_wait(struct input *input, size_t size)
{
    return !input->map && buffered(input) < size && !readable(input, 0);
}

bool input_make_mapped(struct input *input, struct error *error)
{
    if (input->map)
        return true;
    int spool = open_temporary();
    int failure = spool < 0 ? errno : 0;
    for (struct cursor part; !failure && (part = input_peek(input, 1)).left;) {
        failure = write_fully(spool, part.at, part.left);
        input_skip(input, part.left);
    }
    close(input->fd);
    input->fd = spool;
    if (failure || input->failure)
        return fail(error, "cannot copy %s to a temporary file in %s: %s", input->name,
                    temporary_folder(), strerror(failure ? failure : input->failure));
    uint64_t size = input->position;
    input->position = 0;
    return map_file(input, size, error);
}

struct cursor input_range(const struct input *input, uint64_t offset, uint64_t size)
{
    struct cursor whole = {input->map, input->size};
    if (!cursor_take(&whole, offset))
        return (struct cursor){.overrun = true};
    return cursor_slice(&whole, size);
}

void release_mapped(const void *start, size_t size)
{
    uintptr_t first = page_start(start);
    madvise((void *)first, (uintptr_t)start + size - first, MADV_DONTNEED);
}
