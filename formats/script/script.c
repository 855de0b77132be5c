/* The `script` command: each event as a line of text, JSON or CSV. */
#include "script/script.h"

#include <stdlib.h>

pt_text frame_text(struct script *script, const pt_frame *frame, uint32_t fields,
                   frame_writer *write)
{
    struct frame_texts *texts = &script->frames[(fields & SHOW_NAMES) / SHOW_SYM];
    if (frame->index >= texts->capacity)
        texts->places =
            pt_grow(texts->places, &texts->capacity, frame->index + 1UL, sizeof *texts->places);
    struct frame_text *place = &texts->places[frame->index];
    if (!place->length) {
        place->start = texts->all.length;
        write(script, &texts->all, frame, fields);
        place->length = texts->all.length - place->start;
    }
    return (pt_text){texts->all.data + place->start, place->length};
}

pt_frames shown_frames(struct script *script, const pt_event *event)
{
    pt_frames frames = pt_stack_frames(script->run, pt_event_stack(script->run, event));
    frames.count = PT_MIN(frames.count, script->max_stack);
    return frames;
}

/* A loss is shown where it ends, as in perf, under the task that is then seen on its CPU. */
static void put_losses_until(struct script *script, const pt_event *next)
{
    for (; script->losses_shown < script->losses.count; script->losses_shown++) {
        const pt_gap *gap = &script->losses.items[script->losses_shown];
        if (next && next->time < gap->end)
            return;
        pt_task nobody = {.tid = -1, .pid = -1};
        pt_event place = {.task = next && next->cpu == gap->cpu ? next->task : &nobody,
                          .time = gap->end,
                          .cpu = gap->cpu};
        (script->style == STYLE_TEXT ? text_put_loss : rows_put_loss)(script, &place, gap->lost);
    }
    script->losses.count = script->losses_shown = 0;
}

static void on_gap(void *state, const pt_gap *gap)
{
    struct script *script = state;
    if (gap->kind == PT_GAP_LOST)
        *PT_PUSH(script->losses) = *gap;
}

static void on_event(void *state, const pt_event *event)
{
    struct layout *layout = state;
    if (PT_UNLIKELY(layout->script->losses.count))
        put_losses_until(layout->script, event);
    if (layout->script->style == STYLE_TEXT)
        text_put_event(layout, event);
    else
        rows_put_event(layout, event);
    if (layout->script->events_left && !--layout->script->events_left)
        pt_stop(layout->script->run);
}

static void *bind_type(pt_run *run, void *state, const pt_type *type)
{
    (void)run;
    struct script *script = state;
    struct layout *layout = pt_alloc(1, sizeof *layout);
    *PT_PUSH(script->layouts) = layout;
    layout->script = script;
    layout->with_stack = (type->has & PT_HAS_STACK) && !script->hide_stacks;
    (script->style == STYLE_TEXT ? text_prepare : rows_prepare)(layout, type);
    return layout;
}

static void read_options(pt_run *run, struct script *script)
{
    const char *format = pt_output_format(run);
    if (strcmp(format, "json") == 0)
        script->style = STYLE_JSON;
    else if (strcmp(format, "csv") == 0)
        script->style = STYLE_CSV;
    else if (strcmp(format, "text") != 0)
        pt_fail_usage(run, "script writes text, json or csv, not %s", format);
    if (pt_option_flag(run, "header") && script->style != STYLE_TEXT)
        pt_fail_usage(run, "--header is for text; 'ptrace info --format %s' has the same", format);
    script->choice = parse_field_choice(run, pt_option_text(run, "fields"));
    if (script->style != STYLE_TEXT && (script->choice.added & SHOW_TEXT_ONLY))
        pt_fail_usage(run,
                      "registers, branches and source lines are shown only with --format text");
    script->events_left = pt_top_option(run);
    script->decimals = pt_option_flag(run, "ns") ? 9 : 6;
    script->hide_stacks = pt_option_flag(run, "hide-call-graph");
    pt_value depth = pt_option_value(run, "max-stack");
    if (depth.kind != PT_VALUE_NONE && depth.integer < 0)
        pt_fail_usage(run, "--max-stack cannot be negative");
    script->max_stack = depth.kind == PT_VALUE_NONE ? SIZE_MAX : (size_t)depth.integer;
}

