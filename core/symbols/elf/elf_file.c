/* Opens ELF files, and answers what their headers can. */
#include "symbols/elf/elf_file.h"

#include "base/cursor.h"
#include "symbols/elf/unpack.h"
#include "symbols/find/paths.h"

#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* Real files have a handful. */
enum { MAX_SEGMENTS = 256 };

pt_build_id build_id_in_notes(const void *notes, size_t size)
{
    pt_build_id id = {0};
    for (struct cursor cursor = {notes, size}; cursor.left && !id.length;) {
        uint64_t name_size = cursor_u32(&cursor), id_size = cursor_u32(&cursor);
        uint32_t type = cursor_u32(&cursor);
        const uint8_t *name = cursor_take(&cursor, (name_size + 3) & ~3UL);
        const uint8_t *bytes = cursor_take(&cursor, id_size);
        cursor_take(&cursor, -id_size & 3);
        if (name && bytes && type == NT_GNU_BUILD_ID && name_size == sizeof ELF_NOTE_GNU &&
            memcmp(name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            id.length = (uint8_t)PT_MIN(id_size, PT_MAX_BUILD_ID);
            memcpy(id.bytes, bytes, id.length);
        }
    }
    return id;
}

bool build_ids_equal(const pt_build_id *a, const pt_build_id *b)
{
    for (size_t i = 0; i < PT_MAX_BUILD_ID; i++)
        if ((i < a->length ? a->bytes[i] : 0) != (i < b->length ? b->bytes[i] : 0))
            return false;
    return a->length && b->length;
}

static void take_build_id(struct elf_file *file, const Elf_Data *notes)
{
    if (notes && !file->build_id.length)
        file->build_id = build_id_in_notes(notes->d_buf, notes->d_size);
}

/* Notes are sought by section first, as the segments of a debug file do not match its contents. */
static bool read_headers(struct elf_file *file)
{
    if (!file->elf || !gelf_getehdr(file->elf, &file->header))
        return false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
            take_build_id(file, elf_getdata(section, NULL));
    GElf_Phdr segment;
    for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            *PT_PUSH(file->segments) = segment;
        else if (segment.p_type == PT_NOTE && !file->build_id.length)
            take_build_id(file, elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset,
                                                     segment.p_filesz, ELF_T_NHDR));
    }
    return true;
}

const char *elf_file_open(struct elf_file *file, const char *path)
{
    int descriptor;
    const char *fault = open_regular_file(path, &descriptor, &file->status);
    if (fault)
        return fault;
    file->path = pt_name_of(path)->data;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    elf_cntl(file->elf, ELF_C_FDDONE);
    close(descriptor);
    if (read_headers(file))
        return NULL;
    elf_file_close(file);
    return "not an ELF file";
}

const char *elf_file_unpack(struct elf_file *file, pt_text packed)
{
    pt_buffer bytes = {0};
    const char *fault = unpack(packed, &bytes);
    file->memory = bytes.data;
    elf_version(EV_CURRENT);
    file->elf = fault ? NULL : elf_memory(bytes.data, bytes.length);
    if (read_headers(file))
        return NULL;
    elf_file_close(file);
    return fault ? fault : "not an ELF file";
}

const char *elf_file_open_packed(struct elf_file *file, const char *path)
{
    int descriptor;
    const char *fault = elf_file_open(file, path);
    if (!fault || open_regular_file(path, &descriptor, &file->status))
        return fault;
    size_t size = (size_t)file->status.st_size;
    void *packed = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (packed == MAP_FAILED)
        return fault;
    fault = elf_file_unpack(file, (pt_text){packed, size});
    munmap(packed, size);
    return fault;
}

bool elf_file_open_vdso(struct elf_file *file)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return false;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    file->memory = memcpy(pt_alloc(size, 1), header, size);
    elf_version(EV_CURRENT);
    file->elf = elf_memory(file->memory, size);
    return read_headers(file);
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    free(file->memory);
    free(file->segments.items);
    for (size_t i = 0; i < file->inflated.count; i++)
        free(file->inflated.items[i]);
    free(file->inflated.items);
    *file = (struct elf_file){0};
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
    for (size_t i = 0; i < file->segments.count; i++) {
        const GElf_Phdr *segment = &file->segments.items[i];
        if (offset >= segment->p_offset && offset - segment->p_offset < segment->p_filesz) {
            *address = segment->p_vaddr + (offset - segment->p_offset);
            return true;
        }
    }
    return false;
}

static bool segment_fits(const GElf_Phdr *segment, const struct mapping *mapping)
{
    uint64_t end = mapping->offset + (mapping->end - mapping->start);
    uint64_t segment_end = segment->p_offset + segment->p_filesz;
    /* A loader begins by mapping the whole span of the file. */
    if (mapping->offset == 0 && (segment->p_flags & PF_X) && end >= segment_end)
        return true;
    for (uint64_t page = 4 << 10; page <= 64 << 10; page *= 4)
        if (mapping->offset == (segment->p_offset & -page) &&
            end == ((segment_end + page - 1) & -page))
            return true;
    return false;
}

bool elf_file_fits(const struct elf_file *file, const struct mapping *mapping)
{
    for (size_t i = 0; i < file->segments.count; i++)
        if (segment_fits(&file->segments.items[i], mapping))
            return true;
    return false;
}

const char *elf_section_name(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0 || !gelf_getshdr(section, header))
        return NULL;
    return elf_strptr(file->elf, names, header->sh_name);
}

Elf_Scn *elf_find_section(const struct elf_file *file, const char *name)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(file->elf, section))) {
        GElf_Shdr header;
        const char *found = elf_section_name(file, section, &header);
        if (found && header.sh_type != SHT_NOBITS && strcmp(found, name) == 0)
            break;
    }
    return section;
}

bool elf_has_section(const struct elf_file *file, const char *name)
{
    return elf_find_section(file, name) != NULL;
}
