/* An event that is enabled in several instances is written to each, with slightly later times. */
#ifndef TRACEDAT_COPIES_H
#define TRACEDAT_COPIES_H

#include "tracedat/trace.h"

/* What is_copy() remembers. Release it with pt_map_free(). */
pt_map *copies_new(void);

/* Whether another instance has just given the same event on this CPU. */
bool is_copy(pt_map *copies, const pt_event *event, unsigned instance);

#endif
