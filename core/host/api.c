/* The rest of the plugin API: short calls into the layer that does the work. */
#include "base/memory.h"
#include "event/print.h"
#include "host/session.h"
#include "results/writer.h"

#include <linux/perf_event.h>

const pt_plugin *pt_plugin_of(pt_run *run)
{
    return run->plugin;
}

const pt_input *pt_input_of(pt_run *run)
{
    return &run->session->source->input;
}

const pt_type *pt_type_at(pt_run *run, size_t index)
{
    const struct catalog *catalog = &run->session->source->catalog;
    return index < catalog->types.count ? &catalog->types.items[index]->public : NULL;
}

const pt_type *pt_find_type(pt_run *run, const char *pattern)
{
    const struct event_type *type = find_type(run->session, pattern);
    return type ? &type->public : NULL;
}

void pt_time_window(pt_run *run, uint64_t *start, uint64_t *end)
{
    *start = run->session->selection.start;
    *end = run->session->selection.end;
}

pt_task *pt_task_of(pt_run *run, int32_t tid, int32_t cpu)
{
    return &machine_task(&run->session->machine, tid, cpu)->public;
}

pt_task *pt_find_task(pt_run *run, int32_t tid)
{
    struct task *task = machine_find(&run->session->machine, tid);
    return task ? &task->public : NULL;
}

bool pt_task_selected(pt_run *run, const pt_task *task)
{
    return !run->session->selection.active || selection_has_task(&run->session->selection, task);
}

bool pt_task_has_exited(const pt_task *task)
{
    return task_of(task)->exited;
}

bool pt_task_is_32_bit(pt_run *run, const pt_task *task)
{
    const struct space *space = task_of(task)->space;
    return space && symbols_is_32_bit(run->session->symbols, space);
}

bool pt_event_is_32_bit(pt_run *run, const pt_event *event)
{
    uint64_t abi;
    if (pt_event_extra(event, PT_EXTRA_USER_ABI, &abi) && abi)
        return abi == PERF_SAMPLE_REGS_ABI_32;
    return pt_task_is_32_bit(run, event->task);
}

bool pt_cpu_selected(pt_run *run, int32_t cpu)
{
    const struct ranges *cpus = &run->session->selection.cpus;
    return !cpus->count || ranges_contain(cpus, cpu);
}

pt_slot pt_task_slot(pt_run *run, size_t size)
{
    if (run->session->machine.serials)
        pt_fail(run, "%s asks for room in tasks after one was made; ask in `start`",
                run->plugin->name);
    return machine_add_slot(&run->session->machine, size);
}

void pt_on_task_end(pt_run *run, pt_task_handler *handler, void *state)
{
    if (require_starting(run, "ask for the ends of tasks"))
        *PT_PUSH(run->session->task_ends) = (struct hook){run, state, .on_task_end = handler};
}

void pt_each_task(pt_run *run, pt_task_handler *visit, void *state)
{
    machine_visit_tasks(&run->session->machine, visit, state);
}

pt_task_state pt_decode_task_state(pt_run *run, uint64_t prev_state)
{
    return task_state_decode(&run->session->tracker.states, prev_state);
}

const pt_stack *pt_event_stack(pt_run *run, const pt_event *event)
{
    struct sample *sample = sample_of(event);
    if (!sample->stack && event->type->kind != PT_TYPE_DERIVED)
        sample->stack = symbols_stack(run->session->symbols, sample);
    return sample->stack;
}

const pt_stack *pt_event_functions(pt_run *run, const pt_event *event)
{
    if (event->type->kind == PT_TYPE_DERIVED)
        return sample_of(event)->stack;
    return symbols_functions(run->session->symbols, sample_of(event));
}

const pt_frame *pt_event_frame(pt_run *run, const pt_event *event)
{
    if (!(event->type->has & PT_HAS_IP))
        return NULL;
    return symbols_sample_frame(run->session->symbols, sample_of(event));
}

pt_frames pt_stack_frames(pt_run *run, const pt_stack *stack)
{
    return stack ? symbols_frames(run->session->symbols, stack) : (pt_frames){0};
}

