/* The copy of a `perf record --threads` folder is a folder too, whose `data` has the symbols. */
#include "base/intern.h"
#include "cli/archive.h"
#include "perfdata/embed.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *part_path(const char *data, size_t index)
{
    return intern_format("%s.%zu", data, index);
}

/* `symbols` is NULL for a plain copy. */
static bool write_file(const char *path, struct input *input, const pt_text *symbols,
                       struct error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return fail(error, "%m");
    bool done =
        symbols ? copy_with_symbols(input, *symbols, fd, error) : copy_input(input, fd, error);
    return close(fd) == 0 ? done : fail(error, "%m");
}

static bool copy_parts(const char *from, const char *to, struct error *error)
{
    bool done = true;
    for (size_t i = 0; done && access(part_path(from, i), F_OK) == 0; i++) {
        struct input part;
        done = input_open(&part, part_path(from, i), error) &&
               write_file(part_path(to, i), &part, NULL, error);
        input_close(&part);
    }
    return done;
}

static void remove_draft(const char *folder, const char *data)
{
    for (size_t i = 0; unlink(part_path(data, i)) == 0;)
        i++;
    unlink(data);
    rmdir(folder);
}

bool write_archive_folder(struct input *input, pt_text symbols, const char *path,
                          struct error *error)
{
    pt_buffer draft = {0};
    pt_put_format(&draft, "%s.XXXXXX", path);
    bool done = mkdtemp(draft.data) || fail(error, "%m");
    if (done) {
        const char *data = intern_format("%s/data", draft.data);
        done = write_file(data, input, &symbols, error) && copy_parts(input->path, data, error) &&
               (rename(draft.data, path) == 0 || fail(error, "%m"));
        if (!done)
            remove_draft(draft.data, data);
    }
    free(draft.data);
    return done;
}
