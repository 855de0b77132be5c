/* Declares the views' tables, and matches the names that the user gave. */
#include "report.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

pt_value sample_count(const struct profile_report *self, uint64_t count)
{
    return strcmp(pt_input_of(self->run)->format, "collapsed stacks") == 0 ? PT_NONE
                                                                           : PT_UINT(count);
}

pt_result *view_table(struct profile_report *self, struct view *view, const struct profile *profile,
                      pt_result_spec spec)
{
    if (view->table && !self->is_text)
        return view->table;
    pt_buffer name = {0}, title = {0};
    pt_put_string(&name, view->name);
    pt_put_string(&title, spec.title);
    if (profile && self->is_text) {
        pt_put_format(&name, " %zu", profile->index);
        pt_put_format(&title, " of %s: ", profile->name->data);
        if (sample_count(self, profile->samples).kind != PT_VALUE_NONE)
            pt_put_format(&title, "%" PRIu64 " sample%s, ", profile->samples,
                          profile->samples == 1 ? "" : "s");
        pt_put_format(&title, "weight %" PRIu64, tally_weight(&self->tally, profile));
    }
    spec.size = sizeof spec;
    spec.kind = PT_RESULT_TABLE;
    spec.name = pt_buffer_string(&name);
    spec.title = pt_buffer_string(&title);
    view->table = pt_result_new(self->run, &spec);
    free(name.data);
    free(title.data);
    return view->table;
}

/* A comma within brackets is part of a C++ name. */
static size_t item_length(const char *list)
{
    size_t length = 0;
    for (int depth = 0; list[length] && (list[length] != ',' || depth > 0); length++)
        depth += (strchr("<(", list[length]) != NULL) - (strchr(">)", list[length]) != NULL);
    return length;
}

static bool list_matches(const char *list, const pt_name *name)
{
    for (;; list++) {
        const pt_name *item = pt_intern((pt_text){list, item_length(list)});
        if (item == name || fnmatch(item->data, name->data, 0) == 0)
            return true;
        list += item->length;
        if (!*list)
            return false;
    }
}

bool patterns_match(struct patterns *patterns, const pt_name *name)
{
    if (!patterns->text)
        return true;
    if (!patterns->verdicts)
        patterns->verdicts = pt_map_new(1, sizeof(bool));
    bool is_new;
    bool *verdict = pt_map_insert(patterns->verdicts, PT_WORDS((uintptr_t)name), &is_new);
    if (is_new)
        *verdict = list_matches(patterns->text, name);
    return *verdict;
}
