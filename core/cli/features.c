#include "cli/features.h"

#include <stdio.h>

/* The build defines a HAVE_ macro as 1, or not at all. */
#define SPELLING(macro) #macro
#define IS_DEFINED(macro) (sizeof SPELLING(macro) == sizeof "1")

const struct feature FEATURES[] = {
    {"libtracefs", "live tracepoints", "libtracefs-dev", IS_DEFINED(HAVE_LIBTRACEFS)},
    {"libseccomp", "system call names", "libseccomp-dev", IS_DEFINED(HAVE_LIBSECCOMP)},
    {"libiberty", "demangling", "libiberty-dev", IS_DEFINED(HAVE_LIBIBERTY)},
    {"liblzma", "symbols packed with xz", "liblzma-dev", IS_DEFINED(HAVE_LIBLZMA)},
    {"libdeflate", "trace.dat packed with zlib", "libdeflate-dev", IS_DEFINED(HAVE_LIBDEFLATE)},
    {"ncursesw", "top's screen", "libncurses-dev", IS_DEFINED(HAVE_NCURSESW)},
    {"libdebuginfod", "symbol servers", "libdebuginfod-dev", IS_DEFINED(HAVE_LIBDEBUGINFOD)},
    {"libsqlite3", "export to SQLite", "libsqlite3-dev", IS_DEFINED(HAVE_LIBSQLITE3)},
    {"libbpf", "counting in the kernel", "libbpf-dev", IS_DEFINED(HAVE_LIBBPF)},
    {"libpfm", "the names of CPU events", "libpfm4-dev", IS_DEFINED(HAVE_LIBPFM)},
    {0},
};

void show_version(void)
{
    puts("ptrace " PTRACE_VERSION);
    for (const struct feature *feature = FEATURES; feature->library; feature++) {
        printf("  %-4s%-15s%s", feature->built_in ? "yes" : "no", feature->library,
               feature->purpose);
        if (!feature->built_in)
            printf(" (build with %s)", feature->package);
        putchar('\n');
    }
}
