/* `ptrace list`: chooses events by kind and pattern, and shows their fields and encodings. */
#include "cli/list.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/tables.h"
#include "event/catalog.h"
#include "host/host.h"
#include "live/names/pfm.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <regex.h>
#include <stdlib.h>

static const pt_plugin ABOUT = {
    .name = "list",
    .summary = "List this machine's events, and their fields",
    .help =
        "A kind is hw, cache, sw, pmu, pfm, tracepoint, probe or derived. A pattern is a glob, a\n"
        "regular expression, or an event as -e takes it, which is shown with its fields.",
    .example = "ptrace list sw\nptrace list 'sched:*'\nptrace list sched:sched_switch\nptrace list "
               "-v cycles:u",
    .options = PT_OPTIONS({"fields", PT_OPTION_FLAG, "show the fields of every event"},
                          {"verbose", PT_OPTION_FLAG, "show fields and encodings", .letter = 'v'},
                          {"all", PT_OPTION_FLAG, "also list what this machine cannot count"},
                          {"format", PT_OPTION_TEXT, "text, json or csv", "FORMAT", "text"}),
};

struct lister {
    struct listing listing;
    struct names patterns;
    struct tables tables;
    struct event_finder *finder;
    pt_result *events, *fields, *encodings; /* the last two are made when first needed */
    pt_map *shown;
    bool all_fields, verbose;
    struct error *error;
};

const char *type_of_field(const pt_field *field)
{
    static const char *const by_kind[] = {
        [PT_FIELD_INT] = "integer",  [PT_FIELD_ADDRESS] = "address", [PT_FIELD_BOOL] = "boolean",
        [PT_FIELD_CHARS] = "string", [PT_FIELD_ARRAY] = "array",     [PT_FIELD_TEXT] = "string",
        [PT_FIELD_NAME] = "string",  [PT_FIELD_SYMBOL] = "symbol",   [PT_FIELD_STACK] = "stack"};
    return field->c_type ? field->c_type : by_kind[field->kind];
}

static void show_field(struct lister *lister, const char *event, const pt_field *field)
{
    if (!lister->fields)
        lister->fields = tables_add(&lister->tables, "fields",
                                    PT_COLUMNS({"event"}, {"field"}, {"type"}), lister->error);
    if (!field->common)
        pt_add_row(lister->fields, PT_VALUES(PT_STRING(event), PT_STRING(field->name),
                                             PT_STRING(type_of_field(field))));
}

static const char *settings_of(const struct live_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    const struct {
        const char *name;
        uint64_t value;
    } settings[] = {
        {attr->freq ? "freq" : "period", attr->sample_period},
        {"exclude_user", attr->exclude_user},
        {"exclude_kernel", attr->exclude_kernel},
        {"exclude_hv", attr->exclude_hv},
        {"exclude_idle", attr->exclude_idle},
        {"exclude_host", attr->exclude_host},
        {"exclude_guest", attr->exclude_guest},
        {"precise_ip", attr->precise_ip},
        {"max_precision", event->max_precision},
        {"pinned", attr->pinned},
        {"exclusive", attr->exclusive},
        {"bp_type", attr->bp_type},
        {"in_group", event->in_group},
    };
    const char *text = event->cpus ? intern_format(" cpus=%s", event->cpus) : "";
    for (size_t i = 0; i < PT_COUNT(settings); i++)
        if (settings[i].value)
            text = intern_format("%s %s=%" PRIu64, text, settings[i].name, settings[i].value);
    return text + (*text == ' ');
}

static void show_encoding(struct lister *lister, const struct live_event *event, bool is_pfm)
{
    if (!lister->encodings)
        lister->encodings = tables_add(&lister->tables, "encodings",
                                       PT_COLUMNS({"event"}, {"type"}, {"config"}, {"config1"},
                                                  {"config2"}, {"raw"}, {"settings"}),
                                       lister->error);
    const struct perf_event_attr *attr = &event->attr;
    uint64_t raw;
    pt_add_row(lister->encodings,
               PT_VALUES(PT_STRING(event->name), PT_UINT(attr->type), PT_ADDRESS(attr->config),
                         PT_ADDRESS(attr->config1), PT_ADDRESS(attr->config2),
                         is_pfm && pfm_raw_code(event->name, &raw) ? PT_ADDRESS(raw) : PT_NONE,
                         PT_STRING(settings_of(event))));
}

/* `name` may be anything that -e takes. */
static bool show_details(struct lister *lister, const char *name, bool encode, struct error *error)
{
    struct live_events found = {0};
    if (!lister->finder)
        lister->finder = event_finder_new();
    bool known = find_events(lister->finder, name, &found, error);
    for (size_t i = 0; known && i < found.count; i++) {
        const struct live_event *event = &found.items[i];
        struct tracepoint *format = event->tracepoint;
        for (size_t j = 0; format && tracepoint_load(format, error) && j < format->field_count; j++)
            show_field(lister, event->name, &format->fields[j]);
        if (encode || !format)
            show_encoding(lister, event, event->attr.type >= PERF_TYPE_RAW);
    }
    free(found.items);
    return known;
}

