/* Names for the numbers in the kernel's perf_regs.h, and for the bits of perf_mem_data_src. */
#include "script/script.h"

void put_register_name(pt_buffer *out, const char *arch, unsigned number)
{
    enum { X86_R8 = 16, X86_XMM0 = 32, ARM64_LR = 30 };
    static const char *const x86[X86_R8] = {"AX", "BX",    "CX", "DX", "SI", "DI", "BP", "SP",
                                            "IP", "FLAGS", "CS", "SS", "DS", "ES", "FS", "GS"};
    static const char *const arm64[] = {"lr", "sp", "pc"};
    bool is_x86 = arch && strstr(arch, "86"), is_arm64 = arch && strcmp(arch, "aarch64") == 0;
    if (is_x86 && number < X86_R8) {
        pt_put_string(out, x86[number]);
    } else if (is_x86) {
        pt_put_string(out, number < X86_XMM0 ? "R" : "XMM");
        pt_put_uint(out, number < X86_XMM0 ? number - X86_R8 + 8 : (number - X86_XMM0) / 2);
    } else if (is_arm64 && number - ARM64_LR < PT_COUNT(arm64)) {
        pt_put_string(out, arm64[number - ARM64_LR]);
    } else {
        pt_put_char(out, is_arm64 && number < ARM64_LR ? 'x' : '#');
        pt_put_uint(out, number);
    }
}

/* Appends the names of the bits that are set, and says whether there were any. */
static bool put_bits(pt_buffer *out, uint64_t bits, const char *const *names)
{
    bool any = false;
    for (; *names; names++, bits >>= 1) {
        if (!(bits & 1) || !**names)
            continue;
        pt_put_string(out, any ? " or " : "");
        pt_put_string(out, *names);
        any = true;
    }
    return any;
}

static void put_part(pt_buffer *out, const char *label, uint64_t bits, const char *const *names)
{
    pt_put_string(out, label);
    if (!put_bits(out, bits, names))
        pt_put_string(out, "N/A");
}

static void put_outcome(pt_buffer *out, uint64_t bits)
{
    pt_put_string(out, bits & 2 ? " hit" : "");
    pt_put_string(out, bits & 4 ? " miss" : "");
}

static void put_level(pt_buffer *out, uint64_t value)
{
    static const char *const numbered[16] = {"",    "L1",  "L2",   "L3",  "L4",  "L5",
                                             "L6",  "L7",  "L8",   "CXL", "I/O", "Any cache",
                                             "LFB", "RAM", "PMEM", "N/A"};
    uint64_t bits = value >> 5, number = value >> 33 & 15;
    pt_put_string(out, value >> 37 & 1 ? "|LVL Remote " : "|LVL ");
    bool any =
        put_bits(out, bits,
                 PT_STRINGS("N/A", "", "", "L1", "LFB", "L2", "L3", "Local RAM",
                            "Remote RAM (1 hop)", "Remote RAM (2 hops)", "Remote Cache (1 hop)",
                            "Remote Cache (2 hops)", "I/O", "Uncached"));
    pt_put_string(out, any && number ? " or " : "");
    pt_put_string(out, any || number ? numbered[number] : "N/A");
    put_outcome(out, bits);
}

void put_data_source(pt_buffer *out, uint64_t value)
{
    put_part(out, "|OP ", value, PT_STRINGS("N/A", "LOAD", "STORE", "PFETCH", "EXEC"));
    put_level(out, value);
    put_part(out, "|SNP ", (value >> 19 & 31) | (value >> 38 & 3) << 5,
             PT_STRINGS("N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"));
    put_part(out, "|TLB ", value >> 26, PT_STRINGS("N/A", "", "", "L1", "L2", "Walker", "Fault"));
    put_outcome(out, value >> 26);
    pt_put_string(out, value >> 24 & 1 ? "|LCK N/A" : value >> 25 & 1 ? "|LCK Yes" : "|LCK No");
    put_part(out, "|BLK  ", value >> 40, PT_STRINGS("N/A", "Data", "Addr"));
}
