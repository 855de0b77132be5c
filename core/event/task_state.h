/* The meaning of sched_switch's prev_state, which differs between kernels. */
#ifndef EVENT_TASK_STATE_H
#define EVENT_TASK_STATE_H

#include <ptrace/event.h>
#include <ptrace/task.h>

enum { TASK_STATE_BITS = 16 };

struct task_states {
    char letters[TASK_STATE_BITS]; /* for each bit; zero where the format names none */
    uint64_t preempted;            /* the bit that prints as "+" */
};

/* Learns the letters from the type's own print format. */
void task_states_learn(struct task_states *states, const pt_type *sched_switch);

/* The value that letters such as "R+" or "D|K" stand for, in a type that has no print format. */
bool task_state_encode(pt_text letters, uint64_t *value);

static inline pt_task_state task_state_decode(const struct task_states *states, uint64_t value)
{
    if (!value || (value & states->preempted))
        return (pt_task_state){'R', value != 0};
    int bit = __builtin_ctzll(value);
    if (bit >= TASK_STATE_BITS || !states->letters[bit])
        return (pt_task_state){'?', false};
    return (pt_task_state){states->letters[bit], false};
}

#endif
