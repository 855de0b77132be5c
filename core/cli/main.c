/* Finds the command among the words, runs it, and turns its error into an exit status. */
#include "base/intern.h"
#include "base/text.h"
#include "cli/analysis.h"
#include "cli/archive.h"
#include "cli/command.h"
#include "cli/complete.h"
#include "cli/features.h"
#include "cli/help.h"
#include "cli/record.h"
#include "cli/shared_options.h"
#include "cli/signals.h"
#include "host/bundled.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

static const struct command *const COMMANDS[] = {
    &FLAMEGRAPH_COMMAND, &RECORD_COMMAND, &ARCHIVE_COMMAND, &LIST_COMMAND, &PROBE_COMMAND,
    &STAT_COMMAND,       &DOCTOR_COMMAND, &SCRIPTS_COMMAND, NULL,
};

static const struct command *find_command(const char *name)
{
    for (const struct command *const *command = COMMANDS; *command; command++)
        if (strcmp((*command)->about->name, name) == 0)
            return *command;
    return NULL;
}

static void put_commands(pt_buffer *out, const char *family)
{
    for (const pt_plugin *const *plugin = bundled_plugins; *plugin; plugin++)
        if (plugin_in_family(*plugin, family))
            put_entry(out, command_of(*plugin), (*plugin)->summary);
}

/* The overview's sections, by first words. A plugin that none names is in the one with "*". */
static const struct {
    const char *heading, *words;
} SECTIONS[] = {
    {"Record and watch", "record|top|stat|count"},
    {"Where CPU time goes", "report|diff|flamegraph|collapse"},
    {"Why tasks wait", "why|offcpu|sched|lock|timechart"},
    {"Memory, system calls and more", "kmem|syscall|*"},
    {"Look into a recording, or pass it on", "info|script|view|export|archive"},
    {"Scripts and plugins", "run|scripts"},
    {"This machine", "list|probe|doctor"},
};

static bool is_in_section(const char *name, const char *word)
{
    const char *first = pt_intern((pt_text){name, strcspn(name, ".")})->data;
    if (strcmp(word, "*") != 0)
        return strcmp(first, word) == 0;
    for (size_t i = 0; i < PT_COUNT(SECTIONS); i++)
        if (list_contains(SECTIONS[i].words, '|', first))
            return false;
    return true;
}

static void put_section_entries(pt_buffer *out, const char *word)
{
    if (is_in_section(ABOUT_RUN.name, word))
        put_entry(out, "run HANDLER...", ABOUT_RUN.summary);
    for (const pt_plugin *const *plugin = bundled_plugins; *plugin; plugin++)
        if (plugin_is_command(*plugin) && is_in_section((*plugin)->name, word))
            put_entry(out, command_of(*plugin), (*plugin)->summary);
    for (const struct command *const *command = COMMANDS; *command; command++)
        if (is_in_section((*command)->about->name, word))
            put_entry(out, (*command)->about->name, (*command)->about->summary);
}

static void show_overview(void)
{
    pt_buffer text = {0};
    pt_put_string(
        &text,
        "Usage: ptrace COMMAND [OPTION...]\n\n"
        "Records and analyses Linux traces, with bundled reports, Lua scripts and C plugins.\n"
        "\nExample:\n  ptrace sched latency -i perf.data\n");
    for (size_t i = 0; i < PT_COUNT(SECTIONS); i++) {
        pt_put_format(&text, "\n%s:\n", SECTIONS[i].heading);
        pt_text word;
        for (pt_text rest = pt_text_of(SECTIONS[i].words); text_split(&rest, '|', &word);)
            put_section_entries(&text, pt_intern(word)->data);
    }
    pt_put_string(&text,
                  "\n`ptrace COMMAND --help` describes a command, and `ptrace scripts` lists "
                  "the ready-made scripts.\n");
    print_help(&text);
}

static bool has_word(char **words, const char *list)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (list_contains(list, '|', *words))
            return true;
    return false;
}

