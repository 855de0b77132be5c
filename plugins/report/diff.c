/*
 * `ptrace diff`: each input's stacks are kept as lists of names, by which the two are then matched.
 */
#include "functions.h"
#include "tally.h"

#include <stdlib.h>

enum side { BEFORE, AFTER, SIDES };

/* A name, in either input. */
struct symbol {
    const pt_name *name, *dso;
    uint64_t self[SIDES], total[SIDES];
    const struct chain *last_chain; /* a recursive function adds to its total once */
};

struct chain {
    const struct profile *profile;
    const pt_name *comm;
    struct symbol *sampled;
    size_t first, count; /* in `levels`, the leaf first */
    uint64_t weight;
};

struct input {
    struct tally tally;
    PT_ARRAY(struct chain) chains;
    const struct profile *chosen;
    uint64_t weight;
};

struct diff {
    struct input inputs[SIDES];
    pt_map *symbols; /* name -> struct symbol * */
    PT_ARRAY(struct symbol *) levels;
    pt_map *by_frame; /* of the current input: frame -> struct symbol * */
    pt_buffer text;
    bool normalize;
    pt_result *result;
};

static struct symbol *symbol_at(struct diff *self, const pt_frame *frame)
{
    struct symbol **known = pt_map_insert(self->by_frame, PT_WORDS((uintptr_t)frame), NULL);
    if (*known)
        return *known;
    self->text.length = 0;
    pt_put_frame(&self->text, frame);
    const pt_name *name = pt_intern(pt_buffer_text(&self->text));
    struct symbol **symbol = pt_map_insert(self->symbols, PT_WORDS((uintptr_t)name), NULL);
    if (!*symbol)
        *symbol = pt_alloc(1, sizeof **symbol);
    if (!(*symbol)->name || frame->library)
        **symbol = (struct symbol){name, file_name_of(frame->library)};
    return *known = *symbol;
}

static void keep_chains(struct diff *self, struct input *input, const struct profile *profile)
{
    pt_run *run = input->tally.run;
    for (size_t i = 0; i < tally_count(&input->tally, profile); i++) {
        struct bucket bucket = tally_at(&input->tally, profile, i);
        pt_frames frames = pt_stack_frames(run, bucket.stack);
        *PT_PUSH(input->chains) = (struct chain){profile,
                                                 bucket.comm,
                                                 symbol_at(self, sampled_frame_of(run, &bucket)),
                                                 self->levels.count,
                                                 frames.count,
                                                 bucket.weight};
        for (size_t depth = 0; depth < frames.count; depth++)
            *PT_PUSH(self->levels) = symbol_at(self, frames.items[depth]);
    }
}

/* The best profile that has samples and, unless `among` is NULL, one of its base names. */
static const struct profile *best_profile(const struct input *input, const pt_map *among)
{
    const struct profile *best = NULL;
    for (size_t i = 0; i < input->tally.profiles.all.count; i++) {
        const struct profile *profile = input->tally.profiles.all.items[i];
        if (profile->samples &&
            (!among || pt_map_find(among, PT_WORDS((uintptr_t)profile->base_name))) &&
            (!best || profile_outranks(profile, best)))
            best = profile;
    }
    return best;
}

/* The best event that both have, or else the best of each. Both have some samples. */
static void choose_events(pt_run *run, struct input *before, struct input *after)
{
    pt_map *names = pt_map_new(1, 0);
    for (size_t i = 0; i < before->tally.profiles.all.count; i++)
        if (before->tally.profiles.all.items[i]->samples)
            pt_map_insert(
                names, PT_WORDS((uintptr_t)before->tally.profiles.all.items[i]->base_name), NULL);
    const struct profile *shared = best_profile(after, names);
    after->chosen = shared ? shared : best_profile(after, NULL);
    pt_map_clear(names);
    pt_map_insert(names, PT_WORDS((uintptr_t)after->chosen->base_name), NULL);
    before->chosen = best_profile(before, shared ? names : NULL);
    pt_map_free(names);
    for (size_t i = 0; i < before->tally.profiles.all.count; i++) {
        const struct profile *profile = before->tally.profiles.all.items[i];
        if (profile->samples && profile->name == after->chosen->name)
            before->chosen = profile;
    }
    if (before->chosen->name != after->chosen->name)
        pt_warn(run, "comparing unlike events: %s before, and %s after", before->chosen->name->data,
                after->chosen->name->data);
    profiles_warn_of_others(&after->tally.profiles, run, "compared", after->chosen);
    before->weight = tally_weight(&before->tally, before->chosen);
    after->weight = tally_weight(&after->tally, after->chosen);
}

