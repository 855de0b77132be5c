/* Finds a readable copy of the source file that a frame's debug information names. */
#include "symbols/state.h"

#include "symbols/binary.h"
#include "symbols/find/paths.h"

/* A server has the very text that was compiled, where a local file may have been edited since. */
const pt_name *symbols_source_path(struct symbols *symbols, const pt_frame *frame)
{
    const pt_name *file = symbols_source(symbols, frame).file;
    if (!file)
        return NULL;
    const struct image *image = frame_of(frame)->image;
    const struct binary *binary = image ? image->binary : NULL;
    bool may_fetch = binary && *file->data == '/';
    const char *const places[] = {
        may_fetch
            ? remote_fetch(&symbols->origin.remote, REMOTE_SOURCE, &binary->build_id, file->data)
            : NULL,
        path_under(binary && binary->root ? binary->root : symbols->symfs, file->data),
        file->data,
    };
    for (size_t i = 0; i < PT_COUNT(places); i++)
        if (places[i] && is_regular_file(places[i]))
            return pt_name_of(places[i]);
    return NULL;
}