pt_frames pt_kernel_frames(pt_run *run, const pt_stack *stack)
{
    return symbols_kernel_frames(run->session->symbols, stack);
}

const pt_frame *pt_frame_at(pt_run *run, const pt_task *task, uint64_t address)
{
    return symbols_frame_at(run->session->symbols, task_of(task), address);
}

const pt_frame *pt_named_frame(pt_run *run, const pt_frame *like)
{
    return symbols_named_frame(run->session->symbols, like);
}

const pt_stack *pt_stack_of(pt_run *run, pt_frames frames)
{
    return symbols_stack_of(run->session->symbols, frames);
}

const pt_stack *pt_event_site(pt_run *run, const pt_event *event)
{
    if (!(event->type->has & PT_HAS_IP))
        return NULL;
    return symbols_site(run->session->symbols, sample_of(event));
}

const pt_frame *pt_frame_function(pt_run *run, const pt_frame *frame)
{
    return symbols_function(run->session->symbols, frame);
}

const pt_name *pt_frame_signature(pt_run *run, const pt_frame *frame)
{
    return symbols_signature(run->session->symbols, frame);
}

pt_source pt_frame_source(pt_run *run, const pt_frame *frame)
{
    return symbols_source(run->session->symbols, frame);
}

const pt_name *pt_source_path(pt_run *run, const pt_frame *frame)
{
    return symbols_source_path(run->session->symbols, frame);
}

const pt_name *pt_variable_at(pt_run *run, const pt_task *task, uint64_t address)
{
    return symbols_variable_at(run->session->symbols, task_of(task), address);
}

const pt_frame *name_kernel_address(void *session, uint64_t address)
{
    return symbols_frame_at(((struct session *)session)->symbols, NULL, address);
}

pt_frames name_stack(void *session, const pt_stack *stack)
{
    return stack ? symbols_frames(((struct session *)session)->symbols, stack) : (pt_frames){0};
}

void pt_put_payload(pt_run *run, pt_buffer *out, const pt_event *event)
{
    print_payload(out, event, &(struct print_namer){name_kernel_address, name_stack, run->session});
}

pt_result *pt_result_new(pt_run *run, const pt_result_spec *given)
{
    struct session *session = run->session;
    pt_result_spec spec;
    copy_sized(&spec, sizeof spec, given, given->size);
    const char *prefix =
        session->job->handler_count > 1 || run->companion_options ? run->plugin->name : NULL;
    struct error error = {0};
    pt_result *result = report_add(session->report, prefix, &spec, &error);
    if (error.status != STATUS_OK)
        pt_fail(run, "%s: %s", run->plugin->name, error.message);
    session->has_results = true;
    return result;
}

uint64_t *pt_counter(pt_run *run, const char *name, const char *meaning)
{
    return quality_counter(&run->session->quality, name, meaning);
}

uint64_t *pt_discarded_intervals(pt_run *run)
{
    return count_of_discarded_intervals(&run->session->quality);
}

uint64_t *pt_unseen_starts(pt_run *run)
{
    return pt_counter(run, "unseen_starts",
                      "intervals were left out, as their start was not recorded");
}

bool pt_output_is_terminal(pt_run *run)
{
    return run->session->output->is_terminal;
}

const char *pt_output_format(pt_run *run)
{
    return run->session->job->report.format->name;
}

pt_buffer *pt_output(pt_run *run, bool exclusive)
{
    struct session *session = run->session;
    if (exclusive && session->output_owner && session->output_owner != run)
        pt_fail_usage(run, "%s and %s each need the output to themselves; run them apart",
                      session->output_owner->plugin->name, run->plugin->name);
    else if (exclusive)
        session->output_owner = run;
    return &session->output->buffer;
}

const char *pt_output_name(pt_run *run)
{
    return run->session->output->path;
}

const char *pt_output_draft(pt_run *run)
{
    return run->session->output->draft;
}

void pt_output_drain(pt_run *run)
{
    output_drain(run->session->output);
}
