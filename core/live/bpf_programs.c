/* Names are made as the kernel makes them, from a function's tag and its program's name. */
#include "live/bpf_programs.h"

#include "base/cursor.h"
#include "base/intern.h"

#include <endian.h>
#include <inttypes.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_FUNCTIONS = 256 };

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
    return (int)syscall(SYS_bpf, command, attr, sizeof *attr);
}

static void visit_program(int program, bpf_function_visitor *visit, void *context)
{
    uint64_t starts[MAX_FUNCTIONS] = {0};
    uint32_t lengths[MAX_FUNCTIONS] = {0};
    uint8_t tags[MAX_FUNCTIONS][BPF_TAG_SIZE] = {0};
    struct bpf_prog_info info = {
        .nr_jited_ksyms = MAX_FUNCTIONS,
        .jited_ksyms = (uintptr_t)starts,
        .nr_jited_func_lens = MAX_FUNCTIONS,
        .jited_func_lens = (uintptr_t)lengths,
        .nr_prog_tags = MAX_FUNCTIONS,
        .prog_tags = (uintptr_t)tags,
    };
    union bpf_attr attr;
    memset(&attr, 0, sizeof attr);
    attr.info.bpf_fd = (uint32_t)program;
    attr.info.info_len = sizeof info;
    attr.info.info = (uintptr_t)&info;
    if (bpf(BPF_OBJ_GET_INFO_BY_FD, &attr) != 0)
        return;
    for (size_t i = 0; i < MAX_FUNCTIONS && starts[i] && lengths[i]; i++) {
        const char *name = i ? "" : info.name;
        visit(context, starts[i], lengths[i],
              intern_format("bpf_prog_%016" PRIx64 "%s%s", be64toh(load_u64(tags[i])),
                            *name ? "_" : "", name));
    }
}

void visit_bpf_functions(bpf_function_visitor *visit, void *context)
{
    union bpf_attr attr;
    memset(&attr, 0, sizeof attr);
    while (bpf(BPF_PROG_GET_NEXT_ID, &attr) == 0) {
        attr.prog_id = attr.next_id;
        attr.next_id = 0;
        int program = bpf(BPF_PROG_GET_FD_BY_ID, &attr);
        if (program >= 0) {
            visit_program(program, visit, context);
            close(program);
        }
    }
}
