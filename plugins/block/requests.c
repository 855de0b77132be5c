/*
 * Publishes block.request. The kernel's events name a request only by its device, first sector and
 * operation, so that is the key, from its submission through its issue to its completion.
 */
#include <ptrace/plugin.h>

#include <fnmatch.h>
#include <stdio.h>

#define ISSUE "block:block_rq_issue"
#define COMPLETE "block:block_rq_complete"
#define ALLOCATE "block:block_getrq"
#define INSERT "block:block_rq_insert"
#define REQUEUE "block:block_rq_requeue"
#define FRONT_MERGE "block:block_bio_frontmerge"
#define MERGE "block:block_rq_merge"

enum { MINOR_BITS = 20, SECTOR_BYTES = 512, MAX_TWINS = 64 };

struct block_request {
    pt_interval interval;
    const pt_name *device, *operation, *rwbs;
    int64_t major, minor, sector, bytes, error, queued;
};

/* Twins are requests in flight with the same key. They are numbered as they should end. */
struct key {
    uint64_t device, sector, operation, twin;
};

struct submission {
    pt_task *task; /* held */
    uint64_t time;
};

struct flight {
    struct submission submission;
    const pt_name *rwbs;
    uint64_t start, sector, bytes, sectors_left;
    int64_t queued, error;
    int32_t cpu;
};

struct device {
    const pt_name *name;
    uint64_t latest_landed; /* the latest issue among its completed requests */
};

struct reader {
    struct requests *self;
    const pt_field *device, *sector, *sectors, *rwbs, *bytes, *error;
};

enum { KEY_WORDS = sizeof(struct key) / sizeof(uint64_t), READERS = 7 };

struct requests {
    pt_run *run;
    const pt_type *type;
    pt_map *submitted, *in_flight, *devices;
    struct reader readers[READERS];
    size_t reader_count;
    bool sees_allocations;
    uint64_t *discarded, *unseen_starts;
};

/* A leading F asks for a flush first, unless no operation follows it. */
static uint8_t operation_of(pt_text rwbs)
{
    if (rwbs.length > 1 && rwbs.data[0] == 'F' && strchr("RWDFNZ", rwbs.data[1]))
        return (uint8_t)rwbs.data[1];
    return rwbs.length ? (uint8_t)rwbs.data[0] : 'N';
}

/* A request without data has no sector: its events give 0, -1, or whatever was left there. */
static struct key key_of(const struct reader *reader, const pt_event *event)
{
    return (struct key){pt_uint(event, reader->device),
                        pt_uint(event, reader->sectors) ? pt_uint(event, reader->sector)
                                                        : UINT64_MAX,
                        operation_of(pt_string(event, reader->rwbs))};
}

static const pt_name *operation_name(uint64_t letter)
{
    return pt_name_of(letter == 'R'   ? "read"
                      : letter == 'W' ? "write"
                      : letter == 'F' ? "flush"
                      : letter == 'D' ? "discard"
                                      : "other");
}

static struct device *device_of(struct requests *self, uint64_t number)
{
    struct device *device = pt_map_insert(self->devices, &number, NULL);
    if (!device->name) {
        char text[32];
        (void)snprintf(text, sizeof text, "%u,%u", (unsigned)(number >> MINOR_BITS),
                       (unsigned)number & ((1U << MINOR_BITS) - 1));
        device->name = pt_name_of(text);
    }
    return device;
}

/* Takes over the hold on its task. */
static void submit(struct requests *self, struct key key, struct submission submission)
{
    struct submission *place = pt_map_insert(self->submitted, &key.device, NULL);
    if (place->task)
        pt_task_drop(place->task);
    *place = submission;
}

/* The block layer's own workers, and interrupts, pass on the requests of others. */
static struct submission submission_by(struct requests *self, const pt_event *event)
{
    pt_context context = pt_event_context(event);
    const pt_name *comm = event->task->comm;
    bool proxy = context == PT_IN_HARDIRQ || context == PT_IN_SOFTIRQ ||
                 (comm && fnmatch("kworker/*H*", comm->data, 0) == 0);
    pt_task *task = proxy ? pt_task_of(self->run, -1, -1) : event->task;
    return (struct submission){pt_task_hold(task), event->time};
}

static void on_allocate(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct key key = key_of(reader, event), flush = {key.device, UINT64_MAX, 'F'};
    pt_text rwbs = pt_string(event, reader->rwbs);
    bool flushes = rwbs.length && rwbs.data[0] == 'F';
    if (flushes)
        submit(reader->self, flush, (struct submission){pt_task_hold(event->task), event->time});
    if (!flushes || key.sector != UINT64_MAX)
        submit(reader->self, key, (struct submission){pt_task_hold(event->task), event->time});
}

