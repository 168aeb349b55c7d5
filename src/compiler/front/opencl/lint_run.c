#include "compiler/front/opencl/lint_run.h"

#include "abi/lint.h"
#include "base/paths.h"
#include "base/resident.h"

#include <stdio.h>
#include <stdlib.h>

static struct resident resident = RESIDENT_INITIALIZER;

void lint_keep_loaded(void) {
    char *program = path_in_tree(LINT_PROGRAM);
    if (program) resident_start(&resident, program, NULL);
    free(program);
}

static void *lint(void *data) {
    struct lint_run *run = data;
    const struct clang_job *job = run->job;
    char *program = path_in_tree(LINT_PROGRAM);
    const char **arguments = (const char **)calloc(job->option_count + 3, sizeof(char *));
    if (program && arguments) {
        arguments[0] = program;
        arguments[1] = "build";
        for (size_t i = 0; i < job->option_count; i++) arguments[i + 2] = job->options[i];
        run->process = (struct process){.arguments = arguments,
                                        .input = job->files.data,
                                        .input_length = job->files.length,
                                        .resident = &resident};
        process_run(&run->process);
    }
    free((void *)arguments);
    free(program);
    return NULL;
}

void lint_start(struct lint_run *run, const struct clang_job *job) {
    *run = (struct lint_run){.job = job};
    run->threaded = pthread_create(&run->thread, NULL, lint, run) == 0;
}

struct wire lint_finish(struct lint_run *run) {
    if (run->threaded)
        pthread_join(run->thread, NULL);
    else
        lint(run);
    if (!run->process.output.length)
        fputs("warning: assay could not check this source for portability or for vector overflow\n", stderr);
    return wire_over(&run->process.output);
}
