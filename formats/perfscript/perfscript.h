/* The text that `perf script` prints, as a source. */
#ifndef PERFSCRIPT_PERFSCRIPT_H
#define PERFSCRIPT_PERFSCRIPT_H

#include "event/source_format.h"

extern const struct source_format perfscript_format;

#endif
