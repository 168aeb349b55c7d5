/* The top 16 bits of a float: __nv_bfloat16 and __nv_bfloat162. */
#pragma once
#define __CUDA_BF16_H__ /* programs test for it */
#include "cuda_fp16.h"

#ifdef __clang__
#pragma clang system_header
#endif

typedef struct __nv_bfloat16_raw {
    unsigned short x;
} __nv_bfloat16_raw;

typedef struct __align__(4) __nv_bfloat162_raw {
    unsigned short x, y;
} __nv_bfloat162_raw;

#ifdef __cplusplus
#define __CUDA_BF16_TYPES_EXIST__ /* programs test for it */

ASSAY_BEGIN_GRADUAL
namespace __assay {
struct bfloat16_format {
    enum { infinity = 0x7f80 };
    ASSAY_ANYWHERE unsigned short narrow(float value) {
        unsigned bits = __builtin_bit_cast(unsigned, value);
        return (unsigned short)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
    }
    /* An inexact float is made odd, so that it cannot land on a tie. */
    ASSAY_ANYWHERE unsigned short narrow(double value) {
        float near = (float)value;
        unsigned bits = __builtin_bit_cast(unsigned, near);
        if (near != near) return (unsigned short)(bits >> 16);
        if (near != value) bits = (bits - ((near > value) == (value > 0))) | 1;
        return narrow(__builtin_bit_cast(float, bits));
    }
    ASSAY_ANYWHERE float widen(unsigned short bits) {
        return __builtin_bit_cast(float, (unsigned)bits << 16);
    }
};
} // namespace __assay

#define ASSAY_FORMAT __assay::bfloat16_format
#define ASSAY_ONE __nv_bfloat16
#define ASSAY_TWO __nv_bfloat162
#define ASSAY_NAME(before, after) before##bfloat16##after
#define ASSAY_RAW __nv_bfloat16_raw
#define ASSAY_RAW_TWO __nv_bfloat162_raw
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define ASSAY_CONVERTS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define ASSAY_HAS_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define ASSAY_HAS_PAIR_OPERATORS
#endif
#include "assay/small_float.h"
ASSAY_END_GRADUAL

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#endif
