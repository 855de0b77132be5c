/* `ptrace archive`, and the same work at the end of `ptrace record`. */
#include "cli/archive.h"

#include "base/ending.h"
#include "base/intern.h"
#include "base/output.h"
#include "cli/analysis.h"
#include "cli/formats.h"
#include "host/gather.h"
#include "perfdata/embed.h"
#include "perfdata/perfdata.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const pt_plugin ABOUT_ARCHIVE = {
    .name = "archive",
    .summary = "Copy a perf.data with its symbols inside, to be read on any machine",
    .help = "The copy holds the names, inlined calls, source lines and unwind rules of the\n"
            "addresses that were captured, and perf still reads it. `ptrace record` does this\n"
            "by itself.",
    .example = "ptrace archive perf.data travels.data\n"
               "ptrace archive -i guest.data -o out.data --kallsyms kallsyms --symfs root",
    .options = PT_OPTIONS(
        {"input", PT_OPTION_TEXT, "the recording, or - for standard input (default: perf.data)",
         "FILE", .letter = 'i'},
        {"output", PT_OPTION_TEXT, "the copy to write, or - for standard output", "FILE",
         .letter = 'o'},
        {"kallsyms", PT_OPTION_TEXT, "a copy of the recorded kernel's /proc/kallsyms", "FILE"},
        {"vmlinux", PT_OPTION_TEXT, "the recorded kernel's image", "FILE", .letter = 'k'},
        {"symfs", PT_OPTION_TEXT, "look for programs and libraries under this folder", "DIR"},
        {"help", PT_OPTION_FLAG, "show this help", .letter = 'h'}),
};

struct request {
    const char *input, *output;
    struct symbol_options symbols;
};

struct findings {
    struct crop crop;
    struct error damage; /* of the input, whose sound part is still of use */
    bool is_folder;
};

static bool gather(struct input *input, struct symbol_options symbols, struct findings *found,
                   struct error *error)
{
    struct source *source = input_make_mapped(input, error) ? open_source(input, error) : NULL;
    if (!source)
        return false;
    struct job job = {.symbols = symbols, .report = {find_writer("text", error)}};
    bool done = strcmp(source->input.format, perfdata_format.name) == 0
                    ? gather_symbols(job, source, &found->crop, error)
                    : fail(error, "%s is no perf.data but %s, which cannot hold symbols",
                           input->name, source->input.format);
    found->damage = source->damage;
    const char *layout = source_fact(source, "layout");
    found->is_folder = layout && strcmp(layout, "folder") == 0;
    source->ops->close(source);
    return done;
}

static void release_findings(struct findings *found)
{
    free(found->crop.stored.data);
    free(found->crop.binaries.items);
}

void embed_symbols(int fd, const char *path, const struct keeper *keeper)
{
    unsetenv("DEBUGINFOD_URLS"); /* a recording must not wait for the network */
    struct input input;
    struct findings found = {0};
    const struct crop *crop = &found.crop;
    struct error error = {0};
    bool opened = input_open(&input, intern_format("/proc/self/fd/%d", fd), &error);
    input.name = path;
    if (!opened || !gather(&input, (struct symbol_options){.keeper = keeper}, &found, &error) ||
        !append_symbols(&input, pt_buffer_text(&crop->stored), crop->binaries.items,
                        crop->binaries.count, fd, &error))
        warning("%s is complete, but its symbols could not be embedded: %s", path, error.message);
    release_findings(&found);
    input_close(&input);
}

static bool write_archive_file(struct input *input, pt_text symbols, const char *path,
                               struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    mark_unfinished(output.draft);
    if (output.is_terminal)
        error_set(error, STATUS_USAGE, "a recording is not text; write it to a file or a pipe");
    else if (output.draft && fchmod(output.fd, S_IRUSR | S_IWUSR) != 0)
        error_set(error, STATUS_FAILED, "cannot make %s private: %m", path);
    else if (!copy_with_symbols(input, symbols, output.fd, error))
        error_prefix(error, "cannot write %s", output.path ? path : "standard output");
    mark_unfinished(NULL);
    return output_close(&output, error->status == STATUS_OK, error) && error->status == STATUS_OK;
}

static void archive(struct input *input, const struct request *request, struct error *error)
{
    struct findings found = {.crop.thorough = true};
    if (gather(input, request->symbols, &found, error)) {
        pt_text symbols = pt_buffer_text(&found.crop.stored);
        if (!found.is_folder)
            write_archive_file(input, symbols, request->output, error);
        else if (strcmp(request->output, "-") == 0)
            error_set(error, STATUS_USAGE, "the copy of a folder is a folder; give -o its name");
        else if (!write_archive_folder(input, symbols, request->output, error))
            error_prefix(error, "cannot write the folder %s", request->output);
    }
    if (found.damage.status != STATUS_OK)
        error_set(error, STATUS_DAMAGED, "%s is %s. The copy has the symbols of its sound part.",
                  input->name, found.damage.message);
    release_findings(&found);
}

/* One bare word is the input, unless -i names that. */
static bool parse(char **words, struct option_set *sets, struct request *request,
                  struct error *error)
{
    struct arguments arguments = {words};
    const char *bare[3] = {0}, **next = bare;
    while (*arguments.next) {
        if (at_option(&arguments) && !take_command_option(&arguments, sets, "archive", error))
            return false;
        if (*arguments.next && !at_option(&arguments) && next < bare + 2)
            *next++ = *arguments.next++;
        else if (*arguments.next && !at_option(&arguments))
            return fail_usage(error, "archive takes one input and one output");
    }
    *request = (struct request){
        option_text(sets, "input"),
        option_text(sets, "output"),
        {option_text(sets, "kallsyms"), option_text(sets, "vmlinux"), option_text(sets, "symfs")}};
    next = bare;
    request->input = request->input ? request->input : *next++;
    request->output = request->output ? request->output : *next++;
    if (*next)
        return fail_usage(error, "archive takes one input and one output");
    return request->output || fail_usage(error, "archive needs a name for the copy: -o FILE");
}

static int archive_main(char **words, struct error *error)
{
    if (show_help_if_asked(words, &ABOUT_ARCHIVE, "[INPUT] [OUTPUT]"))
        return 0;
    struct option_set sets[2] = {option_set_new(ABOUT_ARCHIVE.options, NULL)};
    struct request request;
    if (parse(words, sets, &request, error)) {
        struct input input;
        if (input_open(&input, request.input ? request.input : "perf.data", error) &&
            check_not_input(request.output, &input, error))
            archive(&input, &request, error);
        input_close(&input);
    }
    option_set_release(sets);
    return 0;
}

const struct command ARCHIVE_COMMAND = {&ABOUT_ARCHIVE, archive_main};
