/* The copy is a memfd, so whatever reads the file by its path can read the copy too. */
#include "base/file_copy.h"

#include "base/read_ahead.h"

#include <ptrace/base.h>

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct file_copy {
    const char *original;
    char path[32];
    int memory;
    pthread_t thread;
    bool running, whole;
    atomic_bool abandoned;
};

static void *copy_all(void *argument)
{
    struct file_copy *copy = argument;
    int from = open(copy->original, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return NULL;
    char chunk[16 << 10];
    ssize_t size;
    do
        size = read(from, chunk, sizeof chunk);
    while (size > 0 && write(copy->memory, chunk, (size_t)size) == size && !copy->abandoned);
    copy->whole = size == 0;
    close(from);
    return NULL;
}

struct file_copy *file_copy_start(const char *path)
{
    struct file_copy *copy = pt_alloc(1, sizeof *copy);
    copy->original = path;
    copy->memory = memfd_create("copy", MFD_CLOEXEC);
    (void)snprintf(copy->path, sizeof copy->path, "/proc/self/fd/%d", copy->memory);
    copy->running = copy->memory >= 0 && start_worker(&copy->thread, copy_all, copy);
    if (copy->running)
        return copy;
    file_copy_free(copy);
    return NULL;
}

const char *file_copy_wait(struct file_copy *copy)
{
    if (!copy)
        return NULL;
    if (copy->running)
        pthread_join(copy->thread, NULL);
    copy->running = false;
    return copy->whole ? copy->path : NULL;
}

void file_copy_free(struct file_copy *copy)
{
    if (!copy)
        return;
    copy->abandoned = true;
    file_copy_wait(copy);
    if (copy->memory >= 0)
        close(copy->memory);
    free(copy);
}
