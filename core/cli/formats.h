/* The formats that this ptrace reads and writes. */
#ifndef CLI_FORMATS_H
#define CLI_FORMATS_H

#include "event/source_format.h"
#include "results/writer.h"

/* Recognises the input by its content. Errors name it. */
struct source *open_source(struct input *input, struct error *error);
/* NULL, with a usage error, if there is none of that name. */
const struct writer_format *find_writer(const char *name, struct error *error);
/* The format that a file's name ends in, as "out.json" does. NULL for any other, and for NULL. */
const char *format_of_path(const char *path);

#endif
