/* trace-cmd's trace.dat, versions 6 and 7. */
#ifndef TRACEDAT_TRACEDAT_H
#define TRACEDAT_TRACEDAT_H

#include "event/source_format.h"

extern const struct source_format tracedat_format;

#endif
