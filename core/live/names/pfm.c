#include "live/names/pfm.h"

#ifdef HAVE_LIBPFM

#include "base/intern.h"
#include "base/library.h"
#include "live/names/pmu.h"

#include <perfmon/pfmlib.h>
#include <stdlib.h>

/* libpfm4's pfm_perf_encode_arg_t, whose header clashes with the kernel's. */
struct perf_encoding {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

static void *open_library(void)
{
    return dlopen("libpfm.so.4", RTLD_LAZY);
}

/* NULL where it could name nothing. Loading and initialising again cost nothing. */
static void *load(void)
{
    void *library = getenv("LIBPFM_FORCE_PMU") || has_core_pmu() ? open_library() : NULL;
    return library && CALL(library, pfm_initialize) == PFM_SUCCESS ? library : NULL;
}

const char *pfm_missing(void)
{
    return open_library() ? NULL : "install libpfm4";
}

void find_pfm_event(const struct request *request)
{
    void *library = load();
    if (!library)
        return;
    struct live_event event = {.attr.size = sizeof event.attr};
    struct perf_encoding encoding = {&event.attr};
    int result = CALL(library, pfm_get_os_event_encoding, request->name, PFM_PLM0 | PFM_PLM3,
                      PFM_OS_PERF_EVENT_EXT, &encoding);
    event.explicit_modes = event.attr.exclude_user || event.attr.exclude_kernel;
    if (result == PFM_SUCCESS && apply_terms(request->terms, NULL, &event, request->error))
        add_event(request, event, full_name(request, request->name));
    else if (result != PFM_SUCCESS && result != PFM_ERR_NOTFOUND)
        error_set(request->error, STATUS_USAGE, "libpfm4 cannot encode %s: %s", request->name,
                  CALL(library, pfm_strerror, result));
}

bool pfm_raw_code(const char *name, uint64_t *code)
{
    void *library = load();
    pfm_pmu_encode_arg_t encoding = {0};
    bool known = library && CALL(library, pfm_get_os_event_encoding, name, PFM_PLM0 | PFM_PLM3,
                                 PFM_OS_NONE, &encoding) == PFM_SUCCESS;
    if (known)
        *code = encoding.codes[0];
    free(encoding.codes);
    return known;
}

static void visit_event(void *library, const char *pmu, int index, pfm_visitor *visit,
                        void *context)
{
    pfm_event_info_t event = {0};
    if (CALL(library, pfm_get_event_info, index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    visit(context, intern_format("%s::%s", pmu, event.name), event.desc);
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {0};
        if (CALL(library, pfm_get_event_attr_info, index, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK)
            visit(context, intern_format("%s::%s:%s", pmu, event.name, mask.name), mask.desc);
    }
}

void each_pfm_event(pfm_visitor *visit, void *context)
{
    void *library = load();
    for (pfm_pmu_t id = PFM_PMU_NONE; library && id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {0};
        if (CALL(library, pfm_get_pmu_info, id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type == PFM_PMU_TYPE_OS_GENERIC)
            continue;
        for (int i = pmu.first_event; i != -1; i = CALL(library, pfm_get_event_next, i))
            visit_event(library, pmu.name, i, visit, context);
    }
}

#else

const char *pfm_missing(void)
{
    return "install libpfm4-dev and build ptrace again";
}

void find_pfm_event(const struct request *request)
{
    (void)request;
}

bool pfm_raw_code(const char *name, uint64_t *code)
{
    (void)name;
    *code = 0;
    return false;
}

void each_pfm_event(pfm_visitor *visit, void *context)
{
    (void)visit;
    (void)context;
}

#endif
