/* What a recording stores about its own addresses. docs/archive.md gives the encoding. */
#ifndef SYMBOLS_STORED_H
#define SYMBOLS_STORED_H

#include "event/source.h"
#include "machine/space.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/dwarf/unwind_rule.h"
#include "symbols/jit/jit_code.h"

enum { MAX_STORED_PLACES = 8 << 20, MAX_STORED_STEPS = 1024, IMAGE_KEY_WORDS = 6 };
enum { STORED_KERNEL_WAS_KNOWN = 1 };
enum { STORED_RULE_OUTERMOST = 1, STORED_RULE_SIGNAL_FRAME = 2 };

enum part { PART_NAME = 1, PART_RULE = 2, PART_LINES = 4, PART_VARIABLE = 8, ALL_PARTS = 15 };

/* What is known of one address. Only the members of the `parts` that it has are set. */
struct place {
    unsigned parts;

    const pt_name *symbol, *library;
    uint64_t offset;

    const struct unwind_rule *rule; /* NULL where the code has none by design */

    pt_source line;
    size_t call_count;
    struct inlined_call calls[MAX_INLINE_DEPTH];

    const pt_name *variable;
};

/* stored_read.c. The functions that take a `struct stored` also take NULL, which knows nothing. */
struct stored;

/* NULL if the source stores nothing or, with a warning, if that is malformed. */
struct stored *stored_open(const struct source *source);
void stored_free(struct stored *stored);
/* Whether that part of the place is known. `image` is NULL for a kernel address in no mapping. */
bool stored_find(const struct stored *stored, const struct image *image, uint64_t address,
                 enum part part, struct place *place);
/* Adds the functions that are stored for the file's image. False if there are none. */
bool stored_jitdump(const struct stored *stored, struct jit_file *file);
/* 32, 64, or zero if unknown. */
uint8_t stored_code_bits(const struct stored *stored, const struct image *image);
/* Whether it was written with the kernel's table at hand, so that a missing name had none. */
bool stored_knows_kernel(const struct stored *stored);

/* stored_write.c */
struct storer;

struct storer *storer_new(void);
/* Lists an image even if it has no place. */
void storer_add_image(struct storer *storer, const struct image *image);
void storer_add(struct storer *storer, const struct image *image, uint64_t address,
                const struct place *place);
/* The functions of one jitdump must be added together, and in its order. */
void storer_add_function(struct storer *storer, const struct jit_function *function);
/* Appends the encoding of all that was added, and frees the storer. */
void storer_finish(struct storer *storer, bool kernel_was_known, pt_buffer *out);

#endif
