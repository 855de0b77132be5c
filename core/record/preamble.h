/* All that a perf.data holds besides the kernel's records, in each of the two layouts. */
#ifndef RECORD_PREAMBLE_H
#define RECORD_PREAMBLE_H

#include "record/describe.h"

/* Each starts an empty buffer. The file's header, which is returned, gives its data no size yet. */
struct file_header put_file_preamble(pt_buffer *out, const struct sampler *sampler,
                                     const struct features *features);
void put_pipe_preamble(pt_buffer *out, const struct sampler *sampler,
                       const struct features *features);
/* Appends the sections that follow a file's data, and lists them in its header. */
void put_file_ending(pt_buffer *out, struct file_header *header, const struct features *features);

/* Appends the header of a record whose body has this size. */
void put_record_header(pt_buffer *out, uint32_t type, size_t body_size);

#endif
