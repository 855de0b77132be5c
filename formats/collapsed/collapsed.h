/* Collapsed stacks as a source: lines of "root;...;leaf weight". */
#ifndef COLLAPSED_COLLAPSED_H
#define COLLAPSED_COLLAPSED_H

#include "event/source_format.h"

extern const struct source_format collapsed_format;

#endif
