/* A time chart's rows, under more intervals than a test's recording can hold. */
#include "unit.h"

#include "../../plugins/timechart/chart.h"

#include <stdlib.h>

enum { TASKS = 3000, ROUNDS = 600, ROUND = 1000000, RUN = 100, LATE_WAIT = 20 * ROUND };

static void add(struct chart *chart, struct row *row, enum use use, uint64_t start, uint64_t length)
{
    chart_add(chart, row, &(struct piece){start, start + length, 1, .use = use});
}

static void a_crowd_takes_bounded_room_and_keeps_its_totals(void **state)
{
    (void)state;
    struct chart *chart = pt_alloc(1, sizeof *chart);
    struct row **rows = pt_alloc(TASKS, sizeof *rows);
    chart->columns = 1000;
    chart->most_tasks = 1;
    for (int32_t tid = 1; tid <= TASKS; tid++)
        rows[tid - 1] = chart_new_task(chart, &(pt_task){.tid = tid, .serial = (uint64_t)tid});
    size_t most_room = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        for (uint64_t i = round < ROUNDS / 2 ? 0 : TASKS / 3; i < TASKS; i++) {
            add(chart, rows[i], RUNNING, round * ROUND + i * RUN, RUN);
            rows[i]->ended = i < TASKS / 3 && round == ROUNDS / 2 - 1;
        }
        most_room = PT_MAX(most_room, chart->room);
    }
    add(chart, rows[TASKS - 1], WAITING, (uint64_t)ROUNDS * ROUND, LATE_WAIT);
    chart_finish(chart, 0, 0);

    assert_true(most_room * sizeof(struct piece) < 64 << 20);
    assert_int_equal(chart->tasks.count, 1);
    assert_int_equal(chart->tasks.items[0]->number, TASKS);
    const struct track *track = &chart->tasks.items[0]->track;
    struct piece sum = {0};
    for (size_t i = 0; i < track->pieces.count; i++)
        piece_add(&sum, &track->pieces.items[i]);
    assert_int_equal(sum.count, ROUNDS + 1);
    assert_int_equal(sum.time[RUNNING], ROUNDS * RUN);
    assert_int_equal(piece_length(&track->pieces.items[track->pieces.count - 1]), LATE_WAIT);
    chart_release(chart);
    free(chart);
    free(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crowd_takes_bounded_room_and_keeps_its_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
