/* Writes a sampler's records as perf.data. Whatever has been written can be read at any moment. */
#ifndef RECORD_WRITER_H
#define RECORD_WRITER_H

#include "base/cursor.h"
#include "record/describe.h"

/* Set the first three and, if wanted, the next two, and leave the rest zero. */
struct perfdata_writer {
    int fd;
    bool is_pipe;
    int level; /* of compression; zero for none */
    /* Is shown the body of each PERF_RECORD_MMAP2. */
    void (*on_mapping)(void *context, struct cursor body);
    void *context;

    /* A file also gets the sections that are added before perfdata_finish(). */
    struct features features;
    int failure; /* the errno of the first write that failed; later ones are dropped */
    uint64_t bytes, samples, first_time, last_time;
    uint64_t lost, lost_samples; /* two accounts of the same loss */

    struct file_header header;
    uint64_t record_bytes; /* before compression */
    struct ZSTD_CCtx_s *compressor;
    pt_buffer staged;
};

/* Writes all that precedes the records. */
void perfdata_begin(struct perfdata_writer *writer, const struct sampler *sampler);
/* A record_consumer, whose context is the writer. */
void perfdata_write(void *context, pt_text first, pt_text second);
/* Writes a record without a body: FINISHED_INIT or FINISHED_ROUND. */
void perfdata_mark(struct perfdata_writer *writer, uint32_t type);
void perfdata_finish(struct perfdata_writer *writer);
void perfdata_writer_release(struct perfdata_writer *writer);

#endif
