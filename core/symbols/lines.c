/* Text passes through one small buffer, which keeps an unfinished line for the next chunk. */
#include "symbols/lines.h"

#include "base/cursor.h"
#include "base/scan.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

enum { CHUNK = 64 << 10, MAX_TEXT_MIB = 256 };

struct reader {
    const char *path;
    line_handler *handler;
    void *state;
    struct error *error;
    size_t line_number, total;
    size_t held; /* the start of a line, kept in `text` until its end comes */
    char raw[CHUNK], text[2 * CHUNK];
};

static bool take_line(struct reader *reader, const char *start, const char *end)
{
    pt_text line = {start, (size_t)(end - start)};
    if (!reader->line_number++)
        take_prefix(&line, "\xef\xbb\xbf");
    line = without_trailing_blanks(without_leading_blanks(line));
    if (!line.length || *line.data == '#')
        return true;
    const char *fault = reader->handler(reader->state, line);
    return !fault ||
           fail(reader->error, "%s: line %zu: %s", reader->path, reader->line_number, fault);
}

/* Takes the lines that `added` more bytes of text complete. */
static bool take_text(struct reader *reader, size_t added)
{
    const char *start = reader->text, *end = start + reader->held + added, *newline;
    for (; (newline = memchr(start, '\n', (size_t)(end - start))); start = newline + 1)
        if (!take_line(reader, start, newline))
            return false;
    reader->held = (size_t)(end - start);
    reader->total += added;
    memmove(reader->text, start, reader->held);
    if (reader->held >= CHUNK)
        return fail(reader->error, "%s: line %zu: longer than %d bytes", reader->path,
                    reader->line_number + 1, CHUNK);
    if (reader->total > (size_t)MAX_TEXT_MIB << 20)
        return fail(reader->error, "%s: more than %d MiB of text", reader->path, MAX_TEXT_MIB);
    return true;
}

static bool take_plain(struct reader *reader, FILE *file, size_t size)
{
    memcpy(reader->text, reader->raw, size);
    for (; size; size = fread(reader->text + reader->held, 1, CHUNK, file))
        if (!take_text(reader, size))
            return false;
    return true;
}

static bool take_compressed(struct reader *reader, FILE *file, size_t size, ZSTD_DStream *stream)
{
    size_t pending = 0;
    for (; size; size = fread(reader->raw, 1, CHUNK, file)) {
        /* zstd leaves a frame's last byte unread until it has given all the frame's text. */
        for (ZSTD_inBuffer in = {reader->raw, size, 0}; in.pos < in.size;) {
            ZSTD_outBuffer out = {reader->text + reader->held, CHUNK, 0};
            pending = ZSTD_decompressStream(stream, &out, &in);
            if (ZSTD_isError(pending))
                return fail(reader->error, "%s: cannot decompress: %s", reader->path,
                            ZSTD_getErrorName(pending));
            if (!take_text(reader, out.pos))
                return false;
        }
    }
    return !pending || fail(reader->error, "%s: the compressed data is cut short", reader->path);
}

static bool take_file(struct reader *reader, FILE *file)
{
    size_t size = fread(reader->raw, 1, CHUNK, file);
    bool compressed = load_u32(reader->raw) == ZSTD_MAGICNUMBER;
    ZSTD_DStream *stream = compressed ? ZSTD_createDStream() : NULL;
    bool sound =
        stream ? take_compressed(reader, file, size, stream) : take_plain(reader, file, size);
    if (ferror(file))
        sound = fail(reader->error, "cannot read %s: %s", reader->path, strerror(errno));
    ZSTD_freeDStream(stream);
    return sound && take_line(reader, reader->text, reader->text + reader->held);
}

bool read_lines(const char *path, line_handler *handler, void *state, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    struct reader *reader = pt_alloc(1, sizeof *reader);
    reader->path = path;
    reader->handler = handler;
    reader->state = state;
    reader->error = error;
    bool sound = take_file(reader, file);
    free(reader);
    fclose(file);
    return sound;
}
