/* Values are the recorded kernel's, and so do not come from this machine's headers. */
#include "constants.h"

#include <fnmatch.h>

enum { OPEN_CREATE = 0100, OPEN_TEMPORARY = 020000000 };

struct flag {
    const char *name;
    uint32_t bits;
    enum family only; /* FAMILY_OTHER: in all */
};

/* A value is a choice in the bits of `mask`, and flags in the others. */
struct constants {
    const char *prefix;
    uint32_t mask;
    const char *const *choices;
    size_t choice_count;
    const struct flag *flags;
    const char *zero; /* for no flags, where there is no choice */
    bool portable;    /* the same in FAMILY_OTHER */
};

#define CHOICES(...)                                                                               \
    .choices = (const char *const[]){__VA_ARGS__},                                                 \
    .choice_count = PT_COUNT(((const char *const[]){__VA_ARGS__}))
#define FLAGS(...) .flags = ((const struct flag[]){__VA_ARGS__, {0}})

/* clang-format off */
static const struct constants *const by_letter['z' + 1] = {
    ['o'] = &(const struct constants){"O_", 3, CHOICES("RDONLY", "WRONLY", "RDWR"), FLAGS(
        {"CREAT", OPEN_CREATE}, {"EXCL", 0200}, {"NOCTTY", 0400}, {"TRUNC", 01000},
        {"APPEND", 02000}, {"NONBLOCK", 04000}, {"SYNC", 04010000}, {"DSYNC", 010000},
        {"ASYNC", 020000}, {"NOATIME", 01000000}, {"CLOEXEC", 02000000}, {"PATH", 010000000},
        {"TMPFILE", OPEN_TEMPORARY},
        {"DIRECT", 040000, FAMILY_GENERIC}, {"LARGEFILE", 0100000, FAMILY_GENERIC},
        {"DIRECTORY", 0200000, FAMILY_GENERIC}, {"NOFOLLOW", 0400000, FAMILY_GENERIC},
        {"DIRECTORY", 040000, FAMILY_ARM}, {"NOFOLLOW", 0100000, FAMILY_ARM},
        {"DIRECT", 0200000, FAMILY_ARM}, {"LARGEFILE", 0400000, FAMILY_ARM},
        {"DIRECTORY", 040000, FAMILY_POWER}, {"NOFOLLOW", 0100000, FAMILY_POWER},
        {"LARGEFILE", 0200000, FAMILY_POWER}, {"DIRECT", 0400000, FAMILY_POWER})},
    ['P'] = &(const struct constants){"PROT_", FLAGS({"READ", 1}, {"WRITE", 2}, {"EXEC", 4}),
        .zero = "PROT_NONE", .portable = true},
    ['F'] = &(const struct constants){"MAP_", 0xf,
        CHOICES(NULL, "SHARED", "PRIVATE", "SHARED_VALIDATE"), FLAGS(
        {"FIXED", 0x10}, {"ANONYMOUS", 0x20}, {"GROWSDOWN", 0x100}, {"DENYWRITE", 0x800},
        {"LOCKED", 0x2000}, {"NORESERVE", 0x4000}, {"POPULATE", 0x8000}, {"NONBLOCK", 0x10000},
        {"STACK", 0x20000}, {"HUGETLB", 0x40000}, {"FIXED_NOREPLACE", 0x100000})},
    ['r'] = &(const struct constants){"", FLAGS({"R_OK", 4}, {"W_OK", 2}, {"X_OK", 1}),
        .zero = "F_OK", .portable = true},
    ['g'] = &(const struct constants){"SIG", UINT32_MAX, CHOICES(
        NULL, "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV",
        "USR2", "PIPE", "ALRM", "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU",
        "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO", "PWR", "SYS")},
    ['h'] = &(const struct constants){"SIG_", UINT32_MAX, CHOICES("BLOCK", "UNBLOCK", "SETMASK")},
    ['w'] = &(const struct constants){"SEEK_", UINT32_MAX,
        CHOICES("SET", "CUR", "END", "DATA", "HOLE"), .portable = true},
    ['c'] = &(const struct constants){"CLOCK_", UINT32_MAX, CHOICES(
        "REALTIME", "MONOTONIC", "PROCESS_CPUTIME_ID", "THREAD_CPUTIME_ID", "MONOTONIC_RAW",
        "REALTIME_COARSE", "MONOTONIC_COARSE", "BOOTTIME"), .portable = true},
    ['t'] = &(const struct constants){"FUTEX_", 0x7f, CHOICES(
        "WAIT", "WAKE", "FD", "REQUEUE", "CMP_REQUEUE", "WAKE_OP", "LOCK_PI", "UNLOCK_PI",
        "TRYLOCK_PI", "WAIT_BITSET", "WAKE_BITSET", "WAIT_REQUEUE_PI", "CMP_REQUEUE_PI",
        "LOCK_PI2"), FLAGS({"PRIVATE_FLAG", 0x80}, {"CLOCK_REALTIME", 0x100}), .portable = true},
    ['n'] = &(const struct constants){"F_", UINT32_MAX, CHOICES(
        "DUPFD", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK", "SETLKW", "SETOWN",
        "GETOWN")},
    ['v'] = &(const struct constants){"MADV_", UINT32_MAX, CHOICES(
        "NORMAL", "RANDOM", "SEQUENTIAL", "WILLNEED", "DONTNEED", [8] = "FREE", "REMOVE",
        "DONTFORK", "DOFORK", "MERGEABLE", "UNMERGEABLE", "HUGEPAGE", "NOHUGEPAGE", "DONTDUMP",
        "DODUMP")},
    ['d'] = &(const struct constants){"AF_", UINT32_MAX, CHOICES(
        "UNSPEC", "UNIX", "INET", [10] = "INET6", [16] = "NETLINK", "PACKET"), .portable = true},
    ['y'] = &(const struct constants){"SOCK_", 0xf,
        CHOICES(NULL, "STREAM", "DGRAM", "RAW", "RDM", "SEQPACKET"),
        FLAGS({"NONBLOCK", 04000}, {"CLOEXEC", 02000000})},
};
/* clang-format on */

