/*
 * Usage: scale TURNS CPUS TASKS STACKS ROUND_TURNS
 *
 * Writes the records of a busy machine, to follow the header that support/scale.py makes. In each
 * turn a task is sampled, makes a system call that allocates and waits for a lock, wakes the next
 * task of its CPU, and sleeps. A round drains ROUND_TURNS turns from each CPU, as perf would.
 */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum event { CLOCK, ENTER, ALLOC, CONTEND, ACQUIRE, FREE, EXIT, WAKING, SWITCH, EVENTS };
enum { FIRST_TRACEPOINT = 300, FIRST_TID = 1000, FINISHED_ROUND = 68, PRIORITY = 120 };
enum { STEP_NS = 1000, DEPTH = 6, FUNCTIONS = 16, FUNCTION_SIZE = 256, MAX_WORDS = 32 };

static const uint64_t KERNEL_TEXT = 0xffffffff81000000, HEAP = 0xffff888000000000;
static const uint64_t WORKER = 0x72656b726f77; /* "worker" */

struct shape {
    uint64_t turns, cpus, tasks, stacks, round_turns;
};

struct turn {
    uint64_t cpu, time, tid, next_tid, stack;
};

struct record {
    uint64_t words[MAX_WORDS];
    size_t count;
};

#define PUT(record, ...)                                                                           \
    put(record, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void put(struct record *record, const uint64_t *words, size_t count)
{
    memcpy(record->words + record->count, words, count * sizeof *words);
    record->count += count;
}

static uint64_t pair(uint64_t low, uint64_t high)
{
    return low | high << 32;
}

static void emit(uint32_t type, const struct record *body)
{
    struct perf_event_header header = {type, PERF_RECORD_MISC_KERNEL,
                                       (uint16_t)(sizeof header + body->count * sizeof(uint64_t))};
    fwrite(&header, sizeof header, 1, stdout);
    fwrite(body->words, sizeof(uint64_t), body->count, stdout);
}

/* Each level has functions of its own, and a digit of the stack's number picks one. */
static uint64_t frame(uint64_t stack, unsigned level)
{
    uint64_t function = (uint64_t)level * FUNCTIONS + (stack >> 4 * level) % FUNCTIONS;
    return KERNEL_TEXT + function * FUNCTION_SIZE + 8;
}

static void put_fields(struct record *raw, enum event event, const struct turn *turn)
{
    uint64_t object = HEAP + turn->tid * 64, site = frame(turn->stack, 0);
    if (event == ENTER)
        PUT(raw, 0, 3, 0, 64, 0, 0, 0);
    else if (event == EXIT)
        PUT(raw, 0, 64);
    else if (event == ALLOC)
        PUT(raw, site, object, 48, 64, 0, 0);
    else if (event == FREE)
        PUT(raw, site, object);
    else if (event == CONTEND || event == ACQUIRE)
        PUT(raw, HEAP + turn->cpu * 8, event == CONTEND);
    else if (event == WAKING)
        PUT(raw, WORKER, 0, pair(turn->next_tid, PRIORITY), turn->cpu);
    else
        PUT(raw, WORKER, 0, pair(turn->tid, PRIORITY), 1, WORKER, 0,
            pair(turn->next_tid, PRIORITY));
}

static void put_payload(struct record *sample, enum event event, const struct turn *turn)
{
    struct record raw = {{pair(FIRST_TRACEPOINT + event - ENTER, turn->tid)}, 1};
    put_fields(&raw, event, turn);
    uint32_t size = (uint32_t)(raw.count * sizeof(uint64_t));
    uint32_t *at = (uint32_t *)(sample->words + sample->count);
    memcpy(at, &(uint32_t){size + sizeof size}, sizeof size);
    memcpy(at + 1, raw.words, size);
    sample->count += raw.count + 1;
}

static void write_sample(const struct shape *shape, enum event event, const struct turn *turn)
{
    struct record sample = {0};
    PUT(&sample, 1 + event * shape->cpus + turn->cpu, frame(turn->stack, 0),
        pair(turn->tid, turn->tid), turn->time + (uint64_t)event * STEP_NS, turn->cpu, 1);
    if (event == CLOCK || event == ALLOC || event == CONTEND || event == SWITCH) {
        PUT(&sample, DEPTH + 1, PERF_CONTEXT_KERNEL);
        for (unsigned level = 0; level < DEPTH; level++)
            PUT(&sample, frame(turn->stack, level));
    }
    if (event != CLOCK)
        put_payload(&sample, event, turn);
    emit(PERF_RECORD_SAMPLE, &sample);
}

static void write_turn(const struct shape *shape, uint64_t cpu, uint64_t number)
{
    uint64_t own_tasks = shape->tasks / shape->cpus, first = FIRST_TID + cpu * own_tasks;
    struct turn turn = {cpu, 1000000000 + number * EVENTS * STEP_NS + cpu,
                        first + number % own_tasks, first + (number + 1) % own_tasks,
                        (number * shape->cpus + cpu) % shape->stacks};
    for (enum event event = CLOCK; event < EVENTS; event++)
        write_sample(shape, event, &turn);
}

int main(int count, char **words)
{
    if (count != 6)
        return EXIT_FAILURE;
    struct shape shape = {strtoull(words[1], NULL, 10), strtoull(words[2], NULL, 10),
                          strtoull(words[3], NULL, 10), strtoull(words[4], NULL, 10),
                          strtoull(words[5], NULL, 10)};
    for (uint64_t tid = FIRST_TID; tid < FIRST_TID + shape.tasks; tid++)
        emit(PERF_RECORD_COMM,
             &(struct record){{pair(tid, tid), WORKER, pair(tid, tid), 0, 0, 1}, 6});
    uint64_t each = shape.turns / shape.cpus;
    for (uint64_t start = 0; start < each; start += shape.round_turns) {
        for (uint64_t cpu = 0; cpu < shape.cpus; cpu++)
            for (uint64_t turn = start; turn < start + shape.round_turns && turn < each; turn++)
                write_turn(&shape, cpu, turn);
        if (shape.round_turns < each)
            emit(FINISHED_ROUND, &(struct record){0});
    }
    return fflush(stdout) || ferror(stdout);
}
