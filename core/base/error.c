#include "base/error.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

static bool status_shown;

void error_vset(struct error *error, enum status status, const char *format, va_list arguments)
{
    if (error->status != STATUS_OK)
        return;
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
}

void error_set(struct error *error, enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vset(error, status, format, arguments);
    va_end(arguments);
}

void error_prefix(struct error *error, const char *format, ...)
{
    pt_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    put_vformat(&text, format, arguments);
    va_end(arguments);
    pt_put_format(&text, ": %s", error->message);
    snprintf(error->message, sizeof error->message, "%s", pt_buffer_string(&text));
    free(text.data);
}

void show_status(const char *line)
{
    if (status_shown || *line)
        fprintf(stderr, "\r%s\033[K", line);
    status_shown = *line != '\0';
}

void print_message(const char *prefix, const char *message)
{
    pt_buffer text = {0};
    pt_put_string(&text, prefix);
    pt_text line;
    for (pt_text rest = pt_text_of(message); text_split(&rest, '\n', &line);) {
        pt_put_printable(&text, line);
        pt_put_char(&text, '\n');
    }
    show_status("");
    fputs(pt_buffer_string(&text), stderr);
    free(text.data);
}

void vwarning(const char *format, va_list arguments)
{
    pt_buffer text = {0};
    put_vformat(&text, format, arguments);
    print_message("ptrace: warning: ", pt_buffer_string(&text));
    free(text.data);
}

void warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarning(format, arguments);
    va_end(arguments);
}
