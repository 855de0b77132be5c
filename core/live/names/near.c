#include "live/names/near.h"

#include "base/intern.h"

#include <ctype.h>

enum { LONGEST = 96, MOST_EDITS = 2, SHORTEST_PART = 4 };

static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST + 1], length = strlen(b);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = PT_MIN(replaced, PT_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void consider_name(struct near_names *near, const char *name)
{
    size_t typed = strlen(near->typed), length = strlen(name);
    bool comparable =
        length <= LONGEST && length <= typed + MOST_EDITS && typed <= length + MOST_EDITS;
    size_t distance = comparable ? edit_distance(near->typed, name) : SIZE_MAX;
    if (distance > PT_MIN(MOST_EDITS, typed / 3)) {
        if (typed < SHORTEST_PART || !strstr(name, near->typed))
            return;
        distance = MOST_EDITS + 1;
    }
    if (!near->count || distance < near->distance)
        *near = (struct near_names){near->typed, .distance = distance};
    name = pt_name_of(name)->data;
    for (size_t i = 0; i < near->count; i++)
        if (near->best[i] == name)
            return;
    if (distance == near->distance && near->count < PT_COUNT(near->best))
        near->best[near->count++] = name;
}

const char *suggestion(const struct near_names *near, const char *prefix)
{
    const char *list = "";
    for (size_t i = 0; i < near->count; i++)
        list = intern_format("%s%s%s%s", list, i ? " or " : "", prefix, near->best[i]);
    return near->count ? intern_format(" (did you mean %s?)", list) : "";
}
