/*
 * trace_printk() packs each number at its own alignment, but at most 4, and strings unaligned.
 * Each conversion becomes a step of constants, which the usual printer then runs.
 */
#include "event/print/ftrace.h"

#include "event/print/printer.h"

#include <ctype.h>

struct unpacker {
    struct cursor format, arguments;
    size_t size; /* of all arguments */
    uint8_t long_size;
};

static bool take(struct cursor *format, char c)
{
    return format->left && *format->at == (uint8_t)c && cursor_take(format, 1);
}

static uint64_t take_number(struct unpacker *self, size_t size)
{
    cursor_take(&self->arguments, (self->arguments.left - self->size) % PT_MIN(size, 4));
    const uint8_t *at = cursor_take(&self->arguments, size);
    return at ? (uint64_t)pt_load_int(at, (uint32_t)size, false, self->arguments.swapped) : 0;
}

static void take_flags(struct cursor *format, struct step *step)
{
    while (format->left && *format->at && strchr("-0#+ ", *format->at)) {
        char flag = (char)cursor_u8(format);
        step->left |= flag == '-';
        step->zeros |= flag == '0';
        step->alternate |= flag == '#';
        if (flag == '+' || flag == ' ')
            step->sign = flag;
    }
}

static const struct expression *take_amount(struct unpacker *self, struct expression *amount)
{
    if (take(&self->format, '*'))
        amount->value = take_number(self, 4);
    else
        while (self->format.left && isdigit(*self->format.at))
            amount->value = amount->value * 10 + cursor_u8(&self->format) - '0';
    return amount;
}

static uint8_t take_size(struct unpacker *self)
{
    struct cursor *format = &self->format;
    if (take(format, 'h'))
        return take(format, 'h') ? 1 : 2;
    if (take(format, 'l'))
        return take(format, 'l') ? 8 : self->long_size;
    if (take(format, 'L'))
        return 8;
    return take(format, 'z') || take(format, 'Z') || take(format, 't') ? self->long_size : 4;
}

/* What a pointer points to is packed as the text that it prints. */
static enum conversion take_pointer(struct unpacker *self, struct step *step)
{
    char letter = 0;
    while (self->format.left && isalnum(*self->format.at)) {
        char next = (char)cursor_u8(&self->format);
        if (!letter)
            letter = next;
    }
    step->letters[0] = letter;
    step->type.size = self->long_size;
    if (!letter || strchr("xKe", letter))
        return CONVERT_POINTER;
    return strchr("sSfF", letter) ? CONVERT_SYMBOL : CONVERT_STRING;
}

static enum conversion take_conversion(struct unpacker *self, struct step *step)
{
    step->type.size = take_size(self);
    char letter = step->letters[0] = (char)cursor_u8(&self->format);
    step->type.is_signed = letter == 'd' || letter == 'i';
    if (letter == 'p')
        return take_pointer(self, step);
    if (letter == 'c') {
        step->type.size = 1;
        return CONVERT_CHARACTER;
    }
    if (letter == 's')
        return CONVERT_STRING;
    return letter && strchr("diuxXo", letter) ? CONVERT_INTEGER : CONVERT_NOTHING;
}

static void put_conversion(pt_buffer *out, struct unpacker *self, const struct print_namer *namer)
{
    struct expression width = {OP_CONSTANT}, precision = {OP_CONSTANT}, argument = {OP_CONSTANT};
    struct step steps[2] = {{.argument = &argument}};
    take_flags(&self->format, steps);
    steps->width = take_amount(self, &width);
    steps->precision = take(&self->format, '.') ? take_amount(self, &precision) : NULL;
    steps->conversion = take_conversion(self, steps);
    if (steps->conversion == CONVERT_STRING)
        argument = (struct expression){OP_STRING, .is_text = true,
                                       .text = cursor_string(&self->arguments)};
    else
        argument.value = take_number(self, steps->type.size);
    if (steps->conversion == CONVERT_NOTHING) /* nothing tells where later arguments lie */
        self->arguments = (struct cursor){.overrun = true};
    if (self->arguments.overrun)
        pt_put_char(out, '?');
    else
        printer_run(out, &(struct printer){.steps = {steps, 2}}, &(struct scope){0}, namer);
}

void put_packed_printf(pt_buffer *out, pt_text format, pt_text arguments, struct kernel_abi abi,
                       const struct print_namer *namer)
{
    bool swapped = abi.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    struct unpacker self = {{(const uint8_t *)format.data, format.length},
                            {(const uint8_t *)arguments.data, arguments.length, swapped},
                            arguments.length,
                            abi.long_size};
    while (self.format.left) {
        char c = (char)cursor_u8(&self.format);
        if (c == '%' && arguments.data && !take(&self.format, '%'))
            put_conversion(out, &self, namer);
        else if (c == '\\' && take(&self.format, 'n'))
            pt_put_char(out, '\n');
        else if (c == '\\' && take(&self.format, 't'))
            pt_put_char(out, '\t');
        else if (c == '\\' && take(&self.format, '"'))
            pt_put_char(out, '"');
        else
            pt_put_char(out, c);
    }
}
