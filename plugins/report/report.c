/* `ptrace report`: reads its options, and shows each event's samples in the views that they ask
 * for. */
#include "report.h"

#include <stdlib.h>

static const double TREE_PERCENT_LIMIT = 0.5;

/* A word of --sort groups the rows, or else orders them. As in perf, `pid` is a thread. */
static const struct word {
    const char *name;
    unsigned key;
    enum order order;
} WORDS[] = {
    {"symbol", BY_SYMBOL},
    {"sym", BY_SYMBOL},
    {"function", BY_SYMBOL},
    {"dso", BY_DSO},
    {"library", BY_DSO},
    {"comm", BY_COMM},
    {"command", BY_COMM},
    {"thread", BY_THREAD},
    {"tid", BY_THREAD},
    {"pid", BY_THREAD},
    {"process", BY_PROCESS},
    {"tgid", BY_PROCESS},
    {"cpu", BY_CPU},
    {"srcline", BY_LINE},
    {"line", BY_LINE},
    {"self", 0, ORDER_SELF},
    {"overhead", 0, ORDER_SELF},
    {"period", 0, ORDER_SELF},
    {"total", 0, ORDER_TOTAL},
    {"overhead_children", 0, ORDER_TOTAL},
    {"samples", 0, ORDER_SAMPLES},
    {"sample", 0, ORDER_SAMPLES},
};

static const struct word *find_word(const char *text, size_t length)
{
    for (size_t i = 0; i < PT_COUNT(WORDS); i++)
        if (strlen(WORDS[i].name) == length && strncmp(WORDS[i].name, text, length) == 0)
            return &WORDS[i];
    return NULL;
}

