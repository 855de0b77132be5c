/*
 * crowd EARLY LATE CALLS: a process to attach to. It starts EARLY threads, prints their ids and
 * "ready", and waits for a byte on stdin. Then it starts LATE more. Each thread but the main one
 * calls getppid CALLS times from ask_for_parent, with a short sleep after each call.
 */
#include "common.h"

enum { MAX_THREADS = 512 };

static pthread_barrier_t ready, go;
static int calls;

static NOINLINE void ask_for_parent(void)
{
    syscall(SYS_getppid);
    sleep_us(100);
}

static void *late_thread(void *unused)
{
    set_name("late");
    for (int i = 0; i < calls; i++)
        ask_for_parent();
    return unused;
}

static void *early_thread(void *unused)
{
    set_name("early");
    TRUTH("early pid=%d tid=%d", getpid(), gettid());
    pthread_barrier_wait(&ready);
    pthread_barrier_wait(&go);
    for (int i = 0; i < calls; i++)
        ask_for_parent();
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    int early = number(argv[1]), late = number(argv[2]);
    CHECK(early >= 0 && late >= 0 && early + late <= MAX_THREADS);
    calls = number(argv[3]);
    pthread_t threads[MAX_THREADS];
    int count = 0;
    char byte;
    pthread_barrier_init(&ready, NULL, (unsigned)early + 1);
    pthread_barrier_init(&go, NULL, (unsigned)early + 1);
    while (count < early)
        CHECK(!pthread_create(&threads[count++], NULL, early_thread, NULL));
    pthread_barrier_wait(&ready);
    dprintf(STDOUT_FILENO, "ready\n");
    CHECK(read(STDIN_FILENO, &byte, 1) == 1);
    pthread_barrier_wait(&go);
    while (count < early + late)
        CHECK(!pthread_create(&threads[count++], NULL, late_thread, NULL));
    while (count)
        pthread_join(threads[--count], NULL);
}
