/* Tables on standard output, for a command that has no handler to do it. */
#ifndef CLI_TABLES_H
#define CLI_TABLES_H

#include "results/report.h"

struct tables {
    struct output output;
    struct report *report;
};

/* `format` is what --format was given. */
bool tables_open(struct tables *tables, const char *format, struct error *error);
pt_result *tables_add(struct tables *tables, const char *name, const pt_column *columns,
                      struct error *error);
/* Writes them, unless there has been an error. */
void tables_close(struct tables *tables, struct error *error);

#endif
