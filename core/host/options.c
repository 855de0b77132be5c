/* The values of a handler's options. */
#include "base/text.h"
#include "host/session.h"

#include <math.h>
#include <stdlib.h>

/* Returns what the option takes, if the text is not that. */
static const char *parse_value(const pt_option *option, const char *text, pt_value *value)
{
    char *end;
    switch (option->kind) {
    case PT_OPTION_FLAG:
        *value = PT_BOOL(strcmp(text, "true") == 0);
        return list_contains("true|false", '|', text) ? NULL : "no value";
    case PT_OPTION_INT:
        *value = PT_INT(0);
        return parse_int(text, &value->integer) ? NULL : "a whole number";
    case PT_OPTION_REAL:
        *value = PT_REAL(strtod(text, &end));
        return end != text && !*end && isfinite(value->real) ? NULL : "a number";
    case PT_OPTION_DURATION:
        *value = PT_INT(0);
        return pt_parse_duration(text, &value->bits) ? NULL
                                                     : "a duration such as 500us, 20ms or 1.5s";
    default:
        *value = PT_NAME(pt_name_of(text));
        return !option->choices || list_contains(option->choices, '|', text) ? NULL
                                                                             : option->choices;
    }
}

bool parse_option_value(const pt_option *option, const char *text, pt_value *value,
                        struct error *error)
{
    const char *expected = parse_value(option, text, value);
    return !expected || fail_usage(error, "%s%s takes %s, not '%s'", option->positional ? "" : "--",
                                   option->name, expected, text);
}

pt_value pt_option_value(pt_run *run, const char *name)
{
    const pt_option *options = run->plugin->options;
    for (size_t i = 0; options && options[i].name; i++) {
        if (strcmp(options[i].name, name) != 0)
            continue;
        pt_value value = run->options ? run->options[i] : PT_NONE;
        struct error error = {0};
        if (value.kind == PT_VALUE_NONE && options[i].preset &&
            !parse_option_value(&options[i], options[i].preset, &value, &error))
            pt_fail(run, "%s has a wrong default: %s", run->plugin->name, error.message);
        return value;
    }
    pt_fail(run, "%s reads the option '%s', which it does not declare", run->plugin->name, name);
    return PT_NONE;
}

bool pt_option_flag(pt_run *run, const char *name)
{
    pt_value value = pt_option_value(run, name);
    return value.kind == PT_VALUE_BOOL && value.bits;
}

const char *pt_option_text(pt_run *run, const char *name)
{
    pt_value value = pt_option_value(run, name);
    return value.kind == PT_VALUE_NAME ? value.name->data : NULL;
}

int64_t pt_option_int(pt_run *run, const char *name)
{
    pt_value value = pt_option_value(run, name);
    return value.kind == PT_VALUE_INT ? value.integer : 0;
}

const char *pt_sort_option(pt_run *run)
{
    return run->session->job->report.sort;
}

uint64_t pt_top_option(pt_run *run)
{
    return (uint64_t)PT_MAX(run->session->job->report.top, 0);
}

bool pt_is_baseline(pt_run *run)
{
    const struct comparison *comparison = run->session->job->comparison;
    return comparison && !comparison->has_baseline;
}
