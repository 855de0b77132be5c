#include "base/quality.h"

#include <ptrace/text.h>

#include <stdlib.h>

uint64_t *quality_counter(struct quality *quality, const char *name, const char *meaning)
{
    for (size_t i = 0; i < quality->counters.count; i++)
        if (strcmp(quality->counters.items[i]->name, name) == 0)
            return &quality->counters.items[i]->value;
    struct counter *counter = pt_alloc(1, sizeof *counter);
    counter->name = pt_name_of(name)->data;
    counter->meaning = pt_name_of(meaning)->data;
    *PT_PUSH(quality->counters) = counter;
    return &counter->value;
}

void quality_add(struct quality *quality, const struct quality *more)
{
    for (size_t i = 0; i < more->counters.count; i++) {
        const struct counter *counter = more->counters.items[i];
        *quality_counter(quality, counter->name, counter->meaning) += counter->value;
    }
}

uint64_t *count_of_events(struct quality *quality)
{
    return quality_counter(quality, "events", "events were read");
}

uint64_t *count_of_lost_events(struct quality *quality)
{
    return quality_counter(quality, "lost_events", "events were lost by the kernel");
}

uint64_t *count_of_discarded_intervals(struct quality *quality)
{
    return quality_counter(quality, "discarded_intervals",
                           "intervals were discarded, as missing events made them doubtful");
}

void quality_release(struct quality *quality)
{
    for (size_t i = 0; i < quality->counters.count; i++)
        free(quality->counters.items[i]);
    free(quality->counters.items);
    *quality = (struct quality){0};
}
