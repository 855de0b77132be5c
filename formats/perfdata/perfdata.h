/* perf.data as a source: the file and pipe layouts, plain or compressed. */
#ifndef PERFDATA_PERFDATA_H
#define PERFDATA_PERFDATA_H

#include "event/source_format.h"

extern const struct source_format perfdata_format;

#endif
