/* Runs clang on OpenCL C that is held in memory. */
#pragma once
#include "base/wire.h"
#include "compiler/front/step_io.h"

struct clang_job {
    struct wire files; /* FILES of abi/steps.h */
    char *const *options;
    size_t option_count;

    struct text bitcode;
    struct text included; /* the path of each header that was opened, a line each */
};

/* Has a resident (base/resident.h) serve this process's copies. */
void clang_keep_loaded(void);

/* Passes clang's messages on to standard error. */
enum step_status clang_compile(struct clang_job *job);
