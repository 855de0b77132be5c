/*
 * pt.probe and pt.on_call. A return is matched to its entry by the stack pointer, as probes miss
 * returns: after longjmp or an exception, and in user code below 64 levels of recursion.
 */
#include "binding.h"

#define CALLS_TYPE "ptrace.calls"

enum { MAX_DEPTH = 256, RETURN_ADDRESS_SIZE = 8 };

struct frame {
    uint64_t start, stack_pointer; /* the latter is zero if it was not recorded */
    const pt_name *function;
    int value; /* a reference to what `enter` returned */
};

struct calls {
    struct script *script;
    struct callback *enter, *leave; /* `enter` may be NULL */
    pt_slot depth;                  /* a uint64_t in each task */
    pt_map *frames;                 /* by task's serial and depth */
    const pt_name *only_function;   /* set for a pair of events that are not named as probes */
};

struct site {
    struct binding binding;
    struct calls *calls;
    const pt_name *function;
    const pt_field *stack_pointer;
};

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_entry_probe(const char *event)
{
    return begins(event, "kprobe:") || begins(event, "uprobe:");
}

/* Pushes the event for the function named at index 1. */
static const char *push_probe(lua_State *lua)
{
    const char *target = luaL_checkstring(lua, 1);
    const char *colon = memchr(target, ':', strcspn(target, " ("));
    bool is_event = is_entry_probe(target) || (colon && pt_find_type(run_of(lua), target));
    return lua_pushfstring(lua, "%s%s", is_event ? "" : colon ? "uprobe:" : "kprobe:", target);
}

static int probe(lua_State *lua)
{
    push_probe(lua);
    return 1;
}

static struct frame *frame_at(const struct calls *self, const pt_task *task, uint64_t depth)
{
    return pt_map_find(self->frames, PT_WORDS(task->serial, depth));
}

static struct frame pop_frame(struct calls *self, pt_task *task)
{
    uint64_t *depth = pt_task_data(task, self->depth);
    struct frame frame;
    pt_map_remove(self->frames, PT_WORDS(task->serial, --*depth), &frame);
    return frame;
}

static void discard(struct calls *self, struct frame frame)
{
    ++*pt_discarded_intervals(self->script->run);
    luaL_unref(self->script->lua, LUA_REGISTRYINDEX, frame.value);
}

static void discard_beyond(struct calls *self, pt_task *task, uint64_t kept)
{
    while (*(uint64_t *)pt_task_data(task, self->depth) > kept)
        discard(self, pop_frame(self, task));
}

static void on_task_end(void *state, pt_task *task)
{
    discard_beyond(state, task, 0);
}

static uint64_t stack_pointer_of(const struct site *site, const pt_event *event)
{
    return site->stack_pointer ? pt_uint(event, site->stack_pointer) : 0;
}

static void on_entry(void *state, const pt_event *event)
{
    struct site *site = state;
    struct calls *self = site->calls;
    struct frame frame = {event->time, stack_pointer_of(site, event), site->function, LUA_REFNIL};
    if (self->enter && event_call(&site->binding, event, 0, 1))
        frame.value = luaL_ref(self->script->lua, LUA_REGISTRYINDEX);
    uint64_t *depth = pt_task_data(event->task, self->depth);
    if (*depth == MAX_DEPTH)
        discard_beyond(self, event->task, MAX_DEPTH / 2);
    *(struct frame *)pt_map_insert(self->frames, PT_WORDS(event->task->serial, (*depth)++), NULL) =
        frame;
}

/* On x86, a return has taken its address off the stack. */
static bool returns_from(const struct frame *frame, const pt_name *function, uint64_t stack_pointer)
{
    return frame->function == function &&
           (!stack_pointer || !frame->stack_pointer ||
            stack_pointer - frame->stack_pointer <= RETURN_ADDRESS_SIZE);
}

/* Calls that began later never returned, unless they share its frame, as its aliases do. */
static struct frame take_frame(struct calls *self, pt_task *task, uint64_t position)
{
    const uint64_t *depth = pt_task_data(task, self->depth);
    struct frame taken = *frame_at(self, task, position);
    while (*depth - 1 > position &&
           frame_at(self, task, *depth - 1)->stack_pointer != taken.stack_pointer)
        discard(self, pop_frame(self, task));
    for (; position + 1 < *depth; position++)
        *frame_at(self, task, position) = *frame_at(self, task, position + 1);
    pop_frame(self, task);
    return taken;
}

