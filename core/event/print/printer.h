/* A print format, compiled to one step for each conversion. */
#ifndef EVENT_PRINT_PRINTER_H
#define EVENT_PRINT_PRINTER_H

#include "event/print.h"
#include "event/print/expression.h"

enum conversion {
    CONVERT_NOTHING,
    CONVERT_DECIMAL, /* this and the next are the usual cases of CONVERT_INTEGER, made quick */
    CONVERT_HEX,
    CONVERT_INTEGER,
    CONVERT_CHARACTER,
    CONVERT_CHARS, /* a plain %s of a field */
    CONVERT_STRING,
    CONVERT_POINTER,
    CONVERT_SYMBOL,
    CONVERT_POINTEE,
};

enum {
    LITERAL_BLOCK = 16, /* literals are copied in blocks, and so have this much room after them */
    MAX_WIDTH = 1 << 12,
};

struct step {
    pt_text literal; /* comes before the conversion */
    enum conversion conversion;
    const struct expression *argument;
    const struct expression *width, *precision; /* NULL when not given */
    struct integer_type type;
    char letters[8]; /* "x"; for %p, those that follow it */
    bool left, zeros, alternate;
    char sign;     /* before a number that is not negative */
    pt_map *texts; /* a %s of one number: from its values to their pt_text */
};

struct printer {
    struct arena arena;
    PT_ARRAY(struct step) steps; /* none if the format cannot be used */
};

/* The tracepoint's printer, which is compiled on the first call. */
struct printer *printer_of(struct tracepoint *tracepoint);
void printer_free(struct printer *printer);

void printer_run(pt_buffer *out, struct printer *printer, const struct scope *scope,
                 const struct print_namer *namer);

/* "function+0x1f", or the address in hex. */
void put_kernel_symbol(pt_buffer *out, uint64_t address, bool with_offset,
                       const struct print_namer *namer);

#endif
