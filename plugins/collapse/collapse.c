/*
 * Collapsed stacks, as flame graph tools read them. Unlike events are never summed, and which have
 * samples is known only at the end, so the weights are those of the best event seen so far.
 */
#include "../common/profiles.h"

#include <stdlib.h>

/* The root frame of a task's stacks, and what it was made from. */
struct root {
    const pt_name *label, *comm;
    int32_t pid;
};

struct collapse {
    pt_run *run;
    pt_result *stacks;
    pt_slot root;
    bool count_samples, with_pid, with_tid;
    struct profiles profiles;
    const struct profile *chosen;
    pt_map *weights; /* root and stack -> int64_t */
};

static const pt_name *make_label(const struct collapse *self, const pt_task *task)
{
    pt_buffer text = {0};
    if (task->comm)
        pt_put(&text, pt_name_text(task->comm));
    else
        pt_put_format(&text, ":%d", task->tid);
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == ' ')
            text.data[i] = '_';
    if (self->with_pid && task->pid < 0)
        pt_put_string(&text, "-?");
    else if (self->with_pid)
        pt_put_format(&text, "-%d", task->pid);
    if (self->with_tid)
        pt_put_format(&text, "/%d", task->tid);
    const pt_name *label = pt_intern(pt_buffer_text(&text));
    free(text.data);
    return label;
}

static const pt_name *label_of(const struct collapse *self, pt_task *task)
{
    struct root *root = pt_task_data(task, self->root);
    if (!root->label || root->comm != task->comm || root->pid != task->pid)
        *root = (struct root){make_label(self, task), task->comm, task->pid};
    return root->label;
}

static void on_sample(void *state, const pt_event *event)
{
    struct profile *profile = state;
    struct collapse *self = profile->owner;
    if (!profile->samples++ && (!self->chosen || profile_outranks(profile, self->chosen))) {
        self->chosen = profile;
        pt_map_clear(self->weights);
    }
    if (profile != self->chosen)
        return;
    uint64_t key[] = {(uintptr_t)label_of(self, event->task),
                      (uintptr_t)pt_event_functions(self->run, event)};
    int64_t *weight = pt_map_insert(self->weights, key, NULL);
    if (__builtin_add_overflow(*weight, self->count_samples ? 1 : event->period, weight))
        *weight = INT64_MAX;
}

static void start(pt_run *run, void *state)
{
    struct collapse *self = state;
    const char *by = pt_option_text(run, "by");
    self->run = run;
    self->count_samples = pt_option_flag(run, "samples");
    self->with_pid = strcmp(by, "comm") != 0;
    self->with_tid = strcmp(by, "thread") == 0;
    self->root = pt_task_slot(run, sizeof(struct root));
    self->weights = pt_map_new(2, sizeof(int64_t));
    self->stacks = pt_stacks(run, "stacks", .keys = PT_COLUMNS({"comm"}, {"stack"}),
                             .annotate = pt_option_flag(run, "annotate"));
    profiles_subscribe(&self->profiles, run, on_sample, self);
}

static void finish(pt_run *run, void *state)
{
    struct collapse *self = state;
    for (size_t i = 0; i < pt_map_count(self->weights); i++) {
        const uint64_t *key = pt_map_key_at(self->weights, i);
        pt_add(self->stacks,
               PT_VALUES(PT_NAME((const pt_name *)(uintptr_t)key[0]),
                         PT_STACK((const pt_stack *)(uintptr_t)key[1])),
               *(const int64_t *)pt_map_value_at(self->weights, i));
    }
    pt_map_clear(self->weights);
    if (self->count_samples)
        pt_describe_weight(self->stacks, PT_UNIT_NONE, "samples");
    else if (self->chosen)
        profile_describe_weight(self->chosen, self->stacks);
    profiles_warn_of_others(&self->profiles, run, "collapsed", self->chosen);
}

static void release(void *state)
{
    struct collapse *self = state;
    profiles_release(&self->profiles);
    pt_map_free(self->weights);
}

PT_PLUGIN(.name = "collapse", .summary = "Collapsed stacks, for flame graphs",
          .help = "Prints one line for each distinct stack: \"comm;root;...;leaf weight\". The\n"
                  "weight is the sum of the samples' periods. Unlike events are never summed: of\n"
                  "several, the first profile with stacks is taken, unless -e picks another.",
          .example = "ptrace collapse -i perf.data > out.folded\n"
                     "ptrace collapse -i perf.data -e sched:sched_switch --by thread --annotate",
          .options = PT_OPTIONS(
              {"samples", PT_OPTION_FLAG, "count samples, rather than summing their periods"},
              {"annotate", PT_OPTION_FLAG, "mark kernel frames _[k] and JIT frames _[j]"},
              {"by", PT_OPTION_TEXT, "the root frame: comm, comm-pid or comm-pid/tid", "KEY",
               .preset = "comm", .choices = "comm|process|thread"}),
          .state_size = sizeof(struct collapse), .start = start, .finish = finish,
          .release = release);
