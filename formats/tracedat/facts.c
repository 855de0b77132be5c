/* What a file says of its machine, its clocks and its tasks. */
#include "tracedat/trace.h"

#include "base/intern.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_fact(struct trace *trace, const char *name, const char *value)
{
    source_add_fact(&trace->source, name, pt_text_of(value));
}

/* "Linux HOST RELEASE MACHINE" */
static void read_uname(struct trace *trace, pt_text text)
{
    static const char *const names[] = {"os", "hostname", "os release", "arch"};
    pt_text word;
    for (size_t i = 0; i < PT_COUNT(names) && text_split(&text, ' ', &word); i++)
        source_add_fact(&trace->source, names[i], word);
}

void read_fact_option(struct trace *trace, enum option id, struct cursor option)
{
    if (id == OPTION_UNAME) {
        read_uname(trace, cursor_text(&option, option.left));
    } else if (id == OPTION_VERSION) {
        source_add_fact(&trace->source, "trace-cmd version", cursor_text(&option, option.left));
    } else if (id == OPTION_CPU_COUNT && trace->version == 7) {
        trace->cpu_count = cursor_u32(&option);
    } else if (id == OPTION_DATE || id == OPTION_OFFSET) {
        uint64_t amount = strtoull(pt_intern(cursor_text(&option, option.left))->data, NULL, 0);
        trace->time_offset += id == OPTION_DATE ? amount * 1000 : amount;
    } else if (id == OPTION_TSC) {
        trace->tsc_multiplier = cursor_u32(&option);
        trace->tsc_shift = cursor_u32(&option) % 64;
    }
}

/* Each line is "TID NAME". */
void read_saved_names(struct trace *trace, pt_text text)
{
    pt_text line, digits;
    while (text_split(&text, '\n', &line)) {
        uint64_t tid;
        if (text_split(&line, ' ', &digits) && line.length && !text_equals(line, "<...>") &&
            parse_uint(pt_intern(digits)->data, &tid) && tid && tid <= INT32_MAX)
            *(const pt_name **)pt_map_insert(trace->names, &tid, NULL) = pt_intern(line);
    }
}

static void describe_clock(struct trace *trace, const pt_name *clock)
{
    bool in_ticks =
        !trace->tsc_multiplier && list_contains("counter|uptime|x86-tsc|ppc-tb", '|', clock->data);
    add_fact(trace, "clock",
             intern_format("%s%s", clock->data, in_ticks ? " (not nanoseconds)" : ""));
    if (in_ticks)
        warning("%s was recorded with the clock '%s': what is shown as a nanosecond is one of its "
                "ticks",
                trace->input->name, clock->data);
}

void describe_instances(struct trace *trace)
{
    const pt_name *clock = NULL;
    for (size_t i = 0, last = SIZE_MAX; i < trace->extents.count; i++) {
        if (last == trace->extents.items[i].instance)
            continue;
        last = trace->extents.items[i].instance;
        const struct instance *instance = &trace->instances.items[last];
        if (instance->name->length)
            add_fact(trace, "instance", instance->name->data);
        if (!instance->clock || instance->clock == clock)
            continue;
        if (clock)
            warning("the instances of %s have different clocks, so their times may not compare",
                    trace->input->name);
        clock = instance->clock;
        describe_clock(trace, clock);
    }
    if (trace->cpu_count)
        add_fact(trace, "cpus", intern_format("%u", trace->cpu_count));
    if (trace->time_offset)
        add_fact(trace, "time offset",
                 intern_format("%" PRId64 " ns", (int64_t)trace->time_offset));
    add_fact(trace, "kernel",
             intern_format("%d-bit, %s-endian", trace->abi.long_size * 8,
                           trace->abi.big_endian ? "big" : "little"));
}
