/* Lists the BPF programs that are loaded, which needs CAP_SYS_ADMIN. */
#ifndef LIVE_BPF_PROGRAMS_H
#define LIVE_BPF_PROGRAMS_H

#include <ptrace/base.h>

typedef void bpf_function_visitor(void *context, uint64_t start, uint32_t length, const char *name);

/* Visits each function that the kernel has compiled. */
void visit_bpf_functions(bpf_function_visitor *visit, void *context);

#endif
