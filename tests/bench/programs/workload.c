/*
 * Usage: workload sched|kmem|syscall|pages|lock|futex|cpu ROUNDS
 * A mix of named tasks for the benchmarks to record. Their work grows with ROUNDS.
 */
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static void require(int ok, const char *what)
{
    if (!ok) {
        perror(what);
        exit(1);
    }
}

static uint64_t scramble(uint64_t seed)
{
    return (seed ^ seed >> 29) * 0x9e3779b97f4a7c15U + 1;
}

static void burn(uint64_t steps)
{
    for (volatile uint64_t step = 0; step < steps;)
        step = step + 1;
}

static void reap_children(void)
{
    for (int status; wait(&status) > 0;)
        require(status == 0, "a child failed");
}

/* ---- Scheduling ---- */

static void pass_byte(int from, int to)
{
    char byte = 0;
    require(from < 0 || read(from, &byte, 1) == 1, "read");
    burn(500);
    require(to < 0 || write(to, &byte, 1) == 1, "write");
}

/* Requests pass through a chain of servers and come back. */
static void pipeline(long rounds)
{
    static const char *const servers[] = {"bench-proxy", "bench-app", "bench-db"};
    enum { LINKS = COUNT(servers) + 1 };
    int links[LINKS][2];
    for (size_t i = 0; i < LINKS; i++)
        require(pipe(links[i]) == 0, "pipe");
    for (size_t i = 0; i < COUNT(servers); i++) {
        if (fork() != 0)
            continue;
        prctl(PR_SET_NAME, servers[i]);
        for (long round = 0; round < rounds; round++)
            pass_byte(links[i][0], links[i + 1][1]);
        _exit(0);
    }
    for (long round = 0; round < rounds; round++) {
        pass_byte(-1, links[0][1]);
        pass_byte(links[LINKS - 1][0], -1);
    }
}

struct pool {
    pthread_barrier_t barrier;
    long rounds;
};

static void *pool_worker(void *shared)
{
    struct pool *pool = shared;
    for (long round = 0; round < pool->rounds; round++) {
        burn(scramble((uint64_t)round) % 2000);
        pthread_barrier_wait(&pool->barrier);
    }
    return NULL;
}

