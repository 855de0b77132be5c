/*
 * Deferred callchains. The kernel may end a sample's chain with a cookie, and write the user's part
 * only when the task returns to user mode. Ordering holds back until that record has been read, so
 * a sample is delivered whole and in its place.
 */
#ifndef EVENT_PERF_DEFERRED_H
#define EVENT_PERF_DEFERRED_H

#include "event/perf/record.h"
#include "event/sample.h"

#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

static inline bool chain_is_deferred(struct words chain)
{
    return chain.count >= 2 &&
           load_u64(chain.data + 8 * (chain.count - 2)) == CONTEXT_USER_DEFERRED;
}

/* On the reading thread: the cookies seen lately. A zeroed one is empty. */
struct awaited_chains {
    pt_map *by_cookie;
    uint64_t bytes_read;
};

void await_chain(struct awaited_chains *awaited, struct words chain, uint64_t time);
void note_chain_arrived(struct awaited_chains *awaited, const uint8_t *record, uint64_t time);
/* After `bytes` more were read: `safe_time`, or less if a sample before it is still incomplete. */
uint64_t time_with_whole_chains(struct awaited_chains *awaited, uint64_t safe_time, size_t bytes);

enum { LINGERING_CHAINS = 1024 };

/*
 * On the delivering thread: copies of the records whose time has not come, and of the latest whose
 * time has, since a task is still sampled between its record and user mode. A zeroed one is empty.
 */
struct deferred_chains {
    pt_map *by_cookie;
    pt_buffer joined;
    uint64_t lingering[LINGERING_CHAINS], delivered; /* a ring of cookies, and its position */
};

void deferred_keep(struct deferred_chains *chains, const uint8_t *record);
void deferred_retire(struct deferred_chains *chains, const uint8_t *record);
/* Gives the sample its whole chain, which is good until the next call. False if none came. */
bool deferred_complete(struct deferred_chains *chains, struct sample *sample);
void deferred_release(struct deferred_chains *chains);

#endif
