/* One zstd stream, fed by compressed records. Its own records run on from one to the next. */
#ifndef PERFDATA_INFLATE_H
#define PERFDATA_INFLATE_H

#include "base/cursor.h"

struct inflater;

/* With `swapped`, it turns the headers of the records to our byte order. */
struct inflater *inflater_new(bool swapped);
void inflater_free(struct inflater *inflater);

/* Copies a compressed record's data. Only when the inflater is not busy. */
const char *inflater_feed(struct inflater *inflater, uint32_t record_type, struct cursor body);
/* Whether inflater_run() has more to do. False for NULL. */
bool inflater_busy(const struct inflater *inflater);
/* Appends a bounded amount of whole records. Like the above, returns a fault's cause or NULL. */
const char *inflater_run(struct inflater *inflater, pt_buffer *records);
/* Whether the stream stands inside a record. False for NULL. */
bool inflater_has_partial(const struct inflater *inflater);

#endif
