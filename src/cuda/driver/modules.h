/* Modules and libraries are the same here, as are functions and kernels: a library is a module that no
 * context owns. */
#pragma once
#include "abi/cuda_module.h"
#include "cuda/bundle.h"
#include "cuda/core/module.h"
#include "cuda/driver/entry.h"

/* See staged_launch.c. */
struct staged_launch {
    dim3 block;
    unsigned shared_bytes, size;
    unsigned char arguments[MOST_PARAMETER_BYTES];
};

struct function {
    struct symbol *symbol; /* first; see function_kind */
    void *module;          /* its handle */
    struct staged_launch staged;
};

/* Null if the call has failed, or fails because of this handle. */
struct function *function_find(struct call *call, const void *handle);
/* For any kernel, also one of the runtime API's. Null if the call fails. */
CUfunction function_of_symbol(struct call *call, struct symbol *symbol);

/* The options of the functions that compile, of which only the logs matter. */
struct jit_options {
    unsigned count;
    const CUjit_option *options;
    void **values;
};

/* Fills the program's logs, and fails the call unless the status is BUNDLE_OK. */
void jit_conclude(struct call *call, enum bundle_status status, const struct text *log,
                  struct jit_options options);
