/* The text of a probe: its place, and the arguments that it fetches. */
#include "live/probes/probe.h"

#include "base/intern.h"
#include "base/text.h"

#include <ctype.h>
#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MAX_ARGUMENT = 32 };
static const char SEPARATORS[] = ", \t\n\v\f\r";

/* Where integer arguments are on entry. Those past the registers are words on the stack. */
static const struct convention {
    uint16_t machine;
    unsigned register_count, first_word;
    const char *registers[8];
} CONVENTIONS[] = {
    {EM_X86_64, 6, 1, {"%di", "%si", "%dx", "%cx", "%r8", "%r9"}},
    {EM_AARCH64, 8, 0, {"%x0", "%x1", "%x2", "%x3", "%x4", "%x5", "%x6", "%x7"}},
    {EM_RISCV, 8, 0, {"%a0", "%a1", "%a2", "%a3", "%a4", "%a5", "%a6", "%a7"}},
};

bool parse_probe_point(const char *text, struct probe *probe, struct error *error)
{
    size_t length = strcspn(text, " (");
    const char *point = pt_intern((pt_text){text, length})->data, *plus = strchr(point, '+');
    pt_text arguments = text_trim(pt_text_of(text + length));
    if (arguments.length && *arguments.data == '(') {
        if (arguments.data[arguments.length - 1] != ')')
            return fail_usage(error, "its arguments lack their closing )");
        arguments = (pt_text){arguments.data + 1, arguments.length - 2};
    }
    probe->arguments = pt_intern(arguments)->data;
    probe->function = pt_intern((pt_text){point, strcspn(point, "+")})->data;
    if (!*probe->function || strpbrk(point, SEPARATORS) || strchr(point, '#'))
        return fail_usage(error, "it names no function");
    if (plus && !parse_uint(plus + 1, &probe->offset))
        return fail_usage(error, "'%s' is no offset", plus + 1);
    return !probe->offset || !probe->on_return ||
           fail_usage(error, "a return probe takes a function without an offset");
}

bool parse_probe(const char *text, struct probe *probe, struct error *error)
{
    *probe = (struct probe){.in_kernel = *text == 'k', .on_return = text[1] == 'r'};
    const char *point = strchr(text, ':') + 1;
    if (!probe->in_kernel) {
        const char *colon = memrchr(point, ':', strcspn(point, " ("));
        if (!colon || colon == point)
            return fail_usage(error, "it needs a file and a function, like uprobe:libc:malloc");
        probe->file = pt_intern((pt_text){point, (size_t)(colon - point)})->data;
        if (strstr(point, "::"))
            return fail_usage(error, "a C++ function goes by its mangled name, or a glob over it");
        point = colon + 1;
    }
    return parse_probe_point(point, probe, error);
}

const char *probe_name(const struct probe *probe, const char *function)
{
    return intern_format("%c%sprobe:%s%s%s%s", probe->in_kernel ? 'k' : 'u',
                         probe->on_return ? "ret" : "", probe->file ? probe->file : "",
                         probe->file ? ":" : "", function,
                         probe->offset ? intern_format("+%" PRIu64, probe->offset) : "");
}

static const char *argument_place(const struct probe *probe, uint16_t machine, uint64_t number,
                                  struct error *error)
{
    if (!number || number > MAX_ARGUMENT)
        error_set(error, STATUS_USAGE, "arguments go from arg1 to arg%d", MAX_ARGUMENT);
    else if (probe->offset || (probe->on_return && !probe->in_kernel))
        error_set(error, STATUS_USAGE, "arg%" PRIu64 " is known only at a function's entry",
                  number);
    if (error->status != STATUS_OK)
        return NULL;
    if (probe->in_kernel)
        return intern_format("$arg%" PRIu64, number);
    for (const struct convention *c = CONVENTIONS; c < CONVENTIONS + PT_COUNT(CONVENTIONS); c++)
        if (c->machine == machine)
            return number <= c->register_count
                       ? c->registers[number - 1]
                       : intern_format("$stack%" PRIu64,
                                       number - c->register_count - 1 + c->first_word);
    error_set(error, STATUS_USAGE,
              "ptrace does not know where this architecture passes arguments; name a register");
    return NULL;
}

/* Translates "[NAME=]VALUE[:TYPE]". Only the innermost part of +8(+0(arg1)) can be ours. */
static bool put_argument(pt_buffer *out, const char *text, const struct probe *probe,
                         uint16_t machine, struct error *error)
{
    const char *equals = strchr(text, '='), *value = equals ? equals + 1 : text;
    const char *inner = strrchr(value, '(') ? strrchr(value, '(') + 1 : value;
    const char *word = pt_intern((pt_text){inner, strcspn(inner, "):")})->data;
    const char *after = inner + strlen(word), *place = "$retval";
    uint64_t number;
    if (starts_with(word, "arg") && parse_uint(word + strlen("arg"), &number)) {
        if (!(place = argument_place(probe, machine, number, error)))
            return false;
    } else if (!list_contains("retval|$retval", '|', word)) {
        pt_put_format(out, " %s", text);
        return true;
    } else if (!probe->on_return) {
        return fail_usage(error, "retval needs a return probe");
    } else {
        word = "ret";
    }
    /* A register holds a string's or an array's address, where the kernel wants its memory. */
    if (inner == value && (strstr(after, "string") || strchr(after, '[')))
        place = intern_format("+0(%s)", place);
    pt_put_format(out, " %s=%.*s%s%s",
                  equals ? pt_intern((pt_text){text, (size_t)(equals - text)})->data : word,
                  (int)(inner - value), value, place, after);
    return true;
}

const char *translate_arguments(const struct probe *probe, uint16_t machine, struct error *error)
{
    pt_buffer out = {0};
    bool sound = true;
    for (const char *at = probe->arguments; sound && *(at += strspn(at, SEPARATORS));) {
        const pt_name *argument = pt_intern((pt_text){at, strcspn(at, SEPARATORS)});
        sound = put_argument(&out, argument->data, probe, machine, error);
        at += argument->length;
    }
    if (probe->on_return && !strstr(pt_buffer_string(&out), " ret="))
        pt_put_string(&out, " ret=$retval");
    const char *arguments = sound ? pt_intern(pt_buffer_text(&out))->data : NULL;
    free(out.data);
    return arguments;
}
