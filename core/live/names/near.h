/* Picks, among many names, those that a mistyped one may have meant. */
#ifndef LIVE_NAMES_NEAR_H
#define LIVE_NAMES_NEAR_H

#include <stddef.h>

/* Set `typed` and leave the rest zero. */
struct near_names {
    const char *typed;
    const char *best[3];
    size_t count, distance;
};

void consider_name(struct near_names *near, const char *name);
/* " (did you mean a or b?)", with `prefix` before each; "" if none is near. */
const char *suggestion(const struct near_names *near, const char *prefix);

#endif
