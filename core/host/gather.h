/* The pass over a recording that finds what it must store to be read anywhere. */
#ifndef HOST_GATHER_H
#define HOST_GATHER_H

#include "host/host.h"
#include "symbols/stored/harvest.h"

/* Of the job, set `symbols` and `report`. A thorough pass also warns of what it could not name. */
bool gather_symbols(struct job job, struct source *source, struct crop *crop, struct error *error);

#endif
