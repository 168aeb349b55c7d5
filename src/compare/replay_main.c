/* assay-replay LIBRARY PLATFORM DEVICE SECONDS FROM TO KERNELS LAUNCHES
 * Runs each chosen launch of the capture FROM on one device, and adds it with its outputs to the capture TO.
 * A worker process does the running, so a crash or a hang in the driver is one launch's result and the rest
 * go on. */
#include "capture/device.h"
#include "capture/filter.h"
#include "capture/reader.h"
#include "capture/writer.h"
#include "compare/record_trial.h"
#include "drivers/open.h"
#include "drivers/runner.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ARGUMENT_COUNT = 9, SECONDS_TO_BUILD = 300, WORKER_SPOILT = 98, WORKER_GAVE_UP = 99 };

enum replay_stage { REPLAY_BETWEEN, REPLAY_BUILDING, REPLAY_RUNNING };

/* Shared with the worker. */
struct progress {
    size_t index;
    enum replay_stage stage;
};

struct job {
    struct installed_device device;
    unsigned seconds;
    struct launch_filter filter;
    struct capture from;
    struct capture_writer to;
    volatile struct progress *progress;

    /* In the worker alone. */
    cl_device_id opened;
    struct runner runner;
    struct heartbeat heartbeat;
};

static bool complain(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    return false;
}

static char *describe_failure(const struct runner *runner, bool building) {
    if (!runner->failed_call) return strdup(text_string(&runner->error));
    if (!building || runner->heartbeat->stage != STAGE_BUILDING)
        return string_printf("%s gave OpenCL error %d", runner->failed_call, runner->failed_status);
    const char *error = strstr(text_string(&runner->build_log), "error");
    if (!error) return string_printf("the build gave OpenCL error %d", runner->failed_status);
    return string_printf("the build gave OpenCL error %d: %.*s", runner->failed_status,
                         (int)strcspn(error, "\n"), error);
}

static bool allocate_outputs(struct record *record, struct record_trial *made) {
    for (size_t i = 0; i < record->memories.count; i++) {
        struct recorded_memory *memory = &record->memories.items[i];
        if (record_memory_flags(record, i) == CL_MEM_READ_ONLY) continue;
        if (!bytes_allocate(&memory->after, memory->before.size)) return false;
        made->memories.items[i].output = memory->after.data;
    }
    return true;
}

static void build_and_run(struct job *job, const struct trial *trial, struct record *record) {
    struct runner *runner = &job->runner;
    alarm(SECONDS_TO_BUILD);
    bool built = runner->calls->build(runner, trial);
    job->progress->stage = REPLAY_RUNNING;
    alarm(job->seconds);
    if (built && runner->calls->run(runner, trial)) {
        record->outcome = OUTCOME_DONE;
    } else {
        record_drop_outputs(record);
        record->outcome = runner->launched ? OUTCOME_FAILED : OUTCOME_REFUSED;
        record->complaint = describe_failure(runner, !built);
    }
}

/* Sets the record's outcome, and its outputs or its complaint. */
static void run_record(struct job *job, struct record *record) {
    struct record_trial made;
    const char *obstacle = NULL;
    if (!record_trial_make(&made, record))
        obstacle = record->program.units.count ? "it has an argument that is not recorded"
                                               : "the capture holds no source for it";
    else if (!allocate_outputs(record, &made))
        obstacle = "there is no memory for its outputs";
    else
        build_and_run(job, &made.trial, record);
    if (obstacle) {
        record_drop_outputs(record);
        record->outcome = OUTCOME_REFUSED;
        record->complaint = strdup(obstacle);
    }
    record_trial_free(&made);
}

static bool replay_one(struct job *job, struct record *record) {
    static const cl_icd_dispatch loader = {.clGetDeviceInfo = clGetDeviceInfo,
                                           .clGetPlatformInfo = clGetPlatformInfo};
    record_drop_outputs(record);
    recorded_device_free(&record->device);
    if (!recorded_device_query(&loader, job->opened, &record->device) || !writer_add_inputs(&job->to, record))
        return false;
    job->progress->stage = REPLAY_BUILDING;
    run_record(job, record);
    alarm(0);
    if (!writer_add_outputs(&job->to, record)) return false;
    job->progress->stage = REPLAY_BETWEEN;
    return true;
}

