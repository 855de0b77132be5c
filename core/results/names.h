/* The names of symbols, tasks and frames, each worked out once and only when it is shown. */
#ifndef RESULTS_NAMES_H
#define RESULTS_NAMES_H

#include "results/report.h"

/* Set `namer` and leave the rest zero. */
struct names {
    struct result_namer namer;
    PT_ARRAY(const pt_name *) of_frame[2]; /* by frame index: plain, and annotated */
    pt_map *of_address;
    pt_buffer scratch;
};

void names_release(struct names *names);
/* The value as a writer gets it: a name, symbol or task becomes text. */
pt_value names_show(struct names *names, pt_value value);
const pt_name *names_frame(struct names *names, const pt_frame *frame, bool annotate);

static inline pt_frames names_frames(const struct names *names, const pt_stack *stack)
{
    return names->namer.frames(names->namer.context, stack);
}

#endif
