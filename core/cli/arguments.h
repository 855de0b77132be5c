/* Reads options from a command line, by the same descriptions that --help shows. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "base/error.h"

#include <ptrace/plugin.h>

struct arguments {
    char **next;         /* ended by NULL */
    const char *letters; /* what is left of a word such as -ag */
};

/* Options, and the value of each: PT_NONE until it is given. */
struct option_set {
    const pt_option *options;
    pt_value *values;
    const char *lists; /* the options that gather a comma-separated list if repeated: "pid|tid" */
};

struct option_set option_set_new(const pt_option *options, const char *lists);
void option_set_release(struct option_set *set);

pt_value option_value(const struct option_set *set, const char *name);
/* NULL, false and `otherwise` when it was not given and has no preset. */
const char *option_text(const struct option_set *set, const char *name);
bool option_flag(const struct option_set *set, const char *name);
int64_t option_int(const struct option_set *set, const char *name, int64_t otherwise);

/* Gives one of the set's options a value, as if the user had. */
void option_give(struct option_set *set, const char *name, pt_value value);

/* Whether an option is next, rather than a bare word, "--" or the end. */
bool at_option(const struct arguments *arguments);
/* The next option as it was spelled, without its value: "-a", "--pid". */
const char *peek_option(const struct arguments *arguments);
/* The set's option of that spelling, or NULL. */
const pt_option *find_option(const pt_option *options, const char *spelling);
/* Takes the next option, which is the set's `option`, and its value. */
bool take_option(struct arguments *arguments, struct option_set *set, const pt_option *option,
                 struct error *error);
/* The set's first positional option that has no value yet, or NULL. */
const pt_option *next_positional(const struct option_set *set);
bool check_required(const struct option_set *set, const char *command, struct error *error);

#endif
