/* The kernel's records of tasks, maps, kernel symbols and cgroups. */
#include "event/perf/decode.h"

#include <sys/sysmacros.h>

bool is_sideband(uint32_t type)
{
    return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
           type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_KSYMBOL ||
           type == PERF_RECORD_CGROUP;
}

static const uint8_t *trailer_part(const struct layout *layout, const uint8_t *record,
                                   size_t from_end)
{
    size_t size = record_header(record).size;
    bool present = from_end && size >= (size_t)RECORD_HEADER_SIZE + layout->trailer_size;
    return present ? record + size - from_end : NULL;
}

uint64_t trailer_time(const struct layout *layout, const uint8_t *record, uint64_t otherwise)
{
    const uint8_t *at = trailer_part(layout, record, layout->trailer_time);
    return at && load_u64(at) != UINT64_MAX ? load_u64(at) : otherwise;
}

int32_t trailer_cpu(const struct layout *layout, const uint8_t *record)
{
    const uint8_t *at = trailer_part(layout, record, layout->trailer_cpu);
    return at && load_u32(at) < PT_MAX_CPUS ? (int32_t)load_u32(at) : -1;
}

static void read_task(struct cursor *body, struct sideband *change)
{
    change->pid = (int32_t)cursor_u32(body);
    change->tid = (int32_t)cursor_u32(body);
}

static void read_fork(struct cursor *body, uint16_t misc, struct sideband *change)
{
    change->pid = (int32_t)cursor_u32(body);
    change->fork.parent_pid = (int32_t)cursor_u32(body);
    change->tid = (int32_t)cursor_u32(body);
    change->fork.parent_tid = (int32_t)cursor_u32(body);
    uint64_t time = cursor_u64(body);
    change->time = change->time ? change->time : time;
    change->fork.existing = (misc & PERF_RECORD_MISC_FORK_EXEC) || !change->time;
}

static void read_file_identity(struct cursor *body, uint16_t misc, struct sideband *change)
{
    struct cursor identity = cursor_slice(body, 24);
    if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        pt_build_id *id = &change->map.build_id;
        uint8_t length = cursor_u8(&identity);
        cursor_take(&identity, 3);
        id->length = identity.overrun ? 0 : PT_MIN(length, PT_MAX_BUILD_ID);
        if (id->length)
            memcpy(id->bytes, identity.at, id->length);
    } else {
        uint32_t major = cursor_u32(&identity), minor = cursor_u32(&identity);
        change->map.device = makedev(major, minor);
        change->map.inode = cursor_u64(&identity);
    }
}

static void read_map(struct cursor *body, struct perf_event_header header, struct sideband *change)
{
    unsigned mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    read_task(body, change);
    change->map.start = cursor_u64(body);
    change->map.length = cursor_u64(body);
    change->map.offset = cursor_u64(body);
    change->map.kernel = mode == PERF_RECORD_MISC_KERNEL;
    change->map.executable = !(header.misc & PERF_RECORD_MISC_MMAP_DATA);
    if (header.type == PERF_RECORD_MMAP2) {
        read_file_identity(body, header.misc, change);
        cursor_take(body, 8); /* protection and flags */
    }
    change->name = cursor_text(body, body->left);
}

static void read_kernel_symbol(struct cursor *body, struct sideband *change)
{
    change->symbol.start = cursor_u64(body);
    change->symbol.length = cursor_u32(body);
    cursor_u16(body); /* its kind */
    change->symbol.removed = cursor_u16(body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
    change->name = cursor_text(body, body->left);
}

const char *decode_sideband(const struct layout *layout, const uint8_t *record,
                            struct sideband *change)
{
    struct perf_event_header header = record_header(record);
    struct cursor body = record_body(record);
    memset(change, 0, sizeof *change);
    change->time = trailer_time(layout, record, 0);
    switch (header.type) {
    case PERF_RECORD_COMM:
        change->kind = SIDEBAND_COMM;
        read_task(&body, change);
        change->name = cursor_text(&body, body.left);
        change->comm.exec = header.misc & PERF_RECORD_MISC_COMM_EXEC;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        change->kind = header.type == PERF_RECORD_FORK ? SIDEBAND_FORK : SIDEBAND_EXIT;
        read_fork(&body, header.misc, change);
        break;
    case PERF_RECORD_KSYMBOL:
        change->kind = SIDEBAND_KERNEL_SYMBOL;
        read_kernel_symbol(&body, change);
        break;
    case PERF_RECORD_CGROUP:
        change->kind = SIDEBAND_CGROUP;
        change->cgroup.id = cursor_u64(&body);
        change->name = cursor_text(&body, body.left);
        break;
    default:
        change->kind = SIDEBAND_MAP;
        read_map(&body, header, change);
    }
    return body.overrun ? "a record of a task or a map is too short for its type" : NULL;
}