static void on_return(void *state, const pt_event *event)
{
    struct site *site = state;
    struct calls *self = site->calls;
    uint64_t stack_pointer = stack_pointer_of(site, event);
    uint64_t depth = *(uint64_t *)pt_task_data(event->task, self->depth);
    while (depth &&
           !returns_from(frame_at(self, event->task, depth - 1), site->function, stack_pointer))
        depth--;
    if (!depth) {
        *pt_unseen_starts(self->script->run) += event->selected;
        return;
    }
    struct frame frame = take_frame(self, event->task, depth - 1);
    if (event->time < frame.start || pt_lost_since(self->script->run, frame.start, PT_ANY_CPU)) {
        discard(self, frame);
        return;
    }
    lua_State *lua = self->script->lua;
    if (event->selected) {
        lua_pushinteger(lua, (lua_Integer)(event->time - frame.start));
        push_name(lua, frame.function);
        lua_rawgeti(lua, LUA_REGISTRYINDEX, frame.value);
        event_call(&site->binding, event, 3, 0);
    }
    luaL_unref(lua, LUA_REGISTRYINDEX, frame.value);
}

static const pt_name *function_of(const char *event)
{
    const char *colon = strrchr(event, ':');
    return pt_name_of(colon ? colon + 1 : event);
}

static struct site *new_site(struct calls *self, const pt_type *type, struct callback *callback)
{
    lua_State *lua = self->script->lua;
    struct site *site = push_lasting(lua, sizeof *site, 0);
    lua_pop(lua, 1);
    site->calls = self;
    site->function = self->only_function ? self->only_function : function_of(type->name);
    site->stack_pointer = pt_find_field(type, "sp");
    if (callback) {
        site->binding.callback = *callback;
        event_index_fields(lua, type, &site->binding.fields);
    }
    return site;
}

static void *bind_entry(pt_run *run, void *state, const pt_type *type)
{
    (void)run;
    return new_site(state, type, ((struct calls *)state)->enter);
}

static void *bind_return(pt_run *run, void *state, const pt_type *type)
{
    (void)run;
    return new_site(state, type, ((struct calls *)state)->leave);
}

static int release(lua_State *lua)
{
    struct calls *self = luaL_checkudata(lua, 1, CALLS_TYPE);
    pt_map_free(self->frames);
    self->frames = NULL;
    return 0;
}

static struct calls *new_calls(lua_State *lua, struct settings settings)
{
    struct calls *self = push_lasting(lua, sizeof *self, 0);
    luaL_setmetatable(lua, CALLS_TYPE);
    self->script = script_of(lua);
    self->leave = check_callback(lua, 2);
    if (settings_push(settings, "enter", LUA_TFUNCTION))
        self->enter = check_callback(lua, lua_gettop(lua));
    self->depth = pt_task_slot(run_of(lua), sizeof(uint64_t));
    self->frames = pt_map_new(2, sizeof(struct frame));
    pt_on_task_end(run_of(lua), on_task_end, self);
    return self;
}

static int on_call(lua_State *lua)
{
    check_starting(lua, "pt.on_call");
    lua_settop(lua, 3);
    struct settings settings =
        settings_check(lua, 3, "pt.on_call", "enter, arguments, returns, stack, optional");
    struct calls *self = new_calls(lua, settings);
    const char *entry = push_probe(lua), *back = settings_text(settings, "returns");
    const char *arguments = settings_text(settings, "arguments");
    if (back || !is_entry_probe(entry)) {
        self->only_function = function_of(entry);
        back = back ? back : lua_pushfstring(lua, "%s__return", entry);
    } else {
        luaL_argcheck(lua, !strpbrk(entry, " ("), 1, "give a function without its arguments");
        back = lua_pushfstring(lua, "%cret%s sp=$stack ret=retval", *entry, entry + 1);
        entry = lua_pushfstring(lua, "%s sp=$stack %s", entry, arguments ? arguments : "");
    }
    bool optional = settings_flag(settings, "optional");
    bool found = pt_on(run_of(lua), pt_name_of(entry)->data, on_entry, self, bind_entry,
                       .optional = optional, .all = true);
    found &=
        pt_on(run_of(lua), pt_name_of(back)->data, on_return, self, bind_return,
              .stack = settings_flag(settings, "stack"), .optional = optional, .all = true) != NULL;
    lua_pushboolean(lua, found);
    return 1;
}

void calls_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"probe", probe}, {"on_call", on_call}, {0}};
    luaL_newmetatable(lua, CALLS_TYPE);
    lua_pushcfunction(lua, release);
    lua_setfield(lua, -2, "__gc");
    lua_pop(lua, 1);
    library_add_waiting(lua, functions);
}
