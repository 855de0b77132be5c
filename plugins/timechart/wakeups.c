/* Arrows from waker to woken. A thicket of them would hide the chart, so long sleeps come first. */
#include "picture.h"

#include <stdlib.h>

enum { MOST_ARROWS = 120 };

struct arrow {
    const struct piece *sleep;
    size_t from, to; /* rows */
};

static int longest_first(const void *left, const void *right)
{
    uint64_t a = piece_length(((const struct arrow *)left)->sleep);
    uint64_t b = piece_length(((const struct arrow *)right)->sleep);
    return (a < b) - (a > b);
}

static void draw_arrow(pt_buffer *out, const struct chart *chart, const struct arrow *arrow,
                       size_t top)
{
    bool down = arrow->to > arrow->from;
    pt_put_format(out, "<path class=\"wakeup%s\" d=\"M%.2f %zuV%zu\"/>\n",
                  arrow->sleep->probable ? " probable" : "", x_of(chart, arrow->sleep->end),
                  top + arrow->from * ROW_PITCH + BAR_HEIGHT / 2,
                  top + arrow->to * ROW_PITCH + (down ? BAR_HEIGHT / 2 : BAR_HEIGHT));
}

bool draw_wakeups(pt_buffer *out, const struct chart *chart, size_t top)
{
    pt_map *rows = pt_map_new(1, sizeof(size_t));
    for (size_t i = 0; i < chart->tasks.count; i++)
        *(size_t *)pt_map_insert(rows, &chart->tasks.items[i]->serial, NULL) = i;
    PT_ARRAY(struct arrow) arrows = {0};
    for (size_t to = 0; to < chart->tasks.count; to++) {
        const struct track *track = &chart->tasks.items[to]->track;
        for (size_t i = 0; i < track->pieces.count; i++) {
            const struct piece *piece = &track->pieces.items[i];
            const size_t *from = piece->count == 1 ? pt_map_find(rows, &piece->waker) : NULL;
            if (from && *from != to)
                *PT_PUSH(arrows) = (struct arrow){piece, *from, to};
        }
    }
    if (arrows.count > MOST_ARROWS)
        qsort(arrows.items, arrows.count, sizeof *arrows.items, longest_first);
    for (size_t i = 0; i < PT_MIN(arrows.count, MOST_ARROWS); i++)
        draw_arrow(out, chart, &arrows.items[i], top);
    free(arrows.items);
    pt_map_free(rows);
    return arrows.count <= MOST_ARROWS;
}
