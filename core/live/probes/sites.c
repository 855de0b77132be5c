/* Finds the places that a probe stands for, and in the kernel, its functions. */
#include "live/probes/probe.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "event/local.h"
#include "live/probes/table.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

static void add_kernel_site(struct sites *sites, const char *function, uint64_t offset)
{
    *PT_PUSH(*sites) =
        (struct site){function, offset ? intern_format("%s+%" PRIu64, function, offset) : function};
}

static int by_function(const void *a, const void *b)
{
    return strcmp(((const struct site *)a)->function, ((const struct site *)b)->function);
}

/* The name in "ADDRESS t NAME [MODULE]", if that is a whole function; else NULL. */
static const char *function_in(char *line)
{
    strsep(&line, " ");
    const char *kind = strsep(&line, " "), *name = strsep(&line, "\t ");
    return name && strpbrk(kind, "tTW") && !strstr(name, ".cold") && !starts_with(name, "__pfx_")
               ? name
               : NULL;
}

static bool find_kernel_sites(const struct probe *probe, struct sites *sites, struct error *error)
{
    if (!is_glob(probe->function)) {
        add_kernel_site(sites, probe->function, probe->offset);
        return true;
    }
    pt_buffer text = {0};
    pt_map *seen = pt_map_new(1, 0);
    put_file(&text, "/proc/kallsyms");
    pt_buffer_string(&text);
    for (char *rest = text.data; rest;) {
        const char *name = function_in(strsep(&rest, "\n"));
        bool is_new = false;
        if (name && fnmatch(probe->function, name, 0) == 0)
            pt_map_insert(seen, PT_WORDS((uintptr_t)pt_name_of(name)), &is_new);
        if (is_new)
            add_kernel_site(sites, pt_name_of(name)->data, probe->offset);
    }
    pt_map_free(seen);
    free(text.data);
    if (!sites->count)
        return fail(error, "no kernel function matches %s", probe->function);
    qsort(sites->items, sites->count, sizeof *sites->items, by_function);
    return true;
}

bool find_sites(const struct probe *probe, struct sites *sites, struct error *error)
{
    if (!check_probe_support(probe->in_kernel, error) ||
        !(probe->in_kernel ? find_kernel_sites : find_user_sites)(probe, sites, error))
        return false;
    return sites->count <= MAX_PROBED_FUNCTIONS ||
           fail_usage(error, "it matches %zu functions, and the limit is %d", sites->count,
                      MAX_PROBED_FUNCTIONS);
}
