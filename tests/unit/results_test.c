/* What only C can reach of results: kinds of key, merging by name, held tasks and faulty specs. */
#include "csv/csv.h"
#include "machine/task.h"
#include "text/text.h"

#include <stdlib.h>

#include "unit.h"

/* Reports here are shorter than OUTPUT_BLOCK, so they stay in the buffer. */
struct fixture {
    struct output output;
    struct report *report;
    struct error error;
    pt_frame frames[4]; /* main, work at two addresses, and a kernel function */
};

struct pt_stack {
    const pt_frame *frames[3];
    size_t count;
};

static pt_frames stack_frames(void *context, const pt_stack *stack)
{
    (void)context;
    return (pt_frames){stack->frames, stack->count};
}

static const pt_frame *kernel_frame(void *context, uint64_t address)
{
    return &((struct fixture *)context)->frames[address];
}

static int set_up(void **state)
{
    static const char *const names[] = {"main", "work", "work", "a;b c\n"};
    const struct writer_format *format = *state;
    struct fixture *self = *state = pt_alloc(1, sizeof *self);
    for (uint32_t i = 0; i < PT_COUNT(names); i++)
        self->frames[i] = (pt_frame){i, 4, pt_name_of(names[i]), .index = i};
    self->frames[3].flags = PT_FRAME_KERNEL;
    self->report = report_new(&(struct report_options){format, .top = -1}, &self->output,
                              (struct result_namer){stack_frames, kernel_frame, self});
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *self = *state;
    report_free(self->report);
    free(self->output.buffer.data);
    free(self);
    return 0;
}

