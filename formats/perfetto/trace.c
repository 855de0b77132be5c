#include "perfetto/trace.h"

#include <stdlib.h>

/* The ids of made-up tracks lie far above the kernel's, which end at 2^22. */
enum { STATE_TIDS = 1000000000, CPU_PID = 2000000000 };

/* Beyond this, a reader that holds numbers as doubles would round them. */
static const int64_t MAX_EXACT = INT64_C(1) << 53;

struct thread {
    uint64_t serial;
    int32_t pid; /* as first seen, so that its track never moves */
    bool named[LANE_COUNT];
    const pt_name *comm;
};

void trace_open(struct trace *trace, pt_run *run)
{
    *trace =
        (struct trace){run, pt_output(run, true), .threads = pt_map_new(1, sizeof(struct thread)),
                       .named_tracks = pt_map_new(1, sizeof(bool))};
    pt_put_string(trace->out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
}

void trace_end(struct trace *trace)
{
    pt_put_string(trace->out, "\n]}\n");
}

void trace_release(struct trace *trace)
{
    pt_map_free(trace->threads);
    pt_map_free(trace->named_tracks);
    free(trace->scratch.data);
}

static void put_microseconds(pt_buffer *out, uint64_t ns)
{
    pt_put_uint(out, ns / 1000);
    pt_put_char(out, '.');
    pt_put_decimal(out, ns % 1000, 3, '0');
}

void begin_event(struct trace *trace, char phase, pt_text name, struct track track, uint64_t time)
{
    pt_buffer *out = trace->out;
    if (trace->begun)
        pt_put_char(out, ',');
    trace->begun = true;
    pt_put_string(out, "\n{\"ph\":\"");
    pt_put_char(out, phase);
    pt_put_string(out, "\",\"name\":");
    pt_put_json(out, name);
    pt_put_string(out, ",\"pid\":");
    pt_put_int(out, track.pid);
    pt_put_string(out, ",\"tid\":");
    pt_put_int(out, track.tid);
    if (phase == 'M')
        return;
    pt_put_string(out, ",\"ts\":");
    put_microseconds(out, time);
}

void put_duration(struct trace *trace, uint64_t ns)
{
    pt_put_string(trace->out, ",\"dur\":");
    put_microseconds(trace->out, ns);
}

void put_id(struct trace *trace, const char *category, uint64_t id)
{
    pt_put_string(trace->out, ",\"cat\":");
    pt_put_json(trace->out, pt_text_of(category));
    pt_put_string(trace->out, ",\"id\":");
    pt_put_uint(trace->out, id);
}

static void put_number(pt_buffer *out, pt_value value)
{
    bool negative = value.kind == PT_VALUE_INT && value.integer < 0;
    uint64_t size = negative ? -value.bits : value.bits;
    bool quoted = size > (uint64_t)MAX_EXACT;
    if (quoted)
        pt_put_char(out, '"');
    if (negative)
        pt_put_char(out, '-');
    pt_put_uint(out, size);
    if (quoted)
        pt_put_char(out, '"');
}

void put_argument(struct trace *trace, const char *name, pt_value value)
{
    pt_buffer *out = trace->out;
    if (value.kind == PT_VALUE_NONE || value.kind == PT_VALUE_STACK)
        return;
    pt_put_string(out, trace->has_args ? "," : ",\"args\":{");
    trace->has_args = true;
    pt_put_json(out, pt_text_of(name));
    pt_put_char(out, ':');
    if (value.kind == PT_VALUE_TEXT) {
        pt_put_json(out, (pt_text){value.text, value.length});
    } else if (value.kind == PT_VALUE_NAME) {
        pt_put_json(out, pt_name_text(value.name));
    } else if (value.kind == PT_VALUE_BOOL) {
        pt_put_string(out, value.bits ? "true" : "false");
    } else if (value.kind == PT_VALUE_ADDRESS) {
        pt_put_string(out, "\"0x");
        pt_put_hex(out, value.bits, 0, ' ');
        pt_put_char(out, '"');
    } else {
        put_number(out, value);
    }
}

void end_event(struct trace *trace)
{
    pt_put_string(trace->out, trace->has_args ? "}}" : "}");
    trace->has_args = false;
}

static void put_name(struct trace *trace, const char *what, struct track track, pt_text name)
{
    begin_event(trace, 'M', pt_text_of(what), track, 0);
    put_argument(trace, "name", PT_TEXT(name));
    end_event(trace);
}

static bool is_first_use(struct trace *trace, int64_t id)
{
    bool added;
    pt_map_insert(trace->named_tracks, PT_WORDS((uint64_t)id), &added);
    return added;
}

struct track cpu_track(struct trace *trace, int32_t cpu)
{
    struct track track = {CPU_PID, (int64_t)CPU_PID + 2 + PT_MAX(cpu, -1)};
    if (!is_first_use(trace, track.tid))
        return track;
    if (is_first_use(trace, CPU_PID))
        put_name(trace, "process_name", track, pt_text_of("CPUs"));
    trace->scratch.length = 0;
    if (cpu < 0)
        pt_put_string(&trace->scratch, "Unknown CPU");
    else
        pt_put_format(&trace->scratch, "CPU %d", cpu);
    put_name(trace, "thread_name", track, pt_buffer_text(&trace->scratch));
    return track;
}

static void name_thread(struct trace *trace, const pt_task *task, struct track track,
                        enum lane lane)
{
    pt_text comm = pt_name_text(task->comm);
    if (is_first_use(trace, track.pid) || task->tid == track.pid)
        put_name(trace, "process_name", track, comm);
    trace->scratch.length = 0;
    pt_put(&trace->scratch, comm);
    pt_put_string(&trace->scratch, lane == LANE_STATES ? " (state)" : "");
    put_name(trace, "thread_name", track, pt_buffer_text(&trace->scratch));
}

struct track task_track(struct trace *trace, const pt_task *task, int32_t cpu, enum lane lane)
{
    if (task->tid <= 0)
        return cpu_track(trace, cpu);
    struct thread *thread = pt_map_insert(trace->threads, PT_WORDS((uint64_t)task->tid), NULL);
    if (thread->serial != task->serial)
        *thread = (struct thread){task->serial, task->pid > 0 ? task->pid : task->tid};
    if (thread->comm != task->comm)
        *thread = (struct thread){thread->serial, thread->pid, .comm = task->comm};
    struct track track = {thread->pid, (int64_t)task->tid + (lane == LANE_STATES ? STATE_TIDS : 0)};
    if (task->comm && !thread->named[lane])
        name_thread(trace, task, track, lane);
    thread->named[lane] = true;
    return track;
}

bool find_state_track(struct trace *trace, int32_t tid, struct track *track)
{
    const pt_task *task = pt_find_task(trace->run, tid);
    if (task && pt_task_selected(trace->run, task))
        task_track(trace, task, -1, LANE_STATES);
    const struct thread *thread = pt_map_find(trace->threads, PT_WORDS((uint64_t)tid));
    if (thread)
        *track = (struct track){thread->pid, (int64_t)tid + STATE_TIDS};
    return thread != NULL;
}
