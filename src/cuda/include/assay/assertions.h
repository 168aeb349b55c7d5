/* `assert`, for the host and the device. Under NDEBUG, libraries such as CCCL declare __assert_fail for both
 * at once, which clang does not let stand beside the C library's. So the name leads to one function of ours.
 */
#pragma once
#include "../host_defines.h"

#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <assert.h>
#pragma pop_macro("NDEBUG")

extern "C" {
__device__ __attribute__((noreturn)) void __assay_item_assertion_failed(const char *expression);

ASSAY_INLINE __host__ __device__ __attribute__((noreturn)) void
__assay_assert_fail(const char *expression, const char *file, unsigned line, const char *function) noexcept {
#ifdef __CUDA_ARCH__
    __assay_item_assertion_failed(expression);
#else
    __assert_fail(expression, file, line, function);
#endif
}
}

#define __assert_fail __assay_assert_fail
#include <assert.h>
