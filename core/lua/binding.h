/* What the parts of the Lua binding share. Each script has a Lua state of its own. */
#ifndef LUA_BINDING_H
#define LUA_BINDING_H

#include <ptrace/plugin.h>

#include <lauxlib.h>
#include <lua.h>
#include <stdio.h>

enum phase {
    PHASE_DESCRIBING, /* no input is open, and `run` is NULL */
    PHASE_STARTING,   /* the rest of the main chunk runs */
    PHASE_RUNNING,
};

enum { STRING_CACHE_BITS = 9, FIELD_INDEX_BITS = 7 };

/* Lua strings by a key of two words. A newcomer evicts whatever has its slot. */
struct string_cache {
    struct cached_string {
        uint64_t key[2];
        int reference; /* zero in a free slot */
    } slots[1 << STRING_CACHE_BITS];
};

/*
 * The numbers of fields, by the addresses of their names as Lua strings. It is probed inline, as a
 * pt_map cannot be. Fields that would make it more than half full are left out.
 */
struct field_index {
    struct indexed_field {
        const void *name; /* NULL in a free slot */
        size_t number;
    } slots[1 << FIELD_INDEX_BITS];
};

/* A Lua function that ptrace calls. */
struct callback {
    struct script *script;
    int function; /* a reference in the registry */
};

/* A handler's view of one event type. */
struct binding {
    struct callback callback;
    struct field_index fields;
};

struct script {
    pt_plugin plugin;
    lua_State *lua;   /* between callbacks, its stack holds only the message handler */
    lua_State *chunk; /* the coroutine of the main chunk, until that ends */
    pt_run *run;
    enum phase phase;
    const char *path;
    bool exited;                  /* os.exit is unwinding the stack */
    struct script *volatile next; /* among all that are loaded */
    uint64_t other_calls;         /* than those for events, which `serial` counts */

    uintptr_t serial;      /* of the current event; it moves on when the handler returns */
    const pt_event *event; /* NULL outside an event handler */
    struct binding *binding;
    struct field_index context_fields;

    PT_ARRAY(pt_option) options;
    PT_ARRAY(struct callback *) end_callbacks;

    FILE *output;        /* stands behind io.stdout */
    pt_buffer unwritten; /* printed text that is not, or not yet, for the run's output */
    bool prints_to_output;
    pt_buffer scratch;
    struct string_cache names, short_texts;
};

static inline struct script *script_of(lua_State *lua)
{
    return *(struct script **)lua_getextraspace(lua);
}

/* A slot for a word in a cache that has 2^bits of them. */
static inline size_t cache_slot(uint64_t word, unsigned bits)
{
    return (size_t)((word * 0x9e3779b97f4a7c15U) >> (64 - bits));
}

/* ---- library.c ---- */

void library_open(lua_State *lua);
/* Suspends the main chunk until `start`. A C function returns this, and goes on in `then`. */
int library_wait(lua_State *lua, lua_KFunction then);
/* Adds functions that need the run to the table on top. The first one called waits for `start`. */
void library_add_waiting(lua_State *lua, const luaL_Reg *functions);

/* ---- Each of these adds its functions to the table on top ---- */

void options_open(lua_State *lua);
void subscribe_open(lua_State *lua);
void spans_open(lua_State *lua);
void results_open(lua_State *lua);
void calls_open(lua_State *lua);
void count_open(lua_State *lua);
void helpers_open(lua_State *lua);

/* ---- print.c ---- */

void print_open(lua_State *lua);
/* Sends on what was printed before the run began. */
void print_start(struct script *script);
/* Appends text with all control characters escaped but newlines and tabs. */
void put_lines(pt_buffer *out, pt_text text);

/* ---- interrupt.c ---- */

void interrupt_watch(struct script *script);
void interrupt_forget(const struct script *script);

/* ---- errors.c ---- */

enum { MESSAGE_HANDLER = 1 }; /* its index on the main stack */

int error_handler(lua_State *lua);
/* Pushes on `lua` the error on top of `thread`, as a message with a traceback from `level`. */
void error_describe(lua_State *lua, lua_State *thread, int level);
/* Fails the run with the message on top, and pops it. `during` may be NULL. */
void error_report(struct script *script, const char *during);
/* Raises an error that names the calling line. The format is that of lua_pushfstring. */
_Noreturn void raise_error(lua_State *lua, const char *format, ...);

