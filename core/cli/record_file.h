/* Where a recording goes. An existing file is never written to, nor is a link to one followed. */
#ifndef CLI_RECORD_FILE_H
#define CLI_RECORD_FILE_H

#include "base/error.h"

struct record_file {
    const char *path;
    int fd;
    bool is_stream; /* a pipe, a device or a descriptor, which gets the pipe layout */
    bool is_stdout;
    char *draft;       /* the file's name until it is put in place */
    const char *old;   /* the name of the file that it displaced, or NULL */
    const char *older; /* where the file that had that name waits for the recording to start */
    int older_fd;      /* holds it afterwards, as freeing a large file would stall the recording */
};

/* `path` is "-" for standard output. Call record_file_close() whether or not this succeeds. */
bool record_file_open(struct record_file *file, const char *path, struct error *error);
/* Gives the file its name, and an existing one ".old" after it. */
bool record_file_place(struct record_file *file, struct error *error);
/* The recording has started, so the earlier ".old" file can go. */
void record_file_confirm(struct record_file *file);
/* Removes the file that was placed, and brings back those that it displaced. */
void record_file_withdraw(struct record_file *file);
/* Returns zero or an errno. */
int record_file_close(struct record_file *file);

#endif
