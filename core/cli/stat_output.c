#include "cli/stat_output.h"

#include "base/clock.h"
#include "base/ending.h"
#include "cli/formats.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <unistd.h>

enum { NAME_WIDTH = 32, RATIO_WIDTH = 36 };

/* One event in one place. */
struct line {
    const struct counting *counting;
    struct place place;
    const struct live_event *event;
    const struct count *count;
    struct ratio ratio;
    bool is_time; /* one of TIME_NAMES, rather than a counter */
};

const char *const TIME_NAMES[TIME_COUNT] = {"duration_time", "user_time", "system_time"};

static const pt_column COLUMNS[] = {
    {"time_ns"},         {"cpu"},  {"cgroup"}, {"event"},     {"count"}, {"unit"},       {"status"},
    {"running_percent"}, {"runs"}, {"stddev"}, {"std_error"}, {"ratio"}, {"ratio_unit"}, {0},
};

bool stat_output_open(struct stat_output *out, const char *path, const char *format,
                      struct error *error)
{
    struct report_options options = {find_writer(format, error), NULL, 0};
    if (!options.format || !output_open(&out->output, path, error))
        return false;
    if (strcmp(format, "text") == 0) {
        out->output.fd = path ? out->output.fd : STDERR_FILENO;
        return true;
    }
    pt_result_spec spec = {sizeof spec, PT_RESULT_TABLE, "counts", .columns = COLUMNS,
                           .stream = true};
    out->report = report_new(&options, &out->output, (struct result_namer){0});
    out->table = report_add(out->report, NULL, &spec, error);
    return true;
}

void stat_output_close(struct stat_output *out, bool complete, struct error *error)
{
    if (out->report && complete)
        report_write(out->report, &(struct quality){0});
    if (out->report)
        report_free(out->report);
    output_close(&out->output, complete, error);
}

static const char *status_of(const struct count *count)
{
    if (!count->supported)
        return "not supported";
    return count->value.count ? "counted" : "not counted";
}

static double error_percent(const struct series *series)
{
    return series->count > 1 && series->mean > 0 ? 100 * series_error(series) / series->mean : 0;
}

static pt_value text_or_none(const char *text)
{
    return text ? PT_STRING(text) : PT_NONE;
}

static pt_value real_if(bool known, double value)
{
    return known ? PT_REAL(value) : PT_NONE;
}

static bool counts_ns(const struct line *line)
{
    return line->is_time || is_clock(&line->event->attr);
}

static void add_row(pt_result *table, const struct line *line)
{
    const struct series *value = &line->count->value;
    bool scaled = line->event->unit, whole = value->count == 1 && !scaled;
    double scale = scaled ? line->event->scale : 1;
    const char *unit = scaled ? line->event->unit : counts_ns(line) ? "ns" : NULL;
    pt_add_row(table, PT_VALUES(PT_UINT(line->counting->time), PT_ID(line->place.cpu),
                                text_or_none(line->place.cgroup), PT_STRING(line->event->name),
                                whole ? PT_UINT((uint64_t)round(value->mean))
                                      : real_if(value->count, value->mean * scale),
                                text_or_none(unit), PT_STRING(status_of(line->count)),
                                real_if(line->count->supported, count_running_percent(line->count)),
                                PT_UINT(value->count),
                                real_if(value->count > 1, series_deviation(value) * scale),
                                real_if(value->count > 1, series_error(value) * scale),
                                real_if(line->ratio.unit, line->ratio.value),
                                text_or_none(line->ratio.unit)));
}

static void pad_from(pt_buffer *out, size_t start, size_t width)
{
    pt_put_repeated(out, ' ', width - PT_MIN(out->length - start, width));
}

