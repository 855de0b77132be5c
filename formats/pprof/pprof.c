/* A pprof profile: events summed by stack and thread. Unlike events are never summed. */
#include "base/varint.h"
#include "export/export.h"
#include "pprof/encoder.h"

#include <stdlib.h>

enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { KEY_SERIES, KEY_STACK, KEY_COMM, KEY_PID, KEY_TID, KEY_WORDS };
/* Every sample has a value for each event, so the size is the product of their numbers. */
enum { MAX_OCCURRING = 4096 };

struct sum {
    uint64_t count, weight;
};

/* One event type. If it occurs, it gives two sample types: its count and its weight. */
struct series {
    struct profile *profile;
    const pt_type *type;
    struct sum total;
    size_t place; /* among those that occur */
};

struct profile {
    pt_run *run;
    PT_ARRAY(struct series *) series;
    size_t met, occurring;
    pt_map *sums;
    struct encoder encoder;
    pt_buffer sample, numbers;
};

/* pprof's values are signed. */
static void add(struct sum *sum, uint64_t weight)
{
    sum->count++;
    sum->weight += PT_MIN(weight, INT64_MAX - sum->weight);
}

static void on_event(void *state, const pt_event *event)
{
    struct series *series = state;
    struct profile *self = series->profile;
    const pt_task *task = event->task;
    uint64_t key[KEY_WORDS] = {(uintptr_t)series, (uintptr_t)pt_event_stack(self->run, event),
                               (uintptr_t)task->comm, (uint64_t)task->pid, (uint64_t)task->tid};
    uint64_t weight =
        event->type->kind == PT_TYPE_DERIVED ? pt_interval_of(event)->duration : event->period;
    add(pt_map_insert(self->sums, key, NULL), weight);
    add(&series->total, weight);
    if (series->total.count == 1 && ++self->met > MAX_OCCURRING)
        pt_fail(self->run, "a pprof profile holds at most %d kinds of event; choose some with -e",
                MAX_OCCURRING);
}

static void *bind_type(pt_run *run, void *state, const pt_type *type)
{
    (void)run;
    struct profile *self = state;
    struct series *series = pt_alloc(1, sizeof *series);
    *series = (struct series){self, type};
    return *PT_PUSH(self->series) = series;
}

static void start(pt_run *run, void *state)
{
    struct profile *self = state;
    self->run = run;
    self->sums = pt_map_new(KEY_WORDS, sizeof(struct sum));
    pt_on(run, "*", on_event, self, .bind = bind_type, .stack = true);
}

static uint64_t text_id(struct profile *self, const char *text)
{
    return string_id(&self->encoder, pt_name_of(text));
}

static bool is_clock(const pt_type *type)
{
    return (type->has & PT_HAS_PERIOD) && (strcmp(type->base_name, "cpu-clock") == 0 ||
                                           strcmp(type->base_name, "task-clock") == 0);
}

/* A lone clock gets the names by which profile stores know CPU time. */
static void put_sample_types(struct profile *self, const struct series *series, bool is_default)
{
    const pt_type *type = series->type;
    pt_buffer *out = &self->encoder.profile, name = {0};
    bool alone = self->occurring == 1;
    pt_put_format(&name, "%s%ssamples", alone ? "" : type->name, alone ? "" : "_");
    uint64_t samples = text_id(self, pt_buffer_string(&name)), count = text_id(self, "count");
    free(name.data);
    uint64_t weight = text_id(self, alone && is_clock(type) ? "cpu" : type->name);
    uint64_t unit =
        is_clock(type) || type->kind == PT_TYPE_DERIVED ? text_id(self, "nanoseconds") : count;
    PUT_NUMBERS(out, PROFILE_SAMPLE_TYPE, samples, count);
    PUT_NUMBERS(out, PROFILE_SAMPLE_TYPE, weight, unit);
    if (!is_default)
        return;
    put_number(out, PROFILE_DEFAULT_SAMPLE_TYPE, weight);
    PUT_NUMBERS(out, PROFILE_PERIOD_TYPE, weight, unit);
    put_number(out, PROFILE_PERIOD, series->total.weight / PT_MAX(series->total.count, 1));
}

static int rank(const struct series *series)
{
    return (series->type->has & PT_HAS_STACK ? 2 : 0) + (series->type->kind == PT_TYPE_COUNTER);
}

