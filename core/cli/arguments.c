#include "cli/arguments.h"

#include "base/intern.h"
#include "base/text.h"
#include "host/host.h"

#include <stdlib.h>

struct option_set option_set_new(const pt_option *options, const char *lists)
{
    static const pt_option none[] = {{0}};
    size_t count = 0;
    while (options && options[count].name)
        count++;
    return (struct option_set){options ? options : none, pt_alloc(count, sizeof(pt_value)), lists};
}

void option_set_release(struct option_set *set)
{
    free(set->values);
}

pt_value option_value(const struct option_set *set, const char *name)
{
    for (size_t i = 0; set->options[i].name; i++) {
        if (strcmp(set->options[i].name, name) != 0)
            continue;
        pt_value value = set->values[i];
        if (value.kind == PT_VALUE_NONE && set->options[i].preset)
            parse_option_value(&set->options[i], set->options[i].preset, &value,
                               &(struct error){0});
        return value;
    }
    return PT_NONE;
}

const char *option_text(const struct option_set *set, const char *name)
{
    pt_value value = option_value(set, name);
    return value.kind == PT_VALUE_NAME ? value.name->data : NULL;
}

bool option_flag(const struct option_set *set, const char *name)
{
    pt_value value = option_value(set, name);
    return value.kind == PT_VALUE_BOOL && value.bits;
}

int64_t option_int(const struct option_set *set, const char *name, int64_t otherwise)
{
    pt_value value = option_value(set, name);
    return value.kind == PT_VALUE_INT ? value.integer : otherwise;
}

void option_give(struct option_set *set, const char *name, pt_value value)
{
    for (size_t i = 0; set->options[i].name; i++)
        if (strcmp(set->options[i].name, name) == 0)
            set->values[i] = value;
}

bool at_option(const struct arguments *arguments)
{
    const char *word = *arguments->next;
    return arguments->letters || (word && word[0] == '-' && word[1] && strcmp(word, "--") != 0);
}

const char *peek_option(const struct arguments *arguments)
{
    const char *word = *arguments->next;
    if (arguments->letters || word[1] != '-')
        return intern_format("-%c", arguments->letters ? *arguments->letters : word[1]);
    return pt_intern((pt_text){word, strcspn(word, "=")})->data;
}

const pt_option *find_option(const pt_option *options, const char *spelling)
{
    for (const pt_option *option = options; option && option->name; option++)
        if (spelling[1] == '-' ? strcmp(spelling + 2, option->name) == 0
                               : spelling[1] == option->letter)
            return option;
    return NULL;
}

/* Steps over the option's name, and returns a value that is attached to it, or NULL. */
static const char *take_name(struct arguments *arguments, bool is_flag)
{
    const char *letters = arguments->letters;
    if (!letters) {
        const char *word = *arguments->next++;
        if (word[1] == '-')
            return strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
        letters = word + 1;
    }
    const char *rest = letters[1] ? letters + 1 : NULL;
    arguments->letters = is_flag ? rest : NULL;
    return is_flag ? NULL : rest;
}

bool take_option(struct arguments *arguments, struct option_set *set, const pt_option *option,
                 struct error *error)
{
    const char *spelling = peek_option(arguments);
    const char *text = take_name(arguments, option->kind == PT_OPTION_FLAG);
    if (!text && option->kind == PT_OPTION_FLAG)
        text = "true";
    if (!text && option->may_be_bare && (!*arguments->next || **arguments->next == '-'))
        text = "";
    if (!text && !*arguments->next)
        return fail_usage(error, "%s needs a value", spelling);
    if (!text)
        text = *arguments->next++;
    pt_value *value = &set->values[option - set->options];
    if (value->kind == PT_VALUE_NAME && set->lists && list_contains(set->lists, '|', option->name))
        text = intern_format("%s,%s", value->name->data, text);
    return parse_option_value(option, text, value, error);
}

const pt_option *next_positional(const struct option_set *set)
{
    for (size_t i = 0; set->options[i].name; i++)
        if (set->options[i].positional && set->values[i].kind == PT_VALUE_NONE)
            return &set->options[i];
    return NULL;
}

bool check_required(const struct option_set *set, const char *command, struct error *error)
{
    for (const pt_option *option = set->options; option->name; option++)
        if (option->required && option_value(set, option->name).kind == PT_VALUE_NONE)
            return fail_usage(error, "%s needs %s%s: %s", command,
                              option->positional ? "its " : "--", option->name,
                              option->help ? option->help : "see --help");
    return true;
}
