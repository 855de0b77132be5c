/* Results as one JSON object, with a row on each line. */
#ifndef JSON_JSON_H
#define JSON_JSON_H

#include "results/writer.h"

extern const struct writer_format json_format;

#endif