/* The next word that is neither an option nor the value of a shared one, or NULL. */
static char **find_bare_word(char **words)
{
    for (; *words && strcmp(*words, "--") != 0; words++) {
        if (**words != '-')
            return words;
        const pt_option *option =
            (*words)[1] == '-' || strlen(*words) == 2 ? find_option(SHARED_OPTIONS, *words) : NULL;
        if (option && option->kind != PT_OPTION_FLAG && words[1])
            words++;
    }
    return NULL;
}

static const char *remove_word(char **word)
{
    const char *removed = *word;
    for (; *word; word++)
        word[0] = word[1];
    return removed;
}

static void explain_family(const char *family, char **words, struct error *error)
{
    pt_buffer list = {0};
    put_commands(&list, family);
    put_entry(&list, intern_format("%s record", family), "Record the events that these need");
    char **word = find_bare_word(words);
    const char *typed = word && is_family(family) ? intern_format("%s %s", family, *word) : family;
    if (perf_command_hint(typed)) {
        error_set(error, STATUS_USAGE, "for `perf %s`, use `ptrace %s`", typed,
                  perf_command_hint(typed));
    } else if (!is_family(family)) {
        error_set(error, STATUS_USAGE, "there is no command '%s'; `ptrace --help` lists them",
                  family);
    } else if (has_word(words, "-h|--help")) {
        printf("Usage: ptrace %s COMMAND [OPTION...]\n\nCommands:\n%s", family,
               pt_buffer_string(&list));
    } else {
        list.length--;
        error_set(error, STATUS_USAGE, "%s needs one of its commands:\n%s", family,
                  pt_buffer_string(&list));
    }
    free(list.data);
}

/* A family's command may come after options, and their values: `sched --by thread latency`. */
static int run_family(const char *family, char **words, struct error *error)
{
    for (char **word = words; (word = find_bare_word(word)); word++) {
        const pt_plugin *plugin = find_bundled_plugin(intern_format("%s.%s", family, *word));
        if (plugin) {
            remove_word(word);
            analysis_main(plugin, NULL, words, error);
            return 0;
        }
        if (strcmp(*word, "record") == 0 && is_family(family)) {
            remove_word(word);
            return record_for_family(family, words, error);
        }
    }
    explain_family(family, words, error);
    return 0;
}

/* The exit status, where a command has one of its own; else zero. */
static int run_command(char **words, struct error *error)
{
    char **word = find_bare_word(words);
    const char *name = word ? remove_word(word) : NULL;
    if (name ? strcmp(name, "version") == 0 : has_word(words, "--version|-v|-V")) {
        show_version();
    } else if (name && strcmp(name, "complete") == 0) {
        complete(COMMANDS, words);
    } else if (name && strcmp(name, "help") == 0 && *words) {
        static char help[] = "--help";
        while (*word)
            word++;
        *word = help; /* into the room that "help" left */
        return run_command(words, error);
    } else if (!name || strcmp(name, "help") == 0) {
        show_overview();
        if (!name && !has_word(words, "-h|--help"))
            error_set(error, STATUS_USAGE, "no command was given");
    } else if (list_contains("timechart|offcpu|view", '|', name) && *word &&
               strcmp(*word, "record") == 0) {
        remove_word(word);
        return record_for_family(name, words, error);
    } else if (strcmp(name, "run") == 0 || find_bundled_plugin(name)) {
        analysis_main(find_bundled_plugin(name), NULL, words, error);
    } else if (find_command(name)) {
        return find_command(name)->main(words, error);
    } else {
        return run_family(name, words, error);
    }
    return 0;
}

int main(int argc, char **argv)
{
    struct error error = {0};
    set_up_signals();
    /* Blocks come and go by the megabyte: reuse their memory rather than fault it in anew. */
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    int status = run_command(argc ? argv + 1 : argv, &error);
    if (error.status != STATUS_OK)
        print_message("ptrace: ", error.message);
    die_if_interrupted();
    return status ? status : (int)error.status;
}
