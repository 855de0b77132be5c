/* The kernel's table of probes, which every tool on the machine shares. */
#ifndef LIVE_PROBES_TABLE_H
#define LIVE_PROBES_TABLE_H

#include "live/probes/probe.h"

/* The tracepoint GROUP:EVENT. */
struct placed_probe {
    const char *group, *event;
    bool in_kernel, on_return;
    const char *function;   /* if place_probes() made it */
    const char *definition; /* its place and arguments, if read_probes() found it */
};

/* The caller frees `items`. */
struct placed_probes {
    struct placed_probe *items;
    size_t count, capacity;
};

bool check_probe_support(bool in_kernel, struct error *error);
/* All that there are, once for each site; none if they cannot be read. */
struct placed_probes read_probes(void);

struct probe_naming {
    const char *group;
    const char *event; /* NULL names each after its function */
    bool numbered;     /* a name that is taken gets a number, rather than being an error */
};

/* Places an event for each function, and appends it. After an error, none of them is left. */
bool place_probes(const struct probe *probe, const struct sites *sites, struct probe_naming naming,
                  struct placed_probes *placed, struct error *error);
bool remove_probe(const struct placed_probe *probe, struct error *error);
/* Removes those past the first `kept`, as far as the kernel lets it. */
void remove_probes_after(struct placed_probes *placed, size_t kept);
/* The text as the kernel allows it in the name of a group or an event. */
const char *probe_identifier(const char *text);

#endif
