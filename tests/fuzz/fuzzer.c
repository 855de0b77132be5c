/*
 * libFuzzer's entry, for the target that $FUZZ_TARGET names. Most targets write the input to
 * $FUZZ_FILE and run one line of $FUZZ_COMMANDS as `ptrace run` would; targets.py has those.
 */
#include "fuzzer.h"

#include "base/hash.h"
#include "base/text.h"
#include "cli/analysis.h"
#include "perfdata/symbol_section.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { MAX_CPU_SECONDS = 4, MAX_WORDS = 32, MAX_TRIES = 3 };

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        abort();
    return value;
}

/* The file is cut last, as ext4 sends one that was emptied to the disk. */
static void write_input(pt_text input, off_t offset)
{
    int fd = open(setting("FUZZ_FILE"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0 || pwrite(fd, input.data, input.length, offset) != (ssize_t)input.length ||
        ftruncate(fd, offset + (off_t)input.length) != 0)
        abort();
    close(fd);
}

static pt_text command_at(uint64_t number)
{
    pt_text all = pt_text_of(setting("FUZZ_COMMANDS")), line;
    size_t count = 0;
    for (pt_text rest = all; text_split(&rest, '\n', &line);)
        count++;
    for (number %= PT_MAX(count, 1); text_split(&all, '\n', &line) && number;)
        number--;
    return line;
}

/* The word @ stands for the input itself. False if the command needs events that are missing. */
static bool try_command(pt_text command, pt_text input)
{
    char *line = strndup(command.data, command.length), *rest = line;
    char *argument = strndup(input.data, input.length), *words[MAX_WORDS] = {0};
    for (size_t i = 0; rest && i < MAX_WORDS - 1; i++) {
        words[i] = strsep(&rest, " ");
        words[i] = strcmp(words[i], "@") == 0 ? argument : words[i];
    }
    struct error error = {0};
    analysis_main(NULL, NULL, words, &error);
    if (error.status != STATUS_OK)
        print_message("ptrace: ", error.message);
    free(argument);
    free(line);
    return !strstr(error.message, "ptrace record");
}

/* The input decides which, so that a finding can be repeated. */
static void run_command(pt_text input)
{
    for (uint64_t tries = 0; tries < MAX_TRIES; tries++)
        if (try_command(command_at(hash_bytes(input.data, input.length, tries)), input))
            return;
}

static void fuzz_file(pt_text input)
{
    write_input(input, 0);
    run_command(input);
}

/* Packs the input into a section at the end of a recording, as no mutation passes a checksum. */
static void fuzz_symbols(pt_text input)
{
    pt_buffer section = {0};
    if (put_symbol_section(&section, input, AT_FILE_END, &(struct error){0})) {
        write_input(pt_buffer_text(&section), strtol(setting("FUZZ_OFFSET"), NULL, 10));
        run_command(input);
    }
    free(section.data);
}

static void too_slow(int number)
{
    (void)number;
    abort();
}

/* CPU time, unlike libFuzzer's own limit, does not depend on what else the machine does. */
static void limit_cpu_time(time_t seconds)
{
    signal(SIGPROF, too_slow);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {seconds}}, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *target = setting("FUZZ_TARGET");
    void (*fuzz)(pt_text) = strcmp(target, "events") == 0    ? fuzz_events
                            : strcmp(target, "formats") == 0 ? fuzz_format
                            : strcmp(target, "symbols") == 0 ? fuzz_symbols
                                                             : fuzz_file;
    limit_cpu_time(MAX_CPU_SECONDS);
    fuzz((pt_text){(const char *)data, size});
    limit_cpu_time(0);
    return 0;
}
