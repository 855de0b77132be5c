/* The arguments that system calls take. */
#ifndef SYSCALL_SIGNATURES_H
#define SYSCALL_SIGNATURES_H

#include <ptrace/plugin.h>

/*
 * One letter for each argument, or NULL for a call that is not known:
 *
 *     i int        u unsigned long   l long   x hex   p pointer or string   m mode, in octal
 *     L a 64-bit offset, which 32-bit ABIs pass in ways of their own
 *     a directory fd   o open flags   M mode, if those flags create a file
 *     and the letters of constants.c
 */
const char *signature_of(const pt_name *call);
bool returns_address(const pt_name *call);

#endif
