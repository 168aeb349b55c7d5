/* Half precision: __half and __half2. */
#pragma once
#define __CUDA_FP16_H__ /* programs test for it */
#include "cuda_runtime.h"

#ifdef __clang__
#pragma clang system_header
#endif

typedef struct __half_raw {
    unsigned short x;
} __half_raw;

typedef struct __align__(4) __half2_raw {
    unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus
#define __CUDA_FP16_TYPES_EXIST__ /* programs test for it */

ASSAY_BEGIN_GRADUAL
namespace __assay {
struct half_format {
    enum { infinity = 0x7c00 };
    template <class T> ASSAY_ANYWHERE unsigned short narrow(T value) {
        return __builtin_bit_cast(unsigned short, (_Float16)value);
    }
    ASSAY_ANYWHERE float widen(unsigned short bits) {
        return (float)__builtin_bit_cast(_Float16, bits);
    }
};
} // namespace __assay

#define ASSAY_FORMAT __assay::half_format
#define ASSAY_ONE __half
#define ASSAY_TWO __half2
#define ASSAY_NAME(before, after) before##half##after
#define ASSAY_RAW __half_raw
#define ASSAY_RAW_TWO __half2_raw
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define ASSAY_CONVERTS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define ASSAY_HAS_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define ASSAY_HAS_PAIR_OPERATORS
#endif
#include "assay/small_float.h"
ASSAY_END_GRADUAL

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#endif
