#include "event/catalog.h"

#include "base/text.h"

#include <fnmatch.h>
#include <stdlib.h>

static const char MODIFIERS[] = "ukhIGHpPSDWebR";

/* "cpu_core/cycles:p/u" and "cycles:ppp" are both "cycles". */
static const char *base_name_of(const char *name)
{
    const char *open = strchr(name, '/');
    const char *close = open ? strchr(open + 1, '/') : NULL;
    pt_text base = pt_text_of(name);
    if (close && starts_with(name, "cpu_") && close > open + 1)
        base = (pt_text){open + 1, strcspn(open + 1, ",/")};
    else if (close && !starts_with(name, "cpu/"))
        base.length = (size_t)(open - name);
    const char *colon = memrchr(base.data, ':', base.length);
    if (colon && colon + 1 + strspn(colon + 1, MODIFIERS) == base.data + base.length)
        base.length = (size_t)(colon - base.data);
    return pt_intern(base)->data;
}

struct event_type *catalog_find(const struct catalog *catalog, const char *name)
{
    struct event_type **entry =
        catalog->by_name ? pt_map_find(catalog->by_name, PT_WORDS((uintptr_t)pt_name_of(name)))
                         : NULL;
    return entry ? *entry : NULL;
}

struct event_type *catalog_add(struct catalog *catalog, const char *name, pt_type_kind kind,
                               struct error *error)
{
    struct event_type *type = catalog_find(catalog, name);
    if (type)
        return type;
    if (catalog->types.count == MAX_EVENT_TYPES) {
        error_set(error, STATUS_FAILED, "it has more than %d event types, which is the limit",
                  MAX_EVENT_TYPES);
        return NULL;
    }
    const pt_name *interned = pt_name_of(name);
    type = pt_alloc(1, sizeof *type);
    type->public = (pt_type){
        .name = interned->data,
        .base_name = kind == PT_TYPE_COUNTER ? base_name_of(name) : interned->data,
        .kind = kind,
        .index = catalog->types.count,
    };
    *PT_PUSH(catalog->types) = type;
    if (!catalog->by_name)
        catalog->by_name = pt_map_new(1, sizeof type);
    *(struct event_type **)pt_map_insert(catalog->by_name, PT_WORDS((uintptr_t)interned), NULL) =
        type;
    return type;
}

void catalog_add_alias(struct catalog *catalog, const struct event_type *type, const char *pattern)
{
    if (!catalog->aliases)
        catalog->aliases = pt_map_new(2, 0);
    pt_map_insert(catalog->aliases, PT_WORDS((uintptr_t)type, (uintptr_t)pt_name_of(pattern)),
                  NULL);
}

bool catalog_has_alias(const struct catalog *catalog, const struct event_type *type,
                       const char *pattern)
{
    return catalog->aliases &&
           pt_map_find(catalog->aliases, PT_WORDS((uintptr_t)type, (uintptr_t)pt_name_of(pattern)));
}

void catalog_release(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->types.count; i++)
        free(catalog->types.items[i]);
    free(catalog->types.items);
    pt_map_free(catalog->by_name);
    pt_map_free(catalog->aliases);
}

const pt_field *find_int_field(const pt_type *type, const char *name)
{
    const pt_field *field = pt_find_field(type, name);
    return field && field->kind == PT_FIELD_INT ? field : NULL;
}

bool event_type_set_format(struct event_type *type, struct tracepoint *tracepoint,
                           struct error *error)
{
    if (!tracepoint_load(tracepoint, error))
        return false;
    type->tracepoint = tracepoint;
    type->public.fields = tracepoint->fields;
    type->public.field_count = tracepoint->field_count;
    type->min_payload = tracepoint->min_size;
    type->common_pid = find_int_field(&type->public, "common_pid");
    type->common_flags = find_int_field(&type->public, "common_flags");
    return true;
}

bool are_event_modifiers(const char *text)
{
    return !text[strspn(text, MODIFIERS)];
}

bool is_probe_name(const char *name)
{
    return starts_with(name, "uprobe:") || starts_with(name, "uretprobe:") ||
           starts_with(name, "kprobe:") || starts_with(name, "kretprobe:");
}

bool event_type_matches(const pt_type *type, const char *glob)
{
    if (is_probe_name(glob))
        glob = pt_intern((pt_text){glob, strcspn(glob, " (")})->data; /* without its arguments */
    return strcmp(glob, type->name) == 0 || fnmatch(glob, type->name, 0) == 0 ||
           fnmatch(glob, type->base_name, 0) == 0;
}

/* Where the terms of "pmu/terms/" end, if that is what starts the text; else its start. */
static size_t skip_pmu_terms(pt_text text)
{
    const char *start = pt_intern(text_trim((pt_text){text.data, PT_MIN(text.length, 16)}))->data;
    if (is_probe_name(start) || starts_with(start, "mem:")) /* whose slashes enclose nothing */
        return 0;
    size_t open = 0;
    while (open < text.length && !strchr("/,{", text.data[open]))
        open++;
    if (open == text.length || text.data[open] != '/')
        return 0;
    const char *close = memchr(text.data + open + 1, '/', text.length - open - 1);
    return close ? (size_t)(close - text.data) : 0;
}

bool split_event_list(pt_text *list, pt_text *event)
{
    if (!list->data)
        return false;
    size_t end = skip_pmu_terms(*list);
    for (int depth = 0; end < list->length && (depth > 0 || list->data[end] != ','); end++)
        depth += (strchr("{(", list->data[end]) != NULL) - (strchr("})", list->data[end]) != NULL);
    *event = (pt_text){list->data, end};
    *list =
        end < list->length ? (pt_text){list->data + end + 1, list->length - end - 1} : (pt_text){0};
    return true;
}
