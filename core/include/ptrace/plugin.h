/*
 * The plugin API. This is the one header that a plugin includes; docs/plugins.md is its manual.
 * Every call is made from the thread that runs the plugin's callbacks.
 */
#ifndef PTRACE_PLUGIN_H
#define PTRACE_PLUGIN_H

#include <ptrace/count.h>
#include <ptrace/derived.h>
#include <ptrace/input.h>
#include <ptrace/result.h>
#include <ptrace/stack.h>
#include <ptrace/task.h>

/* ptrace loads only plugins that were built against its own version of these headers. */
#define PT_ABI_VERSION 1

/* ---- Describing a plugin ---- */

typedef enum pt_option_kind {
    PT_OPTION_FLAG,
    PT_OPTION_TEXT,
    PT_OPTION_INT,
    PT_OPTION_REAL,
    PT_OPTION_DURATION, /* read as nanoseconds */
} pt_option_kind;

typedef struct pt_option {
    const char *name; /* "by" gives --by */
    pt_option_kind kind;
    const char *help;
    const char *value_name; /* in --help: "KEY" */
    const char *preset;     /* the default, as a user would type it */
    const char *choices;    /* "comm|thread|cpu" */
    char letter;            /* 'b' gives -b */
    bool required;
    bool positional;  /* given as a bare word, after the handler's name */
    bool may_be_bare; /* text whose value may be left out, which gives "" */
} pt_option;

#define PT_OPTIONS(...) ((const pt_option[]){__VA_ARGS__, {0}})

typedef struct pt_plugin {
    uint32_t abi_version;
    uint32_t size;       /* of this struct, so that it may grow */
    const char *name;    /* "kmem.stat" is also the command `ptrace kmem stat` */
    const char *summary; /* one line */
    const char *help;    /* further paragraphs for --help */
    const char *example; /* command lines for --help */
    const pt_option *options;
    const pt_derived *publishes;
    size_t state_size; /* this much zeroed memory is passed to the callbacks as `state` */
    void *data;        /* for plugins made at run time; see pt_plugin_of() */

    /* Subscribes, binds fields and declares results. No event has been read yet. */
    void (*start)(pt_run *run, void *state);
    /* The input has ended. Publishers finish before their subscribers. Not called on failure. */
    void (*finish)(pt_run *run, void *state);
    /* Frees what the plugin allocated. Always follows `start`, once the results are written. */
    void (*release)(void *state);

    bool live;      /* without -i it traces the running kernel, where others read ./perf.data */
    bool owns_sort; /* --sort is its to read, by pt_sort_option(), and orders no result */
    /*
     * It reads two inputs, named by its first two options. `start` and `finish` are called for each
     * in turn, with the same state, in which only names outlast an input. `release` is called once.
     */
    bool compares;
    const char *default_output; /* the file to write, without -o, in place of a terminal */
    bool for_programs;  /* programs read its output, so a traced command may not write there too */
    const char *format; /* of its results, unless --format or the -o name says; NULL for text */
} pt_plugin;

#ifdef PT_BUNDLED /* the build names each bundled plugin after its file */
#define PT_PLUGIN_SYMBOL PT_BUNDLED
#else
#define PT_PLUGIN_SYMBOL pt_plugin_entry
#endif

/* Defines the file's plugin from members of pt_plugin. */
#define PT_PLUGIN(...)                                                                             \
    extern PT_API const pt_plugin PT_PLUGIN_SYMBOL;                                                \
    const pt_plugin PT_PLUGIN_SYMBOL = {PT_ABI_VERSION, sizeof(pt_plugin), __VA_ARGS__}

PT_API const pt_plugin *pt_plugin_of(pt_run *run);

/* An option's value, or its preset: a BOOL, NAME, INT or REAL, or PT_NONE if it has neither. */
PT_API pt_value pt_option_value(pt_run *run, const char *name);
/* The same for the usual kinds, with false, NULL and zero for PT_NONE. */
PT_API bool pt_option_flag(pt_run *run, const char *name);
PT_API const char *pt_option_text(pt_run *run, const char *name);
PT_API int64_t pt_option_int(pt_run *run, const char *name);
/* The value of --sort, or NULL. */
PT_API const char *pt_sort_option(pt_run *run);
/* The value of --top, or zero for no limit. Results apply it themselves. */
PT_API uint64_t pt_top_option(pt_run *run);
/* For a plugin that `compares`: whether this is the first input, whose results are not written. */
PT_API bool pt_is_baseline(pt_run *run);

/*
 * In `start`: runs a bundled handler in the same pass, with these of its flags set (the list may be
 * NULL). Its results are named "handler.result". Nothing happens if it is running already.
 */
PT_API void pt_start_companion(pt_run *run, const char *handler, const char *const *flags);

/* ---- Subscribing ---- */

typedef void pt_handler(void *state, const pt_event *event);

