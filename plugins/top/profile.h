/* A profile that forgets: weights fade, and faded entries go, so it does not grow with time. */
#ifndef TOP_PROFILE_H
#define TOP_PROFILE_H

#include <ptrace/plugin.h>

enum view { VIEW_SYMBOL, VIEW_LIBRARY, VIEW_COMM };

/* A name is NULL where it is unknown, or no part of the view. */
struct entry {
    const pt_name *comm, *library, *symbol;
    bool kernel;
    double weight, samples;
};

/* One event's. */
struct profile {
    pt_run *run;
    const pt_type *type;
    pt_map *entries;
    uint64_t samples; /* since it was cleared; these do not fade */
};

struct ranking {
    struct entry *items; /* the heaviest first */
    size_t count, capacity;
    double total;
};

struct profile *profile_new(pt_run *run, const pt_type *type);
void profile_free(struct profile *profile);
/* A pt_handler, for a profile. */
void profile_add(void *state, const pt_event *event);
void profile_fade(struct profile *profile);
void profile_clear(struct profile *profile);
/* Replaces what the ranking held. */
void profile_rank(const struct profile *profile, enum view view, struct ranking *ranking);

/* The last part of its path, or "[unknown]". */
const char *library_label(const struct entry *entry);

#endif