static void thread_pool(long rounds)
{
    pthread_t threads[8];
    struct pool pool = {.rounds = rounds};
    pthread_barrier_init(&pool.barrier, NULL, COUNT(threads));
    for (size_t i = 0; i < COUNT(threads); i++)
        require(pthread_create(&threads[i], NULL, pool_worker, &pool) == 0, "pthread_create");
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

static void timer(long rounds)
{
    for (long round = 0; round < rounds / 4; round++)
        usleep(100);
}

static void batch(long rounds)
{
    burn((uint64_t)rounds * 20000);
}

static void short_jobs(long rounds)
{
    for (long round = 0; round < rounds; round += 50) {
        if (fork() == 0)
            _exit(0);
        reap_children();
    }
}

/* ---- Kernel memory ---- */

static void files(long rounds)
{
    static const char *const paths[] = {"/proc/self/stat", "/proc/uptime", "/etc/passwd"};
    char text[256];
    for (long round = 0; round < rounds; round++) {
        int file = open(paths[(size_t)round % COUNT(paths)], O_RDONLY);
        require(file >= 0 && read(file, text, sizeof text) >= 0, "read");
        close(file);
        DIR *directory = opendir("/");
        require(directory && readdir(directory), "readdir");
        closedir(directory);
    }
}

static void sockets(long rounds)
{
    char message[4096] = {0};
    for (long round = 0; round < rounds; round++) {
        int ends[2];
        require(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0, "socketpair");
        require(write(ends[0], message, scramble((uint64_t)round) % sizeof message) >= 0, "write");
        require(read(ends[1], message, sizeof message) >= 0, "read");
        close(ends[0]);
        close(ends[1]);
    }
}

static void mappings(long rounds)
{
    enum { SIZE = 1 << 16 };
    for (long round = 0; round < rounds; round++) {
        char *area = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require(area != MAP_FAILED, "mmap");
        area[0] = 1;
        munmap(area, SIZE);
    }
}

static void touch_pages(long rounds)
{
    enum { PAGE = 4096, SIZE = 32 * PAGE };
    for (long round = 0; round < rounds; round++) {
        char *area = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require(area != MAP_FAILED, "mmap");
        for (size_t at = 0; at < SIZE; at += PAGE)
            area[at] = 1;
        munmap(area, SIZE);
    }
}

/* ---- Locks: four threads on one pipe ---- */

struct shared_pipe {
    int ends[2];
    long rounds;
};

static void *use_pipe(void *shared)
{
    const struct shared_pipe *common = shared;
    char bytes[512] = {0};
    for (long round = 0; round < common->rounds; round++) {
        require(write(common->ends[1], bytes, sizeof bytes) > 0, "write");
        require(read(common->ends[0], bytes, sizeof bytes) > 0, "read");
    }
    return NULL;
}

static void crowded_pipe(long rounds)
{
    pthread_t threads[4];
    struct shared_pipe common = {.rounds = rounds};
    require(pipe(common.ends) == 0, "pipe");
    for (size_t i = 0; i < COUNT(threads); i++)
        require(pthread_create(&threads[i], NULL, use_pipe, &common) == 0, "pthread_create");
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

struct shared_mutex {
    pthread_mutex_t mutex;
    long rounds;
};

static void *use_mutex(void *shared)
{
    struct shared_mutex *common = shared;
    for (long round = 0; round < common->rounds; round++) {
        pthread_mutex_lock(&common->mutex);
        sched_yield();
        pthread_mutex_unlock(&common->mutex);
        sched_yield();
    }
    return NULL;
}

static void crowded_mutex(long rounds)
{
    pthread_t threads[4];
    struct shared_mutex common = {PTHREAD_MUTEX_INITIALIZER, rounds};
    for (size_t i = 0; i < COUNT(threads); i++)
        require(pthread_create(&threads[i], NULL, use_mutex, &common) == 0, "pthread_create");
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

/* ---- A profile: 24 functions, each with its own few callees, 3 to 12 deep ---- */

static inline __attribute__((always_inline)) void descend(uint64_t from, uint64_t seed, int depth);

#define FOUR(X, n) X(n##0) X(n##1) X(n##2) X(n##3)
#define STAGES(X) FOUR(X, 1) FOUR(X, 2) FOUR(X, 3) FOUR(X, 4) FOUR(X, 5) FOUR(X, 6)
#define STAGE_NAME(n) stage_##n,
#define DEFINE_STAGE(n)                                                                            \
    static __attribute__((noinline)) void stage_##n(uint64_t seed, int depth)                      \
    {                                                                                              \
        for (volatile int step = 0; step < (n)*10;)                                                \
            step = step + 1;                                                                       \
        descend(n, seed, depth);                                                                   \
    }

STAGES(DEFINE_STAGE)

static inline void descend(uint64_t from, uint64_t seed, int depth)
{
    static void (*const stages[])(uint64_t, int) = {STAGES(STAGE_NAME)};
    uint64_t callee = scramble(from + (seed >> 61 == 0) + (seed >> 62 == 0)) >> 40;
    if (depth > 0)
        stages[callee % COUNT(stages)](scramble(seed), depth - 1);
}

static long cpu_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Here a round is a third of a millisecond of CPU time. */
static void compute(long rounds)
{
    for (uint64_t seed = 1; cpu_milliseconds() * 3 < rounds;) {
        for (int call = 0; call < 100; call++) {
            seed = scramble(seed);
            descend(seed >> 62, scramble(~seed), 3 + (int)((seed >> 20) % 10));
        }
    }
}

static void system_calls(long rounds)
{
    while (cpu_milliseconds() * 3 < rounds) {
        files(5);
        sockets(5);
        mappings(5);
    }
}

static const struct {
    const char *mode, *name;
    void (*work)(long rounds);
} tasks[] = {
    {"sched", "bench-client", pipeline},   {"sched", "bench-crawler", pipeline},
    {"sched", "bench-pool", thread_pool},  {"sched", "bench-timer", timer},
    {"sched", "bench-batch", batch},       {"sched", "bench-jobs", short_jobs},
    {"kmem", "bench-files", files},        {"kmem", "bench-sockets", sockets},
    {"kmem", "bench-maps", mappings},      {"kmem", "bench-jobs", short_jobs},
    {"pages", "bench-heap", touch_pages},  {"pages", "bench-cache", touch_pages},
    {"pages", "bench-jobs", short_jobs},   {"lock", "bench-pipe", crowded_pipe},
    {"cpu", "bench-parser", compute},      {"cpu", "bench-solver", compute},
    {"cpu", "bench-server", system_calls}, {"syscall", "bench-files", files},
    {"syscall", "bench-sockets", sockets}, {"syscall", "bench-maps", mappings},
    {"syscall", "bench-jobs", short_jobs}, {"futex", "bench-mutex", crowded_mutex},
};

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fputs("Usage: workload sched|kmem|syscall|pages|lock|futex|cpu ROUNDS\n", stderr);
        return 2;
    }
    for (size_t i = 0; i < COUNT(tasks); i++) {
        if (strcmp(tasks[i].mode, argv[1]) != 0 || fork() != 0)
            continue;
        prctl(PR_SET_NAME, tasks[i].name);
        tasks[i].work(strtol(argv[2], NULL, 10));
        reap_children();
        _exit(0);
    }
    reap_children();
    return 0;
}