static void on_insert(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct requests *self = reader->self;
    struct key key = key_of(reader, event);
    struct submission submission = submission_by(self, event);
    if (pt_map_find(self->submitted, &key.device) &&
        (self->sees_allocations || submission.task != event->task))
        pt_task_drop(submission.task);
    else
        submit(self, key, submission);
}

/* The request that began where this data ends now begins with it. */
static void on_front_merge(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct key key = key_of(reader, event), old = key;
    struct submission submission;
    old.sector += pt_uint(event, reader->sectors);
    if (pt_map_remove(reader->self->submitted, &old.device, &submission))
        submit(reader->self, key, submission);
}

static void on_merge(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct key key = key_of(reader, event);
    struct submission submission;
    if (pt_map_remove(reader->self->submitted, &key.device, &submission))
        pt_task_drop(submission.task);
}

static void discard(struct requests *self, const struct flight *flight)
{
    *self->discarded += pt_task_selected(self->run, flight->submission.task);
    pt_task_drop(flight->submission.task);
}

static bool take_first(struct requests *self, struct key key, struct flight *first)
{
    if (!pt_map_remove(self->in_flight, &key.device, first))
        return false;
    struct key next = key;
    struct flight twin;
    for (next.twin++; pt_map_remove(self->in_flight, &next.device, &twin); key.twin = next.twin++)
        *(struct flight *)pt_map_insert(self->in_flight, &key.device, NULL) = twin;
    return true;
}

/* The first twin that is surely still in flight: the completions of others may have been lost. */
static bool land(struct requests *self, struct key key, struct flight *flight)
{
    while (take_first(self, key, flight)) {
        if (flight->start <= pt_now(self->run) &&
            !pt_lost_since(self->run, flight->start, PT_ANY_CPU))
            return true;
        discard(self, flight);
    }
    return false;
}

/*
 * A twin that later requests have overtaken goes to the back. The kernel drops some events without
 * saying so, and one missed completion must not lengthen every later request for that sector.
 */
static void launch(struct requests *self, struct key key, struct flight flight)
{
    for (struct flight *twin; (twin = pt_map_find(self->in_flight, &key.device)); key.twin++) {
        if (twin->start < device_of(self, key.device)->latest_landed) {
            struct flight overtaken = *twin;
            *twin = flight;
            flight = overtaken;
        }
    }
    if (key.twin == MAX_TWINS)
        discard(self, &flight);
    else
        *(struct flight *)pt_map_insert(self->in_flight, &key.device, NULL) = flight;
}

static void on_issue(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct requests *self = reader->self;
    struct key key = key_of(reader, event);
    struct flight flight = {.rwbs = pt_intern(pt_string(event, reader->rwbs)),
                            .start = event->time,
                            .sector = key.sector,
                            .sectors_left = pt_uint(event, reader->sectors),
                            .queued = PT_UNKNOWN,
                            .cpu = event->cpu};
    flight.bytes =
        reader->bytes ? pt_uint(event, reader->bytes) : flight.sectors_left * SECTOR_BYTES;
    struct submission *submission = &flight.submission;
    bool seen = pt_map_remove(self->submitted, &key.device, submission);
    if (seen && submission->time <= event->time &&
        !pt_lost_since(self->run, submission->time, PT_ANY_CPU)) {
        flight.queued = (int64_t)(event->time - submission->time);
    } else {
        if (seen)
            pt_task_drop(submission->task);
        *submission = submission_by(self, event);
    }
    launch(self, key, flight);
}

/* The device refused it for now, so it is queued again. */
static void on_requeue(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct key key = key_of(reader, event);
    struct flight flight;
    if (land(reader->self, key, &flight))
        submit(reader->self, key, flight.submission);
}

static void publish(struct requests *self, struct key key, const struct flight *flight, bool open)
{
    struct block_request request = {
        {flight->start, pt_now(self->run) - flight->start, open},
        device_of(self, key.device)->name,
        operation_name(key.operation),
        flight->rwbs,
        .major = (int64_t)(key.device >> MINOR_BITS),
        .minor = (int64_t)(key.device & ((1U << MINOR_BITS) - 1)),
        .sector = flight->sector == UINT64_MAX ? PT_UNKNOWN : (int64_t)flight->sector,
        .bytes = (int64_t)flight->bytes,
        .error = open ? PT_UNKNOWN : flight->error,
        .queued = flight->queued,
    };
    pt_publish(self->run, self->type, flight->submission.task, flight->cpu, NULL,
               &request.interval);
}

