/* Puts symbols into a perf.data, which must be mapped and have been opened as a source. */
#ifndef PERFDATA_EMBED_H
#define PERFDATA_EMBED_H

#include "base/input.h"

#include <ptrace/input.h>

/* Writes a copy of the input as it is. */
bool copy_input(const struct input *input, int fd, struct error *error);
/* Writes a copy of the input, with these symbols in place of any that it had. */
bool copy_with_symbols(struct input *input, pt_text symbols, int fd, struct error *error);

/*
 * Adds symbols, and the build ids of some binaries, to a finished recording in the file layout,
 * which `fd` writes to. The file is sound at every moment.
 */
bool append_symbols(const struct input *input, pt_text symbols, const pt_binary *binaries,
                    size_t binary_count, int fd, struct error *error);

#endif
