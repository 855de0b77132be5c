/* Scaling, spread and ratios, on readings that only a machine with a PMU would give. */
#include "live/counts.h"

#include "unit.h"

#include <math.h>

#define assert_near(value, expected) assert_true(fabs((value) - (expected)) < 1e-9)

static void scales_by_the_share_of_time_counted(void **state)
{
    (void)state;
    struct count quarter = {true}, never = {true};
    count_add(&quarter, (struct reading){1000, 400, 100});
    assert_near(quarter.value.mean, 4000);
    assert_near(count_running_percent(&quarter), 25);
    count_add(&never, (struct reading){0, 400, 0});
    assert_int_equal(never.value.count, 0);
    assert_near(count_running_percent(&never), 0);
}

static void spread_survives_a_large_mean(void **state)
{
    (void)state;
    struct series series = {0};
    series_add(&series, 1e15 + 2);
    assert_true(isnan(series_error(&series)));
    series_add(&series, 1e15 + 4);
    series_add(&series, 1e15 + 6);
    assert_near(series_deviation(&series), 2);
    assert_near(series_error(&series), 2 / sqrt(3));
}

#define HARDWARE(name, ...)                                                                        \
    {                                                                                              \
        PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##name, __VA_ARGS__                            \
    }

static void ratios_divide_like_by_like(void **state)
{
    (void)state;
    static const struct {
        struct perf_event_attr attr;
        uint64_t value;
        double ratio;
        const char *unit;
    } cases[] = {
        {{PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK}, 2000000, 0.5, "CPUs utilized"},
        {HARDWARE(CPU_CYCLES), 6000000, 3, "GHz"},
        {HARDWARE(INSTRUCTIONS), 9000000, 1.5, "insn per cycle"},
        {HARDWARE(INSTRUCTIONS, .exclude_kernel = 1), 1000},
        {HARDWARE(BRANCH_INSTRUCTIONS), 50000, 25, "M/sec"},
        {HARDWARE(BRANCH_MISSES), 1000, 2, "of all branches"},
        {HARDWARE(CACHE_MISSES), 7},
        {{PERF_TYPE_HW_CACHE, .config = 0}, 800, 400, "K/sec"},
        {{PERF_TYPE_HW_CACHE, .config = 0x10000}, 80, 10, "of all L1-dcache accesses"},
    };
    struct live_event items[PT_COUNT(cases)] = {0};
    struct count counts[PT_COUNT(cases)] = {0};
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        items[i].attr = cases[i].attr;
        count_add(&counts[i], (struct reading){cases[i].value, 1, 1});
    }
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        struct ratio ratio =
            derive_ratio(&(struct live_events){items, PT_COUNT(items)}, counts, i, 4e6);
        assert_string_equal(ratio.unit ?: "", cases[i].unit ?: "");
        assert_near(ratio.value, cases[i].ratio);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scales_by_the_share_of_time_counted),
        cmocka_unit_test(spread_survives_a_large_mean),
        cmocka_unit_test(ratios_divide_like_by_like),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