#define ADD(self, kind, ...)                                                                       \
    report_add((self)->report, NULL,                                                               \
               &(pt_result_spec){sizeof(pt_result_spec), PT_RESULT_##kind, __VA_ARGS__},           \
               &(self)->error)

static void assert_report(struct fixture *self, const char *expected)
{
    report_write(self->report, &(struct quality){0});
    assert_string_equal(pt_buffer_string(&self->output.buffer), expected);
}

static void equal_keys_of_unlike_kinds_are_one(void **state)
{
    struct fixture *self = *state;
    pt_result *counts = ADD(self, COUNTS, "t", .keys = PT_COLUMNS({"key"}));
    const pt_value keys[] = {PT_STRING("a"), PT_NAME(pt_name_of("a")), PT_INT(7), PT_UINT(7),
                             PT_INT(-1),     PT_UINT(UINT64_MAX),      PT_NONE,   PT_ADDRESS(7)};
    for (size_t i = 0; i < PT_COUNT(keys); i++)
        pt_add(counts, &keys[i], 1);
    assert_report(self, "key,count\n7,2\na,2\n-1,1\n0x7,1\n18446744073709551615,1\n,1\n");
}

static void symbols_that_read_alike_merge(void **state)
{
    struct fixture *self = *state;
    pt_result *stats =
        ADD(self, STATS, "t", .keys = PT_COLUMNS({"at"}), .sums = PT_COLUMNS({"errors"}));
    pt_add(stats, PT_VALUES(PT_SYMBOL(1)), 1000);
    for (int i = 0; i < 999; i++)
        pt_add(stats, PT_VALUES(PT_SYMBOL(2)), 10);
    pt_group_sum(pt_group_of(stats, PT_VALUES(PT_SYMBOL(2))), 0, 3);
    pt_group_sum(pt_group_of(stats, PT_VALUES(PT_SYMBOL(0))), 0, 5);
    assert_report(self, "at,count,total,avg,min,p50,p99,max,errors\n"
                        "work+0x4,1000,10990,11,10,10,10,1000,3\n"
                        "main+0x4,0,0,,,,,,5\n");
}

static void stacks_fold_by_name(void **state)
{
    struct fixture *self = *state;
    const pt_frame *frame = self->frames;
    const pt_stack stacks[] = {
        {{frame + 3, frame + 1, frame}, 3}, {{frame + 1, frame}, 2}, {{frame + 2, frame}, 2}};
    pt_result *folded =
        ADD(self, STACKS, "t", .keys = PT_COLUMNS({"comm"}, {"stack"}), .annotate = true);
    for (size_t i = 0; i < PT_COUNT(stacks); i++)
        pt_add(folded, PT_VALUES(PT_STRING("my app;"), PT_STACK(&stacks[i])), 1 << i);
    pt_add(folded, PT_VALUES(PT_NONE, PT_NONE), 1);
    assert_report(self, "[unknown];[unknown] 1\n"
                        "my_app:;main;work 6\n"
                        "my_app:;main;work;a:b c\\x0a_[k] 1\n");
}

static void stack_cells_stand_under_their_row(void **state)
{
    struct fixture *self = *state;
    const pt_stack stack = {{self->frames + 1, self->frames}, 2};
    pt_result *table = ADD(self, TABLE, "t",
                           .columns = PT_COLUMNS({"stack"}, {"wait_ns", PT_UNIT_NS},
                                                 {"raw", .flags = PT_COLUMN_DATA_ONLY}));
    pt_add_row(table, PT_VALUES(PT_STACK(&stack), PT_INT(1500), PT_INT(1)));
    pt_add_row(table, PT_VALUES(PT_NONE, PT_NONE, PT_INT(2)));
    assert_report(self, "t\n   wait\n1.50 us\n    work\n    main\n      -\n");
}

static void tasks_stay_apart_under_their_last_names(void **state)
{
    struct fixture *self = *state;
    struct task tasks[] = {{.references = 1}, {.references = 1}};
    pt_result *counts = ADD(self, COUNTS, "c", .keys = PT_COLUMNS({"comm"}));
    pt_result *worst =
        ADD(self, TABLE, "w", .columns = PT_COLUMNS({"comm"}, {"n"}), .sort = "n", .keep = 1);
    for (int i = 0; i < 3; i++) {
        pt_add(counts, PT_VALUES(PT_TASK(&tasks[i % 2].public)), 1);
        pt_add_row(worst, PT_VALUES(PT_TASK(&tasks[i % 2].public), PT_INT(i)));
    }
    assert_false(pt_would_keep(worst, 2));
    assert_true(pt_would_keep(worst, 3));
    assert_int_equal(tasks[0].references, 3);
    tasks[0].public.comm = tasks[1].public.comm = pt_name_of("last");
    assert_report(self, "# c\ncomm,count\nlast,2\nlast,1\n\n# w\ncomm,n\nlast,2\n");
    assert_int_equal(tasks[0].references, 1);
    assert_int_equal(tasks[1].references, 1);
}

static void assert_refused(struct fixture *self, pt_result *result, const char *message)
{
    assert_non_null(strstr(self->error.message, message));
    self->error = (struct error){0};
    pt_add(result, PT_VALUES(PT_INT(1)), 1);
    pt_group_sum(pt_group_of(result, PT_VALUES(PT_INT(1))), 0, 1);
    pt_add_row(result, PT_VALUES(PT_INT(1)));
    pt_result_flush(result, 1);
}

static void faulty_specs_give_harmless_results(void **state)
{
    struct fixture *self = *state;
    const pt_column *nine =
        PT_COLUMNS({"a"}, {"b"}, {"c"}, {"d"}, {"e"}, {"f"}, {"g"}, {"h"}, {"i"});
    ADD(self, COUNTS, "t");
    assert_refused(self, ADD(self, STATS, "t"), "two results named 't'");
    assert_refused(self, ADD(self, STATS, NULL), "needs a name");
    assert_refused(self, ADD(self, STATS, "u", .keys = nine), "9 keys");
    assert_refused(self, ADD(self, STATS, "u", .sums = PT_COLUMNS({"max"})), "named 'max'");
    assert_refused(self, ADD(self, STATS, "u", .sort = "p75"), "no column 'p75'");
    assert_refused(self, ADD(self, TABLE, "u"), "needs columns");
    assert_refused(self, ADD(self, TABLE, "u", .columns = nine, .keep = 1), "needs a `sort`");
    assert_report(self, "count\n");
}

#define TEST(name, format)                                                                         \
    cmocka_unit_test_prestate_setup_teardown(name, set_up, tear_down,                              \
                                             (void *)(uintptr_t)(&(format)))

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(equal_keys_of_unlike_kinds_are_one, csv_format),
        TEST(symbols_that_read_alike_merge, csv_format),
        TEST(stacks_fold_by_name, text_format),
        TEST(stack_cells_stand_under_their_row, text_format),
        TEST(tasks_stay_apart_under_their_last_names, csv_format),
        TEST(faulty_specs_give_harmless_results, csv_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
