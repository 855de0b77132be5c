/* Finds a handler by what the user called it: a script, a shared object, or a bundled one. */
#ifndef CLI_HANDLERS_H
#define CLI_HANDLERS_H

#include "base/embedded.h"
#include "cli/arguments.h"

struct loaded_handler {
    const pt_plugin *plugin;
    const char *command; /* what runs it, after "ptrace": "kmem stat", "run x.lua" */
    bool is_script;
    struct option_set options;
};

bool load_handler(struct loaded_handler *handler, const char *name, struct error *error);
/* The same, though a file of the user's has that name. */
bool load_bundled_handler(struct loaded_handler *handler, const char *name, struct error *error);
bool load_inline_script(struct loaded_handler *handler, const char *code, struct error *error);
void load_bundled_plugin(struct loaded_handler *handler, const pt_plugin *plugin);
void unload_handler(struct loaded_handler *handler);

/* Whether it is a command, rather than only a publisher. */
bool plugin_is_command(const pt_plugin *plugin);
/* Whether it is a command of that family, or of any for NULL. */
bool plugin_in_family(const pt_plugin *plugin, const char *family);
bool is_family(const char *name);
/* The bundled command of that name ("kmem.stat"), or NULL. */
const pt_plugin *find_bundled_plugin(const char *name);
/* The bundled script of that name, with or without ".lua", or NULL. */
const struct embedded_file *find_bundled_script(const char *name);
/* "sched-latency" for "tools/sched-latency.lua". */
const char *handler_stem(const char *path);
/* "kmem stat" for "kmem.stat". */
const char *command_of(const pt_plugin *plugin);

#endif
