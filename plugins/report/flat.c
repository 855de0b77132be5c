/* The `profile` table: self and total weight for each combination of the chosen keys. */
#include "report.h"

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

enum { MAX_COLUMNS = 16 };

struct entry {
    struct function *function;
    pt_source source;
    const pt_name *comm;
    uint64_t owner;
    int64_t cpu;
    uint64_t self, total, samples;
    size_t last_bucket; /* counted from one: a recursive function adds to its total once */
};

struct flat {
    struct profile_report *report;
    const struct profile *profile;
    unsigned keys, columns; /* BY_*; all events share their columns, except in text */
    pt_map *entries;
};

/* A row is built together with its columns, so that they cannot disagree. */
struct line {
    pt_column columns[MAX_COLUMNS + 1];
    pt_value cells[MAX_COLUMNS];
    size_t count;
};

static bool passes_filters(struct profile_report *self, const struct function *function)
{
    const pt_name *path = function->frame->library;
    return (patterns_match(&self->dsos, function->dso) ||
            (path && patterns_match(&self->dsos, path))) &&
           patterns_match(&self->symbols, function->symbol);
}

/* Adds to the total of a frame's entry, and returns that. NULL if the frame is filtered out. */
static struct entry *add_frame(struct flat *flat, const struct bucket *bucket, size_t number,
                               const pt_frame *frame)
{
    struct function *function = function_at(&flat->report->functions, frame);
    if (!passes_filters(flat->report, function))
        return NULL;
    pt_source source =
        flat->keys & BY_LINE ? pt_frame_source(flat->report->run, frame) : (pt_source){0};
    const void *code = flat->keys & BY_SYMBOL ? (const void *)function
                       : flat->keys & BY_DSO  ? frame->library
                                              : NULL;
    uint64_t key[] = {(uintptr_t)code, (uintptr_t)source.file,
                      (uint64_t)source.line << 32 | (uint32_t)bucket->cpu, (uintptr_t)bucket->comm,
                      bucket->owner};
    bool is_new;
    struct entry *entry = pt_map_insert(flat->entries, key, &is_new);
    if (is_new)
        *entry = (struct entry){function, source, bucket->comm, bucket->owner, bucket->cpu};
    if (entry->last_bucket != number)
        add_weight(&entry->total, bucket->weight);
    entry->last_bucket = number;
    return entry;
}

static void add_bucket(struct flat *flat, const struct bucket *bucket, size_t number)
{
    pt_run *run = flat->report->run;
    struct entry *entry = add_frame(flat, bucket, number, sampled_frame_of(run, bucket));
    if (entry) {
        add_weight(&entry->self, bucket->weight);
        entry->samples += bucket->samples;
    }
    if (!(flat->keys & (BY_DSO | BY_SYMBOL)) || flat->keys & BY_LINE)
        return;
    pt_frames frames = pt_stack_frames(run, bucket->stack);
    for (size_t i = 0; i < frames.count; i++)
        add_frame(flat, bucket, number, frames.items[i]);
}

/* Entries that tie stay in the order in which they were met, which is that of their addresses. */
static int compare_entries(const void *left, const void *right, void *context)
{
    const struct entry *a = *(const struct entry *const *)left,
                       *b = *(const struct entry *const *)right;
    enum order by = *(const enum order *)context;
    int order = by == ORDER_TOTAL     ? COMPARE(b->total, a->total)
                : by == ORDER_SAMPLES ? COMPARE(b->samples, a->samples)
                                      : 0;
    order = order ? order : COMPARE(b->self, a->self);
    order = order ? order : COMPARE(b->total, a->total);
    order = order ? order : strcmp(a->function->symbol->data, b->function->symbol->data);
    return order ? order : COMPARE(a, b);
}

static void put(struct line *line, pt_column column, pt_value cell)
{
    line->columns[line->count] = column;
    line->cells[line->count++] = cell;
}

static void put_amounts(struct line *line, const struct flat *flat, const struct entry *entry)
{
    const struct profile_report *self = flat->report;
    const struct profile *profile = flat->profile;
    uint64_t whole = profile ? tally_weight(&self->tally, profile) : 0;
    bool has_total = !(flat->keys & BY_LINE);
    bool shows_total =
        has_total && !self->self_only && profile && profile->has_stacks && flat->keys & BY_CODE;
    put(line, (pt_column){"event", .flags = PT_COLUMN_DATA_ONLY},
        PT_NAME(profile ? profile->name : NULL));
    put(line, (pt_column){"self", .flags = PT_COLUMN_DATA_ONLY}, PT_UINT(entry->self));
    put(line, (pt_column){"total", .flags = PT_COLUMN_DATA_ONLY},
        has_total ? PT_UINT(entry->total) : PT_NONE);
    put(line, (pt_column){"self_percent", PT_UNIT_PERCENT, "self"},
        PT_REAL(percent_of(entry->self, whole)));
    put(line,
        (pt_column){"total_percent", PT_UNIT_PERCENT, "total",
                    .flags = shows_total ? 0 : PT_COLUMN_DATA_ONLY},
        has_total ? PT_REAL(percent_of(entry->total, whole)) : PT_NONE);
    put(line, (pt_column){"samples"}, sample_count(self, entry->samples));
}

