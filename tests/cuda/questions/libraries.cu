// Questions about cuBLAS, cuFFT, cuRAND and cuSPARSE. `PROGRAM SECTION` prints a line for each, with its answer.
// It builds with nvcc too.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>
#include <functional>
#include <thread>
#include <vector>

static const char *topic = "";
#define ASK(...) (printf("%s: %s = %lld\n", topic, #__VA_ARGS__, (long long)(__VA_ARGS__)), cudaGetLastError())
#define WAITS(...) (printf("%s: %s waits = %d\n", topic, #__VA_ARGS__, waits([&] { __VA_ARGS__; })), cudaGetLastError())
#define CAPTURE(...) ask_capture(#__VA_ARGS__, [&] { return (int)(__VA_ARGS__); })

enum { COUNT = 1024 };
static float *a, *b, *c, host[COUNT], *pinned, one = 1, zero = 0, result;
static cudaStream_t s;
static cublasHandle_t blas;
static const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
static const cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER;
static const cublasSideMode_t LEFT = CUBLAS_SIDE_LEFT;
static const cublasDiagType_t UNIT = CUBLAS_DIAG_UNIT;

template <class Element> static Element *upload(std::vector<Element> values) {
    Element *device;
    cudaMalloc(&device, values.size() * sizeof(Element));
    cudaMemcpy(device, values.data(), values.size() * sizeof(Element), cudaMemcpyDefault);
    cudaDeviceSynchronize();
    return device;
}
// Each holds 1, 2, 3 and so on.
static void refill() {
    cudaDeviceSynchronize();
    for (int i = 0; i < COUNT; i++) host[i] = i + 1;
    for (float *operand : {a, b, c}) cudaMemcpy(operand, host, sizeof host, cudaMemcpyDefault);
    cudaDeviceSynchronize();
}
template <class Element> static Element value(const Element *device) {
    Element found;
    cudaDeviceSynchronize();
    cudaMemcpy(&found, device, sizeof found, cudaMemcpyDefault);
    return found;
}
// The first time may wait only because the library loads its kernels.
static bool waits(std::function<void()> call) {
    static std::atomic<bool> has_slept;
    call(), cudaDeviceSynchronize(), has_slept = false;
    cudaLaunchHostFunc(s, [](void *) { std::this_thread::sleep_for(std::chrono::milliseconds(60)), has_slept = true; }, nullptr);
    call();
    bool answer = has_slept;
    cudaDeviceSynchronize();
    return answer;
}
// The call's status, the capture's, and c[0] after each of two launches.
static void ask_capture(const char *text, std::function<int()> call) {
    cudaGraph_t graph;
    cudaGraphExec_t launchable;
    call(), refill();
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    int status = call(), ending = cudaStreamEndCapture(s, &graph);
    printf("%s: %s = %d, %d", topic, text, status, ending);
    if (!ending && !cudaGraphInstantiate(&launchable, graph))
        for (int i = 0; i < 2; i++) cudaGraphLaunch(launchable, s), printf(", %.4g", value(c));
    puts(""), cudaGetLastError();
}

