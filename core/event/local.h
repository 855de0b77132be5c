/* The running kernel's tracepoints, as tracefs describes them. */
#ifndef EVENT_LOCAL_H
#define EVENT_LOCAL_H

#include "event/tracepoint.h"

struct kernel_abi local_abi(void);

/*
 * Where tracefs is, once it is known to be readable. Otherwise NULL, and the error names the cure.
 */
const char *local_tracing_folder(struct error *error);

/* False ends the walk. */
typedef bool local_visitor(void *context, const char *system, const char *name);

/* Visits, in alphabetical order, the tracepoints that match a glob such as "sched:sched_wak*". */
bool each_local_tracepoint(const char *glob, local_visitor *visit, void *context,
                           struct error *error);
/* Adds the tracepoint's format to the set, unless it is there. NULL on error. */
struct tracepoint *load_local_tracepoint(struct tracepoints *set, const char *system,
                                         const char *name, struct error *error);
/* Appends a file of tracefs, such as "events/header_page". False if it cannot be read. */
bool put_tracing_file(pt_buffer *out, const char *path);
/* Appends tracing data, as read_tracing_data() takes it, with these formats. */
void put_local_tracing_data(pt_buffer *out, const struct tracepoint *const *tracepoints,
                            size_t count);

#endif
