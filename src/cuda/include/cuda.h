/* The driver API. */
#pragma once
#define __cuda_cuda_h__ /* programs test for it */
#include "assay/driver_graph_types.h"

#include <stdlib.h>

#define CUDA_VERSION 13000

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif
#define ASSAY_DRIVER(name, ...) CUresult name(__VA_ARGS__);
#define ASSAY_SAME(name, parameters, arguments) CUresult cu##name parameters;
#include "assay/driver_api.def"
#include "assay/driver_graph_api.def"
#undef ASSAY_SAME
#undef ASSAY_DRIVER

/* The symbols are NVIDIA's, so that what is built with this header also works with a GPU's driver. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names being declared
#define ASSAY_VERSIONED(name, suffix) __typeof__(name) name __asm__(#name #suffix), name##suffix;
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define ASSAY_STREAMED(name, suffix, ending)                                                                 \
    __typeof__(name) name __asm__(#name #suffix #ending), name##suffix;
#else
#define ASSAY_STREAMED(name, suffix, ending) __typeof__(name) name __asm__(#name #suffix), name##suffix;
#endif
// NOLINTEND(bugprone-macro-parentheses)
#include "assay/driver_api_symbols.def"
#undef ASSAY_STREAMED
#undef ASSAY_VERSIONED
#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
