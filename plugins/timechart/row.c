/*
 * A row's marks and their tooltips. An interval is a bar. Merged ones are columns, whose heights
 * are the shares of their time; neighbouring columns share a tooltip.
 */
#include "picture.h"

enum { THIN_HEIGHT = 4, LEAST_HEIGHT = 2, GROUP_WIDTH = 16, CHARACTER_WIDTH = 7 };

const struct look LOOKS[USES] = {
    [RUNNING] = {"run", "running"},         [WAITING] = {"wait", "waiting for a CPU"},
    [BLOCKED] = {"block", "blocked"},       [SLEEPING] = {"sleep", "sleeping"},
    [OTHER_TASK] = {"other", "other task"}, [IDLE] = {"idle", "idle"},
    [LOST] = {"lost", "events lost"},
};

static bool is_quiet(enum use use)
{
    return use == SLEEPING || use == IDLE;
}

static void put_task(pt_buffer *out, const pt_name *comm, int32_t tid)
{
    pt_put_markup(out, comm ? pt_name_text(comm) : pt_text_of("[unknown]"));
    pt_put_format(out, " (%d)", tid);
}

static void put_times(pt_buffer *out, const uint64_t time[USES])
{
    for (size_t use = 0; use < USES; use++) {
        if (!time[use])
            continue;
        pt_put_format(out, "\n%s: ", LOOKS[use].words);
        pt_put_duration(out, (int64_t)time[use]);
    }
}

static void put_start(pt_buffer *out, const struct piece *piece)
{
    pt_put_string(out, " from ");
    pt_put_time(out, piece->start, 6);
}

static void put_interval_tip(pt_buffer *out, const struct piece *piece)
{
    pt_put_format(out, "<title>%s: %s", LOOKS[piece->use].words, piece->open ? "at least " : "");
    pt_put_duration(out, (int64_t)piece_length(piece));
    put_start(out, piece);
    if (piece->cpu >= 0 && (piece->use == RUNNING || piece->use == LOST))
        pt_put_format(out, " on CPU %d", piece->cpu);
    if (piece->waker || piece->cause)
        pt_put_string(out, piece->probable ? "\nprobably woken by " : "\nwoken by ");
    else if (piece->tid)
        pt_put_char(out, '\n');
    if (piece->cause)
        pt_put_markup(out, pt_name_text(piece->cause));
    else if (piece->waker || piece->tid)
        put_task(out, piece->comm, piece->tid);
    pt_put_string(out, "</title>");
}

static void put_merged_tip(pt_buffer *out, const struct piece *sum)
{
    pt_put_format(out, "<title>%llu intervals", (unsigned long long)sum->count);
    put_start(out, sum);
    put_times(out, sum->time);
    if (sum->longest_wait) {
        pt_put_string(out, "\nlongest wait: ");
        pt_put_duration(out, (int64_t)sum->longest_wait);
    }
    pt_put_string(out, "</title>");
}

static double width_of(const struct chart *chart, const struct piece *piece)
{
    return x_of(chart, piece->end) - x_of(chart, piece->start);
}

static void put_rect(pt_buffer *out, const struct chart *chart, const struct piece *piece,
                     enum use use, size_t top, size_t height)
{
    pt_put_format(out, "<rect class=\"%s\" x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%zu\">",
                  LOOKS[use].class, x_of(chart, piece->start), top,
                  PT_MAX(width_of(chart, piece), 1), height);
    (piece->count > 1 ? put_merged_tip : put_interval_tip)(out, piece);
    pt_put_string(out, "</rect>\n");
}

static void draw_interval(pt_buffer *out, const struct chart *chart, const struct piece *piece)
{
    size_t height = is_quiet(piece->use) ? THIN_HEIGHT : BAR_HEIGHT;
    put_rect(out, chart, piece, piece->use, BAR_HEIGHT - height, height);
    if (piece->use != RUNNING || !piece->comm ||
        width_of(chart, piece) < (double)((piece->comm->length + 1) * CHARACTER_WIDTH))
        return;
    pt_put_format(out, "<svg x=\"%.2f\" width=\"%.2f\"><text class=\"on\" x=\"3\" y=\"11\">",
                  x_of(chart, piece->start), width_of(chart, piece));
    pt_put_markup(out, pt_name_text(piece->comm));
    pt_put_string(out, "</text></svg>\n");
}

/* The height of a use in a column, with those below it. Whatever happened at all can be seen. */
static unsigned level_of(const struct piece *piece, enum use top)
{
    double level = 0;
    for (enum use use = 0; use <= top; use++) {
        double share = (double)piece->time[use] / (double)PT_MAX(piece_length(piece), 1);
        if (piece->time[use] && !is_quiet(use))
            level += PT_MAX(share * BAR_HEIGHT, LEAST_HEIGHT);
    }
    bool crowded = top == RUNNING && (piece->time[WAITING] || piece->time[BLOCKED]);
    return (unsigned)PT_MIN(level + 0.5, crowded ? BAR_HEIGHT - LEAST_HEIGHT : BAR_HEIGHT);
}

