/*
 * Counting events by keys, without a handler. Live, the kernel does it where it can, so that no
 * event is copied out; the result is the same either way.
 *
 *     pt_count(run, "kmem:kmalloc", .by = "comm,call_site", .sum = "bytes_req");
 */
#ifndef PTRACE_COUNT_H
#define PTRACE_COUNT_H

#include <ptrace/result.h>

#define PT_COUNT_MAX_KEYS (1 << 24)

typedef enum pt_count_way {
    PT_COUNT_ANY_WAY,
    PT_COUNT_IN_KERNEL, /* or else fail, saying why */
    PT_COUNT_IN_PTRACE,
} pt_count_way;

/* One row. Both arrays have `count` members. `time` is the end of its interval, or of the input. */
typedef void pt_row_handler(void *state, const pt_column *columns, const pt_value *cells,
                            size_t count, uint64_t time);

/* All that it points to is copied. docs/count.md says how keys and amounts are named. */
typedef struct pt_count_spec {
    size_t size;        /* of this struct, so that it may grow */
    const char *events; /* patterns as in pt_subscription, with commas between them */
    const char *by;     /* keys, with commas between them; NULL gives one row for each event */
    const char *sum;    /* a number to add up, in the column "sum" */
    const char *hist;   /* or a number to make a histogram of */
    const char *filter;
    const char *name; /* of the result; "counts" by default */
    const char *title;
    pt_unit unit;      /* of `sum` or `hist`; by default the field's own */
    uint64_t interval; /* flush the result this often */
    bool optional;     /* the input may lack the events */
    pt_count_way way;
    uint32_t max_keys; /* the kernel's room for keys; zero for the default */
    /* Takes the rows in place of the report: after each interval, and before any `finish`. */
    pt_row_handler *each;
    void *state;
} pt_count_spec;

/* Call it in `start`. The result is complete at each tick of pt_every(), and in `finish`. */
PT_API pt_result *pt_count_new(pt_run *run, const pt_count_spec *spec)
    __attribute__((returns_nonnull));

/* pt_count(run, events, and any other members of pt_count_spec) */
#define pt_count(run, ...) pt_count_new(run, &(pt_count_spec){sizeof(pt_count_spec), __VA_ARGS__})

#endif