static void put_text_value(pt_buffer *out, const struct line *line)
{
    const struct series *value = &line->count->value;
    if (!value->count)
        pt_put_format(out, "%*s<%s>      ", 16 - (int)strlen(status_of(line->count)), "",
                      status_of(line->count));
    else if (is_clock(&line->event->attr))
        pt_put_format(out, "%'18.2f msec ", value->mean / NS_PER_MS);
    else if (line->event->unit)
        pt_put_format(out, "%'18.2f %-4s ", value->mean * line->event->scale, line->event->unit);
    else
        pt_put_format(out, "%'18.0f %-4s ", value->mean, line->is_time ? "ns" : "");
}

static void put_text_line(pt_buffer *out, const struct line *line)
{
    if (line->counting->interval)
        pt_put_format(out, "%16.9f ", (double)line->counting->time / NS_PER_SECOND);
    if (line->place.cpu >= 0)
        pt_put_format(out, "CPU%-7d ", line->place.cpu);
    put_text_value(out, line);
    size_t start = out->length;
    pt_put_printable(out, pt_text_of(line->event->name));
    pad_from(out, start, NAME_WIDTH);
    if (line->place.cgroup) {
        pt_put_char(out, ' ');
        pt_put_printable(out, pt_text_of(line->place.cgroup));
    }
    start = out->length;
    if (line->ratio.unit)
        pt_put_format(out, line->ratio.is_percent ? " # %7.*f%% %s" : " # %8.*f %s",
                      line->ratio.decimals, line->ratio.value, line->ratio.unit);
    pad_from(out, start, RATIO_WIDTH);
    if (line->count->value.count > 1)
        pt_put_format(out, "  ( +-%6.2f%% )", error_percent(&line->count->value));
    if (count_running_percent(line->count) < 100)
        pt_put_format(out, "  (%.2f%%)", count_running_percent(line->count));
    while (out->data[out->length - 1] == ' ')
        out->length--;
    pt_put_char(out, '\n');
}

static void put_field(pt_buffer *out, const char *name, const char *separator)
{
    const char *quote = strstr(name, separator) ? "\"" : "";
    pt_put_string(out, quote);
    pt_put_printable(out, pt_text_of(name));
    pt_put_format(out, "%s%s", quote, separator);
}

static void put_separated_line(struct stat_output *to, const struct line *line)
{
    pt_buffer *out = &to->output.buffer;
    const char *gap = to->separator;
    const struct count *count = line->count;
    if (line->counting->interval)
        pt_put_format(out, "%.9f%s", (double)line->counting->time / NS_PER_SECOND, gap);
    if (line->place.cpu >= 0)
        pt_put_format(out, "CPU%d%s", line->place.cpu, gap);
    if (!count->value.count)
        pt_put_format(out, "<%s>%s%s", status_of(count), gap, gap);
    else if (is_clock(&line->event->attr))
        pt_put_format(out, "%.2f%smsec%s", count->value.mean / NS_PER_MS, gap, gap);
    else if (line->event->unit)
        pt_put_format(out, "%.2f%s%s%s", count->value.mean * line->event->scale, gap,
                      line->event->unit, gap);
    else
        pt_put_format(out, "%.0f%s%s%s", count->value.mean, gap, line->is_time ? "ns" : "", gap);
    put_field(out, line->event->name, gap);
    if (line->place.cgroup)
        put_field(out, line->place.cgroup, gap);
    if (to->repeated)
        pt_put_format(out, "%.2f%%%s", error_percent(&count->value), gap);
    pt_put_format(out, "%.0f%s%.2f%s", count->running.mean, gap, count_running_percent(count), gap);
    if (line->ratio.unit)
        pt_put_format(out, "%.*f", line->ratio.decimals, line->ratio.value);
    pt_put_format(out, "%s%s\n", gap, line->ratio.unit ?: "");
}

static void put_line(struct stat_output *out, const struct line *line)
{
    if (out->table)
        add_row(out->table, line);
    else if (out->separator)
        put_separated_line(out, line);
    else
        put_text_line(&out->output.buffer, line);
}

