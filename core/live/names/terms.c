/* The terms between an event's slashes: period=9, and a PMU's own, such as umask=0x41. */
#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "live/names/generic.h"
#include "live/names/pmu.h"
#include "live/names/request.h"

#include <inttypes.h>
#include <stdlib.h>

struct term {
    const char *key, *value; /* the value is NULL without '=' */
};

static bool next_term(pt_text *rest, struct term *term)
{
    pt_text text;
    if (!rest->length || !text_split(rest, ',', &text))
        return false;
    const char *whole = pt_intern(text_trim(text))->data, *equals = strchr(whole, '=');
    *term = (struct term){pt_intern((pt_text){whole, strcspn(whole, "=")})->data,
                          equals ? equals + 1 : NULL};
    return true;
}

static bool term_number(struct term term, uint64_t *number, struct error *error)
{
    *number = 1;
    return !term.value || parse_uint(term.value, number) ||
           fail_usage(error, "%s takes a number, not '%s'", term.key, term.value);
}

static __u64 *config_word(struct perf_event_attr *attr, pt_text name)
{
    return text_equals(name, "config")    ? &attr->config
           : text_equals(name, "config1") ? &attr->config1
           : text_equals(name, "config2") ? &attr->config2
                                          : NULL;
}

/* "0-7,32-35" as a mask; zero if it is no such list. */
static uint64_t parse_bits(const char *list)
{
    uint64_t mask = 0;
    for (char *end; *list; list = end + 1) {
        uint64_t low = strtoull(list, &end, 10);
        uint64_t high = *end == '-' ? strtoull(end + 1, &end, 10) : low;
        if (end == list || low > high || high > 63)
            return 0;
        mask |= (UINT64_MAX >> (63 - high)) & (UINT64_MAX << low);
        if (*end != ',')
            break;
    }
    return mask;
}

/* Spreads the value over the bits that a format such as "config:0-7,32-35" names. */
static bool apply_format(struct term term, const char *format, struct perf_event_attr *attr,
                         struct error *error)
{
    const char *colon = strchr(format, ':');
    __u64 *word = config_word(attr, (pt_text){format, strcspn(format, ":")});
    uint64_t mask = colon ? parse_bits(colon + 1) : 0, value;
    if (!word || !mask)
        return fail(error, "%s has the format '%s', which ptrace cannot encode", term.key, format);
    if (!term_number(term, &value, error))
        return false;
    *word &= ~mask;
    for (uint64_t left = mask; left; left &= left - 1, value >>= 1)
        *word |= value & 1 ? left & -left : 0;
    return !value || fail_usage(error, "%s can be at most 0x%" PRIx64, term.key,
                                UINT64_MAX >> (64 - __builtin_popcountll(mask)));
}

static bool apply_rate(struct term term, struct perf_event_attr *attr, struct error *error)
{
    uint64_t rate;
    if (!term.value || !parse_uint(term.value, &rate) || !rate || rate > INT64_MAX)
        return fail_usage(error, "%s takes a number of 1 or more", term.key);
    attr->freq = *term.key == 'f';
    attr->sample_period = rate;
    return true;
}

static bool explain_term(struct term term, const struct pmu *pmu, struct error *error)
{
    struct names own =
        pmu ? list_folder(intern_format("%s/format", pmu->folder), "*") : (struct names){0};
    pt_buffer list = {0};
    for (size_t i = 0; i < own.count; i++)
        pt_put_format(&list, "%s, ", own.items[i]);
    error_set(error, STATUS_USAGE,
              "'%s' is no term%s; the terms are %sname, period, freq, config, config1 and config2",
              term.key, pmu ? " or event of this PMU" : "", pt_buffer_string(&list));
    free(own.items);
    free(list.data);
    return false;
}

static bool apply_setting(struct term term, const struct pmu *pmu, struct live_event *event,
                          struct error *error)
{
    const char *format = pmu ? read_file_line("%s/format/%s", pmu->folder, term.key) : NULL;
    if (format && *format)
        return apply_format(term, format, &event->attr, error);
    if (list_contains("config|config1|config2", '|', term.key))
        return apply_format(term, intern_format("%s:0-63", term.key), &event->attr, error);
    if (list_contains("period|freq", '|', term.key))
        return apply_rate(term, &event->attr, error);
    if (strcmp(term.key, "name") != 0)
        return explain_term(term, pmu, error);
    const char *name = term.value ? term.value + (*term.value == '\'') : "";
    event->name = pt_intern((pt_text){name, strcspn(name, "'")})->data;
    return *event->name || fail_usage(error, "name needs a value");
}

/* A named event is a list of settings. It leaves those with the value "?" to the user. */
static bool apply_named(const char *name, const char *given, const struct pmu *pmu,
                        struct live_event *event, struct error *error)
{
    struct term term;
    for (pt_text rest = pt_text_of(pmu_event_terms(pmu, name)); next_term(&rest, &term);) {
        bool is_open = term.value && strcmp(term.value, "?") == 0;
        if (is_open && !strstr(given, intern_format("%s=", term.key)))
            return fail_usage(error, "%s needs a value for %s", name, term.key);
        if (!is_open && !apply_setting(term, pmu, event, error))
            return false;
    }
    const char *scale = read_file_line("%s/events/%s.scale", pmu->folder, name);
    event->scale = scale ? strtod(scale, NULL) : 1;
    event->unit = read_file_line("%s/events/%s.unit", pmu->folder, name);
    if (scale && !event->unit)
        event->unit = "";
    return true;
}

/* cpu_core/cycles/ and cpu/r412e/ */
static bool apply_generic(const char *name, const struct pmu *pmu, struct live_event *event)
{
    struct generic_event generic = generic_event_named(name);
    if (!generic.name || generic.type == PERF_TYPE_SOFTWARE ||
        (!pmu->is_core && generic.type != PERF_TYPE_RAW))
        return false;
    event->attr.type = generic.type;
    event->attr.config = generic.config;
    bind_to_core(event, pmu);
    return true;
}

static bool is_named_event(struct term term, const struct pmu *pmu)
{
    const char *terms = pmu && !term.value ? pmu_event_terms(pmu, term.key) : NULL;
    return terms && *terms;
}

/* Named events go first, so that the user's settings override theirs in any order. */
bool apply_terms(const char *terms, const struct pmu *pmu, struct live_event *event,
                 struct error *error)
{
    struct term term;
    if (!terms)
        return true;
    for (pt_text rest = pt_text_of(terms); next_term(&rest, &term);)
        if (is_named_event(term, pmu) && !apply_named(term.key, terms, pmu, event, error))
            return false;
    for (pt_text rest = pt_text_of(terms); next_term(&rest, &term);) {
        if (is_named_event(term, pmu) ||
            (pmu && !term.value && apply_generic(term.key, pmu, event)))
            continue;
        if (!apply_setting(term, pmu, event, error))
            return false;
    }
    return true;
}
