/*
 * What the linker puts in place of some functions (--wrap), so that the fuzzer places no probe,
 * opens no event, and notices a read past the end of a mapped file.
 */
#include "live/descriptors.h"
#include "live/probes/probe.h"
#include "live/probes/temporary.h"

#include <elf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#define STAND_IN(name) __typeof__(name) stand_in_##name __asm__("__wrap_" #name)
#define REAL(name) __typeof__(name) real_##name __asm__("__real_" #name)

STAND_IN(find_probes);
STAND_IN(remove_orphaned_probes);
STAND_IN(perf_event_open);
STAND_IN(mmap);
STAND_IN(munmap);
REAL(mmap);
REAL(munmap);
const char *stand_in_tracing_folder(void) __asm__("__wrap_tracefs_tracing_dir");
void poison(const void *start, size_t size) __asm__("__asan_poison_memory_region");
void unpoison(const void *start, size_t size) __asm__("__asan_unpoison_memory_region");

bool stand_in_find_probes(struct temporary_probes *probes, struct tracepoints *formats,
                          const char *text, const struct request *request)
{
    (void)probes, (void)formats;
    struct probe probe;
    return parse_probe(text, &probe, request->error) && probe_name(&probe, probe.function) &&
           translate_arguments(&probe, strlen(text) % 2 ? EM_X86_64 : EM_AARCH64, request->error);
}

void stand_in_remove_orphaned_probes(void)
{
}

int stand_in_perf_event_open(struct perf_event_attr *attr, int32_t pid, int32_t cpu, int leader,
                             unsigned long flags)
{
    (void)attr, (void)pid, (void)cpu, (void)leader, (void)flags;
    errno = ENOSYS;
    return -1;
}

const char *stand_in_tracing_folder(void)
{
    return "sys/kernel/tracing";
}

static size_t rest_of_page(size_t size)
{
    return -size % (size_t)getpagesize();
}

void *stand_in_mmap(void *wanted, size_t size, int protection, int flags, int fd, off_t offset)
{
    char *start = real_mmap(wanted, size, protection, flags, fd, offset);
    if (start != MAP_FAILED && fd >= 0)
        poison(start + size, rest_of_page(size));
    return start;
}

int stand_in_munmap(void *start, size_t size)
{
    unpoison(start, size + rest_of_page(size));
    return real_munmap(start, size);
}
