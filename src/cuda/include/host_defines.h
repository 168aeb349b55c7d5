/* CUDA's keywords. In files that are not compiled as CUDA they mean nothing. */
#pragma once

#ifdef __CUDA__
#pragma clang system_header
/* To nvcc, math functions are constant expressions. */
#pragma clang diagnostic ignored "-Winvalid-constexpr"
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
/* For a __shared__ variable whose constructor is skipped; see cuda/cc/dialect.c. */
#define ASSAY_TYPE_OF(name) __assay_type_of_##name
#define ASSAY_UNCONSTRUCTED(name)                                                                            \
    ASSAY_TYPE_OF(name) &name = *({                                                                          \
        __shared__ __align__(alignof(ASSAY_TYPE_OF(name))) char name[sizeof(ASSAY_TYPE_OF(name))];           \
        (ASSAY_TYPE_OF(name) *)name;                                                                         \
    })
/* For a constant that is named through `this`. */
#define ASSAY_OWN_CLASS __assay_pointee<decltype(this)>::
extern "C++" template <class Pointer> using __assay_pointee = __remove_pointer(Pointer);
/* Clang's lambdas need no wrappers, so none is special. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
/* Clang gives const variables the same attribute, but only these count towards the device's 64 KiB. */
#ifdef __CUDA_ARCH__
#define __constant__ __attribute__((constant, annotate("assay.constant")))
#else
#define __constant__ __attribute__((constant))
#endif
/* Clang has no managed variables for CUDA. The section tells the runtime to let the host's stand-in for a
 * device variable be the variable itself. There each has its own pages, which the runtime protects while a
 * kernel may be using them. */
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device, section("assay.managed")))
#else
#define __managed__ __attribute__((device, section(".bss.assay_managed"), aligned(4096)))
__asm__(".pushsection .bss.assay_managed, \"aw\", @nobits\n.subsection 1\n.balign 4096\n.popsection");
#endif
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __grid_constant__
#define __maxnreg__(count)
#ifdef __CUDA_ARCH__
#define __cluster_dims__(...) __attribute__((annotate("assay.cluster", ##__VA_ARGS__)))
#else
#define __cluster_dims__(...)
#endif
#define __inline_hint__
#define __nv_pure__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define CUDARTAPI
#define CUDART_CB

/* Our own functions have no line numbers, so that a finding inside one points at its caller. */
#ifdef __clang__
#define ASSAY_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define ASSAY_INLINE __inline__ __attribute__((always_inline, artificial))
#endif
#define ASSAY_HOST static ASSAY_INLINE
#define ASSAY_DEVICE static ASSAY_INLINE __device__
#define ASSAY_ANYWHERE static ASSAY_INLINE __host__ __device__

/* The functions between these keep subnormals, whatever -ftz says. */
#ifdef __CUDA_ARCH__
#define ASSAY_BEGIN_GRADUAL                                                                                  \
    _Pragma("clang attribute push(__attribute__((annotate(\"assay.gradual\"))), apply_to = function)")
#define ASSAY_END_GRADUAL _Pragma("clang attribute pop")
#else
#define ASSAY_BEGIN_GRADUAL
#define ASSAY_END_GRADUAL
#endif

#define ASSAY_LACKS(what) __attribute__((unavailable("assay does not support " what)))

#ifdef __cplusplus
#define ASSAY_DEFAULT(value) = value
#else
#define ASSAY_DEFAULT(value)
#endif
