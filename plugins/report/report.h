/* What the views of `report` share. Each view shows one event at a time. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "functions.h"
#include "tally.h"

enum order { ORDER_SELF, ORDER_TOTAL, ORDER_SAMPLES };

/* A table for each event in text; in other formats, one for all. */
struct view {
    const char *name;
    pt_result *table;
};

struct patterns {
    const char *text; /* NULL matches everything */
    pt_map *verdicts; /* name -> bool */
};

struct profile_report {
    pt_run *run;
    struct tally tally;
    struct functions functions;
    enum order order;
    bool is_text, self_only;
    unsigned shared_columns; /* BY_*, in a table that holds all events */
    double percent_limit;
    struct patterns dsos, symbols;
    struct view profile, callers, callees, source;
};

/* view.c */
/* The table for an event's rows, declared by `spec` if need be. `profile` may be NULL for none. */
pt_result *view_table(struct profile_report *self, struct view *view, const struct profile *profile,
                      pt_result_spec spec);
/* A number of samples, which is unknown in collapsed stacks: they have only weights. */
pt_value sample_count(const struct profile_report *self, uint64_t count);
/* Whether a name is, or matches, one of a list of globs. */
bool patterns_match(struct patterns *patterns, const pt_name *name);

/*
 * Each of these takes NULL for an input without samples. The last two say whether they found any.
 */
void show_flat(struct profile_report *self, const struct profile *profile);
bool show_tree(struct profile_report *self, struct view *view, const struct profile *profile,
               const char *symbol);
bool show_source(struct profile_report *self, const struct profile *profile, const char *symbol);

#endif
