#include "live/workload.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_EXECUTE = 126,
    NOT_FOUND = 127,
    BY_SIGNAL = 128,
    GRACE_MS = 2000,
    GRACE_STEP_MS = 10
};

static _Noreturn void wait_and_execute(int gate, char *const *command, bool keep_stdout)
{
    char go;
    if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
        _exit(0);
    if (keep_stdout)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(command[0], command);
    int failure = errno;
    send(gate, &failure, sizeof failure, MSG_NOSIGNAL);
    _exit(failure == ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
}

bool workload_prepare(struct workload *workload, char *const *command, bool keep_stdout,
                      struct error *error)
{
    int gates[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gates) != 0)
        return fail(error, "cannot start %s: %m", command[0]);
    pid_t pid = fork();
    if (pid == 0) {
        close(gates[0]);
        wait_and_execute(gates[1], command, keep_stdout);
    }
    if (pid < 0)
        error_set(error, STATUS_FAILED, "cannot start %s: %m", command[0]);
    close(gates[1]);
    if (pid < 0)
        close(gates[0]);
    else
        *workload =
            (struct workload){pid, command[0], gates[0], (int)syscall(SYS_pidfd_open, pid, 0)};
    return pid > 0;
}

static bool reap(struct workload *workload, int flags)
{
    int status = 0;
    if (!workload->ended &&
        TEMP_FAILURE_RETRY(wait4(workload->pid, &status, flags, &workload->usage))) {
        workload->ended = true;
        workload->status = WIFSIGNALED(status) ? BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return workload->ended;
}

static void close_gate(struct workload *workload)
{
    close(workload->gate);
    workload->gate = -1;
}

bool workload_start(struct workload *workload, struct error *error)
{
    int failure = 0;
    send(workload->gate, "", 1, MSG_NOSIGNAL);
    bool executed = TEMP_FAILURE_RETRY(read(workload->gate, &failure, sizeof failure)) <= 0;
    close_gate(workload);
    if (executed)
        return true;
    reap(workload, 0);
    return fail(error, "cannot run %s: %s", workload->name, strerror(failure));
}

bool workload_has_ended(struct workload *workload)
{
    return reap(workload, WNOHANG);
}

static void terminate(struct workload *workload)
{
    kill(workload->pid, SIGTERM);
    for (int waited = 0; waited < GRACE_MS && !workload_has_ended(workload);
         waited += GRACE_STEP_MS)
        poll(&(struct pollfd){workload->pidfd, POLLIN}, 1, GRACE_STEP_MS);
    if (!workload->ended)
        warning("%s (pid %d) goes on running, though it was sent SIGTERM", workload->name,
                workload->pid);
    if (workload->status == BY_SIGNAL + SIGTERM)
        workload->status = 0;
}

void workload_finish(struct workload *workload)
{
    if (!workload->pid)
        return;
    if (workload->gate >= 0) {
        close_gate(workload);
        reap(workload, 0);
    }
    if (!workload_has_ended(workload))
        terminate(workload);
    if (workload->pidfd >= 0)
        close(workload->pidfd);
    workload->pid = 0;
}
