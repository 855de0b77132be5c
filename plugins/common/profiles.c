/* Which events are one profile, and which profile is the best. */
#include "profiles.h"

#include <stdlib.h>

enum { MAX_NAMED = 8 };

/* "cycles:u" for "cpu_core/cycles/u". */
static const pt_name *name_without_pmu(const pt_type *type)
{
    const char *modifiers = strrchr(type->name, '/') + 1;
    pt_buffer text = {0};
    pt_put_format(&text, "%s%s%s", type->base_name, *modifiers ? ":" : "", modifiers);
    const pt_name *name = pt_intern(pt_buffer_text(&text));
    free(text.data);
    return name;
}

/* "cpu_core/cycles/u" and "cpu_atom/cycles/u" are one event, but "cpu_core/cycles/k" is another. */
static void *bind_profile(pt_run *run, void *state, const pt_type *type)
{
    (void)run;
    struct profiles *profiles = state;
    const pt_name *name = pt_name_of(type->name), *base_name = pt_name_of(type->base_name);
    const char *after_pmu = type->name + strcspn(type->name, "/");
    struct profile **twin =
        pt_map_insert(profiles->by_event, PT_WORDS((uintptr_t)pt_name_of(after_pmu)), NULL);
    if (*after_pmu && *twin && (*twin)->base_name == base_name && (*twin)->name != name) {
        (*twin)->name = name_without_pmu(type);
        return *twin;
    }
    *twin = pt_alloc(1, sizeof **twin);
    **twin = (struct profile){profiles->owner,
                              name,
                              base_name,
                              profiles->all.count,
                              type->has & PT_HAS_STACK,
                              type->kind == PT_TYPE_COUNTER};
    return *PT_PUSH(profiles->all) = *twin;
}

void profiles_subscribe(struct profiles *profiles, pt_run *run, pt_handler *handler, void *owner)
{
    *profiles = (struct profiles){owner, .by_event = pt_map_new(1, sizeof(struct profile *))};
    pt_on(run, "*", handler, profiles, .bind = bind_profile, .stack = true);
}

bool profile_outranks(const struct profile *a, const struct profile *b)
{
    if (a->has_stacks != b->has_stacks)
        return a->has_stacks;
    return a->is_counter != b->is_counter ? a->is_counter : a->index < b->index;
}

void profiles_warn_of_others(const struct profiles *profiles, pt_run *run, const char *done,
                             const struct profile *chosen)
{
    pt_buffer names = {0};
    size_t others = 0;
    for (size_t i = 0; i < profiles->all.count; i++) {
        const struct profile *profile = profiles->all.items[i];
        if (profile->samples && profile != chosen && others++ < MAX_NAMED)
            pt_put_format(&names, "%s%s", names.length ? ", " : "", profile->name->data);
    }
    if (others > MAX_NAMED)
        pt_put_format(&names, " and %zu more", others - MAX_NAMED);
    if (others)
        pt_warn(run, "%s %s only, and left out %s; -e EVENT picks another", done,
                chosen->name->data, pt_buffer_string(&names));
    free(names.data);
}

bool profile_is_clock(const struct profile *profile)
{
    const char *name = profile->base_name->data;
    return strcmp(name, "cpu-clock") == 0 || strcmp(name, "task-clock") == 0;
}

void profile_describe_weight(const struct profile *profile, pt_result *stacks)
{
    pt_describe_weight(stacks, profile_is_clock(profile) ? PT_UNIT_NS : PT_UNIT_NONE,
                       profile->base_name->data);
}

void profiles_release(struct profiles *profiles)
{
    for (size_t i = 0; i < profiles->all.count; i++)
        free(profiles->all.items[i]);
    free(profiles->all.items);
    pt_map_free(profiles->by_event);
}