static void vectors() {
    int index = -1;
    ASK(cublasSaxpy(nullptr, 4, &one, a, 1, c, 1)), ASK(cublasDestroy(nullptr));
    ASK(cublasSaxpy(blas, 0, &one, nullptr, 1, nullptr, 1)), ASK(cublasSaxpy(blas, -1, &one, a, 1, c, 1));
    ASK(cublasSaxpy(blas, 4, &one, a + 6, 0, c, 1)), ASK(value(c + 3)), refill();
    ASK(cublasSaxpy(blas, 4, &one, a, -2, c, 1)), ASK(value(c)), refill();
    ASK(cublasScopy(blas, 4, a + 6, 0, c, 1)), ASK(value(c + 3)), refill();
    ASK(cublasScopy(blas, 4, a, 1, c, -1)), ASK(value(c)), refill();
    ASK(cublasSscal(blas, 4, &zero, c, 0)), ASK(value(c)), ASK(cublasSscal(blas, 4, &zero, c, -1)), ASK(value(c)), refill();
    ASK(cublasSnrm2(blas, 0, a, 1, &(result = 7))), ASK(result), ASK(cublasSnrm2(blas, 2, a + 2, -1, &(result = 7))), ASK(result);
    ASK(cublasSnrm2(blas, 4, a + 2, 0, &(result = 7))), ASK(result);
    ASK(cublasSasum(blas, 2, a, -1, &(result = 7))), ASK(result), ASK(cublasSasum(blas, -1, a, 1, &(result = 7))), ASK(result);
    ASK(cublasSdot(blas, 0, a, 1, b, 1, &(result = 7))), ASK(result), ASK(cublasSdot(blas, 3, a, -1, b, 1, &result)), ASK(result);
    ASK(cublasSdot(blas, 3, a + 1, 0, b, 1, &result)), ASK(result);
    ASK(cublasSdot(blas, 3, a, 1, b, 1, c)), ASK(value(c)), refill();
    ASK(cublasIsamax(blas, 0, a, 1, &index)), ASK(index), ASK(cublasIsamax(blas, 3, a, -1, &(index = -1))), ASK(index);
    ASK(cublasIsamax(blas, 4, upload<float>({1, -5, 5, 2}), 1, &index)), ASK(index);
    ASK(cublasIsamin(blas, 4, upload<float>({3, -1, 1, 2}), 1, &index)), ASK(index);
    float *with_nan = upload<float>({1, __builtin_nanf(""), 5, 2});
    ASK(cublasIsamax(blas, 4, with_nan, 1, &index)), ASK(index), ASK(cublasIsamin(blas, 4, with_nan, 1, &index)), ASK(index);
    ASK(cublasSaxpy(blas, 4, &zero, with_nan, 1, c, 1)), ASK(value(c + 1) == 2);
    ASK(cublasSscal(blas, 4, &zero, with_nan, 1)), ASK(value(with_nan + 1) == 0);
    ASK(cublasSnrm2(blas, 2, upload<float>({3e30f, 4e30f}), 1, &result)), ASK(result / 1e30f + 0.5f);
    ASK(cublasSetVector(4, 4, host, 0, c, 1)), ASK(cublasSetVector(4, 0, host, 1, c, 1)), ASK(cublasSetVector(0, 4, host, 1, c, 1));
    ASK(cublasSetVector(-1, 4, host, 1, c, 1)), ASK(cublasGetVector(4, 4, c, -1, host, 1));
    ASK(cublasSetMatrix(4, 2, 4, host, 3, c, 4)), ASK(cublasSetMatrix(0, 2, 4, host, 1, c, 1)), ASK(cublasSetMatrix(-1, 2, 4, host, 1, c, 1));
    ASK(cublasSetMatrix(2, -1, 4, host, 2, c, 2)), ASK(cublasSetMatrix(4, 1, 4, host, 3, c, 4)), ASK(cublasSetMatrix(4, 0, 4, host, 3, c, 4));
    ASK(cublasSetPointerMode(blas, (cublasPointerMode_t)2)), ASK(cublasSetMathMode(blas, (cublasMath_t)9));
    ASK(cublasSetAtomicsMode(blas, (cublasAtomicsMode_t)2)), ASK(cublasSetSmCountTarget(blas, -1));
    ASK(cublasSetWorkspace(blas, a + 1, 256)), ASK(cublasSetWorkspace(blas, nullptr, 0)), ASK(cublasGetStream(blas, nullptr));
    ASK(cublasGetProperty((libraryPropertyType)3, &index));
}

