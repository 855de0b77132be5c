/* cmocka, included last: two of its names are also those of base/error.h. */
#ifndef UNIT_UNIT_H
#define UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#undef fail
#define print_message cmocka_print_message
#include <cmocka.h>
#undef print_message

#endif
