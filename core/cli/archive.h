/* Recordings that carry their own symbols. */
#ifndef CLI_ARCHIVE_H
#define CLI_ARCHIVE_H

#include "base/input.h"
#include "cli/command.h"
#include "symbols/find/keeper.h"

extern const struct command ARCHIVE_COMMAND;

/* Adds its symbols to the file just recorded, at whose end `fd` stands. A failure is a warning. */
void embed_symbols(int fd, const char *path, const struct keeper *keeper);

/* archive_folder.c: `input` is the `data` of a folder, and `path` must be free or an empty one. */
bool write_archive_folder(struct input *input, pt_text symbols, const char *path,
                          struct error *error);

#endif
