/* Lists what `ptrace run NAME` can run. No script runs, and no file can break the list. */
#include "base/intern.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/handlers.h"
#include "cli/help.h"
#include "cli/scripts.h"
#include "cli/tables.h"
#include "cli/user_folders.h"
#include "host/bundled.h"
#include "host/host.h"
#include "lua/script.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PLUGIN_LOAD_SECONDS = 2 };

struct entry {
    const char *name, *kind, *summary;
    const char *folder; /* NULL if it is bundled */
};

struct entries {
    struct entry *items;
    size_t count, capacity;
};

static _Noreturn void tell_summary(const char *path, int fd)
{
    alarm(PLUGIN_LOAD_SECONDS);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const pt_plugin *plugin = load_plugin(path, &(struct error){0});
    if (plugin && plugin->summary)
        write_fully(fd, plugin->summary, strnlen(plugin->summary, PIPE_BUF));
    _exit(!plugin);
}

/* Loading a library runs its constructors, so a child does it. NULL if that fails. */
static const char *plugin_summary(const char *path)
{
    int ends[2], status = 1;
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return NULL;
    pid_t child = fork();
    if (child == 0)
        tell_summary(path, ends[1]);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    char text[PIPE_BUF];
    ssize_t length = read(ends[0], text, sizeof text);
    close(ends[0]);
    close(ends[1]);
    return status ? NULL : pt_intern((pt_text){text, (size_t)PT_MAX(length, 0)})->data;
}

static const char *file_summary(const char *path)
{
    pt_buffer code = {0};
    const char *summary = put_file(&code, "%s", path)
                              ? script_summary(pt_buffer_string(&code))
                              : intern_format("(cannot be read: %s)", strerror(errno));
    free(code.data);
    return summary;
}

static void add_folder(struct entries *entries, const char *folder)
{
    struct names files = list_folder(folder, "@(*.lua|*.so)");
    for (size_t i = 0; i < files.count; i++) {
        const char *file = files.items[i], *path = intern_format("%s/%s", folder, file);
        const char *stem = pt_intern((pt_text){file, (size_t)(strrchr(file, '.') - file)})->data;
        if (find_user_handler(file) != path || ends_with(file, ".d.lua"))
            continue;
        struct entry entry = {find_user_handler(stem) == path ? stem : file, .folder = folder};
        bool is_plugin = ends_with(file, ".so");
        entry.kind = is_plugin ? "plugin" : "script";
        entry.summary = is_plugin
                            ? (plugin_summary(path) ?: "(cannot be loaded; running it says why)")
                            : file_summary(path);
        *PT_PUSH(*entries) = entry;
    }
    free(files.items);
}

/* Those that a user's own has replaced are left out. */
static void add_bundled(struct entries *entries)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        const char *name = handler_stem(file->path);
        if (find_bundled_script(name) == file && !find_user_handler(name))
            *PT_PUSH(*entries) = (struct entry){name, "script", script_summary(file->data)};
    }
    for (const pt_plugin *const *plugin = bundled_plugins; *plugin; plugin++)
        if (plugin_is_command(*plugin) && !find_user_handler((*plugin)->name))
            *PT_PUSH(*entries) = (struct entry){(*plugin)->name, "plugin", (*plugin)->summary};
}

static void print_entries(const struct entries *entries)
{
    pt_buffer text = {0}, name = {0};
    const char *last = NULL;
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count;
         entry++) {
        const char *heading = entry->folder ? intern_format("In %s:", entry->folder)
                                            : intern_format("Bundled %ss:", entry->kind);
        if (heading != last) {
            pt_put_string(&text, last ? "\n" : "");
            pt_put_printable(&text, pt_text_of(last = heading));
            pt_put_char(&text, '\n');
        }
        name.length = 0;
        pt_put_printable(&name, pt_text_of(entry->name));
        put_entry(&text, pt_buffer_string(&name), entry->summary);
    }
    pt_put_string(&text, "\n`ptrace run NAME --help` describes one, and `ptrace scripts show NAME` "
                         "prints a script.\n");
    print_help(&text);
    free(name.data);
}

static void tabulate_entries(const struct entries *entries, const char *format, struct error *error)
{
    struct tables tables;
    if (!tables_open(&tables, format, error))
        return;
    pt_result *table = tables_add(&tables, "scripts",
                                  PT_COLUMNS({"name"}, {"kind"}, {"folder"}, {"summary"}), error);
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = &entries->items[i];
        pt_add_row(table, PT_VALUES(PT_STRING(entry->name), PT_STRING(entry->kind),
                                    entry->folder ? PT_STRING(entry->folder) : PT_NONE,
                                    PT_STRING(entry->summary)));
    }
    tables_close(&tables, error);
}

static struct entries gather_entries(void)
{
    struct entries entries = {0};
    struct names folders = user_folders();
    for (size_t i = 0; i < folders.count; i++) {
        size_t first = 0;
        while (folders.items[first] != folders.items[i])
            first++;
        if (access(folders.items[i], R_OK) != 0)
            warning("PTRACE_PATH has %s: %s", folders.items[i], strerror(errno));
        else if (first == i)
            add_folder(&entries, folders.items[i]);
    }
    add_bundled(&entries);
    free(folders.items);
    return entries;
}

void visit_handlers(handler_visitor *visit, void *context)
{
    struct entries entries = gather_entries();
    for (size_t i = 0; i < entries.count; i++)
        visit(context, entries.items[i].name, entries.items[i].summary);
    free(entries.items);
}

void list_handlers(const char *format, struct error *error)
{
    struct entries entries = gather_entries();
    if (strcmp(format, "text") == 0)
        print_entries(&entries);
    else
        tabulate_entries(&entries, format, error);
    free(entries.items);
}
