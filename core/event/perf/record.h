/* perf's records: the kernel's, with those newer than our headers, and the perf tool's own. */
#ifndef EVENT_PERF_RECORD_H
#define EVENT_PERF_RECORD_H

#include "base/cursor.h"

#include <linux/perf_event.h>

enum {
    RECORD_DEFERRED_CALLCHAIN = 22,
    RECORD_FIRST_OF_TOOL = 64,
    RECORD_ATTR = 64,
    RECORD_EVENT_TYPE = 65,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_ID_INDEX = 69,
    RECORD_AUXTRACE = 71,
    RECORD_THREAD_MAP = 73,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_FINISHED_INIT = 82,
    RECORD_COMPRESSED2 = 83,
    RECORD_SIMPLEPERF_PIECE = 0x8004,
    RECORD_SIMPLEPERF_LAST_PIECE = 0x8005,
    RECORD_SIMPLEPERF_EVENT_IDS = 0x8006,
    RECORD_SIMPLEPERF_TRACING_DATA = 0x8009,
    RECORD_LAST_PLAUSIBLE = 0xffff,
};

enum {
    RECORD_HEADER_SIZE = sizeof(struct perf_event_header),
    MISC_LOST_BY_BPF_FILTER = 1 << 15,
    BRANCH_SAMPLE_COUNTERS = 1 << 19,
    REGS_ABI_SIMD = 4,
    READ_FORMAT_LOST = 1 << 4,
};

static inline struct perf_event_header record_header(const uint8_t *record)
{
    struct perf_event_header header;
    memcpy(&header, record, sizeof header);
    return header;
}

/* What follows the header of a record whose size has been checked. */
static inline struct cursor record_body(const uint8_t *record)
{
    size_t size = PT_MAX(record_header(record).size, RECORD_HEADER_SIZE);
    return (struct cursor){record + RECORD_HEADER_SIZE, size - RECORD_HEADER_SIZE};
}

/* In a reading of counters: the words of time that it has once, and those of each counter. */
static inline uint64_t counter_time_words(uint64_t read_format)
{
    return (uint64_t)__builtin_popcountll(
        read_format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

static inline uint64_t counter_words(uint64_t read_format)
{
    return 1 + (uint64_t)__builtin_popcountll(read_format & (PERF_FORMAT_ID | READ_FORMAT_LOST));
}

/* Whether it bears on how the records after it are read, so that a reader must look at it. */
static inline bool record_is_control(uint32_t type)
{
    switch (type) {
    case RECORD_ATTR:
    case RECORD_EVENT_TYPE:
    case RECORD_TRACING_DATA:
    case RECORD_BUILD_ID:
    case RECORD_ID_INDEX:
    case RECORD_AUXTRACE:
    case RECORD_THREAD_MAP:
    case RECORD_EVENT_UPDATE:
    case RECORD_FEATURE:
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED2:
    case RECORD_SIMPLEPERF_PIECE:
    case RECORD_SIMPLEPERF_LAST_PIECE:
    case RECORD_SIMPLEPERF_EVENT_IDS:
    case RECORD_SIMPLEPERF_TRACING_DATA:
        return true;
    default:
        return false;
    }
}

/* Why the header cannot be a record's, or NULL. */
static inline const char *record_header_fault(struct perf_event_header header)
{
    if (header.size < RECORD_HEADER_SIZE)
        return "a record is shorter than its own header";
    if (header.type == 0 || header.type > RECORD_LAST_PLAUSIBLE)
        return "a record has an impossible type";
    return NULL;
}

#endif
