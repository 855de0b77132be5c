/* The structures of a perf.data file, for its reader and its writer. */
#ifndef PERFDATA_LAYOUT_H
#define PERFDATA_LAYOUT_H

#include <stdint.h>

#define PERFDATA_MAGIC "PERFILE2"

enum { MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16, FEATURE_BITS = 256 };

struct file_section {
    uint64_t offset, size;
};

/* After the data comes one file_section for each feature bit that is set. */
struct file_header {
    char magic[MAGIC_SIZE];
    uint64_t size;
    uint64_t attr_size; /* of an attr and the file_section of its ids */
    struct file_section attrs, data, event_types;
    uint64_t features[FEATURE_BITS / 64];
};

enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID,
    FEATURE_HOSTNAME,
    FEATURE_OS_RELEASE,
    FEATURE_VERSION,
    FEATURE_ARCH,
    FEATURE_CPU_COUNT,
    FEATURE_CPU_DESCRIPTION,
    FEATURE_CPU_ID,
    FEATURE_TOTAL_MEMORY,
    FEATURE_COMMAND_LINE,
    FEATURE_EVENT_DESCRIPTIONS,
    FEATURE_CPU_TOPOLOGY,
    FEATURE_NUMA_TOPOLOGY,
    FEATURE_BRANCH_STACK,
    FEATURE_PMU_MAPPINGS,
    FEATURE_GROUPS,
    FEATURE_AUXTRACE,
    FEATURE_STAT,
    FEATURE_CACHE,
    FEATURE_SAMPLE_TIME,
    FEATURE_MEMORY_TOPOLOGY,
    FEATURE_CLOCK_RESOLUTION,
    FEATURE_DIRECTORY,
    FEATURE_BPF_PROGRAMS,
    FEATURE_BPF_BTF,
    FEATURE_COMPRESSED,
    FEATURE_CPU_PMU_CAPS,
    FEATURE_CLOCK_DATA,
    FEATURE_HYBRID_TOPOLOGY,
    FEATURE_PMU_CAPS,
    FEATURE_SIMPLEPERF_FACTS = 129,
};

/* In a build id record's misc: its length is stored after the id. */
enum { MISC_BUILD_ID_SIZE = 1 << 15 };

enum { EVENT_UPDATE_NAME = 2 };

/*
 * Between the attrs and the data, where perf does not look, ptrace keeps a spare copy of the
 * features: this magic, a u64 version, and for each its u64 number, u64 size and bytes, padded
 * to 8.
 */
#define SPARE_MAGIC "PTRSPARE"
enum { SPARE_VERSION = 1 };

#endif