/* Normalising scales the earlier weights to the later total. */
static int64_t scaled(const struct diff *self, enum side side, uint64_t weight)
{
    uint64_t from = self->inputs[BEFORE].weight, to = self->inputs[AFTER].weight;
    if (side == BEFORE && self->normalize && from)
        weight = (uint64_t)(((unsigned __int128)weight * to + from / 2) / from);
    return (int64_t)PT_MIN(weight, (uint64_t)INT64_MAX);
}

static void add_total(struct symbol *symbol, enum side side, const struct chain *chain)
{
    if (symbol->last_chain != chain)
        add_weight(&symbol->total[side], chain->weight);
    symbol->last_chain = chain;
}

static void sum_by_symbol(struct diff *self, enum side side)
{
    const struct input *input = &self->inputs[side];
    for (size_t i = 0; i < input->chains.count; i++) {
        const struct chain *chain = &input->chains.items[i];
        if (chain->profile != input->chosen)
            continue;
        add_weight(&chain->sampled->self[side], chain->weight);
        add_total(chain->sampled, side, chain);
        for (size_t depth = 0; depth < chain->count; depth++)
            add_total(self->levels.items[chain->first + depth], side, chain);
    }
}

static int64_t change_of(const struct diff *self, const uint64_t weights[SIDES])
{
    return scaled(self, AFTER, weights[AFTER]) - scaled(self, BEFORE, weights[BEFORE]);
}

static int largest_change_first(const void *left, const void *right, void *context)
{
    const struct symbol *a = *(struct symbol *const *)left, *b = *(struct symbol *const *)right;
    int64_t order = llabs(change_of(context, b->self)) - llabs(change_of(context, a->self));
    order =
        order ? order : llabs(change_of(context, b->total)) - llabs(change_of(context, a->total));
    return order ? (order > 0) - (order < 0) : strcmp(a->name->data, b->name->data);
}

enum { CHANGE_CELLS = 6 };

/* Before, after and their difference: as weights, and then as shares of the later total. */
static void put_change(const struct diff *self, const uint64_t weights[SIDES], pt_value *cells)
{
    int64_t amounts[] = {scaled(self, BEFORE, weights[BEFORE]), scaled(self, AFTER, weights[AFTER]),
                         change_of(self, weights)};
    double whole = (double)PT_MAX(self->inputs[AFTER].weight, 1);
    for (size_t i = 0; i < PT_COUNT(amounts); i++) {
        cells[i] = PT_INT(amounts[i]);
        cells[PT_COUNT(amounts) + i] = PT_REAL(100 * (double)amounts[i] / whole);
    }
}

static void show_table(struct diff *self)
{
    sum_by_symbol(self, BEFORE);
    sum_by_symbol(self, AFTER);
    struct symbol **shown = pt_alloc(pt_map_count(self->symbols), sizeof *shown);
    size_t count = 0;
    for (size_t i = 0; i < pt_map_count(self->symbols); i++) {
        shown[count] = *(struct symbol **)pt_map_value_at(self->symbols, i);
        count += shown[count]->last_chain != NULL;
    }
    qsort_r(shown, count, sizeof *shown, largest_change_first, self);
    for (size_t i = 0; i < count; i++) {
        pt_value row[] = {[2 * CHANGE_CELLS] = PT_NAME(shown[i]->dso), PT_NAME(shown[i]->name)};
        put_change(self, shown[i]->self, row);
        put_change(self, shown[i]->total, row + CHANGE_CELLS);
        pt_add_row(self->result, row);
    }
    free(shown);
}

/* `sums` is from a pt_group to its weight on each side. */
static void sum_by_stack(struct diff *self, pt_run *run, enum side side, pt_map *sums)
{
    const struct input *input = &self->inputs[side];
    PT_ARRAY(const pt_frame *) frames = {0};
    for (size_t i = 0; i < input->chains.count; i++) {
        const struct chain *chain = &input->chains.items[i];
        if (chain->profile != input->chosen)
            continue;
        for (frames.count = 0; frames.count < chain->count;) {
            pt_frame like = {.symbol = self->levels.items[chain->first + frames.count]->name};
            *PT_PUSH(frames) = pt_named_frame(run, &like);
        }
        const pt_stack *stack = pt_stack_of(run, (pt_frames){frames.items, frames.count});
        pt_group *group =
            pt_group_of(self->result, PT_VALUES(PT_NAME(chain->comm), PT_STACK(stack)));
        uint64_t *weights = pt_map_insert(sums, PT_WORDS((uintptr_t)group), NULL);
        add_weight(&weights[side], chain->weight);
    }
    free(frames.items);
}

