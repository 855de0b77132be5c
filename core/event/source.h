/* A source offers a catalog, and then streams the wanted events to a sink in time order. */
#ifndef EVENT_SOURCE_H
#define EVENT_SOURCE_H

#include "base/quality.h"
#include "event/catalog.h"
#include "event/sample.h"
#include "event/sideband.h"

struct aggregation;

struct loss {
    int32_t cpu;         /* -1 when unknown */
    uint64_t start, end; /* the last event before it, and the first after */
    uint64_t count;      /* zero when unknown */
};

struct sink {
    /* The sink fills in `task` and `selected`. The payload holds at least `min_payload` bytes. */
    void (*sample)(struct sink *sink, struct sample *sample);
    void (*sideband)(struct sink *sink, const struct sideband *change);
    /* Told as early as possible, even ahead of events that come before its start. */
    void (*loss)(struct sink *sink, const struct loss *loss);
    /* A type that joined the catalog after the handlers started. */
    void (*new_type)(struct sink *sink, struct event_type *type);
    /* Called often. `total` is zero when it is not known. */
    void (*progress)(struct sink *sink, uint64_t done, uint64_t total);
    /* No event before `time` is to come, and the source is about to wait for more. */
    void (*idle)(struct sink *sink, uint64_t time);
    bool stop; /* the source should return */
};

struct source {
    const struct source_ops *ops;
    pt_input input;
    struct catalog catalog;
    /* Why tracepoints lack their formats, if they do: explains a missing event. Or NULL. */
    const char *formats_missing;
    uint64_t kernel_floor;    /* a 32-bit kernel that has no mapping lies above this; or zero */
    pt_buffer stored_symbols; /* what the input holds of its own symbols, for the symbols layer */
    struct error damage;      /* where the sound part of the input ends, if it ends early */
    bool monotonic;           /* a recording's times are known to be those of CLOCK_MONOTONIC */
    uint64_t clock_zero; /* the date of its time zero, in nanoseconds since 1970; zero if unknown */
};

struct source_ops {
    /* Optional: adds the types that match a pattern, for a source that has too many to list. */
    bool (*load_types)(struct source *source, const char *pattern, struct error *error);
    /* With that: why it found none for a pattern, or NULL. */
    const char *(*why_missing)(struct source *source, const char *pattern);
    /* Counts each type's samples. Damage is no failure: it is noted in `source->damage`. */
    bool (*stream)(struct source *source, struct sink *sink, struct quality *quality,
                   struct error *error);
    void (*close)(struct source *source);
    /* Optional: undertakes to count these events itself, or says in `refusal` why it cannot. */
    bool (*aggregate)(struct source *source, struct aggregation *aggregation,
                      struct error *refusal);
    /* With that: adds up what happened before `until`. UINT64_MAX comes last, after `stream`. */
    void (*collect)(struct source *source, uint64_t until, struct quality *quality,
                    struct error *error);
    /* Optional: appends the kallsyms that the input holds. False if it has none. */
    bool (*kallsyms)(const struct source *source, pt_buffer *text);
    /* Optional: adds the type of this name, if it was enabled but never fired. */
    void (*load_unfired)(struct source *source, const char *name);
};

void source_add_fact(struct source *source, const char *name, pt_text value);
/* The value of a fact, or NULL. */
const char *source_fact(const struct source *source, const char *name);
/* Frees what `struct source` itself holds. */
void source_release(struct source *source);

#endif