static int gemm(int m, int n, int k, int lda, int ldb, int ldc, cublasOperation_t operation = N) {
    return cublasSgemm(blas, operation, N, m, n, k, &one, a, lda, b, ldb, &zero, c, ldc);
}
// Not 0 in any type, or cuBLAS would return at once.
static const int scalars[4] = {0x3c003c00, 0x3c003c00};
static int mixed(cudaDataType factors, cudaDataType sum, cublasComputeType_t compute, int leading = 16, int offset = 0) {
    return cublasGemmEx(blas, T, N, 8, 8, 8, scalars, (char *)a + offset, factors, leading, b, factors, leading, scalars, c, sum, 16, compute,
                        CUBLAS_GEMM_DEFAULT);
}
// A digit for each status: the operations, then whether m, n, k, each leading dimension and A's address are multiples of 4.
static void list_integer_products(cudaDataType sum, cublasComputeType_t compute) {
    for (int operations = 0; operations < 4; operations++) {
        printf("%s: bytes summed in type %d, with operations %d = ", topic, sum, operations);
        for (int odd = 0; odd < 128; odd++) {
            int status = cublasGemmEx(blas, operations & 1 ? T : N, operations & 2 ? T : N, 8 - odd % 2, 8 - odd / 2 % 2, 8 - odd / 4 % 2, scalars,
                                      (char *)a + odd / 64, CUDA_R_8I, 8 + odd / 8 % 2, b, CUDA_R_8I, 8 + odd / 16 % 2, scalars, c, sum, 8 + odd / 32 % 2,
                                      compute, CUBLAS_GEMM_DEFAULT);
            printf("%x", status);
        }
        puts("");
    }
}
static int strided(int batches, long long step) {
    return cublasSgemmStridedBatched(blas, N, N, 2, 2, 2, &one, a + 16, 2, step, b, 2, 0, &zero, c, 2, 4, batches);
}
static void matrices() {
    ASK(gemm(-1, 2, 2, 2, 2, 2)), ASK(gemm(2, 2, -1, 2, 2, 2)), ASK(gemm(3, 2, 2, 2, 2, 3)), ASK(gemm(3, 2, 2, 2, 2, 3, T));
    ASK(gemm(2, 2, 3, 2, 2, 2)), ASK(gemm(3, 2, 2, 3, 2, 2)), ASK(gemm(2, 2, 2, 2, 2, 2, (cublasOperation_t)7));
    ASK(gemm(2, 2, 2, 2, 2, 2, CUBLAS_OP_CONJG)), ASK(gemm(0, 2, 2, 0, 2, 1)), ASK(gemm(0, 2, 2, 1, 2, 0)), ASK(gemm(0, 2, 2, 1, 2, 1));
    ASK(gemm(2, 2, 0, 2, 0, 2)), ASK(gemm(2, 0, 2, 1, 2, 2)), ASK(gemm(3, 1, 1, 1, 1, 3)), ASK(gemm(3, 1, 1, 3, 1, 1)), refill();
    ASK(gemm(2, 2, 0, 2, 1, 2)), ASK(value(c)), refill();
    ASK(cublasSgemm(blas, N, N, 2, 2, 2, nullptr, a, 2, b, 2, &zero, c, 2));
    ASK(cublasSgemm(blas, N, N, 2, 2, 2, &zero, nullptr, 2, nullptr, 2, &zero, c, 2)), ASK(value(c)), refill();
    ASK(cublasSgemv(blas, N, 2, 2, &one, a, 2, b, 0, &zero, c, 1)), ASK(cublasSgemv(blas, N, 2, 2, &one, a, 2, b, 1, &zero, c, 0));
    ASK(cublasSgemv(blas, T, 3, 2, &one, a, 2, b, 1, &zero, c, 1)), ASK(cublasSgemv(blas, N, 0, 2, &one, a, 0, b, 1, &zero, c, 1)), refill();
    ASK(cublasSgemv(blas, N, 2, 0, &one, a, 2, b, 1, &zero, c, 1)), ASK(value(c)), refill();
    ASK(cublasSger(blas, 2, 2, &one, a, 0, b, 1, c, 2)), ASK(cublasSger(blas, 3, 2, &one, a, 1, b, 1, c, 2));
    ASK(cublasSsymv(blas, CUBLAS_FILL_MODE_FULL, 2, &one, a, 2, b, 1, &zero, c, 1));
    ASK(cublasSsyrk(blas, CUBLAS_FILL_MODE_FULL, N, 2, 2, &one, a, 2, &zero, c, 2));
    ASK(cublasSsyrk(blas, LOWER, CUBLAS_OP_C, 2, 2, &one, a, 2, &zero, c, 2));
    cuComplex unit = {1, 0}, *ca = (cuComplex *)a, *cc = (cuComplex *)c;
    ASK(cublasCsyrk(blas, LOWER, CUBLAS_OP_C, 2, 2, &unit, ca, 2, &unit, cc, 2)), ASK(cublasCherk(blas, LOWER, T, 2, 2, &one, ca, 2, &one, cc, 2));
    ASK(cublasStrsm(blas, (cublasSideMode_t)2, LOWER, N, UNIT, 2, 2, &one, a, 2, c, 2));
    ASK(cublasStrsm(blas, LEFT, LOWER, N, (cublasDiagType_t)2, 2, 2, &one, a, 2, c, 2));
    ASK(cublasStrsm(blas, LEFT, LOWER, N, UNIT, 3, 2, &one, a, 2, c, 3));
    ASK(cublasSgeam(blas, T, N, 2, 2, &one, c, 2, &one, b, 2, c, 2)), ASK(cublasSgeam(blas, N, N, 2, 2, &one, c, 3, &one, b, 2, c, 2));
    ASK(cublasSgeam(blas, N, T, 2, 2, &one, c, 2, &one, b, 2, c, 2)), ASK(cublasSgeam(blas, T, N, 2, 2, &one, a, 2, &zero, nullptr, 2, c, 2));
    ASK(cublasSgeam(blas, T, N, 3, 2, &one, a, 2, &zero, b, 1, c, 3)), ASK(cublasSgeam(blas, T, T, 2, 2, &one, a, 2, &zero, c, 2, c, 2)), refill();
    ASK(cublasSdgmm(blas, LEFT, 2, 2, a, 2, b + 4, 0, c, 2)), ASK(value(c + 1));
    ASK(cublasSdgmm(blas, LEFT, 2, 2, a, 2, b + 4, -1, c, 2)), ASK(value(c));
    ASK(strided(0, 4)), ASK(strided(-1, 4)), ASK(strided(2, -4)), ASK(value(c + 4));
    ASK(mixed(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F)), ASK(mixed(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_16F));
    ASK(mixed(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_16F)), ASK(mixed(CUDA_R_16BF, CUDA_R_16F, CUBLAS_COMPUTE_32F));
    ASK(mixed(CUDA_R_32F, CUDA_R_16F, CUBLAS_COMPUTE_32F)), ASK(mixed(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_64F));
    ASK(mixed(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16BF)), ASK(mixed(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F_FAST_16F));
    ASK(mixed(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32)), ASK(mixed(CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_32F));
    ASK(mixed(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I)), ASK(mixed(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 9));
    ASK(mixed(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 16, 1)), ASK(mixed(CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F, 9));
    ASK(mixed(CUDA_R_8I, CUDA_R_8I, CUBLAS_COMPUTE_32I)), ASK(mixed(CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I));
    list_integer_products(CUDA_R_32I, CUBLAS_COMPUTE_32I), list_integer_products(CUDA_R_32F, CUBLAS_COMPUTE_32F);
}

