/*
 * A second thread drains the rings into blocks, so that a slow handler has some slack. From there
 * on, a live run takes the path of a recording.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/read_ahead.h"
#include "event/perf/names.h"
#include "event/perf/order.h"
#include "live/state.h"

#include <glob.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A sample is timed a little before it can be read, and longer if its CPU is a stalled guest's. */
enum { ROUND_MS = 40, WRITE_DELAY_MS = 20 };

struct stream {
    struct live_source *live;
    struct layouts layouts;
    struct tally tally;
    struct error *error; /* the second thread sets it only before its first block */
    pt_buffer gathered;
    PT_ARRAY(struct block *) ready; /* of this round, from `taken` on */
    size_t taken;
    enum { UNSTARTED, RUNNING, OVER } phase;
    uint64_t counted_until; /* by the kernel; zero if it counted nothing itself */
    atomic_bool cancelled;
};

static void finish_block(struct stream *stream)
{
    struct block *block = pt_alloc(1, sizeof *block);
    block->data = block->memory = resize(stream->gathered.data, stream->gathered.length);
    block->size = stream->gathered.length;
    stream->gathered = (pt_buffer){0};
    const char *fault = block_index(block, &stream->layouts, &stream->tally, true);
    if (fault)
        error_set(&stream->live->source.damage, STATUS_DAMAGED,
                  "writing records that cannot be read: %s", fault);
    *PT_PUSH(stream->ready) = block;
}

static void gather(void *context, pt_text first, pt_text second)
{
    struct stream *stream = context;
    pt_reserve(&stream->gathered, first.length + second.length);
    pt_put(&stream->gathered, first);
    pt_put(&stream->gathered, second);
    if (stream->gathered.length >= BLOCK_SIZE)
        finish_block(stream);
}

static bool start_capture(struct stream *stream)
{
    struct live_source *live = stream->live;
    return sampler_enable(&live->sampler, gather, stream, stream->error) &&
           (!live->counter ||
            kernel_counter_start(live->counter, &live->sampler, live->origin, stream->error)) &&
           target_start(live->target, stream->error);
}

static void stop_capture(struct stream *stream)
{
    if (stream->live->counter) {
        kernel_counter_stop(stream->live->counter);
        stream->counted_until = monotonic_ns();
    }
    sampler_stop(&stream->live->sampler, gather, stream);
}

static void read_round(struct stream *stream)
{
    struct sampler *sampler = &stream->live->sampler;
    if (stream->phase == UNSTARTED)
        stream->phase = start_capture(stream) ? RUNNING : OVER;
    else if (stream->cancelled || !sampler_wait(sampler, ROUND_MS))
        stream->phase = OVER;
    uint64_t safe_time = monotonic_ns() - WRITE_DELAY_MS * NS_PER_MS;
    if (stream->phase == OVER)
        stop_capture(stream);
    else
        sampler_drain(sampler, gather, stream);
    finish_block(stream);
    struct block *last = stream->ready.items[stream->ready.count - 1];
    last->safe_time = stream->tally.safe_time = safe_time;
    last->caught_up = true;
}

static void *produce_block(void *context)
{
    struct stream *stream = context;
    if (stream->taken == stream->ready.count) {
        if (stream->phase == OVER)
            return NULL;
        stream->taken = stream->ready.count = 0;
        read_round(stream);
    }
    return stream->ready.items[stream->taken++];
}

static struct event_type *type_of_event(struct live_source *live, size_t index)
{
    for (size_t i = 0; i < live->known.count; i++)
        if (live->known.items[i].type->capture.wanted && !index--)
            return live->known.items[i].type;
    return NULL;
}

static bool add_layouts(struct stream *stream, struct sink *sink)
{
    const struct sampler *sampler = &stream->live->sampler;
    for (size_t i = 0; i < sampler->events.count; i++) {
        const struct live_event *event = &sampler->events.items[i];
        struct event_type *type = type_of_event(stream->live, i);
        if (!type) {
            type = catalog_add(&stream->live->source.catalog, event->name, PT_TYPE_COUNTER,
                               stream->error);
            if (!type)
                return false;
            type->auxiliary = true;
            sink->new_type(sink, type);
        }
        type->public.details = attr_details(&event->attr);
        layouts_add(&stream->layouts, &event->attr, type);
    }
    for (size_t i = 0; i < sampler->descriptors.open.count; i++) {
        const struct descriptor *descriptor = &sampler->descriptors.open.items[i];
        layouts_add_id(&stream->layouts, stream->layouts.all.items[descriptor->event],
                       descriptor->id);
    }
    return true;
}

/* Where more than the target is captured, the host must know which tasks are the target's. */
static void mark_target(struct target *target, struct sink *sink)
{
    target_find_threads(target);
    for (size_t i = 0; i < target->threads.count; i++)
        sink->sideband(
            sink, &(struct sideband){SIDEBAND_FOLLOW, .pid = -1, .tid = target->threads.items[i],
                                     .follow = {target->kind == TARGET_WORKLOAD, target->inherit}});
}

