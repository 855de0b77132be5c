/*
 * With `-e '{a,b}:S'` only the leader is sampled, and its samples carry every member's running
 * count. Each member that has advanced gets an event, whose period is the advance.
 */
#include "event/perf/order.h"

static void deliver_member(struct order *order, const struct sample *leader, uint64_t id,
                           uint64_t count)
{
    const struct layout *member = layout_by_id(order->layouts, id);
    if (!member)
        return;
    if (!order->last_counts)
        order->last_counts = pt_map_new(2, sizeof(uint64_t));
    /* Each thread that inherits a counter counts from zero. */
    uint64_t *last = pt_map_insert(
        order->last_counts, PT_WORDS(id, member->attr.inherit ? (uint64_t)leader->tid : 0), NULL);
    struct sample sample = *leader;
    sample.event.type = &member->type->public;
    sample.event.period = count >= *last ? count - *last : count;
    *last = count;
    bool has_its_payload = sample.event.type == leader->event.type || !member->type->min_payload;
    if (sample.event.period && member->type->capture.wanted && has_its_payload)
        order->sink->sample(order->sink, &sample);
}

void deliver_group(struct order *order, const struct layout *layout, const struct sample *leader)
{
    uint64_t format = layout->attr.read_format;
    struct cursor counters = {leader->extras->counters.data,
                              leader->extras->counters.count * sizeof(uint64_t)};
    uint64_t members = format & PERF_FORMAT_GROUP ? cursor_u64(&counters) : 1;
    for (uint64_t i = 0; i < members; i++) {
        if (!i && (format & PERF_FORMAT_GROUP))
            cursor_take_array(&counters, counter_time_words(format), sizeof(uint64_t));
        uint64_t count = cursor_u64(&counters);
        if (!(format & PERF_FORMAT_GROUP))
            cursor_take_array(&counters, counter_time_words(format), sizeof(uint64_t));
        deliver_member(order, leader, cursor_u64(&counters), count);
        cursor_take_array(&counters, counter_words(format) - 2, sizeof(uint64_t));
    }
}
