/* Joins a sample to the user's part of its chain, by their cookie. */
#include "event/perf/deferred.h"

#include "base/text.h"

#include <stdlib.h>

/*
 * A task may sleep until the recording ends, so there is a limit to how far its record is sought.
 */
enum { PATIENCE_BYTES = 1 << 30 };

struct cookie {
    uint64_t time, bytes_read;
    bool arrived;
};

static uint64_t cookie_of_chain(struct words chain)
{
    return load_u64(chain.data + 8 * (chain.count - 1));
}

static uint64_t cookie_of_record(const uint8_t *record)
{
    struct cursor body = record_body(record);
    return cursor_u64(&body);
}

static struct cookie *note_cookie(struct awaited_chains *awaited, uint64_t cookie, uint64_t time)
{
    if (!awaited->by_cookie)
        awaited->by_cookie = pt_map_new(1, sizeof(struct cookie));
    bool is_new;
    struct cookie *seen = pt_map_insert(awaited->by_cookie, &cookie, &is_new);
    if (is_new)
        *seen = (struct cookie){time, awaited->bytes_read};
    return seen;
}

void await_chain(struct awaited_chains *awaited, struct words chain, uint64_t time)
{
    struct cookie *seen = note_cookie(awaited, cookie_of_chain(chain), time);
    if (!seen->arrived)
        seen->time = PT_MIN(seen->time, time);
}

/* It may come first in the file, from another CPU's buffer, so it is remembered until its time. */
void note_chain_arrived(struct awaited_chains *awaited, const uint8_t *record, uint64_t time)
{
    *note_cookie(awaited, cookie_of_record(record), time) =
        (struct cookie){time, awaited->bytes_read, true};
}

uint64_t time_with_whole_chains(struct awaited_chains *awaited, uint64_t safe_time, size_t bytes)
{
    uint64_t whole_until = safe_time;
    awaited->bytes_read += bytes;
    for (size_t i = safe_time && awaited->by_cookie ? pt_map_count(awaited->by_cookie) : 0; i--;) {
        const struct cookie *seen = pt_map_value_at(awaited->by_cookie, i);
        uint64_t cookie = *pt_map_key_at(awaited->by_cookie, i);
        if (seen->arrived ? seen->time < safe_time
                          : awaited->bytes_read - seen->bytes_read > PATIENCE_BYTES)
            pt_map_remove(awaited->by_cookie, &cookie, NULL);
        else if (!seen->arrived)
            whole_until = PT_MIN(whole_until, seen->time - (seen->time > 0));
    }
    return whole_until;
}

void deferred_keep(struct deferred_chains *chains, const uint8_t *record)
{
    struct cursor body = record_body(record);
    uint64_t cookie = cursor_u64(&body), count = cursor_u64(&body);
    const char *addresses = (const char *)cursor_take_array(&body, count, sizeof(uint64_t));
    if (!addresses)
        return;
    if (!chains->by_cookie)
        chains->by_cookie = pt_map_new(1, sizeof(pt_buffer));
    pt_buffer *kept = pt_map_insert(chains->by_cookie, &cookie, NULL);
    kept->length = 0;
    pt_put(kept, (pt_text){addresses, count * sizeof(uint64_t)});
}

void deferred_retire(struct deferred_chains *chains, const uint8_t *record)
{
    pt_buffer kept;
    uint64_t *oldest = &chains->lingering[chains->delivered++ % LINGERING_CHAINS];
    if (chains->by_cookie && pt_map_remove(chains->by_cookie, oldest, &kept))
        free(kept.data);
    *oldest = cookie_of_record(record);
}

bool deferred_complete(struct deferred_chains *chains, struct sample *sample)
{
    static const uint64_t user = (uint64_t)PERF_CONTEXT_USER;
    const pt_buffer *rest =
        chains->by_cookie ? pt_map_find(chains->by_cookie, PT_WORDS(cookie_of_chain(sample->chain)))
                          : NULL;
    sample->chain.count -= 2;
    if (!rest)
        return false;
    pt_buffer *joined = &chains->joined;
    joined->length = 0;
    pt_put(joined, (pt_text){(const char *)sample->chain.data, sample->chain.count * sizeof user});
    pt_put(joined, BYTES_OF(user));
    pt_put(joined, pt_buffer_text(rest));
    sample->chain = (struct words){(const uint8_t *)joined->data, joined->length / sizeof user};
    return true;
}

void deferred_release(struct deferred_chains *chains)
{
    for (size_t i = 0; chains->by_cookie && i < pt_map_count(chains->by_cookie); i++)
        free(((pt_buffer *)pt_map_value_at(chains->by_cookie, i))->data);
    pt_map_free(chains->by_cookie);
    free(chains->joined.data);
}
