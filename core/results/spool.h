/* Output that waits for its turn in a temporary file, so that it takes no memory. */
#ifndef RESULTS_SPOOL_H
#define RESULTS_SPOOL_H

#include "base/output.h"

struct spool {
    struct output output;
};

struct spool *spool_new(void);
/* Appends all that was spooled. A failure of the spool becomes a failure of `to`. */
void spool_copy(struct spool *spool, struct output *to);
void spool_free(struct spool *spool);

#endif
