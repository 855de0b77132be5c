/* Where a perf.data keeps its own symbols, out of perf's way. docs/archive.md gives the layout. */
#ifndef PERFDATA_SYMBOL_SECTION_H
#define PERFDATA_SYMBOL_SECTION_H

#include "base/input.h"
#include "event/source.h"

/* The section as it was found in the input, not yet checked. */
struct symbol_section {
    uint64_t offset;
    pt_buffer bytes;
};

/* Takes the section from the end of a mapped file, which then seems to end before it. */
struct symbol_section take_file_section(struct input *input);
/* Takes the section from the records that are next in a pipe. */
struct symbol_section take_pipe_section(struct input *input, bool swapped);
/* Gives its contents to the source, or notes the damage there. Frees the section. */
void unpack_symbol_section(struct symbol_section section, struct source *source);

enum placement { AT_FILE_END, IN_PIPE, IN_SWAPPED_PIPE };

/* Appends a section with these contents: what ends a file, or what follows a pipe's header. */
bool put_symbol_section(pt_buffer *out, pt_text contents, enum placement placement,
                        struct error *error);

#endif
