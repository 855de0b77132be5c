/* Dynamic probes: from "uprobe:libc:open(path=arg1:string)" to the kernel's definitions. */
#ifndef LIVE_PROBES_PROBE_H
#define LIVE_PROBES_PROBE_H

#include "base/error.h"

#include <ptrace/text.h>

enum { MAX_PROBED_FUNCTIONS = 256 };

struct probe {
    bool in_kernel, on_return;
    const char *file;     /* as the user named it; NULL in the kernel */
    const char *function; /* a name, a glob, or 0x and an address or file offset */
    uint64_t offset;      /* into the function */
    const char *arguments;
};

/* One place to probe. Static functions may share a name, and then one event has several. */
struct site {
    const char *function;
    const char *place; /* "vfs_read+4", or an offset in the file: "0x98930" */
};

/* Those of one function are adjacent. The caller frees `items`. */
struct sites {
    struct site *items;
    size_t count, capacity;
    const char *path; /* of the file; NULL in the kernel */
    uint16_t machine; /* the file's EM_* */
};

bool parse_probe(const char *text, struct probe *probe, struct error *error);
/* Reads "FUNCTION[+OFFSET]" and the arguments after it. */
bool parse_probe_point(const char *text, struct probe *probe, struct error *error);
/* What the event is called for one of the functions: "uprobe:libc:open". */
const char *probe_name(const struct probe *probe, const char *function);
/* The arguments in the kernel's syntax, each after a space. NULL on error. */
const char *translate_arguments(const struct probe *probe, uint16_t machine, struct error *error);

/* The real path of a program or library, given as a path or a short name. NULL on error. */
const char *locate_binary(const char *name, struct error *error);
bool find_user_sites(const struct probe *probe, struct sites *sites, struct error *error);
/* Finds at least one site, and at most MAX_PROBED_FUNCTIONS, if this kernel can probe them. */
bool find_sites(const struct probe *probe, struct sites *sites, struct error *error);

#endif
