/* Compiled print formats against libtraceevent, and formats against damage. */
#include "event/catalog.h"
#include "event/print.h"
#include "event/task_state.h"

#include <event-parse.h>
#include <stdlib.h>

#include "unit.h"

static const char FIELDS[] =
    "name: sample\nID: 7\nformat:\n"
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
    "\tfield:int small;\toffset:4;\tsize:4;\tsigned:1;\n"
    "\tfield:unsigned long prev_state;\toffset:8;\tsize:8;\tsigned:0;\n"
    "\tfield:char comm[TASK_COMM_LEN];\toffset:16;\tsize:16;\tsigned:0;\n"
    "\tfield:__u8 bytes[sizeof(struct in6_addr)];\toffset:32;\tsize:16;\tsigned:0;\n"
    "\tfield:__u8 ip[4];\toffset:32;\tsize:4;\tsigned:0;\n"
    "\tfield:__u8 mac[6];\toffset:32;\tsize:6;\tsigned:0;\n"
    "\tfield:__data_loc char[] path;\toffset:48;\tsize:4;\tsigned:0;\n\nprint fmt: ";

struct payload {
    uint16_t type;
    int32_t small;
    uint64_t prev_state;
    char comm[16];
    uint8_t bytes[16];
    uint32_t path;
    char tail[12];
};

struct fixture {
    struct tracepoints *set;
    struct catalog catalog;
    const pt_type *type; /* NULL when the format is refused */
    pt_buffer format, out;
};

static struct fixture open_text(pt_buffer format, bool big_endian)
{
    struct fixture fixture = {tracepoints_new((struct kernel_abi){big_endian, 8}),
                              .format = format};
    struct error error = {0};
    struct event_type *type = catalog_add(&fixture.catalog, "t:sample", PT_TYPE_TRACEPOINT, &error);
    struct tracepoint *tracepoint =
        tracepoints_add(fixture.set, pt_text_of("t"), pt_buffer_text(&format), &error);
    if (tracepoint && event_type_set_format(type, tracepoint, &error))
        fixture.type = &type->public;
    assert_int_equal(fixture.type == NULL, error.status != STATUS_OK);
    return fixture;
}

static pt_buffer format_with(const char *print_format)
{
    pt_buffer format = {0};
    pt_put_format(&format, "%s%s\n", FIELDS, print_format);
    return format;
}

static void close_fixture(struct fixture *fixture)
{
    catalog_release(&fixture->catalog);
    tracepoints_free(fixture->set);
    free(fixture->format.data);
    free(fixture->out.data);
}

static const char *print(struct fixture *fixture, const struct payload *payload)
{
    pt_event event = {fixture->type, .payload = (const uint8_t *)payload,
                      .payload_size = sizeof *payload};
    fixture->out.length = 0;
    print_payload(&fixture->out, &event, NULL);
    return pt_buffer_string(&fixture->out);
}

static struct payload payload_of(int32_t small, uint64_t wide)
{
    return (struct payload){7,
                            small,
                            wide,
                            "worker",
                            {0xfe, 0x80, 3, 4, [15] = (uint8_t)small},
                            5 << 16 | offsetof(struct payload, tail),
                            "/etc"};
}

static void compare_with_library(const char *print_format)
{
    static const int32_t values[] = {0, 1, 5, 77, -1, -4096, INT32_MAX, INT32_MIN, 5};
    struct fixture fixture = open_text(format_with(print_format), false);
    struct tep_handle *tep = tep_alloc();
    tep_set_long_size(tep, 8);
    assert_int_equal(tep_parse_event(tep, fixture.format.data, fixture.format.length, "t"), 0);
    for (size_t i = 0; i < PT_COUNT(values); i++) {
        struct payload payload = payload_of(values[i], (uint64_t)values[i] * 0x10001);
        struct tep_record record = {.data = &payload, .size = sizeof payload};
        struct trace_seq text;
        trace_seq_init(&text);
        tep_print_event(tep, &text, &record, "%s", TEP_PRINT_INFO);
        trace_seq_terminate(&text);
        assert_string_equal(print(&fixture, &payload), text.buffer);
        trace_seq_destroy(&text);
    }
    tep_free(tep);
    close_fixture(&fixture);
}

static const char *const USUAL_FORMATS[] = {
    "\"%d %u %x 100%% \\\"%03d\\\"\", REC->small, REC->small, REC->small, REC->small",
    "\"%-6d|%6d|%#x|%#010x\", REC->small, REC->small, REC->small, REC->small",
    "\"%o %X %hu %.4d\", REC->small, REC->small, REC->small, REC->small",
    "\"%ld %llu 0x%08lx %p\", REC->prev_state, REC->prev_state, REC->prev_state, REC->prev_state",
    "\"%s %-9s|%.*s %s\", REC->comm, REC->comm, 3, REC->comm, __get_str(path)",
    "\"%u,%u\", ((unsigned int) ((REC->prev_state) >> 20)), ((REC->small) & ((1U << 20) - 1))",
    "\"%s\", REC->small ? __print_flags(REC->prev_state, \"|\", {1, \"A\"}, {4, \"B\"}) : \"-\"",
    "\"%s\", __print_symbolic(REC->prev_state, { 0, \"none\" }, { 0x10001, \"one\" })",
    "\"%s %s\", __print_hex(REC->bytes, 4), __print_hex_str(REC->bytes, 16)",
    "\"%s %u\", __print_array(REC->bytes, 2, 4), __get_dynamic_array_len(path)",
    "\"%pI4 %pI6 %pI6c %pM %pU\", REC->ip, REC->bytes, REC->bytes, REC->mac, REC->bytes",
};

