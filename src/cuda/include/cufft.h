/* cuFFT, with the part of cufftXt.h that is for one device. */
#pragma once
#define _CUFFT_H_ /* programs test for it */
#define CUFFT_PLAN_NULL (-1)
#include "cuComplex.h"
#include "cuda_runtime_api.h"
#include "library_types.h"

#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VERSION 12000
#define CUFFTAPI
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

// clang-format off
#define ASSAY_FFT_STATUSES(X) \
    X(CUFFT_SUCCESS, 0, "") X(CUFFT_INVALID_PLAN, 1, "") X(CUFFT_ALLOC_FAILED, 2, "") X(CUFFT_INVALID_TYPE, 3, "") \
    X(CUFFT_INVALID_VALUE, 4, "") X(CUFFT_INTERNAL_ERROR, 5, "") X(CUFFT_EXEC_FAILED, 6, "") X(CUFFT_SETUP_FAILED, 7, "") \
    X(CUFFT_INVALID_SIZE, 8, "") X(CUFFT_UNALIGNED_DATA, 9, "") X(CUFFT_INCOMPLETE_PARAMETER_LIST, 10, "") \
    X(CUFFT_INVALID_DEVICE, 11, "") X(CUFFT_PARSE_ERROR, 12, "") X(CUFFT_NO_WORKSPACE, 13, "") \
    X(CUFFT_NOT_IMPLEMENTED, 14, "") X(CUFFT_LICENSE_ERROR, 15, "") X(CUFFT_NOT_SUPPORTED, 16, "") \
    X(CUFFT_MISSING_DEPENDENCY, 17, "") X(CUFFT_NVRTC_FAILURE, 18, "") X(CUFFT_NVJITLINK_FAILURE, 19, "") \
    X(CUFFT_NVSHMEM_FAILURE, 20, "")
typedef enum cufftResult_t { ASSAY_FFT_STATUSES(ASSAY_ENUMERATOR) } cufftResult, cufftResult_t;
typedef enum cufftType_t {
    CUFFT_R2C = 0x2a, CUFFT_C2R = 0x2c, CUFFT_C2C = 0x29, CUFFT_D2Z = 0x6a, CUFFT_Z2D = 0x6c, CUFFT_Z2Z = 0x69
} cufftType, cufftType_t;
typedef enum {
    CUFFT_CB_LD_COMPLEX, CUFFT_CB_LD_COMPLEX_DOUBLE, CUFFT_CB_LD_REAL, CUFFT_CB_LD_REAL_DOUBLE, CUFFT_CB_ST_COMPLEX,
    CUFFT_CB_ST_COMPLEX_DOUBLE, CUFFT_CB_ST_REAL, CUFFT_CB_ST_REAL_DOUBLE, CUFFT_CB_UNDEFINED
} cufftXtCallbackType;
typedef enum {
    CUFFT_XT_FORMAT_INPUT, CUFFT_XT_FORMAT_OUTPUT, CUFFT_XT_FORMAT_INPLACE, CUFFT_XT_FORMAT_INPLACE_SHUFFLED
} cufftXtSubFormat;
typedef enum { CUFFT_COPY_HOST_TO_DEVICE, CUFFT_COPY_DEVICE_TO_HOST, CUFFT_COPY_DEVICE_TO_DEVICE } cufftXtCopyType;
// clang-format on

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

#define ASSAY_CALLBACKS(letter, T)                                                                           \
    typedef T (*cufftCallbackLoad##letter)(void *data, size_t offset, void *info, void *shared);             \
    typedef void (*cufftCallbackStore##letter)(void *data, size_t offset, T element, void *info,             \
                                               void *shared);
ASSAY_CALLBACKS(C, cufftComplex)
ASSAY_CALLBACKS(Z, cufftDoubleComplex)
ASSAY_CALLBACKS(R, cufftReal)
ASSAY_CALLBACKS(D, cufftDoubleReal)
#undef ASSAY_CALLBACKS

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define ASSAY_FFT_MANY(Integer)                                                                              \
    int rank, Integer *n, Integer *inembed, Integer istride, Integer idist, Integer *onembed,                \
        Integer ostride, Integer odist, cufftType type, Integer batch
/* Each way to describe a transform has the same four functions. */
#define ASSAY_FFT_SHAPE(shape, ...)                                                                          \
    cufftResult cufftPlan##shape(cufftHandle *plan, __VA_ARGS__);                                            \
    cufftResult cufftMakePlan##shape(cufftHandle plan, __VA_ARGS__, size_t *work_size);                      \
    cufftResult cufftGetSize##shape(cufftHandle plan, __VA_ARGS__, size_t *work_size);                       \
    cufftResult cufftEstimate##shape(__VA_ARGS__, size_t *work_size);
ASSAY_FFT_SHAPE(1d, int nx, cufftType type, int batch)
ASSAY_FFT_SHAPE(2d, int nx, int ny, cufftType type)
ASSAY_FFT_SHAPE(3d, int nx, int ny, int nz, cufftType type)
ASSAY_FFT_SHAPE(Many, ASSAY_FFT_MANY(int))
ASSAY_FFT_SHAPE(Many64, ASSAY_FFT_MANY(long long))
#undef ASSAY_FFT_SHAPE

cufftResult cufftCreate(cufftHandle *plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftGetSize(cufftHandle plan, size_t *work_size);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates);
cufftResult cufftSetWorkArea(cufftHandle plan, void *area);
cufftResult cufftGetVersion(int *version);
cufftResult cufftGetProperty(libraryPropertyType type, int *value);

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *idata, cufftComplex *odata, int direction);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal *idata, cufftComplex *odata);
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *idata, cufftReal *odata);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleComplex *odata,
                         int direction);
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *idata, cufftDoubleComplex *odata);
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleReal *odata);

#define ASSAY_FFT_TYPED                                                                                      \
    cufftHandle plan, int rank, long long *n, long long *inembed, long long istride, long long idist,        \
        cudaDataType input_type, long long *onembed, long long ostride, long long odist,                     \
        cudaDataType output_type, long long batch, size_t *work_size, cudaDataType execution
cufftResult cufftXtMakePlanMany(ASSAY_FFT_TYPED);
cufftResult cufftXtGetSizeMany(ASSAY_FFT_TYPED);
cufftResult cufftXtExec(cufftHandle plan, void *idata, void *odata, int direction);

#define ASSAY_ABSENT_FFT
#include "assay/absent.h"

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