static bool work(struct job *job) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(SECONDS_TO_BUILD);
    job->opened = device_open(&job->device);
    if (!job->opened) return complain(job->device.library, "the device cannot be opened");
    job->runner.heartbeat = &job->heartbeat;
    runner_attach_opencl(&job->runner, job->opened);
    for (; job->progress->index < job->from.launches.count; job->progress->index++) {
        struct record record;
        const struct capture_entry *entry = &job->from.launches.items[job->progress->index];
        if (entry->outcome == OUTCOME_REFUSED || entry->is_background ||
            !filter_takes(&job->filter, entry->kernel, entry->number))
            continue;
        if (!capture_load(&job->from, job->progress->index, &record)) continue;
        if (!replay_one(job, &record)) return complain(job->to.path, strerror(errno));
        /* A fault can leave a GPU's context unusable, so the rest get a new worker. */
        bool spoilt = record.outcome == OUTCOME_FAILED;
        record_free(&record);
        if (spoilt) _exit(WORKER_SPOILT);
    }
    return true;
}

static bool record_death(struct job *job, int status) {
    enum replay_stage stage = job->progress->stage;
    job->progress->stage = REPLAY_BETWEEN;
    struct record record = {.number = job->from.launches.items[job->progress->index++].number};
    const char *when = stage == REPLAY_BUILDING ? "building" : "running";
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    record.outcome = signal == SIGALRM ? OUTCOME_HUNG : OUTCOME_DIED;
    if (signal == SIGALRM)
        record.complaint = string_printf("it was still %s at the time limit", when);
    else if (signal)
        record.complaint = string_printf("signal %d (%s) while %s it", signal, strsignal(signal), when);
    else
        record.complaint = string_printf("it exited with status %d while %s it", WEXITSTATUS(status), when);
    bool written = writer_add_outputs(&job->to, &record) || complain(job->to.path, strerror(errno));
    record_free(&record);
    return written;
}

static bool supervise(struct job *job) {
    while (job->progress->index < job->from.launches.count) {
        pid_t worker = fork();
        /* Drivers' exit handlers can crash or hang, and have nothing to save. */
        if (worker == 0) _exit(work(job) ? EXIT_SUCCESS : WORKER_GAVE_UP);
        int status = 0;
        if (worker < 0 || waitpid(worker, &status, 0) < 0) return complain("fork", strerror(errno));
        if (WIFEXITED(status) && WEXITSTATUS(status) == WORKER_GAVE_UP) return false;
        if (WIFEXITED(status) && WEXITSTATUS(status) == WORKER_SPOILT) {
            job->progress->index++;
        } else if (job->progress->stage != REPLAY_BETWEEN) {
            if (!record_death(job, status)) return false;
        } else if (job->progress->index < job->from.launches.count) {
            return complain(job->device.library, "the driver crashed outside any launch");
        }
    }
    return true;
}

int main(int count, char **arguments) {
    unsigned long long numbers[3] = {0};
    bool understood = count == ARGUMENT_COUNT;
    for (size_t i = 0; understood && i < COUNT_OF(numbers); i++)
        understood = string_to_unsigned(arguments[2 + i], &numbers[i]);
    if (!understood)
        return !complain("usage", "assay-replay LIBRARY PLATFORM DEVICE SECONDS FROM TO KERNELS LAUNCHES");

    struct job job = {.device = {.library = arguments[1],
                                 .platform_index = (unsigned)numbers[0],
                                 .device_index = (unsigned)numbers[1]},
                      .seconds = (unsigned)numbers[2],
                      .filter = {arguments[7], arguments[8]},
                      .to.path = arguments[6],
                      .progress = mmap(NULL, sizeof(struct progress), PROT_READ | PROT_WRITE,
                                       MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (job.progress == MAP_FAILED) return !complain("mmap", strerror(errno));
    struct text error = {0};
    bool done = capture_open(arguments[5], &job.from, &error) ? supervise(&job)
                                                              : complain("replay", text_string(&error));
    capture_close(&job.from);
    writer_free(&job.to);
    text_free(&error);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
