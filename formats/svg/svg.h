/* A stacks result as a flame graph. */
#ifndef SVG_SVG_H
#define SVG_SVG_H

#include "results/writer.h"

extern const struct writer_format svg_format;

#endif
