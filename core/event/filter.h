/* Event filters in the kernel's syntax and with its meaning, so that files and live runs agree. */
#ifndef EVENT_FILTER_H
#define EVENT_FILTER_H

#include "base/error.h"

#include <ptrace/event.h>

struct filter;

/* Works on tracepoints and derived events alike. NULL, and a usage error, if the text is wrong. */
struct filter *filter_parse(const char *text, const pt_type *type, struct error *error);
bool filter_matches(const struct filter *filter, const pt_event *event);
/* Whether it could match, when only the fields in `known`, which ends in NULL, may be read. */
bool filter_may_match(const struct filter *filter, const pt_event *event, const char *const *known);
/* The same test as the kernel takes it, interned. NULL if the kernel cannot make it. */
const char *filter_for_kernel(const struct filter *filter);
void filter_free(struct filter *filter);

#endif
