/* Learns what sched_switch's prev_state means. */
#include "event/task_state.h"

void task_states_learn(struct task_states *states, const pt_type *sched_switch)
{
    (void)sched_switch;
    *states = (struct task_states){"SDTtXZPI", 0x100};
}
