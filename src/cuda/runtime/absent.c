/* The functions that only fail by name. */
#include "cuda/core/call.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define ASSAY_ABSENT(what, name, ...)                                                                        \
    cudaError_t name(__VA_ARGS__) {                                                                          \
        struct call call = call_begin(__func__);                                                             \
        call_unsupported(&call, what);                                                                       \
        return call_end(&call);                                                                              \
    }
#include "cuda/include/assay/absent_calls.def"
