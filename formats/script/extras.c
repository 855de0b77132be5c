/* The less usual parts of a sample, in perf script's layout. What was not recorded is left out. */
#include "script/script.h"

enum { COLUMN = 16, MAX_REGISTERS = 64 };

static void put_number(pt_buffer *out, const pt_event *event, pt_extra which,
                       void (*put)(pt_buffer *out, uint64_t value, size_t width, char fill))
{
    uint64_t value;
    if (pt_event_extra(event, which, &value))
        put(out, value, COLUMN, ' ');
}

static void put_address(struct script *script, const pt_event *event, uint32_t fields)
{
    uint64_t address;
    if (!pt_event_extra(event, PT_EXTRA_ADDR, &address))
        return;
    pt_put_hex(script->out, address, COLUMN, ' ');
    /* Only of a page fault is it known to be an address in the task. */
    if ((fields & (SHOW_SYM | SHOW_DSO)) && strstr(event->type->base_name, "faults")) {
        pt_put_char(script->out, ' ');
        text_put_names(script->out, pt_frame_at(script->run, event->task, address), fields);
    }
}

void put_extras_before_ip(struct script *script, const pt_event *event, uint32_t fields)
{
    uint64_t source;
    if (fields & SHOW_ADDR)
        put_address(script, event, fields);
    if ((fields & SHOW_DATA_SRC) && pt_event_extra(event, PT_EXTRA_DATA_SRC, &source)) {
        pt_put_hex(script->out, source, COLUMN, ' ');
        pt_put_char(script->out, ' ');
        put_data_source(script->out, source);
    }
    if (fields & SHOW_WEIGHT)
        put_number(script->out, event, PT_EXTRA_WEIGHT, pt_put_decimal);
    if (fields & SHOW_INS_LAT)
        put_number(script->out, event, PT_EXTRA_INSTRUCTION_LATENCY, pt_put_decimal);
}

static void put_registers(struct script *script, const pt_event *event, pt_register_set set)
{
    enum { NAME_WIDTH = 5 };
    pt_buffer *out = script->out;
    const char *arch = pt_input_of(script->run)->arch;
    bool first = true;
    for (unsigned number = 0; number < MAX_REGISTERS; number++) {
        uint64_t value, abi = arch && !strstr(arch, "64") && strcmp(arch, "s390x") != 0 ? 1 : 2;
        if (!pt_event_register(event, set, number, &value))
            continue;
        if (first && set == PT_REGISTERS_USER)
            pt_event_extra(event, PT_EXTRA_USER_ABI, &abi);
        if (first)
            pt_put_string(out, abi == 1 ? " ABI:1 " : " ABI:2 ");
        first = false;
        script->scratch.length = 0;
        put_register_name(&script->scratch, arch, number);
        pt_put_repeated(out, ' ', NAME_WIDTH - PT_MIN(script->scratch.length, NAME_WIDTH));
        pt_put(out, pt_buffer_text(&script->scratch));
        pt_put_string(out, ":0x");
        pt_put_hex(out, value, 0, ' ');
        pt_put_char(out, ' ');
    }
}

static void put_branch_end(struct script *script, const pt_event *event, uint64_t address,
                           uint32_t fields)
{
    const pt_frame *frame = fields & (SHOW_BRSTACKSYM | SHOW_DSO)
                                ? pt_frame_at(script->run, event->task, address)
                                : NULL;
    if (fields & SHOW_BRSTACK) {
        pt_put_string(script->out, "0x");
        pt_put_hex(script->out, address, 0, ' ');
    } else {
        text_put_names(script->out, frame, SHOW_SYM | SHOW_SYMOFF);
    }
    if (fields & SHOW_DSO)
        text_put_names(script->out, frame, SHOW_DSO);
    pt_put_char(script->out, '/');
}

/* The bits of struct perf_branch_entry. */
static void put_branch_flags(pt_buffer *out, uint64_t flags)
{
    static const char *const kinds[16] = {
        "",       "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",   "SYSCALL",
        "SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX", ""};
    pt_put_string(out, flags & 2 ? "P/" : flags & 1 ? "M/" : "-/");
    pt_put_string(out, flags & 4 ? "X/" : "-/");
    pt_put_string(out, flags & 8 ? "A/" : "-/");
    pt_put_uint(out, flags >> 4 & 0xffff);
    pt_put_char(out, '/');
    pt_put_string(out, kinds[flags >> 20 & 15]);
    pt_put_char(out, ' ');
}

static void put_branches(struct script *script, const pt_event *event, uint32_t fields)
{
    pt_branch branch;
    for (size_t i = 0; pt_event_branch(event, i, &branch); i++) {
        if (fields & SHOW_BRSTACK)
            pt_put_char(script->out, ' ');
        put_branch_end(script, event, branch.from, fields);
        put_branch_end(script, event, branch.to, fields);
        put_branch_flags(script->out, branch.flags);
    }
}

static void put_page_size(pt_buffer *out, const pt_event *event, pt_extra which)
{
    uint64_t size;
    if (!pt_event_extra(event, which, &size))
        return;
    if (!size) {
        pt_put_string(out, " N/A");
        return;
    }
    const char *unit = "BKMGT";
    for (; size >= 1024 && unit[1]; size /= 1024)
        unit++;
    pt_put_char(out, ' ');
    pt_put_uint(out, size);
    pt_put_char(out, *unit);
}

void put_extras_after_ip(struct script *script, const pt_event *event, uint32_t fields)
{
    if (fields & SHOW_IREGS)
        put_registers(script, event, PT_REGISTERS_INTERRUPT);
    if (fields & SHOW_UREGS)
        put_registers(script, event, PT_REGISTERS_USER);
    if (fields & (SHOW_BRSTACK | SHOW_BRSTACKSYM))
        put_branches(script, event, fields);
    if (fields & SHOW_PHYS_ADDR)
        put_number(script->out, event, PT_EXTRA_PHYS_ADDR, pt_put_hex);
    if (fields & SHOW_DATA_PAGE_SIZE)
        put_page_size(script->out, event, PT_EXTRA_DATA_PAGE_SIZE);
    if (fields & SHOW_CODE_PAGE_SIZE)
        put_page_size(script->out, event, PT_EXTRA_CODE_PAGE_SIZE);
}
