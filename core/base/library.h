/* Calls into a library that dlopen() has loaded, with the types that its header declares. */
#ifndef BASE_LIBRARY_H
#define BASE_LIBRARY_H

#include <dlfcn.h>

#define CALL(library, function, ...)                                                               \
    ((__typeof__(&(function)))dlsym(library, #function))(__VA_ARGS__)

#endif