static unsigned read_keys(struct profile_report *self, const char *list)
{
    unsigned keys = 0;
    while (list && *(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        const struct word *word = find_word(list, length);
        if (!word)
            pt_fail_usage(self->run,
                          "report has no key '%.*s'; it groups by symbol, dso, comm, thread, "
                          "process, cpu and srcline, and orders by self, total or samples",
                          (int)length, list);
        else if (word->key)
            keys |= word->key;
        else
            self->order = word->order;
        list += length;
    }
    return keys;
}

static bool wants_tree(pt_run *run)
{
    return pt_option_text(run, "callers") || pt_option_text(run, "callees");
}

static void choose_keys(struct profile_report *self)
{
    pt_run *run = self->run;
    unsigned keys =
        read_keys(self, pt_sort_option(run)) | read_keys(self, pt_option_text(run, "by"));
    if (pt_option_text(run, "annotate"))
        keys = BY_LINE;
    else if (wants_tree(run))
        keys = BY_SYMBOL;
    else if (self->symbols.text && !(keys & BY_CODE))
        keys |= BY_SYMBOL;
    else if (self->dsos.text && !(keys & BY_CODE))
        keys |= keys ? BY_DSO : BY_SYMBOL;
    self->tally.counter_keys = keys ? keys : BY_SYMBOL;
    self->tally.tracepoint_keys = keys ? keys : BY_COMM;
    self->tally.with_stacks = !(keys & BY_LINE) || pt_option_text(run, "annotate");
}

static void start(pt_run *run, void *state)
{
    struct profile_report *self = state;
    pt_value limit = pt_option_value(run, "percent-limit");
    *self = (struct profile_report){
        .run = run,
        .functions = functions_new(run),
        .order = pt_option_flag(run, "children") ? ORDER_TOTAL : ORDER_SELF,
        .is_text = strcmp(pt_output_format(run), "text") == 0,
        .self_only = pt_option_flag(run, "no-children"),
        .percent_limit = limit.kind == PT_VALUE_REAL ? limit.real
                         : wants_tree(run)           ? TREE_PERCENT_LIMIT
                                                     : 0,
        .dsos = {pt_option_text(run, "dsos")},
        .symbols = {pt_option_text(run, "symbols")},
        .profile = {"profile"},
        .callers = {"callers"},
        .callees = {"callees"},
        .source = {"source"},
    };
    if (self->percent_limit < 0 || self->percent_limit > 100)
        pt_fail_usage(run, "--percent-limit takes a number from 0 to 100");
    if (self->self_only)
        self->order = ORDER_SELF;
    choose_keys(self);
    tally_start(&self->tally, run);
}

static void show_header(pt_run *run)
{
    const pt_input *input = pt_input_of(run);
    pt_result *table = pt_table(run, "header", .title = "Header", .stream = true,
                                .columns = PT_COLUMNS({"name"}, {"value"}));
    for (size_t i = 0; i < input->facts.count; i++)
        pt_add_row(table, PT_VALUES(PT_NAME(input->facts.items[i].name),
                                    PT_NAME(input->facts.items[i].value)));
}

/* False if the symbol that was asked about has no samples of this event. */
static bool show_profile(struct profile_report *self, const struct profile *profile)
{
    const char *callers = pt_option_text(self->run, "callers"),
               *callees = pt_option_text(self->run, "callees"),
               *annotate = pt_option_text(self->run, "annotate");
    if (!callers && !callees && !annotate) {
        show_flat(self, profile);
        return true;
    }
    bool found = callers && show_tree(self, &self->callers, profile, callers);
    found |= callees && show_tree(self, &self->callees, profile, callees);
    found |= annotate && show_source(self, profile, annotate);
    return found;
}

static void finish(pt_run *run, void *state)
{
    struct profile_report *self = state;
    if (pt_option_flag(run, "header") || pt_option_flag(run, "header-only"))
        show_header(run);
    if (pt_option_flag(run, "header-only"))
        return;
    bool sampled = false, found = false;
    /* Counters come first, as that is where the time went. */
    for (int counters = 1; counters >= 0; counters--) {
        for (size_t i = 0; i < self->tally.profiles.all.count; i++) {
            const struct profile *profile = self->tally.profiles.all.items[i];
            if (profile->samples && profile->is_counter == counters) {
                sampled = true;
                found |= show_profile(self, profile);
            }
        }
    }
    if (!sampled)
        show_profile(self, NULL);
    else if (!found)
        pt_warn(run, "no sample is in a function of that name; `ptrace report` lists the names, "
                     "and globs such as '*parse*' work");
}

static void release(void *state)
{
    struct profile_report *self = state;
    tally_free(&self->tally);
    functions_release(&self->functions);
    pt_map_free(self->dsos.verdicts);
    pt_map_free(self->symbols.verdicts);
}

PT_PLUGIN(
        .name = "report",
        .summary = "Where a profile's time went: by function, call tree or source line",
        .help =
            "Self is the share of samples that fell in a function, and total that of samples with\n"
            "it anywhere in their stack. Each event is shown apart, and tracepoints are counted\n"
            "by command. As in perf, --sort takes the keys of --by; it also takes self, total or\n"
            "samples, to order the rows.",
        .example = "ptrace report -i perf.data\n"
                   "ptrace report --sort comm,dso --no-children\n"
                   "ptrace report --callers malloc\n"
                   "ptrace report --annotate parse_line",
        .options = PT_OPTIONS(
            {"by", PT_OPTION_TEXT,
             "a row for each symbol, dso, comm, thread, process, cpu or srcline", "KEY,..."},
            {"children", PT_OPTION_FLAG, "order by total, rather than by self"},
            {"no-children", PT_OPTION_FLAG, "show self alone"},
            {"callers", PT_OPTION_TEXT, "the tree of who calls this function, or each sampled one",
             "[SYMBOL]", .may_be_bare = true},
            {"callees", PT_OPTION_TEXT,
             "the tree of what this function calls, or the whole program", "[SYMBOL]",
             .may_be_bare = true},
            {"annotate", PT_OPTION_TEXT, "the hot source lines of this function", "SYMBOL"},
            {"percent-limit", PT_OPTION_REAL,
             "leave out rows below this share (default: 0, in trees 0.5)", "PERCENT"},
            {"dsos", PT_OPTION_TEXT, "only rows in these libraries; globs work", "NAME,...",
             .letter = 'd'},
            {"symbols", PT_OPTION_TEXT, "only rows in these functions; globs work", "NAME,...",
             .letter = 'S'},
            {"header", PT_OPTION_FLAG, "show the recording's header first"},
            {"header-only", PT_OPTION_FLAG, "show only the header"},
            {"show-nr-samples", PT_OPTION_FLAG, "as in perf; samples are always shown",
             .letter = 'n'}),
        .state_size = sizeof(struct profile_report), .start = start, .finish = finish,
        .release = release, .owns_sort = true);
