/* Errors travel up as values, and only the command line prints them. Warnings go out at once. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <ptrace/base.h>

#include <stdarg.h>

/* These are also the exit statuses. */
enum status { STATUS_OK, STATUS_FAILED, STATUS_USAGE, STATUS_DAMAGED };

/* A zeroed error is no error. The first failure is kept, as later ones follow from it. */
struct error {
    enum status status;
    char message[4096];
};

void error_vset(struct error *error, enum status status, const char *format, va_list arguments)
    PT_PRINTF(3, 0);
void error_set(struct error *error, enum status status, const char *format, ...) PT_PRINTF(3, 4);
/* Puts "<context>: " before the message. */
void error_prefix(struct error *error, const char *format, ...) PT_PRINTF(2, 3);

static inline bool error_result(void)
{
    return false;
}

/* Each is false, for `return fail(error, ...)`. */
#define fail(error, ...) (error_set(error, STATUS_FAILED, __VA_ARGS__), error_result())
#define fail_usage(error, ...) (error_set(error, STATUS_USAGE, __VA_ARGS__), error_result())
#define fail_damaged(error, ...) (error_set(error, STATUS_DAMAGED, __VA_ARGS__), error_result())

/* Write to standard error, with all but line breaks made printable. */
void print_message(const char *prefix, const char *message);
void warning(const char *format, ...) PT_PRINTF(1, 2);
void vwarning(const char *format, va_list arguments) PT_PRINTF(1, 0);

/* A line on standard error that the next one, or any message, replaces. "" removes it. */
void show_status(const char *line);

#endif
