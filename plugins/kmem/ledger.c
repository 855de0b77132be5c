/* The ledger's slower paths: moving objects to and from its map, and the end of the input. */
#include "ledger.h"

#include <stdlib.h>

enum { ORIGIN_WORDS = sizeof(struct origin) / sizeof(uint64_t) };

static void on_gap(void *state, const pt_gap *gap)
{
    struct ledger *ledger = state;
    ledger->any_loss |= gap->kind == PT_GAP_LOST;
}

bool ledger_start(struct ledger *ledger, pt_run *run, const char *event)
{
    ledger->run = run;
    ledger->demand = pt_demand_for(run, event);
    ledger->settled = pt_map_new(1, sizeof(struct birth));
    ledger->origins = pt_map_new(ORIGIN_WORDS, sizeof(uint32_t));
    ledger->gfp_names = pt_map_new(1, sizeof(const pt_name *));
    ledger->frees_not_seen =
        pt_counter(run, "frees_not_seen", "objects were freed unseen (their address was reused)");
    ledger->doubtful = pt_counter(run, "doubtful_live_objects",
                                  "objects that seem live may have been freed in lost events");
    pt_on_gap(run, on_gap, ledger);
    return ledger->demand.type;
}

static void settle(struct ledger *ledger, struct allocation *allocation)
{
    if (!allocation->birth.task)
        return;
    uint64_t key[ORIGIN_WORDS];
    memcpy(key, &allocation->origin, sizeof key);
    bool is_new;
    uint32_t *number = pt_map_insert(ledger->origins, key, &is_new);
    if (is_new)
        *number = (uint32_t)pt_map_count(ledger->origins) - 1;
    allocation->birth.origin = *number;
    *(struct birth *)pt_map_insert(ledger->settled, &allocation->address, NULL) = allocation->birth;
    allocation->birth.task = NULL;
}

static void recall_origin(const struct ledger *ledger, struct allocation *allocation)
{
    memcpy(&allocation->origin, pt_map_key_at(ledger->origins, allocation->birth.origin),
           sizeof allocation->origin);
}

void ledger_swap_in(struct ledger *ledger, struct allocation *place, uint64_t address)
{
    settle(ledger, place);
    place->address = address;
    if (pt_map_remove(ledger->settled, &address, &place->birth))
        recall_origin(ledger, place);
}

const pt_name *ledger_name_gfp(struct ledger *ledger, const pt_type *type, const pt_field *field,
                               uint64_t flags)
{
    const pt_name **name = pt_map_insert(ledger->gfp_names, &flags, NULL);
    if (*name)
        return *name;
    pt_buffer text = {0};
    if (!pt_put_field_names(&text, type, field, flags)) {
        pt_put_string(&text, "0x");
        pt_put_hex(&text, flags, 0, '0');
    }
    *name = pt_intern(pt_buffer_text(&text));
    free(text.data);
    return *name;
}

static size_t settle_all(struct ledger *ledger)
{
    for (size_t place = 0; place < PT_COUNT(ledger->recent); place++)
        settle(ledger, &ledger->recent[place]);
    return pt_map_count(ledger->settled);
}

void ledger_finish(struct ledger *ledger)
{
    size_t count = settle_all(ledger);
    for (size_t i = 0; i < count; i++) {
        const struct birth *birth = pt_map_value_at(ledger->settled, i);
        struct allocation allocation = {*pt_map_key_at(ledger->settled, i), *birth};
        recall_origin(ledger, &allocation);
        ledger_retire(ledger, &allocation, STILL_LIVE, pt_now(ledger->run), -1);
    }
    pt_map_clear(ledger->settled);
    if (count && misses_frees(ledger->run))
        pt_warn(ledger->run,
                "the recording follows only some tasks or CPUs, and others may free their memory: "
                "a live %s means only \"free not seen\" (record with -a)",
                ledger->demand.type->name);
}

void ledger_release(struct ledger *ledger)
{
    for (size_t i = settle_all(ledger); i--;)
        pt_task_drop(((struct birth *)pt_map_value_at(ledger->settled, i))->task);
    pt_map_free(ledger->settled);
    pt_map_free(ledger->origins);
    pt_map_free(ledger->gfp_names);
}
