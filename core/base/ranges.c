#include "base/ranges.h"

#include <ctype.h>
#include <stdlib.h>

static bool parse_number(const char **text, int32_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    unsigned long value = strtoul(*text, &end, 10);
    *text = end;
    *number = (int32_t)value;
    return value <= INT32_MAX;
}

bool ranges_parse(struct ranges *ranges, const char *text)
{
    do {
        struct range range;
        if (!parse_number(&text, &range.first))
            return false;
        range.last = range.first;
        if (*text == '-' && (text++, !parse_number(&text, &range.last)))
            return false;
        if (range.last < range.first)
            return false;
        *PT_PUSH(*ranges) = range;
    } while (*text++ == ',');
    return text[-1] == '\0' || text[-1] == '\n';
}