/* A write that asked for a flush completes once more, without data and without an issue. */
static void on_complete(void *state, const pt_event *event)
{
    const struct reader *reader = state;
    struct requests *self = reader->self;
    struct key key = key_of(reader, event);
    uint64_t done = pt_uint(event, reader->sectors), discarded = *self->discarded;
    struct flight flight;
    if (!land(self, key, &flight)) {
        *self->unseen_starts += (done || key.operation == 'F') && discarded == *self->discarded;
        return;
    }
    if (!flight.error)
        flight.error = reader->error ? pt_int(event, reader->error) : PT_UNKNOWN;
    if (done < flight.sectors_left) {
        flight.sectors_left -= done;
        key.sector += done;
        launch(self, key, flight);
        return;
    }
    struct device *device = device_of(self, key.device);
    device->latest_landed = PT_MAX(device->latest_landed, flight.start);
    publish(self, key, &flight, false);
    pt_task_drop(flight.submission.task);
}

static void *bind_reader(pt_run *run, void *state, const pt_type *type)
{
    struct requests *self = state;
    if (self->reader_count == READERS)
        return NULL;
    struct reader *reader = &self->readers[self->reader_count++];
    const pt_field *error = pt_find_field(type, "error");
    *reader = (struct reader){self,
                              pt_bind(run, type, "dev"),
                              pt_bind(run, type, "sector"),
                              pt_bind(run, type, "nr_sector"),
                              pt_bind(run, type, "rwbs"),
                              pt_find_field(type, "bytes"),
                              error ? error : pt_find_field(type, "errors")};
    return reader;
}

static bool follow(struct requests *self, const char *event, pt_handler *handler)
{
    return pt_on(self->run, event, handler, self, bind_reader, .optional = true, .all = true,
                 .system_wide = true);
}

static void start(pt_run *run, void *state)
{
    struct requests *self = state;
    *self = (struct requests){
        .run = run,
        .type = pt_demand_for(run, "block.request").type,
        .submitted = pt_map_new(KEY_WORDS, sizeof(struct submission)),
        .in_flight = pt_map_new(KEY_WORDS, sizeof(struct flight)),
        .devices = pt_map_new(1, sizeof(struct device)),
        .discarded = pt_discarded_intervals(run),
        .unseen_starts = pt_unseen_starts(run),
    };
    follow(self, ISSUE, on_issue);
    follow(self, COMPLETE, on_complete);
    follow(self, INSERT, on_insert);
    follow(self, REQUEUE, on_requeue);
    follow(self, FRONT_MERGE, on_front_merge);
    follow(self, MERGE, on_merge);
    self->sees_allocations = follow(self, ALLOCATE, on_allocate);
}

static void finish(pt_run *run, void *state)
{
    struct requests *self = state;
    for (size_t i = 0; i < pt_map_count(self->in_flight); i++) {
        const struct flight *flight = pt_map_value_at(self->in_flight, i);
        struct key key;
        memcpy(&key, pt_map_key_at(self->in_flight, i), sizeof key);
        if (pt_lost_since(run, flight->start, PT_ANY_CPU))
            *self->discarded += pt_task_selected(run, flight->submission.task);
        else
            publish(self, key, flight, true);
    }
}

/* The values of both maps begin with a submission. */
static void release_map(pt_map *map)
{
    for (size_t i = 0; map && i < pt_map_count(map); i++)
        pt_task_drop(((struct submission *)pt_map_value_at(map, i))->task);
    pt_map_free(map);
}

static void release(void *state)
{
    struct requests *self = state;
    release_map(self->submitted);
    release_map(self->in_flight);
    pt_map_free(self->devices);
}

#define NAME_FIELD(member) PT_FIELD(struct block_request, member, PT_FIELD_NAME)
#define INT_FIELD(member) PT_FIELD(struct block_request, member, PT_FIELD_INT)

PT_PLUGIN(.name = "block", .summary = "Pairs the issues and completions of block requests",
          .publishes = PT_PUBLISHES({
              .name = "block.request",
              .summary = "A request to a block device, from issue to completion",
              .fields = PT_FIELDS(NAME_FIELD(device), INT_FIELD(major), INT_FIELD(minor),
                                  INT_FIELD(sector), INT_FIELD(bytes), NAME_FIELD(operation),
                                  NAME_FIELD(rwbs), INT_FIELD(error), INT_FIELD(queued)),
              .needs = PT_STRINGS(ISSUE, COMPLETE),
              .uses = PT_STRINGS(ALLOCATE, INSERT, REQUEUE, FRONT_MERGE, MERGE),
          }),
          .state_size = sizeof(struct requests), .start = start, .finish = finish,
          .release = release);
