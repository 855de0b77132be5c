#include "live/sampler.h"

#include "base/text.h"
#include "live/cure.h"
#include "live/existing.h"
#include "live/ring.h"
#include "live/sampling.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { SMALLEST_RING = 64 << 10, READY_AT_ONCE = 64, DRAINING_NICENESS = -10 };

static void unmap_rings(struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->rings.count; i++)
        ring_unmap(&sampler->rings.items[i]);
}

/* The first descriptor on each CPU owns its ring. Returns zero or an errno. */
static int map_rings(struct sampler *sampler, size_t size)
{
    for (size_t i = 0; i < sampler->descriptors.open.count; i++) {
        const struct descriptor *descriptor = &sampler->descriptors.open.items[i];
        while (sampler->rings.count <= (size_t)descriptor->cpu)
            (void)PT_PUSH(sampler->rings);
        struct ring *ring = &sampler->rings.items[descriptor->cpu];
        if (!ring->control && !ring_map(ring, descriptor->fd, size))
            return errno;
    }
    return 0;
}

/* Unless the user chose a size, takes the largest that the limit on locked memory allows. */
static bool make_rings(struct sampler *sampler, const struct sampling_options *options,
                       struct error *error)
{
    size_t size = ring_size_for(sampler, options);
    for (int failure; (failure = map_rings(sampler, size)); size /= 2) {
        unmap_rings(sampler);
        if (options->ring_bytes || size <= SMALLEST_RING ||
            (failure != EPERM && failure != ENOMEM)) {
            explain_map_failure(error, failure, size, sampler->target->cpus.count);
            return false;
        }
    }
    return true;
}

static bool watch(struct sampler *sampler, int fd)
{
    return epoll_ctl(sampler->poll_fd, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){EPOLLIN, {.fd = fd}}) == 0;
}

/* A ring wakes every descriptor that shares it, so watching the dummy's is enough. */
static bool share_rings(struct sampler *sampler, struct error *error)
{
    sampler->poll_fd = epoll_create1(EPOLL_CLOEXEC);
    for (size_t i = 0; i < sampler->descriptors.open.count; i++) {
        const struct descriptor *descriptor = &sampler->descriptors.open.items[i];
        int owner = sampler->rings.items[descriptor->cpu].fd;
        if ((descriptor->fd != owner &&
             ioctl(descriptor->fd, PERF_EVENT_IOC_SET_OUTPUT, owner) != 0) ||
            (is_dummy(sampler, descriptor) && !watch(sampler, descriptor->fd)))
            return fail(error, "cannot connect %s to the buffer of CPU %d: %m",
                        sampler->events.items[descriptor->event].name, descriptor->cpu);
    }
    if (sampler->target->workload.pid)
        watch(sampler, sampler->target->workload.pidfd);
    return true;
}

bool sampler_open(struct sampler *sampler, struct target *target, const struct live_events *events,
                  const struct sampling_options *options, struct error *error)
{
    *sampler = (struct sampler){
        .target = target, .descriptors.per_cpu = true, .options = *options, .poll_fd = -1};
    return plan_sampling(sampler, events, options, error) &&
           descriptors_open(&sampler->descriptors, target, &sampler->events, error) &&
           make_rings(sampler, options, error) && share_rings(sampler, error);
}

bool sampler_enable(struct sampler *sampler, record_consumer *consume, void *context,
                    struct error *error)
{
    /* Where it may, the thread that drains outranks what it traces. The workload is forked by now.
     */
    setpriority(PRIO_PROCESS, (id_t)gettid(), DRAINING_NICENESS);
    /* With the side band on first, no task can slip between /proc and the kernel's records. */
    for (size_t i = 0; i < sampler->descriptors.open.count; i++) {
        const struct descriptor *descriptor = &sampler->descriptors.open.items[i];
        if (is_dummy(sampler, descriptor) &&
            !sampler->events.items[descriptor->event].attr.enable_on_exec)
            ioctl(descriptor->fd, PERF_EVENT_IOC_ENABLE, 0);
    }
    describe_existing(sampler, consume, context);
    return descriptors_enable(&sampler->descriptors, &sampler->events, error);
}

bool sampler_start(struct sampler *sampler, record_consumer *consume, void *context,
                   struct error *error)
{
    return sampler_enable(sampler, consume, context, error) && target_start(sampler->target, error);
}

bool sampler_wait(struct sampler *sampler, int limit_ms)
{
    struct epoll_event ready[READY_AT_ONCE];
    int count = epoll_wait(sampler->poll_fd, ready, READY_AT_ONCE,
                           target_patience_ms(sampler->target, limit_ms));
    for (int i = 0; i < count; i++)
        if (ready[i].events & EPOLLHUP) /* its thread has ended */
            epoll_ctl(sampler->poll_fd, EPOLL_CTL_DEL, ready[i].data.fd, NULL);
    return !target_is_over(sampler->target);
}

bool sampler_drain(struct sampler *sampler, record_consumer *consume, void *context)
{
    bool any = false;
    for (size_t i = 0; i < sampler->rings.count; i++)
        if (sampler->rings.items[i].control)
            any |= ring_drain(&sampler->rings.items[i], consume, context);
    return any;
}

void sampler_stop(struct sampler *sampler, record_consumer *consume, void *context)
{
    descriptors_disable(&sampler->descriptors);
    sampler_drain(sampler, consume, context);
    /* A ring that is still full has had no room for its LOST record. */
    pt_buffer records = {0};
    for (size_t i = 0; i < sampler->descriptors.open.count; i++) {
        const struct descriptor *descriptor = &sampler->descriptors.open.items[i];
        struct {
            uint64_t value, id, lost;
        } reading;
        if (read(descriptor->fd, &reading, sizeof reading) == sizeof reading && reading.lost)
            put_made_up_record(&records, descriptor,
                               (struct perf_event_header){PERF_RECORD_LOST_SAMPLES},
                               BYTES_OF(reading.lost), NULL);
    }
    if (records.length)
        consume(context, pt_buffer_text(&records), (pt_text){"", 0});
    free(records.data);
}

void sampler_close(struct sampler *sampler)
{
    unmap_rings(sampler);
    if (sampler->poll_fd >= 0)
        close(sampler->poll_fd);
    descriptors_close(&sampler->descriptors);
    free(sampler->rings.items);
    free(sampler->events.items);
}