/* For methods, which a finalizer could call when the run is over. */
static inline pt_run *run_of(lua_State *lua)
{
    pt_run *run = script_of(lua)->run;
    if (PT_UNLIKELY(!run))
        raise_error(lua, "the run is over");
    return run;
}

/* ---- settings.c: tables of named arguments. `owner` names the caller in errors. ---- */

struct settings {
    lua_State *lua;
    int index;
    const char *owner;
};

/* Takes the table at `index`, or an empty one for nil. `known` lists its keys: "a, b, c". */
struct settings settings_check(lua_State *lua, int index, const char *owner, const char *known);
/* Pushes a setting of that Lua type. If it is absent, pushes nothing and returns false. */
bool settings_push(struct settings settings, const char *key, int type);
bool settings_flag(struct settings settings, const char *key);
/* Interned, or NULL. */
const char *settings_text(struct settings settings, const char *key);
/* From 1 to `limit`, or zero when absent. */
size_t settings_count(struct settings settings, const char *key, size_t limit);
/* The name of a list entry, interned: "x", { "x", ... } or { name = "x", ... }. */
const char *settings_name(lua_State *lua, int index, const char *owner);
/* The position of `word` in a list such as "a, b, c", or -1. */
int word_position(const char *list, const char *word);

/* ---- values.c ---- */

static inline void push_text(lua_State *lua, pt_text text)
{
    lua_pushlstring(lua, text.data, text.length);
}

/* The script's scratch buffer, emptied. It is good until Lua code runs. */
pt_buffer *scratch_of(lua_State *lua);
void push_name(lua_State *lua, const pt_name *name);
void push_field(lua_State *lua, const pt_event *event, const pt_field *field);
/* False if the Lua value has no counterpart. Text is borrowed from Lua. */
bool to_value(lua_State *lua, int index, pt_value *value);
void push_value(lua_State *lua, pt_value value);
/* Sets a field of the table on top. */
void set_field(lua_State *lua, const char *key, pt_value value);
/* Pushes zeroed memory that lasts as long as the script. */
void *push_lasting(lua_State *lua, size_t size, int user_values);
/* Replaces the userdata on top by a table of methods, each of which has it as its upvalue. */
void wrap_object(lua_State *lua, const luaL_Reg *methods);

/* The userdata behind the running method. */
static inline void *method_self(lua_State *lua)
{
    if (PT_UNLIKELY(lua_type(lua, 1) != LUA_TTABLE))
        raise_error(lua, "call methods with a colon, as in latency:add(...)");
    run_of(lua);
    return lua_touserdata(lua, lua_upvalueindex(1));
}

/* ---- stack.c ---- */

void stack_open(lua_State *lua);
void push_stack(lua_State *lua, const pt_stack *stack);
/* NULL if the value is no stack. */
const pt_stack *to_stack(lua_State *lua, int index);

/* ---- context.c: the fields of `e`, by number ---- */

/* NULL past the last. */
const char *context_name(size_t number);
void push_context(lua_State *lua, const pt_event *event, size_t number);

/* ---- event.c ---- */

void event_open(lua_State *lua);
/* Indexes the fields of `type`, or for NULL those of `e`. */
void event_index_fields(lua_State *lua, const pt_type *type, struct field_index *index);
/* The pt_handler of every subscription; its state is a binding. */
void event_deliver(void *state, const pt_event *event);
/*
 * The same, with the `extra` values on top as further arguments. Leaves `results` unless it fails.
 */
bool event_call(struct binding *binding, const pt_event *event, int extra, int results);

/* ---- subscribe.c ---- */

void check_starting(lua_State *lua, const char *function);
/* Keeps the function at `index` for as long as the script lasts. */
struct callback *check_callback(lua_State *lua, int index);
/* Calls it with the value on top. */
void callback_call(const struct callback *callback, const char *during);
/* In nanoseconds. */
uint64_t check_interval(lua_State *lua, int index, const char *function);
void subscribe_finish(struct script *script);

#endif
