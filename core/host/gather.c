/* A handler that takes every event, and passes on whatever a report might want named. */
#include "host/gather.h"

#include "base/text.h"
#include "host/session.h"

#include <stdlib.h>

struct gathering {
    struct harvest *harvest;
    PT_ARRAY(struct reading *) readings;
};

/* How to read the events of one type. */
struct reading {
    pt_run *run;
    struct harvest *harvest;
    PT_ARRAY(const pt_field *) words;   /* those that can hold a kernel address */
    const pt_field *number, *arguments; /* of a raw system call */
    const pt_field *futex;
};

static void on_raw_call(const struct reading *self, const pt_event *event)
{
    bool compat = pt_task_is_32_bit(self->run, event->task);
    if (!self->arguments)
        return;
    const pt_name *name = pt_syscall_name(self->run, pt_int(event, self->number), compat);
    if (name && name->data[0] == 'f' && starts_with(name->data, "futex"))
        harvest_variable(self->harvest, task_of(event->task),
                         (uint64_t)pt_array_at(event, self->arguments, 0));
}

static void on_event(void *state, const pt_event *event)
{
    const struct reading *self = state;
    harvest_sample(self->harvest, sample_of(event));
    for (size_t i = 0; i < self->words.count; i++)
        harvest_kernel_value(self->harvest, pt_uint(event, self->words.items[i]));
    if (self->number)
        on_raw_call(self, event);
    if (self->futex)
        harvest_variable(self->harvest, task_of(event->task), pt_uint(event, self->futex));
}

static bool can_hold_address(const pt_field *field)
{
    if (field->kind != PT_FIELD_INT)
        return field->kind == PT_FIELD_ADDRESS;
    return field->size == sizeof(uint64_t) ||
           (field->c_type && strcmp(field->c_type, "unsigned long") == 0);
}

static const pt_field *number_field(const pt_type *type, const char *name)
{
    const pt_field *field = pt_find_field(type, name);
    return field && field->kind <= PT_FIELD_ADDRESS ? field : NULL;
}

static void *bind(pt_run *run, void *state, const pt_type *type)
{
    struct gathering *gathering = state;
    struct reading *self = *PT_PUSH(gathering->readings) = pt_alloc(1, sizeof *self);
    *self = (struct reading){run, gathering->harvest};
    if (starts_with(type->name, "raw_syscalls:")) {
        const pt_field *arguments = pt_find_field(type, "args");
        self->number = number_field(type, "id");
        self->arguments = arguments && arguments->kind == PT_FIELD_ARRAY ? arguments : NULL;
    } else if (starts_with(type->name, "syscalls:")) {
        self->futex = strstr(type->name, "futex") ? number_field(type, "uaddr") : NULL;
    } else {
        for (size_t i = 0; i < type->field_count; i++)
            if (can_hold_address(&type->fields[i]))
                *PT_PUSH(self->words) = &type->fields[i];
    }
    return self;
}

static void start(pt_run *run, void *state)
{
    struct gathering *self = state;
    self->harvest = harvest_new(run->session->symbols);
    pt_on(run, "*", on_event, self, .bind = bind, .optional = true, .all = true);
}

static void finish(pt_run *run, void *state)
{
    const struct gathering *self = state;
    struct crop *crop = pt_plugin_of(run)->data;
    harvest_finish(self->harvest, crop);
    if (crop->thorough)
        symbols_explain(run->session->symbols);
}

static void release(void *state)
{
    struct gathering *self = state;
    for (size_t i = 0; i < self->readings.count; i++) {
        free((void *)self->readings.items[i]->words.items);
        free(self->readings.items[i]);
    }
    free((void *)self->readings.items);
    harvest_free(self->harvest);
}

bool gather_symbols(struct job job, struct source *source, struct crop *crop, struct error *error)
{
    const pt_plugin plugin = {
        PT_ABI_VERSION, sizeof plugin,  "archive",        .state_size = sizeof(struct gathering),
        .data = crop,   .start = start, .finish = finish, .release = release};
    job.handlers = &(struct handler){&plugin};
    job.handler_count = 1;
    job.symbols.inlining = INLINE_NEVER; /* each frame is expanded once, at the end */
    return run_job_silently(&job, source, error);
}
