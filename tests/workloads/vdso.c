/* Writes this process's vDSO image to stdout. */
#include "common.h"

int main(void)
{
    char line[256];
    unsigned long a, b;
    FILE *f = fopen("/proc/self/maps", "r");
    CHECK(f);
    while (fgets(line, sizeof line, f))
        if (strstr(line, "[vdso]") && sscanf(line, "%lx-%lx", &a, &b) == 2)
            return fwrite((void *)a, b - a, 1, stdout) != 1;
    return 1;
}
