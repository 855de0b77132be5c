#include "live/names/pmu.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "live/names/request.h"

#include <fnmatch.h>
#include <stdlib.h>

static struct pmus find_pmus(const char *glob)
{
    const char *sysfs = secure_getenv("SYSFS_PATH");
    const char *root = intern_format("%s/bus/event_source/devices", sysfs ? sysfs : "/sys");
    struct pmus pmus = {0};
    struct names names = list_folder(root, glob);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *folder = intern_format("%s/%s", root, name);
        const char *cores = read_file_line("%s/cpus", folder);
        int64_t type;
        if (read_file_int(&type, "%s/type", folder))
            *PT_PUSH(pmus) =
                (struct pmu){name, folder, cores ? cores : read_file_line("%s/cpumask", folder),
                             (uint32_t)type, cores || type == PERF_TYPE_RAW};
    }
    free(names.items);
    return pmus;
}

static struct pmus core_pmus(void)
{
    struct pmus pmus = find_pmus("!(uncore_*)");
    size_t kept = 0;
    for (size_t i = 0; i < pmus.count; i++)
        if (pmus.items[i].is_core)
            pmus.items[kept++] = pmus.items[i];
    pmus.count = kept;
    return pmus;
}

struct pmus hybrid_pmus(void)
{
    struct pmus pmus = core_pmus();
    pmus.count = pmus.count > 1 ? pmus.count : 0;
    return pmus;
}

bool has_core_pmu(void)
{
    struct pmus pmus = core_pmus();
    free(pmus.items);
    return pmus.count > 0;
}

void bind_to_core(struct live_event *event, const struct pmu *pmu)
{
    event->cpus = pmu->cpus;
    if (event->attr.type == PERF_TYPE_RAW)
        event->attr.type = pmu->type;
    else if (pmu->cpus)
        event->attr.config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
}

void each_pmu_event(pmu_event_visitor *visit, void *context)
{
    struct pmus pmus = find_pmus("*");
    for (size_t i = 0; i < pmus.count; i++) {
        struct names events = list_folder(intern_format("%s/events", pmus.items[i].folder),
                                          "!(*.scale|*.unit|*.per-pkg|*.snapshot)");
        for (size_t j = 0; j < events.count; j++)
            visit(context, &pmus.items[i], events.items[j]);
        free(events.items);
    }
    free(pmus.items);
}

const char *pmu_event_terms(const struct pmu *pmu, const char *event)
{
    return read_file_line("%s/events/%s", pmu->folder, event);
}

static void add_pmu_event(const struct request *request, const struct pmu *pmu, const char *terms)
{
    struct live_event event = {.attr.type = pmu->type, .cpus = pmu->cpus};
    if (apply_terms(terms, pmu, &event, request->error))
        add_event(request, event, intern_format("%s/%s/%s", pmu->name, terms, request->modifiers));
    else
        error_prefix(request->error, "%s/%s/", pmu->name, terms);
}

static void add_if_matching(void *context, const struct pmu *pmu, const char *event)
{
    const struct request *request = context;
    if (request->error->status == STATUS_OK && fnmatch(request->name, event, FNM_CASEFOLD) == 0)
        add_pmu_event(request, pmu,
                      request->terms ? intern_format("%s,%s", event, request->terms) : event);
}

void find_pmu_events(const struct request *request)
{
    /* "imc" also stands for uncore_imc_0 and its siblings, and "cpu" for each kind of core. */
    const char *glob =
        intern_format("?(uncore_)%s?(_+([0-9])|_core|_atom|_lowpower)", request->name);
    struct pmus pmus = request->terms ? find_pmus(glob) : (struct pmus){0};
    for (size_t i = 0; i < pmus.count && request->error->status == STATUS_OK; i++)
        add_pmu_event(request, &pmus.items[i], request->terms);
    struct request context = *request;
    if (!pmus.count && !is_glob(request->name))
        each_pmu_event(add_if_matching, &context);
    free(pmus.items);
}
