/*
 * `perf record --threads` makes a folder: `data` has the header, and data.0, data.1, ... each have
 * one thread's records. They are read one after another, and ordered as a whole.
 */
#include "base/intern.h"
#include "perfdata/inflate.h"
#include "perfdata/recording.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* An empty one, from a thread that saw nothing, is left out. */
static bool open_part(struct recording *recording, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "its part %s is missing, or is no regular file", path);
    if (!status.st_size)
        return true;
    struct input *part = *PT_PUSH(recording->parts) = pt_alloc(1, sizeof *part);
    if (!input_open(part, path, error))
        return false;
    close(part->fd);
    part->fd = -1;
    recording->total_size += part->size;
    return true;
}

static size_t count_parts(const char *path)
{
    pt_buffer pattern = {0};
    for (const char *c = path; *c; c++)
        pt_put_format(&pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    pt_put_string(&pattern, ".[0-9]*");
    glob_t found = {0};
    glob(pt_buffer_string(&pattern), GLOB_NOSORT, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    free(pattern.data);
    return count;
}

bool open_parts(struct recording *recording, struct error *error)
{
    const char *path = recording->input->path;
    size_t count = path ? count_parts(path) : 0;
    if (!count)
        return fail(error, "it is only the header of a folder that `perf record --threads` made; "
                           "give -i that folder");
    source_add_fact(&recording->source, "layout", pt_text_of("folder"));
    recording->tally.without_rounds = true;
    for (size_t i = 0; i < count; i++)
        if (!open_part(recording, intern_format("%s.%zu", path, i), error))
            return false;
    return true;
}

/* Damage ends only the part that has it. */
bool move_to_next_part(struct recording *recording)
{
    if (!recording->ended || recording->parts_begun == recording->parts.count)
        return false;
    recording->size_before_part += recording->part->size;
    recording->part = recording->parts.items[recording->parts_begun++];
    recording->data_end = UINT64_MAX;
    recording->cut_reason = NULL;
    recording->ended = false;
    inflater_free(recording->inflater);
    recording->inflater = NULL;
    return true;
}

void close_parts(struct recording *recording)
{
    for (size_t i = 0; i < recording->parts.count; i++) {
        input_close(recording->parts.items[i]);
        free(recording->parts.items[i]);
    }
    free(recording->parts.items);
}
