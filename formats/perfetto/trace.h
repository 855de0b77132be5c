/* Writes trace-event JSON, one event a line, and names each track when it is first used. */
#ifndef PERFETTO_TRACE_H
#define PERFETTO_TRACE_H

#include "export/export.h"

struct track {
    int64_t pid, tid;
};

/* Slices on one track must nest, so a thread's states lie apart from its system calls. */
enum lane { LANE_CALLS, LANE_STATES, LANE_COUNT };

struct trace {
    pt_run *run;
    pt_buffer *out, scratch;
    pt_map *threads, *named_tracks;
    bool begun, has_args;
};

void trace_open(struct trace *trace, pt_run *run);
void trace_end(struct trace *trace);
void trace_release(struct trace *trace);

struct track cpu_track(struct trace *trace, int32_t cpu);
/* Idle and unknown tasks have no track of their own, and get that of `cpu`. */
struct track task_track(struct trace *trace, const pt_task *task, int32_t cpu, enum lane lane);
/* The states of the thread that last had this tid. False if it has no track. */
bool find_state_track(struct trace *trace, int32_t tid, struct track *track);

/* An event is begun, given members, then arguments, and ended. */
void begin_event(struct trace *trace, char phase, pt_text name, struct track track, uint64_t time);
void put_duration(struct trace *trace, uint64_t ns);
void put_id(struct trace *trace, const char *category, uint64_t id);
void put_argument(struct trace *trace, const char *name, pt_value value);
void end_event(struct trace *trace);

#endif
