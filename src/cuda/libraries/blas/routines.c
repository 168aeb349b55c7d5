/* cuBLAS's entry points that take a handle, made from include/assay/blas.def. The macros here are that
 * table's words. They find a routine's parameters by name: the matrix A has ldA, and the vector x has incx.
 */
#include "cuda/core/context.h"
#include "cuda/libraries/blas/elementwise.h"
#include "cuda/libraries/blas/products.h"
#include "report/rules/libraries.h"

#include <inttypes.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct context {
    cudaStream_t stream;
    int scalars_on_device, math_mode, atomics_mode, multiprocessors;
};

static const struct handle_kind context_kind = {"cuBLAS handle", OWN_STATUS(CUBLAS_STATUS_NOT_INITIALIZED),
                                                NULL};

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    struct library_call call = library_begin(&blas_library, "cublasCreate");
    if (library_ok(&call)) handle_create(&call.call, &context_kind, sizeof(struct context), (void **)handle);
    return library_end(&call);
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    struct library_call call = library_begin(&blas_library, "cublasDestroy");
    handle_destroy(&call.call, &context_kind, handle);
    call_wait_for_device(&call.call); /* as its manual says */
    return library_end(&call);
}

static bool enter(struct library_call *call, const struct context *context) {
    call->scalars_on_device = context->scalars_on_device;
    return call_require_stream(&call->call, context->stream);
}

static struct matrix stepped(struct library_call *call, struct matrix vector, int64_t count) {
    call_require(&call->call, count >= 0, "`%s` has %" PRId64 " elements", vector.name, count);
    call_require(&call->call, vector.row_step, "the increment of `%s` is 0", vector.name);
    return vector;
}

static struct matrix halved(struct library_call *call, struct matrix matrix, enum matrix_shape shape,
                            cublasFillMode_t half) {
    call_require(&call->call, half <= CUBLAS_FILL_MODE_UPPER, "the fill mode %d is neither lower nor upper",
                 half);
    matrix.shape = shape;
    matrix.is_upper = half == CUBLAS_FILL_MODE_UPPER;
    return matrix;
}

/* What is done from the right is done from the left to the transposes. */
static struct matrix sided(struct library_call *call, cublasSideMode_t side, struct matrix matrix) {
    call_require(&call->call, side <= CUBLAS_SIDE_RIGHT, "the side %d is neither left nor right", side);
    return side == CUBLAS_SIDE_LEFT ? matrix : matrix_transposed(matrix);
}

static struct matrix batched(struct matrix matrix, int64_t batches, int64_t step) {
    matrix.batches = batches;
    matrix.batch_step = step;
    return matrix;
}

static struct matrix batch_of(struct library_call *call, struct matrix matrix, int64_t batches, int64_t step,
                              const char *name, const void *pointers) {
    return pointers ? matrix_from_pointers(call, matrix, name, pointers, batches)
                    : batched(matrix, batches, step);
}

static struct coefficient conjugated_if(bool wanted, struct coefficient scalar) {
    scalar.is_conjugated = wanted;
    return scalar;
}

/* Most routines take a leading dimension of 0 for an empty matrix, but gemm does not. */
static void require_leading(struct library_call *call, const char *name, int64_t leading) {
    if (!leading)
        call_fail(&call->call, cudaErrorInvalidValue, &rule_leading_dimension,
                  "the leading dimension of `%s` is 0, and must be at least 1", name);
}

static enum matrix_shape triangle_shape(struct library_call *call, cublasDiagType_t diagonal) {
    call_require(&call->call, diagonal <= CUBLAS_DIAG_UNIT, "the kind of diagonal %d is unknown", diagonal);
    return diagonal ? SHAPE_UNIT_TRIANGULAR : SHAPE_TRIANGULAR;
}

/* A void pointer has a parameter for its type, which hides one of these. */
enum { typeA, typeB, typeC, typex, typey, typeresult, typealpha, typebeta, typec, types };
/* STRIDED and FOR_EACH hide these, and a routine's arrays of pointers the last. */
enum { count = 1, stepA = 0, stepB = 0, stepC = 0 };
static const void *const As = NULL, *const Bs = NULL, *const Cs = NULL;

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define AS(T, type) T *: type, const T *: type
// NOLINTEND(bugprone-macro-parentheses)
#define TYPE(p) _Generic(p, AS(float, CUDA_R_32F), AS(double, CUDA_R_64F), AS(cuComplex, CUDA_C_32F), \
    AS(cuDoubleComplex, CUDA_C_64F), AS(__half_raw, CUDA_R_16F), AS(int, CUDA_R_32I), AS(int64_t, CUDA_R_64I), \
    default: (cudaDataType)type##p)

#define ZERO ((struct coefficient){0})
#define ONE ((struct coefficient){.value = 1})
#define SCALAR(p) coefficient_given(call, #p, TYPE(p), p)

#define NONE ((struct matrix){0})
#define VECTOR(x, n) matrix_vector(call, #x, TYPE(x), x, n, inc##x)
#define FORWARD(x, n) VECTOR(x, inc##x > 0 ? (n) : 0) /* routines on one vector take any other for empty */
#define STEPPED(x, n) stepped(call, VECTOR(x, n), n)
#define MATRIX(A, rows, columns) matrix_by_columns(call, #A, TYPE(A), A, rows, columns, ld##A)
#define BATCH(A, matrix) batch_of(call, matrix, count, step##A, #A "array", (const void *)A##s)
#define HALF(shape, A, n) halved(call, MATRIX(A, n, n), SHAPE_##shape, uplo)
#define TRIANGLE(A, n) OP(trans, halved(call, MATRIX(A, n, n), triangle_shape(call, diag), uplo))
#define ORDER (side == CUBLAS_SIDE_LEFT ? m : n)

