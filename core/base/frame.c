/* A frame as text. The bytes are the recording's own, so callers escape them. */
#include <ptrace/stack.h>

static pt_text file_name(const pt_name *path)
{
    const char *slash = memrchr(path->data, '/', path->length);
    size_t skipped = slash ? (size_t)(slash + 1 - path->data) : 0;
    return (pt_text){path->data + skipped, path->length - skipped};
}

void pt_put_frame(pt_buffer *out, const pt_frame *frame)
{
    if (frame->symbol) {
        pt_put(out, pt_name_text(frame->symbol));
        return;
    }
    pt_text library = frame->library ? file_name(frame->library) : pt_text_of("");
    if (!library.length)
        library = pt_text_of("unknown");
    bool bracketed = library.data[0] == '[' && library.data[library.length - 1] == ']';
    if (!bracketed)
        pt_put_char(out, '[');
    pt_put(out, library);
    if (!bracketed)
        pt_put_char(out, ']');
}

void pt_put_location(pt_buffer *out, const pt_frame *frame)
{
    if (frame->symbol) {
        pt_put(out, pt_name_text(frame->symbol));
        pt_put_char(out, '+');
    }
    pt_put_string(out, "0x");
    pt_put_hex(out, frame->symbol ? frame->offset : frame->address, 0, '0');
}
