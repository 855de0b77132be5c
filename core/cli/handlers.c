#include "cli/handlers.h"

#include "base/intern.h"
#include "base/text.h"
#include "cli/user_folders.h"
#include "host/bundled.h"
#include "host/host.h"
#include "lua/script.h"

#include <stdlib.h>
#include <sys/stat.h>

bool plugin_is_command(const pt_plugin *plugin)
{
    return !plugin->publishes || plugin->example;
}

bool plugin_in_family(const pt_plugin *plugin, const char *family)
{
    return plugin_is_command(plugin) &&
           (!family || starts_with(plugin->name, intern_format("%s.", family)));
}

bool is_family(const char *name)
{
    for (const pt_plugin *const *plugin = bundled_plugins; *plugin; plugin++)
        if (plugin_in_family(*plugin, name))
            return true;
    return false;
}

const pt_plugin *find_bundled_plugin(const char *name)
{
    for (const pt_plugin *const *plugin = bundled_plugins; *plugin; plugin++)
        if (strcmp((*plugin)->name, name) == 0 && plugin_is_command(*plugin))
            return *plugin;
    return NULL;
}

const char *command_of(const pt_plugin *plugin)
{
    const char *dot = strchr(plugin->name, '.');
    return dot ? intern_format("%.*s %s", (int)(dot - plugin->name), plugin->name, dot + 1)
               : plugin->name;
}

static bool adopt(struct loaded_handler *handler, const pt_plugin *plugin, const char *command)
{
    if (plugin)
        *handler =
            (struct loaded_handler){plugin, command, false, option_set_new(plugin->options, NULL)};
    return plugin != NULL;
}

void load_bundled_plugin(struct loaded_handler *handler, const pt_plugin *plugin)
{
    adopt(handler, plugin, command_of(plugin));
}

static bool load_script(struct loaded_handler *handler, struct script_source source,
                        const char *command, struct error *error)
{
    pt_buffer message = {0};
    if (adopt(handler, script_load(&source, &message), command))
        handler->is_script = true;
    else
        error_set(error, STATUS_FAILED, "%s", pt_buffer_string(&message));
    free(message.data);
    return handler->plugin != NULL;
}

bool load_inline_script(struct loaded_handler *handler, const char *code, struct error *error)
{
    return load_script(handler, (struct script_source){"eval", "--eval", pt_text_of(code)},
                       "run --eval CODE", error);
}

const char *handler_stem(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return pt_intern((pt_text){name, strlen(name) - (ends_with(name, ".lua") ? 4 : 0)})->data;
}

const struct embedded_file *find_bundled_script(const char *name)
{
    return strchr(name, '/') ? NULL
                             : find_embedded(intern_format("scripts/%s.lua", handler_stem(name)));
}

/* The file that a handler's name stands for: itself, or one in the user's folders. */
static const char *find_file(const char *name)
{
    struct stat status;
    if (stat(name, &status) == 0 && !S_ISDIR(status.st_mode))
        return name;
    return strchr(name, '/') ? NULL : find_user_handler(name);
}

bool load_bundled_handler(struct loaded_handler *handler, const char *name, struct error *error)
{
    const char *command = intern_format("run %s", name), *stem = handler_stem(name);
    if (find_bundled_plugin(name))
        return adopt(handler, find_bundled_plugin(name), command);
    const struct embedded_file *script = find_bundled_script(name);
    if (!script)
        return fail_usage(
            error, "'%s' is neither a file nor a known handler; `ptrace scripts` lists those",
            name);
    return load_script(
        handler, (struct script_source){stem, intern_format("%s.lua", stem), embedded_text(script)},
        command, error);
}

bool load_handler(struct loaded_handler *handler, const char *name, struct error *error)
{
    const char *command = intern_format("run %s", name), *stem = handler_stem(name);
    const char *path = find_file(name);
    if (ends_with(path ?: name, ".so"))
        return adopt(handler, load_plugin(path ?: name, error), command);
    if (path)
        return load_script(handler, (struct script_source){stem, path}, command, error);
    if (strchr(name, '/'))
        return fail(error, "there is no script %s", name);
    return load_bundled_handler(handler, name, error);
}

void unload_handler(struct loaded_handler *handler)
{
    if (handler->is_script)
        script_free(handler->plugin);
    option_set_release(&handler->options);
}