static void start(pt_run *run, void *state)
{
    struct script *script = state;
    script->run = run;
    read_options(run, script);
    if (pt_failed(run))
        return;
    script->out = pt_output(run, true);
    pt_on(run, "*", on_event, script, .bind = bind_type, .optional = true);
    if (pt_option_flag(run, "show-lost-events"))
        pt_on_gap(run, on_gap, script);
    if (pt_option_flag(run, "header"))
        text_put_header(script);
    if (script->style == STYLE_CSV)
        rows_put_heading(script);
}

static void finish(pt_run *run, void *state)
{
    (void)run;
    put_losses_until(state, NULL);
}

/* The heading waits for the first event, before which a stream may reveal more types. */
static void on_table_event(void *state, const pt_event *event)
{
    struct layout *layout = state;
    if (PT_UNLIKELY(!layout->script->heading_written))
        rows_put_heading(layout->script);
    rows_put_event(layout, event);
}

void script_start_table(pt_run *run, void *script)
{
    *(struct script *)script =
        (struct script){run, pt_output(run, true), .style = STYLE_CSV, .max_stack = SIZE_MAX,
                        .columns = pt_map_new(1, sizeof(size_t))};
    pt_on(run, "*", on_table_event, script, .bind = bind_type, .optional = true,
          .stack = !pt_input_of(run)->live);
}

void script_finish_table(pt_run *run, void *script)
{
    (void)run;
    if (!((struct script *)script)->heading_written)
        rows_put_heading(script);
}

static void free_layout(struct layout *layout)
{
    for (size_t i = 0; i < layout->key_count; i++)
        free(layout->keys[i].data);
    free(layout->keys);
    free(layout->cells.items);
    free(layout->label.data);
    free(layout);
}

void script_release(void *state)
{
    struct script *script = state;
    if (script->columns)
        pt_map_free(script->columns);
    for (size_t i = 0; i < script->layouts.count; i++)
        free_layout(script->layouts.items[i]);
    for (size_t i = 0; i < PT_COUNT(script->frames); i++) {
        free(script->frames[i].all.data);
        free(script->frames[i].places);
    }
    free(script->layouts.items);
    free(script->losses.items);
    free(script->scratch.data);
}

PT_PLUGIN(.name = "script", .summary = "Print each event, as perf script does",
          .help =
              "The text is perf script's, so whatever reads that reads this. With --format json\n"
              "each event is one JSON object on a line, and with --format csv one row.\n\n"
              "Fields: comm pid tid cpu time period event trace ip sym symoff dso addr data_src\n"
              "weight ins_lat iregs uregs brstack brstacksym phys_addr data_page_size\n"
              "code_page_size srcline",
          .example = "ptrace script -i perf.data\n"
                     "ptrace script -e sched:sched_switch -F +pid --ns\n"
                     "ptrace script --format json | jq .args",
          .options = PT_OPTIONS(
              {"fields", PT_OPTION_TEXT,
               "the fields to show, or +FIELD and -FIELD to change the usual ones", "LIST",
               .letter = 'F'},
              {"ns", PT_OPTION_FLAG, "show times to the nanosecond"},
              {"hide-call-graph", PT_OPTION_FLAG, "leave stacks out"},
              {"max-stack", PT_OPTION_INT, "show only the innermost N frames of a stack", "N"},
              {"show-lost-events", PT_OPTION_FLAG, "show where the kernel dropped events"},
              {"header", PT_OPTION_FLAG, "begin with what the recording says about itself"}),
          .state_size = sizeof(struct script), .start = start, .finish = finish,
          .release = script_release);