static void put_task(struct line *line, const struct flat *flat, const struct entry *entry)
{
    const struct owner *owner = flat->keys & (BY_THREAD | BY_PROCESS)
                                    ? pt_map_find(flat->report->tally.owners, &entry->owner)
                                    : NULL;
    if (flat->columns & BY_CPU)
        put(line, (pt_column){"cpu"}, PT_ID(entry->cpu));
    if (flat->columns & (BY_THREAD | BY_PROCESS))
        put(line, (pt_column){"pid"}, PT_ID(owner ? owner->pid : -1));
    if (flat->columns & BY_THREAD)
        put(line, (pt_column){"tid"}, PT_ID(owner ? owner->tid : -1));
    if (flat->columns & (BY_COMM | BY_THREAD | BY_PROCESS))
        put(line, (pt_column){"comm"}, PT_NAME(entry->comm || !owner ? entry->comm : owner->comm));
}

static void put_code(struct line *line, const struct flat *flat, const struct entry *entry)
{
    struct function *function = flat->keys & BY_CODE ? entry->function : NULL;
    if (flat->columns & (BY_DSO | BY_SYMBOL))
        put(line, (pt_column){"dso"}, PT_NAME(function ? function->dso : NULL));
    if (flat->columns & BY_SYMBOL) {
        put(line, (pt_column){"symbol", .flags = PT_COLUMN_DATA_ONLY},
            PT_NAME(function ? function->symbol : NULL));
        put(line, (pt_column){"function", .label = "symbol"},
            PT_NAME(function ? function_label(&flat->report->functions, function) : NULL));
    }
    if (flat->columns & BY_LINE) {
        put(line, (pt_column){"file"}, PT_NAME(entry->source.file));
        put(line, (pt_column){"line"}, entry->source.file ? PT_UINT(entry->source.line) : PT_NONE);
    }
}

static struct line line_of(const struct flat *flat, const struct entry *entry)
{
    struct line line = {0};
    put_amounts(&line, flat, entry);
    put_task(&line, flat, entry);
    put_code(&line, flat, entry);
    return line;
}

static void add_rows(const struct flat *flat, pt_result *table)
{
    struct profile_report *self = flat->report;
    uint64_t whole = tally_weight(&self->tally, flat->profile);
    const struct entry **shown = pt_alloc(pt_map_count(flat->entries), sizeof *shown);
    size_t count = 0;
    for (size_t i = 0; i < pt_map_count(flat->entries); i++) {
        const struct entry *entry = pt_map_value_at(flat->entries, i);
        uint64_t weight = self->order == ORDER_TOTAL ? entry->total : entry->self;
        if ((entry->samples || !self->self_only) &&
            percent_of(weight, whole) >= self->percent_limit)
            shown[count++] = entry;
    }
    qsort_r(shown, count, sizeof *shown, compare_entries, &self->order);
    for (size_t i = 0; i < count; i++) {
        struct line line = line_of(flat, shown[i]);
        pt_add_row(table, line.cells);
    }
    free(shown);
}

static unsigned keys_of_all(const struct tally *tally)
{
    unsigned keys = tally->counter_keys;
    for (size_t i = 0; i < tally->profiles.all.count; i++)
        if (tally->profiles.all.items[i]->samples)
            keys |= tally_keys(tally, tally->profiles.all.items[i]);
    return keys;
}

void show_flat(struct profile_report *self, const struct profile *profile)
{
    struct flat flat = {self, profile,
                        profile ? tally_keys(&self->tally, profile) : self->tally.counter_keys};
    if (!self->is_text && !self->shared_columns)
        self->shared_columns = keys_of_all(&self->tally);
    flat.columns = self->is_text ? flat.keys : self->shared_columns;
    struct line heading = line_of(&flat, &(struct entry){0});
    pt_result *table = view_table(self, &self->profile, profile,
                                  (pt_result_spec){.title = "Profile", .columns = heading.columns});
    if (!profile)
        return;
    flat.entries = pt_map_new(5, sizeof(struct entry));
    for (size_t i = 0; i < tally_count(&self->tally, profile); i++) {
        struct bucket bucket = tally_at(&self->tally, profile, i);
        add_bucket(&flat, &bucket, i + 1);
    }
    add_rows(&flat, table);
    pt_map_free(flat.entries);
}
