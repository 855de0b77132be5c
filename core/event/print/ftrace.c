#include "event/print/ftrace.h"

#include "base/text.h"
#include "event/catalog.h"
#include "event/print/binary.h"
#include "event/print/printer.h"

enum { MAX_INDENT = 64 };

struct printing {
    pt_buffer *out;
    const pt_event *event;
    const struct tracepoints *set;
    const struct print_namer *namer;
};

/* Zero if there is no such number. */
static uint64_t number(const struct printing *self, const char *name)
{
    const pt_field *field = pt_find_field(self->event->type, name);
    bool is_number = field && (field->kind == PT_FIELD_INT || field->kind == PT_FIELD_ADDRESS);
    return is_number ? pt_uint(self->event, field) : 0;
}

static pt_text bytes(const struct printing *self, const char *name)
{
    const pt_field *field = pt_find_field(self->event->type, name);
    bool is_bytes = field && (field->kind == PT_FIELD_CHARS || field->kind == PT_FIELD_ARRAY);
    return is_bytes ? pt_bytes(self->event, field) : pt_text_of("");
}

static void put_function(const struct printing *self, const char *field, const char *after)
{
    put_kernel_symbol(self->out, number(self, field), false, self->namer);
    pt_put_string(self->out, after);
}

static void put_call(const struct printing *self)
{
    put_function(self, "ip", " <-- ");
    put_function(self, "parent_ip", "");
}

static void indent(const struct printing *self)
{
    pt_put_repeated(self->out, ' ', 2 * PT_MIN(number(self, "depth"), MAX_INDENT));
}

static void put_entry(const struct printing *self)
{
    indent(self);
    put_function(self, "func", "() {");
}

static void put_exit(const struct printing *self)
{
    indent(self);
    pt_put_string(self->out, "} ");
    put_function(self, "func", "");
    if (number(self, "rettime")) {
        pt_put_string(self->out, " duration=");
        pt_put_uint(self->out, number(self, "rettime") - number(self, "calltime"));
    }
}

static void put_print(const struct printing *self)
{
    put_function(self, "ip", ": ");
    pt_text text = bytes(self, "buf");
    pt_put(self->out, text.length ? text_until_nul(text.data, text.length) : text);
}

static void put_message(const struct printing *self)
{
    put_function(self, "ip", ": ");
    bool has_arguments = pt_find_field(self->event->type, "fmt");
    uint64_t address = number(self, has_arguments ? "fmt" : "str");
    const pt_text *format = tracepoints_string(self->set, address);
    if (format)
        put_packed_printf(self->out, *format, has_arguments ? bytes(self, "buf") : (pt_text){0},
                          tracepoints_abi(self->set), self->namer);
    else
        put_prefixed_hex(self->out, address);
}

/* The frames are shown with the event that they belong to. */
static void put_stack_mark(const struct printing *self)
{
    pt_put_string(self->out, "<stack trace>");
}

bool put_ftrace_event(pt_buffer *out, const pt_event *event, const struct tracepoint *tracepoint,
                      const struct print_namer *namer)
{
    static const struct {
        const char *name;
        void (*put)(const struct printing *self);
    } printers[] = {
        {"function", put_call},           {"funcgraph_entry", put_entry},
        {"funcgraph_exit", put_exit},     {"print", put_print},
        {"bprint", put_message},          {"bputs", put_message},
        {"kernel_stack", put_stack_mark}, {"user_stack", put_stack_mark},
    };
    for (size_t i = 0; i < PT_COUNT(printers); i++) {
        if (strcmp(tracepoint->name + strlen("ftrace:"), printers[i].name) != 0)
            continue;
        size_t start = out->length;
        printers[i].put(&(struct printing){out, event, tracepoint->set, namer});
        while (out->length > start && out->data[out->length - 1] == '\n')
            out->length--;
        return true;
    }
    return false;
}
