/* Events as CSV: the rows of `script`, with a column for each field. */
#include "export/export.h"
#include "script/script.h"

const struct exporter csv_exporter = {
    .suffixes = PT_STRINGS(".csv"),
    .state_size = sizeof(struct script),
    .start = script_start_table,
    .finish = script_finish_table,
    .release = script_release,
};
