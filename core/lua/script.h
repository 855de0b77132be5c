/* A Lua script as a plugin. The binding is built on the public API alone. */
#ifndef LUA_SCRIPT_H
#define LUA_SCRIPT_H

#include <ptrace/plugin.h>

struct script_source {
    const char *name; /* the handler's: "sched-latency" */
    const char *path; /* as errors name it; `require` looks beside it if it is a file */
    pt_text code;     /* copied; without data, the file at `path` is read */
};

/*
 * Runs the script as far as its description and options, before any input is open. On failure it
 * returns NULL, and says why in `message`.
 */
const pt_plugin *script_load(const struct script_source *source, pt_buffer *message);
void script_free(const pt_plugin *plugin);
/* The summary that the text gives to pt.describe as a literal, or "". Nothing is run. */
const char *script_summary(const char *code);

/* For a signal handler. A number for the call into a script that is under way, or zero for none. */
uint64_t script_current_call(void);
/* For a signal handler. Makes every script fail at its next instruction. */
void script_interrupt(void);

#endif
