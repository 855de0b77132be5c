/* A value of any kind: what a field holds, and what a result's cell holds. */
#ifndef PTRACE_VALUE_H
#define PTRACE_VALUE_H

#include <ptrace/text.h>

typedef struct pt_stack pt_stack;
typedef struct pt_task pt_task;

typedef enum pt_value_kind {
    PT_VALUE_NONE, /* unknown: null in JSON, nil in Lua */
    PT_VALUE_INT,
    PT_VALUE_UINT,
    PT_VALUE_REAL,
    PT_VALUE_BOOL,
    PT_VALUE_ADDRESS, /* shown in hex */
    PT_VALUE_TEXT,    /* borrowed; a result copies what it keeps */
    PT_VALUE_NAME,
    PT_VALUE_SYMBOL, /* a kernel address, named as "function+0x1f" only when it is shown */
    PT_VALUE_STACK,
    PT_VALUE_TASK, /* one task, apart from any other of its tid; shown as its last name */
} pt_value_kind;

typedef struct pt_value {
    pt_value_kind kind;
    uint32_t length; /* of `text` */
    union {
        int64_t integer;
        uint64_t bits; /* UINT, BOOL, ADDRESS and SYMBOL */
        double real;
        const char *text;
        const pt_name *name;
        const pt_stack *stack;
        pt_task *task;
    };
} pt_value;

/* How a number is shown to people. JSON and CSV hold it exactly. */
typedef enum pt_unit {
    PT_UNIT_NONE,
    PT_UNIT_NS,   /* a duration */
    PT_UNIT_TIME, /* a timestamp, in nanoseconds */
    PT_UNIT_BYTES,
    PT_UNIT_PERCENT,
} pt_unit;

/* In a derived event's signed 64-bit field: the value is not known. */
#define PT_UNKNOWN INT64_MIN

#define PT_NONE ((pt_value){.kind = PT_VALUE_NONE})
#define PT_UINT(n) ((pt_value){.kind = PT_VALUE_UINT, .bits = (n)})
#define PT_INT(n) ((pt_value){.kind = PT_VALUE_INT, .integer = (n)})
#define PT_REAL(x) ((pt_value){.kind = PT_VALUE_REAL, .real = (x)})
#define PT_BOOL(b) ((pt_value){.kind = PT_VALUE_BOOL, .bits = (b) ? 1 : 0})
#define PT_ADDRESS(a) ((pt_value){.kind = PT_VALUE_ADDRESS, .bits = (a)})
#define PT_SYMBOL(a) ((pt_value){.kind = PT_VALUE_SYMBOL, .bits = (a)})
#define PT_TASK(t) ((pt_value){.kind = PT_VALUE_TASK, .task = (t)})
#define PT_STRING(s) pt_text_value(pt_text_of(s))
#define PT_TEXT(t) pt_text_value(t)
/* These three give PT_NONE for NULL or PT_UNKNOWN. */
#define PT_NAME(n) pt_name_value(n)
#define PT_STACK(s) pt_stack_value(s)
#define PT_KNOWN(n) pt_known_value(n)

static inline pt_value pt_text_value(pt_text text)
{
    return (pt_value){.kind = PT_VALUE_TEXT, .length = (uint32_t)text.length, .text = text.data};
}

static inline pt_value pt_name_value(const pt_name *name)
{
    return (pt_value){.kind = name ? PT_VALUE_NAME : PT_VALUE_NONE, .name = name};
}

static inline pt_value pt_stack_value(const pt_stack *stack)
{
    return (pt_value){.kind = stack ? PT_VALUE_STACK : PT_VALUE_NONE, .stack = stack};
}

static inline pt_value pt_known_value(int64_t number)
{
    return number == PT_UNKNOWN ? PT_NONE : PT_INT(number);
}

/* A tid, pid or CPU: PT_NONE if it is negative. The argument is evaluated twice. */
#define PT_ID(id) ((id) < 0 ? PT_NONE : PT_INT(id))

#endif
