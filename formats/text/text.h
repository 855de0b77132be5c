/* Results for people: aligned tables, histograms and collapsed stacks. */
#ifndef TEXT_TEXT_H
#define TEXT_TEXT_H

#include "results/writer.h"

extern const struct writer_format text_format;

#endif
