/*
 * The finders for a file that is no longer at its path, or never was, but whose build id is known.
 */
#include "symbols/binary.h"

#include "symbols/find/id_index.h"

bool find_by_build_id(const struct search *search, struct binary *binary)
{
    return open_indexed_code(&binary->file, search->symfs, &binary->build_id);
}

bool find_on_server(const struct search *search, struct binary *binary)
{
    const pt_build_id *id = &binary->build_id;
    return open_with_id(&binary->file,
                        remote_fetch(&search->origin->remote, REMOTE_EXECUTABLE, id, NULL), id);
}

/* Sets the offset that the segment had in the file, if it is what `code` maps. */
static bool place_segment(GElf_Phdr *segment, bool first, const struct mapping *code)
{
    uint64_t length = code->end - code->start;
    for (uint64_t page = 4 << 10; page <= 64 << 10; page *= 4) {
        uint64_t slack = segment->p_vaddr % page;
        uint64_t pages = (slack + segment->p_memsz + page - 1) & -page;
        /* A loader begins by mapping the whole span of the file. */
        if (length == pages || (first && !code->offset && length > pages)) {
            segment->p_offset = code->offset + slack;
            segment->p_filesz = segment->p_memsz;
            return true;
        }
    }
    return false;
}

/*
 * A debug file keeps the addresses and sizes of segments, but not their offsets. The recorded
 * mapping supplies that of the code, provided that only one segment could have made it.
 */
static bool place_code(struct elf_file *file, const struct mapping *code)
{
    size_t placed = 0;
    for (size_t i = 0; i < file->segments.count; i++) {
        GElf_Phdr segment = file->segments.items[i];
        if ((segment.p_flags & PF_X) && place_segment(&segment, i == 0, code))
            file->segments.items[placed++] = segment;
    }
    file->segments.count = placed;
    return placed == 1;
}

bool find_debug_in_its_stead(const struct search *search, struct binary *binary)
{
    if (!binary_find_debug(binary) || !place_code(&binary->debug, &search->image->code))
        return false;
    binary->file = binary->debug;
    binary->debug = (struct elf_file){0};
    binary->lacks_code = true;
    return true;
}
