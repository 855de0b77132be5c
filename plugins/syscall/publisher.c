/* Publishes syscall.call: reads raw_syscalls or else syscalls:*, and feeds the pairing. */
#include "pairing.h"

#include <stdlib.h>

#define RAW_ENTER "raw_syscalls:sys_enter"
#define RAW_EXIT "raw_syscalls:sys_exit"
#define NAMED_ENTER "syscalls:sys_enter_"
#define NAMED_EXIT "syscalls:sys_exit_"

/* One tracepoint's fields. */
struct reader {
    struct publisher *publisher;
    const pt_field *number, *ret;
    const pt_field *args; /* raw: an array; named: the first of `arg_count` fields */
    size_t arg_count;
    const char *name;      /* of a named tracepoint's call */
    struct sighting named; /* the same in all its events */
    bool exit_recorded;
};

struct publisher {
    struct pairing pairing;
    PT_ARRAY(struct reader *) readers;
    size_t unpaired_types; /* entries that were recorded without their exits */
    struct kinds kinds;
};

PT_INLINE struct sighting sight_raw(const struct reader *reader, const pt_event *event)
{
    struct kinds *kinds = &reader->publisher->kinds;
    int64_t number = pt_int(event, reader->number);
    bool compat = pt_event_is_32_bit(kinds->run, event);
    return (struct sighting){kind_of(kinds, number, compat), number, compat};
}

static const int64_t *convert_args(int64_t args[SYSCALL_ARGS], const pt_event *event,
                                   const pt_field *field, bool compat)
{
    for (size_t i = 0; i < SYSCALL_ARGS; i++) {
        int64_t value = pt_array_at(event, field, i);
        args[i] = i >= pt_array_length(event, field) ? PT_UNKNOWN
                  : compat                           ? (uint32_t)value
                                                     : value;
    }
    return args;
}

static void on_raw_enter(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    const pt_field *field = reader->args;
    struct sighting entry = sight_raw(reader, event);
    int64_t converted[SYSCALL_ARGS];
    const void *args = event->payload + field->offset;
    if (PT_UNLIKELY(entry.compat || field->size != sizeof converted ||
                    field->element_size != sizeof *converted || field->swapped))
        args = convert_args(converted, event, field, entry.compat);
    pairing_enter(&reader->publisher->pairing, event, &entry, args, reader->exit_recorded);
}

static void on_raw_exit(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct pairing *pairing = &reader->publisher->pairing;
    int64_t ret = pt_int(event, reader->ret);
    if (pairing_plain_exit(pairing, event, pt_int(event, reader->number), ret))
        return;
    struct sighting exit = sight_raw(reader, event);
    pairing_exit(pairing, event, &exit, ret);
}

/* These tracepoints never fire for a 32-bit task of a 64-bit kernel. */
static const struct sighting *sight_named(struct reader *reader, const pt_event *event)
{
    if (PT_UNLIKELY(!reader->named.kind.name)) {
        int64_t number = pt_int(event, reader->number);
        reader->named = (struct sighting){
            kind_of_tracepoint(&reader->publisher->kinds, number, reader->name), number};
    }
    return &reader->named;
}

static void on_named_enter(void *state, const pt_event *event)
{
    struct reader *reader = state;
    const struct sighting *entry = sight_named(reader, event);
    int64_t args[SYSCALL_ARGS];
    for (size_t i = 0; i < SYSCALL_ARGS; i++)
        args[i] = i < reader->arg_count ? pt_int(event, &reader->args[i]) : PT_UNKNOWN;
    /* sigreturn forgets its number, without which the kernel finds no tracepoint for its exit. */
    pairing_enter(&reader->publisher->pairing, event, entry, args,
                  reader->exit_recorded && entry->kind.role != ROLE_SIGRETURN);
}

static void on_named_exit(void *state, const pt_event *event)
{
    struct reader *reader = state;
    pairing_exit(&reader->publisher->pairing, event, sight_named(reader, event),
                 pt_int(event, reader->ret));
}

static struct reader *new_reader(pt_run *run, struct publisher *self, const pt_type *type)
{
    struct reader *reader = *PT_PUSH(self->readers) = pt_alloc(1, sizeof *reader);
    reader->publisher = self;
    if (strncmp(type->name, "raw_", strlen("raw_")) == 0)
        reader->number = pt_bind(run, type, "id");
    else if (!(reader->number = pt_find_field(type, "nr")) || pt_find_field(type, "__syscall_nr"))
        reader->number = pt_bind(run, type, "__syscall_nr"); /* "nr" before Linux 4.6 */
    return reader;
}

static void *bind_raw_enter(pt_run *run, void *state, const pt_type *type)
{
    struct reader *reader = new_reader(run, state, type);
    reader->args = pt_bind(run, type, "args");
    reader->exit_recorded = pt_find_type(run, RAW_EXIT);
    reader->publisher->unpaired_types += !reader->exit_recorded;
    return reader;
}

