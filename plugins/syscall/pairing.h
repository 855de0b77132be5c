/* Pairs each task's entry with its exit, whichever tracepoints they came from. */
#ifndef SYSCALL_PAIRING_H
#define SYSCALL_PAIRING_H

#include "call.h"
#include "kinds.h"

struct pairing {
    pt_run *run;
    pt_demand calls;
    pt_slot slot;
    pt_map *execing; /* by pid: a held thread, not the leader, that entered execve */
    uint64_t *discarded, *unseen_starts;
};

/* What an entry or an exit says of its call. */
struct sighting {
    struct kind kind;
    int64_t number;
    bool compat;
};

void pairing_start(struct pairing *self, pt_run *run, pt_demand calls);
/*
 * `args` is six int64_t, at any alignment. `exit_recorded` is false if the input cannot hold this
 * call's exit.
 */
void pairing_enter(struct pairing *self, const pt_event *event, const struct sighting *entry,
                   const void *args, bool exit_recorded);
/* Takes the usual exit, which needs no sighting. False if it is one for pairing_exit(). */
bool pairing_plain_exit(struct pairing *self, const pt_event *event, int64_t number, int64_t ret);
void pairing_exit(struct pairing *self, const pt_event *event, const struct sighting *exit,
                  int64_t ret);
void pairing_finish(struct pairing *self);
void pairing_release(struct pairing *self);

#endif
