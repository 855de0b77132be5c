/* What is known about the input as a whole. */
#ifndef PTRACE_INPUT_H
#define PTRACE_INPUT_H

#include <ptrace/event.h>

#define PT_MAX_CPUS 8192
#define PT_MAX_BUILD_ID 20
/* The `format` whose samples have no task: the root of each stack may be a command already. */
#define PT_FORMAT_COLLAPSED "collapsed stacks"

/* One line of a recording's header: "hostname", "os release", "cmdline", ... */
typedef struct pt_fact {
    const pt_name *name, *value;
} pt_fact;

typedef struct pt_build_id {
    uint8_t bytes[PT_MAX_BUILD_ID];
    uint8_t length; /* zero when unknown */
} pt_build_id;

/* A kernel, module, program or library whose build id was recorded. */
typedef struct pt_binary {
    const pt_name *path;
    pt_build_id build_id;
} pt_binary;

typedef struct pt_input {
    const char *name;   /* the path, "standard input" or "the running kernel" */
    const char *format; /* "perf.data", ... */
    const char *arch;   /* as uname -m prints it; NULL when unknown */
    uint32_t page_size; /* zero when unknown */
    bool live;
    bool per_task;  /* it saw only some tasks, and so lacks what others did to them */
    bool some_cpus; /* it saw only some CPUs, on which tasks come and go */
    uint64_t start_time, end_time; /* of its first and last samples; final at `finish` */
    PT_ARRAY(pt_fact) facts;
    PT_ARRAY(pt_binary) binaries; /* final at `finish` */
} pt_input;

PT_API const pt_input *pt_input_of(pt_run *run);

/* The input's event types and the derived ones, by index. NULL past the last. */
PT_API const pt_type *pt_type_at(pt_run *run, size_t index);
/* The first type that matches `pattern` and that the input can supply, or NULL. */
PT_API const pt_type *pt_find_type(pt_run *run, const char *pattern);

#endif
