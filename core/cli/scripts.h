/* The parts of `ptrace scripts`. */
#ifndef CLI_SCRIPTS_H
#define CLI_SCRIPTS_H

#include "base/error.h"

typedef void handler_visitor(void *context, const char *name, const char *summary);

/* Each that `ptrace run NAME` can run. */
void visit_handlers(handler_visitor *visit, void *context);
/* `format` is what --format was given. */
void list_handlers(const char *format, struct error *error);
/* `ptrace scripts new`, with the words that follow it. */
void write_starter(char **words, struct error *error);

#endif
