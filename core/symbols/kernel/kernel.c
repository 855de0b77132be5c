/*
 * A recording gives the address of one kernel symbol, and the length of the kernel from there. The
 * length tells one build from another, and the address gives the offset of that boot's KASLR.
 */
#include "symbols/kernel/kernel.h"

#include "base/intern.h"
#include "base/kernel_table.h"
#include "base/text.h"

#include "symbols/binary.h"
#include "symbols/find/id_index.h"
#include <stdlib.h>

enum {
    PAGE = 4096,
    /* Old versions of perf stretch the mapping to the first module, or to the end of memory. */
    MAX_KERNEL_LENGTH = 256 << 20,
};

/* How a table compares with the recorded mapping. */
enum fit { FIT_NONE, FIT_UNPLACED, FIT_START, FIT_START_AND_END };

static bool read_vmlinux(struct kernel *kernel, const char *path, struct error *error)
{
    const char *fault = elf_file_open(&kernel->vmlinux, path);
    if (!fault && !elf_add_symbols(&kernel->vmlinux, SHT_SYMTAB, &kernel->symbols.table))
        fault = "it has no symbol table";
    table_sort(&kernel->symbols.table);
    return !fault || fail(error, "--vmlinux %s: %s", path, fault);
}

bool kernel_open(struct kernel *kernel, struct origin *origin, const struct symbol_options *options,
                 struct error *error)
{
    kernel->origin = origin;
    kernel->symfs = options->symfs;
    kernel->given = options->kallsyms ? options->kallsyms : options->vmlinux;
    if (options->kallsyms && options->vmlinux)
        warning("--vmlinux is not used, as --kallsyms is given");
    if (options->kallsyms)
        return kallsyms_read(&kernel->symbols, options->kallsyms, error);
    return !options->vmlinux || read_vmlinux(kernel, options->vmlinux, error);
}

void kernel_close(struct kernel *kernel)
{
    kallsyms_release(&kernel->symbols);
    elf_file_close(&kernel->vmlinux);
}

static bool is_for_recorded_arch(const struct kernel *kernel)
{
    static const struct {
        const char *symbol;
        unsigned machine;
    } landmarks[] = {{"secondary_startup_64", EM_X86_64},
                     {"cpu_switch_to", EM_AARCH64},
                     {"system_call_common", EM_PPC64},
                     {"startup_continue", EM_S390}};
    if (kernel->vmlinux.elf)
        return origin_could_run(kernel->origin, kernel->vmlinux.header.e_machine);
    for (size_t i = 0; i < PT_COUNT(landmarks); i++)
        if (table_address_of(&kernel->symbols.table, landmarks[i].symbol))
            return origin_could_run(kernel->origin, landmarks[i].machine);
    return true;
}

/* Sets the shift. The mapping's name ends in that of a symbol, whose address is its offset. */
static enum fit place_table(struct kernel *kernel)
{
    const struct table *table = &kernel->symbols.table;
    const struct image *image = origin_kernel(kernel->origin);
    if (!image || !image->code.offset)
        return FIT_UNPLACED;
    const char *anchor = image->path->data + strlen(KERNEL_LIBRARY);
    uint64_t listed = table_address_of(table, *anchor ? anchor : "_text");
    kernel->shift = image->code.offset - listed;
    if (!listed || kernel->shift % PAGE || (image->code.offset ^ listed) >> 56)
        return FIT_NONE;
    if (image->code.end - image->code.offset > MAX_KERNEL_LENGTH)
        return FIT_START;
    uint64_t end = image->code.end - kernel->shift;
    bool same_end =
        end == table_address_of(table, "_etext") || end == table_address_of(table, "_edata");
    return same_end ? FIT_START_AND_END : FIT_NONE;
}

/*
 * Recent x86 kernels round their length up, so two builds may share it. But they also put a
 * "__pfx_" symbol on the padding before each function, where only a wrong table finds addresses.
 * The exception is the one instruction that call depth tracking puts there.
 */
static bool finds_code_in_padding(struct kernel *kernel, const uint64_t *seen, size_t count)
{
    size_t strays = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t address = seen[i] - kernel->shift;
        const struct symbol *symbol = table_find(&kernel->symbols.table, address).symbol;
        uint64_t offset = symbol ? address - symbol->start : 0;
        strays += offset && offset < 16 && offset != 6 && offset != 7 &&
                  starts_with(symbol->name, "__pfx_");
    }
    return strays >= 3 && strays >= count / 100;
}

static bool read_embedded_table(const struct source *source, struct kallsyms *symbols)
{
    pt_buffer text = {0};
    bool found = source->ops->kallsyms && source->ops->kallsyms(source, &text);
    if (found)
        kallsyms_parse(symbols, pt_buffer_text(&text));
    free(text.data);
    return found;
}

/* A recording without mappings may have a table of its own, which shows where the kernel lay. */
static enum fit place_by_embedded_table(struct kernel *kernel)
{
    struct kallsyms own = {0};
    read_embedded_table(kernel->origin->source, &own);
    uint64_t start = table_address_of(&own.table, "_stext"),
             end = table_address_of(&own.table, "_etext");
    kallsyms_release(&own);
    uint64_t listed = table_address_of(&kernel->symbols.table, "_stext");
    if (!start || !listed)
        return FIT_UNPLACED;
    kernel->shift = start - listed;
    uint64_t listed_end = table_address_of(&kernel->symbols.table, "_etext");
    if (kernel->shift % PAGE || (end && listed_end && end - kernel->shift != listed_end))
        return FIT_NONE;
    return FIT_START;
}

