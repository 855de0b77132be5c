/* What both reports share: the options that choose calls. */
#ifndef SYSCALL_CHOICE_H
#define SYSCALL_CHOICE_H

#include <ptrace/plugin.h>

/* clang-format off */
#define CHOICE_OPTIONS                                                                             \
    {"call", PT_OPTION_TEXT, "only these calls: names or globs, with commas between", "LIST"},     \
    {"min", PT_OPTION_DURATION, "only calls that took at least this long", "TIME"},                \
    {"failed", PT_OPTION_FLAG, "only calls that returned an error"}
/* clang-format on */

/* The options as a filter for syscall.call, or NULL if they choose all. */
const char *choice_filter(pt_run *run);
/* Whether --call lets this one through. */
bool choice_has_call(pt_run *run, const char *name);

#endif
