/* What a signal handler shares with the rest of ptrace. All of it is safe in such a handler. */
#ifndef BASE_ENDING_H
#define BASE_ENDING_H

#include <stdbool.h>

/* Asks a live run, or the reading of a pipe, to end in good order. */
void ask_to_end(void);
bool asked_to_end(void);

/* A file that must not outlast a fatal signal or a lack of memory, or NULL for none. */
void mark_unfinished(const char *path);
void remove_unfinished(void);

#endif
