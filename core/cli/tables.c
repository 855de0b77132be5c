#include "cli/tables.h"

#include "cli/formats.h"

bool tables_open(struct tables *tables, const char *format, struct error *error)
{
    struct report_options options = {find_writer(format, error)};
    if (!options.format || !output_open(&tables->output, NULL, error))
        return false;
    tables->report = report_new(&options, &tables->output, (struct result_namer){0});
    return true;
}

pt_result *tables_add(struct tables *tables, const char *name, const pt_column *columns,
                      struct error *error)
{
    pt_result_spec spec = {sizeof spec, PT_RESULT_TABLE, name, .columns = columns};
    return report_add(tables->report, NULL, &spec, error);
}

void tables_close(struct tables *tables, struct error *error)
{
    if (error->status == STATUS_OK && report_check(tables->report, error))
        report_write(tables->report, &(struct quality){0});
    report_free(tables->report);
    output_close(&tables->output, error->status == STATUS_OK, error);
}
