/*
 * Turns --call, --min and --failed into a filter, from which the publisher learns what to capture.
 */
#include "choice.h"

#include "kinds.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

/* Takes the next name off a list. NULL at its end. */
static const char *next_glob(const char **list)
{
    *list += strspn(*list, ", ");
    pt_text glob = {*list, strcspn(*list, ", ")};
    *list += glob.length;
    return glob.length ? pt_intern(glob)->data : NULL;
}

static bool is_misspelt(pt_run *run, const char *glob)
{
    bool has_names = false;
    for (int64_t i = 0; i < (int64_t)2 * USUAL_NUMBERS; i++) {
        const pt_name *name = pt_syscall_name(run, i / 2, i % 2);
        if (name && fnmatch(glob, name->data, 0) == 0)
            return false;
        has_names |= name && strcmp(name->data, "read") == 0;
    }
    return has_names && strncmp(glob, "syscall_", strlen("syscall_")) != 0;
}

static void put_calls(pt_run *run, pt_buffer *out, const char *list)
{
    const char *rest = list, *glob = next_glob(&rest);
    if (!glob || strchr(list, '"'))
        pt_fail_usage(run, "--call takes names such as openat,read or 'epoll_*', not '%s'", list);
    for (const char *before = " && ("; glob && !pt_failed(run); glob = next_glob(&rest)) {
        if (is_misspelt(run, glob))
            pt_warn(run, "--call: no system call of %s is known as '%s'", pt_input_of(run)->arch,
                    glob);
        pt_put_format(out, "%sname %s \"%s\"", before, strpbrk(glob, "*?[") ? "~" : "==", glob);
        before = " || ";
    }
    pt_put_char(out, ')');
}

const char *choice_filter(pt_run *run)
{
    pt_buffer terms = {0};
    if (pt_option_flag(run, "failed"))
        pt_put_string(&terms, " && failed == true");
    if (pt_option_int(run, "min"))
        pt_put_format(&terms, " && duration >= %" PRId64, pt_option_int(run, "min"));
    if (pt_option_text(run, "call"))
        put_calls(run, &terms, pt_option_text(run, "call"));
    const char *filter = terms.length && !pt_failed(run)
                             ? pt_name_of(pt_buffer_string(&terms) + strlen(" && "))->data
                             : NULL;
    free(terms.data);
    return filter;
}

bool choice_has_call(pt_run *run, const char *name)
{
    const char *list = pt_option_text(run, "call");
    for (const char *glob; list && (glob = next_glob(&list));)
        if (fnmatch(glob, name, 0) == 0)
            return true;
    return !list;
}
