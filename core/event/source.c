#include "event/source.h"

#include <stdlib.h>

void source_add_fact(struct source *source, const char *name, pt_text value)
{
    *PT_PUSH(source->input.facts) = (pt_fact){pt_name_of(name), pt_intern(value)};
}

const char *source_fact(const struct source *source, const char *name)
{
    for (size_t i = 0; i < source->input.facts.count; i++)
        if (strcmp(source->input.facts.items[i].name->data, name) == 0)
            return source->input.facts.items[i].value->data;
    return NULL;
}

void source_release(struct source *source)
{
    free(source->stored_symbols.data);
    free(source->input.facts.items);
    free(source->input.binaries.items);
    catalog_release(&source->catalog);
}
