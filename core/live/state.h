/* The live source, as source.c and stream.c share it. */
#ifndef LIVE_STATE_H
#define LIVE_STATE_H

#include "live/bpf/counter.h"
#include "live/source.h"

struct known_event {
    struct live_event event;
    struct event_type *type;
};

struct live_source {
    struct source source;
    struct target *target;
    struct sampling_options options;
    struct event_finder *finder;
    PT_ARRAY(struct known_event) known;
    pt_map *asked;                  /* each pattern so far, and why it gave nothing */
    struct kernel_counter *counter; /* or NULL */
    uint64_t origin;                /* when trace time began */
    struct sampler sampler; /* closed last, as the kernel is slow to let go of tracepoints */
};

bool stream_live(struct source *source, struct sink *sink, struct quality *quality,
                 struct error *error);

#endif
