/* The options that every analysis takes. */
#ifndef CLI_SHARED_OPTIONS_H
#define CLI_SHARED_OPTIONS_H

#include "cli/arguments.h"

extern const pt_option SHARED_OPTIONS[];
/* Those that gather a list when they are repeated. */
extern const char SHARED_LISTS[];

/* The shared option that perf spells this way, where a handler has no use for the spelling. */
const pt_option *find_shared_alias(const char *spelling);
/* Whether it is one of perf's flags that ptrace has no need of. */
bool is_needless_flag(const char *spelling);
/* What to type instead of perf's option of this spelling, or NULL. */
const char *perf_spelling_hint(const char *plugin_name, const char *spelling);
/* Our command for one of perf's, such as "evlist" or "lock report", or NULL. */
const char *perf_command_hint(const char *command);

#endif