static void show_event(struct lister *lister, const struct listed_event *event, bool named)
{
    bool is_new;
    pt_map_insert(lister->shown, PT_WORDS((uintptr_t)event), &is_new);
    if (!is_new)
        return;
    if (!lister->events)
        lister->events =
            tables_add(&lister->tables, "events", PT_COLUMNS({"event"}, {"kind"}, {"description"}),
                       lister->error);
    pt_add_row(lister->events, PT_VALUES(PT_STRING(event->name), PT_STRING(event->kind),
                                         PT_STRING(event->description)));
    if (!named && !lister->all_fields)
        return;
    for (size_t i = 0; event->derived && i < INTERVAL_FIELD_COUNT; i++)
        show_field(lister, event->name, &INTERVAL_FIELDS[i]);
    for (const pt_field *field = event->derived ? event->derived->fields : NULL;
         field && field->name; field++)
        show_field(lister, event->name, field);
    if (!event->derived && (lister->verbose || list_contains("tracepoint|probe", '|', event->kind)))
        show_details(lister, event->name, lister->verbose, &(struct error){0});
}

enum match { MATCH_NAME, MATCH_GLOB, MATCH_REGEX };

static bool matches(enum match how, const char *pattern, const regex_t *regex, const char *name)
{
    if (!name || how == MATCH_NAME)
        return name && strcmp(pattern, name) == 0;
    return how == MATCH_GLOB ? fnmatch(pattern, name, FNM_CASEFOLD) == 0
                             : regexec(regex, name, 0, NULL, 0) == 0;
}

static bool show_matches(struct lister *lister, enum match how, const char *pattern)
{
    regex_t regex;
    if (how == MATCH_REGEX && regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    bool any = false;
    for (size_t i = 0; i < lister->listing.events.count; i++) {
        const struct listed_event *event = &lister->listing.events.items[i];
        if (matches(how, pattern, &regex, event->name) ||
            matches(how, pattern, &regex, event->alias)) {
            show_event(lister, event, how == MATCH_NAME);
            any = true;
        }
    }
    if (how == MATCH_REGEX)
        regfree(&regex);
    return any;
}

/* A word is taken in the narrowest way that finds something. */
static void show_pattern(struct lister *lister, const char *pattern)
{
    struct error cause = {0};
    bool is_plain_glob = is_glob(pattern) && !strpbrk(pattern, "^$|(") && !strstr(pattern, ".*");
    if (show_matches(lister, MATCH_NAME, pattern) ||
        (is_glob(pattern) &&
         show_matches(lister, is_plain_glob ? MATCH_GLOB : MATCH_REGEX, pattern)) ||
        ((!is_glob(pattern) || is_probe_name(pattern)) &&
         show_details(lister, pattern, lister->verbose, &cause)) ||
        (!is_glob(pattern) && show_matches(lister, MATCH_REGEX, pattern)))
        return;
    if (cause.status != STATUS_OK)
        error_set(lister->error, cause.status, "%s", cause.message);
    error_set(lister->error, STATUS_FAILED, "no event matches %s", pattern);
}

static void show_listing(struct lister *lister, const char *kinds)
{
    gather_events(&lister->listing, *kinds ? kinds : EVENT_KINDS);
    for (size_t i = 0; i < lister->patterns.count; i++)
        show_pattern(lister, lister->patterns.items[i]);
    if (list_contains(kinds, '|', "pfm") && pfm_missing())
        warning("to list the CPU's events, %s", pfm_missing());
    if (!lister->patterns.count && !show_matches(lister, MATCH_GLOB, "*"))
        warning("this machine has no events of that kind");
    if (lister->listing.no_tracefs.status != STATUS_OK &&
        !strstr(lister->error->message, lister->listing.no_tracefs.message))
        warning("%s", lister->listing.no_tracefs.message);
}

/* Returns the kinds among the words, as "|hw|sw". */
static const char *read_words(char **words, struct option_set *sets, struct names *patterns,
                              struct error *error)
{
    const char *kinds = "";
    for (struct arguments arguments = {words};
         error->status == STATUS_OK && (arguments.letters || *arguments.next);) {
        if (at_option(&arguments)) {
            take_command_option(&arguments, sets, ABOUT.name, error);
            continue;
        }
        const char *word = *arguments.next++;
        word = !strcmp(word, "hardware")   ? "hw"
               : !strcmp(word, "software") ? "sw"
               : !strcmp(word, "hwcache")  ? "cache"
                                           : word;
        if (list_contains(EVENT_KINDS, '|', word))
            kinds = intern_format("%s|%s", kinds, word);
        else
            *PT_PUSH(*patterns) = word;
    }
    return kinds;
}

static int list_main(char **words, struct error *error)
{
    if (show_help_if_asked(words, &ABOUT, "[KIND...] [PATTERN...]"))
        return 0;
    struct option_set sets[] = {option_set_new(ABOUT.options, NULL), {0}};
    struct lister lister = {.shown = pt_map_new(1, 0), .error = error};
    const char *kinds = read_words(words, sets, &lister.patterns, error);
    lister.verbose = option_flag(sets, "verbose");
    lister.all_fields = lister.verbose || option_flag(sets, "fields");
    lister.listing.unsupported = option_flag(sets, "all");
    if (error->status == STATUS_OK &&
        tables_open(&lister.tables, option_text(sets, "format"), error)) {
        show_listing(&lister, kinds);
        tables_close(&lister.tables, error);
    }
    if (lister.finder)
        event_finder_free(lister.finder);
    pt_map_free(lister.shown);
    free(lister.patterns.items);
    free(lister.listing.events.items);
    option_set_release(sets);
    return 0;
}

const struct command LIST_COMMAND = {&ABOUT, list_main, .actions = EVENT_KINDS};
