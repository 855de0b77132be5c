/* Learns what prev_state means by having the kernel's own format print each of its bits. */
#include "event/task_state.h"

#include <ctype.h>
#include <stdlib.h>

/* Since Linux 4.14. */
static const struct task_states CURRENT_STATES = {"SDTtXZPI", 0x100};

void task_states_learn(struct task_states *states, const pt_type *sched_switch)
{
    const pt_field *field = sched_switch ? pt_find_field(sched_switch, "prev_state") : NULL;
    pt_buffer name = {0};
    *states = (struct task_states){0};
    for (unsigned bit = 0; bit < TASK_STATE_BITS; bit++) {
        name.length = 0;
        if (!pt_put_field_names(&name, sched_switch, field, 1U << bit) || !name.length)
            continue;
        if (name.data[name.length - 1] == '+')
            states->preempted |= 1U << bit;
        else if (name.length == 1 && isalpha((unsigned char)name.data[0]) && name.data[0] != 'R')
            states->letters[bit] = name.data[0];
    }
    free(name.data);
    if (!states->letters[0])
        *states = CURRENT_STATES;
}