static void *bind_exit(pt_run *run, void *state, const pt_type *type)
{
    struct reader *reader = new_reader(run, state, type);
    reader->ret = pt_bind(run, type, "ret");
    reader->name = strstr(type->base_name, NAMED_EXIT) ? type->base_name + strlen(NAMED_EXIT) : "";
    return reader;
}

static void *bind_named_enter(pt_run *run, void *state, const pt_type *type)
{
    struct reader *reader = new_reader(run, state, type);
    if (!reader->number || !strstr(type->base_name, NAMED_ENTER))
        return NULL;
    reader->name = type->base_name + strlen(NAMED_ENTER);
    reader->args = reader->number + 1;
    for (const pt_field *arg = reader->args;
         arg < type->fields + type->field_count && arg->kind <= PT_FIELD_BOOL; arg++)
        reader->arg_count++;

    pt_buffer exit = {0};
    pt_put_format(&exit, NAMED_EXIT "%s", reader->name);
    reader->exit_recorded = pt_find_type(run, pt_buffer_string(&exit));
    reader->publisher->unpaired_types += !reader->exit_recorded;
    free(exit.data);
    return reader;
}

static void follow_raw(pt_run *run, struct publisher *self, bool stack)
{
    const char *filter = pt_input_of(run)->live ? kinds_kernel_filter(&self->kinds) : NULL;
    pt_on(run, RAW_ENTER, on_raw_enter, self, bind_raw_enter, filter, .stack = stack, .all = true,
          .user_abi = true);
    pt_on(run, RAW_EXIT, on_raw_exit, self, bind_exit, filter, .optional = true, .all = true);
}

static void follow_named(pt_run *run, struct publisher *self, bool stack)
{
    pt_on(run, NAMED_ENTER "*", on_named_enter, self, bind_named_enter, .stack = stack,
          .all = true);
    pt_on(run, NAMED_EXIT "*", on_named_exit, self, bind_exit, .optional = true, .all = true);
}

static void start(pt_run *run, void *state)
{
    struct publisher *self = state;
    pt_demand calls = pt_demand_for(run, "syscall.call");
    pairing_start(&self->pairing, run, calls);
    self->kinds.run = run;
    self->kinds.calls = calls.type;
    self->kinds.others = pt_map_new(2, sizeof(struct kind));
    if (!calls.type)
        return;
    if (pt_find_type(run, RAW_ENTER) &&
        (pt_find_type(run, RAW_EXIT) || !pt_find_type(run, NAMED_EXIT "*")))
        follow_raw(run, self, calls.stack);
    else
        follow_named(run, self, calls.stack);
}

static void finish(pt_run *run, void *state)
{
    struct publisher *self = state;
    pairing_finish(&self->pairing);
    if (self->unpaired_types)
        pt_warn(run, "the recording has entries to system calls without the events of their "
                     "exits: those calls have no duration or result");
    if (self->readers.count && pt_input_of(run)->some_cpus)
        pt_warn(run, "only some CPUs were traced: a task that left them during a system call, and "
                     "came back during another of the same number, seems to have made one call");
}

static void release(void *state)
{
    struct publisher *self = state;
    for (size_t i = 0; i < self->readers.count; i++)
        free(self->readers.items[i]);
    free(self->readers.items);
    pt_map_free(self->kinds.others);
    pairing_release(&self->pairing);
}

#define INT_FIELD(member) PT_FIELD(struct syscall_call, member, PT_FIELD_INT)
#define BOOL_FIELD(member) PT_FIELD(struct syscall_call, member, PT_FIELD_BOOL)

PT_PLUGIN(.name = "syscall", .summary = "Pairs the entries and exits of system calls",
          .publishes = PT_PUBLISHES({
              .name = "syscall.call",
              .summary = "A system call, from entry to exit",
              .fields = PT_FIELDS(PT_FIELD(struct syscall_call, name, PT_FIELD_NAME),
                                  INT_FIELD(number), INT_FIELD(ret), BOOL_FIELD(failed),
                                  INT_FIELD(arg0), INT_FIELD(arg1), INT_FIELD(arg2),
                                  INT_FIELD(arg3), INT_FIELD(arg4), INT_FIELD(arg5),
                                  BOOL_FIELD(interrupted), BOOL_FIELD(in_progress),
                                  BOOL_FIELD(compat)),
              .needs = PT_STRINGS(RAW_ENTER "|" NAMED_ENTER "*"),
              .uses = PT_STRINGS(RAW_EXIT "|" NAMED_EXIT "*"),
          }),
          .state_size = sizeof(struct publisher), .start = start, .finish = finish,
          .release = release);
