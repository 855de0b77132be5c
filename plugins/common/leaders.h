/*
 * Each process's main thread, held in a map by pid, so that it names the threads that outlive it.
 */
#ifndef COMMON_LEADERS_H
#define COMMON_LEADERS_H

#include <ptrace/plugin.h>

static inline pt_map *leaders_new(void)
{
    return pt_map_new(1, sizeof(pt_task *));
}

/* The last main thread that was found for this pid, or PT_NONE. */
static inline pt_value leader_of(pt_run *run, pt_map *leaders, int32_t pid)
{
    pt_task *leader = pid > 0 ? pt_find_task(run, pid) : NULL;
    pt_task **known = pt_map_insert(leaders, PT_WORDS((uint64_t)pid), NULL);
    if (leader && leader != *known) {
        pt_task_drop(*known);
        *known = pt_task_hold(leader);
    }
    return *known ? PT_TASK(*known) : PT_NONE;
}

static inline void leaders_free(pt_map *leaders)
{
    for (size_t i = 0; i < pt_map_count(leaders); i++)
        pt_task_drop(*(pt_task **)pt_map_value_at(leaders, i));
    pt_map_free(leaders);
}

#endif
