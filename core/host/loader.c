/* Loads a plugin from a shared object. */
#include "base/intern.h"
#include "base/memory.h"
#include "host/host.h"

#include <dlfcn.h>

static const pt_plugin *find_entry(const char *path, struct error *error)
{
    /* Without a slash, dlopen() would search the system's folders. */
    void *library = dlopen(strchr(path, '/') ? path : intern_format("./%s", path), RTLD_NOW);
    const pt_plugin *entry = library ? dlsym(library, "pt_plugin_entry") : NULL;
    if (!library)
        error_set(error, STATUS_FAILED, "cannot load the plugin %s", dlerror());
    else if (!entry)
        error_set(error, STATUS_FAILED, "%s is no ptrace plugin: it has no PT_PLUGIN(...)", path);
    return entry;
}

const pt_plugin *load_plugin(const char *path, struct error *error)
{
    const pt_plugin *entry = find_entry(path, error);
    if (!entry)
        return NULL;
    if (entry->abi_version != PT_ABI_VERSION) {
        error_set(error, STATUS_FAILED,
                  "%s was built for plugin ABI version %u, and this ptrace has version %d; "
                  "build it again with this ptrace's headers",
                  path, entry->abi_version, PT_ABI_VERSION);
        return NULL;
    }
    pt_plugin plugin;
    copy_sized(&plugin, sizeof plugin, entry, entry->size);
    if (!plugin.name || !plugin.start) {
        error_set(error, STATUS_FAILED, "%s: a plugin needs a .name and a .start", path);
        return NULL;
    }
    /* Like the library, the copy lasts as long as the process. */
    return (const void *)pt_intern((pt_text){(const char *)&plugin, sizeof plugin})->data;
}
