/* Runs assay-lint on a source while clang compiles it. */
#pragma once
#include "base/process.h"
#include "compiler/front/opencl/clang.h"

#include <pthread.h>

struct lint_run {
    const struct clang_job *job;
    struct process process;
    pthread_t thread;
    bool threaded;
};

/* Has a resident (base/resident.h) serve this process's copies. */
void lint_keep_loaded(void);

void lint_start(struct lint_run *run, const struct clang_job *job);

/* Waits, and gives the output of mode `build` in abi/lint.h. It is empty, with a warning on standard
 * error, if the rules could not run: that must not fail a build. */
struct wire lint_finish(struct lint_run *run);
