/*
 * Each copy has pages of its own, and a map holds many copies, as a process may have only so many.
 */
#include "base/spill.h"

#include "base/output.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAP_SIZE = 64 << 20 };

static size_t whole_pages(size_t size)
{
    return size + -size % (size_t)getpagesize();
}

static bool open_file(struct spill *spill)
{
    spill->fd = open_temporary();
    return spill->opened = spill->fd >= 0;
}

/* It is writable only because MADV_REMOVE asks for that. */
static bool add_map(struct spill *spill, size_t size)
{
    void *map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, spill->fd, (off_t)spill->size);
    if (map == MAP_FAILED)
        return false;
    *PT_PUSH(spill->maps) = (struct mapped_range){map, size};
    spill->room = size;
    return true;
}

const uint8_t *spill_add(struct spill *spill, const void *data, size_t size, struct error *error)
{
    size_t space = whole_pages(size);
    bool ready = (spill->opened || open_file(spill)) &&
                 (space <= spill->room || add_map(spill, PT_MAX(space, MAP_SIZE))) &&
                 lseek(spill->fd, (off_t)spill->size, SEEK_SET) >= 0;
    int failure = ready ? write_fully(spill->fd, data, size) : errno;
    if (failure) {
        error_set(error, STATUS_FAILED,
                  "cannot keep its records in a temporary file in %s: %s; TMPDIR names another "
                  "folder",
                  temporary_folder(), strerror(failure));
        return NULL;
    }
    const struct mapped_range *map = &spill->maps.items[spill->maps.count - 1];
    const uint8_t *copy = map->start + map->size - spill->room;
    spill->size += space;
    spill->room -= space;
    return copy;
}

void spill_drop(const uint8_t *copy, size_t size)
{
    madvise((void *)(uintptr_t)copy, size, MADV_REMOVE);
}

void spill_release(struct spill *spill)
{
    for (size_t i = 0; i < spill->maps.count; i++)
        munmap((void *)(uintptr_t)spill->maps.items[i].start, spill->maps.items[i].size);
    free(spill->maps.items);
    if (spill->opened)
        close(spill->fd);
}
