/* The names of C++ and Rust symbols, as their authors wrote them. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include <ptrace/text.h>

/* The symbol without its parameter list, or as it is if it cannot be demangled; then `suffix`. */
const pt_name *shown_name(const char *symbol, const char *suffix);
/* A C++ name with its parameters, or NULL. */
const pt_name *name_with_parameters(const char *symbol);

#endif
