#include "engine/program/compile.h"

#include "abi/steps.h"
#include "base/array.h"
#include "base/paths.h"
#include "base/resident.h"
#include "base/wire.h"
#include "engine/program/cache.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS_BEFORE_RESIDENT = 3 }; /* enough for one kernel in both tiers */

/* Removes the compiler's status from the end of its messages. -1 if it did not get that far. */
static int take_status(struct text *messages) {
    size_t length = strlen(STATUS_MARK) + 1;
    if (messages->length < length) return -1;
    char *mark = messages->data + messages->length - length;
    if (!string_starts_with(mark, STATUS_MARK)) return -1;
    int status = mark[length - 1] - '0';
    messages->length -= length;
    *mark = '\0';
    return status;
}

static enum compile_status judge(struct process *process) {
    int status = take_status(&process->errors);
    if (process->output.failed) {
        text_puts(&process->errors, "error: out of memory\n");
        return COMPILE_BROKE;
    }
    if (status == 0) return COMPILE_OK;
    if (status == 1) return COMPILE_REFUSED;
    if (process->signal)
        text_printf(&process->errors, "error: assay's compiler died of signal %d\n", process->signal);
    else
        text_puts(&process->errors, "error: assay's compiler failed\n");
    return COMPILE_BROKE;
}

/* Null while the program has compiled too little to gain by one. */
static struct resident *resident_compiler(const char *compiler, const char *const *environment) {
    static struct resident resident = RESIDENT_INITIALIZER;
    static atomic_ulong runs;
    if (runs++ < RUNS_BEFORE_RESIDENT) return NULL;
    pid_t starter = resident_start(&resident, compiler, environment); /* it forks the resident, and ends */
    if (starter) TEMP_FAILURE_RETRY(waitpid(starter, NULL, 0));
    return &resident;
}

static enum compile_status run_compiler(const char *const *arguments, const struct text *input,
                                        struct text *output, struct text *messages) {
    /* What the host preloads, such as a sanitizer or a profiler, is not meant for the compiler. */
    static const char *const environment[] = {STATUS_VARIABLE "=1", "LD_PRELOAD", NULL};
    char *compiler = path_in_tree("lib/assay/assay-compiler");
    ARRAY(const char *) command = {0};
    bool ready = compiler && !input->failed && ARRAY_PUSH(command, compiler);
    for (size_t i = 0; ready && arguments[i]; i++) ready = ARRAY_PUSH(command, arguments[i]);
    ready = ready && ARRAY_PUSH(command, NULL);

    struct process process = {.arguments = command.items,
                              .environment = environment,
                              .input = text_string(input),
                              .input_length = input->length,
                              .resident = ready ? resident_compiler(compiler, environment) : NULL};
    enum compile_status status = COMPILE_BROKE;
    if (ready && process_run(&process)) {
        status = judge(&process);
        text_append(output, text_string(&process.output), process.output.length);
        text_append(messages, text_string(&process.errors), process.errors.length);
    } else {
        text_printf(messages, "error: cannot run %s: %s\n", compiler ? compiler : "assay-compiler",
                    strerror(errno));
    }
    process_free(&process);
    ARRAY_FREE(command);
    free(compiler);
    return status;
}

static struct cache_key key_of(const char *const *arguments, const struct text *input, bool *valid) {
    struct text request = {0};
    for (size_t i = 0; arguments[i]; i++) wire_put_string(&request, arguments[i]);
    struct cache_key key = cache_key_of(&request, input);
    *valid = !request.failed && !input->failed;
    text_free(&request);
    return key;
}

/* What one run of the compiler wrote. */
struct outcome {
    struct text output, messages;
};

static void outcome_free(struct outcome *outcome) {
    text_free(&outcome->output);
    text_free(&outcome->messages);
}

static bool recall(struct cache_key key, struct outcome *outcome) {
    struct text entry = {0};
    if (!cache_get(key, &entry)) return false;
    struct wire wire = wire_over(&entry);
    struct wire output = wire_bytes(&wire);
    struct wire messages = wire_bytes(&wire);
    text_append(&outcome->output, output.data, output.length);
    text_append(&outcome->messages, messages.data, messages.length);
    text_free(&entry);
    return !wire.failed && !outcome->output.failed;
}

static void remember(struct cache_key key, const struct outcome *outcome) {
    struct text entry = {0};
    wire_put_bytes(&entry, outcome->output.data, outcome->output.length);
    wire_put_bytes(&entry, outcome->messages.data, outcome->messages.length);
    cache_put(key, &entry);
    text_free(&entry);
}

struct job {
    const char *const *arguments;
    const struct text *input;
    bool only_if_cached;
    bool (*is_current)(const struct text *output);
};

static enum compile_status perform(const struct job *job, struct text *output, struct text *log) {
    bool keyed = false;
    struct cache_key key = key_of(job->arguments, job->input, &keyed);
    struct outcome outcome = {0};
    enum compile_status status = COMPILE_OK;
    if (!keyed || !recall(key, &outcome) || (job->is_current && !job->is_current(&outcome.output))) {
        outcome_free(&outcome);
        outcome = (struct outcome){0};
        if (job->only_if_cached) return COMPILE_NOT_CACHED;
        status = run_compiler(job->arguments, job->input, &outcome.output, &outcome.messages);
        if (outcome.output.failed) status = COMPILE_BROKE;
        if (status == COMPILE_OK && keyed) remember(key, &outcome);
    }
    text_append(output, text_string(&outcome.output), outcome.output.length);
    if (log && outcome.messages.length) text_append(log, outcome.messages.data, outcome.messages.length);
    outcome_free(&outcome);
    return output->failed ? COMPILE_BROKE : status;
}

enum compile_status compile_cached(const char *const *arguments, const struct text *input,
                                   bool only_if_cached, struct text *output, struct text *log) {
    return perform(&(struct job){arguments, input, only_if_cached, NULL}, output, log);
}

enum compile_status compile_validated(const char *const *arguments, const struct text *input,
                                      bool (*is_current)(const struct text *output), struct text *output,
                                      struct text *log) {
    return perform(&(struct job){arguments, input, false, is_current}, output, log);
}
