#include "cli/formats.h"

#include "collapsed/collapsed.h"
#include "csv/csv.h"
#include "html/html.h"
#include "perfdata/perfdata.h"
#include "perfscript/perfscript.h"
#include "svg/svg.h"
#include "text/text.h"
#include "tracedat/tracedat.h"
#include "json/json.h"

#include <stdlib.h>

static const struct source_format *const SOURCES[] = {&perfdata_format, &tracedat_format,
                                                      &perfscript_format, &collapsed_format};
static const struct writer_format *const WRITERS[] = {&text_format, &json_format, &csv_format,
                                                      &html_format, &svg_format};

/* What users hand over by mistake, and what to do about it. */
static const struct {
    const char *magic, *advice;
} MISTAKES[] = {
    {"\x1f\x8b", "it is compressed with gzip; unpack it, or pipe `zcat` into -i -"},
    {"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it, or pipe `zstdcat` into -i -"},
    {"\xfd"
     "7zXZ",
     "it is compressed with xz; unpack it, or pipe `xzcat` into -i -"},
    {"\xff\xfe", "it is UTF-16 text; pipe `iconv -f UTF-16 -t UTF-8` into -i -"},
    {"BZh", "it is compressed with bzip2; unpack it, or pipe `bzcat` into -i -"},
    {"PK\x03\x04", "it is a zip archive; unpack it"},
    {"\x7f"
     "ELF",
     "it is a program or a library; -i takes a recording of one"},
};

static void explain_unknown(const struct input *input, pt_text head, struct error *error)
{
    if (input->failure)
        error_set(error, STATUS_FAILED, "cannot read %s: %s", input->name,
                  strerror(input->failure));
    if (!head.length)
        error_set(error, STATUS_FAILED, "%s is empty, so it is no recording; record again",
                  input->name);
    for (size_t i = 0; i < PT_COUNT(MISTAKES); i++) {
        size_t length = strlen(MISTAKES[i].magic);
        if (head.length >= length && memcmp(head.data, MISTAKES[i].magic, length) == 0)
            error_set(error, STATUS_FAILED, "%s is not a recording: %s", input->name,
                      MISTAKES[i].advice);
    }
    pt_buffer text = {0};
    pt_put_printable(&text, (pt_text){head.data, PT_MIN(head.length, 8)});
    pt_put_string(&text, "\". Give -i a file of one of these formats:");
    for (size_t i = 0; i < PT_COUNT(SOURCES); i++)
        pt_put_format(&text, "%s %s", i ? "," : "", SOURCES[i]->name);
    error_set(error, STATUS_FAILED,
              "%s is not a recording that ptrace knows: at offset 0 it has \"%s", input->name,
              pt_buffer_string(&text));
    free(text.data);
}

struct source *open_source(struct input *input, struct error *error)
{
    pt_text head = {0};
    for (size_t i = 0; i < PT_COUNT(SOURCES); i++) {
        struct cursor start = input_peek(input, PT_MAX(SOURCES[i]->head_size, FORMAT_HEAD_SIZE));
        head = (pt_text){(const char *)start.at, start.left};
        if (!SOURCES[i]->recognises(head))
            continue;
        struct source *source = SOURCES[i]->open(input, error);
        if (!source)
            error_prefix(error, "%s", input->name);
        return source;
    }
    explain_unknown(input, head, error);
    return NULL;
}

const struct writer_format *find_writer(const char *name, struct error *error)
{
    for (size_t i = 0; i < PT_COUNT(WRITERS); i++)
        if (strcmp(WRITERS[i]->name, name) == 0)
            return WRITERS[i];
    pt_buffer names = {0};
    for (size_t i = 0; i < PT_COUNT(WRITERS); i++)
        pt_put_format(&names, "%s%s", i ? "|" : "", WRITERS[i]->name);
    error_set(error, STATUS_USAGE, "--format takes %s, not '%s'", pt_buffer_string(&names), name);
    free(names.data);
    return NULL;
}

const char *format_of_path(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; dot && i < PT_COUNT(WRITERS); i++)
        if (strcasecmp(dot + 1, WRITERS[i]->name) == 0)
            return WRITERS[i]->name;
    return NULL;
}
