/* frames MODE: spins for 0.15 s of CPU time below a kind of frame that is hard to unwind. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE extern "C" __attribute__((noinline))
#define INLINE inline __attribute__((always_inline))

static volatile unsigned long sink;
enum { TICKS = CLOCKS_PER_SEC * 15 / 100 };

NOINLINE void spin()
{
    while (clock() < TICKS)
        for (unsigned i = 0; i < 300000; i++)
            sink = sink * 31 + i;
}

NOINLINE void handler(int)
{
    spin();
    _exit(0);
}

NOINLINE void interrupted()
{
    signal(SIGALRM, handler);
    ualarm(5000, 0);
    for (;;)
        sink = 0;
}

NOINLINE __attribute__((noreturn)) void never_returns()
{
    spin();
    _exit(0);
}

NOINLINE void ends_in_call()
{
    never_returns();
}

NOINLINE void deep(int levels)
{
    volatile char room[1024];
    room[levels] = 1;
    levels ? deep(levels - 1) : spin();
    sink = room[levels];
}

namespace shapes
{
template <typename Work> INLINE void apply(Work work)
{
    work(); /* line of apply */
}

template <int N> struct Box {
    static INLINE void open()
    {
        spin(); /* line of open */
        sink = N;
    }
};
} // namespace shapes

NOINLINE void inlines()
{
    auto work = []() __attribute__((always_inline))
    {
        shapes::Box<3>::open(); /* line of work */
    };
    shapes::apply(work); /* line of inlines */
}

int main(int, char **argv)
{
    if (!strcmp(argv[1], "signal"))
        interrupted();
    else if (!strcmp(argv[1], "noreturn"))
        ends_in_call();
    else if (!strcmp(argv[1], "deep"))
        deep(40);
    else
        inlines();
    return sink == 12345;
}
