/* Gathers the addresses of a recording, and then all that is known of them, to be stored in it. */
#ifndef SYMBOLS_HARVEST_H
#define SYMBOLS_HARVEST_H

#include "symbols/symbols.h"

struct harvest;

/* What a harvest gives. Set `thorough` and leave the rest zero; the caller frees the rest. */
struct crop {
    bool thorough; /* read every frame's source lines, however slow that is */
    pt_buffer stored;
    PT_ARRAY(pt_binary) binaries; /* the programs and libraries that were hit */
};

struct harvest *harvest_new(struct symbols *symbols);
void harvest_free(struct harvest *harvest);

/* The sample's own address, its stack, its branches and its data address. */
void harvest_sample(struct harvest *harvest, const struct sample *sample);
/* A value that may be an address of the kernel's code or static data. */
void harvest_kernel_value(struct harvest *harvest, uint64_t value);
/* An address that may be that of one of the task's static variables. */
void harvest_variable(struct harvest *harvest, const struct task *task, uint64_t address);

void harvest_finish(struct harvest *harvest, struct crop *crop);

#endif
