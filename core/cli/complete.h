/* `ptrace complete WORD...`, which the shells' completion functions call. No help lists it. */
#ifndef CLI_COMPLETE_H
#define CLI_COMPLETE_H

#include "cli/command.h"

/*
 * The words follow "ptrace", and the last is being typed. Prints what it may become, a line each:
 * the word, a tab, and a description. The line ":files" adds file names, and ":command" says that
 * the words after "--" are another program's.
 */
void complete(const struct command *const *commands, char **words);

#endif