static void put_time_lines(struct stat_output *out, const struct counting *counting)
{
    const struct series times[TIME_COUNT] = {counting->elapsed, counting->user, counting->system};
    for (size_t i = 0; i < TIME_COUNT; i++)
        if ((out->times >> i & 1) || (out->table && times[i].count))
            put_line(out, &(struct line){counting,
                                         {-1},
                                         &(struct live_event){TIME_NAMES[i]},
                                         &(struct count){true, times[i]},
                                         .is_time = true});
}

static void put_lines(struct stat_output *out, const struct counting *counting)
{
    const struct live_events *events = &counting->events;
    for (size_t event = 0; event < events->count; event++) {
        for (size_t place = 0; place < counting->places.count; place++) {
            const struct count *counts = &counting->counts[place * events->count];
            struct line line = {counting, counting->places.items[place], &events->items[event],
                                &counts[event],
                                derive_ratio(events, counts, event, counting->elapsed.mean)};
            put_line(out, &line);
        }
    }
    put_time_lines(out, counting);
}

static void put_subject(pt_buffer *out, const struct target_options *target)
{
    if (target->pids || target->tids) {
        pt_put_format(out, "%s id '%s", target->pids ? "process" : "thread",
                      target->pids ?: target->tids);
    } else if (target->cpus) {
        pt_put_format(out, "'CPU(s) %s", target->cpus);
    } else if (target->all || target->cgroups || !target->command) {
        pt_put_string(out, "'system wide");
    } else {
        for (char *const *word = target->command; *word; word++) {
            pt_put_char(out, word == target->command ? '\'' : ' ');
            pt_put_printable(out, pt_text_of(*word));
        }
    }
    pt_put_char(out, '\'');
}

static void put_heading(pt_buffer *out, const struct counting *counting)
{
    if (counting->interval) {
        pt_put_format(out, "#           time %s            counts unit events\n",
                      counting->per_cpu ? "CPU        " : "");
        return;
    }
    pt_put_string(out, "\n Performance counter stats for ");
    put_subject(out, &counting->target);
    if (counting->elapsed.count > 1)
        pt_put_format(out, " (%" PRIu64 " runs)", counting->elapsed.count);
    pt_put_string(out, ":\n\n");
}

static void put_seconds(pt_buffer *out, const struct series *time, const char *name)
{
    pt_put_format(out, "%18.9f", time->mean / NS_PER_SECOND);
    if (time->count > 1)
        pt_put_format(out, " +- %.9f seconds %-12s  ( +-%6.2f%% )\n",
                      series_error(time) / NS_PER_SECOND, name, error_percent(time));
    else
        pt_put_format(out, " seconds %s\n", name);
}

static void put_times(pt_buffer *out, const struct counting *counting)
{
    pt_put_char(out, '\n');
    put_seconds(out, &counting->elapsed, "time elapsed");
    if (counting->user.count) {
        pt_put_char(out, '\n');
        put_seconds(out, &counting->user, "user");
        put_seconds(out, &counting->system, "sys");
    }
    if (counting->elapsed.count > 1)
        pt_put_string(out, "\n Each figure is a mean, +- the standard error of that mean.\n");
    pt_put_char(out, '\n');
}

/* Only text for people has the user's way of grouping digits. */
static void put_text(struct stat_output *out, const struct counting *counting)
{
    locale_t users = newlocale(LC_NUMERIC_MASK, "", NULL), ours = uselocale(users);
    if (!out->has_heading)
        put_heading(&out->output.buffer, counting);
    out->has_heading = true;
    put_lines(out, counting);
    if (!counting->interval)
        put_times(&out->output.buffer, counting);
    uselocale(ours);
    if (users)
        freelocale(users);
}

void write_counts(void *context, const struct counting *counting)
{
    struct stat_output *out = context;
    if (out->table || out->separator)
        put_lines(out, counting);
    else
        put_text(out, counting);
    output_flush(&out->output);
    if (out->output.failure) /* nobody reads on */
        ask_to_end();
}
