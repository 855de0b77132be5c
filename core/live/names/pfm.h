/* The events that libpfm4 names. It is loaded on first use, as linking it slows every start. */
#ifndef LIVE_NAMES_PFM_H
#define LIVE_NAMES_PFM_H

#include "live/names/request.h"

typedef void pfm_visitor(void *context, const char *name, const char *description);

/* Appends the event of that name, if libpfm4 knows one. */
void find_pfm_event(const struct request *request);
/* Visits the events of this machine's PMUs, and each of their unit masks. */
void each_pfm_event(pfm_visitor *visit, void *context);
/* The value that the PMU's register gets for the event. False if libpfm4 does not know it. */
bool pfm_raw_code(const char *name, uint64_t *code);
/* NULL, or what to install so that its names are known. */
const char *pfm_missing(void);

#endif
