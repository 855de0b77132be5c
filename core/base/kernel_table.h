/*
 * The kernel takes some 40 ms to print /proc/kallsyms, which is most of the time of a small job. So
 * a private copy is kept in the user's cache, for as long as this boot has the same modules.
 */
#ifndef BASE_KERNEL_TABLE_H
#define BASE_KERNEL_TABLE_H

#define PROC_KALLSYMS "/proc/kallsyms"

/* The copy, made if need be; or the original if none can be kept. BPF programs may be missing. */
const char *kernel_table_path(void);

#endif
