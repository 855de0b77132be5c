/* Demangling by libiberty, with limits of our own on a name's length before and after. */
#include "symbols/elf/demangle.h"

#include <stdlib.h>

#ifdef HAVE_LIBIBERTY

#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    MAX_MANGLED_CXX = 16 << 10, /* the demangler takes stack in proportion */
    MAX_DEMANGLED = 1 << 20,    /* back references let a short name grow exponentially */
};

struct writer {
    pt_buffer *out;
    jmp_buf too_long;
};

static void write_piece(const char *piece, size_t length, void *state)
{
    struct writer *writer = state;
    if (writer->out->length + length > MAX_DEMANGLED)
        longjmp(writer->too_long, 1);
    pt_put(writer->out, (pt_text){piece, length});
}

/* Rust goes first, as its legacy names are also valid C++ ones. */
static bool put_demangled(pt_buffer *out, const char *mangled, bool parameters)
{
    struct writer writer = {.out = out};
    if (setjmp(writer.too_long))
        return false;
    if (rust_demangle_callback(mangled, DMGL_NO_OPTS, write_piece, &writer))
        return true;
    out->length = 0;
    return strlen(mangled) <= MAX_MANGLED_CXX &&
           cplus_demangle_v3_callback(
               mangled, DMGL_NO_RECURSE_LIMIT | (parameters ? DMGL_PARAMS | DMGL_ANSI : 0),
               write_piece, &writer);
}

#else

#include "base/error.h"

#include <pthread.h>

static void explain(void)
{
    warning("C++ and Rust names stay mangled: install libiberty-dev, and build ptrace again");
}

static bool put_demangled(pt_buffer *out, const char *mangled, bool parameters)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)out, (void)parameters;
    if (mangled[0] == '_' && (mangled[1] == 'Z' || mangled[1] == 'R'))
        pthread_once(&once, explain);
    return false;
}

#endif

const pt_name *shown_name(const char *symbol, const char *suffix)
{
    pt_buffer bare = {0}, shown = {0};
    const char *version = strchrnul(symbol, '@');
    pt_put(&bare, (pt_text){symbol, (size_t)(version - symbol)});
    if (symbol[0] != '_' || !put_demangled(&shown, pt_buffer_string(&bare), false)) {
        shown.length = 0;
        pt_put(&shown, pt_buffer_text(&bare));
    }
    pt_put_string(&shown, version);
    pt_put_string(&shown, suffix);
    const pt_name *name = pt_intern(pt_buffer_text(&shown));
    free(bare.data);
    free(shown.data);
    return name;
}

const pt_name *name_with_parameters(const char *symbol)
{
    pt_buffer text = {0};
    const pt_name *name =
        put_demangled(&text, symbol, true) ? pt_intern(pt_buffer_text(&text)) : NULL;
    free(text.data);
    return name;
}