/* A sample tells only the cgroup of the running task, and a wait ends before its task runs. */
static void place_in_cgroups(struct sink *sink)
{
    glob_t found = {0};
    glob("/proc/[0-9]*/task/[0-9]*/cgroup", GLOB_NOSORT, NULL, &found);
    pt_buffer text = {0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        text.length = 0;
        put_file(&text, "%s", found.gl_pathv[i]);
        const char *all = pt_buffer_string(&text);
        const char *line = strstr(all, "perf_event:/") ?: strstr(all, "0::/");
        const char *path = line ? strchr(line, '/') : NULL;
        int32_t tid =
            (int32_t)strtol(strstr(found.gl_pathv[i], "task/") + strlen("task/"), NULL, 10);
        if (path)
            sink->sideband(sink, &(struct sideband){SIDEBAND_CGROUP, .tid = tid,
                                                    .name = {path, strcspn(path, "\n")}});
    }
    free(text.data);
    globfree(&found);
}

static bool misses_switches(const struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->events.count; i++) {
        const struct live_event *event = &sampler->events.items[i];
        if (strcmp(event->name, "sched:sched_switch") == 0)
            return event->filter || (!event->system_wide && sampler->target->kind != TARGET_CPUS);
    }
    return !sampler->sees_all_tasks;
}

static struct block *next_block(struct stream *stream, struct read_ahead *ahead)
{
    return ahead ? read_ahead_take(ahead) : produce_block(stream);
}

static void consume_blocks(struct stream *stream, struct order *order)
{
    struct sink *sink = order->sink;
    struct read_ahead *ahead = read_ahead_start(produce_block, stream);
    struct block *block = next_block(stream, ahead);
    /* Forks are recorded only from now on, and a thread born before still has the events. */
    mark_target(stream->live->target, sink);
    for (; block; block = next_block(stream, ahead)) {
        uint64_t safe_time = block->safe_time;
        bool caught_up = block->caught_up;
        if (stream->cancelled) {
            block_free(block);
        } else if (order_add(order, block, stream->error) && caught_up) {
            order_deliver(order, safe_time);
            sink->idle(sink, safe_time);
        }
        stream->cancelled = sink->stop || stream->error->status != STATUS_OK;
    }
    order_finish(order, &stream->tally);
}

/* An event is captured in all tasks because its payload may name one of the target's. */
static bool check_events(const struct live_events *events, const struct target *target,
                         struct error *error)
{
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i].system_wide && target->kind != TARGET_CPUS && in_pid_namespace())
            return fail(error,
                        "%s names tasks by ids that this PID namespace cannot see. Run ptrace on "
                        "the host, or in a container started with --pid=host",
                        events->items[i].name);
    return true;
}

static bool open_wanted(struct live_source *live, struct error *error)
{
    struct live_events events = {0};
    live_source_wanted(&live->source, &events, &live->options);
    if (!events.count && !live->counter)
        return fail_usage(error, "no handler subscribes to an event, so there is nothing to trace");
    bool opened = check_events(&events, live->target, error) &&
                  sampler_open(&live->sampler, live->target, &events, &live->options, error);
    free(events.items);
    return opened;
}

/* Notes are no events, and the events that the kernel counted span the whole run. */
static void account_for_counter(const struct stream *stream, struct quality *quality)
{
    struct source *source = &stream->live->source;
    const struct event_type *notes = catalog_find(&source->catalog, note_event().name);
    *count_of_events(quality) -= notes ? notes->public.count : 0;
    source->input.start_time = stream->live->origin;
    source->input.end_time = PT_MAX(source->input.end_time, stream->counted_until);
}

bool stream_live(struct source *source, struct sink *sink, struct quality *quality,
                 struct error *error)
{
    struct live_source *live = (struct live_source *)source;
    struct stream *stream = pt_alloc(1, sizeof *stream);
    stream->live = live;
    stream->error = error;
    struct order order = {&stream->layouts, sink, quality};
    if (open_wanted(live, error) && add_layouts(stream, sink)) {
        source->input.per_task = misses_switches(&live->sampler);
        mark_target(live->target, sink);
        if (live->options.cgroups)
            place_in_cgroups(sink);
        live->origin = monotonic_ns();
        sink->idle(sink, live->origin);
        consume_blocks(stream, &order);
        tally_publish(&stream->tally, &stream->layouts, source, quality);
        if (live->counter)
            account_for_counter(stream, quality);
    }
    order_release(&order);
    layouts_release(&stream->layouts);
    tally_release(&stream->tally);
    free(stream->ready.items);
    free(stream);
    return error->status == STATUS_OK;
}
