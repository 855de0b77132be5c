/* The names of flags and other constants among the arguments of system calls. */
#ifndef SYSCALL_CONSTANTS_H
#define SYSCALL_CONSTANTS_H

#include <ptrace/plugin.h>

/* Architectures that number their flags and signals alike. */
enum family { FAMILY_OTHER, FAMILY_GENERIC, FAMILY_ARM, FAMILY_POWER };

enum family family_of(const char *arch);
/* Appends an argument whose letter in a signature is one of c d F g h n o P r t v w y. */
void put_constant(pt_buffer *out, enum family family, char letter, uint32_t value);
/* Whether open() with these flags may read its mode. */
bool open_takes_mode(enum family family, uint32_t flags);

#endif
