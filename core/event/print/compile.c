/* Pairs the conversions of a print format's string with its arguments. */
#include "event/print/printer.h"

#include "event/format.h"
#include "event/print/binary.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_ARGUMENTS = 256 };

struct compiler {
    struct printer *printer;
    const char *at;
    const struct expression *arguments[MAX_ARGUMENTS];
    size_t count, used;
    uint8_t long_size;
};

static const struct expression *take_argument(struct compiler *compiler)
{
    return compiler->used < compiler->count ? compiler->arguments[compiler->used++] : NULL;
}

static bool take(struct compiler *compiler, char c)
{
    bool found = *compiler->at == c;
    compiler->at += found;
    return found;
}

static void read_flags(struct compiler *compiler, struct step *step)
{
    for (;;) {
        if (take(compiler, '-'))
            step->left = true;
        else if (take(compiler, '0'))
            step->zeros = true;
        else if (take(compiler, '#'))
            step->alternate = true;
        else if (*compiler->at == '+' || *compiler->at == ' ')
            step->sign = *compiler->at++;
        else
            return;
    }
}

/* A width or a precision: digits, or a star and an argument. */
static const struct expression *read_amount(struct compiler *compiler)
{
    if (take(compiler, '*')) {
        const struct expression *argument = take_argument(compiler);
        return argument && !argument->is_text ? argument : NULL;
    }
    struct expression *amount = arena_alloc(&compiler->printer->arena, sizeof *amount);
    while (isdigit((unsigned char)*compiler->at) && amount->value <= MAX_WIDTH)
        amount->value = amount->value * 10 + (uint64_t)(*compiler->at++ - '0');
    return amount->value <= MAX_WIDTH ? amount : NULL;
}

static uint8_t read_size(struct compiler *compiler)
{
    if (take(compiler, 'h'))
        return take(compiler, 'h') ? 1 : 2;
    if (take(compiler, 'l'))
        return take(compiler, 'l') ? 8 : compiler->long_size;
    if (take(compiler, 'z') || take(compiler, 'Z') || take(compiler, 't'))
        return compiler->long_size;
    return take(compiler, 'L') || take(compiler, 'j') ? 8 : 4;
}

static enum conversion integer_conversion(struct step *step, char letter)
{
    step->letters[0] = letter;
    step->type.is_signed = letter == 'd' || letter == 'i';
    bool plain = !step->precision && !step->left && !step->alternate && !step->sign &&
                 (!step->width || step->width->operation == OP_CONSTANT) &&
                 (!step->width || step->width->value <= MAX_WIDTH);
    if (!plain || letter == 'o' || letter == 'X')
        return CONVERT_INTEGER;
    return letter == 'x' ? CONVERT_HEX : CONVERT_DECIMAL;
}

static enum conversion string_conversion(struct step *step)
{
    const struct expression *argument = step->argument;
    if (argument->operation == OP_BYTES && !step->width && !step->precision)
        return CONVERT_CHARS;
    if (argument->input && !argument->other_inputs && argument->is_text)
        step->texts = pt_map_new(1, sizeof(pt_text));
    return CONVERT_STRING;
}

/* Like the kernel, takes all the letters and digits after %p as part of it. */
static enum conversion pointer_conversion(struct compiler *compiler, struct step *step)
{
    for (size_t i = 0; isalnum((unsigned char)*compiler->at); compiler->at++)
        if (i + 1 < sizeof step->letters)
            step->letters[i++] = *compiler->at;
    step->type.size = compiler->long_size;
    char letter = step->letters[0];
    if (letter && strchr(POINTEE_LETTERS, letter) && step->argument->operation == OP_BYTES)
        return CONVERT_POINTEE;
    if (step->argument->is_text)
        return CONVERT_NOTHING;
    return letter && strchr("sSfFB", letter) ? CONVERT_SYMBOL : CONVERT_POINTER;
}

static bool read_conversion(struct compiler *compiler, struct step *step)
{
    read_flags(compiler, step);
    if (*compiler->at == '*' || isdigit((unsigned char)*compiler->at)) {
        step->width = read_amount(compiler);
        if (!step->width)
            return false;
    }
    if (take(compiler, '.')) {
        step->precision = read_amount(compiler);
        if (!step->precision)
            return false;
    }
    step->type.size = read_size(compiler);
    step->argument = take_argument(compiler);
    char letter = *compiler->at++;
    if (!step->argument || !letter)
        return false;
    if (letter == 's')
        step->conversion = string_conversion(step);
    else if (letter == 'p')
        step->conversion = pointer_conversion(compiler, step);
    else if (letter == 'c' && !step->argument->is_text)
        step->conversion = CONVERT_CHARACTER;
    else if (strchr("diuxXo", letter) && !step->argument->is_text)
        step->conversion = integer_conversion(step, letter);
    return step->conversion != CONVERT_NOTHING;
}

/* Up to and with the percent sign of the next conversion. False at the end of the string. */
static bool read_literal(struct compiler *compiler, char **room, pt_text *literal)
{
    *literal = (pt_text){*room, 0};
    for (; *compiler->at; literal->length++) {
        if (take(compiler, '%') && *compiler->at != '%')
            return true;
        *(*room)++ = *compiler->at++;
    }
    return false;
}

static void drop_steps(struct printer *printer)
{
    while (printer->steps.count)
        pt_map_free(printer->steps.items[--printer->steps.count].texts);
}

static bool compile(struct printer *printer, const struct tracepoint *tracepoint)
{
    struct compiler compiler = {printer, .long_size = tracepoints_abi(tracepoint->set).long_size};
    pt_text line;
    if (!format_line(tracepoint->format, "print fmt:", &line))
        return false;
    /* It runs to the end of the file, which may be several lines on. */
    compiler.count = parse_expressions(line.data, tracepoint, &printer->arena, compiler.arguments,
                                       MAX_ARGUMENTS);
    const struct expression *string = take_argument(&compiler);
    if (!string || string->operation != OP_STRING)
        return false;
    compiler.at = string->text.data;
    char *room = arena_alloc(&printer->arena, string->text.length + LITERAL_BLOCK);
    for (;;) {
        struct step *step = PT_PUSH(printer->steps);
        if (!read_literal(&compiler, &room, &step->literal))
            return true;
        if (!read_conversion(&compiler, step))
            return false;
    }
}

struct printer *printer_of(struct tracepoint *tracepoint)
{
    if (!tracepoint->printer) {
        tracepoint->printer = pt_alloc(1, sizeof *tracepoint->printer);
        if (!compile(tracepoint->printer, tracepoint))
            drop_steps(tracepoint->printer);
    }
    return tracepoint->printer;
}

void printer_free(struct printer *printer)
{
    if (!printer)
        return;
    drop_steps(printer);
    free(printer->steps.items);
    arena_release(&printer->arena);
    free(printer);
}
