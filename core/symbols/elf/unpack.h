/* Decompresses ELF files that are stored packed: kernel modules, and .gnu_debugdata. */
#ifndef SYMBOLS_UNPACK_H
#define SYMBOLS_UNPACK_H

#include <ptrace/text.h>

/* Fills an empty buffer from xz, zstd or gzip data. Returns NULL, or else why it could not. */
const char *unpack(pt_text packed, pt_buffer *out);

#endif