#define PLAIN(matrix) matrix
#define CONJUGATED matrix_conjugated
#define TRANSPOSED matrix_transposed
#define OP(operation, matrix) matrix_operated(call, operation, matrix)
/* The size is that after the operation. */
#define FACTOR(A, operation, rows, columns) \
    OP(operation, MATRIX(A, (operation) ? (columns) : (rows), (operation) ? (rows) : (columns)))

#define WORK(...) if (enter(call, context)) { __VA_ARGS__; }
#define SUM(...) WORK(blas_sum(call, __VA_ARGS__))
#define MULTIPLY(...) WORK(blas_scale(call, __VA_ARGS__))
#define SWAP(...) WORK(blas_swap(call, __VA_ARGS__))
#define ROTATE(...) WORK(blas_rotate(call, __VA_ARGS__))
#define SCALE(side, x, a, c) WORK(blas_scale_rows(call, x, sided(call, side, a), sided(call, side, c)))
#define REDUCE(what, x, y) WORK(blas_reduce(call, REDUCE_##what, x, y, matrix_vector(call, "result", TYPE(result), result, 1, 1)))
#define SOLVE(side, alpha, a, b) WORK(blas_solve(call, alpha, BATCH(A, sided(call, side, a)), BATCH(B, sided(call, side, b))))
#define FACTORISE(a) WORK(blas_factorise(call, BATCH(A, a), \
    pivots ? batched(matrix_vector(call, "pivots", CUDA_R_32I, pivots, n, 1), count, n) : NONE, \
    info ? batched(matrix_vector(call, "info", CUDA_R_32I, info, 1, 1), count, 1) : NONE))

#define PRODUCT(first, a, b, second, c) \
    WORK(struct matrix sum = c; blas_product(call, (struct product){first, second, a, b, sum, .d = sum}))
#define APPLY(a, x, y) { \
    struct matrix applied = a; \
    if (applied.columns) PRODUCT(SCALAR(alpha), applied, STEPPED(x, applied.columns), SCALAR(beta), STEPPED(y, applied.rows)) }
/* `how` is PLAIN or CONJUGATED. */
#define RANK_TWO(how, shape, a, b, second, C) { \
    PRODUCT(SCALAR(alpha), a, how(TRANSPOSED(b)), second, HALF(shape, C, n)) \
    PRODUCT(conjugated_if(SHAPE_##shape == SHAPE_HERMITIAN, SCALAR(alpha)), b, how(TRANSPOSED(a)), ONE, HALF(shape, C, n)) }
#define SIDED_PRODUCT(shape) PRODUCT(SCALAR(alpha), sided(call, side, HALF(shape, A, ORDER)), \
    sided(call, side, MATRIX(B, m, n)), SCALAR(beta), sided(call, side, MATRIX(C, m, n)))
#define TRIANGULAR_PRODUCT(side, first, a, b, c) WORK(blas_product(call, (struct product){ \
    first, ZERO, sided(call, side, a), sided(call, side, b), .d = sided(call, side, c), .may_overwrite_b = true}))
#define GEMM { require_leading(call, "A", ldA), require_leading(call, "B", ldB), require_leading(call, "C", ldC); \
    PRODUCT(SCALAR(alpha), BATCH(A, FACTOR(A, transA, m, k)), BATCH(B, FACTOR(B, transB, k, n)), SCALAR(beta), \
            BATCH(C, MATRIX(C, m, n))) }

#define MIXED(compute, ...) { \
    cudaDataType typealpha = blas_require_types(call, (int)(compute), typeA, typeB, typeC), typebeta = typealpha; \
    (void)typebeta; __VA_ARGS__ }
#define STRIDED(...) { int64_t count = batches, stepA = strideA, stepB = strideB, stepC = strideC; __VA_ARGS__ }
#define FOR_EACH(T, ...) { __attribute__((unused)) T *const A = NULL, *const B = NULL, *const C = NULL; \
    int64_t count = batches; \
    if (call_require(&call->call, count >= 0, "the batch count is %" PRId64, count) && count) { __VA_ARGS__ } }

#define ANSWER(answer) if (call_require_pointer(&call->call, (const void *)value, "the value")) *value = answer;
#define GET(member) ANSWER(context->member)
#define SET(member, is_known) if (call_require(&call->call, is_known, "the value is unknown")) context->member = value;
#define WORKSPACE call_require(&call->call, (uintptr_t)workspace % 256 == 0, "the workspace is not aligned to 256 bytes");

#define ENTRY(symbol, name, parameters, ...) \
    cublasStatus_t symbol parameters { \
        struct library_call own = library_begin(&blas_library, name), *call = &own; \
        struct context *context = handle_object(&call->call, &context_kind, handle); \
        if (context) { __VA_ARGS__ } \
        return library_end(call); \
    }
#define ASSAY_BLAS(name, width, ...) ENTRY(name##width, #name #width, __VA_ARGS__)
#define ASSAY_BLAS_V2(name, width, ...) ENTRY(name##_v2##width, #name #width, __VA_ARGS__)
// clang-format on
#include "cuda/include/assay/blas.def"
