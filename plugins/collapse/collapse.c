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
    bool count_samples, with_pid, with_tid, with_addresses;
    bool rooted;    /* the input's stacks have their root already */
    uint32_t marks; /* the PT_FRAME_ flags to show */
    PT_ARRAY(const pt_frame *) frames;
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
                      (uintptr_t)(self->with_addresses ? pt_event_stack(self->run, event)
                                                       : pt_event_functions(self->run, event))};
    int64_t *weight = pt_map_insert(self->weights, key, NULL);
    if (__builtin_add_overflow(*weight, self->count_samples ? 1 : event->period, weight))
        *weight = INT64_MAX;
}

enum { ALL_MARKS = PT_FRAME_KERNEL | PT_FRAME_JIT | PT_FRAME_INLINE };

static uint32_t chosen_marks(pt_run *run)
{
    bool both = pt_option_flag(run, "all");
    if (pt_option_flag(run, "annotate"))
        return ALL_MARKS;
    return (both || pt_option_flag(run, "kernel") ? PT_FRAME_KERNEL : 0U) |
           (both || pt_option_flag(run, "jit") ? PT_FRAME_JIT : 0U);
}

/* "[libc.so.6 <2c5f>]" */
static const pt_name *name_with_address(const pt_frame *frame)
{
    pt_buffer text = {0};
    pt_put_frame(&text, frame);
    text.length--;
    pt_put_format(&text, " <%llx>]", (unsigned long long)frame->address);
    const pt_name *name = pt_intern(pt_buffer_text(&text));
    free(text.data);
    return name;
}

/* The stack with only the chosen marks, and with addresses if those are wanted. */
static const pt_stack *restyle(struct collapse *self, const pt_stack *stack)
{
    if (!self->with_addresses && (!self->marks || self->marks == ALL_MARKS))
        return stack;
    pt_frames frames = pt_stack_frames(self->run, stack);
    self->frames.count = 0;
    for (size_t i = 0; i < frames.count; i++) {
        pt_frame like = *frames.items[i];
        like.flags &= self->marks;
        if (!like.symbol && self->with_addresses)
            like.symbol = name_with_address(&like);
        *PT_PUSH(self->frames) = pt_named_frame(self->run, &like);
    }
    return pt_stack_of(self->run, (pt_frames){self->frames.items, frames.count});
}

static void start(pt_run *run, void *state)
{
    struct collapse *self = state;
    const char *by = pt_option_text(run, "by");
    self->run = run;
    self->rooted = strcmp(pt_input_of(run)->format, PT_FORMAT_COLLAPSED) == 0;
    self->marks = chosen_marks(run);
    if (self->rooted && !self->marks)
        self->marks = ALL_MARKS;
    self->with_addresses = pt_option_flag(run, "addrs");
    self->count_samples = pt_option_flag(run, "samples") && !self->rooted;
    self->with_pid = strcmp(by, "comm") != 0;
    self->with_tid = strcmp(by, "thread") == 0;
    self->root = pt_task_slot(run, sizeof(struct root));
    self->weights = pt_map_new(2, sizeof(int64_t));
    self->stacks =
        pt_stacks(run, "stacks",
                  .keys = self->rooted ? PT_COLUMNS({"stack"}) : PT_COLUMNS({"comm"}, {"stack"}),
                  .annotate = self->marks != 0);
    profiles_subscribe(&self->profiles, run, on_sample, self);
}

static void finish(pt_run *run, void *state)
{
    struct collapse *self = state;
    for (size_t i = 0; i < pt_map_count(self->weights); i++) {
        const uint64_t *key = pt_map_key_at(self->weights, i);
        pt_value root = PT_NAME((const pt_name *)(uintptr_t)key[0]);
        pt_value stack = PT_STACK(restyle(self, (const pt_stack *)(uintptr_t)key[1]));
        pt_add(self->stacks, self->rooted ? PT_VALUES(stack) : PT_VALUES(root, stack),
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
    free(self->frames.items);
}

PT_PLUGIN(.name = "collapse", .summary = "Collapsed stacks, for flame graphs",
          .help = "Prints one line for each distinct stack: \"comm;root;...;leaf weight\". The\n"
                  "weight is the sum of the samples' periods. Unlike events are never summed: of\n"
                  "several, the first profile with stacks is taken, unless -e picks another.",
          .example = "ptrace collapse -i perf.data > out.folded\n"
                     "ptrace collapse -i perf.data -e sched:sched_switch --by thread --annotate",
          .options = PT_OPTIONS(
              {"samples", PT_OPTION_FLAG, "count samples, rather than summing their periods"},
              {"annotate", PT_OPTION_FLAG, "mark kernel frames _[k], JIT _[j] and inlined _[i]"},
              {"kernel", PT_OPTION_FLAG, "mark kernel frames only"},
              {"jit", PT_OPTION_FLAG, "mark JIT frames only"},
              {"all", PT_OPTION_FLAG, "--kernel and --jit"},
              {"addrs", PT_OPTION_FLAG, "give the address of each frame that has no name"},
              {"by", PT_OPTION_TEXT, "the root frame: comm, comm-pid or comm-pid/tid", "KEY",
               .preset = "comm", .choices = "comm|process|thread"}),
          .state_size = sizeof(struct collapse), .start = start, .finish = finish,
          .release = release);
