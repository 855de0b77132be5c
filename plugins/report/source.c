/* `report --annotate`: a function's hot source lines, with their text and the lines around them. */
#include "report.h"

#include <stdio.h>
#include <stdlib.h>

enum { CONTEXT = 3, MAX_LINE_BYTES = 400, MAX_FILE_BYTES = 256 << 20, TAB_STOP = 8 };

struct hot_line {
    pt_source source;
    const pt_frame *frame;
    uint64_t weight, samples;
};

struct listing {
    struct profile_report *report;
    const struct profile *profile;
    struct patterns symbol;
    pt_map *lines; /* file and line -> struct hot_line */
    uint64_t weight;
    pt_result *table;
    FILE *file;
    uint64_t lines_read, bytes_read;
    pt_buffer text; /* of the last line that was read */
};

static bool is_wanted(struct listing *listing, const pt_frame *frame)
{
    return frame->symbol && patterns_match(&listing->symbol, frame->symbol);
}

/* The symbol may be that of a function inlined where the sample fell. */
static void add_bucket(struct listing *listing, const struct bucket *bucket)
{
    pt_run *run = listing->report->run;
    const pt_frame *frame = sampled_frame_of(run, bucket);
    pt_frames frames = pt_stack_frames(run, bucket->stack);
    bool wanted = is_wanted(listing, frame);
    for (size_t i = 0; i < frames.count && frames.items[i]->flags & PT_FRAME_INLINE; i++)
        wanted |= is_wanted(listing, frames.items[i]);
    if (!wanted)
        return;
    pt_source source = pt_frame_source(run, frame);
    struct hot_line *line =
        pt_map_insert(listing->lines, PT_WORDS((uintptr_t)source.file, source.line), NULL);
    *line = (struct hot_line){source, frame, line->weight, line->samples + bucket->samples};
    add_weight(&line->weight, bucket->weight);
    add_weight(&listing->weight, bucket->weight);
}

static int by_place(const void *left, const void *right)
{
    pt_source a = ((const struct hot_line *)left)->source,
              b = ((const struct hot_line *)right)->source;
    if (a.file != b.file)
        return !a.file ? 1 : !b.file ? -1 : strcmp(a.file->data, b.file->data);
    return (a.line > b.line) - (a.line < b.line);
}

static bool read_line(struct listing *listing)
{
    pt_buffer *text = &listing->text;
    uint64_t before = listing->bytes_read;
    text->length = 0;
    for (int c;
         listing->bytes_read < MAX_FILE_BYTES && (c = getc_unlocked(listing->file)) != EOF;) {
        listing->bytes_read++;
        if (c == '\n')
            break;
        if (c == '\t' && text->length < MAX_LINE_BYTES)
            pt_put_repeated(text, ' ', TAB_STOP - text->length % TAB_STOP);
        else if (c != '\r' && text->length < MAX_LINE_BYTES)
            pt_put_char(text, (char)c);
        if (listing->bytes_read == 3 && text->length == 3 &&
            memcmp(text->data, "\xef\xbb\xbf", 3) == 0)
            text->length = 0;
    }
    return listing->bytes_read > before;
}

/* Lines are asked for in rising order. */
static pt_value text_of(struct listing *listing, uint64_t line)
{
    while (listing->file && listing->lines_read < line && read_line(listing))
        listing->lines_read++;
    return line && listing->lines_read == line ? PT_TEXT(pt_buffer_text(&listing->text)) : PT_NONE;
}

/* `hot` is NULL for a line of context. */
static void add_row(struct listing *listing, const pt_name *file, uint64_t line,
                    const struct hot_line *hot)
{
    pt_value text = text_of(listing, line);
    if (!hot && text.kind == PT_VALUE_NONE)
        return;
    uint64_t weight = hot ? hot->weight : 0;
    pt_value share = PT_REAL(percent_of(weight, listing->weight));
    pt_add_row(listing->table,
               PT_VALUES(PT_NAME(listing->profile->name), PT_UINT(weight), share,
                         hot ? share : PT_NONE, PT_UINT(hot ? hot->samples : 0), PT_NAME(file),
                         PT_NAME(file_name_of(file)), file ? PT_UINT(line) : PT_NONE, text));
}

static void list_file(struct listing *listing, const struct hot_line *lines, size_t count)
{
    const pt_name *file = lines->source.file,
                  *path = pt_source_path(listing->report->run, lines->frame);
    listing->file = path ? fopen(path->data, "re") : NULL;
    listing->lines_read = listing->bytes_read = 0;
    if (file && !listing->file)
        pt_warn(listing->report->run,
                "cannot read %s, so its lines have no text; --symfs names a folder to look under",
                file->data);
    uint64_t next = 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t line = lines[i].source.line, end = line + CONTEXT + 1;
        for (next = PT_MAX(next, line - PT_MIN(line, CONTEXT)); next < line; next++)
            add_row(listing, file, next, NULL);
        add_row(listing, file, line, &lines[i]);
        end = i + 1 < count ? PT_MIN(end, lines[i + 1].source.line) : end;
        for (next = line + 1; line && next < end; next++)
            add_row(listing, file, next, NULL);
    }
    if (listing->file)
        (void)fclose(listing->file);
}

static void list_files(struct listing *listing)
{
    size_t count = pt_map_count(listing->lines);
    struct hot_line *lines = pt_alloc(count, sizeof *lines);
    for (size_t i = 0; i < count; i++)
        lines[i] = *(struct hot_line *)pt_map_value_at(listing->lines, i);
    qsort(lines, count, sizeof *lines, by_place);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && lines[end].source.file == lines[first].source.file)
            end++;
        list_file(listing, lines + first, end - first);
    }
    if (count == 1 && !lines->source.file)
        pt_warn(
            listing->report->run,
            "no source lines are known for %s; build it with -g, or install its debug information",
            listing->symbol.text);
    free(lines);
}

bool show_source(struct profile_report *self, const struct profile *profile, const char *symbol)
{
    enum { DATA = PT_COLUMN_DATA_ONLY, TEXT = PT_COLUMN_TEXT_ONLY };
    const pt_column *columns = PT_COLUMNS(
        {"event", .flags = DATA}, {"self", .flags = DATA}, {"self_percent", .flags = DATA},
        {"share", PT_UNIT_PERCENT, .width = 7, .flags = TEXT}, {"samples"}, {"file", .flags = DATA},
        {"file_name", .label = "file", .flags = TEXT}, {"line", .width = 5}, {"text"});
    struct listing listing = {self, profile, {symbol}};
    listing.table =
        view_table(self, &self->source, profile,
                   (pt_result_spec){.title = "Source lines", .columns = columns, .stream = true});
    if (!profile)
        return false;
    listing.lines = pt_map_new(2, sizeof(struct hot_line));
    for (size_t i = 0; i < tally_count(&self->tally, profile); i++) {
        struct bucket bucket = tally_at(&self->tally, profile, i);
        add_bucket(&listing, &bucket);
    }
    list_files(&listing);
    bool found = pt_map_count(listing.lines) > 0;
    pt_map_free(listing.lines);
    pt_map_free(listing.symbol.verdicts);
    free(listing.text.data);
    return found;
}
