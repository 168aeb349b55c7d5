/* The part of the C library that device code may call, but for math. */
#pragma once
#include "../host_defines.h"

#include <stddef.h>

extern "C" {
__device__ long long __assay_item_clock(void);
__device__ size_t __assay_item_malloc(size_t size);
__device__ void __assay_item_free(size_t address);
__device__ void __assay_lanes_wide_shift(unsigned long long amount, unsigned width);

__device__ int printf(const char *format, ...);

ASSAY_INLINE __device__ void *malloc(size_t size) {
    return (void *)__assay_item_malloc(size);
}
ASSAY_INLINE __device__ void free(void *pointer) {
    __assay_item_free((size_t)pointer);
}
ASSAY_INLINE __device__ void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}
ASSAY_INLINE __device__ void *memset(void *to, int value, size_t size) {
    return __builtin_memset(to, value, size);
}
ASSAY_INLINE __device__ long clock(void) {
    return __assay_item_clock();
}
ASSAY_INLINE __device__ int abs(int value) {
    return __builtin_elementwise_abs(value);
}
ASSAY_INLINE __device__ long labs(long value) {
    return __builtin_elementwise_abs(value);
}
ASSAY_INLINE __device__ long long llabs(long long value) {
    return __builtin_elementwise_abs(value);
}

/* The compiler puts a call of this before each shift by a variable amount. */
ASSAY_INLINE __device__ __attribute__((used)) void __assay_check_shift(unsigned long long amount,
                                                                       unsigned width) {
    if (amount >= width) __assay_lanes_wide_shift(amount, width);
}
}

ASSAY_DEVICE long long clock64() {
    return __assay_item_clock();
}
ASSAY_DEVICE void __nanosleep(unsigned) {
}
ASSAY_DEVICE void __prof_trigger(int) {
}
ASSAY_DEVICE void __trap() {
    __builtin_trap();
}
ASSAY_DEVICE void __brkpt() {
    __builtin_trap();
}
