// Faults in calls of the libraries.
#include "scenario.cuh"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>

static const float one = 1, zero = 0;
static const cublasOperation_t N = CUBLAS_OP_N;

static cublasHandle_t blas() {
    static cublasHandle_t handle;
    if (!handle) cublasCreate(&handle);
    return handle;
}

static float *unset(size_t count) {
    float *memory;
    cudaMalloc(&memory, count * sizeof *memory);
    return memory;
}

__global__ void fill(float *x) { x[threadIdx.x] = 1; }

SCENARIO(short_matrix) {
    float *a = zeros<float>(faulty ? 18 : 19), *b = zeros<float>(16), *c = unset(16);
    cublasSgemm(blas(), N, N, 4, 4, 4, &one, a, 5, b, 4, &zero, c, 4); //! short_matrix: cuda-copy-bounds
}

SCENARIO(backward_vector) {
    cublasSaxpy(blas(), 4, &one, zeros<float>(faulty ? 6 : 7), -2, zeros<float>(4), 1); //! backward_vector: cuda-copy-bounds
}

SCENARIO(short_batch) {
    float *a = zeros<float>(4), *c = unset(12);
    cublasSgemmStridedBatched(blas(), N, N, 2, 2, 2, &one, a, 2, 0, a, 2, 0, &zero, c, 2, 4, 3 + faulty); //! short_batch: cuda-copy-bounds
}

SCENARIO(pointers_on_the_host) {
    std::vector<float *> a = {zeros<float>(4)}, c = {unset(4)};
    float **as = on_device(a), **cs = faulty ? c.data() : on_device(c);
    cublasSgemmBatched(blas(), N, N, 2, 2, 2, &one, as, 2, as, 2, &zero, cs, 2, 1); //! pointers_on_the_host: cuda-copy-bounds
}

SCENARIO(short_matrix_behind_a_pointer) {
    float **as = on_device(std::vector<float *>{zeros<float>(4), zeros<float>(4 - faulty)});
    float **cs = on_device(std::vector<float *>{unset(4), unset(4)});
    cublasSgemmBatched(blas(), N, N, 2, 2, 2, &one, as, 2, as, 2, &zero, cs, 2, 2); //! short_matrix_behind_a_pointer: cuda-copy-bounds
    cudaDeviceSynchronize();
}

SCENARIO(one_result_twice) {
    float *a = zeros<float>(4), *c = unset(8);
    float **as = on_device(std::vector<float *>{a, a}), **cs = on_device(std::vector<float *>{c, c + 4 * !faulty});
    cublasSgemmBatched(blas(), N, N, 2, 2, 2, &one, as, 2, as, 2, &zero, cs, 2, 2); //! one_result_twice: operand-overlap
    cudaDeviceSynchronize();
}

SCENARIO(matrix_behind_a_pointer_in_another_stream) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    float *a = zeros<float>(4), *spare = unset(4);
    float **as = on_device(std::vector<float *>{a}), **cs = on_device(std::vector<float *>{unset(4)});
    cudaDeviceSynchronize();
    fill<<<1, 4, 0, stream>>>(faulty ? a : spare);
    cublasSgemmBatched(blas(), N, N, 2, 2, 2, &one, as, 2, as, 2, &zero, cs, 2, 1); //! matrix_behind_a_pointer_in_another_stream: stream-race
    cudaDeviceSynchronize();
}

// Unlike gemm with a beta of 0, this keeps a NaN.
SCENARIO(cleared_by_scaling) {
    cublasSscal(blas(), 4, &zero, faulty ? unset(4) : zeros<float>(4), 1); //! cleared_by_scaling: uninitialised-use
}

SCENARIO(unset_addend) {
    float *a = zeros<float>(16), *c = unset(16);
    cublasSgemm(blas(), N, N, 4, 4, 4, &one, a, 4, a, 4, faulty ? &one : &zero, c, 4); //! unset_addend: uninitialised-use
}

SCENARIO(unset_addend_by_the_devices_beta) {
    float *a = zeros<float>(16), *c = unset(16), *beta = on_device(std::vector<float>{(float)faulty});
    cublasSetPointerMode(blas(), CUBLAS_POINTER_MODE_DEVICE);
    cublasSgemv(blas(), N, 4, 4, beta, a, 4, a, 1, beta, c, 1); //! unset_addend_by_the_devices_beta: uninitialised-use
}

