/*
 * Publishes lock.wait: pairs contention_begin and contention_end by task and lock. Waits nest, as
 * a mutex has a spinlock of its own, and an interrupt may wait on top of either.
 */
#include "../common/callers.h"
#include "wait.h"

#define BEGIN "lock:contention_begin"
#define END "lock:contention_end"

enum { SPIN = 1, READ = 2, WRITE = 4, RT = 8, PERCPU = 16, MUTEX = 32, ALL_FLAGS = 63 };
enum { MAX_NESTING = 6 };

static const char *const *const locking_functions = PT_STRINGS(
    "trace_contention_*", "__lock_text_start", "__sched_text_start",
    /* spinning locks */
    "*queued_spin_lock_slowpath*", "queued_read_lock_slowpath*", "queued_write_lock_slowpath*",
    "_raw_spin_*", "_raw_read_*", "_raw_write_*", "do_raw_spin_*", "do_raw_read_*",
    "do_raw_write_*", "resilient_tas_spin_lock*",
    /* mutexes */
    "mutex_lock*", "_mutex_lock*", "__mutex_lock*", "mutex_unlock*", "__mutex_unlock*",
    "mutex_optimistic_spin*", "ww_mutex_*", "__ww_mutex_*",
    /* semaphores */
    "down", "down_interruptible", "down_killable", "down_timeout", "down_trylock", "down_read*",
    "down_write*", "__down", "__down.*", "__down_*", "___down_*", "up", "up_read", "up_write",
    "__up_read*", "__up_write*", "downgrade_write", "rwsem_*", "percpu_down_*", "__percpu_down_*",
    "percpu_up_*", "percpu_rwsem_*",
    /* real-time locks */
    "rt_mutex_*lock*", "_rt_mutex_lock*", "__rt_mutex_*", "rt_spin_*", "rt_read_*", "rt_write_*",
    "rtlock_*", "rwbase_*", "__rwbase_*", "task_blocks_on_rt_mutex*", "try_to_take_rt_mutex*");

struct pending {
    uint64_t address, start;
    const pt_stack *stack;
    int32_t cpu;
    uint8_t flags, context;
    bool selected;
};

/* A task's waits, the innermost last. */
struct nest {
    size_t depth;
    struct pending waits[MAX_NESTING];
};

struct locks {
    pt_run *run;
    const pt_type *waits;
    const pt_input *input;
    const pt_field *begin_address, *flags, *end_address, *ret;
    pt_slot nests;
    struct callers callers;
    const pt_name *types[ALL_FLAGS + 1]; /* NULL for flags that no known lock has */
    uint64_t *discarded, *unseen_starts;
};

static void name_types(struct locks *self)
{
    static const char *const names[ALL_FLAGS + 1] = {
        [0] = "semaphore",
        [SPIN] = "spinlock",
        [SPIN | READ] = "rwlock:R",
        [SPIN | WRITE] = "rwlock:W",
        [READ] = "rwsem:R",
        [WRITE] = "rwsem:W",
        [RT] = "rt-mutex",
        [RT | READ] = "rwlock-rt:R",
        [RT | WRITE] = "rwlock-rt:W",
        [PERCPU | READ] = "pcpu-sem:R",
        [PERCPU | WRITE] = "pcpu-sem:W",
        [MUTEX] = "mutex",
        [MUTEX | SPIN] = "mutex",
    };
    for (size_t flags = 0; flags <= ALL_FLAGS; flags++)
        self->types[flags] = names[flags] ? pt_name_of(names[flags]) : NULL;
}

static struct pending *innermost(struct nest *nest, uint64_t address)
{
    for (size_t i = nest->depth; i--;)
        if (nest->waits[i].address == address)
            return &nest->waits[i];
    return NULL;
}

static void forget(struct nest *nest, struct pending *wait)
{
    for (nest->depth--; wait < nest->waits + nest->depth; wait++)
        wait[0] = wait[1];
}

static void discard(struct locks *self, struct nest *nest, struct pending *wait)
{
    *self->discarded += wait->selected;
    forget(nest, wait);
}

/* Its end and another's beginning may be among lost events. Only a spinner stays on its CPU. */
static bool is_doubtful(const struct locks *self, const struct pending *wait, uint64_t now)
{
    bool stays = (wait->flags & (SPIN | MUTEX)) == SPIN;
    return now < wait->start ||
           pt_lost_since(self->run, wait->start, stays ? wait->cpu : PT_ANY_CPU);
}

