/* The commands that are no handler's. main.c lists them. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/arguments.h"

struct command {
    const pt_plugin *about; /* its name, help and options */
    /* Returns the exit status; where that is zero, the error decides it. */
    int (*main)(char **words, struct error *error);
    /* For completion: the lists of options that it takes beside its own, and its first words. */
    const pt_option *shares[3];
    const char *actions; /* "show|new" */
};

/*
 * Takes the next option into the first of the sets that has it, and returns it; NULL on error.
 * The sets end with one that has no options.
 */
const pt_option *take_command_option(struct arguments *arguments, struct option_set *sets,
                                     const char *command, struct error *error);

extern const struct command STAT_COMMAND, DOCTOR_COMMAND;
/* Prints the command's help, if the words ask for it. */
bool show_help_if_asked(char **words, const pt_plugin *about, const char *operands);

extern const struct command LIST_COMMAND, PROBE_COMMAND, SCRIPTS_COMMAND, FLAMEGRAPH_COMMAND;

#endif
