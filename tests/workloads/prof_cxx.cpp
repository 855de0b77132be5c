// prof_cxx ROUNDS HEAVY_MS LIGHT_MS: the same split under C++ names.
// The two leaves are overloads: they differ only in their parameter types.
#include "common.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

static volatile unsigned long sink;
#define BURN(total)                                                                                \
    long long base = cpu_ns() - spent;                                                             \
    while ((spent = cpu_ns() - base) < total)                                                      \
        for (int i = 0; i < 300000; i++)                                                           \
    sink = sink * 31 + i
static long long heavy_ns, light_ns;
namespace engine
{
namespace detail
{
template <typename T, int N> struct Kernel {
    NOINLINE void crunch(const std::vector<T> &, long long &spent, long long total)
    {
        BURN(total);
    }
    NOINLINE void crunch(const std::map<std::string, T> &, long long &spent, long long total)
    {
        BURN(total);
    }
};
} // namespace detail
namespace
{
struct Runner {
    NOINLINE void operator()(const std::function<void(int)> &f, int rounds) const
    {
        for (int r = 1; r <= rounds; r++)
            f(r);
    }
};
} // namespace
} // namespace engine

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    long long heavy = number(argv[2]) * 1000000LL, light = number(argv[3]) * 1000000LL;
    engine::detail::Kernel<double, 3> k;
    engine::Runner()(
        [&](int r) {
            k.crunch(std::vector<double>(), heavy_ns, r * heavy);
            k.crunch(std::map<std::string, double>(), light_ns, r * light);
        },
        number(argv[1]));
    TRUTH("prof pid=%d heavy_ns=%lld light_ns=%lld", getpid(), heavy_ns, light_ns);
}
