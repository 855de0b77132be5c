#include "cli/record_file.h"

#include "base/ending.h"
#include "base/intern.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool names_descriptor(const char *path)
{
    return starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
           starts_with(path, "/proc/self/fd/");
}

/* Whoever recorded with sudo should be able to read the recording without it. */
static void give_to_sudo_user(int fd)
{
    int64_t user, group;
    if (geteuid() == 0 && parse_int(getenv("SUDO_UID") ?: "", &user) &&
        parse_int(getenv("SUDO_GID") ?: "", &group) && fchown(fd, (uid_t)user, (gid_t)group) != 0)
        warning("the recording stays root's, so read it with sudo: %m");
}

/* mkostemp() gives it mode 0600. */
static int open_draft(struct record_file *file)
{
    pt_buffer draft = {0};
    pt_put_format(&draft, "%s.XXXXXX", file->path);
    int fd = mkostemp(draft.data, O_CLOEXEC);
    if (fd < 0) {
        free(draft.data);
        return fd;
    }
    mark_unfinished(file->draft = draft.data);
    give_to_sudo_user(fd);
    return fd;
}

bool record_file_open(struct record_file *file, const char *path, struct error *error)
{
    *file = (struct record_file){path, -1, .older_fd = -1,
                                 .is_stdout = list_contains("-|/dev/stdout|/dev/fd/1", '|', path)};
    struct stat status;
    bool is_special = !file->is_stdout && stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    if (is_special && S_ISBLK(status.st_mode))
        return fail_usage(error, "%s is a disk, which a recording would overwrite", path);
    file->is_stream = file->is_stdout || is_special || names_descriptor(path);
    if (file->is_stdout) {
        file->path = "standard output";
        file->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    } else {
        file->fd = file->is_stream ? open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC)
                                   : open_draft(file);
    }
    if (file->fd < 0)
        return fail(error, "cannot write %s: %m", file->path);
    return !isatty(file->fd) ||
           fail_usage(error, "%s is a terminal, and a recording is not text; use a file or a pipe",
                      file->path);
}

static void forget_draft(struct record_file *file)
{
    mark_unfinished(NULL);
    free(file->draft);
    file->draft = NULL;
}

static void set_older_aside(struct record_file *file)
{
    struct stat status;
    const char *aside = intern_format("%s.old", file->draft);
    if (lstat(file->old, &status) == 0 && !S_ISDIR(status.st_mode) && rename(file->old, aside) == 0)
        file->older = aside;
}

static void restore_older(struct record_file *file)
{
    if (file->older && (access(file->old, F_OK) == 0 || rename(file->older, file->old) != 0))
        warning("an earlier recording stays %s", file->older);
    file->older = NULL;
}

bool record_file_place(struct record_file *file, struct error *error)
{
    struct stat status;
    if (file->is_stream)
        return true;
    if (lstat(file->path, &status) == 0 && status.st_size) {
        file->old = intern_format("%s.old", file->path);
        set_older_aside(file);
        if (rename(file->path, file->old) != 0)
            return fail(error, "cannot keep %s as %s: %m", file->path, file->old);
    }
    if (rename(file->draft, file->path) != 0)
        return fail(error, "cannot write %s: %m", file->path);
    forget_draft(file);
    return true;
}

void record_file_confirm(struct record_file *file)
{
    if (!file->older)
        return;
    file->older_fd = open(file->older, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    unlink(file->older);
    file->older = NULL;
}

void record_file_withdraw(struct record_file *file)
{
    if (file->old && rename(file->old, file->path) != 0)
        warning("the earlier recording stays %s: %m", file->old);
    else if (!file->old && !file->is_stream)
        unlink(file->path);
}

int record_file_close(struct record_file *file)
{
    if (file->draft)
        unlink(file->draft);
    forget_draft(file);
    restore_older(file);
    if (file->older_fd >= 0)
        close(file->older_fd);
    file->older_fd = -1;
    int fd = file->fd;
    file->fd = -1;
    return fd >= 0 && close(fd) != 0 ? errno : 0;
}