/* `ret` is unknown for a wait that is still open. */
static void conclude(struct locks *self, pt_task *task, struct pending *wait, uint64_t now,
                     int64_t ret)
{
    struct nest *nest = pt_task_data(task, self->nests);
    if (PT_UNLIKELY(is_doubtful(self, wait, now))) {
        discard(self, nest, wait);
        return;
    }
    struct lock_wait payload = {{wait->start, now - wait->start, ret == PT_UNKNOWN},
                                wait->address,
                                caller_of(&self->callers, wait->stack),
                                self->types[wait->flags],
                                ret};
    pt_publish(self->run, self->waits, task, wait->cpu, wait->stack, &payload.interval);
    forget(nest, wait);
}

/*
 * Only a mutex begins again, as it goes between spinning and sleeping. But where some CPUs are not
 * traced, the spin may as well open a new wait, after one that ended on such a CPU.
 */
static bool continues(const struct locks *self, const struct pending *wait, uint8_t flags)
{
    return (wait->flags | flags) & MUTEX && !(self->input->some_cpus && flags & SPIN);
}

static void on_begin(void *state, const pt_event *event)
{
    struct locks *self = state;
    struct nest *nest = pt_task_data(event->task, self->nests);
    uint64_t address = pt_uint(event, self->begin_address);
    uint8_t flags = (uint8_t)PT_MIN(pt_uint(event, self->flags), ALL_FLAGS);
    uint8_t context = (uint8_t)pt_event_context(event);
    struct pending *earlier = innermost(nest, address);
    if (earlier && earlier->context == context) {
        if (continues(self, earlier, flags)) {
            earlier->flags |= flags & MUTEX;
            return;
        }
        discard(self, nest, earlier);
    }
    if (PT_UNLIKELY(nest->depth == MAX_NESTING))
        discard(self, nest, nest->waits);
    nest->waits[nest->depth++] = (struct pending){
        address, event->time,    recorded_stack(self->run, event), event->cpu, flags,
        context, event->selected};
}

static void on_end(void *state, const pt_event *event)
{
    struct locks *self = state;
    struct nest *nest = pt_task_data(event->task, self->nests);
    struct pending *wait = innermost(nest, pt_uint(event, self->end_address));
    if (wait)
        conclude(self, event->task, wait, event->time, pt_int(event, self->ret));
    else
        *self->unseen_starts += event->selected;
}

/* No task ends while it waits, so the end of the wait was missed. */
static void discard_all(void *state, pt_task *task)
{
    struct locks *self = state;
    for (struct nest *nest = pt_task_data(task, self->nests); nest->depth;)
        discard(self, nest, nest->waits);
}

static void publish_open(void *state, pt_task *task)
{
    struct locks *self = state;
    if (pt_task_has_exited(task) || self->input->some_cpus)
        discard_all(self, task);
    for (struct nest *nest = pt_task_data(task, self->nests); nest->depth;)
        conclude(self, task, nest->waits, pt_now(self->run), PT_UNKNOWN);
}

static void start(pt_run *run, void *state)
{
    struct locks *self = state;
    const pt_type *begin = pt_on(run, BEGIN, on_begin, self, .stack = true, .all = true);
    const pt_type *end = pt_on(run, END, on_end, self, .all = true);
    *self = (struct locks){
        .run = run,
        .waits = pt_demand_for(run, "lock.wait").type,
        .input = pt_input_of(run),
        .begin_address = pt_bind(run, begin, "lock_addr"),
        .flags = pt_bind(run, begin, "flags"),
        .end_address = pt_bind(run, end, "lock_addr"),
        .ret = pt_bind(run, end, "ret"),
        .nests = pt_task_slot(run, sizeof(struct nest)),
        .callers = callers_new(run, locking_functions),
        .discarded = pt_discarded_intervals(run),
        .unseen_starts = pt_unseen_starts(run),
    };
    name_types(self);
    pt_on_task_end(run, discard_all, self);
}

static void finish(pt_run *run, void *state)
{
    pt_each_task(run, publish_open, state);
}

static void release(void *state)
{
    struct locks *self = state;
    callers_release(&self->callers);
}

PT_PLUGIN(.name = "lock", .summary = "Pairs the beginnings and ends of waits for kernel locks",
          .publishes = PT_PUBLISHES({
              .name = "lock.wait",
              .summary = "A wait for a kernel lock",
              .fields = PT_FIELDS(PT_FIELD(struct lock_wait, address, PT_FIELD_ADDRESS),
                                  PT_FIELD(struct lock_wait, type, PT_FIELD_NAME),
                                  PT_FIELD(struct lock_wait, caller, PT_FIELD_SYMBOL),
                                  PT_FIELD(struct lock_wait, ret, PT_FIELD_INT)),
              .needs = PT_STRINGS(BEGIN, END),
          }),
          .state_size = sizeof(struct locks), .start = start, .finish = finish, .release = release);