/* One path of columns that stand on the row's base. */
static void draw_columns(pt_buffer *out, const struct chart *chart, const struct piece *pieces,
                         size_t count, enum use use)
{
    size_t length = out->length, drawn_to = 0;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        if (!piece->time[use])
            continue;
        size_t left = (size_t)(x_of(chart, piece->start) + 0.5);
        size_t right = PT_MAX((size_t)(x_of(chart, piece->end) + 0.5), left + 1);
        if (out->length == length)
            pt_put_format(out, "<path class=\"%s\" d=\"", LOOKS[use].class);
        if (drawn_to && left > drawn_to)
            pt_put_format(out, "V%d", BAR_HEIGHT);
        if (left > drawn_to)
            pt_put_format(out, "M%zu %d", left, BAR_HEIGHT);
        drawn_to = PT_MAX(drawn_to, right);
        pt_put_char(out, 'V');
        pt_put_uint(out, BAR_HEIGHT - (is_quiet(use) ? THIN_HEIGHT : level_of(piece, use)));
        pt_put_char(out, 'H');
        pt_put_uint(out, drawn_to);
    }
    if (out->length != length)
        pt_put_format(out, "V%d\"/>", BAR_HEIGHT);
}

/* Draws the first merged pieces under one tooltip, and returns how many. */
static size_t draw_merged(pt_buffer *out, const struct chart *chart, const struct piece *pieces,
                          size_t most)
{
    static const enum use back_to_front[] = {SLEEPING, IDLE, OTHER_TASK, BLOCKED, WAITING, RUNNING};
    struct piece sum = {0};
    size_t count = 0;
    while (count < most && pieces[count].count > 1 &&
           (!count || width_of(chart, &sum) < GROUP_WIDTH))
        piece_add(&sum, &pieces[count++]);
    pt_put_string(out, "<g class=\"merged\">");
    put_merged_tip(out, &sum);
    for (size_t i = 0; i < PT_COUNT(back_to_front); i++)
        draw_columns(out, chart, pieces, count, back_to_front[i]);
    pt_put_string(out, "</g>\n");
    return count;
}

static void draw_label(pt_buffer *out, const struct row *row)
{
    pt_put_string(out, "<g><title>");
    if (row->serial)
        put_task(out, row->comm, row->number);
    else
        pt_put_format(out, "CPU %d", row->number);
    put_times(out, row->time);
    pt_put_format(out, "</title><svg width=\"%d\"><text x=\"%d\" y=\"12\">",
                  PLOT_LEFT - 9 * CHARACTER_WIDTH, MARGIN);
    if (row->serial)
        pt_put_markup(out, row->comm ? pt_name_text(row->comm) : pt_text_of("[unknown]"));
    else
        pt_put_format(out, "CPU %d", row->number);
    pt_put_string(out, "</text></svg>");
    if (row->serial)
        pt_put_format(out, "<text class=\"dim end\" x=\"%d\" y=\"12\">%d</text>", PLOT_LEFT - 8,
                      row->number);
    pt_put_string(out, "</g>\n");
}

/* What is narrow comes last, so that its neighbours do not hide it. */
void draw_row(pt_buffer *out, const struct chart *chart, const struct row *row, size_t top)
{
    const struct piece *pieces = row->track.pieces.items;
    size_t count = row->track.pieces.count;
    pt_put_format(out, "<g class=\"%s\" transform=\"translate(0 %zu)\">\n",
                  row->serial ? "task" : "cpu", top);
    draw_label(out, row);
    for (size_t i = 0; i < count; i++)
        if (pieces[i].count == 1 && (is_quiet(pieces[i].use) || width_of(chart, &pieces[i]) >= 2))
            draw_interval(out, chart, &pieces[i]);
    for (size_t i = 0; i < count;)
        i += pieces[i].count > 1 ? draw_merged(out, chart, &pieces[i], count - i) : 1;
    for (size_t i = 0; i < count; i++)
        if (pieces[i].count == 1 && !is_quiet(pieces[i].use) && width_of(chart, &pieces[i]) < 2)
            draw_interval(out, chart, &pieces[i]);
    pt_put_string(out, "</g>\n");
}

void draw_gaps(pt_buffer *out, const struct chart *chart, size_t top, size_t bottom)
{
    for (size_t i = 0; i < chart->gaps.track.pieces.count; i++)
        put_rect(out, chart, &chart->gaps.track.pieces.items[i], LOST, top, bottom - top);
}
