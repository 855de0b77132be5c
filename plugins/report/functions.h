/* The functions that frames lie in. All of a library's unnamed addresses count as one. */
#ifndef REPORT_FUNCTIONS_H
#define REPORT_FUNCTIONS_H

#include <ptrace/plugin.h>

struct function {
    const pt_frame *frame;       /* any of its own */
    const pt_name *symbol, *dso; /* "[unknown]" rather than NULL */
    const pt_name *label;        /* see function_label() */
    uint64_t start;
    struct function *namesake; /* the next in a ring of those with its symbol and library */
};

struct functions {
    pt_run *run;
    pt_map *by_place, *by_name;
    PT_ARRAY(struct function *) by_frame;
    pt_buffer text;
};

struct functions functions_new(pt_run *run);
void functions_release(struct functions *functions);
struct function *function_at(struct functions *functions, const pt_frame *frame);
/* Its symbol, with whatever tells it from the namesakes met so far: parameters, file or address. */
const pt_name *function_label(struct functions *functions, struct function *function);
/* The last part of a path; "[unknown]" for NULL. */
const pt_name *file_name_of(const pt_name *path);

#endif
