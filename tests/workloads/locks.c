/* locks THREADS MUTEX_ITERS HOLD_US MMAP_ITERS PREFIX: first the threads fight
 * over one pthread mutex (held across a sleep), then new ones over mmap_lock. */
#include "common.h"

static pthread_mutex_t big_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t start;
static char **args;

static void begin(char *name, const char *kind, void *index)
{
    snprintf(name, 16, "%s-%s%ld", args[5], kind, (long)index);
    set_name(name);
    pthread_barrier_wait(&start);
}

static NOINLINE void *mutex_fighter(void *index)
{
    char name[16];
    long long waited = 0;
    int contended = 0;
    begin(name, "mtx", index);
    for (int i = 0; i < number(args[2]); i++) {
        if (pthread_mutex_trylock(&big_mutex)) {
            long long t = now_ns();
            pthread_mutex_lock(&big_mutex);
            waited += now_ns() - t;
            contended++;
        }
        sleep_us(number(args[3]));
        pthread_mutex_unlock(&big_mutex);
        sleep_us(500);
    }
    TRUTH("mutex name=%s tid=%d addr=%p contended=%d waited_ns=%lld", name, gettid(),
          (void *)&big_mutex, contended, waited);
    return NULL;
}

static NOINLINE void *mmap_fighter(void *index)
{
    char name[16];
    size_t size = 32 * 4096;
    begin(name, "map", index);
    for (int i = 0; i < number(args[4]); i++) {
        void *p = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        CHECK(p != MAP_FAILED && !munmap(p, size));
    }
    TRUTH("mmap name=%s tid=%d iters=%s", name, gettid(), args[4]);
    return NULL;
}

int main(int argc, char **argv)
{
    void *(*phase[])(void *) = {mutex_fighter, mmap_fighter};
    pthread_t t[16];
    CHECK(argc == 6);
    int n = number(argv[1]);
    CHECK(n <= 16);
    args = argv;
    pthread_barrier_init(&start, NULL, (unsigned)n);
    for (int p = 0; p < 2; p++) {
        for (long i = 0; i < n; i++)
            CHECK(!pthread_create(&t[i], NULL, phase[p], (void *)i));
        for (int i = 0; i < n; i++)
            pthread_join(t[i], NULL);
    }
}
