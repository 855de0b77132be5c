/* --help, written from the descriptions of commands, handlers and options. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include <ptrace/plugin.h>

void put_options(pt_buffer *out, const char *heading, const pt_option *options);
/*
 * The usage line, summary, help, options and example. `operands` follow the options in the first.
 */
void put_description(pt_buffer *out, const char *command, const char *operands,
                     const pt_plugin *about);
/* One line of a list of commands or options. */
void put_entry(pt_buffer *out, const char *name, const char *text);
/* Writes the text to standard output, and frees it. */
void print_help(pt_buffer *text);

#endif