static const char *check_given_table(struct kernel *kernel, const uint64_t *seen, size_t count)
{
    if (!kernel->symbols.table.symbols.count)
        return intern_format("every address in %s is zero; copy it as root", kernel->given);
    enum verdict build = VERDICT_UNKNOWN;
    if (kernel->vmlinux.build_id.length)
        build = origin_has_build_id(kernel->origin, NULL, &kernel->vmlinux.build_id);
    else if (strcmp(kernel->given, PROC_KALLSYMS) == 0 &&
             origin_runs_here(kernel->origin) == VERDICT_DIFFERENT)
        build = VERDICT_DIFFERENT;
    enum fit fit = place_table(kernel);
    if (fit == FIT_UNPLACED && !kernel->embedded)
        fit = place_by_embedded_table(kernel);
    if (fit == FIT_UNPLACED && kernel->vmlinux.elf)
        return "the recording does not say where the kernel lay, so --vmlinux cannot be used";
    if (build == VERDICT_DIFFERENT || fit == FIT_NONE || !is_for_recorded_arch(kernel) ||
        finds_code_in_padding(kernel, seen, count))
        return intern_format("%s is from another kernel than the recording", kernel->given);
    return NULL;
}

/*
 * Without a build id or a release, only the very same bounds will do, and only if they are not
 * rounded to pages, as those of many builds are.
 */
static bool is_running_kernel(struct kernel *kernel, enum verdict runs_here)
{
    if (kernel->origin->source->input.live)
        return true;
    enum fit fit = place_table(kernel);
    if (runs_here == VERDICT_SAME)
        return fit == FIT_START_AND_END || (fit == FIT_START && !kernel->shift);
    return fit == FIT_START_AND_END && !kernel->shift &&
           origin_kernel(kernel->origin)->code.end % PAGE;
}

static const char *load_running_table(struct kernel *kernel)
{
    static const char elsewhere[] = "the recording is not known to be of the running kernel; pass "
                                    "--kallsyms with a copy of its /proc/kallsyms, or --vmlinux";
    enum verdict runs_here = origin_runs_here(kernel->origin);
    if (runs_here == VERDICT_DIFFERENT)
        return elsewhere;
    struct error error = {0};
    const char *path = kernel->origin->source->input.live ? PROC_KALLSYMS : kernel_table_path();
    if (!kallsyms_read(&kernel->symbols, path, &error))
        return intern_format("%s", error.message);
    if (!kernel->symbols.table.symbols.count)
        return "/proc/kallsyms hides its addresses; run as root with kernel.kptr_restrict at most "
               "1, or pass --kallsyms with a copy that shows them";
    return is_running_kernel(kernel, runs_here) ? NULL : elsewhere;
}

static bool table_has_its_place(struct kernel *kernel)
{
    return kernel->symbols.table.symbols.count && place_table(kernel) >= FIT_START;
}

static bool load_cached_table(struct kernel *kernel, const pt_build_id *id)
{
    const char *path = cached_path(kernel->symfs, id, "kallsyms");
    kallsyms_release(&kernel->symbols);
    return is_regular_file(path) && kallsyms_read(&kernel->symbols, path, &(struct error){0}) &&
           table_has_its_place(kernel);
}

static bool load_found_vmlinux(struct kernel *kernel, const pt_build_id *id)
{
    kallsyms_release(&kernel->symbols);
    if (!find_vmlinux(kernel, id))
        return false;
    elf_add_symbols(&kernel->vmlinux, SHT_SYMTAB, &kernel->symbols.table);
    table_sort(&kernel->symbols.table);
    return table_has_its_place(kernel);
}

static const char *find_table(struct kernel *kernel)
{
    const char *problem = load_running_table(kernel);
    pt_build_id id = origin_build_id(kernel->origin, NULL);
    if (!problem || !id.length || !origin_kernel(kernel->origin))
        return problem;
    return load_cached_table(kernel, &id) || load_found_vmlinux(kernel, &id) ? NULL : problem;
}

void kernel_check(struct kernel *kernel, const uint64_t *seen, size_t count)
{
    kernel->embedded =
        !kernel->given && read_embedded_table(kernel->origin->source, &kernel->symbols);
    if (kernel->embedded)
        kernel->given = "the recording's kallsyms";
    kernel->problem = kernel->given ? check_given_table(kernel, seen, count) : find_table(kernel);
    kernel->checked = true;
}

/* Modules move with every load, so the table must show this one where the recording does. */
static bool module_is_in_place(const struct kernel *kernel, const struct module *module,
                               const struct image *image)
{
    if (image && !is_kernel_proper(image))
        return is_module_at(module->name->data, image->path->data) &&
               module->text - image->code.start < PAGE;
    return !kernel->shift && (kernel->given || kernel->origin->source->input.live);
}

const struct symbol *kernel_name(struct kernel *kernel, const struct image *image, pt_frame *frame)
{
    if (kernel->problem)
        return NULL;
    bool in_module = image && !is_kernel_proper(image);
    uint64_t address = frame->address - (in_module ? 0 : kernel->shift);
    struct match match = table_find(&kernel->symbols.table, address);
    if (!match.symbol)
        return NULL;
    const struct module *module =
        match.symbol->module ? &kernel->symbols.modules.items[match.symbol->module - 1] : NULL;
    if (module ? !module_is_in_place(kernel, module, image) : in_module)
        return NULL;
    frame->symbol = match.name;
    frame->offset = address - match.symbol->start;
    if (!in_module)
        frame->library = module ? module->name : pt_name_of(KERNEL_LIBRARY);
    return match.symbol;
}
