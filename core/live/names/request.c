/* The syntax that all events share: NAME[/TERMS/][:MODIFIERS]. */
#include "live/names/request.h"

#include "base/intern.h"
#include "base/text.h"

static const char MODIFIERS[] = "ukhHGIpPDe";
enum { MAX_PRECISION = 3 };

static unsigned precision_of(const char *modifiers)
{
    unsigned count = 0;
    for (; *modifiers; modifiers++)
        count += *modifiers == 'p';
    return count;
}

bool check_modifiers(const char *modifiers, struct error *error)
{
    char stray = modifiers[strspn(modifiers, MODIFIERS)];
    if (stray)
        return fail_usage(error, "'%c' is no modifier; those are the letters %s", stray, MODIFIERS);
    return precision_of(modifiers) <= MAX_PRECISION ||
           fail_usage(error, "the highest precision is ppp");
}

bool parse_request(const char *text, struct request *request)
{
    /* A breakpoint's slash gives its length. */
    const char *open = starts_with(text, "mem:") ? NULL : strchr(text, '/');
    const char *end = open ? open : strrchr(text, ':');
    request->modifiers = "";
    if (open) {
        const char *close = strchr(open + 1, '/');
        if (!close)
            return fail_usage(request->error, "the terms of %s lack their closing /", text);
        request->terms = intern_format("%.*s", (int)(close - open - 1), open + 1);
        request->modifiers = close + 1 + (close[1] == ':');
    } else if (end && end[1] && !end[1 + strspn(end + 1, MODIFIERS)]) {
        request->modifiers = end + 1;
    } else {
        end = text + strlen(text);
    }
    request->name = pt_intern((pt_text){text, (size_t)(end - text)})->data;
    return true;
}

const char *full_name(const struct request *request, const char *name)
{
    if (request->terms)
        return intern_format("%s/%s/%s", name, request->terms, request->modifiers);
    return intern_format("%s%s%s", name, *request->modifiers ? ":" : "", request->modifiers);
}

static void apply_modifiers(const char *modifiers, struct live_event *event)
{
    struct perf_event_attr *attr = &event->attr;
    if (strpbrk(modifiers, "ukh")) {
        attr->exclude_user = !strchr(modifiers, 'u');
        attr->exclude_kernel = !strchr(modifiers, 'k');
        attr->exclude_hv = !strchr(modifiers, 'h');
        event->explicit_modes = true;
    }
    /* Precise sampling does not work inside a guest, so it implies H. */
    if (strpbrk(modifiers, "GHpP")) {
        attr->exclude_guest = !strchr(modifiers, 'G');
        attr->exclude_host = strchr(modifiers, 'G') && !strchr(modifiers, 'H');
    }
    if (strchr(modifiers, 'p'))
        attr->precise_ip = precision_of(modifiers) & MAX_PRECISION;
    attr->exclude_idle = strchr(modifiers, 'I') != NULL;
    attr->pinned = strchr(modifiers, 'D') != NULL;
    attr->exclusive = strchr(modifiers, 'e') != NULL;
    event->max_precision = strchr(modifiers, 'P') != NULL;
}

void add_event(const struct request *request, struct live_event event, const char *name)
{
    apply_modifiers(request->modifiers, &event);
    event.name = event.name ? event.name : name;
    *PT_PUSH(*request->events) = event;
}
