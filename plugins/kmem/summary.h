/* The one-row tables of `kmem stat`. As text they are perf's summaries. */
#ifndef KMEM_SUMMARY_H
#define KMEM_SUMMARY_H

#include "usage.h"

pt_result *slab_summary_new(pt_run *run);
void slab_summary_fill(pt_result *table, const struct usage *total);

pt_result *page_summary_new(pt_run *run);
void page_summary_fill(pt_run *run, pt_result *table, const struct usage *total);

#endif
