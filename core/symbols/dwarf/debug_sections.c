/*
 * libdw would inflate every compressed section, with zlib. This hides those that it is never asked
 * about, and puts the contents of the rest in place with a faster library.
 */
#include "symbols/elf/elf_file.h"

#include "base/text.h"

#include <stdlib.h>
#include <zstd.h>
#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

enum { COMPRESSED_BY_ZSTD = 2, MAX_RATIO = 1032 /* the most that deflate can reach */ };

static const char UNUSED[] = ".debug_loc .debug_loclists .debug_macro .debug_macinfo .debug_names "
                             ".debug_aranges .debug_pubnames .debug_pubtypes";

static bool decompress(uint32_t method, pt_text from, void *to, size_t size)
{
    bool done =
        method == COMPRESSED_BY_ZSTD && ZSTD_decompress(to, size, from.data, from.length) == size;
#ifdef HAVE_LIBDEFLATE
    struct libdeflate_decompressor *inflater =
        method == ELFCOMPRESS_ZLIB ? libdeflate_alloc_decompressor() : NULL;
    if (inflater)
        done = libdeflate_zlib_decompress(inflater, from.data, from.length, to, size, NULL) ==
               LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
#endif
    return done;
}

/* Some versions of libdw take a section's raw data, and some its converted data. */
static bool replace_contents(struct elf_file *file, Elf_Scn *section)
{
    GElf_Chdr header;
    size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    Elf_Data *raw = elf_rawdata(section, NULL), *converted = elf_getdata(section, NULL);
    if (!raw || !converted || !gelf_getchdr(section, &header) || raw->d_size <= skipped ||
        header.ch_size / MAX_RATIO > raw->d_size)
        return false;
    pt_text packed = {(const char *)raw->d_buf + skipped, raw->d_size - skipped};
    void *contents = malloc(header.ch_size + 1);
    if (!contents || !decompress(header.ch_type, packed, contents, header.ch_size)) {
        free(contents);
        return false;
    }
    *PT_PUSH(file->inflated) = raw->d_buf = converted->d_buf = contents;
    raw->d_size = converted->d_size = header.ch_size;
    raw->d_type = converted->d_type = ELF_T_BYTE;
    return true;
}

void elf_inflate_dwarf(struct elf_file *file)
{
    size_t names;
    GElf_Shdr header;
    if (!file->elf || elf_getshdrstrndx(file->elf, &names) != 0)
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED) ||
            header.sh_type != SHT_PROGBITS)
            continue;
        if (list_contains(UNUSED, ' ', elf_strptr(file->elf, names, header.sh_name) ?: ""))
            header.sh_type = SHT_NOBITS;
        else if (replace_contents(file, section))
            header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        gelf_update_shdr(section, &header);
    }
}
