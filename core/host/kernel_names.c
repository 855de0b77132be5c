/* Names system calls and error numbers. libseccomp knows the calls of every architecture. */
#include "host/kernel_names.h"

#include "host/session.h"

#include <fnmatch.h>
#include <stdlib.h>
#ifdef HAVE_LIBSECCOMP
#include <seccomp.h>
#endif

struct syscall_abi {
    const char *name; /* libseccomp's */
    int64_t first;    /* the number of its first call */
};

/* The first match counts, and the last matches all. Byte order changes no number. */
static const struct architecture {
    const char *glob;
    struct syscall_abi native, compat;
} architectures[] = {
    {"x86_64", {"x86_64"}, {"x86"}},
    {"i[3-6]86", {"x86"}, {"x86"}},
    {"aarch64*", {"aarch64"}, {"arm"}},
    {"arm64", {"aarch64"}, {"arm"}},
    {"armv8l", {"aarch64"}, {"arm"}}, /* a 64-bit kernel, as a 32-bit recorder sees it */
    {"arm*", {"arm"}, {"arm"}},
    {"ppc64*", {"ppc64"}, {"ppc"}},
    {"ppc*", {"ppc"}, {"ppc"}},
    {"s390x", {"s390x"}, {"s390"}},
    {"s390", {"s390"}, {"s390"}},
    {"riscv64", {"riscv64"}},
    {"loongarch64", {"loongarch64"}},
    {"mips64*", {"mips64", 5000}, {"mips", 4000}},
    {"mips*", {"mips", 4000}, {"mips", 4000}},
    {"parisc64", {"parisc64"}, {"parisc"}},
    {"parisc", {"parisc"}, {"parisc"}},
    {"*"},
};

/* An x32 task is a 64-bit one that sets this bit in the numbers of its calls. */
enum { X32_BIT = 0x40000000 };
static const struct syscall_abi x32 = {"x32", X32_BIT};

/* Recent calls, which the installed libseccomp may lack. All of the ABIs above share them. */
enum { FIRST_COMMON_CALL = 451 };
static const char *const common_calls[] = {
    "cachestat",         "fchmodat2",         "map_shadow_stack", "futex_wake",
    "futex_wait",        "futex_requeue",     "statmount",        "listmount",
    "lsm_get_self_attr", "lsm_set_self_attr", "lsm_list_modules", "mseal",
    "setxattrat",        "getxattrat",        "listxattrat",      "removexattrat",
    "open_tree_attr",    "file_getattr",      "file_setattr",     "listns",
    "rseq_slice_yield",
};

/* Codes that the kernel keeps to itself, but that its tracepoints show. */
enum { FIRST_KERNEL_ERROR = 512 };
static const char *const kernel_errors[] = {
    "ERESTARTSYS",
    "ERESTARTNOINTR",
    "ERESTARTNOHAND",
    "ENOIOCTLCMD",
    "ERESTART_RESTARTBLOCK",
    "EPROBE_DEFER",
    "EOPENSTALE",
    "ENOPARAM",
    NULL,
    "EBADHANDLE",
    "ENOTSYNC",
    "EBADCOOKIE",
    "ENOTSUPP",
    "ETOOSMALL",
    "ESERVERFAULT",
    "EBADTYPE",
    "EJUKEBOX",
    "EIOCBQUEUED",
    "ERECALLCONFLICT",
    "ENOGRACE",
};

static const pt_name *optional_name(const char *string)
{
    return string ? pt_name_of(string) : NULL;
}

static const struct syscall_abi *find_abi(const char *arch, bool compat)
{
    const struct architecture *match = architectures;
    while (fnmatch(match->glob, arch ? arch : "", 0) != 0)
        match++;
    return compat ? &match->compat : &match->native;
}

static const pt_name *look_up(const struct syscall_abi *abi, int64_t number)
{
    uint64_t common = (uint64_t)(number - abi->first - FIRST_COMMON_CALL);
    if (common < PT_COUNT(common_calls))
        return pt_name_of(common_calls[common]);
#ifdef HAVE_LIBSECCOMP
    uint32_t token = seccomp_arch_resolve_name(abi->name);
    char *found = token ? seccomp_syscall_resolve_num_arch(token, (int)number) : NULL;
    const pt_name *name = optional_name(found);
    free(found);
    return name;
#else
    return NULL;
#endif
}

const pt_name *syscall_name(struct syscall_names *names, const char *arch, int64_t number,
                            bool compat)
{
    struct syscall_table *table = compat ? &names->compat : &names->native;
    if (PT_UNLIKELY(!table->abi))
        table->abi = find_abi(arch, compat);
    if (!table->abi->name || number < table->abi->first || number > INT32_MAX)
        return NULL;

    if (PT_UNLIKELY(number >= X32_BIT) && strcmp(arch, "x86_64") == 0)
        return look_up(&x32, number);
    int64_t index = number - table->abi->first;
    if (PT_UNLIKELY(index >= SYSCALLS_PER_ABI)) /* such as ARM's private calls */
        return look_up(table->abi, number);
    if (PT_UNLIKELY(!table->asked[index])) {
        table->names[index] = look_up(table->abi, number);
        table->asked[index] = true;
    }
    return table->names[index];
}

const pt_name *pt_errno_name(int64_t number)
{
    uint64_t code = number < 0 ? -(uint64_t)number : (uint64_t)number;
    if (code && code < FIRST_KERNEL_ERROR)
        return optional_name(strerrorname_np((int)code));
    code -= FIRST_KERNEL_ERROR;
    return code < PT_COUNT(kernel_errors) ? optional_name(kernel_errors[code]) : NULL;
}

const pt_name *pt_syscall_name(pt_run *run, int64_t number, bool compat)
{
    struct session *session = run->session;
    struct syscall_names *names = &session->syscall_names;
    const pt_name *name = syscall_name(names, session->source->input.arch, number, compat);
#ifndef HAVE_LIBSECCOMP
    if (!name && !names->warned) {
        warning("most system calls have no names: install libseccomp-dev, and build ptrace again");
        names->warned = true;
    }
#endif
    return name;
}