static void light() {
    cublasLtHandle_t lt;
    cublasLtMatmulDesc_t how;
    cublasLtMatrixLayout_t square, wide, tight;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t results[1];
    int found = -1, word = 0;
    size_t size = 0;
    cublasLtCreate(&lt), cublasLtMatmulDescCreate(&how, CUBLAS_COMPUTE_32F, CUDA_R_32F), cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatrixLayoutCreate(&square, CUDA_R_32F, 4, 4, 4), cublasLtMatrixLayoutCreate(&wide, CUDA_R_32F, 4, 8, 4);
    ASK(cublasLtMatrixLayoutCreate(&tight, CUDA_R_32F, 4, 4, 3));
    auto multiply = [&](cublasLtMatrixLayout_t first) {
        return cublasLtMatmul(lt, how, &one, a, first, b, square, &zero, c, square, c, square, nullptr, nullptr, 0, s);
    };
    auto choose = [&](cublasLtMatrixLayout_t first, int wanted) {
        return cublasLtMatmulAlgoGetHeuristic(lt, how, first, square, square, square, preference, wanted, results, &found);
    };
    ASK(multiply(square)), ASK(value(c)), ASK(multiply(wide)), ASK(multiply(tight)), ASK(multiply(nullptr));
    ASK(choose(square, 1)), ASK(found), ASK(choose(square, 0)), ASK(choose(wide, 1)), ASK(choose(tight, 1));
    ASK(cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_TRANSA, &word, 2));
    ASK(cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_TRANSA, nullptr, 4));
    ASK(cublasLtMatmulDescGetAttribute(how, CUBLASLT_MATMUL_DESC_EPILOGUE, nullptr, 0, &size)), ASK(size);
    ASK(cublasLtMatmulDescGetAttribute(how, CUBLASLT_MATMUL_DESC_EPILOGUE, &word, 4, nullptr)), ASK(word);
    ASK(cublasLtMatrixLayoutDestroy(nullptr));
    word = CUBLASLT_EPILOGUE_BIAS, cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_EPILOGUE, &word, 4), ASK(multiply(square));

    // A digit for each status: whether A, B, C and D go by rows, and whether the auxiliary matrix has an odd leading dimension.
    float *bias = upload(std::vector<float>(8)), *auxiliary = upload(std::vector<float>(128));
    cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
    word = CUBLASLT_EPILOGUE_DEFAULT, cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_EPILOGUE, &word, 4), ASK(multiply(square) + 0);
    cublasLtMatrixLayout_t orders[2];
    for (int order = 0; order < 2; order++)
        cublasLtMatrixLayoutCreate(&orders[order], CUDA_R_32F, 8, 8, 8), cublasLtMatrixLayoutSetAttribute(orders[order], CUBLASLT_MATRIX_LAYOUT_ORDER, &order, 4);
    for (int epilogue : {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_GELU,
                         CUBLASLT_EPILOGUE_GELU_AUX_BIAS, CUBLASLT_EPILOGUE_DGELU}) {
        printf("%s: orders with epilogue %d = ", topic, epilogue);
        cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, 4);
        float *added = epilogue & CUBLASLT_EPILOGUE_BIAS ? bias : nullptr, *kept = epilogue & 128 ? auxiliary : nullptr;
        cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, &kept, sizeof kept);
        cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &added, sizeof added);
        for (int choice = 0; choice < 32; choice++) {
            int64_t leading = kept ? 8 + choice / 16 : 0;
            cublasLtMatmulDescSetAttribute(how, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, &leading, sizeof leading);
            printf("%x", cublasLtMatmul(lt, how, &one, a, orders[choice % 2], b, orders[choice / 2 % 2], &one, a, orders[choice / 4 % 2], c,
                                        orders[choice / 8 % 2], nullptr, nullptr, 0, s));
        }
        puts("");
    }
}

