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

/* Older kernels and libtraceevent print a dead task as "x", and an idle one as "D|N" or "W". */
bool task_state_encode(pt_text letters, uint64_t *value)
{
    if (!letters.length || !isalpha((unsigned char)letters.data[0]))
        return false;
    char letter = letters.data[0];
    if (letter == 'W' || memchr(letters.data, 'N', letters.length))
        letter = 'I';
    else if (letter == 'K')
        letter = 'D';
    else if (letter == 'x')
        letter = 'X';
    const char *known = strchr(CURRENT_STATES.letters, letter);
    *value = known ? 1U << (known - CURRENT_STATES.letters) : 0;
    if (letters.data[letters.length - 1] == '+')
        *value |= CURRENT_STATES.preempted;
    return known || letter == 'R';
}
