/* Compares what a recording says of its machine with files, and with the machine that reads it. */
#include "symbols/origin.h"

#include "base/cursor.h"
#include "base/text.h"
#include "symbols/elf/elf_file.h"

#include <stdio.h>
#include <sys/utsname.h>

void origin_release(struct origin *origin)
{
    pt_map_free(origin->build_ids);
    processes_release(&origin->processes);
    remote_release(&origin->remote);
}

bool is_kernel_proper(const struct image *image)
{
    return image->kernel && starts_with(image->path->data, KERNEL_LIBRARY);
}

const struct image *origin_kernel(const struct origin *origin)
{
    const struct image *image;
    for (size_t i = 0; (image = spaces_image_at(origin->spaces, i)); i++)
        if (is_kernel_proper(image))
            break;
    return image;
}

/* perf lists the kernel under the path of its vmlinux when it found one. */
static const pt_name *listed_path(const pt_name *path)
{
    const char *slash = strrchr(path->data, '/');
    bool kernel = starts_with(slash ? slash + 1 : path->data, "vmlinux") ||
                  starts_with(path->data, KERNEL_LIBRARY);
    return kernel ? pt_name_of(KERNEL_LIBRARY) : path;
}

/* A stream may add binaries at any time. */
static const pt_build_id *listed_build_id(struct origin *origin, const pt_name *path)
{
    const pt_input *input = &origin->source->input;
    if (!origin->build_ids)
        origin->build_ids = pt_map_new(1, sizeof(pt_build_id));
    for (; origin->indexed < input->binaries.count; origin->indexed++) {
        const pt_binary *binary = &input->binaries.items[origin->indexed];
        bool added;
        pt_build_id *id = pt_map_insert(origin->build_ids,
                                        PT_WORDS((uintptr_t)listed_path(binary->path)), &added);
        if (added)
            *id = binary->build_id;
        else if (!build_ids_equal(id, &binary->build_id))
            id->length = 0;
    }
    return pt_map_find(origin->build_ids, PT_WORDS((uintptr_t)listed_path(path)));
}

static enum verdict verdict_of(bool same)
{
    return same ? VERDICT_SAME : VERDICT_DIFFERENT;
}

/* Older recordings pad the ids of 8 and 16 bytes with zeros, which are no part of a file's name. */
static pt_build_id without_padding(pt_build_id id)
{
    if (id.length == PT_MAX_BUILD_ID && !load_u32(id.bytes + 16))
        id.length = load_u64(id.bytes + 8) ? 16 : 8;
    return id;
}

pt_build_id origin_build_id(struct origin *origin, const struct image *image)
{
    if (!image)
        image = origin_kernel(origin);
    if (image && image->build_id.length)
        return image->build_id;
    const pt_build_id *listed =
        listed_build_id(origin, image ? image->path : pt_name_of(KERNEL_LIBRARY));
    return listed ? without_padding(*listed) : (pt_build_id){0};
}

enum verdict origin_has_build_id(struct origin *origin, const struct image *image,
                                 const pt_build_id *id)
{
    pt_build_id recorded = origin_build_id(origin, image);
    return recorded.length ? verdict_of(build_ids_equal(&recorded, id)) : VERDICT_UNKNOWN;
}

const char *origin_release_name(const struct origin *origin)
{
    struct utsname here;
    if (origin->source->input.live && uname(&here) == 0)
        return pt_name_of(here.release)->data;
    return source_fact(origin->source, "os release");
}

bool origin_predates(const struct origin *origin, struct timespec date)
{
    const pt_input *input = &origin->source->input;
    struct stat recording;
    if (input->live || !input->name || stat(input->name, &recording) != 0 ||
        !S_ISREG(recording.st_mode))
        return false;
    struct timespec recorded = recording.st_mtim;
    return date.tv_sec != recorded.tv_sec ? date.tv_sec > recorded.tv_sec
                                          : date.tv_nsec > recorded.tv_nsec;
}

pt_build_id running_build_id(void)
{
    char notes[4096];
    FILE *file = fopen("/sys/kernel/notes", "re");
    if (!file)
        return (pt_build_id){0};
    size_t size = fread(notes, 1, sizeof notes, file);
    fclose(file);
    return build_id_in_notes(notes, size);
}

static enum verdict fact_is(const struct origin *origin, const char *name, const char *value)
{
    const char *fact = source_fact(origin->source, name);
    return fact ? verdict_of(strcmp(fact, value) == 0) : VERDICT_UNKNOWN;
}

enum verdict origin_runs_here(struct origin *origin)
{
    if (origin->source->input.live)
        return VERDICT_SAME;
    pt_build_id id = running_build_id();
    enum verdict verdict = id.length ? origin_has_build_id(origin, NULL, &id) : VERDICT_UNKNOWN;
    struct utsname here;
    if (verdict != VERDICT_UNKNOWN || uname(&here) != 0)
        return verdict;
    return fact_is(origin, "os release", here.release);
}

enum verdict origin_is_this_host(const struct origin *origin)
{
    struct utsname here;
    if (origin->source->input.live)
        return VERDICT_SAME;
    return uname(&here) == 0 ? fact_is(origin, "hostname", here.nodename) : VERDICT_UNKNOWN;
}

bool origin_could_run(const struct origin *origin, unsigned elf_machine)
{
    /* A 32-bit perf may name its own architecture, whatever the kernel's. */
    static const struct {
        const char *prefix;
        unsigned wide, narrow;
    } families[] = {
        {"x86", EM_X86_64, EM_386},      {"i386", EM_X86_64, EM_386}, {"i686", EM_X86_64, EM_386},
        {"aarch64", EM_AARCH64, EM_ARM}, {"arm", EM_AARCH64, EM_ARM}, {"ppc", EM_PPC64, EM_PPC},
        {"riscv", EM_RISCV, EM_RISCV},   {"s390", EM_S390, EM_S390},  {"mips", EM_MIPS, EM_MIPS},
    };
    const char *arch = origin->source->input.arch;
    for (size_t i = 0; arch && i < PT_COUNT(families); i++)
        if (starts_with(arch, families[i].prefix))
            return elf_machine == families[i].wide || elf_machine == families[i].narrow;
    return true;
}
