/* The kernel's BPF calls, through a libbpf that is loaded only when it is needed. */
#ifndef LIVE_BPF_CALLS_H
#define LIVE_BPF_CALLS_H

#include "base/error.h"

#include <linux/bpf.h>
#include <ptrace/base.h>

/* A zeroed one is closed. It owns every descriptor that its calls return. */
struct bpf {
    void *library;
    PT_ARRAY(int) descriptors;
};

/* Where the running kernel's task_struct has these members. */
struct task_layout {
    int16_t perf_context, group_leader, start_time, exec_id;
    int16_t abi_word, abi_bit; /* what marks a 32-bit task; the bit is zero if that is not known */
};

bool bpf_open(struct bpf *bpf, struct error *error);
void bpf_close(struct bpf *bpf);

/* These three give a descriptor, or else -1 and an error. */
int bpf_new_map(struct bpf *bpf, enum bpf_map_type type, size_t key_size, size_t value_size,
                size_t capacity, struct error *error);
int bpf_new_program(struct bpf *bpf, enum bpf_prog_type type, const struct bpf_insn *code,
                    size_t count, struct error *error);
int bpf_attach_raw(struct bpf *bpf, const char *tracepoint, int program, struct error *error);

bool bpf_get(const struct bpf *bpf, int map, const void *key, void *value);
bool bpf_put(const struct bpf *bpf, int map, const void *key, const void *value);
void bpf_remove(const struct bpf *bpf, int map, const void *key);

/* Reads a hash map some entries at a time. Set the first three, and leave the rest zero. */
struct map_reader {
    void *keys, *values;
    uint32_t capacity, count;
    uint32_t position;
    bool begun, ended;
};

bool bpf_read_more(const struct bpf *bpf, int map, struct map_reader *reader, struct error *error);
/* How often the kernel did not run a program because BPF was busy on that CPU. */
uint64_t bpf_skipped_runs(const struct bpf *bpf, int program);
bool bpf_find_task_layout(const struct bpf *bpf, struct task_layout *layout, struct error *error);

#endif
