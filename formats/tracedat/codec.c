#include "tracedat/codec.h"

#include "base/text.h"

#include <zstd.h>
#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

bool codec_open(struct codec *codec, pt_text name, struct error *error)
{
    if (text_equals(name, "zstd")) {
        codec->zstd = ZSTD_createDCtx();
    } else if (text_equals(name, "zlib")) {
#ifdef HAVE_LIBDEFLATE
        codec->zlib = libdeflate_alloc_decompressor();
#else
        return fail(error, "it is compressed with zlib; install libdeflate-dev and rebuild ptrace");
#endif
    } else if (!text_equals(name, "none")) {
        return fail(error, "its compression, '%.*s', is neither zstd nor zlib",
                    (int)PT_MIN(name.length, 32), name.data);
    }
    return true;
}

void codec_close(struct codec *codec)
{
    ZSTD_freeDCtx(codec->zstd);
#ifdef HAVE_LIBDEFLATE
    libdeflate_free_decompressor(codec->zlib);
#endif
}

static bool decompress(const struct codec *codec, struct cursor packed, char *out, size_t size)
{
#ifdef HAVE_LIBDEFLATE
    if (codec->zlib)
        return libdeflate_zlib_decompress(codec->zlib, packed.at, packed.left, out, size, NULL) ==
               LIBDEFLATE_SUCCESS;
#endif
    return codec->zstd &&
           ZSTD_decompressDCtx(codec->zstd, out, size, packed.at, packed.left) == size;
}

const char *codec_unpack(const struct codec *codec, struct cursor *cursor, size_t limit,
                         pt_buffer *out)
{
    uint32_t packed_size = cursor_u32(cursor), size = cursor_u32(cursor);
    struct cursor packed = cursor_slice(cursor, packed_size);
    out->length = 0;
    if (cursor->overrun)
        return "a compressed block is cut short";
    if (size > limit)
        return "a compressed block would unpack to more than the limit";
    if (!decompress(codec, packed, pt_reserve(out, (size_t)size + 1), size))
        return "a compressed block does not unpack";
    out->length = size;
    return NULL;
}
