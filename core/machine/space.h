/* Address spaces: which file lies at an address now. Nothing here opens a file. */
#ifndef MACHINE_SPACE_H
#define MACHINE_SPACE_H

#include "event/sideband.h"

struct mapping {
    uint64_t start, end, offset; /* memory with no file behind it has `offset` equal to `start` */
    struct image *image;
};

/* A file as the recording identifies it. Equal ones are the same pointer, and last for the run. */
struct image {
    const pt_name *path; /* without " (deleted)"; "/tmp/perf-PID.map" for code made at run time */
    pt_build_id build_id;
    uint64_t device, inode;
    bool kernel;
    bool anonymous;      /* no file lies behind it */
    bool deleted;        /* what is at its path now is another file */
    struct mapping code; /* its first executable mapping, as recorded; zeroed if it has none */
    uint8_t code_bits;   /* 32, 64 or 0 for unknown; set by the symbols layer if `probed` */
    bool probed;
    int32_t pid; /* of the first process to map it */
    const char
        *held; /* in a live run, a path that leads to it for good; set by the symbols layer */
    struct binary *binary; /* belongs to the symbols layer, which sets it on first use */
};

/* Shared by the threads of a process. */
struct space;

/* All the images of a run, and the kernel's own space. */
struct spaces;

struct spaces *spaces_new(void);
void spaces_free(struct spaces *spaces);
struct space *spaces_kernel(struct spaces *spaces);
/* Images by index, in the order first mapped. NULL past the last. */
struct image *spaces_image_at(const struct spaces *spaces, size_t index);

/* Each of these three gives a reference for space_drop(), which also takes NULL. */
struct space *space_new(struct spaces *spaces, int32_t pid);
struct space *space_share(struct space *space);
/* The parent's maps as they are now. Cheap, as most children exec at once. */
struct space *space_fork(struct space *parent, int32_t pid);
void space_drop(struct space *space);

/* Applies a SIDEBAND_MAP, which replaces whatever it overlaps. */
void space_map(struct space *space, const struct sideband *map);
/* NULL when nothing is mapped there. Good until the space changes. */
const struct mapping *space_find(const struct space *space, uint64_t address);
/* What has been mapped since the last exec. */
struct footprint {
    struct image *program; /* the first file with code, or NULL */
    uint64_t end;          /* of the highest mapping; zero if there was none */
};

struct footprint space_footprint(const struct space *space);
/* The mapping at the address, or else the nearest below it. NULL if there is none. */
const struct mapping *space_find_below(const struct space *space, uint64_t address);
/* Never zero. Spaces of equal generation, at any two times, give every address one meaning. */
uint64_t space_generation(const struct space *space);
/* Gives it a new generation, as addresses have changed their meaning without a new mapping. */
void space_renew(struct space *space);

#endif
