/* One event of a list, taken apart, and the families of names that may answer it. */
#ifndef LIVE_NAMES_REQUEST_H
#define LIVE_NAMES_REQUEST_H

#include "live/events.h"

/* "cycles/period=9/u" has the name "cycles", the terms "period=9" and the modifiers "u". */
struct request {
    const char *name;
    const char *terms; /* NULL without slashes */
    const char *modifiers;
    struct live_events *events;
    struct error *error;
};

/* Each appends the events that it knows by the request's name, which may be none. */
void find_generic_events(const struct request *request);
void find_pmu_events(const struct request *request);
void find_breakpoint(const struct request *request);

/* Takes the request's name, terms and modifiers from the text. */
bool parse_request(const char *text, struct request *request);
bool check_modifiers(const char *modifiers, struct error *error);
/* Appends the event with the modifiers applied. Unless a term named it, it is called `name`. */
void add_event(const struct request *request, struct live_event event, const char *name);
/* The name with the request's terms and modifiers after it. */
const char *full_name(const struct request *request, const char *name);

static inline struct live_event tracepoint_event(struct tracepoint *format)
{
    return (struct live_event){.attr = {.type = PERF_TYPE_TRACEPOINT, .config = format->id},
                               .tracepoint = format};
}

struct pmu;
/* Applies the terms that any event takes, and those of `pmu` unless that is NULL. */
bool apply_terms(const char *terms, const struct pmu *pmu, struct live_event *event,
                 struct error *error);

/* Says that there is no such event, and which ones have a similar name. */
void explain_unknown_event(const struct request *request);

#endif