/* A profile without samples still needs a sample type. */
static bool is_shown(const struct profile *self, size_t index)
{
    return pt_map_count(self->sums) ? self->series.items[index]->total.count > 0 : index == 0;
}

static void put_heading(struct profile *self)
{
    const struct series *best = NULL;
    for (size_t i = 0; i < self->series.count; i++) {
        struct series *series = self->series.items[i];
        if (!is_shown(self, i))
            continue;
        series->place = self->occurring++;
        best = best && rank(best) >= rank(series) ? best : series;
    }
    for (size_t i = 0; i < self->series.count; i++)
        if (is_shown(self, i))
            put_sample_types(self, self->series.items[i], self->series.items[i] == best);
    const pt_input *input = pt_input_of(self->run);
    put_number(&self->encoder.profile, PROFILE_DURATION, input->end_time - input->start_time);
}

/* pprof drops a label whose number is zero unless it has a unit. */
static void put_id_label(struct profile *self, const char *name, uint64_t id)
{
    if ((int64_t)id < 0)
        return;
    uint64_t key = text_id(self, name);
    PUT_NUMBERS(&self->sample, SAMPLE_LABEL, key, 0, id, id ? 0 : key);
}

static pt_frames frames_of(const struct profile *self, const uint64_t *key)
{
    return pt_stack_frames(self->run, (const pt_stack *)(uintptr_t)key[KEY_STACK]);
}

static void put_sample(struct profile *self, const uint64_t *key, const struct sum *sum)
{
    struct encoder *encoder = &self->encoder;
    size_t place = ((const struct series *)(uintptr_t)key[KEY_SERIES])->place;
    put_location_ids(encoder, &self->numbers, frames_of(self, key));
    put_nested(&self->sample, SAMPLE_LOCATIONS, &self->numbers);
    pt_put_repeated(&self->numbers, 0, 2 * place);
    put_varint(&self->numbers, sum->count);
    put_varint(&self->numbers, sum->weight);
    pt_put_repeated(&self->numbers, 0, 2 * (self->occurring - place - 1));
    put_nested(&self->sample, SAMPLE_VALUES, &self->numbers);
    uint64_t comm = string_id(encoder, (const pt_name *)(uintptr_t)key[KEY_COMM]);
    if (comm)
        PUT_NUMBERS(&self->sample, SAMPLE_LABEL, text_id(self, "comm"), comm);
    put_id_label(self, "pid", key[KEY_PID]);
    put_id_label(self, "tid", key[KEY_TID]);
    put_nested(&encoder->profile, PROFILE_SAMPLE, &self->sample);
    encoder_drain(encoder, false);
}

static const pt_name *program_in(pt_frames frames)
{
    for (size_t i = 0; i < frames.count; i++) {
        const pt_name *file = frames.items[i]->library;
        if (file && file->data[0] == '/' && !strstr(file->data, ".so") &&
            !(frames.items[i]->flags & (PT_FRAME_KERNEL | PT_FRAME_JIT)))
            return file;
    }
    return NULL;
}

/* pprof names a profile after its first mapping: make that the commonest stack's program. */
static void put_main_mapping(struct profile *self)
{
    const pt_name *best = NULL;
    uint64_t most = 0;
    for (size_t i = 0; i < pt_map_count(self->sums); i++) {
        const struct sum *sum = pt_map_value_at(self->sums, i);
        const pt_name *program = program_in(frames_of(self, pt_map_key_at(self->sums, i)));
        if (program && sum->count > most) {
            best = program;
            most = sum->count;
        }
    }
    if (best)
        mapping_id(&self->encoder, best);
}

static void finish(pt_run *run, void *state)
{
    struct profile *self = state;
    if (!encoder_open(&self->encoder, run))
        return;
    put_heading(self);
    put_main_mapping(self);
    for (size_t i = 0; i < pt_map_count(self->sums); i++)
        put_sample(self, pt_map_key_at(self->sums, i), pt_map_value_at(self->sums, i));
    encoder_drain(&self->encoder, true);
    encoder_close(&self->encoder);
}

static void release(void *state)
{
    struct profile *self = state;
    for (size_t i = 0; i < self->series.count; i++)
        free(self->series.items[i]);
    free(self->series.items);
    pt_map_free(self->sums);
    free(self->sample.data);
    free(self->numbers.data);
}

const struct exporter pprof_exporter = {
    PT_STRINGS(".pb.gz", ".pprof"), true, sizeof(struct profile), start, finish, release};
