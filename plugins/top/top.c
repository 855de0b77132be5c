/* A live profile: on a terminal a screen that fades, and elsewhere a table for each interval. */
#include "screen.h"

#include <inttypes.h>
#include <stdlib.h>

enum { KEY_POLL_NS = 50000000, SHORTEST_DELAY_NS = 10000000, POLLS_BEFORE_FIRST_PROFILE = 5 };

struct top {
    pt_run *run;
    PT_ARRAY(struct profile *) profiles;
    size_t shown; /* the profile on the screen */
    enum view view, table_view;
    struct ranking ranking;
    pt_result *table;
    struct screen *screen;
    pt_buffer status;
    uint64_t lost, polls;
    bool paused, fades, is_text;
};

static void put_status(pt_buffer *out, const struct top *self, const struct profile *profile)
{
    pt_put_format(out, "Samples: %" PRIu64 " of ", profile->samples);
    pt_put_printable(out, pt_text_of(profile->type->name));
    pt_put_format(out, ", lost: %" PRIu64, self->lost);
}

static void rank_shown(struct top *self)
{
    profile_rank(self->profiles.items[self->shown], self->view, &self->ranking);
    self->status.length = 0;
    put_status(&self->status, self, self->profiles.items[self->shown]);
}

static void draw(struct top *self)
{
    size_t length = self->status.length;
    pt_put_string(&self->status, self->paused ? "  [paused]" : "");
    screen_draw(self->screen, pt_buffer_string(&self->status), self->view, &self->ranking);
    self->status.length = length;
}

static void clear_all(struct top *self)
{
    for (size_t i = 0; i < self->profiles.count; i++)
        profile_clear(self->profiles.items[i]);
    self->lost = 0;
}

static void obey(struct top *self, int key)
{
    static const char view_keys[] = {[VIEW_SYMBOL] = 's', [VIEW_LIBRARY] = 'l', [VIEW_COMM] = 'c'};
    bool changes_content = key == 'e' || key == 'z';
    for (enum view view = VIEW_SYMBOL; view <= VIEW_COMM; view++) {
        if (key == view_keys[view]) {
            self->view = view;
            changes_content = true;
        }
    }
    if (key == 'q')
        pt_stop(self->run);
    else if (key == 'p' || key == ' ')
        self->paused = !self->paused;
    else if (key == 'e')
        self->shown = (self->shown + 1) % self->profiles.count;
    else if (key == 'z')
        clear_all(self);
    if (changes_content)
        rank_shown(self);
    draw(self);
}

static void poll_keys(void *state, uint64_t time)
{
    (void)time;
    struct top *self = state;
    if (++self->polls <= POLLS_BEFORE_FIRST_PROFILE) {
        rank_shown(self);
        draw(self);
    }
    for (int key; (key = screen_key(self->screen)) != SCREEN_NO_KEY;)
        obey(self, key);
}

static void add_rows(struct top *self, const struct profile *profile)
{
    profile_rank(profile, self->table_view, &self->ranking);
    for (size_t i = 0; i < self->ranking.count; i++) {
        const struct entry *entry = &self->ranking.items[i];
        pt_value library = entry->library ? PT_STRING(library_label(entry)) : PT_NONE;
        pt_add_row(self->table,
                   PT_VALUES(PT_STRING(profile->type->name),
                             PT_REAL(100 * entry->weight / self->ranking.total),
                             PT_UINT((uint64_t)entry->samples),
                             self->table_view == VIEW_COMM ? PT_NAME(entry->comm) : library,
                             PT_NAME(entry->symbol)));
    }
}

static void print_table(struct top *self, uint64_t time)
{
    for (size_t i = 0; i < self->profiles.count; i++) {
        add_rows(self, self->profiles.items[i]);
        if (self->is_text) {
            put_status(pt_output(self->run, false), self, self->profiles.items[i]);
            pt_put_char(pt_output(self->run, false), '\n');
        }
    }
    pt_result_flush(self->table, time);
    clear_all(self);
}