typedef struct pt_subscription {
    size_t size; /* of this struct, so that it may grow */
    /*
     * A name or a glob; "a|b" is b only where there is no a. "*" is the events that the user chose
     * with -e, or else all that were recorded.
     */
    const char *pattern;
    pt_handler *handler;
    void *state;
    /*
     * Called for each matching type, also one that the input reveals late. What it returns is the
     * handler's `state` for that type; NULL declines the type.
     */
    void *(*bind)(pt_run *run, void *state, const pt_type *type);
    const char *filter; /* in the kernel's syntax: "bytes_req > 4096 && comm ~ 'ng*'" */
    bool stack;         /* capture stacks when live */
    bool optional;      /* the input may lack it */
    bool all;           /* bypass --pid, --time and the like, as whoever pairs events must */
    bool system_wide;   /* capture it in every task when live, whatever the target */
    bool cgroup;        /* capture the cgroups of tasks when live */
    bool user_abi;      /* capture PT_EXTRA_USER_ABI when live */
    bool times_only;    /* of a derived event: reads no stack, nor any field found from one */
    bool late;          /* call it after the publishers, so that what the event ends is published */
} pt_subscription;

/*
 * Returns the first matching type, or NULL. Unless it is optional, a pattern that matches nothing
 * fails the run once `start` has returned, so `start` need not check.
 */
PT_API const pt_type *pt_subscribe(pt_run *run, const pt_subscription *subscription);

/* pt_on(run, pattern, handler, state, and any other members of pt_subscription) */
#define pt_on(run, ...) pt_subscribe(run, &(pt_subscription){sizeof(pt_subscription), __VA_ARGS__})

/* A field to read. A missing one fails the run, by name. NULL for that, and for a NULL type. */
PT_API const pt_field *pt_bind(pt_run *run, const pt_type *type, const char *name);

/* ---- Time and gaps ---- */

/* The time of the current event; in `finish`, the end of the input. */
PT_API uint64_t pt_now(pt_run *run);
/* The range that --time selects; all of time without it. */
PT_API void pt_time_window(pt_run *run, uint64_t *start, uint64_t *end);

typedef void pt_tick_handler(void *state, uint64_t time);

/* Calls `handler` every `interval` nanoseconds of trace time, counted from the first event. */
PT_API void pt_every(pt_run *run, uint64_t interval, pt_tick_handler *handler, void *state);

typedef enum pt_gap_kind {
    PT_GAP_LOST,   /* the kernel dropped events; told as the loss begins, where that is known */
    PT_GAP_SWITCH, /* a CPU's sched_switch does not follow from its last; told just before it */
} pt_gap_kind;

typedef struct pt_gap {
    pt_gap_kind kind;
    int32_t cpu;         /* -1 when unknown */
    uint64_t start, end; /* what is missing lies between these times */
    uint64_t lost;       /* how many events; zero when unknown */
} pt_gap;

typedef void pt_gap_handler(void *state, const pt_gap *gap);

PT_API void pt_on_gap(pt_run *run, pt_gap_handler *handler, void *state);

#define PT_ANY_CPU (-1)

/* Whether the kernel may have dropped events of that CPU between `time` and now. */
PT_API bool pt_lost_since(pt_run *run, uint64_t time, int32_t cpu);

/* ---- Talking to the user ---- */

/*
 * A quality counter, to increment. It is shared by name, and printed with the report when it is not
 * zero, as "N <meaning>".
 */
PT_API uint64_t *pt_counter(pt_run *run, const char *name, const char *meaning);
/* The counters that all who pair events share. */
PT_API uint64_t *pt_discarded_intervals(pt_run *run);
PT_API uint64_t *pt_unseen_starts(pt_run *run);

/* Writes one line to standard error. */
PT_API void pt_warn(pt_run *run, const char *format, ...) PT_PRINTF(2, 3);
/* Ends the run with status 1, or 2 for wrong usage, once the callback returns. The first wins. */
PT_API void pt_fail(pt_run *run, const char *format, ...) PT_PRINTF(2, 3);
PT_API void pt_fail_usage(pt_run *run, const char *format, ...) PT_PRINTF(2, 3);
PT_API bool pt_failed(pt_run *run);
/* This handler wants no more events. Reading ends when that is true of every handler. */
PT_API void pt_stop(pt_run *run);

/* The value of --format: "text", "json", ... */
PT_API const char *pt_output_format(pt_run *run);
/* Whether the results go to a terminal, rather than to a pipe or a file. */
PT_API bool pt_output_is_terminal(pt_run *run);
/*
 * The run's output, for a handler that writes a format of its own. Asked for in `start` with
 * `exclusive`, it is the handler's alone: no report is written, and counters go to standard error.
 */
PT_API pt_buffer *pt_output(pt_run *run, bool exclusive);
/* Sends the output on if much has gathered. ptrace does so between events; `finish` may too. */
PT_API void pt_output_drain(pt_run *run);
/* The name given with -o; NULL for standard output. */
PT_API const char *pt_output_name(pt_run *run);
/*
 * For a library that opens files itself: the path of the empty file that gets that name if the run
 * succeeds. Own the output, and close the file by `release`. NULL if the output is no regular file.
 */
PT_API const char *pt_output_draft(pt_run *run);

/* ---- The recorded kernel's names ---- */

/* "openat" for 257 on x86-64. `compat` is for a 32-bit task of a 64-bit kernel. NULL if unknown. */
PT_API const pt_name *pt_syscall_name(pt_run *run, int64_t number, bool compat);
/* "ENOENT" for 2 or -2, and the kernel's restart codes too. NULL if unknown. */
PT_API const pt_name *pt_errno_name(int64_t number);
/*
 * A recorded error, of either sign, as pt_errno_name() and strerror() number it: MIPS, SPARC, Alpha
 * and PA-RISC have numbers of their own. Zero if it has no equal here.
 */
PT_API int pt_local_errno(pt_run *run, int64_t number);

#endif
