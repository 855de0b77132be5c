/* A table of symbols by address, whatever file they came from. */
#ifndef SYMBOLS_TABLE_H
#define SYMBOLS_TABLE_H

#include <ptrace/text.h>

enum binding { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL };

struct symbol {
    uint64_t start;
    const char *name; /* as in its file, which must outlive the table */
    uint32_t size;
    uint16_t module; /* in a kernel's table; zero for the kernel proper */
    uint8_t binding;
    bool open_ended; /* it ends at the next symbol, and `size` is only a bound */
    bool label;      /* a mere place, which names nothing inside a symbol that has a size */
    bool code;       /* kallsyms lists it as text */
    bool stub;       /* a PLT entry that leads to `name` */
};

/* A zeroed table is empty. Add symbols, then sort it, and then look them up. */
struct table {
    PT_ARRAY(struct symbol) symbols;
    pt_map *chosen; /* the last of some aliases -> the one to show */
};

struct match {
    const struct symbol *symbol; /* NULL when none covers the address */
    const pt_name *name;         /* as it is shown */
};

void table_add(struct table *table, struct symbol symbol);
void table_sort(struct table *table);
struct match table_find(struct table *table, uint64_t address);
/* The address of the first symbol of that name, or zero. It searches the whole table. */
uint64_t table_address_of(const struct table *table, const char *name);
void table_release(struct table *table);

#endif
