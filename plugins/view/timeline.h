/* Fills the lanes from the scheduler's derived events, and from gaps. */
#ifndef VIEW_TIMELINE_H
#define VIEW_TIMELINE_H

#include "lanes.h"

struct timeline {
    pt_run *run;
    pt_slot lane; /* of a task */
    bool has_stacks;
    struct lanes lanes;
};

void timeline_start(struct timeline *self, pt_run *run, size_t limit);
struct lane *timeline_lane_of(struct timeline *self, pt_task *task);

#endif
