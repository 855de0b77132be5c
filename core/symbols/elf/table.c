/* Loading only sorts. Aliases are weighed, and names demangled, for the symbols that are hit. */
#include "symbols/elf/table.h"

#include "base/search.h"
#include "symbols/elf/demangle.h"

#include <stdlib.h>

/* How many symbols may lie within another, before an address, without hiding the outer one. */
enum { MAX_NESTED = 32 };

void table_add(struct table *table, struct symbol symbol)
{
    *PT_PUSH(table->symbols) = symbol;
}

/* A radix sort, which keeps aliases in the order in which they were added. */
static void sort_by_address(struct symbol *symbols, size_t count)
{
    enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= symbols[i].start ^ symbols[0].start;
    struct symbol *spare = pt_alloc(count, sizeof *spare), *from = symbols, *to = spare;
    while (varying) {
        int shift = __builtin_ctzll(varying);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        size_t places[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            places[(from[i].start >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[places[(from[i].start >> shift) % DIGITS]++] = from[i];
        to = from;
        from = from == symbols ? spare : symbols;
    }
    if (from != symbols)
        memcpy(symbols, from, count * sizeof *symbols);
    free(spare);
}

/* All of kallsyms but its modules is in order already, so only the tail that is not gets sorted. */
void table_sort(struct table *table)
{
    struct symbol *symbols = table->symbols.items;
    size_t count = table->symbols.count, ordered = 1;
    while (ordered < count && symbols[ordered - 1].start <= symbols[ordered].start)
        ordered++;
    if (ordered >= count)
        return;
    uint64_t lowest = UINT64_MAX;
    for (size_t i = ordered; i < count; i++)
        lowest = PT_MIN(lowest, symbols[i].start);
    size_t placed = COUNT_UP_TO(symbols, ordered, start, lowest);
    sort_by_address(symbols + placed, count - placed);
}

/* The choice that perf makes, so that a function has the same name in both. */
static bool is_better(struct match a, struct match b)
{
    if (a.symbol->binding != b.symbol->binding)
        return a.symbol->binding > b.symbol->binding;
    size_t a_underscores = strspn(a.name->data, "_"), b_underscores = strspn(b.name->data, "_");
    if (a_underscores != b_underscores)
        return a_underscores < b_underscores;
    return a.name->length >= b.name->length;
}

/* An open-ended symbol that an alias follows ends where it starts, and is no candidate. */
static struct match choose_alias(const struct symbol *symbols, size_t last)
{
    struct match best = {0};
    for (size_t i = last + 1; i-- > 0 && symbols[i].start == symbols[last].start;) {
        const struct symbol *symbol = &symbols[i];
        if (symbol->open_ended && i != last)
            continue;
        struct match alias = {symbol, shown_name(symbol->name, symbol->stub ? "@plt" : "")};
        if (!best.symbol || is_better(alias, best))
            best = alias;
    }
    return best;
}

static struct match chosen_alias(struct table *table, size_t last)
{
    if (!table->chosen)
        table->chosen = pt_map_new(1, sizeof(struct match));
    struct match *match = pt_map_insert(table->chosen, PT_WORDS(last), NULL);
    if (!match->symbol)
        *match = choose_alias(table->symbols.items, last);
    return *match;
}

struct match table_find(struct table *table, uint64_t address)
{
    const struct symbol *symbols = table->symbols.items;
    size_t before = COUNT_UP_TO(symbols, table->symbols.count, start, address);
    const struct symbol *found = NULL;
    for (size_t skipped = 0; skipped < PT_MIN(before, MAX_NESTED) && (!found || found->label);
         skipped++) {
        const struct symbol *symbol = &symbols[before - 1 - skipped];
        if (address - symbol->start < symbol->size && !(symbol->open_ended && skipped))
            found = symbol;
    }
    return found ? chosen_alias(table, COUNT_UP_TO(symbols, before, start, found->start) - 1)
                 : (struct match){0};
}

uint64_t table_address_of(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->symbols.count; i++) {
        const struct symbol *symbol = &table->symbols.items[i];
        if (symbol->name[0] == name[0] && !symbol->module && strcmp(symbol->name, name) == 0)
            return symbol->start;
    }
    return 0;
}

void table_release(struct table *table)
{
    free(table->symbols.items);
    pt_map_free(table->chosen);
    *table = (struct table){0};
}
