/* `ptrace syscall trace`: one line for each system call, written as it returns. */
#include "choice.h"
#include "constants.h"
#include "signatures.h"
#include "user_text.h"

#include <stdlib.h>

enum { CURRENT_DIRECTORY = -100 };

struct shape {
    const char *arguments, *compat_arguments;
    bool returns_address;
};

struct trace {
    pt_run *run;
    pt_result *rows;
    enum family family;
    bool stacks;
    pt_map *shapes; /* by name */
    struct user_texts texts;
    pt_buffer line;
};

static const struct shape *shape_of(struct trace *self, const pt_name *name)
{
    static const char registers[] = "XXXXXX";
    struct shape *shape = pt_map_insert(self->shapes, PT_WORDS((uintptr_t)name), NULL);
    if (!shape->arguments) {
        const char *known = signature_of(name);
        *shape =
            (struct shape){known ? known : registers,
                           known && !strchr(known, 'L') ? known : registers, returns_address(name)};
    }
    return shape;
}

static void put_hex(pt_buffer *out, uint64_t value)
{
    if (value)
        pt_put_string(out, "0x");
    pt_put_hex(out, value, 0, '0');
}

static void put_octal(pt_buffer *out, uint16_t value)
{
    pt_put_char(out, '0');
    for (int shift = 15; shift >= 0; shift -= 3)
        if (value >> shift || shift < 6)
            pt_put_char(out, (char)('0' + (value >> shift & 7)));
}

static void put_argument(struct trace *self, char letter, int64_t value, bool compat)
{
    pt_buffer *out = &self->line;
    if (letter == 'a' && (int32_t)value == CURRENT_DIRECTORY)
        pt_put_string(out, "AT_FDCWD");
    else if (letter == 'p' && !value)
        pt_put_string(out, "NULL");
    else if (letter == 'i' || letter == 'a' || (letter == 'l' && compat))
        pt_put_int(out, (int32_t)value);
    else if (letter == 'p' || letter == 'x' || letter == 'X')
        put_hex(out, (uint64_t)value);
    else if (letter == 'u')
        pt_put_uint(out, (uint64_t)value);
    else if (letter == 'l' || letter == 'L')
        pt_put_int(out, value);
    else if (letter == 'm' || letter == 'M')
        put_octal(out, (uint16_t)value);
    else
        put_constant(out, self->family, letter, (uint32_t)value);
}

static void put_arguments(struct trace *self, const pt_event *event, const struct shape *shape)
{
    const struct syscall_call *call = syscall_call_of(event);
    const struct user_text *text = user_text_of(&self->texts, event);
    const char *letters = call->compat ? shape->compat_arguments : shape->arguments;
    for (size_t i = 0; letters[i] && call->args[i] != PT_UNKNOWN; i++) {
        if (i && letters[i] == 'M' && !open_takes_mode(self->family, (uint32_t)call->args[i - 1]))
            break;
        if (i)
            pt_put_string(&self->line, ", ");
        if (!put_user_text(&self->line, text, call, i))
            put_argument(self, letters[i], call->args[i], call->compat);
    }
}

/* Returns the name of its error or restart code, or NULL. */
static const pt_name *put_error(struct trace *self, const struct syscall_call *call)
{
    pt_buffer *out = &self->line;
    int local = pt_local_errno(self->run, call->ret);
    const pt_name *name = pt_errno_name(local);
    const char *meaning = call->interrupted ? "interrupted by a signal"
                          : name            ? strerrordesc_np(local)
                                            : NULL;
    pt_put_string(out, call->failed ? "-1 " : "? ");
    if (name)
        pt_put(out, pt_name_text(name));
    else
        pt_put_format(out, "(errno %d)", (int)-call->ret);
    if (meaning) {
        pt_put_string(out, " (");
        pt_put_string(out, meaning);
        pt_put_char(out, ')');
    }
    return name;
}

