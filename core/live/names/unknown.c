/* Explains an unknown event. Handlers try many that are missing, so this reads little. */
#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "event/local.h"
#include "live/names/generic.h"
#include "live/names/near.h"
#include "live/names/pfm.h"
#include "live/names/pmu.h"

#include <ctype.h>
#include <stdlib.h>

static void consider_generic(void *context, const struct generic_event *event)
{
    consider_name(context, event->name);
}

static void consider_pmu_event(void *context, const struct pmu *pmu, const char *event)
{
    (void)pmu;
    consider_name(context, event);
}

static bool consider_tracepoint(void *context, const char *system, const char *name)
{
    consider_name(context, intern_format("%s:%s", system, name));
    return true;
}

static const char *suggest_counter(const char *name)
{
    struct near_names near = {name};
    each_generic_event(consider_generic, &near);
    each_pmu_event(consider_pmu_event, &near);
    if (!near.count && !is_glob(name))
        each_local_tracepoint(name, consider_tracepoint, &near, &(struct error){0});
    return suggestion(&near, "");
}

static const char *suggest_tracepoint(const char *system, const char *name)
{
    const char *tracing = local_tracing_folder(&(struct error){0});
    if (!tracing)
        return "";
    struct names names =
        list_folder(intern_format("%s/events/%s", tracing, system), "!(enable|filter)");
    struct near_names near = {names.count ? name : system};
    if (!names.count)
        names = list_folder(intern_format("%s/events", tracing), "!(enable|header_*)");
    for (size_t i = 0; i < names.count; i++)
        consider_name(&near, names.items[i]);
    free(names.items);
    if (near.typed == name)
        return suggestion(&near, intern_format("%s:", system));
    for (size_t i = 0; i < near.count; i++)
        near.best[i] = intern_format("%s:%s", near.best[i], name);
    return suggestion(&near, "");
}

static const char *hardware_note(const struct request *request)
{
    if (!isupper((unsigned char)*request->name) && !strstr(request->name, "::") &&
        !starts_with(request->name, "cpu_") && strcmp(request->name, "cpu") != 0)
        return "";
    if (!has_core_pmu())
        return ", and no hardware counters";
    const char *cure = request->terms ? NULL : pfm_missing();
    return cure ? intern_format(" (for the vendor's names, %s)", cure) : "";
}

void explain_unknown_event(const struct request *request)
{
    const char *name = request->name, *colon = strchr(name, ':');
    const char *first = pt_intern((pt_text){name, strcspn(name, ":")})->data;
    if (colon && generic_event_named(first).name && !check_modifiers(colon + 1, request->error))
        error_prefix(request->error, "%s", name);
    error_set(request->error, STATUS_FAILED,
              "this kernel has no event %s%s%s; `ptrace list` shows those that it has",
              full_name(request, name),
              colon ? suggest_tracepoint(first, colon + 1) : suggest_counter(name),
              hardware_note(request));
}
