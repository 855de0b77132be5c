/*
 * From keys to groups, and back. A key is packed as one word of kinds, a byte each, and then one
 * word for each value; values that are equal pack alike, whatever their kinds.
 */
#include "base/hash.h"
#include "results/result.h"

#include <ptrace/task.h>

#include <math.h>

static const pt_name *intern_recent(pt_result *result, pt_text text)
{
    uint32_t head = 0, tail = 0;
    if (text.length >= sizeof head) {
        memcpy(&head, text.data, sizeof head);
        memcpy(&tail, text.data + text.length - sizeof tail, sizeof tail);
    } else if (text.length) {
        head = (uint8_t)text.data[0] | (uint32_t)(uint8_t)text.data[text.length / 2] << 8;
        tail = (uint8_t)text.data[text.length - 1];
    } else {
        text.data = "";
    }
    uint64_t hash = hash_word(text.length, (uint64_t)head << 32 | tail);
    const pt_name **recent = &result->recent_names[hash >> (64 - RECENT_BITS)];
    if (!*recent || (*recent)->length != text.length ||
        memcmp((*recent)->data, text.data, text.length) != 0)
        *recent = pt_intern(text);
    return *recent;
}

static inline __attribute__((always_inline)) pt_value canonical(pt_result *result, pt_value value)
{
    if (value.kind == PT_VALUE_NAME || value.kind == PT_VALUE_INT)
        return value;
    if (value.kind == PT_VALUE_TEXT)
        return PT_NAME(intern_recent(result, cell_text(value)));
    if (value.kind == PT_VALUE_UINT && value.integer >= 0)
        return PT_INT(value.integer);
    if (value.kind == PT_VALUE_REAL)
        return isnan(value.real) ? PT_NONE : number_value(value.real);
    if (value.kind == PT_VALUE_NONE || (value.kind == PT_VALUE_TASK && !value.task))
        return PT_NONE;
    return value;
}

static inline void pack(pt_result *result, const pt_value *key, uint64_t *words)
{
    uint64_t kinds = 0;
    for (size_t i = 0; i < result->table.key_count; i++) {
        pt_value value = canonical(result, key[i]);
        kinds |= (uint64_t)value.kind << (8 * i);
        words[1 + i] = value.bits;
    }
    words[0] = kinds;
}

static pt_value unpack(const uint64_t *words, size_t index)
{
    return (pt_value){.kind = (uint8_t)(words[0] >> (8 * index)), .bits = words[1 + index]};
}

static __attribute__((noinline)) pt_group *add_group(pt_result *result, const uint64_t *words)
{
    for (size_t i = 0; i < result->table.key_count; i++) {
        pt_value value = unpack(words, i);
        if (value.kind == PT_VALUE_TASK)
            pt_task_hold(value.task);
        result->may_merge |= value.kind == PT_VALUE_SYMBOL || value.kind == PT_VALUE_STACK;
    }
    return *(pt_group **)pt_map_insert(result->groups, words, NULL) = group_new(result);
}

static __attribute__((noinline)) pt_group *find_group(pt_result *result, const pt_value *key)
{
    uint64_t words[1 + PT_MAX_KEYS];
    pack(result, key, words);
    pt_group **group = pt_map_find(result->groups, words);
    return group ? *group : add_group(result, words);
}

pt_group *pt_group_of(pt_result *result, const pt_value *key)
{
    if (result->table.key_count != 1)
        return find_group(result, key);
    pt_value value = canonical(result, *key);
    struct recent_group *recent =
        &result->recent_groups[hash_word(0, value.bits) >> (64 - RECENT_BITS)];
    if (PT_UNLIKELY(recent->bits != value.bits || recent->kind != value.kind || !recent->group))
        *recent = (struct recent_group){value.kind, value.bits, find_group(result, key)};
    return recent->group;
}

void pt_add(pt_result *result, const pt_value *key, int64_t amount)
{
    pt_group_add(pt_group_of(result, key), amount);
}

void groups_clear(pt_result *result)
{
    for (size_t index = 0; index < pt_map_count(result->groups); index++) {
        for (size_t i = 0; i < result->table.key_count; i++) {
            pt_value value = unpack(pt_map_key_at(result->groups, index), i);
            if (value.kind == PT_VALUE_TASK)
                pt_task_drop(value.task);
        }
        group_release(*(pt_group **)pt_map_value_at(result->groups, index));
    }
    pt_map_clear(result->groups);
    memset(result->recent_groups, 0, sizeof result->recent_groups);
    result->may_merge = false;
}

/* What finds the groups whose keys look the same. */
struct lookalikes {
    pt_map *stacks; /* from a hash of frame names to the first stack that has them */
    pt_map *rows;   /* from a packed key, as it is shown, to its struct row * */
};

static const pt_stack *first_alike(pt_result *result, pt_map *stacks, const pt_stack *stack)
{
    pt_frames frames = names_frames(result->names, stack);
    uint64_t hash = hash_seed;
    for (size_t i = 0; i < frames.count; i++)
        hash = hash_word(
            hash, (uintptr_t)names_frame(result->names, frames.items[i], result->table.annotate));
    for (;; hash++) {
        const pt_stack **first = pt_map_insert(stacks, &hash, NULL);
        if (!*first)
            *first = stack;
        if (compare_cells(result, PT_STACK(*first), PT_STACK(stack)) == 0)
            return *first;
    }
}

/* Where the row of a key that looks like this one is, or belongs. */
static struct row **row_alike(pt_result *result, struct lookalikes *seen, const uint64_t *words)
{
    pt_value key[PT_MAX_KEYS];
    for (size_t i = 0; i < result->table.key_count; i++) {
        key[i] = unpack(words, i);
        if (key[i].kind == PT_VALUE_SYMBOL)
            key[i] = names_show(result->names, key[i]);
        else if (key[i].kind == PT_VALUE_STACK)
            key[i].stack = first_alike(result, seen->stacks, key[i].stack);
    }
    uint64_t shown[1 + PT_MAX_KEYS];
    pack(result, key, shown);
    return pt_map_insert(seen->rows, shown, NULL);
}

static struct row *add_row(pt_result *result, const uint64_t *words, pt_group *group)
{
    struct row *row = row_new(result);
    row->order = result->rows.count;
    row->group = group;
    for (size_t i = 0; i < result->table.key_count; i++)
        row->cells[i] = names_show(result->names, unpack(words, i));
    return *PT_PUSH(result->rows) = row;
}

void groups_to_rows(pt_result *result)
{
    struct lookalikes seen = {pt_map_new(1, sizeof(const pt_stack *)),
                              pt_map_new(1 + result->table.key_count, sizeof(struct row *))};
    for (size_t index = 0; index < pt_map_count(result->groups); index++) {
        const uint64_t *words = pt_map_key_at(result->groups, index);
        pt_group *group = *(pt_group **)pt_map_value_at(result->groups, index);
        struct row *alone = NULL;
        struct row **row = result->may_merge ? row_alike(result, &seen, words) : &alone;
        if (*row)
            group_merge((*row)->group, group);
        else
            *row = add_row(result, words, group);
    }
    pt_map_free(seen.stacks);
    pt_map_free(seen.rows);
}