static void on_interval(void *state, uint64_t time)
{
    struct top *self = state;
    if (!self->screen) {
        print_table(self, time);
    } else if (!self->paused) {
        rank_shown(self);
        draw(self);
        for (size_t i = 0; i < self->profiles.count; i++)
            (self->fades ? profile_fade : profile_clear)(self->profiles.items[i]);
    }
}

static void on_gap(void *state, const pt_gap *gap)
{
    ((struct top *)state)->lost += gap->lost;
}

static void *bind_profile(pt_run *run, void *state, const pt_type *type)
{
    struct top *self = state;
    return *PT_PUSH(self->profiles) = profile_new(run, type);
}

/* Faded samples are no count, so the table that follows the screen leaves them out. */
static void declare_table(struct top *self)
{
    pt_column columns[] = {
        {"event", .flags = self->profiles.count > 1 ? 0 : PT_COLUMN_DATA_ONLY},
        {"overhead", PT_UNIT_PERCENT},
        {"samples", .flags = self->screen ? PT_COLUMN_DATA_ONLY : 0},
        {self->view == VIEW_COMM ? "comm" : "dso"},
        {self->view == VIEW_SYMBOL ? "symbol" : NULL},
        {0},
    };
    self->table_view = self->view;
    self->table = pt_table(self->run, "profile", .columns = columns, .sort = "overhead");
}

static void start(pt_run *run, void *state)
{
    struct top *self = state;
    const char *by = pt_option_text(run, "by");
    int64_t delay = pt_option_int(run, "delay");
    if (delay < SHORTEST_DELAY_NS) {
        pt_fail_usage(run, "--delay takes 10ms or more");
        return;
    }
    self->run = run;
    self->view = strcmp(by, "library") == 0 ? VIEW_LIBRARY : VIEW_SYMBOL;
    self->view = strcmp(by, "comm") == 0 ? VIEW_COMM : self->view;
    self->fades = !pt_option_flag(run, "zero");
    self->is_text = strcmp(pt_output_format(run), "text") == 0;
    pt_on(run, "*", profile_add, self, .bind = bind_profile);
    pt_on_gap(run, on_gap, self);
    pt_every(run, (uint64_t)delay, on_interval, self);
    if (self->profiles.count && self->is_text && pt_output_is_terminal(run) &&
        pt_input_of(run)->live && !pt_option_flag(run, "stdio"))
        self->screen = screen_open(run);
    if (self->screen)
        pt_every(run, KEY_POLL_NS, poll_keys, self);
    declare_table(self);
}

static void finish(pt_run *run, void *state)
{
    struct top *self = state;
    screen_close(self->screen);
    self->screen = NULL;
    bool any = false;
    for (size_t i = 0; i < self->profiles.count; i++)
        any |= self->profiles.items[i]->samples > 0;
    if (any)
        print_table(self, pt_now(run));
}

static void release(void *state)
{
    struct top *self = state;
    screen_close(self->screen);
    for (size_t i = 0; i < self->profiles.count; i++)
        profile_free(self->profiles.items[i]);
    free(self->profiles.items);
    free(self->ranking.items);
    free(self->status.data);
}

PT_PLUGIN(.name = "top", .summary = "A live profile by symbol, library or command",
          .help =
              "On a terminal old samples fade, by an eighth at each refresh. Elsewhere, and with\n"
              "--stdio, each interval's samples are printed as a table.",
          .example = "sudo ptrace top\nptrace top -p 1234 -F 999 --delay 500ms",
          .options = PT_OPTIONS({"delay", PT_OPTION_DURATION, "the time between refreshes",
                                 .preset = "2s", .letter = 'd'},
                                {"by", PT_OPTION_TEXT, "what a row is", "KEY", .preset = "symbol",
                                 .choices = "symbol|library|comm"},
                                {"zero", PT_OPTION_FLAG, "show only the last interval's samples",
                                 .letter = 'z'},
                                {"stdio", PT_OPTION_FLAG, "print tables, also on a terminal"}),
          .state_size = sizeof(struct top), .start = start, .finish = finish, .release = release,
          .live = true);
