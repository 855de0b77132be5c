/* The fields of `e`: what is known of an event apart from its payload. */
#include "binding.h"

enum { TIME, CPU, PID, TID, COMM, CGROUP, NAME, PERIOD, IP, IRQ, STACK, SELECTED, FIRST_EXTRA };

static const char *const names[FIRST_EXTRA + PT_EXTRA_COUNT] = {
    "time",
    "cpu",
    "pid",
    "tid",
    "comm",
    "cgroup",
    "name",
    "period",
    "ip",
    "irq",
    "stack",
    "selected",
    [FIRST_EXTRA + PT_EXTRA_ADDR] = "addr",
    [FIRST_EXTRA + PT_EXTRA_ID] = "id",
    [FIRST_EXTRA + PT_EXTRA_STREAM_ID] = "stream_id",
    [FIRST_EXTRA + PT_EXTRA_WEIGHT] = "weight",
    [FIRST_EXTRA + PT_EXTRA_INSTRUCTION_LATENCY] = "instruction_latency",
    [FIRST_EXTRA + PT_EXTRA_DATA_SRC] = "data_src",
    [FIRST_EXTRA + PT_EXTRA_TRANSACTION] = "transaction",
    [FIRST_EXTRA + PT_EXTRA_PHYS_ADDR] = "phys_addr",
    [FIRST_EXTRA + PT_EXTRA_CGROUP_ID] = "cgroup_id",
    [FIRST_EXTRA + PT_EXTRA_DATA_PAGE_SIZE] = "data_page_size",
    [FIRST_EXTRA + PT_EXTRA_CODE_PAGE_SIZE] = "code_page_size",
    [FIRST_EXTRA + PT_EXTRA_USER_ABI] = "user_abi",
};

const char *context_name(size_t number)
{
    return number < PT_COUNT(names) ? names[number] : NULL;
}

static void push_if(lua_State *lua, bool known, uint64_t number)
{
    if (known)
        lua_pushinteger(lua, (lua_Integer)number);
    else
        lua_pushnil(lua);
}

static void push_id(lua_State *lua, int32_t id)
{
    push_if(lua, id >= 0, (uint64_t)id);
}

/* A derived event always has a time, and says for itself whether it has a stack. */
static bool may_have(const pt_event *event, uint32_t part)
{
    return event->type->has & part || event->type->kind == PT_TYPE_DERIVED;
}

static pt_value irq_of(const pt_event *event)
{
    pt_context context = pt_event_context(event);
    if (context == PT_IN_HARDIRQ || context == PT_IN_SOFTIRQ)
        return PT_STRING(context == PT_IN_HARDIRQ ? "hard" : "soft");
    return context == PT_IN_TASK ? PT_BOOL(false) : PT_NONE;
}

static pt_value rarer_value(lua_State *lua, const pt_event *event, size_t number)
{
    uint64_t extra;
    switch (number) {
    case CGROUP:
        return PT_NAME(event->task->cgroup);
    case PERIOD:
        return event->type->has & PT_HAS_PERIOD ? PT_UINT(event->period) : PT_NONE;
    case IP:
        return event->type->has & PT_HAS_IP ? PT_ADDRESS(event->ip) : PT_NONE;
    case IRQ:
        return irq_of(event);
    case STACK:
        return PT_STACK(may_have(event, PT_HAS_STACK) ? pt_event_stack(run_of(lua), event) : NULL);
    case SELECTED:
        return PT_BOOL(event->selected);
    default:
        return pt_event_extra(event, (pt_extra)(number - FIRST_EXTRA), &extra) ? PT_UINT(extra)
                                                                               : PT_NONE;
    }
}

void push_context(lua_State *lua, const pt_event *event, size_t number)
{
    switch (number) {
    case TIME:
        push_if(lua, may_have(event, PT_HAS_TIME), event->time);
        break;
    case CPU:
        push_id(lua, event->cpu);
        break;
    case PID:
        push_id(lua, event->task->pid);
        break;
    case TID:
        push_id(lua, event->task->tid);
        break;
    case COMM:
        push_name(lua, event->task->comm);
        break;
    case NAME:
        lua_pushstring(lua, event->type->name);
        break;
    default:
        push_value(lua, rarer_value(lua, event, number));
    }
}
