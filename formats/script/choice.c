/* The list of fields that -F takes, with perf's names. */
#include "script/script.h"

#include <stdlib.h>

/* In the order of the SHOW_* bits. */
static const char *const NAMES[] = {
    "comm",
    "pid",
    "tid",
    "cpu",
    "time",
    "period",
    "event",
    "trace",
    "ip",
    "sym",
    "symoff",
    "dso",
    "addr",
    "data_src",
    "weight",
    "ins_lat",
    "iregs",
    "uregs",
    "brstack",
    "brstacksym",
    "phys_addr",
    "data_page_size",
    "code_page_size",
    "srcline",
};

static uint32_t find_field(pt_run *run, const char *name, size_t length)
{
    for (size_t i = 0; i < PT_COUNT(NAMES); i++)
        if (strlen(NAMES[i]) == length && memcmp(NAMES[i], name, length) == 0)
            return 1U << i;
    pt_buffer known = {0};
    for (size_t i = 0; i < PT_COUNT(NAMES); i++)
        pt_put_format(&known, " %s", NAMES[i]);
    pt_fail_usage(run, "-F has no field '%.*s'; choose among:%s", (int)length, name,
                  pt_buffer_string(&known));
    free(known.data);
    return 0;
}

/* Takes a prefix that limits the list to tracepoints or to counters. */
static uint32_t take_kinds(const char **list)
{
    static const struct {
        const char *prefix;
        pt_type_kind kind;
    } prefixes[] = {
        {"trace:", PT_TYPE_TRACEPOINT}, {"hw:", PT_TYPE_COUNTER}, {"sw:", PT_TYPE_COUNTER}};
    for (size_t i = 0; i < PT_COUNT(prefixes); i++) {
        size_t length = strlen(prefixes[i].prefix);
        if (strncmp(*list, prefixes[i].prefix, length) == 0) {
            *list += length;
            return 1U << prefixes[i].kind;
        }
    }
    return UINT32_MAX;
}

struct field_choice parse_field_choice(pt_run *run, const char *list)
{
    struct field_choice choice = {0};
    if (!list)
        return choice;
    choice.kinds = take_kinds(&list);
    bool replaces = false, changes = false;
    do {
        list += strspn(list, " ");
        bool removes = *list == '-', has_sign = removes || *list == '+';
        list += has_sign;
        size_t length = strcspn(list, ",");
        *(removes ? &choice.removed : &choice.added) |= find_field(run, list, length);
        *(has_sign ? &changes : &replaces) = true;
        list += length;
    } while (*list++);
    if (replaces && changes)
        pt_fail_usage(run, "-F takes either a whole list or +FIELD and -FIELD, not both");
    if (replaces)
        choice.removed = ~choice.added;
    return choice;
}

uint32_t chosen_fields(struct field_choice choice, pt_type_kind kind, uint32_t defaults)
{
    return choice.kinds >> kind & 1 ? (defaults | choice.added) & ~choice.removed : defaults;
}
