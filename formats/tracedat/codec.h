/* The compressed blocks of a version 7 file: two sizes, and then zstd or zlib data. */
#ifndef TRACEDAT_CODEC_H
#define TRACEDAT_CODEC_H

#include "base/cursor.h"
#include "base/error.h"

/* A zeroed one can unpack nothing. */
struct codec {
    struct ZSTD_DCtx_s *zstd;
    struct libdeflate_decompressor *zlib;
};

bool codec_open(struct codec *codec, pt_text name, struct error *error);
void codec_close(struct codec *codec);

/* Replaces `out` by the next block, of at most `limit` bytes. Returns NULL, or what is wrong. */
const char *codec_unpack(const struct codec *codec, struct cursor *cursor, size_t limit,
                         pt_buffer *out);

#endif
