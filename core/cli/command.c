#include "cli/command.h"

const pt_option *take_command_option(struct arguments *arguments, struct option_set *sets,
                                     const char *command, struct error *error)
{
    const char *spelling = peek_option(arguments);
    for (struct option_set *set = sets; set->options; set++) {
        const pt_option *option = find_option(set->options, spelling);
        if (option)
            return take_option(arguments, set, option, error) ? option : NULL;
    }
    error_set(error, STATUS_USAGE, "%s has no option %s; see `ptrace %s --help`", command, spelling,
              command);
    return NULL;
}
