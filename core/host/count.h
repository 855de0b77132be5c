/* The state behind pt_count(), as the count*.c files share it. */
#ifndef HOST_COUNT_H
#define HOST_COUNT_H

#include "event/aggregate.h"
#include "host/session.h"

enum style { AS_IT_IS, AS_SYMBOL, AS_HEX, AS_SYSCALL };

/* A key or an amount as the user wrote it: "comm", "args.pid", "args[2].hex". */
struct count_term {
    const char *column;
    enum operand_kind kind;
    const char *field;
    uint32_t element;
    enum style style;
};

/* One count's view of one event type. */
struct counted_type {
    struct aggregate aggregate;
    struct count *count;
    enum style styles[PT_MAX_KEYS];
    const pt_name *name;
};

struct count {
    pt_run *run;
    pt_count_spec spec;
    struct count_term keys[PT_MAX_KEYS], amount;
    size_t key_count;
    PT_ARRAY(struct counted_type *) types;
    pt_map *bound; /* the types in `types` */
    pt_result *result;
    struct report *own_report; /* holds the result, if the rows go to `spec.each` */
    uint64_t *unknown_amounts;
};

/* count_terms.c */
/* Reads the spec's keys and amount. False if the run has failed. */
bool parse_count_terms(struct count *count);
/* Absent if the type lacks the field. Fails the run if the field cannot serve. */
struct operand bind_count_term(pt_run *run, const struct count_term *term, const pt_type *type,
                               bool is_amount);
enum style style_of(const struct count_term *term, const struct operand *operand,
                    const pt_type *type);
/* The value of the key at `index` for a number that a field or an element holds. */
pt_value number_key(const struct counted_type *counted, size_t index, uint64_t number);
pt_value read_key(const struct counted_type *counted, size_t index, const pt_event *event);
/* False if it is not known. */
bool read_amount(const struct operand *operand, const pt_event *event, __int128 *amount);

/* count.c: the handler of every count's subscriptions. Its state is a counted_type. */
void count_event(void *state, const pt_event *event);

#endif
