#include "base/read_ahead.h"

#include <ptrace/base.h>

#include <signal.h>
#include <stdlib.h>

enum { DEPTH = 6 };

struct read_ahead {
    producer *produce;
    void *context;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void *items[DEPTH];
    size_t added, taken;
};

/* Starts a thread that leaves the process's signals to the main one. */
static bool start_worker(pthread_t *thread, void *(*work)(void *), void *context)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(thread, NULL, work, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void *produce_all(void *argument)
{
    struct read_ahead *ahead = argument;
    void *item;
    do {
        item = ahead->produce(ahead->context);
        pthread_mutex_lock(&ahead->lock);
        while (ahead->added - ahead->taken == DEPTH)
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        ahead->items[ahead->added++ % DEPTH] = item;
        pthread_mutex_unlock(&ahead->lock);
        pthread_cond_signal(&ahead->changed);
    } while (item);
    return NULL;
}

struct read_ahead *read_ahead_start(producer *produce, void *context)
{
    struct read_ahead *ahead = pt_alloc(1, sizeof *ahead);
    *ahead = (struct read_ahead){produce, context, .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .changed = PTHREAD_COND_INITIALIZER};
    if (start_worker(&ahead->thread, produce_all, ahead))
        return ahead;
    free(ahead);
    return NULL;
}

void *read_ahead_take(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    while (ahead->added == ahead->taken)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    void *item = ahead->items[ahead->taken++ % DEPTH];
    /* Waking a thread is dear, so let it find room for several items. */
    bool half_empty = ahead->added - ahead->taken == DEPTH / 2;
    pthread_mutex_unlock(&ahead->lock);
    if (half_empty)
        pthread_cond_signal(&ahead->changed);
    if (!item) {
        pthread_join(ahead->thread, NULL);
        free(ahead);
    }
    return item;
}