static void show_stacks(struct diff *self, pt_run *run)
{
    pt_map *sums = pt_map_new(1, sizeof(uint64_t[SIDES]));
    profile_describe_weight(self->inputs[AFTER].chosen, self->result);
    sum_by_stack(self, run, BEFORE, sums);
    sum_by_stack(self, run, AFTER, sums);
    for (size_t i = 0; i < pt_map_count(sums); i++) {
        pt_group *group = (pt_group *)(uintptr_t)*pt_map_key_at(sums, i);
        const uint64_t *weights = pt_map_value_at(sums, i);
        pt_group_sum(group, 0, scaled(self, BEFORE, weights[BEFORE]));
        pt_group_add(group, scaled(self, AFTER, weights[AFTER]));
    }
    pt_map_free(sums);
}

#define CHANGE_COLUMNS(kind)                                                                       \
    {kind "_before", .flags = PT_COLUMN_DATA_ONLY}, {kind "_after", .flags = PT_COLUMN_DATA_ONLY}, \
        {kind "_delta", .flags = PT_COLUMN_DATA_ONLY},                                             \
        {kind "_before_percent", PT_UNIT_PERCENT, kind " before"},                                 \
        {kind "_after_percent", PT_UNIT_PERCENT, "after"},                                         \
    {                                                                                              \
        kind "_delta_percent", PT_UNIT_PERCENT, "delta"                                            \
    }

static struct input *current_input(struct diff *self, pt_run *run)
{
    return &self->inputs[pt_is_baseline(run) ? BEFORE : AFTER];
}

static void start(pt_run *run, void *state)
{
    struct diff *self = state;
    bool collapsed = pt_option_flag(run, "collapsed");
    if (pt_is_baseline(run)) {
        self->symbols = pt_map_new(1, sizeof(struct symbol *));
        self->by_frame = pt_map_new(1, sizeof(struct symbol *));
        self->normalize = !pt_option_flag(run, "no-normalize");
    } else if (collapsed) {
        self->result =
            pt_stacks(run, "stacks", .keys = PT_COLUMNS({"comm"}, {"stack"}), .baseline = true);
    } else {
        self->result =
            pt_table(run, "diff", .title = "Change by symbol",
                     .columns = PT_COLUMNS(CHANGE_COLUMNS("self"), CHANGE_COLUMNS("total"), {"dso"},
                                           {"symbol"}));
    }
    struct tally *tally = &current_input(self, run)->tally;
    unsigned keys = BY_SYMBOL | (collapsed ? BY_COMM : 0);
    *tally = (struct tally){keys, keys, .with_stacks = true};
    tally_start(tally, run);
}

static void finish(pt_run *run, void *state)
{
    struct diff *self = state;
    struct input *input = current_input(self, run);
    for (size_t i = 0; i < input->tally.profiles.all.count; i++)
        if (input->tally.profiles.all.items[i]->samples)
            keep_chains(self, input, input->tally.profiles.all.items[i]);
    pt_map_clear(self->by_frame);
    if (!input->chains.count)
        pt_fail(run, "%s has no samples to compare", pt_input_of(run)->name);
    if (!input->chains.count || pt_is_baseline(run))
        return;
    choose_events(run, &self->inputs[BEFORE], input);
    if (pt_option_flag(run, "collapsed"))
        show_stacks(self, run);
    else
        show_table(self);
}

static void release(void *state)
{
    struct diff *self = state;
    for (size_t side = 0; side < SIDES; side++) {
        tally_free(&self->inputs[side].tally);
        free(self->inputs[side].chains.items);
    }
    for (size_t i = 0; i < pt_map_count(self->symbols); i++)
        free(*(struct symbol **)pt_map_value_at(self->symbols, i));
    pt_map_free(self->symbols);
    pt_map_free(self->by_frame);
    free(self->levels.items);
    free(self->text.data);
}

PT_PLUGIN(.name = "diff", .summary = "What changed between two profiles",
          .help =
              "Functions are matched by name, so the two may be of different builds. The earlier\n"
              "weights are scaled to the later total. The shared options apply to both inputs.",
          .example = "ptrace diff before.data after.data\n"
                     "ptrace diff before.data after.data --collapsed | flamegraph.pl > diff.svg",
          .options = PT_OPTIONS({"before", PT_OPTION_TEXT, "the earlier profile", "BEFORE",
                                 "perf.data.old", .positional = true},
                                {"after", PT_OPTION_TEXT, "the later profile", "AFTER", "perf.data",
                                 .positional = true},
                                {"collapsed", PT_OPTION_FLAG,
                                 "print \"stack before after\" lines, for a flame graph"},
                                {"no-normalize", PT_OPTION_FLAG,
                                 "compare the weights as they were recorded"}),
          .state_size = sizeof(struct diff), .start = start, .finish = finish, .release = release,
          .compares = true);
