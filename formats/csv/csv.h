/* Results as CSV: for each table, a header and its rows. */
#ifndef CSV_CSV_H
#define CSV_CSV_H

#include "results/writer.h"

extern const struct writer_format csv_format;

#endif
