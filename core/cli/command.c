#include "cli/command.h"

#include "base/text.h"
#include "cli/help.h"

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

bool show_help_if_asked(char **words, const pt_plugin *about, const char *operands)
{
    while (*words && !list_contains("-h|--help", '|', *words))
        words++;
    if (!*words)
        return false;
    pt_buffer text = {0};
    put_description(&text, about->name, operands, about);
    print_help(&text);
    return true;
}