SCENARIO(other_triangle) {
    float *a = unset(4), *x = zeros<float>(2);
    cudaMemset(a + 1, 0, sizeof *a);
    auto half = faulty ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
    cublasStrmv(blas(), half, N, CUBLAS_DIAG_UNIT, 2, a, 2, x, 1); //! other_triangle: uninitialised-use
}

SCENARIO(other_stream) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    float *x = zeros<float>(8);
    cudaDeviceSynchronize();
    if (!faulty) cublasSetStream(blas(), stream);
    fill<<<1, 8, 0, stream>>>(x);
    cublasSscal(blas(), 8, &one, x, 1); //! other_stream: stream-race
}

SCENARIO(early_result) {
    float *x, *result, *y = zeros<float>(8);
    cudaMallocManaged(&x, 8 * sizeof *x);
    cudaMallocManaged(&result, sizeof *result);
    *result = 2;
    memset(x, 0, 8 * sizeof *x);
    cublasSaxpy(blas(), 8, result, y, 1, x, 1);
    if (!faulty) cublasSasum(blas(), 8, y, 1, result);
    if (*(volatile float *)x) exit(3); //! early_result: missing-synchronisation
}

SCENARIO(short_bias) {
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayoutOpaque_t layout;
    cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_BIAS;
    float *a = zeros<float>(16), *d = unset(16), *bias = zeros<float>(4 - faulty);
    cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
    cublasLtMatrixLayoutInit(&layout, CUDA_R_32F, 4, 4, 4);
    cublasLtMatmul((cublasLtHandle_t)blas(), operation, &one, a, &layout, a, &layout, &zero, nullptr, &layout, d, &layout, 0, 0, 0, 0); //! short_bias: cuda-copy-bounds
}

SCENARIO(no_room_for_the_spectrum) {
    cufftHandle plan;
    cufftPlan1d(&plan, 8, CUFFT_R2C, 1);
    float *x = unset(faulty ? 8 : 10);
    cudaMemset(x, 0, 8 * sizeof *x);
    cufftExecR2C(plan, x, (cufftComplex *)x); //! no_room_for_the_spectrum: cuda-copy-bounds
}

SCENARIO(spectrum_before_the_plan_goes) {
    cufftHandle plan;
    cufftComplex *spectrum;
    cudaMallocManaged(&spectrum, 4 * sizeof *spectrum);
    cufftPlan1d(&plan, 4, CUFFT_C2C, 1);
    cufftExecC2C(plan, zeros<cufftComplex>(4), spectrum, CUFFT_FORWARD);
    if (!faulty) cufftDestroy(plan);
    if (*(volatile float *)spectrum == 1) exit(3); //! spectrum_before_the_plan_goes: missing-synchronisation
}

SCENARIO(destroyed_plan) {
    cufftHandle plan;
    cufftPlan2d(&plan, 2, 2, CUFFT_C2C);
    cufftComplex *x = zeros<cufftComplex>(4);
    if (faulty) cufftDestroy(plan);
    cufftExecC2C(plan, x, x, CUFFT_FORWARD); //! destroyed_plan: cuda-invalid-handle
    if (!faulty) cufftDestroy(plan);
}

SCENARIO(odd_normals) {
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateNormal(generator, unset(4), 4 - faulty, 0, 1); //! odd_normals: cuda-invalid-call
}

SCENARIO(too_many_numbers) {
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(generator, unset(4), 4 + faulty); //! too_many_numbers: cuda-copy-bounds
    curandDestroyGenerator(generator);
}

SCENARIO(descending_offsets) {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    int *offsets = on_device(std::vector<int>{0, 1, !faulty, 2}), *columns = on_device(std::vector<int>{2, 0});
    cusparseCreate(&handle);
    cusparseCreateCsr(&matrix, 3, 3, 2, offsets, columns, zeros<float>(2), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&x, 3, zeros<float>(3), CUDA_R_32F);
    cusparseCreateDnVec(&y, 3, unset(3), CUDA_R_32F);
    cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, unset(64)); //! descending_offsets: sparse-index
    cusparseDestroySpMat(matrix);
}
