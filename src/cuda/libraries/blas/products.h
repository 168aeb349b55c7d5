/* Products and triangular solutions. Each function checks its operands and queues the work. */
#pragma once
#include "cuda/include/cublas_api.h"
#include "cuda/libraries/matrix.h"

enum activation { ACTIVATION_NONE, ACTIVATION_RELU, ACTIVATION_GELU, ACTIVATION_GELU_SLOPE };

/* cuBLASLt's additions. All are optional. */
struct epilogue {
    struct coefficient scale_a, scale_b, scale_c, scale_d; /* 1 unless they have an address */
    struct matrix bias;                                    /* one for each row */
    enum activation activation;
    struct matrix auxiliary; /* what GELU is given, or where its slope is taken */
    struct matrix largest;   /* magnitude in the result, before that is scaled */
};

/* d = alpha a b + beta c */
struct product {
    struct coefficient alpha, beta;
    struct matrix a, b, c, d;
    struct epilogue epilogue;
    bool may_overwrite_b;
    struct origin origin; /* filled in when it is queued */
};

void blas_product(struct library_call *call, struct product product);

/* Overwrites b with the x for which a x = alpha b. */
void blas_solve(struct library_call *call, struct coefficient alpha, struct matrix a, struct matrix b);

/* Fails the call unless cuBLAS multiplies such types. `compute` may also be a cudaDataType. Gives alpha's
 * type. */
cudaDataType blas_require_types(struct library_call *call, int compute, cudaDataType a, cudaDataType b,
                                cudaDataType result);
