/* The plugins that are built into the binary. The build finds them by their PT_PLUGIN line. */
#ifndef HOST_BUNDLED_H
#define HOST_BUNDLED_H

#include <ptrace/plugin.h>

/* Ended by NULL. */
extern const pt_plugin *const bundled_plugins[];

#endif
