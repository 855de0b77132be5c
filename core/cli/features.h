/* The optional libraries of core/libraries.mk, and whether this build has each. */
#ifndef CLI_FEATURES_H
#define CLI_FEATURES_H

#include <stdbool.h>

struct feature {
    const char *library, *purpose;
    const char *package; /* Debian's, to build with */
    bool built_in;
};

/* Ended by one without a library. */
extern const struct feature FEATURES[];

void show_version(void);

#endif
