/* `ptrace probe`: probes that last until they are deleted, named as perf probe names them. */
#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/tables.h"
#include "event/catalog.h"
#include "event/local.h"
#include "live/probes/temporary.h"

#include <fnmatch.h>
#include <stdlib.h>

static const pt_plugin ABOUT = {
    .name = "probe",
    .summary = "Add, list and delete lasting probes",
    .help =
        "A probe is [[GROUP:]NAME=]FUNCTION[+OFFSET|%return] [ARGUMENT...], or is written as for\n"
        "-e. For a single run none need be added: -e uprobe:libc:malloc places its own.",
    .example = "ptrace probe -x libc 'malloc size=arg1:u64'\nptrace probe -d 'probe_libc:*'",
    .options = PT_OPTIONS(
        {"add", PT_OPTION_TEXT, "add a probe; a bare word does the same", "PROBE", .letter = 'a'},
        {"exec", PT_OPTION_TEXT, "probe this program or library, not the kernel", "FILE",
         .letter = 'x'},
        {"del", PT_OPTION_TEXT, "delete those that match [GROUP:]NAME", "GLOB", .letter = 'd'},
        {"list", PT_OPTION_FLAG, "list them, which is the default", .letter = 'l'},
        {"force", PT_OPTION_FLAG, "number a new probe if its name is taken", .letter = 'f'},
        {"format", PT_OPTION_TEXT, "text, json or csv", "FORMAT", "text"}),
};

/* Takes "[GROUP:]NAME=" off the front. */
static bool take_naming(const char **text, struct probe_naming *naming, struct error *error)
{
    size_t length = strcspn(*text, "= (");
    if ((*text)[length] != '=')
        return true;
    const char *name = pt_intern((pt_text){*text, length})->data, *colon = strchr(name, ':');
    *text += length + 1;
    naming->group = colon ? pt_intern((pt_text){name, (size_t)(colon - name)})->data : NULL;
    naming->event = colon ? pt_name_of(colon + 1)->data : name;
    return (*naming->event && probe_identifier(naming->event) == naming->event &&
            (!colon || (colon > name && probe_identifier(naming->group) == naming->group))) ||
           fail_usage(error, "a probe's name is up to 48 letters, digits and _, unlike %s", name);
}

static bool parse_lasting(const char *text, const char *file, struct probe *probe,
                          struct error *error)
{
    if (is_probe_name(text))
        return parse_probe(text, probe, error);
    const char *mark = strstr(text, "%return");
    *probe = (struct probe){.in_kernel = !file, .on_return = mark != NULL, .file = file};
    if (mark)
        text = intern_format("%.*s%s", (int)(mark - text), text, mark + strlen("%return"));
    return parse_probe_point(text, probe, error);
}

static const char *default_group(const char *path)
{
    const char *file = path ? basename(path) : NULL;
    return file ? probe_identifier(intern_format("probe_%.*s", (int)strcspn(file, ".-"), file))
                : "probe";
}

static void add_probe(const char *text, const struct option_set *options,
                      struct placed_probes *added, struct error *error)
{
    struct probe_naming naming = {.numbered = option_flag(options, "force")};
    struct probe probe;
    struct sites sites = {0};
    const char *rest = text;
    if (take_naming(&rest, &naming, error) &&
        parse_lasting(rest, option_text(options, "exec"), &probe, error) &&
        find_sites(&probe, &sites, error)) {
        naming.group = naming.group ? naming.group : default_group(sites.path);
        naming.numbered |= naming.event && is_glob(probe.function);
        place_probes(&probe, &sites, naming, added, error);
    }
    if (error->status != STATUS_OK)
        error_prefix(error, "%s", text);
    free(sites.items);
}

static bool is_named(const struct placed_probe *probe, const char *glob)
{
    const char *name =
        strchr(glob, ':') ? intern_format("%s:%s", probe->group, probe->event) : probe->event;
    return !is_temporary_group(probe->group) && fnmatch(glob, name, 0) == 0;
}

