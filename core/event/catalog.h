/* The event types that a source offers, and what the handlers want of each. */
#ifndef EVENT_CATALOG_H
#define EVENT_CATALOG_H

#include "event/tracepoint.h"

enum { MAX_EVENT_TYPES = 1 << 16 };

/* What a live source must capture. A recorded one needs only `wanted`. */
struct capture {
    bool wanted;
    bool stack;
    bool system_wide;
    bool cgroup, user_abi;
    bool every_hit;     /* of a software counter, unless the user chose a rate */
    bool details;       /* some subscriber is not `times_only` */
    const char *filter; /* passes what any subscriber's does; NULL passes all */
};

struct event_type {
    pt_type public;
    struct tracepoint *tracepoint; /* NULL unless it is one, and its format is known */
    const pt_field *common_pid, *common_flags;
    uint32_t min_payload;
    bool printed;   /* its payload has its own text, after `min_payload` bytes */
    bool auxiliary; /* carries only side-band records, like perf's "dummy" */
    struct capture capture;
    struct route *route; /* the host's subscribers */
};

/* A zeroed catalog is empty. */
struct catalog {
    PT_ARRAY(struct event_type *) types;
    pt_map *by_name;
    pt_map *aliases; /* (type, pattern) */
};

/* The type of that name, added if it is new. NULL, with an error, past MAX_EVENT_TYPES. */
struct event_type *catalog_add(struct catalog *catalog, const char *name, pt_type_kind kind,
                               struct error *error);
struct event_type *catalog_find(const struct catalog *catalog, const char *name);
/* Notes that a pattern such as "{cycles,instructions}" stands for the type, whatever its name. */
void catalog_add_alias(struct catalog *catalog, const struct event_type *type, const char *pattern);
bool catalog_has_alias(const struct catalog *catalog, const struct event_type *type,
                       const char *pattern);
void catalog_release(struct catalog *catalog);

/* Gives the type the tracepoint's fields. */
bool event_type_set_format(struct event_type *type, struct tracepoint *tracepoint,
                           struct error *error);
/* NULL unless the type has this field, and it is an integer. */
const pt_field *find_int_field(const pt_type *type, const char *name);
/* Whether it could follow a counter's name and a colon, like "ppp". */
bool are_event_modifiers(const char *text);
/* Whether it is like "uprobe:libc:malloc", rather than a tracepoint's own name. */
bool is_probe_name(const char *name);
/* Whether a glob matches its name or its base name. */
bool event_type_matches(const pt_type *type, const char *glob);

/* Cuts the next event off a list such as "a,cpu/x=1,y=2/,{b,c}". False when none is left. */
bool split_event_list(pt_text *list, pt_text *event);

static inline struct event_type *event_type_of(const pt_type *type)
{
    return (struct event_type *)(uintptr_t)type;
}

#endif
