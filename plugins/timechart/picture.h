/* Draws a chart as SVG that needs no script. Lengths are in pixels. */
#ifndef TIMECHART_PICTURE_H
#define TIMECHART_PICTURE_H

#include "chart.h"

enum { MARGIN = 16, PLOT_LEFT = 190, PLOT_RIGHT = 24, ROW_PITCH = 20, BAR_HEIGHT = 14 };

struct look {
    const char *class, *words;
};

extern const struct look LOOKS[USES];

static inline double x_of(const struct chart *chart, uint64_t time)
{
    return PLOT_LEFT + (double)(time - chart->from) * (double)chart->columns /
                           (double)PT_MAX(chart->to - chart->from, 1);
}

/* picture.c */
void draw_chart(pt_run *run, const struct chart *chart, const char *title);

/* row.c */
void draw_row(pt_buffer *out, const struct chart *chart, const struct row *row, size_t top);
void draw_gaps(pt_buffer *out, const struct chart *chart, size_t top, size_t bottom);

/* wakeups.c */
/* Draws arrows between the tasks' rows, which begin at `top`. False if some were left out. */
bool draw_wakeups(pt_buffer *out, const struct chart *chart, size_t top);

#endif