enum family family_of(const char *arch)
{
    static const struct {
        const char *glob;
        enum family family;
    } families[] = {{"x86_64", FAMILY_GENERIC},     {"i[3-6]86", FAMILY_GENERIC},
                    {"riscv*", FAMILY_GENERIC},     {"s390*", FAMILY_GENERIC},
                    {"loongarch*", FAMILY_GENERIC}, {"aarch64*", FAMILY_ARM},
                    {"arm*", FAMILY_ARM},           {"ppc*", FAMILY_POWER}};
    for (size_t i = 0; arch && i < PT_COUNT(families); i++)
        if (fnmatch(families[i].glob, arch, 0) == 0)
            return families[i].family;
    return FAMILY_OTHER;
}

bool open_takes_mode(enum family family, uint32_t flags)
{
    return family == FAMILY_OTHER || flags & (OPEN_CREATE | OPEN_TEMPORARY);
}

/* Appends one of the parts of a value that began at `start`. */
static void put_part(pt_buffer *out, size_t start, const char *prefix, const char *name)
{
    if (out->length > start)
        pt_put_char(out, '|');
    pt_put_string(out, prefix);
    pt_put_string(out, name);
}

/* Returns the bits that it did not name. */
static uint32_t put_names(pt_buffer *out, const struct constants *set, enum family family,
                          uint32_t value)
{
    size_t start = out->length;
    uint32_t choice = value & set->mask;
    if (choice < set->choice_count && set->choices[choice]) {
        put_part(out, start, set->prefix, set->choices[choice]);
        value &= ~set->mask;
    } else if (!value && set->zero) {
        pt_put_string(out, set->zero);
    }
    for (const struct flag *flag = set->flags; value && flag && flag->name; flag++) {
        if ((value & flag->bits) == flag->bits && (!flag->only || flag->only == family)) {
            put_part(out, start, set->prefix, flag->name);
            value &= ~flag->bits;
        }
    }
    return value;
}

void put_constant(pt_buffer *out, enum family family, char letter, uint32_t value)
{
    const struct constants *set = by_letter[(unsigned char)letter];
    size_t start = out->length;
    if (set->portable || family != FAMILY_OTHER)
        value = put_names(out, set, family, value);
    if (out->length == start && (!set->flags || !value)) {
        pt_put_int(out, (int32_t)value);
    } else if (value) {
        put_part(out, start, "0x", "");
        pt_put_hex(out, value, 0, '0');
    }
}