static void fourier() {
    cufftHandle plan, real, unmade;
    cufftComplex *in = (cufftComplex *)a, *out = (cufftComplex *)c;
    int sizes[] = {8, 8, 8, 8}, small[] = {4, 4};
    size_t size;
    ASK(cufftPlan1d(&plan, 0, CUFFT_C2C, 1)), ASK(cufftPlan1d(&plan, -1, CUFFT_C2C, 1)), ASK(cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
    ASK(cufftPlan1d(&plan, 8, (cufftType)1, 1)), ASK(cufftPlan1d(&plan, 1, CUFFT_R2C, 1)), ASK(cufftPlan2d(&plan, 8, 0, CUFFT_C2C));
    ASK(cufftPlan1d(nullptr, 8, CUFFT_C2C, 1));
    auto many = [&](int rank, int *extents, int step, int distance) {
        return cufftPlanMany(&plan, rank, sizes, extents, step, distance, extents, step, distance, CUFFT_C2C, 2);
    };
    ASK(many(0, nullptr, 1, 0)), ASK(many(4, nullptr, 1, 0)), ASK(many(1, nullptr, 0, 0)), ASK(many(1, sizes, 0, 8));
    ASK(many(1, sizes, 1, 0)), ASK(many(1, sizes, -1, 8)), ASK(many(1, sizes, 1, -8)), ASK(many(1, small, 1, 8)), ASK(many(2, small, 1, 64));
    cufftPlan1d(&plan, 8, CUFFT_C2C, 1), cufftPlan1d(&real, 8, CUFFT_R2C, 1);
    ASK(cufftExecC2C(plan, in, out, CUFFT_FORWARD)), ASK(value(c)), ASK(cufftExecC2C(plan, in, out, 0)), ASK(cufftExecC2C(plan, in, out, 2));
    ASK(cufftExecC2C(real, in, out, CUFFT_FORWARD)), ASK(cufftExecR2C(plan, a, out));
    ASK(cufftPlanMany(&unmade, 1, sizes, sizes, 1, 0, sizes, 1, 0, CUFFT_C2C, 1)), ASK(cufftPlanMany(&unmade, 1, sizes, sizes, 1, 0, sizes, 1, 8, CUFFT_C2C, 2));
    cufftCreate(&unmade);
    ASK(cufftExecR2C(real, a + 1, out)), ASK(cufftExecC2C(unmade, in, out, CUFFT_FORWARD)), ASK(cufftGetSize(unmade, &size));
    ASK(cufftExecC2C(0, in, out, CUFFT_FORWARD)), ASK(cufftExecC2C(1000, in, out, CUFFT_FORWARD)), ASK(cufftSetStream(1000, s));
    ASK(cufftMakePlan1d(plan, 16, CUFFT_C2C, 1, &size)), ASK(cufftGetVersion(nullptr));
    ASK(cufftDestroy(real)), ASK(cufftDestroy(real)), ASK(cufftDestroy(0)), ASK(cufftExecR2C(real, a, out));
    cufftPlan1d(&real, 8, CUFFT_C2R, 1), refill();
    ASK(cufftExecC2R(real, in, c)), ASK(value(c) + 0.5f), ASK(value(c + 4) + 0.5f);
}

static void randomness() {
    curandGenerator_t generator, on_host;
    ASK(curandCreateGenerator(&generator, (curandRngType_t)7));
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT), curandCreateGeneratorHost(&on_host, CURAND_RNG_PSEUDO_DEFAULT);
    ASK(curandGenerateUniform(nullptr, c, 4)), ASK(curandDestroyGenerator(nullptr)), ASK(curandGenerateUniform(generator, c, 0));
    ASK(curandGenerateNormal(generator, c, 3, 0, 1)), ASK(curandGenerateNormal(on_host, host, 3, 0, 1));
    ASK(curandGenerateLogNormal(generator, c, 3, 0, 1)), ASK(curandGenerateNormalDouble(generator, (double *)c, 3, 0, 1));
    ASK(curandGenerateNormal(generator, c, 4, 0, -1)), ASK(curandGeneratePoisson(generator, (unsigned *)c, 3, 0));
    ASK(curandGeneratePoisson(generator, (unsigned *)c, 3, -1)), ASK(curandGeneratePoisson(generator, (unsigned *)c, 3, 1e6));
    ASK(curandSetGeneratorOrdering(generator, CURAND_ORDERING_QUASI_DEFAULT)), ASK(curandSetGeneratorOrdering(generator, (curandOrdering_t)7));
    ASK(curandSetGeneratorOrdering(on_host, CURAND_ORDERING_PSEUDO_DYNAMIC)), ASK(curandSetStream(on_host, s));
    for (curandRngType_t type : {CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_PHILOX4_32_10})
        curandCreateGenerator(&generator, type), ASK(curandGenerateNormal(generator, c, 3, 0, 1));
    ASK(value(c + 2) * 1e3f), ASK(curandGenerateNormal(generator, c, 2, 0, 1)), ASK(value(c) * 1e3f);
    curandCreateGeneratorHost(&on_host, CURAND_RNG_PSEUDO_PHILOX4_32_10), ASK(curandGenerateNormal(on_host, host, 3, 0, 1));
    ASK(curandGenerateLogNormalDouble(generator, (double *)c, 3, 0, 1));
}

