/* System call and error names, against the kernel's own tables. */
#include "host/kernel_names.h"

#include <ptrace/plugin.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const char *text_of(const pt_name *name)
{
    return name ? name->data : "(none)";
}

static const char *call(const char *arch, int64_t number, bool compat)
{
    struct syscall_names names = {0};
    const pt_name *name = syscall_name(&names, arch, number, compat);
    assert_ptr_equal(syscall_name(&names, arch, number, compat), name);
    return text_of(name);
}

static void calls_follow_architecture_and_abi(void **state)
{
    (void)state;
#ifndef HAVE_LIBSECCOMP
    skip();
#endif
    assert_string_equal(call("x86_64", 3, false), "close");
    assert_string_equal(call("x86_64", 3, true), "read");
    assert_string_equal(call("i686", 3, false), "read");
    assert_string_equal(call("aarch64", 56, false), "openat");
    assert_string_equal(call("aarch64", 322, true), "openat");
    assert_string_equal(call("armv7l", 0xf0005, false), "set_tls");
    assert_string_equal(call("ppc64le", 286, false), "openat");
    assert_string_equal(call("mips64", 5000, false), "read");
    assert_string_equal(call("mips64", 4003, true), "read");
}

static void recent_calls_are_common(void **state)
{
    (void)state;
    assert_string_equal(call("x86_64", 462, false), "mseal");
    assert_string_equal(call("riscv64", 457, false), "statmount");
    assert_string_equal(call("mips64", 5469, false), "file_setattr");
}

static void unknown_calls_have_no_name(void **state)
{
    (void)state;
    static const int64_t numbers[] = {INT64_MIN, -101, -1, 1000, 1LL << 32, INT64_MAX};
    for (size_t i = 0; i < PT_COUNT(numbers); i++)
        assert_string_equal(call("x86_64", numbers[i], false), "(none)");
    assert_string_equal(call(NULL, 3, false), "(none)");
    assert_string_equal(call("alpha", 462, false), "(none)");
}

static void errors_are_named(void **state)
{
    (void)state;
    assert_string_equal(text_of(pt_errno_name(2)), "ENOENT");
    assert_string_equal(text_of(pt_errno_name(-2)), "ENOENT");
    assert_string_equal(text_of(pt_errno_name(-516)), "ERESTART_RESTARTBLOCK");
    assert_string_equal(text_of(pt_errno_name(-524)), "ENOTSUPP");
    assert_null(pt_errno_name(0));
    assert_null(pt_errno_name(4000));
    assert_null(pt_errno_name(INT64_MIN));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_follow_architecture_and_abi),
        cmocka_unit_test(recent_calls_are_common),
        cmocka_unit_test(unknown_calls_have_no_name),
        cmocka_unit_test(errors_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
