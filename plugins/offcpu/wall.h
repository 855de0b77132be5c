/* `offcpu --wall`: all of each thread's time, on a CPU and off it. */
#ifndef OFFCPU_WALL_H
#define OFFCPU_WALL_H

#include "profile.h"

struct wall {
    struct profile *profile;
    pt_slot threads;
    const pt_name *running, *runnable, *sleeping, *blocked, *unknown;
    pt_map *samples; /* a thread's serial -> its map from stack to weight */
};

void wall_start(struct wall *self, struct profile *profile);
void wall_finish(struct wall *self);
void wall_release(struct wall *self);

#endif
