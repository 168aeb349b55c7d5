/* cuBLAS's entry points that take no handle. */
#include "cuda/core/transfer.h"
#include "cuda/include/cublas_api.h"
#include "cuda/libraries/library_call.h"
#include "report/rules/cuda.h"
#include "report/rules/libraries.h"

#include <inttypes.h>

const struct library blas_library = {(const struct library_status[]){ASSAY_BLAS_STATUSES(LIBRARY_STATUS){0}},
                                     {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH},
                                     CUBLAS_STATUS_INVALID_VALUE,
                                     CUBLAS_STATUS_ALLOC_FAILED,
                                     CUBLAS_STATUS_NOT_SUPPORTED,
                                     CUBLAS_STATUS_EXECUTION_FAILED,
                                     CUBLAS_STATUS_INTERNAL_ERROR};

const char *cublasGetStatusName(cublasStatus_t status) {
    return library_status(&blas_library, status)->name;
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return library_status(&blas_library, status)->text;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
    struct library_call call = library_begin(&blas_library, __func__);
    library_property(&call, type, value);
    return library_end(&call);
}

size_t cublasGetCudartVersion(void) {
    return CUDART_VERSION;
}

/* There is nothing to log. */
cublasStatus_t cublasLoggerConfigure(int is_on, int to_output, int to_errors, const char *file) {
    (void)is_on, (void)to_output, (void)to_errors, (void)file;
    return CUBLAS_STATUS_SUCCESS;
}

/* A vector is one row. Without a stream, the copy is like cudaMemcpy2D. */
static cublasStatus_t copy(const char *name, int64_t rows, int64_t columns, int64_t size, const void *from,
                           int64_t from_step, void *to, int64_t to_step, enum cudaMemcpyKind kind,
                           const cudaStream_t *stream) {
    struct library_call call = library_adopt(&blas_library, transfer_begin(name, stream));
    call_require(&call.call, size > 0 && from_step > 0 && to_step > 0,
                 "the element size and the steps are %" PRId64 ", %" PRId64 " and %" PRId64, size, from_step,
                 to_step);
    cudaError_t refusal = OWN_STATUS(CUBLAS_STATUS_MAPPING_ERROR);
    call_require(&call.call, rows >= 0 && (columns >= 0 || rows == 1), "the size is %" PRId64 " x %" PRId64,
                 rows, columns);
    if (columns < 0)
        call_fail(&call.call, refusal, &rule_cuda_invalid_call, "the count is %" PRId64, columns);
    if (columns && (from_step < rows || to_step < rows))
        call_fail(&call.call, refusal, &rule_leading_dimension,
                  "the leading dimensions are %" PRId64 " and %" PRId64 ", but each column has %" PRId64
                  " elements",
                  from_step, to_step, rows);
    struct cudaExtent box = {(size_t)rows * size, columns, 1};
    size_t from_pitch = (size_t)from_step * size, to_pitch = (size_t)to_step * size;
    if (from_step == rows && to_step == rows) {
        box = (struct cudaExtent){box.width * columns, 1, 1};
        from_pitch = to_pitch = box.width;
    }
    transfer_copy(&call.call, corner_of_row(to, to_pitch), corner_of_row(from, from_pitch), box, kind);
    return library_end(&call);
}

#define DEFINE(verb, Integer, width, kind)                                                                   \
    cublasStatus_t verb##Vector##width(Integer n, Integer size, const void *x, Integer incx, void *y,        \
                                       Integer incy) {                                                       \
        return copy(__func__, 1, n, size, x, incx, y, incy, kind, NULL);                                     \
    }                                                                                                        \
    cublasStatus_t verb##VectorAsync##width(Integer n, Integer size, const void *x, Integer incx, void *y,   \
                                            Integer incy, cudaStream_t stream) {                             \
        return copy(__func__, 1, n, size, x, incx, y, incy, kind, &stream);                                  \
    }                                                                                                        \
    cublasStatus_t verb##Matrix##width(Integer rows, Integer columns, Integer size, const void *x,           \
                                       Integer ldx, void *y, Integer ldy) {                                  \
        return copy(__func__, rows, columns, size, x, ldx, y, ldy, kind, NULL);                              \
    }                                                                                                        \
    cublasStatus_t verb##MatrixAsync##width(Integer rows, Integer columns, Integer size, const void *x,      \
                                            Integer ldx, void *y, Integer ldy, cudaStream_t stream) {        \
        return copy(__func__, rows, columns, size, x, ldx, y, ldy, kind, &stream);                           \
    }
ASSAY_BLAS_COPIES(DEFINE, int, )
ASSAY_BLAS_COPIES(DEFINE, int64_t, _64)
