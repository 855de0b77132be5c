/* The base layer: the map against a naive model, numbers against printf, escapes and durations. */
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "unit.h"

static void assert_written(pt_buffer *out, const char *expected)
{
    assert_string_equal(pt_buffer_string(out), expected);
    free(out->data);
    *out = (pt_buffer){0};
}

enum { KEYS = 300 };

/* The model holds each key's value, or zero if it is absent. */
static void check_entries(const pt_map *map, const uint64_t *model)
{
    size_t count = 0;
    for (size_t key = 0; key < KEYS; key++)
        count += model[key] != 0;
    assert_int_equal(pt_map_count(map), count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(*(uint64_t *)pt_map_value_at(map, i), model[pt_map_key_at(map, i)[0]]);
}

static void exercise_map(size_t key_words)
{
    pt_map *map = pt_map_new(key_words, sizeof(uint64_t));
    uint64_t model[KEYS] = {0};
    unsigned short seed[3] = {1, 2, 3};
    for (uint64_t step = 1; step < 50000; step++) {
        uint64_t number = (uint64_t)nrand48(seed) % KEYS, key[] = {number, ~number, number << 40};
        const uint64_t *found = pt_map_find(map, key);
        assert_int_equal(found ? *found : 0, model[number]);
        if (nrand48(seed) % 2) {
            bool added;
            uint64_t *value = pt_map_insert(map, key, &added);
            assert_int_equal(added, !model[number]);
            assert_int_equal(*value, model[number]);
            *value = model[number] = step;
        } else {
            uint64_t removed = 0;
            assert_int_equal(pt_map_remove(map, key, &removed), model[number] != 0);
            assert_int_equal(removed, model[number]);
            model[number] = 0;
        }
        if (step % 20000 == 0) {
            pt_map_clear(map);
            memset(model, 0, sizeof model);
        }
        if (step % 100 == 0)
            check_entries(map, model);
    }
    pt_map_free(map);
}

static void map_agrees_with_a_model(void **state)
{
    (void)state;
    exercise_map(1);
    exercise_map(3);
}

static void check_number(uint64_t value)
{
    char expected[256];
    snprintf(expected, sizeof expected,
             "%" PRIu64 " %" PRId64 " %012" PRIu64 " %40" PRIu64 " %" PRIx64 " %016" PRIx64, value,
             (int64_t)value, value, value, value, value);
    pt_buffer out = {0};
    pt_put_uint(&out, value);
    pt_put_char(&out, ' ');
    pt_put_int(&out, (int64_t)value);
    pt_put_char(&out, ' ');
    pt_put_decimal(&out, value, 12, '0');
    pt_put_char(&out, ' ');
    pt_put_decimal(&out, value, 40, ' ');
    pt_put_char(&out, ' ');
    pt_put_hex(&out, value, 0, '0');
    pt_put_char(&out, ' ');
    pt_put_hex(&out, value, 16, '0');
    assert_written(&out, expected);
}

static void numbers_agree_with_printf(void **state)
{
    (void)state;
    uint64_t power_of_ten = 1;
    for (unsigned i = 0; i < 64; i++, power_of_ten *= 10) {
        for (uint64_t near = 0; near < 3; near++) {
            check_number((UINT64_C(1) << i) + near - 1);
            check_number(power_of_ten + near - 1);
            check_number(near - power_of_ten);
        }
    }
}

static void amounts_get_readable_units(void **state)
{
    (void)state;
    static const struct {
        void (*put)(pt_buffer *, int64_t);
        int64_t amount;
        const char *text;
    } cases[] = {
        {pt_put_duration, 0, "0 ns"},         {pt_put_duration, 999, "999 ns"},
        {pt_put_duration, 1000, "1.00 us"},   {pt_put_duration, 9996, "10.0 us"},
        {pt_put_duration, 999600, "1.00 ms"}, {pt_put_duration, -1250000, "-1.25 ms"},
        {pt_put_bytes, 1023, "1023 B"},       {pt_put_duration, INT64_MIN, "-9223372037 s"},
        {pt_put_bytes, 4096, "4.00 KiB"},     {pt_put_bytes, 150 << 20, "150 MiB"},
        {pt_put_duration, 123456, "123 us"},  {pt_put_duration, 99960000000, "100 s"},
    };
    pt_buffer out = {0};
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        cases[i].put(&out, cases[i].amount);
        assert_written(&out, cases[i].text);
    }
    pt_put_time(&out, 12000345999, 6);
    assert_written(&out, "12.000345");
}

static void names_stay_text(void **state)
{
    (void)state;
    static const struct {
        const char *name, *printable, *json, *csv;
    } cases[] = {
        {"", "", "\"\"", ""},
        {"né 日", "né 日", "\"né 日\"", "né 日"},
        {"a\n\033[m", "a\\x0a\\x1b[m", "\"a\\u000a\\u001b[m\"", "a\\x0a\\x1b[m"},
        {"a\"b\\,", "a\"b\\,", "\"a\\\"b\\\\,\"", "\"a\"\"b\\,\""},
        {"=1+1", "=1+1", "\"=1+1\"", "'=1+1"},
        {"\xe6\x97", "\\xe6\\x97", "\"\\\\xe6\\\\x97\"", "\\xe6\\x97"},
        {"\xc0\xaf", "\\xc0\\xaf", "\"\\\\xc0\\\\xaf\"", "\\xc0\\xaf"},
        {"\xc2\x9b", "\\xc2\\x9b", "\"\\u009b\"", "\\xc2\\x9b"},
    };
    pt_buffer out = {0};
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        pt_put_printable(&out, pt_text_of(cases[i].name));
        assert_written(&out, cases[i].printable);
        pt_put_json(&out, pt_text_of(cases[i].name));
        assert_written(&out, cases[i].json);
        pt_put_csv(&out, pt_text_of(cases[i].name));
        assert_written(&out, cases[i].csv);
    }
}

static void durations_are_read_exactly(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t ns;
    } good[] = {{"500us", 500000},    {"1.5s", 1500000000},
                {".25ms", 250000},    {"7ns", 7},
                {"2m", 120000000000}, {"123456789.123456789", 123456789123456789}};
    static const char *const bad[] = {"",    "s",     ".",           "-1s",
                                      "1 s", "1.2.3", "9999999999s", "99999999999999999999999ns"};
    uint64_t ns;
    for (size_t i = 0; i < PT_COUNT(good); i++) {
        assert_true(pt_parse_duration(good[i].text, &ns));
        assert_int_equal(ns, good[i].ns);
    }
    for (size_t i = 0; i < PT_COUNT(bad); i++)
        assert_false(pt_parse_duration(bad[i], &ns));
}

static void an_arena_costs_in_proportion_to_its_contents(void **state)
{
    (void)state;
    struct arena arena = {0};
    for (size_t used = 24; used < 1 << 20; used += 24) {
        memset(arena_alloc(&arena, 24), 1, 24);
        assert_in_range(arena.left, 0, used + 1024);
    }
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_agrees_with_a_model),
        cmocka_unit_test(numbers_agree_with_printf),
        cmocka_unit_test(amounts_get_readable_units),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(durations_are_read_exactly),
        cmocka_unit_test(an_arena_costs_in_proportion_to_its_contents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
