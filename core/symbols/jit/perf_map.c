/* Reads perf-PID.map: lines of "start size name", in hex. Any other line is passed over. */
#include "symbols/jit/jit_code.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_LINE = 64 << 10 };

static bool take_hex(char **at, uint64_t *value)
{
    *at += strspn(*at, " \t");
    if (!isxdigit((uint8_t) * *at))
        return false;
    *value = strtoull(*at, at, 16);
    return **at == ' ' || **at == '\t';
}

static void take_line(struct jit_file *file, char *line)
{
    uint64_t start, size;
    if (!file->position && starts_with(line, "\xef\xbb\xbf"))
        line += 3;
    if (take_hex(&line, &start) && take_hex(&line, &size) && size <= UINT32_MAX)
        jit_file_add(file, (struct jit_function){start, .size = (uint32_t)size},
                     text_trim(pt_text_of(line)));
}

/* Keeps the start of a line that is too long. Returns its length in the file. */
static size_t read_line(FILE *stream, char line[MAX_LINE], bool *whole)
{
    size_t length = 0;
    int c;
    while ((c = getc_unlocked(stream)) > 0 && c != '\n')
        line[PT_MIN(length, MAX_LINE - 1)] = (char)c, length++;
    line[PT_MIN(length, MAX_LINE - 1)] = '\0';
    *whole = c == '\n';
    return length + *whole;
}

/* A NUL ends the reading: runtimes that write through a mapping leave zeros after the text. */
void perf_map_read(struct jit_file *file, FILE *stream, bool growing)
{
    char *line = pt_alloc(MAX_LINE, 1);
    for (bool whole = true; whole && !file->problem;) {
        size_t length = read_line(stream, line, &whole);
        if (whole || !growing) {
            take_line(file, line);
            file->position += length;
        }
    }
    free(line);
}
