/*
 * One row's intervals in time order. Short neighbours are merged, so that their number is bounded.
 */
#ifndef TIMECHART_TRACK_H
#define TIMECHART_TRACK_H

#include <ptrace/plugin.h>

/* A task is in one of the first four. A CPU runs a selected task or another, idles, or loses
 * events. */
enum use { RUNNING, WAITING, BLOCKED, SLEEPING, OTHER_TASK, IDLE, LOST, USES };

/* One interval or, if `count` is more than one, the sums of several. */
struct piece {
    uint64_t start, end, count;
    union {
        struct {
            enum use use;
            bool open, probable;
            int32_t cpu;
            int32_t tid; /* with `comm`: the task that a CPU ran, or the one that ended a sleep */
            const pt_name *comm;
            const pt_name *cause; /* of a wakeup that was no task's */
            uint64_t waker;       /* its serial, or zero */
        };
        struct {
            uint64_t time[USES], longest_wait;
        };
    };
};

/* Pieces shorter than a cell are merged if they start in the same one. */
struct grid {
    uint64_t origin, cell;
    uint64_t long_wait; /* a wait of this length stays apart, however wide the cells */
};

struct track {
    PT_ARRAY(struct piece) pieces;
    struct grid grid;
    uint64_t merges_until; /* the end of the last piece's cell; zero if it takes no more */
};

/* Appends an interval, for which there must be room. */
void track_add(struct track *track, const struct piece *piece);
/* Merges by a new grid, and leaves room for as many pieces again. */
void track_regrid(struct track *track, struct grid grid);
/* Adds a piece to `sum`, which is zeroed or holds earlier ones. */
void piece_add(struct piece *sum, const struct piece *piece);

static inline uint64_t piece_length(const struct piece *piece)
{
    return piece->end - piece->start;
}

#endif
