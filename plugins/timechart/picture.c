/* The page around the rows: heading, legend, time axis, and notes on what was left out. */
#include "picture.h"

#include <stdlib.h>

enum { LEGEND_Y = 70, AXIS_Y = 100, SECTION_GAP = 14, NOTE_PITCH = 16, MOST_NOTES = 4 };
enum { TICK_SPACING = 90, COARSE_WIDTH = 4 };

static const char STYLE[] =
    "<style>\n"
    "svg{font:12px system-ui,sans-serif}\n"
    ":root{--paper:#fff;--ink:#1f2430;--dim:#667085;--rule:#e6e9ee;--quiet:#cfd6e0}\n"
    "@media(prefers-color-scheme:dark){\n"
    ":root{--paper:#14171d;--ink:#e4e7ec;--dim:#98a2b3;--rule:#272c36;--quiet:#3a4250}}\n"
    "text{fill:#1f2430;fill:var(--ink)}.dim{fill:#667085;fill:var(--dim)}\n"
    ".paper{fill:#fff;fill:var(--paper)}.rule{stroke:#e6e9ee;stroke:var(--rule)}\n"
    ".sleep,.idle{fill:#cfd6e0;fill:var(--quiet)}.other{fill:#8d99ab}\n"
    ".run{fill:#2f74d0}.wait{fill:#f2a93b}.block{fill:#d6455d}.lost{fill:#9b5de5;opacity:.25}\n"
    ".heading{font-size:18px;font-weight:600}.end{text-anchor:end}.tick{text-anchor:middle}\n"
    ".on{fill:#fff;font-size:10px;pointer-events:none}\n"
    "rect,.merged,.rule{shape-rendering:crispEdges}.merged{pointer-events:bounding-box}\n"
    ".wakeup{stroke:#12a072;stroke-width:.8;marker-end:url(#head);pointer-events:none}\n"
    ".probable{stroke-dasharray:2 2}\n"
    "</style>\n"
    "<marker id=\"head\" markerWidth=\"5\" markerHeight=\"5\" refX=\"5\" refY=\"2.5\" "
    "orient=\"auto\"><path d=\"M0 0L5 2.5L0 5\" fill=\"#12a072\"/></marker>\n"
    "<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n";

/* What the rows hold, for the legend and the notes. */
struct survey {
    size_t cpus;
    bool has_other, merged, coarse;
};

static void survey_row(struct survey *survey, const struct chart *chart, const struct row *row)
{
    survey->has_other |= row->time[OTHER_TASK] != 0;
    for (size_t i = 0; i < row->track.pieces.count; i++) {
        const struct piece *piece = &row->track.pieces.items[i];
        survey->merged |= piece->count > 1;
        survey->coarse |=
            piece->count > 1 && x_of(chart, piece->end) - x_of(chart, piece->start) > COARSE_WIDTH;
    }
}

static struct survey survey_of(const struct chart *chart)
{
    struct survey survey = {0};
    for (size_t cpu = 0; cpu < PT_MAX_CPUS; cpu++) {
        if (chart->cpus[cpu])
            survey_row(&survey, chart, chart->cpus[cpu]);
        survey.cpus += chart->cpus[cpu] != NULL;
    }
    for (size_t i = 0; i < chart->tasks.count; i++)
        survey_row(&survey, chart, chart->tasks.items[i]);
    return survey;
}

static void draw_heading(pt_buffer *out, const struct chart *chart, const char *title,
                         const char *input)
{
    pt_put_format(out, "<text class=\"heading\" x=\"%d\" y=\"28\">", MARGIN);
    pt_put_markup(out, pt_text_of(title));
    pt_put_format(out, "</text>\n<text class=\"dim\" x=\"%d\" y=\"47\">", MARGIN);
    pt_put_duration(out, (int64_t)(chart->to - chart->from));
    pt_put_string(out, " of ");
    pt_put_markup(out, pt_text_of(basename(input)));
    pt_put_string(out, "</text>\n");
}

static void draw_legend(pt_buffer *out, const struct chart *chart, const struct survey *survey)
{
    size_t x = MARGIN;
    for (enum use use = 0; use < USES; use++) {
        if (use == IDLE || (use == OTHER_TASK && !survey->has_other) ||
            (use == LOST && !chart->gaps.track.pieces.count))
            continue;
        const char *words = use == SLEEPING ? "sleeping or idle" : LOOKS[use].words;
        pt_put_format(out,
                      "<path class=\"%s\" d=\"M%zu %dh12v-%dh-12\"/><text x=\"%zu\" y=\"%d\">%s"
                      "</text>\n",
                      LOOKS[use].class, x, LEGEND_Y + 1, use == SLEEPING ? 4 : 11, x + 17, LEGEND_Y,
                      words);
        x += 38 + 6 * strlen(words);
    }
    pt_put_format(out,
                  "<line class=\"wakeup\" x1=\"%zu\" x2=\"%zu\" y1=\"%d\" y2=\"%d\"/>"
                  "<text x=\"%zu\" y=\"%d\">wakeup</text>\n",
                  x + 6, x + 6, LEGEND_Y - 11, LEGEND_Y + 2, x + 17, LEGEND_Y);
}

