#include "live/bpf/calls.h"

#include "base/library.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef HAVE_LIBBPF
#include <bpf/libbpf_version.h>
#endif

void bpf_close(struct bpf *bpf)
{
    for (size_t i = bpf->descriptors.count; i--;)
        close(bpf->descriptors.items[i]);
    free(bpf->descriptors.items);
    *bpf = (struct bpf){0};
}

#if defined(LIBBPF_MAJOR_VERSION) && LIBBPF_MAJOR_VERSION == 1
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#define LIBBPF(function, ...) CALL(bpf->library, function, __VA_ARGS__)

static const char OWNER[] = "ptrace_count";

bool bpf_open(struct bpf *bpf, struct error *error)
{
    if (!(bpf->library = dlopen("libbpf.so.1", RTLD_LAZY)))
        return fail(error, "libbpf.so.1 is not installed (libbpf1)");
    LIBBPF(libbpf_set_print, NULL);
    return true;
}

static int own(struct bpf *bpf, int result, const char *what, struct error *error)
{
    if (result >= 0)
        return *PT_PUSH(bpf->descriptors) = result;
    error_set(error, STATUS_FAILED, "the kernel refuses to %s: %s", what, strerror(-result));
    return -1;
}

int bpf_new_map(struct bpf *bpf, enum bpf_map_type type, size_t key_size, size_t value_size,
                size_t capacity, struct error *error)
{
    int map = LIBBPF(bpf_map_create, type, OWNER, (uint32_t)key_size, (uint32_t)value_size,
                     (uint32_t)capacity, NULL);
    return own(bpf, map, "make a BPF map", error);
}

/* The kernel lends its tracing helpers only to programs under a licence that suits the GPL. */
int bpf_new_program(struct bpf *bpf, enum bpf_prog_type type, const struct bpf_insn *code,
                    size_t count, struct error *error)
{
    int program = LIBBPF(bpf_prog_load, type, OWNER, "Dual MIT/GPL", code, count, NULL);
    return own(bpf, program, "load a BPF program", error);
}

int bpf_attach_raw(struct bpf *bpf, const char *tracepoint, int program, struct error *error)
{
    return own(bpf, LIBBPF(bpf_raw_tracepoint_open, tracepoint, program), "attach a BPF program",
               error);
}

bool bpf_get(const struct bpf *bpf, int map, const void *key, void *value)
{
    return LIBBPF(bpf_map_lookup_elem, map, key, value) == 0;
}

bool bpf_put(const struct bpf *bpf, int map, const void *key, const void *value)
{
    return LIBBPF(bpf_map_update_elem, map, key, value, BPF_ANY) == 0;
}

void bpf_remove(const struct bpf *bpf, int map, const void *key)
{
    LIBBPF(bpf_map_delete_elem, map, key);
}

bool bpf_read_more(const struct bpf *bpf, int map, struct map_reader *reader, struct error *error)
{
    if (reader->ended)
        return false;
    reader->count = reader->capacity;
    int result = LIBBPF(bpf_map_lookup_batch, map, reader->begun ? &reader->position : NULL,
                        &reader->position, reader->keys, reader->values, &reader->count, NULL);
    reader->begun = true;
    reader->ended = result != 0;
    return !result || result == -ENOENT ||
           fail(error, "cannot read the kernel's counts: %s", strerror(-result));
}

uint64_t bpf_skipped_runs(const struct bpf *bpf, int program)
{
    struct bpf_prog_info info;
    memset(&info, 0, sizeof info);
    uint32_t size = sizeof info;
    LIBBPF(bpf_obj_get_info_by_fd, program, &info, &size);
    return info.recursion_misses;
}