static cusparseHandle_t sparse;
static cusparseSpMatDescr_t matrix;
static cusparseDnVecDescr_t x, y;
static const cusparseOperation_t PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE;
static const cusparseIndexType_t INT = CUSPARSE_INDEX_32I;
static int describe(int rows, int columns, int count, cusparseIndexType_t outer = INT, cusparseIndexType_t inner = INT, int base = 0) {
    static int *offsets = upload<int>({0, 2, 3}), *indices = upload<int>({0, 2, 1});
    return cusparseCreateCsr(&matrix, rows, columns, count, offsets, indices, a, outer, inner, (cusparseIndexBase_t)base, CUDA_R_32F);
}
static void prepare_sparse() {
    cusparseCreate(&sparse), cusparseSetStream(sparse, s), describe(2, 3, 3);
    cusparseCreateDnVec(&x, 3, b, CUDA_R_32F), cusparseCreateDnVec(&y, 2, c, CUDA_R_32F);
}
static int times_vector(cusparseDnVecDescr_t in, cusparseDnVecDescr_t out, cudaDataType compute = CUDA_R_32F, cusparseOperation_t how = PLAIN) {
    static char *area = upload(std::vector<char>(1 << 16));
    const void *factor = compute == CUDA_R_32F ? (const void *)&one : scalars;
    return cusparseSpMV(sparse, how, factor, matrix, in, factor, out, compute, CUSPARSE_SPMV_ALG_DEFAULT, area);
}
// The types of the sparse factor, the dense one, the result and the computation, for which a product has a work area.
static void list_types(const char *name, bool by_matrix) {
    static const cudaDataType types[] = {CUDA_R_8I, CUDA_R_32I, CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    int *offsets = upload<int>({0, 1}), *indices = upload<int>({0});
    printf("%s: types of %s =", topic, name);
    for (int choice = 0; choice < 1 << 12; choice++) {
        cudaDataType first = types[choice >> 9], second = types[choice >> 6 & 7], result = types[choice >> 3 & 7], compute = types[choice & 7];
        cusparseSpMatDescr_t left;
        cusparseDnVecDescr_t in, out;
        cusparseDnMatDescr_t right, sum;
        size_t size;
        cusparseCreateCsr(&left, 1, 1, 1, offsets, indices, a, INT, INT, CUSPARSE_INDEX_BASE_ZERO, first);
        cusparseCreateDnVec(&in, 1, b, second), cusparseCreateDnVec(&out, 1, c, result);
        cusparseCreateDnMat(&right, 1, 1, 1, b, second, CUSPARSE_ORDER_COL), cusparseCreateDnMat(&sum, 1, 1, 1, c, result, CUSPARSE_ORDER_COL);
        if (!(by_matrix ? cusparseSpMM_bufferSize(sparse, PLAIN, PLAIN, scalars, left, right, scalars, sum, compute, CUSPARSE_SPMM_ALG_DEFAULT, &size)
                        : cusparseSpMV_bufferSize(sparse, PLAIN, scalars, left, in, scalars, out, compute, CUSPARSE_SPMV_ALG_DEFAULT, &size)))
            printf(" %04o", choice);
    }
    puts("");
}
static void sparse_types() {
    prepare_sparse(), list_types("SpMV", false), list_types("SpMM", true);
}
static int without_area(cusparseFormat_t format, cusparseOperation_t how, bool by_matrix) {
    int *outer = format == CUSPARSE_FORMAT_COO ? upload<int>({0, 1}) : upload<int>({0, 1, 2}), *inner = upload<int>({1, 0});
    cusparseDnMatDescr_t right, sum;
    if (format == CUSPARSE_FORMAT_COO)
        cusparseCreateCoo(&matrix, 2, 2, 2, outer, inner, a, INT, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    else
        (format == CUSPARSE_FORMAT_CSR ? cusparseCreateCsr : cusparseCreateCsc)(&matrix, 2, 2, 2, outer, inner, a, INT, INT, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&x, 2, b, CUDA_R_32F);
    cusparseCreateDnMat(&right, 2, 2, 2, b, CUDA_R_32F, CUSPARSE_ORDER_COL), cusparseCreateDnMat(&sum, 2, 2, 2, c, CUDA_R_32F, CUSPARSE_ORDER_COL);
    return by_matrix ? cusparseSpMM(sparse, how, PLAIN, &one, matrix, right, &one, sum, CUDA_R_32F, CUSPARSE_SPMM_ALG_DEFAULT, nullptr)
                     : cusparseSpMV(sparse, how, &one, matrix, x, &one, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, nullptr);
}
static int sampled(cusparseFormat_t format) {
    cusparseDnMatDescr_t factor;
    size_t size;
    without_area(format, PLAIN, false), cusparseCreateDnMat(&factor, 2, 2, 2, b, CUDA_R_32F, CUSPARSE_ORDER_COL);
    return cusparseSDDMM_bufferSize(sparse, PLAIN, PLAIN, &one, factor, factor, &one, matrix, CUDA_R_32F, CUSPARSE_SDDMM_ALG_DEFAULT, &size) ?:
           cusparseSDDMM(sparse, PLAIN, PLAIN, &one, factor, factor, &one, matrix, CUDA_R_32F, CUSPARSE_SDDMM_ALG_DEFAULT, upload(std::vector<char>(size)));
}
static void sparseness() {
    cusparseDnMatDescr_t dense;
    cusparseDnVecDescr_t other;
    size_t size;
    ASK(describe(-1, 3, 3)), ASK(describe(2, 3, -1)), ASK(describe(2, 3, 7)), ASK(describe(0, 0, 0)), ASK(describe(2, 3, 3, INT, INT, 2));
    ASK(describe(2, 3, 3, CUSPARSE_INDEX_16U, CUSPARSE_INDEX_16U)), ASK(describe(2, 3, 3, CUSPARSE_INDEX_64I)), ASK(describe(2, 3, 3, INT, CUSPARSE_INDEX_64I));
    ASK(cusparseCreateCsr(&matrix, 2, 3, 3, nullptr, nullptr, nullptr, INT, INT, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    ASK(cusparseCreateCsr(&matrix, 2, 3, 0, nullptr, nullptr, nullptr, INT, INT, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    ASK(cusparseCreateDnVec(&other, -1, a, CUDA_R_32F)), ASK(cusparseCreateDnVec(&other, 3, nullptr, CUDA_R_32F));
    ASK(cusparseCreateDnVec(&other, 0, nullptr, CUDA_R_32F)), ASK(cusparseCreateDnVec(&other, 3, (char *)a + 1, CUDA_R_32F));
    ASK(cusparseCreateDnMat(&dense, 3, 2, 2, a, CUDA_R_32F, CUSPARSE_ORDER_COL)), ASK(cusparseCreateDnMat(&dense, 3, 2, 2, a, CUDA_R_32F, CUSPARSE_ORDER_ROW));
    ASK(cusparseCreateDnMat(&dense, 3, 2, 3, a, CUDA_R_32F, (cusparseOrder_t)7)), ASK(cusparseCreateDnMat(&dense, 3, 2, 3, nullptr, CUDA_R_32F, CUSPARSE_ORDER_COL));
    prepare_sparse(), cusparseCreateDnVec(&other, 3, b, CUDA_R_64F);
    ASK(times_vector(x, y)), ASK(value(c)), ASK(times_vector(y, x)), ASK(times_vector(nullptr, y)), ASK(times_vector(other, y));
    ASK(times_vector(x, y, CUDA_R_64F)), ASK(times_vector(x, y, CUDA_R_32F, (cusparseOperation_t)7));
    ASK(times_vector(y, x, CUDA_R_32F, CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE));
    ASK(cusparseSpMV_bufferSize(sparse, PLAIN, &one, matrix, y, &one, x, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &size));
    ASK(cusparseSpMV_bufferSize(nullptr, PLAIN, &one, matrix, x, &one, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &size));
    ASK(cusparseSpMV(sparse, PLAIN, &one, matrix, x, &one, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, nullptr));
    ASK(cusparseSetPointerMode(sparse, (cusparsePointerMode_t)2)), ASK(cusparseDestroySpMat(nullptr)), ASK(cusparseDestroyDnVec(nullptr));
    ASK(cusparseDestroy(nullptr)), ASK(cusparseDestroyMatDescr(nullptr));
#define IN_EACH_FORMAT(...) \
    ASK(without_area(CUSPARSE_FORMAT_CSR, __VA_ARGS__)), ASK(without_area(CUSPARSE_FORMAT_CSC, __VA_ARGS__)), ASK(without_area(CUSPARSE_FORMAT_COO, __VA_ARGS__))
    IN_EACH_FORMAT(PLAIN, false), IN_EACH_FORMAT(CUSPARSE_OPERATION_TRANSPOSE, false);
    IN_EACH_FORMAT(PLAIN, true), IN_EACH_FORMAT(CUSPARSE_OPERATION_TRANSPOSE, true), IN_EACH_FORMAT(CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, true);
    ASK(sampled(CUSPARSE_FORMAT_CSR)), ASK(sampled(CUSPARSE_FORMAT_CSC)), ASK(sampled(CUSPARSE_FORMAT_COO));
}

// The two sections below make the same calls.
static cufftHandle plan;
static curandGenerator_t generator;
static float **as, **bs, **cs;
static void prepare_all() {
    cufftPlan1d(&plan, 8, CUFFT_C2C, 1), cufftSetStream(plan, s), prepare_sparse();
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT), curandSetStream(generator, s);
    as = upload<float *>({a, a + 4}), bs = upload<float *>({b, b}), cs = upload<float *>({c, c + 4});
}
#define IN_ALL_LIBRARIES(QUESTION)                                                                  \
    QUESTION(cublasSaxpy(blas, 4, &one, a, 1, c, 1));                                               \
    QUESTION(cublasSgemm(blas, N, N, 2, 2, 2, &one, a, 2, b, 2, &one, c, 2));                       \
    QUESTION(cublasSgemmBatched(blas, N, N, 2, 2, 2, &one, as, 2, bs, 2, &one, cs, 2, 2));          \
    QUESTION(cublasSdot(blas, 4, a, 1, b, 1, c));                                                   \
    QUESTION(cublasSetVectorAsync(4, 4, pinned, 1, c, 1, s));                                       \
    QUESTION(cufftExecC2C(plan, (cufftComplex *)c, (cufftComplex *)c, CUFFT_FORWARD));              \
    QUESTION(curandGenerateUniform(generator, c, 4));                                               \
    QUESTION(times_vector(x, y));                                                                   \
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);                                         \
    QUESTION(cublasSgemm(blas, N, N, 2, 2, 2, a, a, 2, b, 2, a + 1, c, 2));                         \
    QUESTION(cublasSasum(blas, 4, a, 1, c));                                                        \
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST);                                           \
    QUESTION(cublasSdot(blas, 4, a, 1, b, 1, pinned));                                              \
    QUESTION(cublasSdot(blas, 4, a, 1, b, 1, &result))

static void waiting() {
    cublasHandle_t other_blas[2], *next_blas = other_blas;
    cusparseHandle_t other_sparse[2], *next_sparse = other_sparse;
    curandGenerator_t generators[2], *next_generator = generators;
    cufftHandle plans[2], *next_plan = plans;
    prepare_all();
    IN_ALL_LIBRARIES(WAITS);
    WAITS(cublasSdot(blas, 0, a, 1, b, 1, &result)), WAITS(cublasGetVector(4, 4, a, 1, host, 1));
    WAITS(curandSetPseudoRandomGeneratorSeed(generator, 1), curandGenerateUniform(generator, c, 4));
    WAITS(cublasCreate(next_blas), cublasSetStream(*next_blas++, s)), WAITS(cublasDestroy(*--next_blas));
    WAITS(cusparseCreate(next_sparse), cusparseSetStream(*next_sparse++, s)), WAITS(cusparseDestroy(*--next_sparse));
    for (curandGenerator_t &each : generators)
        curandCreateGenerator(&each, CURAND_RNG_PSEUDO_DEFAULT), curandSetStream(each, s), curandGenerateUniform(each, c, 4);
    WAITS(curandDestroyGenerator(*next_generator++));
    WAITS(cufftPlan1d(next_plan, 8, CUFFT_C2C, 1), cufftSetStream(*next_plan++, s)), WAITS(cufftDestroy(*--next_plan));
    WAITS(cufftPlan2d(next_plan, 300, 700, CUFFT_R2C), cufftSetStream(*next_plan++, s)), WAITS(cufftDestroy(*--next_plan));
}

static void capturing() {
    prepare_all();
    IN_ALL_LIBRARIES(CAPTURE);
    ASK(curandGenerateUniform(generator, c, 4)), ASK(value(c) * 1e4f);
    for (curandRngType_t type : {CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
        curandCreateGenerator(&generator, type), curandSetStream(generator, s);
        CAPTURE(curandGenerateUniform(generator, c, 4)), ASK(curandGenerateUniform(generator, c, 4)), ASK(value(c) * 1e4f);
    }
}

int main(int, char **words) {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (float **operand : {&a, &b, &c}) cudaMalloc(operand, sizeof host);
    cudaMallocHost(&pinned, 64), memset(pinned, 0, 64), refill();
    cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking), cublasCreate(&blas), cublasSetStream(blas, s);
    topic = words[1];
#define SECTION(name) if (!strcmp(topic, #name)) name()
    SECTION(vectors);
    SECTION(matrices);
    SECTION(light);
    SECTION(fourier);
    SECTION(randomness);
    SECTION(sparseness);
    SECTION(sparse_types);
    SECTION(waiting);
    SECTION(capturing);
}
