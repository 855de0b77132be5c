/* Results as one self-contained page: the sources in page/, and then the data that they draw. */
#ifndef HTML_HTML_H
#define HTML_HTML_H

#include "results/writer.h"

extern const struct writer_format html_format;

#endif