static const pt_name *put_result(struct trace *self, const struct syscall_call *call,
                                 const struct shape *shape)
{
    pt_buffer *out = &self->line;
    if (call->failed || call->interrupted)
        return put_error(self, call);
    if (call->interval.open)
        pt_put_string(out, call->in_progress ? "? (still in progress)" : "?");
    else if (shape->returns_address)
        put_hex(out, call->compat ? (uint32_t)call->ret : (uint64_t)call->ret);
    else
        pt_put_int(out, call->ret);
    return NULL;
}

static void on_call(void *state, const pt_event *event)
{
    struct trace *self = state;
    const struct syscall_call *call = syscall_call_of(event);
    const struct shape *shape = shape_of(self, call->name);
    pt_buffer *line = &self->line;
    line->length = 0;
    pt_put(line, pt_name_text(call->name));
    pt_put_char(line, '(');
    size_t first = line->length;
    put_arguments(self, event, shape);
    size_t length = line->length - first;
    pt_put_string(line, ") = ");
    const pt_name *error = put_result(self, call, shape);

    const pt_interval *span = &call->interval;
    const pt_task *task = event->task;
    pt_add_row(self->rows,
               PT_VALUES(PT_UINT(span->start),
                         !span->open || call->in_progress ? PT_UINT(span->duration) : PT_NONE,
                         PT_ID(task->pid), PT_ID(task->tid), PT_NAME(task->comm),
                         PT_TEXT(pt_buffer_text(line)), PT_NAME(call->name), PT_INT(call->number),
                         PT_TEXT(((pt_text){line->data + first, length})), PT_KNOWN(call->ret),
                         PT_NAME(error), PT_BOOL(call->failed), PT_BOOL(span->open),
                         PT_STACK(self->stacks ? pt_event_stack(self->run, event) : NULL)));
}

static void start(pt_run *run, void *state)
{
    struct trace *self = state;
    self->run = run;
    self->family = family_of(pt_input_of(run)->arch);
    self->stacks = pt_option_flag(run, "stacks");
    self->shapes = pt_map_new(1, sizeof(struct shape));
    self->rows = pt_table(
        run, "calls", .title = "System calls, in the order that they returned", .stream = true,
        .columns = PT_COLUMNS(
            {"time_ns", PT_UNIT_TIME, .width = 14}, {"duration_ns", PT_UNIT_NS, .width = 9},
            {"pid", .flags = PT_COLUMN_DATA_ONLY}, {"tid", .width = 7}, {"comm", .width = 15},
            {"call", .flags = PT_COLUMN_TEXT_ONLY}, {"syscall", .flags = PT_COLUMN_DATA_ONLY},
            {"number", .flags = PT_COLUMN_DATA_ONLY}, {"args", .flags = PT_COLUMN_DATA_ONLY},
            {"ret", .flags = PT_COLUMN_DATA_ONLY}, {"errno", .flags = PT_COLUMN_DATA_ONLY},
            {"failed", .flags = PT_COLUMN_DATA_ONLY}, {"open", .flags = PT_COLUMN_DATA_ONLY},
            {self->stacks ? "stack" : NULL}));
    pt_on(run, "syscall.call", on_call, self, .filter = choice_filter(run), .stack = self->stacks);
    user_texts_start(&self->texts, run);
}

static void release(void *state)
{
    struct trace *self = state;
    user_texts_release(&self->texts);
    pt_map_free(self->shapes);
    free(self->line.data);
}

PT_PLUGIN(.name = "syscall.trace", .summary = "One line for each system call, as strace shows it",
          .help = "Paths and written data are shown where the kernel records them.",
          .example = "ptrace syscall trace --failed -- make\n"
                     "ptrace syscall trace -p 1234 --call openat,read --min 1ms --stacks",
          .options = PT_OPTIONS(CHOICE_OPTIONS,
                                {"stacks", PT_OPTION_FLAG, "show the stack of each call"}),
          .state_size = sizeof(struct trace), .start = start, .release = release);
