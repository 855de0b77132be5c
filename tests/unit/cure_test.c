/* The cure that each refusal gets, under given settings. */
#include "live/cure.h"

#include "unit.h"

#include <errno.h>

#define CLOCK(...)                                                                                 \
    {                                                                                              \
        PERF_TYPE_SOFTWARE, __VA_ARGS__                                                            \
    }
#define HOLDING(capability) (UINT64_C(1) << CAPABILITY_##capability)

static void names_the_cure(void **state)
{
    (void)state;
    static const struct {
        struct privileges privileges;
        int number;
        enum scope scope;
        struct perf_event_attr attr;
        const char *cure;
    } cases[] = {
        {{true, 4}, EACCES, SCOPE_OWN_TASK, CLOCK(.exclude_kernel = 1), "paranoid=2`"},
        {{true, 2}, EACCES, SCOPE_OWN_TASK, CLOCK(), "paranoid=1`"},
        {{true, 1}, EACCES, SCOPE_CPU, CLOCK(), "paranoid=0`"},
        {{true, 0},
         EPERM,
         SCOPE_CPU,
         {PERF_TYPE_TRACEPOINT, .sample_type = PERF_SAMPLE_RAW},
         "paranoid=-1`"},
        {{true, -1}, EACCES, SCOPE_FOREIGN_TASK, CLOCK(), "another user's"},
        {{true, -1, 0, true}, EPERM, SCOPE_OWN_TASK, CLOCK(), "seccomp"},
        {{true, 2, HOLDING(PERFMON)}, EACCES, SCOPE_CPU, CLOCK(), "CAP_SYS_ADMIN"},
        {{true, 2, HOLDING(SYS_ADMIN)}, EPERM, SCOPE_CPU, CLOCK(), "lockdown"},
        {{false}, ENOSYS, SCOPE_CPU, CLOCK(), "CONFIG_PERF_EVENTS"},
        {{true}, ENOENT, SCOPE_CPU, {PERF_TYPE_HARDWARE}, "no hardware counter"},
        {{true, .descriptor_limit = 1024}, EMFILE, SCOPE_CPU, CLOCK(), "limit is 1024"},
        {{true}, E2BIG, SCOPE_CPU, CLOCK(), "split the group"},
        {{true}, EBUSY, SCOPE_CPU, {PERF_TYPE_HARDWARE}, "another program"},
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const char *cure =
            cure_for_open(&cases[i].privileges, cases[i].number, &cases[i].attr, cases[i].scope);
        assert_string_equal(strstr(cure, cases[i].cure) ? cases[i].cure : cure, cases[i].cure);
    }
    assert_non_null(strstr(cure_for_map(&(struct privileges){.mlock_limit = 65536}, EPERM),
                           "`ulimit -l` (64 KiB)"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_the_cure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
