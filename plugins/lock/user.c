/* Publishes lock.futex: the system calls by which programs wait for each other, and wake. */
#include "../syscall/call.h"
#include "wait.h"

/* The bits above the command are flags, such as FUTEX_PRIVATE_FLAG. */
enum { COMMAND_MASK = 0x7f };
enum { WAIT = 0, WAKE = 1, COMMANDS = 14, WAIT_VECTOR = COMMANDS };

/* By their numbers in <linux/futex.h>. Those left out neither wait nor wake. */
static const struct {
    const char *name;
    bool waits;
} operations[] = {
    [WAIT] = {"wait", true},
    [WAKE] = {"wake"},
    [3] = {"requeue"},
    [4] = {"cmp_requeue"},
    [5] = {"wake_op"},
    [6] = {"lock_pi", true},
    [7] = {"unlock_pi"},
    [9] = {"wait_bitset", true},
    [10] = {"wake_bitset"},
    [11] = {"wait_requeue_pi", true},
    [12] = {"cmp_requeue_pi"},
    [13] = {"lock_pi2", true},
    [WAIT_VECTOR] = {"waitv", true},
};

struct futexes {
    pt_run *run;
    pt_demand demand;
    const pt_name *operations[PT_COUNT(operations)];
    const pt_name *futex_wait, *futex_wake, *futex_waitv, *timed_out;
};

/* An index into `operations`, or -1. */
static int operation_of(const struct futexes *self, const struct syscall_call *call)
{
    if (call->name == self->futex_wait || call->name == self->futex_wake)
        return call->name == self->futex_wait ? WAIT : WAKE;
    if (call->name == self->futex_waitv)
        return WAIT_VECTOR;
    int command = (int)(call->arg1 & COMMAND_MASK);
    return call->arg1 != PT_UNKNOWN && command < COMMANDS && operations[command].name ? command
                                                                                      : -1;
}

static void on_call(void *state, const pt_event *event)
{
    const struct futexes *self = state;
    const struct syscall_call *call = syscall_call_of(event);
    int operation = operation_of(self, call);
    if (operation < 0)
        return;
    if (call->interval.open && !call->in_progress) {
        *pt_counter(self->run, "unfinished_futex_calls",
                    "futex calls were never seen to return, and have no duration") +=
            event->selected;
        return;
    }
    bool timed_out = call->failed && pt_errno_name(call->ret) == self->timed_out;
    uint64_t address = operation == WAIT_VECTOR ? 0 : (uint64_t)call->arg0;
    struct futex_call futex = {
        .interval = call->interval,
        .address = address,
        .symbol = pt_variable_at(self->run, event->task, address),
        .operation = self->operations[operation],
        .ret = call->ret,
        .wait = operations[operation].waits,
        .timed_out = timed_out,
        .failed = (call->failed || call->interrupted) && !timed_out,
    };
    pt_publish(self->run, self->demand.type, event->task, event->cpu,
               pt_event_stack(self->run, event), &futex.interval);
}

static void start(pt_run *run, void *state)
{
    struct futexes *self = state;
    *self = (struct futexes){
        .run = run,
        .demand = pt_demand_for(run, "lock.futex"),
        .futex_wait = pt_name_of("futex_wait"),
        .futex_wake = pt_name_of("futex_wake"),
        .futex_waitv = pt_name_of("futex_waitv"),
        .timed_out = pt_name_of("ETIMEDOUT"),
    };
    for (size_t i = 0; i < PT_COUNT(operations); i++)
        self->operations[i] = operations[i].name ? pt_name_of(operations[i].name) : NULL;
    /* When live, the filter also keeps the kernel from sending other calls. */
    pt_on(run, "syscall.call", on_call, self, .stack = self->demand.stack, .all = true,
          .filter = "name == 'futex' || name == 'futex_time64' || name == 'futex_wait' || "
                    "name == 'futex_waitv' || name == 'futex_wake'");
}

PT_PLUGIN(.name = "futexes", .summary = "Tells the waits and wakes among futex calls",
          .publishes = PT_PUBLISHES({
              .name = "lock.futex",
              .summary = "A wait on a futex, or a call that wakes its waiters",
              .fields = PT_FIELDS(PT_FIELD(struct futex_call, address, PT_FIELD_ADDRESS),
                                  PT_FIELD(struct futex_call, symbol, PT_FIELD_NAME),
                                  PT_FIELD(struct futex_call, operation, PT_FIELD_NAME),
                                  PT_FIELD(struct futex_call, ret, PT_FIELD_INT),
                                  PT_FIELD(struct futex_call, wait, PT_FIELD_BOOL),
                                  PT_FIELD(struct futex_call, timed_out, PT_FIELD_BOOL),
                                  PT_FIELD(struct futex_call, failed, PT_FIELD_BOOL)),
              .needs = PT_STRINGS("raw_syscalls:sys_enter|syscalls:sys_enter_futex*",
                                  "syscall.call"),
          }),
          .state_size = sizeof(struct futexes), .start = start);
