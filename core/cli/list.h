/* What `ptrace list` gathers before it shows it. */
#ifndef CLI_LIST_H
#define CLI_LIST_H

#include "live/events.h"

#include <ptrace/derived.h>

struct listed_event {
    const char *name, *kind, *description;
    const char *alias; /* or NULL */
    const pt_derived *derived;
};

struct listing {
    PT_ARRAY(struct listed_event) events;
    bool unsupported; /* also take what this machine cannot count */
    struct error no_tracefs;
};

extern const char EVENT_KINDS[];

/* Appends the events of some kinds: "hw|sw". */
void gather_events(struct listing *listing, const char *kinds);
/* As the format declares it, or in a word. */
const char *type_of_field(const pt_field *field);

#endif