static void show_probe(pt_result *table, const struct placed_probe *probe)
{
    const char *kind =
        intern_format("%c%sprobe", probe->in_kernel ? 'k' : 'u', probe->on_return ? "ret" : "");
    pt_add_row(table, PT_VALUES(PT_STRING(intern_format("%s:%s", probe->group, probe->event)),
                                PT_STRING(kind), PT_STRING(probe->definition)));
}

/* Shows the lasting probes that match, and perhaps deletes them. Returns their number. */
static size_t visit_probes(pt_result *table, const char *glob, bool delete, struct error *error)
{
    struct placed_probes all = read_probes();
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (is_named(&all.items[i], glob) && (!delete || remove_probe(&all.items[i], error))) {
            show_probe(table, &all.items[i]);
            count++;
        }
    }
    free(all.items);
    return count;
}

static pt_result *probe_table(struct tables *tables, const char *name, struct error *error)
{
    return tables_add(tables, name, PT_COLUMNS({"event", .label = name}, {"kind"}, {"definition"}),
                      error);
}

static void delete_probes(pt_result *table, const char *globs, struct error *error)
{
    pt_text glob;
    for (pt_text rest = pt_text_of(globs); text_split(&rest, ',', &glob);)
        if (!visit_probes(table, pt_intern(glob)->data, true, error))
            error_set(error, STATUS_FAILED, "no probe matches %s; `ptrace probe` lists them",
                      pt_intern(glob)->data);
}

/* Adds all of them, or none. */
static void add_probes(pt_result *table, const struct names *texts,
                       const struct option_set *options, struct error *error)
{
    struct placed_probes added = {0};
    for (size_t i = 0; i < texts->count && error->status == STATUS_OK; i++)
        add_probe(texts->items[i], options, &added, error);
    if (error->status != STATUS_OK)
        remove_probes_after(&added, 0);
    for (size_t i = 0; i < added.count; i++)
        visit_probes(table, intern_format("%s:%s", added.items[i].group, added.items[i].event),
                     false, error);
    free(added.items);
}

/* As for perf probe, all the bare words together are one probe, or with -l one glob. */
static const char *read_words(char **words, struct option_set *sets, struct names *additions,
                              struct error *error)
{
    const char *bare = NULL;
    for (struct arguments arguments = {words};
         error->status == STATUS_OK && (arguments.letters || *arguments.next);) {
        if (!at_option(&arguments))
            bare = intern_format("%s%s%s", bare ? bare : "", bare ? " " : "", *arguments.next++);
        else if (take_command_option(&arguments, sets, ABOUT.name, error) ==
                 find_option(ABOUT.options, "--add"))
            *PT_PUSH(*additions) = option_text(sets, "add");
    }
    if (bare && !option_flag(sets, "list"))
        *PT_PUSH(*additions) = bare;
    return bare && option_flag(sets, "list") ? bare : "*";
}

static int probe_main(char **words, struct error *error)
{
    if (show_help_if_asked(words, &ABOUT, "[PROBE]"))
        return 0;
    struct option_set sets[] = {option_set_new(ABOUT.options, "del"), {0}};
    struct names additions = {0};
    struct tables tables;
    const char *listed = read_words(words, sets, &additions, error);
    const char *deletions = option_text(sets, "del");
    if (error->status == STATUS_OK && local_tracing_folder(error) &&
        tables_open(&tables, option_text(sets, "format"), error)) {
        remove_orphaned_probes();
        if (deletions)
            delete_probes(probe_table(&tables, "deleted", error), deletions, error);
        if (additions.count)
            add_probes(probe_table(&tables, "added", error), &additions, sets, error);
        if (option_flag(sets, "list") || (!deletions && !additions.count))
            visit_probes(probe_table(&tables, "probes", error), listed, false, error);
        tables_close(&tables, error);
    }
    free(additions.items);
    option_set_release(sets);
    return 0;
}

const struct command PROBE_COMMAND = {&ABOUT, probe_main};
