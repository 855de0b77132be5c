/* `ptrace scripts`: chooses among its actions, and prints scripts and the editor definitions. */
#include "cli/scripts.h"

#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/handlers.h"
#include "cli/user_folders.h"

#include <errno.h>
#include <stdlib.h>

static const pt_plugin ABOUT = {
    .name = "scripts",
    .summary = "List the scripts and plugins that `run` knows, or start a new one",
    .help = "It lists those in the folders of PTRACE_PATH, then the bundled ones. The actions:\n"
            "  show NAME        prints a script, to read or to copy\n"
            "  new [NAME.lua]   writes a starter with the events and fields of an input\n"
            "  definitions      prints the Lua API for an editor's language server",
    .example = "ptrace scripts\n"
               "ptrace scripts show sched-latency > mine.lua\n"
               "ptrace scripts new starter.lua -i perf.data",
    .options = PT_OPTIONS({"format", PT_OPTION_TEXT, "text, json or csv", "FORMAT", "text"}),
};

static void print_text(pt_text text, struct error *error)
{
    struct output output;
    if (!output_open(&output, NULL, error))
        return;
    pt_put(&output.buffer, text);
    output_close(&output, true, error);
}

static void show_script(const char *name, struct error *error)
{
    const char *path = find_user_handler(name);
    const struct embedded_file *bundled = find_bundled_script(name);
    pt_buffer code = {0};
    if (path ? ends_with(path, ".so") : !bundled && find_bundled_plugin(name))
        error_set(error, STATUS_FAILED,
                  "%s is a C plugin, so there is no script to show; see `ptrace run %s --help`",
                  name, name);
    else if (path && !put_file(&code, "%s", path))
        error_set(error, STATUS_FAILED, "cannot read %s: %s", path, strerror(errno));
    else if (path || bundled)
        print_text(path ? pt_buffer_text(&code) : embedded_text(bundled), error);
    else
        error_set(error, STATUS_USAGE, "there is no script '%s'; `ptrace scripts` lists them",
                  name);
    free(code.data);
}

static void list(char **words, struct error *error)
{
    struct option_set sets[] = {option_set_new(ABOUT.options, NULL), {0}};
    struct arguments arguments = {words};
    while (error->status == STATUS_OK && at_option(&arguments))
        take_command_option(&arguments, sets, ABOUT.name, error);
    if (*arguments.next)
        error_set(error, STATUS_USAGE,
                  "unexpected '%s'; scripts takes `show NAME`, `new [NAME.lua]` or `definitions`",
                  *arguments.next);
    if (error->status == STATUS_OK)
        list_handlers(option_text(sets, "format"), error);
    option_set_release(sets);
}

static int scripts_main(char **words, struct error *error)
{
    const char *action = *words ? *words : "";
    if (strcmp(action, "new") == 0)
        write_starter(words + 1, error);
    else if (show_help_if_asked(words, &ABOUT, "[ACTION]"))
        return 0;
    else if (strcmp(action, "show") == 0 && words[1] && !words[2])
        show_script(words[1], error);
    else if (strcmp(action, "show") == 0)
        error_set(error, STATUS_USAGE, "scripts show takes one name; `ptrace scripts` lists them");
    else if (strcmp(action, "definitions") == 0 && !words[1])
        print_text(embedded_text(find_embedded("core/lua/ptrace.d.lua")), error);
    else
        list(words + (strcmp(action, "list") == 0), error);
    return 0;
}

const struct command SCRIPTS_COMMAND = {&ABOUT, scripts_main, .actions = "show|new|definitions"};
