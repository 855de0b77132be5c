/* What a recording tells of the machine that it was made on: the evidence for trusting a file. */
#ifndef SYMBOLS_ORIGIN_H
#define SYMBOLS_ORIGIN_H

#include "event/source.h"
#include "machine/space.h"
#include "symbols/find/processes.h"
#include "symbols/find/remote.h"

#include <time.h>

#define KERNEL_LIBRARY "[kernel.kallsyms]"

enum verdict { VERDICT_UNKNOWN, VERDICT_SAME, VERDICT_DIFFERENT };

/* Set the first three members and leave the rest zero. */
struct origin {
    const struct source *source;
    struct spaces *spaces;
    const char *kallsyms; /* the user's copy from that machine, or NULL */
    pt_map *build_ids;    /* path -> pt_build_id, which is empty if the path had several */
    size_t indexed;       /* how many of the input's binaries `build_ids` holds */
    /* Ways to its files, besides their paths. */
    struct processes processes;
    struct remote remote;
};

void origin_release(struct origin *origin);

/* Whether the image is the kernel proper, rather than a module or a user's file. */
bool is_kernel_proper(const struct image *image);
/* The kernel proper, or NULL if its mapping was not recorded. */
const struct image *origin_kernel(const struct origin *origin);

/* Whether a file with this build id is the one recorded. `image` NULL stands for the kernel. */
enum verdict origin_has_build_id(struct origin *origin, const struct image *image,
                                 const pt_build_id *id);
/* The recorded one; its length is zero if there is none. */
pt_build_id origin_build_id(struct origin *origin, const struct image *image);
/* The recorded kernel's release, as uname -r prints it, or NULL. */
const char *origin_release_name(const struct origin *origin);
/* Whether the recording's file is known to have been written before that date. */
bool origin_predates(const struct origin *origin, struct timespec date);
/* The running kernel's. Its length is zero if it is unknown. */
pt_build_id running_build_id(void);
/* Whether the recorded kernel is the one running here: by build id, or else by release. */
enum verdict origin_runs_here(struct origin *origin);
/* Whether the recording was made on a host of this one's name. */
enum verdict origin_is_this_host(const struct origin *origin);
/* False if the recorded machine could not have run code for this ELF machine. */
bool origin_could_run(const struct origin *origin, unsigned elf_machine);

#endif
