/* Moves records from the kernel's rings to a file until the target is over. */
#include "cli/record.h"

#include "base/ending.h"
#include "cli/archive.h"
#include "cli/record_file.h"
#include "cli/signals.h"
#include "record/writer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* The longest that a record stays in a ring, where SIGKILL loses it and no reader sees it. */
enum { FILE_ROUND_MS = 100, PIPE_ROUND_MS = 40 };

static void copy_rounds(struct sampler *sampler, struct perfdata_writer *writer)
{
    perfdata_mark(writer, RECORD_FINISHED_INIT);
    int round_ms = writer->is_pipe ? PIPE_ROUND_MS : FILE_ROUND_MS;
    for (bool had_any = true; !writer->failure && sampler_wait(sampler, round_ms);) {
        bool any = sampler_drain(sampler, perfdata_write, writer);
        /* A reader holds a round back until the next has ended, even if that is empty. */
        if (any || had_any)
            perfdata_mark(writer, RECORD_FINISHED_ROUND);
        had_any = any;
    }
    sampler_stop(sampler, perfdata_write, writer);
    perfdata_mark(writer, RECORD_FINISHED_ROUND);
}

static void report_loss(const struct perfdata_writer *writer)
{
    uint64_t lost = PT_MAX(writer->lost, writer->lost_samples);
    if (lost)
        warning("%" PRIu64 " events (%.2f%%) were lost, as they came faster than they could be "
                "written; try a larger buffer with -m, or fewer events",
                lost, 100.0 * (double)lost / (double)(lost + writer->samples));
}

static void report_written(const struct perfdata_writer *writer, const struct record_file *file)
{
    pt_buffer line = {0};
    pt_put_format(&line, "wrote %" PRIu64 " event%s (", writer->samples,
                  writer->samples == 1 ? "" : "s");
    pt_put_bytes(&line, (int64_t)writer->bytes);
    pt_put_format(&line, ") to %s", file->path);
    if (file->old)
        pt_put_format(&line, "; the earlier one is now %s", file->old);
    print_message("ptrace: ", pt_buffer_string(&line));
    free(line.data);
}

/* False if nothing was recorded, and then an earlier recording is still in its place. */
static bool start(struct sampler *sampler, struct perfdata_writer *writer, struct record_file *file,
                  struct error *error)
{
    perfdata_begin(writer, sampler);
    if (writer->failure)
        return fail(error, "cannot write %s: %s", file->path, strerror(writer->failure));
    if (!record_file_place(file, error))
        return false;
    stop_targets_on_signal();
    bool started = sampler_start(sampler, perfdata_write, writer, error);
    if (started)
        record_file_confirm(file);
    else
        record_file_withdraw(file);
    return started;
}

static void capture(const struct record_request *request, struct sampler *sampler,
                    struct record_file *file, struct error *error)
{
    struct perfdata_writer writer = {file->fd, file->is_stream, request->compression,
                                     request->keeper ? keeper_note_mapping : NULL, request->keeper};
    if (start(sampler, &writer, file, error)) {
        copy_rounds(sampler, &writer);
        perfdata_finish(&writer);
        int failure = writer.failure ? writer.failure : record_file_close(file);
        report_loss(&writer);
        if (failure)
            error_set(error, STATUS_FAILED, "cannot write %s: %s. Recording has stopped%s",
                      file->path, strerror(failure),
                      file->is_stream ? "." : "; ptrace can read what was written.");
        else if (!request->quiet)
            report_written(&writer, file);
    }
    perfdata_writer_release(&writer);
}

static void record_target(struct record_request *request, struct target *target,
                          struct record_file *file, struct error *error)
{
    struct source *source = live_source_new(target, &request->sampling);
    struct live_events events = {0};
    if (choose_events(request, source, &events, error)) {
        struct sampler sampler;
        if (sampler_open(&sampler, target, &events, &request->sampling, error))
            capture(request, &sampler, file, error);
        sampler_close(&sampler);
    }
    free(events.items);
    source->ops->close(source);
}

/* The file is sound already, so Ctrl-C may end this at once. */
static void embed(int fd, const char *path, const struct keeper *keeper)
{
    if (!asked_to_end())
        set_up_signals();
    embed_symbols(fd, path, keeper);
}

int record(struct record_request *request, struct error *error)
{
    struct record_file file;
    struct target target = {0};
    int kept = -1; /* outlasts the recording, by whose end the name may be another file's */
    if (record_file_open(&file, request->path, error)) {
        if (!file.is_stream && !request->no_embed)
            kept = fcntl(file.fd, F_DUPFD_CLOEXEC, 0);
        request->keeper = kept >= 0 ? keeper_new() : NULL;
        request->target.keep_stdout = file.is_stdout;
        if (target_open(&target, &request->target, error))
            record_target(request, &target, &file, error);
    }
    record_file_close(&file);
    target_close(&target);
    if (kept >= 0 && error->status == STATUS_OK)
        embed(kept, file.path, request->keeper);
    if (kept >= 0) {
        close(kept);
        keeper_free(request->keeper);
    }
    return target.workload.status;
}
