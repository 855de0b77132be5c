/* Generic events, raw codes and breakpoints: what needs no table of a particular PMU. */
#include "live/names/generic.h"

#include "base/intern.h"
#include "base/text.h"
#include "live/descriptors.h"
#include "live/names/pmu.h"
#include "live/names/request.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <linux/hw_breakpoint.h>
#include <stdlib.h>
#include <unistd.h>

/* Nothing stores to a cache of instructions or branches, and only L1 prefetches them. */
static bool cache_does(unsigned cache, unsigned operation)
{
    if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
        return operation == PERF_COUNT_HW_CACHE_OP_READ;
    return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

void each_generic_event(generic_visitor *visit, void *context)
{
    for (const struct generic_event *event = generic_events; event->name; event++)
        visit(context, event);
    pt_buffer name = {0};
    for (unsigned cache = 0; cache < PERF_COUNT_HW_CACHE_MAX; cache++) {
        for (unsigned i = 0; i < 2 * PERF_COUNT_HW_CACHE_OP_MAX; i++) {
            uint64_t config = cache | (i / 2) << 8 | (i % 2) << 16;
            name.length = 0;
            if (cache_does(cache, i / 2) && put_cache_event_name(&name, config))
                visit(context, &(struct generic_event){pt_intern(pt_buffer_text(&name))->data, NULL,
                                                       PERF_TYPE_HW_CACHE, config});
        }
    }
    free(name.data);
}

struct lookup {
    const char *name;
    struct generic_event found;
};

static void keep_if_named(void *context, const struct generic_event *event)
{
    struct lookup *lookup = context;
    if (strcasecmp(lookup->name, event->name) == 0 ||
        (event->alias && strcasecmp(lookup->name, event->alias) == 0))
        lookup->found = *event;
}

static bool parse_raw_code(const char *name, uint64_t *code)
{
    if (*name != 'r' || !isxdigit((unsigned char)name[1]))
        return false;
    char *end;
    errno = 0;
    *code = strtoull(name + 1, &end, 16);
    return !*end && !errno;
}

struct generic_event generic_event_named(const char *name)
{
    struct lookup lookup = {name};
    uint64_t code;
    if (parse_raw_code(name, &code))
        return (struct generic_event){name, NULL, PERF_TYPE_RAW, code};
    each_generic_event(keep_if_named, &lookup);
    return lookup.found;
}

bool can_count(uint32_t type, uint64_t config)
{
    struct perf_event_attr attr = {
        .type = type, .config = config, .disabled = 1, .exclude_kernel = 1, .exclude_hv = 1};
    int fd = perf_event_open(&attr, 0, -1, -1, 0);
    if (fd >= 0)
        return close(fd) == 0;
    return (errno == EACCES || errno == EPERM) && (type == PERF_TYPE_SOFTWARE || has_core_pmu());
}

/* On a hybrid CPU, a hardware event is one event for each kind of core. */
static void add_generic(const struct request *request, const struct generic_event *generic,
                        const char *name)
{
    struct live_event event = {.attr = {.type = generic->type, .config = generic->config}};
    if (!apply_terms(request->terms, NULL, &event, request->error))
        return;
    struct pmus cores = generic->type == PERF_TYPE_SOFTWARE ? (struct pmus){0} : hybrid_pmus();
    for (size_t i = 0; i < cores.count; i++) {
        struct live_event bound = event;
        bind_to_core(&bound, &cores.items[i]);
        add_event(request, bound,
                  intern_format("%s/%s%s%s/%s", cores.items[i].name, name,
                                request->terms ? "," : "", request->terms ? request->terms : "",
                                request->modifiers));
    }
    if (!cores.count)
        add_event(request, event, full_name(request, name));
    free(cores.items);
}

static void add_if_matching(void *context, const struct generic_event *event)
{
    const struct request *request = context;
    bool counts_nothing =
        event->type == PERF_TYPE_SOFTWARE &&
        (event->config == PERF_COUNT_SW_DUMMY || event->config == PERF_COUNT_SW_BPF_OUTPUT);
    if (!counts_nothing && fnmatch(request->name, event->name, 0) == 0 &&
        can_count(event->type, event->config))
        add_generic(request, event, event->name);
}

void find_generic_events(const struct request *request)
{
    struct generic_event event = generic_event_named(request->name);
    struct request context = *request;
    if (event.name)
        add_generic(request, &event, request->name);
    else if (is_glob(request->name))
        each_generic_event(add_if_matching, &context);
}

void find_breakpoint(const struct request *request)
{
    const char *address = request->name + strlen("mem:");
    char *end;
    errno = 0;
    struct perf_event_attr attr = {.type = PERF_TYPE_BREAKPOINT,
                                   .bp_addr = strtoull(address, &end, 0)};
    bool sized = *end == '/';
    if (sized)
        attr.bp_len = strtoull(end + 1, &end, 10);
    const char *access = *end == ':' ? end + 1 : *end ? "" : "rw";
    attr.bp_type = (strchr(access, 'r') ? HW_BREAKPOINT_R : 0U) |
                   (strchr(access, 'w') ? HW_BREAKPOINT_W : 0U) |
                   (strchr(access, 'x') ? HW_BREAKPOINT_X : 0U);
    if (!sized)
        attr.bp_len = attr.bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
    if (!isdigit((unsigned char)*address) || errno || access[strspn(access, "rwx")] ||
        !attr.bp_type || attr.bp_type > HW_BREAKPOINT_X || !attr.bp_len ||
        attr.bp_len > HW_BREAKPOINT_LEN_8)
        error_set(request->error, STATUS_USAGE,
                  "%s is no breakpoint; write mem:ADDRESS[/LENGTH][:ACCESS], with a length of up "
                  "to 8 and an access of r, w, rw or x",
                  request->name);
    else
        add_event(request, (struct live_event){.attr = attr}, full_name(request, request->name));
}
