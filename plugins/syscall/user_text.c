/* Keeps the strings of each task's last entry, until its call is published. */
#include "user_text.h"

#include "choice.h"
#include "kinds.h"

#include <stdlib.h>

#define NAMED_ENTER "syscalls:sys_enter_"

enum { MAX_DATA_SHOWN = 32 };

/* Each tracepoint takes the kernel tens of milliseconds to close, so a live run opens few. */
static const char *const usual_calls[] = {"openat", "open",  "execve",   "newfstatat", "statx",
                                          "access", "chdir", "readlink", "unlinkat",   "write"};

struct text_reader {
    struct user_texts *texts;
    const pt_field *number;
    const pt_field *args[SYSCALL_ARGS], *strings[SYSCALL_ARGS];
    const pt_field *length; /* set if the bytes are data of this length, rather than a string */
};

static void put_escaped(pt_buffer *out, unsigned char byte)
{
    static const char specials[] = "\n\t\r\"\\", letters[] = "ntr\"\\";
    const char *special = byte ? strchr(specials, byte) : NULL;
    if (special) {
        pt_put_char(out, '\\');
        pt_put_char(out, letters[special - specials]);
    } else if (byte < ' ' || byte > '~') {
        pt_put_string(out, "\\x");
        pt_put_hex(out, byte, 2, '0');
    } else {
        pt_put_char(out, (char)byte);
    }
}

/* False if the kernel copied nothing, which is also what it does when it cannot read the memory. */
static bool put_quoted(pt_buffer *out, const struct text_reader *reader, const pt_event *event,
                       const pt_field *field)
{
    pt_text text = reader->length ? pt_bytes(event, field) : pt_string(event, field);
    uint64_t whole = reader->length ? pt_uint(event, reader->length) : text.length;
    size_t shown = reader->length ? PT_MIN(PT_MIN(text.length, whole), MAX_DATA_SHOWN) : whole;
    if (!shown)
        return false;
    pt_put_char(out, '"');
    for (size_t i = 0; i < shown; i++)
        put_escaped(out, (unsigned char)text.data[i]);
    pt_put_string(out, shown < whole ? "\"..." : "\"");
    return true;
}

static void on_entry(void *state, const pt_event *event)
{
    const struct text_reader *reader = state;
    struct user_text *text = pt_map_insert(reader->texts->by_task, &event->task->serial, NULL);
    text->number = pt_int(event, reader->number);
    text->time = event->time;
    text->quoted.length = text->present = 0;
    for (size_t i = 0; i < SYSCALL_ARGS; i++) {
        if (reader->strings[i] && put_quoted(&text->quoted, reader, event, reader->strings[i])) {
            text->addresses[i] = pt_int(event, reader->args[i]);
            text->present |= (uint8_t)(1U << i);
        }
        text->ends[i] = text->quoted.length;
    }
}

/* The copy of the argument `filename` is the field `__filename_val`. */
static const pt_field *copy_of(const pt_type *type, const pt_field *arg)
{
    pt_buffer name = {0};
    pt_put_format(&name, "__%s_val", arg->name);
    const pt_field *copy = pt_find_field(type, pt_buffer_string(&name));
    free(name.data);
    return copy && copy->kind == PT_FIELD_CHARS && arg->kind <= PT_FIELD_BOOL ? copy : NULL;
}

static void *bind_entry(pt_run *run, void *state, const pt_type *type)
{
    (void)run;
    struct text_reader reader = {state, pt_find_field(type, "__syscall_nr")};
    if (!reader.number)
        return NULL;
    bool has_strings = false;
    const pt_field *end = type->fields + type->field_count;
    for (size_t i = 0; i < SYSCALL_ARGS && reader.number + 1 + i < end; i++) {
        const pt_field *arg = reader.args[i] = reader.number + 1 + i;
        if (!(reader.strings[i] = copy_of(type, arg)))
            continue;
        has_strings = true;
        if (strcmp(arg->name, "buf") == 0 || strcmp(arg->name, "u_msg_ptr") == 0)
            reader.length = arg + 1 < end && arg[1].kind == PT_FIELD_INT ? arg + 1 : NULL;
    }
    if (!has_strings || reader.number->kind != PT_FIELD_INT)
        return NULL;
    struct text_reader *kept = *PT_PUSH(reader.texts->readers) = pt_alloc(1, sizeof *kept);
    *kept = reader;
    return kept;
}

static void on_task_end(void *state, pt_task *task)
{
    struct user_texts *self = state;
    struct user_text text;
    if (pt_map_remove(self->by_task, &task->serial, &text))
        free(text.quoted.data);
}

static void follow(struct user_texts *self, const char *call)
{
    pt_buffer pattern = {0};
    pt_put_format(&pattern, NAMED_ENTER "%s", call);
    if (pt_find_type(self->run, pt_buffer_string(&pattern)))
        pt_on(self->run, pt_buffer_string(&pattern), on_entry, self, bind_entry, .all = true);
    free(pattern.data);
}

static void follow_chosen(struct user_texts *self)
{
    for (int64_t number = 0; number < USUAL_NUMBERS; number++) {
        const pt_name *name = pt_syscall_name(self->run, number, false);
        if (name && choice_has_call(self->run, name->data))
            follow(self, name->data);
    }
}

void user_texts_start(struct user_texts *self, pt_run *run)
{
    self->run = run;
    self->by_task = pt_map_new(1, sizeof(struct user_text));
    pt_on_task_end(run, on_task_end, self);
    if (!pt_input_of(run)->live)
        follow(self, "*");
    else if (pt_option_text(run, "call"))
        follow_chosen(self);
    else
        for (size_t i = 0; i < PT_COUNT(usual_calls); i++)
            follow(self, usual_calls[i]);
}

void user_texts_release(struct user_texts *self)
{
    for (size_t i = 0; i < pt_map_count(self->by_task); i++)
        free(((struct user_text *)pt_map_value_at(self->by_task, i))->quoted.data);
    for (size_t i = 0; i < self->readers.count; i++)
        free(self->readers.items[i]);
    free(self->readers.items);
    pt_map_free(self->by_task);
}

const struct user_text *user_text_of(const struct user_texts *self, const pt_event *event)
{
    const struct user_text *text =
        self->readers.count ? pt_map_find(self->by_task, &event->task->serial) : NULL;
    return text && text->number == syscall_call_of(event)->number &&
                   !pt_lost_since(self->run, text->time, PT_ANY_CPU)
               ? text
               : NULL;
}

bool put_user_text(pt_buffer *out, const struct user_text *text, const struct syscall_call *call,
                   size_t index)
{
    if (!text || !(text->present >> index & 1) || text->addresses[index] != call->args[index])
        return false;
    size_t start = index ? text->ends[index - 1] : 0;
    pt_put(out, (pt_text){text->quoted.data + start, text->ends[index] - start});
    return true;
}
