/* Runs a producer on a second thread, a few items ahead of the thread that takes them. */
#ifndef BASE_READ_AHEAD_H
#define BASE_READ_AHEAD_H

#include <pthread.h>
#include <stdbool.h>

/* The next item, or NULL when there are no more. */
typedef void *producer(void *context);

struct read_ahead;

/* NULL if no thread can be had; the caller then calls the producer itself. */
struct read_ahead *read_ahead_start(producer *produce, void *context);
/* The producer's next item. After NULL the thread has ended, and `ahead` is freed. */
void *read_ahead_take(struct read_ahead *ahead);

#endif
