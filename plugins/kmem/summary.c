/* The labels are perf's, and the sizes have no unit, for the scripts that read its summaries. */
#include "summary.h"

#include <inttypes.h>
#include <stdio.h>

enum { CELL_SIZE = 64, COUNT_END = 40 };

pt_result *slab_summary_new(pt_run *run)
{
    const pt_column *columns =
        PT_COLUMNS({"allocations", .flags = PT_COLUMN_DATA_ONLY},
                   {"bytes_requested", .label = "Total bytes requested"},
                   {"bytes_allocated", .label = "Total bytes allocated"},
                   {"bytes_freed", .label = "Total bytes freed"},
                   {"bytes_freed_unseen", .flags = PT_COLUMN_DATA_ONLY},
                   {"bytes_live", .label = "Net total bytes allocated"},
                   {"bytes_wasted", .label = "Total bytes wasted on internal fragmentation"},
                   {"fragmentation", PT_UNIT_PERCENT, "Internal fragmentation"},
                   {"ping_pong", .flags = PT_COLUMN_DATA_ONLY},
                   {"cross_cpu", .label = "Cross CPU allocations", .flags = PT_COLUMN_TEXT_ONLY});
    return pt_table(run, "slab", .title = "SUMMARY (SLAB allocator)", .columns = columns,
                    .summary = true);
}

void slab_summary_fill(pt_result *table, const struct usage *total)
{
    char cross_cpu[CELL_SIZE];
    snprintf(cross_cpu, sizeof cross_cpu, "%" PRIu64 "/%" PRIu64, total->ping_pong, total->count);
    pt_add_row(table, PT_VALUES(PT_UINT(total->count), PT_UINT(total->requested),
                                PT_UINT(total->allocated), PT_UINT(total->allocated - total->live),
                                PT_UINT(total->freed_unseen), PT_UINT(total->live),
                                PT_INT(usage_wasted(total)), usage_fragmentation(total),
                                usage_ping_pong(total),
                                total->cpu_unknown ? PT_NONE : PT_STRING(cross_cpu)));
}

/* Each line is a count and its bytes: two columns of data, and one of text. */
static const struct {
    const char *count, *bytes, *label;
} page_lines[] = {
    {"allocations", "bytes_allocated", "Total allocation requests"},
    {"frees", "bytes_in_frees", "Total free requests"},
    {"freed", "bytes_freed", "Total alloc+freed requests"},
    {"live", "bytes_live", "Total alloc-only requests"},
    {"unmatched", "bytes_unmatched", "Total free-only requests"},
    {"failed", "bytes_failed", "Total allocation failures"},
};

enum { PAGE_LINES = PT_COUNT(page_lines), PAGE_COLUMNS = 3 * PAGE_LINES };

pt_result *page_summary_new(pt_run *run)
{
    pt_column columns[PAGE_COLUMNS + 1] = {0}, *column = columns;
    for (size_t i = 0; i < PAGE_LINES; i++) {
        *column++ = (pt_column){page_lines[i].count, .flags = PT_COLUMN_DATA_ONLY};
        *column++ = (pt_column){page_lines[i].bytes, .flags = PT_COLUMN_DATA_ONLY};
        *column++ = (pt_column){page_lines[i].label, .flags = PT_COLUMN_TEXT_ONLY};
    }
    return pt_table(run, "page", .title = "SUMMARY (page allocator)", .columns = columns,
                    .summary = true);
}

void page_summary_fill(pt_run *run, pt_result *table, const struct usage *total)
{
    struct strays unmatched = unmatched_pages(run), failed = failed_pages(run);
    uint64_t freed = total->allocated - total->live;
    const uint64_t figures[PAGE_LINES][2] = {
        {total->count, total->allocated},
        {total->frees + *unmatched.count, freed - total->freed_unseen + *unmatched.bytes},
        {total->count - total->live_count, freed},
        {total->live_count, total->live},
        {*unmatched.count, *unmatched.bytes},
        {*failed.count, *failed.bytes},
    };
    char texts[PAGE_LINES][CELL_SIZE];
    pt_value cells[PAGE_COLUMNS], *cell = cells;
    for (size_t i = 0; i < PAGE_LINES; i++) {
        snprintf(texts[i], CELL_SIZE, "%*" PRIu64 "   [ %10" PRIu64 " KB ]",
                 COUNT_END - (int)strlen(page_lines[i].label), figures[i][0], figures[i][1] / 1024);
        *cell++ = PT_UINT(figures[i][0]);
        *cell++ = PT_UINT(figures[i][1]);
        *cell++ = PT_STRING(texts[i]);
    }
    pt_add_row(table, cells);
}
