/* A cell holds at most one merged piece and the start of a long one, whatever the input's size. */
#include "track.h"

#include <stdlib.h>

enum { LEAST_ROOM = 8 };

void piece_add(struct piece *sum, const struct piece *piece)
{
    if (!sum->count)
        *sum = (struct piece){piece->start, .time = {0}};
    sum->end = PT_MAX(sum->end, piece->end);
    sum->count += piece->count;
    if (piece->count == 1) {
        sum->time[piece->use] += piece_length(piece);
        if (piece->use == WAITING)
            sum->longest_wait = PT_MAX(sum->longest_wait, piece_length(piece));
        return;
    }
    for (size_t use = 0; use < USES; use++)
        sum->time[use] += piece->time[use];
    sum->longest_wait = PT_MAX(sum->longest_wait, piece->longest_wait);
}

static bool is_short(const struct grid *grid, const struct piece *piece)
{
    return piece->count > 1 || (piece_length(piece) < grid->cell &&
                                (piece->use != WAITING || piece_length(piece) < grid->long_wait));
}

static void merge(struct piece *last, const struct piece *piece)
{
    if (last->count == 1) {
        struct piece first = *last;
        last->count = 0;
        piece_add(last, &first);
    }
    piece_add(last, piece);
}

void track_add(struct track *track, const struct piece *piece)
{
    const struct grid *grid = &track->grid;
    bool mergeable = is_short(grid, piece);
    if (mergeable && piece->start < track->merges_until) {
        merge(&track->pieces.items[track->pieces.count - 1], piece);
        return;
    }
    track->merges_until =
        mergeable ? piece->start - (piece->start - grid->origin) % grid->cell + grid->cell : 0;
    track->pieces.items[track->pieces.count++] = *piece;
}

void track_regrid(struct track *track, struct grid grid)
{
    __auto_type pieces = &track->pieces;
    size_t count = pieces->count;
    track->grid = grid;
    track->merges_until = pieces->count = 0;
    for (size_t i = 0; i < count; i++)
        track_add(track, &pieces->items[i]);

    size_t room = PT_MAX(2 * pieces->count, LEAST_ROOM);
    struct piece *moved = pt_alloc(room, sizeof *moved);
    if (pieces->count)
        memcpy(moved, pieces->items, pieces->count * sizeof *moved);
    free(pieces->items);
    pieces->items = moved;
    pieces->capacity = room;
}
