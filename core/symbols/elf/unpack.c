/* Each format is unpacked in steps, so that the output can be held to a limit. */
#include "symbols/elf/unpack.h"

#include "base/scan.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#ifdef HAVE_LIBLZMA
#include <lzma.h>
#endif

enum { STEP = 256 << 10, MAX_UNPACKED = 256 << 20 };

static const char *outcome(bool complete, const pt_buffer *out)
{
    if (out->length > MAX_UNPACKED)
        return "it unpacks to more than 256 MiB";
    return complete ? NULL : "its compressed data is damaged";
}

static const char *unpack_xz(pt_text packed, pt_buffer *out)
{
#ifdef HAVE_LIBLZMA
    lzma_stream stream = {.next_in = (const uint8_t *)packed.data, .avail_in = packed.length};
    lzma_ret status = lzma_stream_decoder(&stream, MAX_UNPACKED, 0);
    while (status == LZMA_OK && out->length <= MAX_UNPACKED) {
        stream.next_out = (uint8_t *)pt_reserve(out, STEP);
        stream.avail_out = STEP;
        status = lzma_code(&stream, LZMA_FINISH);
        out->length += STEP - stream.avail_out;
    }
    lzma_end(&stream);
    return outcome(status == LZMA_STREAM_END, out);
#else
    (void)packed, (void)out;
    return "its symbols are packed with xz: install liblzma-dev, and build ptrace again";
#endif
}

static const char *unpack_zstd(pt_text packed, pt_buffer *out)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer in = {packed.data, packed.length, 0};
    size_t pending = 1;
    while (stream && pending && !ZSTD_isError(pending) && in.pos < in.size &&
           out->length <= MAX_UNPACKED) {
        ZSTD_outBuffer step = {pt_reserve(out, STEP), STEP, 0};
        pending = ZSTD_decompressStream(stream, &step, &in);
        out->length += step.pos;
    }
    ZSTD_freeDStream(stream);
    return outcome(!pending, out);
}

static const char *unpack_gzip(pt_text packed, pt_buffer *out)
{
    enum { GZIP_HEADER = 16 };
    z_stream stream = {.next_in = (const uint8_t *)packed.data, .avail_in = (uInt)packed.length};
    int status = inflateInit2(&stream, GZIP_HEADER + MAX_WBITS);
    while (status == Z_OK && out->length <= MAX_UNPACKED) {
        stream.next_out = (uint8_t *)pt_reserve(out, STEP);
        stream.avail_out = STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        out->length += STEP - stream.avail_out;
    }
    inflateEnd(&stream);
    return outcome(status == Z_STREAM_END, out);
}

const char *unpack(pt_text packed, pt_buffer *out)
{
    if (has_prefix(packed, "\3757zXZ"))
        return unpack_xz(packed, out);
    if (has_prefix(packed, "\x28\xb5\x2f\xfd"))
        return unpack_zstd(packed, out);
    return has_prefix(packed, "\x1f\x8b") ? unpack_gzip(packed, out) : "not an ELF file";
}
