/* An open perf.data, as the files of this folder share it. */
#ifndef PERFDATA_RECORDING_H
#define PERFDATA_RECORDING_H

#include "base/input.h"
#include "event/perf/block.h"
#include "perfdata/layout.h"

enum { MAX_TRACING_DATA = 256 << 20 };

/* An event as the header declares it. Its name and format may come later, or never. */
struct declared_event {
    struct perf_event_attr attr;
    const pt_name *name;
    PT_ARRAY(uint64_t) ids;
};

struct recording {
    struct source source;
    struct input *input;
    bool swapped; /* it was written in the other byte order */
    /* The further files of a folder, and the one that is being read, which at first is `input`. */
    PT_ARRAY(struct input *) parts;
    size_t parts_begun;
    struct input *part;
    uint64_t total_size, size_before_part;
    uint64_t data_end;      /* as the header has it; UINT64_MAX where it does not say */
    const char *cut_reason; /* why the input cannot be whole, if the header shows that */
    bool header_lost;       /* the features that follow the data are gone */

    PT_ARRAY(struct declared_event) events;
    pt_map *event_by_id;
    struct layouts layouts; /* one for each of the events, once they are settled */
    struct tracepoints *tracepoints;
    pt_map *indexed_cpus; /* those that events were opened on; the index may take many records */
    bool scope_known;     /* `source.input.per_task` rests on more than a guess */

    struct inflater *inflater; /* NULL until a compressed record is met */
    pt_buffer gathered;        /* whole records for the next block */
    uint64_t gathered_from;    /* the offset in the input at which they began */
    uint64_t last_record;      /* the offset of the last record gathered */
    pt_buffer pieces;          /* of a long record of simpleperf's */
    uint64_t hardware_trace_bytes;
    bool ended;
    struct tally tally;
};

/* header.c: reads all that precedes the records, and in a file what follows them. */
bool read_header(struct recording *recording, struct error *error);

/* events.c */
bool declare_event(struct recording *recording, struct cursor attr, struct cursor ids,
                   struct error *error);
void name_event_by_id(struct recording *recording, uint64_t id, pt_text name);
/* Gives the events declared so far their types and layouts. `sink` is NULL before streaming. */
bool settle_events(struct recording *recording, struct sink *sink, struct error *error);

/* features.c */
bool read_feature(struct recording *recording, uint64_t feature, struct cursor section,
                  struct error *error);
void read_build_id(struct recording *recording, uint16_t misc, struct cursor body);

/* recover.c: finds the formats that a file lost with its end, where that is safe. */
void recover_formats(struct recording *recording);

/* parts.c */
bool open_parts(struct recording *recording, struct error *error);
/* False unless the current part has ended, and there is another. */
bool move_to_next_part(struct recording *recording);
void close_parts(struct recording *recording);

/* simpleperf.c */
void read_simpleperf_facts(struct recording *recording, struct cursor section);
bool apply_simpleperf_record(struct recording *recording, uint32_t type, struct cursor body,
                             struct error *error);

/* control.c: applies and skips the control record that is next. On the main thread only. */
void apply_control_record(struct recording *recording);

/* reader.c */
/* A record's header, in our byte order. */
struct perf_event_header header_of(const struct recording *recording, const uint8_t *record);
/* The next record's bytes, or none at the end of the sound part. */
struct cursor peek_record(struct recording *recording);
/* Whether the next record is one for apply_control_record(). */
bool at_control_record(struct recording *recording);
/* Reads on to the first sample, so that a pipe has declared its events. */
bool read_preamble(struct recording *recording, struct error *error);
/* The next block; NULL at the end, and before a record for apply_control_record(). */
struct block *read_block(struct recording *recording);
/* Ends the input here. */
void note_damage(struct recording *recording, uint64_t offset, const char *cause);

/* stream.c */
bool stream_recording(struct source *source, struct sink *sink, struct quality *quality,
                      struct error *error);

#endif