/* Of an array, its last element: older kernels keep the context of software events there. */
static bool find_word(const struct bpf *bpf, const struct btf *types, const struct btf_type *owner,
                      const char *name, int64_t base, int16_t *offset)
{
    for (uint32_t i = 0; i < btf_vlen(owner); i++) {
        const struct btf_member *member = btf_members(owner) + i;
        int64_t start = base + btf_member_bit_offset(owner, i) / 8;
        const struct btf_type *type = LIBBPF(btf__type_by_id, types, member->type);
        if (!member->name_off && btf_is_composite(type) &&
            find_word(bpf, types, type, name, start, offset))
            return true;
        if (strcmp(LIBBPF(btf__name_by_offset, types, member->name_off), name) != 0)
            continue;
        int64_t size = LIBBPF(btf__resolve_size, types, member->type);
        *offset = (int16_t)(start + size - 8);
        return size >= 8 && start + size <= INT16_MAX;
    }
    return false;
}

/*
 * A task begins with its thread_info: TS_COMPAT is in x86's `status`, TIF_32BIT in arm64's `flags`.
 */
static void find_abi_mark(const struct bpf *bpf, const struct btf *types,
                          struct task_layout *layout)
{
#if defined(__x86_64__)
    const char *member = "syscall_work";
    const int16_t distance = 8, bit = 1;
#elif defined(__aarch64__)
    const char *member = "flags";
    const int16_t distance = 0, bit = 22;
#else
    const char *member = "";
    const int16_t distance = 0, bit = 0;
#endif
    int id = LIBBPF(btf__find_by_name_kind, types, "thread_info", BTF_KIND_STRUCT);
    if (id > 0 && find_word(bpf, types, LIBBPF(btf__type_by_id, types, (uint32_t)id), member,
                            distance, &layout->abi_word))
        layout->abi_bit = bit;
}

bool bpf_find_task_layout(const struct bpf *bpf, struct task_layout *layout, struct error *error)
{
    struct btf *types = LIBBPF(btf__parse_raw, "/sys/kernel/btf/vmlinux");
    int id = types ? LIBBPF(btf__find_by_name_kind, types, "task_struct", BTF_KIND_STRUCT) : 0;
    const struct btf_type *task = id > 0 ? LIBBPF(btf__type_by_id, types, (uint32_t)id) : NULL;
    bool found = task && find_word(bpf, types, task, "perf_event_ctxp", 0, &layout->perf_context) &&
                 find_word(bpf, types, task, "group_leader", 0, &layout->group_leader) &&
                 find_word(bpf, types, task, "start_time", 0, &layout->start_time) &&
                 find_word(bpf, types, task, "self_exec_id", 0, &layout->exec_id);
    if (found)
        find_abi_mark(bpf, types, layout);
    LIBBPF(btf__free, types);
    return found || fail(error, "/sys/kernel/btf/vmlinux does not describe the kernel's tasks");
}

#else
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool bpf_open(struct bpf *bpf, struct error *error)
{
    return fail(error, "this ptrace was built without libbpf 1.x (libbpf-dev)");
}

int bpf_new_map(struct bpf *bpf, enum bpf_map_type type, size_t key_size, size_t value_size,
                size_t capacity, struct error *error)
{
    return -1;
}

int bpf_new_program(struct bpf *bpf, enum bpf_prog_type type, const struct bpf_insn *code,
                    size_t count, struct error *error)
{
    return -1;
}

int bpf_attach_raw(struct bpf *bpf, const char *tracepoint, int program, struct error *error)
{
    return -1;
}

bool bpf_get(const struct bpf *bpf, int map, const void *key, void *value)
{
    return false;
}

bool bpf_put(const struct bpf *bpf, int map, const void *key, const void *value)
{
    return false;
}

void bpf_remove(const struct bpf *bpf, int map, const void *key)
{
}

bool bpf_read_more(const struct bpf *bpf, int map, struct map_reader *reader, struct error *error)
{
    return false;
}

uint64_t bpf_skipped_runs(const struct bpf *bpf, int program)
{
    return 0;
}

bool bpf_find_task_layout(const struct bpf *bpf, struct task_layout *layout, struct error *error)
{
    return false;
}
#endif
