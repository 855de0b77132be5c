/* A natural merge sort: a block's entries are already sorted runs, one for each CPU and round. */
#include "base/memory.h"
#include "base/search.h"
#include "event/perf/block.h"

#include <stdlib.h>

enum { MAX_PENDING_RUNS = 64 };

/* Only where the two runs overlap in time does anything move. */
static void merge(struct entry *start, struct entry *middle, const struct entry *end,
                  struct entry *scratch)
{
    struct entry *out = start + COUNT_UP_TO(start, (size_t)(middle - start), time, middle->time);
    const struct entry *left = scratch, *left_end = scratch + (middle - out), *right = middle;
    memcpy(scratch, out, (size_t)(middle - out) * sizeof *out);
    while (left < left_end && right < end) {
        bool take_right = right->time < left->time;
        *out++ = *(take_right ? right : left);
        right += take_right;
        left += !take_right;
    }
    memcpy(out, left, (size_t)(left_end - left) * sizeof *out);
}

static size_t run_end(const struct entry *entries, size_t start, size_t count)
{
    size_t end = start + 1;
    while (end < count && entries[end - 1].time <= entries[end].time)
        end++;
    return end;
}

void sort_entries(struct entry *entries, size_t count)
{
    if (run_end(entries, 0, count) >= count)
        return;
    struct entry *scratch = resize(NULL, count * sizeof *scratch);
    size_t starts[MAX_PENDING_RUNS], pending = 0;
    /* Runs merge as a binary counter carries, which keeps the merges balanced. */
    for (size_t start = 0, runs = 1; start < count; runs++) {
        size_t end = run_end(entries, start, count);
        starts[pending++] = start;
        for (size_t carry = runs; pending > 1 && (end == count || carry % 2 == 0); carry /= 2) {
            merge(entries + starts[pending - 2], entries + starts[pending - 1], entries + end,
                  scratch);
            pending--;
        }
        start = end;
    }
    free(scratch);
}
