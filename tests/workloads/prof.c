/* prof ROUNDS HEAVY_MS LIGHT_MS: main > run_outer > run_middle > {leaf_heavy, leaf_light}.
 * inlined_mix is inlined into both leaves and, with -DINLINED, run_middle into run_outer. */
#include "common.h"

#ifdef INLINED
#define MAYBE_INLINE static inline __attribute__((always_inline))
#else
#define MAYBE_INLINE static NOINLINE
#endif
static volatile unsigned long sink;
static long long heavy_ns, light_ns;

static inline __attribute__((always_inline)) void inlined_mix(void)
{
    for (unsigned i = 0; i < 300000; i++)
        sink = sink * 31 + i;
}

static NOINLINE void leaf_heavy(long long total_ns)
{
    long long base = cpu_ns() - heavy_ns;
    while ((heavy_ns = cpu_ns() - base) < total_ns)
        inlined_mix();
}

static NOINLINE void leaf_light(long long total_ns)
{
    long long base = cpu_ns() - light_ns;
    while ((light_ns = cpu_ns() - base) < total_ns)
        inlined_mix();
}

MAYBE_INLINE void run_middle(long long heavy, long long light)
{
    leaf_heavy(heavy);
    leaf_light(light);
    sink++;
}

static NOINLINE void run_outer(int rounds, int heavy_ms, int light_ms)
{
    for (long long r = 1; r <= rounds; r++)
        run_middle(r * heavy_ms * 1000000, r * light_ms * 1000000);
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    run_outer(number(argv[1]), number(argv[2]), number(argv[3]));
    TRUTH("prof pid=%d heavy_ns=%lld light_ns=%lld", getpid(), heavy_ns, light_ns);
}
