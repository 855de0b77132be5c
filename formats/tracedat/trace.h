/* An open trace.dat, and the steps of reading one. */
#ifndef TRACEDAT_TRACE_H
#define TRACEDAT_TRACE_H

#include "base/expansion.h"
#include "base/input.h"
#include "event/source.h"
#include "tracedat/codec.h"

enum { MAX_INSTANCES = 64, EVENT_IDS = 1 << 16 };

/* In version 7, those from OPTION_HEADERS to OPTION_CMDLINES each locate a section. */
enum option {
    OPTION_DONE,
    OPTION_DATE,
    OPTION_CPU_STATISTICS,
    OPTION_BUFFER,
    OPTION_CLOCK,
    OPTION_UNAME,
    OPTION_OFFSET = 7,
    OPTION_CPU_COUNT,
    OPTION_VERSION,
    OPTION_TSC = 14,
    OPTION_HEADERS = 16,
    OPTION_FTRACE_FORMATS,
    OPTION_FORMATS,
    OPTION_KALLSYMS,
    OPTION_PRINTK,
    OPTION_CMDLINES,
    OPTION_LATENCY_TEXT,
};

/* One of ftrace's independent sets of buffers. */
struct instance {
    const pt_name *name;  /* empty for the top one */
    const pt_name *clock; /* NULL when unknown */
    uint32_t page_size;
    bool compressed;
};

/* Where the pages of one CPU of one instance lie. */
struct extent {
    uint64_t offset, size;
    int32_t cpu; /* -1 when unknown */
    uint8_t instance;
};

enum role { ROLE_PLAIN, ROLE_KERNEL_STACK, ROLE_USER_STACK, ROLE_FORK };

/* What an event id stands for. */
struct kind {
    struct event_type *type; /* NULL if its format is missing or damaged */
    uint64_t instances;      /* bit N: it occurs in instance N */
    enum role role;
    const pt_field *callers, *depth, *process, *child; /* as its role has them */
};

struct trace {
    struct source source;
    struct input *input;
    unsigned version;
    struct kernel_abi abi;
    bool swapped;
    struct codec codec;
    struct expansion expansion; /* of the chunks */
    struct tracepoints *tracepoints;
    uint32_t cpu_count;
    PT_ARRAY(struct instance) instances;
    PT_ARRAY(struct extent) extents;
    uint64_t claimed_size;                  /* of all extents */
    uint64_t sections[OPTION_CMDLINES + 1]; /* offsets, or zero */
    pt_text kallsyms;                       /* of version 6 */
    pt_map *names;                          /* from a tid to its saved const pt_name * */
    uint64_t time_offset;
    uint32_t tsc_multiplier, tsc_shift;
    struct kind **kinds; /* by id; NULL for one that never occurs */
    bool cpus_unknown;   /* the table of extents is lost, and with it maybe whole CPUs */
    bool saw_idle;
    size_t ring_memory;
};

/* layout.c */
bool read_layout(struct trace *trace, struct error *error);
/* Appends the embedded kallsyms. False if there is none. */
bool read_kallsyms(const struct source *source, pt_buffer *text);
struct cursor trace_at(const struct trace *trace, uint64_t offset);
/* The first damage is the one that is reported. */
void trace_damaged(struct trace *trace, uint64_t offset, const char *what);

/* instances.c */
bool read_cpu_table(struct trace *trace, pt_text name, struct cursor *cursor, struct error *error);
bool read_buffer_option(struct trace *trace, struct cursor option, struct error *error);
/* Finds what it can in the version 7 section at `offset`, which no option describes. */
void recover_buffer(struct trace *trace, uint64_t offset);

/* facts.c */
void read_fact_option(struct trace *trace, enum option id, struct cursor option);
void read_saved_names(struct trace *trace, pt_text text);
void describe_instances(struct trace *trace);

/* survey.c: fills the catalog with the types that occur. */
void survey_events(struct trace *trace);
void load_unfired(struct source *source, const char *name);

/* stream.c */
bool stream_trace(struct source *source, struct sink *sink, struct quality *quality,
                  struct error *error);

#endif
