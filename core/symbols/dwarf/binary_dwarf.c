/* A binary's DWARF and unwind tables, which are opened only when a frame first needs them. */
#include "symbols/binary.h"

static struct debug_info *debug_info_of(struct binary *binary)
{
    if (!binary->debug_info_sought && binary->file.elf) {
        binary->debug_info =
            elf_has_section(&binary->file, ".debug_info") ? debug_info_open(&binary->file) : NULL;
        if (!binary->debug_info && binary_find_debug(binary))
            binary->debug_info = debug_info_open(&binary->debug);
        if (!binary->debug_info)
            binary->debug_info = debug_info_open(&binary->file); /* it may have only .debug_frame */
        if (binary->debug_info)
            binary_link_shared_dwarf(binary, debug_info_dwarf(binary->debug_info));
    }
    binary->debug_info_sought = true;
    return binary->debug_info;
}

const struct unwind_rule *binary_unwind_rule(struct binary *binary, uint64_t offset,
                                             size_t register_count)
{
    uint64_t address;
    if (!elf_file_address(&binary->file, offset, &address))
        return NULL;
    if (!binary->eh_frame_sought)
        binary->eh_frame = dwarf_getcfi_elf(binary->file.elf);
    binary->eh_frame_sought = true;
    const struct unwind_rule *rule =
        unwind_rule_from_cfi(binary->eh_frame, address, register_count);
    if (rule || !debug_info_of(binary))
        return rule;
    return unwind_rule_from_cfi(dwarf_getcfi(debug_info_dwarf(binary->debug_info)), address,
                                register_count);
}

size_t binary_inlined(struct binary *binary, uint64_t offset, bool with_call_sites,
                      struct inlined_call calls[MAX_INLINE_DEPTH])
{
    uint64_t address;
    if (!elf_file_address(&binary->file, offset, &address) || !debug_info_of(binary))
        return 0;
    return debug_info_inlined(binary->debug_info, address, with_call_sites, calls);
}

pt_source binary_line(struct binary *binary, uint64_t offset)
{
    uint64_t address;
    if (!elf_file_address(&binary->file, offset, &address) || !debug_info_of(binary))
        return (pt_source){0};
    return debug_info_line(binary->debug_info, address);
}

void binary_close_dwarf(struct binary *binary)
{
    debug_info_free(binary->debug_info);
    dwarf_end(binary->shared_dwarf);
    if (binary->eh_frame)
        dwarf_cfi_end(binary->eh_frame);
}