static void agrees_with_libtraceevent(void **state)
{
    (void)state;
    for (size_t i = 0; i < PT_COUNT(USUAL_FORMATS); i++)
        compare_with_library(USUAL_FORMATS[i]);
}

static void expect(const char *print_format, const char *expected)
{
    struct fixture fixture = open_text(format_with(print_format), false);
    struct payload payload = payload_of(-6, 9);
    assert_string_equal(print(&fixture, &payload), expected);
    close_fixture(&fixture);
}

static void follows_c_where_the_library_does_not(void **state)
{
    (void)state;
    expect("\"%lu\", REC->prev_state & (2 | 8)", "8");
    expect("\"%lu\", REC->prev_state - 3 - 2", "4");
    expect("\"%d %d %d\", REC->small / 4, REC->small >> 1, REC->small < 0", "-1 -3 1");
    expect("\"%d %ld\", REC->small < 1U, (long)(u8)REC->small", "0 250");
    expect("\"%c%c\", REC->small ? 'S' : ' ', '1'", "S1");
    expect("\"%*pbl\", 16, REC->bytes", "1-7,15");
    expect("\"%s\", __print_flags(REC->prev_state, \"|\", {1 << UNKNOWN, \"A\"}, {8, \"B\"})",
           "B|0x1");
    expect("\"%d %d %d\", REC->small / 0, REC->bytes[16], 1 << 99", "0 0 0");
}

static void prints_pairs_when_the_format_is_unusable(void **state)
{
    (void)state;
    const char *pairs =
        "small=-6 prev_state=9 comm=worker bytes=[254,128,3,4,0,0,0,0,0,0,0,0,0,0,0,250] "
        "ip=[254,128,3,4] mac=[254,128,3,4,0,0] path=/etc";
    static const char *const formats[] = {"",
                                          "\"%d\"",
                                          "\"%n\", 1",
                                          "\"%d\", REC->missing",
                                          "\"%d\", helper(1)",
                                          "\"%d\", jiffies",
                                          "\"%d\", REC->comm",
                                          "\"%99999999d\", 1",
                                          "\"open",
                                          "\"%\", 1"};
    for (size_t i = 0; i < PT_COUNT(formats); i++)
        expect(formats[i], pairs);
    static const char *const endless[] = {"(", "-", "1?1:", "REC->small+", "__print_symbolic("};
    for (size_t i = 0; i < PT_COUNT(endless); i++) {
        pt_buffer deep = {0};
        pt_put_string(&deep, "\"%d\", ");
        for (int count = 0; count < 50000; count++)
            pt_put_string(&deep, endless[i]);
        pt_put_char(&deep, '1');
        expect(pt_buffer_string(&deep), pairs);
        free(deep.data);
    }
}

static void reads_the_other_byte_order(void **state)
{
    (void)state;
    struct fixture fixture = open_text(format_with("\"%x %lx\", REC->small, REC->prev_state"),
                                       __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    struct payload payload = payload_of(0x12000000, 0x3400);
    assert_string_equal(print(&fixture, &payload), "12 34000000000000");
    close_fixture(&fixture);
}

static void any_damaged_byte_is_refused_or_keeps_reads_in_bounds(void **state)
{
    (void)state;
    for (size_t at = 0; at < sizeof FIELDS + 40; at++) {
        for (const char *damage = "([]*;9\"\n "; *damage; damage++) {
            pt_buffer format = format_with(USUAL_FORMATS[at % PT_COUNT(USUAL_FORMATS)]);
            format.data[at] = *damage;
            struct fixture fixture = open_text(format, false);
            for (size_t i = 0; fixture.type && i < fixture.type->field_count; i++)
                assert_in_range(fixture.type->fields[i].offset + fixture.type->fields[i].size, 0,
                                event_type_of(fixture.type)->tracepoint->min_size);
            struct payload payload = payload_of(1, 2);
            payload.path = UINT32_MAX;
            if (fixture.type)
                print(&fixture, &payload);
            close_fixture(&fixture);
        }
    }
}

static void expect_states(const char *print_format, const char *letters, uint64_t preempted)
{
    struct fixture fixture = open_text(format_with(print_format), false);
    struct task_states states;
    task_states_learn(&states, fixture.type);
    assert_string_equal(states.letters, letters);
    assert_int_equal(states.preempted, preempted);
    close_fixture(&fixture);
}

static void learns_task_states(void **state)
{
    (void)state;
    expect_states("\"state=%s%s\", REC->prev_state & (512-1) ? __print_flags(REC->prev_state & "
                  "(512-1), \"|\", { 1, \"S\"} , { 2, \"D\" }, { 4, \"T\" }, { 8, \"t\" }, "
                  "{ 16, \"Z\" }, { 32, \"X\" }) : \"R\", REC->prev_state & 512 ? \"+\" : \"\"",
                  "SDTtZX", 512);
    expect_states(
        "\"%s\", REC->prev_state ? __print_flags(REC->prev_state, \"|\", {1, \"S\"}) : \"R\"", "S",
        0);
    expect_states("\"%s\", unknown(REC->prev_state)", "SDTtXZPI", 0x100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_libtraceevent),
        cmocka_unit_test(follows_c_where_the_library_does_not),
        cmocka_unit_test(prints_pairs_when_the_format_is_unusable),
        cmocka_unit_test(reads_the_other_byte_order),
        cmocka_unit_test(any_damaged_byte_is_refused_or_keeps_reads_in_bounds),
        cmocka_unit_test(learns_task_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
