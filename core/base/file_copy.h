/* Copies a file that is slow to read, as some in /proc are, into memory on another thread. */
#ifndef BASE_FILE_COPY_H
#define BASE_FILE_COPY_H

struct file_copy;

/* `path` must outlive it. NULL if it cannot start, which the other two accept. */
struct file_copy *file_copy_start(const char *path);
/* A path that opens the whole copy, or NULL if there is none. */
const char *file_copy_wait(struct file_copy *copy);
/* Abandons a copy that is under way. */
void file_copy_free(struct file_copy *copy);

#endif