/* Ticks are 1, 2 or 5 times a power of ten apart, and read as --time takes them. */
static void draw_axis(pt_buffer *out, const struct chart *chart, size_t bottom)
{
    uint64_t least = (chart->to - chart->from) / (chart->columns / (TICK_SPACING + 20)), power = 1;
    unsigned decimals = 9;
    for (; power * 5 < least; power *= 10)
        decimals -= decimals > 1;
    uint64_t step = power * (power >= least ? 1 : 2 * power >= least ? 2 : 5);
    pt_put_format(out, "<text class=\"dim\" x=\"%d\" y=\"%d\">seconds</text>\n", MARGIN, AXIS_Y);
    for (uint64_t tick = chart->from / step; tick <= chart->to / step; tick++) {
        if (tick * step < chart->from)
            continue;
        double x = x_of(chart, tick * step);
        bool at_edge = x + TICK_SPACING / 2.0 > (double)(PLOT_LEFT + chart->columns + PLOT_RIGHT);
        pt_put_format(out,
                      "<path class=\"rule\" d=\"M%.2f %dV%zu\"/>"
                      "<text class=\"dim %s\" x=\"%.2f\" y=\"%d\">",
                      x, AXIS_Y + 5, bottom, at_edge ? "end" : "tick", x, AXIS_Y);
        pt_put_time(out, tick * step, decimals);
        pt_put_string(out, "</text>\n");
    }
}

static void begin_note(pt_buffer *out, size_t *y)
{
    pt_put_format(out, "<text class=\"dim note\" x=\"%d\" y=\"%zu\">", MARGIN, *y += NOTE_PITCH);
}

static void draw_notes(pt_buffer *out, const struct chart *chart, const struct survey *survey,
                       bool all_wakeups, size_t y)
{
    if (chart->tasks.count < chart->tasks_seen) {
        begin_note(out, &y);
        pt_put_format(out, "These are the %zu busiest of %zu tasks; --tasks shows more.</text>\n",
                      chart->tasks.count, chart->tasks_seen);
    }
    if (survey->merged) {
        begin_note(out, &y);
        pt_put_string(out, "Intervals under ");
        pt_put_duration(out, (int64_t)((chart->to - chart->from) / chart->columns + 1));
        pt_put_format(out,
                      "%s are merged into columns of their shares; --time shows them.</text>\n",
                      survey->coarse ? " (more in some rows)" : "");
    }
    if (!all_wakeups) {
        begin_note(out, &y);
        pt_put_string(out, "Only the wakeups from the longest sleeps are drawn.</text>\n");
    }
    begin_note(out, &y);
    pt_put_string(out, "Where a row is blank, the recording does not tell.</text>\n");
}

void draw_chart(pt_run *run, const struct chart *chart, const char *title)
{
    pt_buffer *out = pt_output(run, false);
    struct survey survey = survey_of(chart);
    size_t y = AXIS_Y + SECTION_GAP, tasks_top = y + survey.cpus * ROW_PITCH + SECTION_GAP;
    size_t bottom = tasks_top + chart->tasks.count * ROW_PITCH;
    size_t width = PLOT_LEFT + chart->columns + PLOT_RIGHT;
    size_t height = bottom + (size_t)MOST_NOTES * NOTE_PITCH + MARGIN;
    pt_put_format(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" "
                  "viewBox=\"0 0 %zu %zu\">\n%s",
                  width, height, width, height, STYLE);
    draw_heading(out, chart, title, pt_input_of(run)->name);
    draw_legend(out, chart, &survey);
    draw_axis(out, chart, bottom);
    draw_gaps(out, chart, AXIS_Y + 5, bottom);
    for (size_t cpu = 0; cpu < PT_MAX_CPUS; cpu++) {
        if (!chart->cpus[cpu])
            continue;
        draw_row(out, chart, chart->cpus[cpu], y);
        y += ROW_PITCH;
        pt_output_drain(run);
    }
    for (size_t i = 0; i < chart->tasks.count; i++) {
        draw_row(out, chart, chart->tasks.items[i], tasks_top + i * ROW_PITCH);
        pt_output_drain(run);
    }
    draw_notes(out, chart, &survey, draw_wakeups(out, chart, tasks_top), bottom + 4);
    pt_put_string(out, "</svg>\n");
}
