/* Bundled handlers that another handler starts, to have their results beside its own. */
#include "host/bundled.h"
#include "host/session.h"

static const pt_plugin *find_companion(const char *name)
{
    for (const pt_plugin *const *plugin = bundled_plugins; *plugin; plugin++)
        if (strcmp((*plugin)->name, name) == 0 && !(*plugin)->publishes && !(*plugin)->compares)
            return *plugin;
    return NULL;
}

static bool is_running(const struct session *session, const pt_plugin *plugin)
{
    for (size_t i = 0; i < session->runs.count; i++)
        if (session->runs.items[i]->plugin == plugin)
            return true;
    return false;
}

static pt_value *options_with(pt_run *run, const pt_plugin *plugin, const char *const *flags)
{
    size_t count = 0;
    while (plugin->options && plugin->options[count].name)
        count++;
    pt_value *values = pt_alloc(count + 1, sizeof *values);
    for (; flags && *flags; flags++) {
        size_t i = 0;
        while (i < count && strcmp(plugin->options[i].name, *flags) != 0)
            i++;
        if (i < count && plugin->options[i].kind == PT_OPTION_FLAG)
            values[i] = PT_BOOL(true);
        else
            pt_fail(run, "%s has no flag --%s", plugin->name, *flags);
    }
    return values;
}

void pt_start_companion(pt_run *run, const char *handler, const char *const *flags)
{
    const pt_plugin *plugin = find_companion(handler);
    if (!plugin)
        pt_fail(run, "%s starts '%s', which is no bundled report", run->plugin->name, handler);
    if (!plugin || !require_starting(run, "start a companion") || is_running(run->session, plugin))
        return;
    pt_value *options = options_with(run, plugin, flags);
    pt_run *companion = *PT_PUSH(run->session->runs) = pt_alloc(1, sizeof *companion);
    *companion =
        (pt_run){run->session, plugin, options, .companion_options = options, .wanted = true};
    start_run(companion);
}
