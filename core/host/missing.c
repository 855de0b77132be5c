/* Explains a required event that the input lacks, and how to record it. */
#include "host/session.h"

#include <stdlib.h>

enum { MAX_LISTED_EVENTS = 12 };

static void add_once(struct patterns *list, const char *pattern)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], pattern) == 0)
            return;
    *PT_PUSH(*list) = pattern;
}

static void note_all(struct session *session, const char *const *patterns, bool missing)
{
    for (; patterns && *patterns; patterns++) {
        const char *first = pt_intern((pt_text){*patterns, strcspn(*patterns, "|")})->data;
        note_request(session, first, missing && !find_type(session, *patterns));
    }
}

/* A derived event stands for the recorded ones that it is made from. */
void note_request(struct session *session, const char *pattern, bool missing)
{
    struct event_type *type = catalog_find(&session->source->catalog, pattern);
    const pt_derived *derived = type ? route_of(type)->derived : NULL;
    if (derived) {
        note_all(session, derived->needs, missing);
        note_all(session, derived->uses, false);
        return;
    }
    add_once(&session->requested, pattern);
    if (missing)
        add_once(&session->missing, pattern);
}

static void put_recorded_events(pt_buffer *out, const struct catalog *catalog)
{
    size_t listed = 0;
    for (size_t i = 0; i < catalog->types.count; i++) {
        const struct event_type *type = catalog->types.items[i];
        if (type->public.kind == PT_TYPE_DERIVED || type->auxiliary ||
            listed++ >= MAX_LISTED_EVENTS)
            continue;
        pt_put_format(out, "%s%s", listed > 1 ? ", " : "It has ", type->public.name);
    }
    if (listed > MAX_LISTED_EVENTS)
        pt_put_format(out, " and %zu more", listed - MAX_LISTED_EVENTS);
    pt_put_string(out, listed ? ".\n" : "It has no events at all.\n");
}

static void put_record_line(pt_buffer *out, const struct session *session)
{
    pt_put_format(out, "To record what is needed:\n    ptrace record -a%s",
                  session->wants_stacks ? " -g" : "");
    for (size_t i = 0; i < session->requested.count; i++) {
        const char *pattern = session->requested.items[i];
        const char *quote = strpbrk(pattern, "*?[ ") ? "'" : "";
        if (strcmp(pattern, "*") != 0)
            pt_put_format(out, " -e %s%s%s", quote, pattern, quote);
    }
    pt_put_string(out, " -- sleep 10");
}

static void explain_missing(pt_buffer *out, const struct session *session)
{
    struct source *source = session->source;
    const char *why = source->ops->why_missing
                          ? source->ops->why_missing(source, session->missing.items[0])
                          : NULL;
    if (why) {
        pt_put_string(out, why);
        return;
    }
    pt_put_format(out, "%s has no event ", source->input.name);
    for (size_t i = 0; i < session->missing.count; i++)
        pt_put_format(out, "%s%s", i ? ", nor " : "", session->missing.items[i]);
    if (source->formats_missing)
        pt_put_format(out, ": %s", source->formats_missing);
    if (source->input.live)
        return;
    pt_put_string(out, ".\n");
    put_recorded_events(out, &source->catalog);
    put_record_line(out, session);
}

bool check_requests(struct session *session)
{
    if (!session->missing.count)
        return true;
    pt_buffer text = {0};
    explain_missing(&text, session);
    session->error->status = STATUS_OK; /* whatever else went wrong follows from this */
    error_set(session->error, STATUS_FAILED, "%s", pt_buffer_string(&text));
    free(text.data);
    return false;
}
