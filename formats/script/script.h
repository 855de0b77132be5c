/* What the parts of the `script` command share. */
#ifndef SCRIPT_SCRIPT_H
#define SCRIPT_SCRIPT_H

#include <ptrace/plugin.h>

/* What -F chooses among. */
enum {
    SHOW_COMM = 1 << 0,
    SHOW_PID = 1 << 1,
    SHOW_TID = 1 << 2,
    SHOW_CPU = 1 << 3,
    SHOW_TIME = 1 << 4,
    SHOW_PERIOD = 1 << 5,
    SHOW_EVENT = 1 << 6,
    SHOW_TRACE = 1 << 7,
    SHOW_IP = 1 << 8,
    SHOW_SYM = 1 << 9,
    SHOW_SYMOFF = 1 << 10,
    SHOW_DSO = 1 << 11,
    SHOW_ADDR = 1 << 12,
    SHOW_DATA_SRC = 1 << 13,
    SHOW_WEIGHT = 1 << 14,
    SHOW_INS_LAT = 1 << 15,
    SHOW_IREGS = 1 << 16,
    SHOW_UREGS = 1 << 17,
    SHOW_BRSTACK = 1 << 18,
    SHOW_BRSTACKSYM = 1 << 19,
    SHOW_PHYS_ADDR = 1 << 20,
    SHOW_DATA_PAGE_SIZE = 1 << 21,
    SHOW_CODE_PAGE_SIZE = 1 << 22,
    SHOW_SRCLINE = 1 << 23,

    SHOW_NAMES = SHOW_SYM | SHOW_SYMOFF | SHOW_DSO,
    SHOW_BEFORE_IP = SHOW_ADDR | SHOW_DATA_SRC | SHOW_WEIGHT | SHOW_INS_LAT,
    SHOW_HARDWARE = SHOW_IREGS | SHOW_UREGS | SHOW_BRSTACK | SHOW_BRSTACKSYM,
    SHOW_TEXT_ONLY = SHOW_HARDWARE | SHOW_SRCLINE,
    SHOW_AFTER_IP = SHOW_HARDWARE | SHOW_PHYS_ADDR | SHOW_DATA_PAGE_SIZE | SHOW_CODE_PAGE_SIZE,
};

struct field_choice {
    uint32_t added, removed;
    uint32_t kinds; /* bit N: it applies to pt_type_kind N */
};

/* Fails the run if the list is wrong. */
struct field_choice parse_field_choice(pt_run *run, const char *list);
uint32_t chosen_fields(struct field_choice choice, pt_type_kind kind, uint32_t defaults);

/* The text of each frame that has been shown, by pt_frame.index. */
struct frame_texts {
    pt_buffer all;
    struct frame_text {
        size_t start, length;
    } * places;
    size_t capacity;
};

enum style { STYLE_TEXT, STYLE_JSON, STYLE_CSV };

struct script {
    pt_run *run;
    pt_buffer *out, scratch;
    enum style style;
    struct field_choice choice;
    unsigned decimals;
    size_t max_stack;
    uint64_t events_left; /* of --top; zero for no limit */
    bool hide_stacks;
    size_t name_width; /* of the longest event name */
    size_t types_measured;
    PT_ARRAY(struct layout *) layouts;
    struct frame_texts frames[SHOW_NAMES / SHOW_SYM + 1]; /* for each choice of names */
    PT_ARRAY(pt_gap) losses;
    size_t losses_shown;
    pt_map *columns; /* where CSV gives each field a column: its name -> its number */
    bool heading_written;
};

/* How the events of one type are written. */
struct layout {
    struct script *script;
    uint32_t fields;
    bool with_stack;
    pt_buffer label; /* the event's name, ready to be copied */
    pt_buffer *keys; /* in JSON, the same for each field's name */
    size_t key_count;
    PT_ARRAY(const pt_field *) cells; /* its field, or NULL, for the first of `columns` */
    bool lacks_columns;               /* it came after the heading, with new fields */
};

typedef void frame_writer(struct script *script, pt_buffer *out, const pt_frame *frame,
                          uint32_t fields);

/* What `write` makes of the frame, which it is asked only once. */
pt_text frame_text(struct script *script, const pt_frame *frame, uint32_t fields,
                   frame_writer *write);
/* The event's frames, as far as --max-stack allows. */
pt_frames shown_frames(struct script *script, const pt_event *event);

/* For `export`: CSV in which each field has a column. */
void script_start_table(pt_run *run, void *script);
void script_finish_table(pt_run *run, void *script);
void script_release(void *state);

/* text.c: perf script's layout. */
void text_prepare(struct layout *layout, const pt_type *type);
void text_put_event(struct layout *layout, const pt_event *event);
void text_put_loss(struct script *script, const pt_event *place, uint64_t lost);
void text_put_header(struct script *script);
void text_put_names(pt_buffer *out, const pt_frame *frame, uint32_t fields);

/* extras.c: the parts of that layout that only -F asks for. */
void put_extras_before_ip(struct script *script, const pt_event *event, uint32_t fields);
void put_extras_after_ip(struct script *script, const pt_event *event, uint32_t fields);
/* The name that the recorded architecture gives a register. */
void put_register_name(pt_buffer *out, const char *arch, unsigned number);
void put_data_source(pt_buffer *out, uint64_t value);

/* rows.c: JSON Lines and CSV. */
void rows_prepare(struct layout *layout, const pt_type *type);
void rows_put_event(struct layout *layout, const pt_event *event);
void rows_put_loss(struct script *script, const pt_event *place, uint64_t lost);
void rows_put_heading(struct script *script);

#endif
