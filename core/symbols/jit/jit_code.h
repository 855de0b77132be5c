/* Functions that a process made at run time, and the two kinds of file that describe them. */
#ifndef SYMBOLS_JIT_CODE_H
#define SYMBOLS_JIT_CODE_H

#include "base/memory.h"
#include "machine/space.h"

#include <ptrace/stack.h>

#include <stdio.h>

struct jit_line {
    uint32_t offset; /* into the function; the line holds until the next */
    pt_source source;
};

struct jit_function {
    uint64_t start, time;
    const struct image *dump; /* the jitdump that tells of it, or NULL */
    const char *name;
    const struct jit_line *lines; /* in order */
    uint32_t size, line_count, order;
    bool contested; /* another function has had some of its addresses */
};

/* What has been read of a file that may still be growing. A zeroed one is empty. */
struct jit_file {
    PT_ARRAY(struct jit_function *) functions;
    const struct image *image; /* of a jitdump */
    struct arena memory;
    uint64_t position; /* of the first byte that is not yet understood */
    const char *problem;
    struct {
        bool swapped, own_clock;
        uint64_t line_bias;
        pt_map *by_index;  /* the runtime's number for a function -> struct jit_function * */
        pt_map *announced; /* a start -> the lines of the function that will be loaded there */
    } dump;
};

/* Each adds the functions that have been written since it was last called. */
void perf_map_read(struct jit_file *file, FILE *stream, bool growing);
void jitdump_read(struct jit_file *file, FILE *stream);

/* Adds a copy of the function, with that name. Returns NULL if it is empty, or one too many. */
struct jit_function *jit_file_add(struct jit_file *file, struct jit_function function,
                                  pt_text name);
void jit_file_release(struct jit_file *file);

/*
 * Which of a file's functions lies where: a later one replaces what it overlaps. Zeroed is empty.
 */
struct jit_layout {
    struct spaces *spaces;
    size_t placed;
};

/* Places the functions that were made by that time. Returns whether there were any new ones. */
bool jit_layout_advance(struct jit_layout *layout, const struct jit_file *file, uint64_t time);
/* Places them all, marking those that overlap. */
void jit_layout_contest(struct jit_layout *layout, const struct jit_file *file);
struct jit_function *jit_layout_find(const struct jit_layout *layout, const struct jit_file *file,
                                     uint64_t address);

pt_source jit_function_line(const struct jit_function *function, uint64_t address);

#endif
