#include "perfdata/embed.h"

#include "base/output.h"
#include "event/perf/record.h"
#include "perfdata/layout.h"
#include "perfdata/put.h"
#include "perfdata/symbol_section.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { COPY_BLOCK = 8 << 20 };

/* Returns zero or an errno. */
static int copy_range(const struct input *input, uint64_t start, uint64_t end, int fd)
{
    int failure = 0;
    for (uint64_t at = start; at < end && !failure; at += COPY_BLOCK) {
        size_t size = PT_MIN(end - at, COPY_BLOCK);
        failure = write_fully(fd, input->map + at, size);
        release_mapped(input->map + at, size);
    }
    return failure;
}

bool copy_input(const struct input *input, int fd, struct error *error)
{
    int failure = copy_range(input, 0, input->size, fd);
    return !failure || fail(error, "%s", strerror(failure));
}

bool copy_with_symbols(struct input *input, pt_text symbols, int fd, struct error *error)
{
    uint64_t header_size = load_u64(input->map + MAGIC_SIZE);
    enum placement placement = header_size == PIPE_HEADER_SIZE ? IN_PIPE
                               : __builtin_bswap64(header_size) == PIPE_HEADER_SIZE
                                   ? IN_SWAPPED_PIPE
                                   : AT_FILE_END;
    bool is_pipe = placement != AT_FILE_END;
    uint64_t cut = is_pipe ? PIPE_HEADER_SIZE : input->size;
    input->position = cut;
    if (is_pipe)
        free(take_pipe_section(input, placement == IN_SWAPPED_PIPE).bytes.data);
    pt_buffer section = {0};
    if (!put_symbol_section(&section, symbols, placement, error))
        return false;
    int failure = copy_range(input, 0, cut, fd);
    failure = failure ? failure : write_fully(fd, section.data, section.length);
    failure = failure ? failure : copy_range(input, input->position, input->size, fd);
    free(section.data);
    return !failure || fail(error, "%s", strerror(failure));
}

/* The offset of the build ids' entry in the table of features, or zero if there is none. */
static uint64_t build_id_entry(const struct input *input)
{
    struct file_header header;
    memcpy(&header, input->map, sizeof header);
    if (!(header.features[0] >> FEATURE_BUILD_ID & 1))
        return 0;
    uint64_t earlier = header.features[0] & ((1U << FEATURE_BUILD_ID) - 1);
    return header.data.offset + header.data.size +
           (uint64_t)__builtin_popcountll(earlier) * sizeof(struct file_section);
}

static void put_longer_list(pt_buffer *out, const struct input *input, uint64_t entry,
                            const pt_binary *binaries, size_t count)
{
    struct cursor place = input_range(input, entry, sizeof(struct file_section));
    uint64_t offset = cursor_u64(&place);
    struct cursor listed = input_range(input, offset, cursor_u64(&place));
    pt_put(out, (pt_text){listed.at ? (const char *)listed.at : "", listed.left});
    for (size_t i = 0; i < count; i++)
        put_build_id(out, binaries[i].path->data, PERF_RECORD_MISC_USER, binaries[i].build_id);
}

/* The longer list of build ids goes at the end too, and is pointed to only once it is there. */
bool append_symbols(const struct input *input, pt_text symbols, const pt_binary *binaries,
                    size_t binary_count, int fd, struct error *error)
{
    pt_buffer tail = {0};
    uint64_t entry = binary_count ? build_id_entry(input) : 0;
    if (entry)
        put_longer_list(&tail, input, entry, binaries, binary_count);
    const struct file_section list = {input->size, tail.length};
    bool done = put_symbol_section(&tail, symbols, AT_FILE_END, error);
    int failure = done ? write_fully(fd, tail.data, tail.length) : 0;
    if (done && !failure && entry && pwrite(fd, &list, sizeof list, (off_t)entry) < 0)
        failure = errno;
    free(tail.data);
    return failure ? fail(error, "%s", strerror(failure)) : done;
}
