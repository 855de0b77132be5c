/* Reads jit-PID.dump: a header, then records that each start with a kind, a size and a time. */
#include "symbols/jit/jit_code.h"

#include "base/cursor.h"
#include "base/intern.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAGIC = 0x4A695444, HEADER_SIZE = 40, PREFIX_SIZE = 16, MAX_RECORD = 64 << 20 };
enum { CODE_LOAD, CODE_MOVE, DEBUG_INFO };
enum { FLAG_ARCH_TIMESTAMP = 1 };

/* V8 marks its header, and adds to each line's address the size of an ELF header. */
static const uint32_t V8_MARK = 0xDEADBEEF, V8_LINE_BIAS = 0x40;

struct lines {
    const struct jit_line *items;
    uint32_t count;
};

static bool read_header(struct jit_file *file, FILE *stream)
{
    uint8_t bytes[HEADER_SIZE];
    if (fread(bytes, sizeof bytes, 1, stream) != 1)
        return false;
    file->dump.swapped = load_u32(bytes) != MAGIC;
    struct cursor header = {bytes, sizeof bytes, file->dump.swapped};
    uint32_t magic = cursor_u32(&header), version = cursor_u32(&header), size = cursor_u32(&header);
    cursor_u32(&header); /* the machine */
    file->dump.line_bias = cursor_u32(&header) == V8_MARK ? V8_LINE_BIAS : 0;
    cursor_take(&header, 12); /* the pid and a time */
    file->dump.own_clock = cursor_u64(&header) & FLAG_ARCH_TIMESTAMP;
    if (magic != MAGIC || version > 2 || size < HEADER_SIZE) {
        file->problem = "not a jitdump file of version 1 or 2";
        return false;
    }
    file->dump.by_index = pt_map_new(1, sizeof(struct jit_function *));
    file->dump.announced = pt_map_new(1, sizeof(struct lines));
    file->position = size;
    return fseeko(stream, size, SEEK_SET) == 0;
}

static void read_load(struct jit_file *file, struct cursor *body, uint64_t time)
{
    cursor_take(body, 16); /* the pid, the tid and the address once more */
    uint64_t start = cursor_u64(body), size = cursor_u64(body), index = cursor_u64(body);
    pt_text name = cursor_string(body);
    if (body->overrun || size > UINT32_MAX)
        return;
    struct jit_function function = {start, time, .size = (uint32_t)size};
    struct lines *lines = pt_map_find(file->dump.announced, &start);
    if (lines) {
        function.lines = lines->items;
        function.line_count = lines->count;
        lines->count = 0;
    }
    *(struct jit_function **)pt_map_insert(file->dump.by_index, &index, NULL) =
        jit_file_add(file, function, name);
}

static void read_move(struct jit_file *file, struct cursor *body, uint64_t time)
{
    cursor_take(body, 24); /* the pid, the tid, the new address once more and the old one */
    uint64_t start = cursor_u64(body);
    cursor_u64(body); /* the size, which a move does not change */
    struct jit_function **loaded = pt_map_find(file->dump.by_index, PT_WORDS(cursor_u64(body)));
    if (body->overrun || !loaded || !*loaded)
        return;
    struct jit_function moved = **loaded;
    moved.start = start;
    moved.time = time;
    moved.contested = false;
    jit_file_add(file, moved, (pt_text){0});
}

/* A file named "\xff" is that of the entry before. Entries that go backwards are dropped. */
static void read_lines_of_next(struct jit_file *file, struct cursor *body)
{
    enum { SMALLEST_ENTRY = 17 };
    uint64_t start = cursor_u64(body), count = cursor_u64(body);
    if (!count || count > body->left / SMALLEST_ENTRY)
        return;
    struct jit_line *lines = arena_alloc(&file->memory, count * sizeof *lines);
    const pt_name *path = NULL;
    uint32_t kept = 0;
    for (uint64_t i = 0; i < count && !body->overrun; i++) {
        uint64_t offset = cursor_u64(body) - start - file->dump.line_bias;
        uint32_t line = cursor_u32(body);
        cursor_u32(body); /* the column */
        pt_text name = cursor_string(body);
        if (!text_equals(name, "\xff"))
            path = name.length ? pt_intern(name) : NULL;
        if (!body->overrun && offset <= UINT32_MAX && (!kept || offset >= lines[kept - 1].offset))
            lines[kept++] = (struct jit_line){(uint32_t)offset, {path, line}};
    }
    *(struct lines *)pt_map_insert(file->dump.announced, &start, NULL) =
        (struct lines){lines, kept};
}

/* False at the end of what has been written. */
static bool read_record(struct jit_file *file, FILE *stream, pt_buffer *scratch)
{
    uint8_t bytes[PREFIX_SIZE];
    if (fread(bytes, sizeof bytes, 1, stream) != 1)
        return false;
    struct cursor prefix = {bytes, sizeof bytes, file->dump.swapped};
    uint32_t kind = cursor_u32(&prefix), size = cursor_u32(&prefix);
    uint64_t time = cursor_u64(&prefix);
    if (size && (size < PREFIX_SIZE || size > MAX_RECORD))
        file->problem = intern_format("the record at byte %" PRIu64 " has a size of %" PRIu32,
                                      file->position, size);
    if (!size || file->problem)
        return false;
    size_t length = size - PREFIX_SIZE;
    char *data = pt_reserve(scratch, length + 1);
    if (fread(data, 1, length, stream) != length)
        return false;
    struct cursor body = {(const uint8_t *)data, length, file->dump.swapped};
    if (kind == CODE_LOAD)
        read_load(file, &body, time);
    else if (kind == CODE_MOVE)
        read_move(file, &body, time);
    else if (kind == DEBUG_INFO)
        read_lines_of_next(file, &body);
    file->position += size;
    return true;
}

static int by_time(const void *left, const void *right)
{
    const struct jit_function *a = *(struct jit_function *const *)left,
                              *b = *(struct jit_function *const *)right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

/* Threads do not write their records in the order of their times. */
void jitdump_read(struct jit_file *file, FILE *stream)
{
    if (!file->position && !read_header(file, stream))
        return;
    size_t known = file->functions.count;
    pt_buffer scratch = {0};
    while (read_record(file, stream, &scratch))
        continue;
    free(scratch.data);
    if (file->functions.count > known)
        qsort(file->functions.items + known, file->functions.count - known,
              sizeof *file->functions.items, by_time);
}
