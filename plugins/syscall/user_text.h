/* The strings that recent kernels copy from a task into syscalls:sys_enter_*. */
#ifndef SYSCALL_USER_TEXT_H
#define SYSCALL_USER_TEXT_H

#include "call.h"

/* What one entry recorded. Argument N is from ends[N - 1], or zero, to ends[N]. */
struct user_text {
    int64_t number;
    uint64_t time;
    int64_t addresses[SYSCALL_ARGS];
    size_t ends[SYSCALL_ARGS];
    uint8_t present; /* a bit for each argument */
    pt_buffer quoted;
};

struct user_texts {
    pt_run *run;
    pt_map *by_task; /* by serial, for each task that has not ended */
    PT_ARRAY(struct text_reader *) readers;
};

void user_texts_start(struct user_texts *self, pt_run *run);
void user_texts_release(struct user_texts *self);
/* What was recorded for this syscall.call, or NULL. */
const struct user_text *user_text_of(const struct user_texts *self, const pt_event *event);
/* Appends an argument in quotes. False if it was not recorded; `text` may be NULL. */
bool put_user_text(pt_buffer *out, const struct user_text *text, const struct syscall_call *call,
                   size_t index);

#endif
