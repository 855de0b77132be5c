/* Reads a text file line by line, in constant memory, whether or not zstd has compressed it. */
#ifndef SYMBOLS_LINES_H
#define SYMBOLS_LINES_H

#include "base/error.h"

#include <ptrace/text.h>

/* Returns NULL, or what is wrong with the line, which ends the reading. */
typedef const char *line_handler(void *state, pt_text line);

/* Passes on each line that is not blank or a # comment, without white space around it or a BOM. */
bool read_lines(const char *path, line_handler *handler, void *state, struct error *error);

#endif
