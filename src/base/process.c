/* The child's three streams are memory files, not pipes. Nothing can then block or raise SIGPIPE, and a
 * process that the host forks meanwhile cannot hold a stream open against us. */
#include "base/process.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/resident.h"
#include "base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 2, LONGEST_SLEEP_MILLISECONDS = 1000 };

/* Numbered above the standard streams, which the host may have closed. */
static int create_stream(void) {
    int low = memfd_create("assay-stream", MFD_CLOEXEC);
    if (low < 0 || low >= PROCESS_STREAMS) return low;
    int high = fcntl(low, F_DUPFD_CLOEXEC, PROCESS_STREAMS);
    close(low);
    return high;
}

bool process_spawn(const struct process *process, const int streams[PROCESS_STREAMS], pid_t *child) {
    const char **environment = environment_with(process->environment);
    if (!environment) return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < PROCESS_STREAMS; i++) posix_spawn_file_actions_adddup2(&actions, streams[i], i);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int error = posix_spawnp(child, process->arguments[0], &actions, &attributes,
                             (char *const *)process->arguments, (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free((void *)environment);
    errno = error;
    return !error;
}

static bool has_ended(pid_t child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static bool ends_within(pid_t child, double seconds) {
    double deadline = clock_seconds() + seconds;
    /* On a kernel without pidfd_open, poll ignores the descriptor and only sleeps. */
    struct pollfd handle = {.fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN};
    int longest = handle.fd < 0 ? POLL_MILLISECONDS : LONGEST_SLEEP_MILLISECONDS;
    bool ended = has_ended(child);
    while (!ended && clock_seconds() < deadline) {
        poll(&handle, 1, (int)fmin(fmax((deadline - clock_seconds()) * 1000, 1), longest));
        ended = has_ended(child);
    }
    if (handle.fd >= 0) close(handle.fd);
    return ended;
}

static void take_status(struct process *process, int status) {
    process->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    process->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static bool run_as_child(struct process *process, const int streams[PROCESS_STREAMS]) {
    pid_t child;
    if (!process_spawn(process, streams, &child)) return false;
    process->timed_out = process->time_limit > 0 && !ends_within(child, process->time_limit);
    if (process->timed_out) kill(child, SIGKILL);
    int status = 0;
    process->exit_status = -1;
    process->signal = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child) take_status(process, status);
    return true;
}

static bool run_in_resident(struct process *process, const int streams[PROCESS_STREAMS]) {
    int status = 0;
    if (!resident_run(process, streams, &status)) return false;
    take_status(process, status);
    return true;
}

static void read_stream(int stream, struct text *into) {
    if (lseek(stream, 0, SEEK_SET) != 0 || !file_read_all(stream, SIZE_MAX, into)) into->failed = true;
}

/* The file-size limit holds for memory files too. Half an answer must not pass for the child's own failure.
 */
static bool was_cut_short(const struct process *process) {
    struct rlimit limit;
    return process->signal == SIGXFSZ ||
           (getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
            (process->output.length >= limit.rlim_cur || process->errors.length >= limit.rlim_cur));
}

static bool run_with_streams(struct process *process, bool (*run)(struct process *, const int *streams)) {
    int streams[PROCESS_STREAMS] = {-1, -1, -1};
    bool ok = true;
    for (int i = 0; ok && i < PROCESS_STREAMS; i++) {
        streams[i] = create_stream();
        /* A memory file's position is not locked, so two writers could overwrite each other. */
        ok = streams[i] >= 0 && fcntl(streams[i], F_SETFL, O_APPEND) == 0;
    }
    ok = ok && file_write_all(streams[STDIN_FILENO], process->input, process->input_length) &&
         lseek(streams[STDIN_FILENO], 0, SEEK_SET) == 0 && run(process, streams);
    int cause = errno;
    if (ok) {
        read_stream(streams[STDOUT_FILENO], &process->output);
        read_stream(streams[STDERR_FILENO], &process->errors);
    }
    if (ok && was_cut_short(process)) {
        ok = false;
        cause = EFBIG;
    }
    for (int i = 0; i < PROCESS_STREAMS; i++)
        if (streams[i] >= 0) close(streams[i]);
    errno = cause;
    return ok;
}

bool process_run(struct process *process) {
    if (process->resident) {
        if (run_with_streams(process, run_in_resident)) return true;
        process_free(process);
    }
    return run_with_streams(process, run_as_child);
}

void process_free(struct process *process) {
    text_free(&process->output);
    text_free(&process->errors);
}

static void lower_limit(int resource, rlim_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur <= most) return;
    limit.rlim_cur = most;
    setrlimit(resource, &limit);
}

void process_limit_parser(void) {
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, PARSER_CPU_SECONDS);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* they reserve terabytes */
    lower_limit(RLIMIT_DATA, (rlim_t)PARSER_GIGABYTES << 30U);
#endif
}
