#include "live/cure.h"

#include <errno.h>

bool means_unsupported(int number, const struct live_event *event)
{
    return !event->tracepoint && (number == ENOENT || number == EOPNOTSUPP || number == ENODEV);
}

void explain_open_failure(struct error *error, int number, const struct live_event *event,
                          int32_t tid)
{
    error_set(error, STATUS_FAILED, "cannot open %s%s: %s", event->name,
              tid == -1 ? " for every task" : "", strerror(number));
}

void explain_map_failure(struct error *error, int number, size_t bytes, size_t cpus)
{
    error_set(error, STATUS_FAILED, "cannot map %zu buffers of %zu bytes: %s", cpus, bytes,
              strerror(number));
}
