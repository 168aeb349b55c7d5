/* Device code that a program loads while it runs. The handles are the driver API's, and a kernel's may stand
 * for a
 * __global__ function. */
#pragma once
#include "../driver_types.h"

typedef struct CUlib_st *cudaLibrary_t;
typedef struct CUkern_st *cudaKernel_t;
typedef struct CUfunc_st *cudaFunction_t;

enum cudaJitOption {
    cudaJitMaxRegisters = 0,
    cudaJitThreadsPerBlock = 1,
    cudaJitWallTime = 2,
    cudaJitInfoLogBuffer = 3,
    cudaJitInfoLogBufferSizeBytes = 4,
    cudaJitErrorLogBuffer = 5,
    cudaJitErrorLogBufferSizeBytes = 6,
    cudaJitOptimizationLevel = 7,
    cudaJitFallbackStrategy = 10,
    cudaJitGenerateDebugInfo = 11,
    cudaJitLogVerbose = 12,
    cudaJitGenerateLineInfo = 13,
    cudaJitCacheMode = 14,
    cudaJitPositionIndependentCode = 30,
    cudaJitMinCtaPerSm = 31,
    cudaJitMaxThreadsPerBlock = 32,
    cudaJitOverrideDirectiveValues = 33
};
enum cudaJit_CacheMode { cudaJitCacheOptionNone, cudaJitCacheOptionCG, cudaJitCacheOptionCA };
enum cudaJit_Fallback { cudaPreferPtx, cudaPreferBinary };
enum cudaLibraryOption { cudaLibraryHostUniversalFunctionAndDataTable, cudaLibraryBinaryIsPreserved };

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif
#define ASSAY_OPTIONS                                                                                        \
    enum cudaJitOption *jit_options, void **jit_values, unsigned int jit_count,                              \
        enum cudaLibraryOption *options, void **values, unsigned int count
cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *image, ASSAY_OPTIONS);
cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path, ASSAY_OPTIONS);
#undef ASSAY_OPTIONS
cudaError_t cudaLibraryUnload(cudaLibrary_t library);
cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name);
cudaError_t cudaLibraryGetKernelCount(unsigned int *count, cudaLibrary_t library);
cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned int room, cudaLibrary_t library);
cudaError_t cudaLibraryGetGlobal(void **pointer, size_t *size, cudaLibrary_t library, const char *name);
cudaError_t cudaLibraryGetManaged(void **pointer, size_t *size, cudaLibrary_t library, const char *name);
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attribute, int value,
                                            int device);
cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *function);
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *handle, const void *function);
#ifdef __cplusplus
}

template <class Function> cudaError_t cudaGetKernel(cudaKernel_t *kernel, Function *function) {
    return cudaGetKernel(kernel, (const void *)function);
}
#endif
#pragma GCC visibility pop
