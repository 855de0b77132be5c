/* Names and classifies calls, once for each number. */
#include "kinds.h"

#include "call.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static enum role role_of(const char *name)
{
    if (strcmp(name, "exit") == 0 || strcmp(name, "exit_group") == 0)
        return ROLE_EXIT;
    if (strcmp(name, "execve") == 0 || strcmp(name, "execveat") == 0)
        return ROLE_EXEC;
    return strstr(name, "sigreturn") ? ROLE_SIGRETURN : ROLE_PLAIN;
}

static struct kind describe(const struct kinds *kinds, int64_t number, const pt_name *name)
{
    if (!name) {
        char text[32];
        snprintf(text, sizeof text, "syscall_%" PRId64, number);
        name = pt_name_of(text);
    }
    struct syscall_call call = {.name = name, .number = number};
    return (struct kind){
        name, role_of(name->data),
        pt_may_be_wanted(kinds->calls, &call.interval, PT_STRINGS("name", "number"))};
}

struct kind kinds_find(struct kinds *kinds, int64_t number, bool compat)
{
    struct kind *kind =
        (uint64_t)number < USUAL_NUMBERS
            ? &kinds->usual[compat][number]
            : pt_map_insert(kinds->others, PT_WORDS((uint64_t)number, compat), NULL);
    if (!kind->name)
        *kind = describe(kinds, number, pt_syscall_name(kinds->run, number, compat));
    return *kind;
}

struct kind kind_of_tracepoint(struct kinds *kinds, int64_t number, const char *name)
{
    const pt_name *known = pt_syscall_name(kinds->run, number, false);
    /* The kernel's functions for stat, uname and their kin are newstat, newuname and so on. */
    if (strncmp(name, "new", 3) == 0 && strcmp(name, "newfstatat") != 0)
        name += 3;
    return describe(kinds, number, known ? known : pt_name_of(name));
}

static bool is_needed(struct kinds *kinds, int64_t number, bool wants_exec)
{
    struct kind native = kind_of(kinds, number, false), compat = kind_of(kinds, number, true);
    return native.wanted || compat.wanted ||
           (wants_exec && (native.role == ROLE_EXEC || compat.role == ROLE_EXEC));
}

static bool wants_exec(struct kinds *kinds)
{
    for (int64_t i = 0; i < (int64_t)2 * USUAL_NUMBERS; i++) {
        struct kind kind = kind_of(kinds, i / 2, i % 2);
        if (kind.wanted && kind.role == ROLE_EXEC)
            return true;
    }
    return false;
}

const char *kinds_kernel_filter(struct kinds *kinds)
{
    pt_buffer text = {0};
    bool exec = wants_exec(kinds), passes_all = false;
    pt_put_format(&text, "id < 0 || id >= %d", USUAL_NUMBERS);
    for (int first = 0, end; first < USUAL_NUMBERS; first = end + 1) {
        for (end = first; end < USUAL_NUMBERS && is_needed(kinds, end, exec);)
            end++;
        if (end - first == 1)
            pt_put_format(&text, " || id == %d", first);
        else if (end > first)
            pt_put_format(&text, " || (id >= %d && id < %d)", first, end);
        passes_all |= end - first == USUAL_NUMBERS;
    }
    const char *filter = passes_all ? NULL : pt_intern(pt_buffer_text(&text))->data;
    free(text.data);
    return filter;
}
