/* cuSPARSE's entry points, most of them made from include/assay/sparse.def. The macros here are that table's
 * words. */
#include "cuda/libraries/sparse/sparse_products.h"
#include "report/rules/cuda.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

const struct library sparse_library = {
    (const struct library_status[]){ASSAY_SPARSE_STATUSES(LIBRARY_STATUS){0}},
    {CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH},
    CUSPARSE_STATUS_INVALID_VALUE,
    CUSPARSE_STATUS_ALLOC_FAILED,
    CUSPARSE_STATUS_NOT_SUPPORTED,
    CUSPARSE_STATUS_EXECUTION_FAILED,
    CUSPARSE_STATUS_EXECUTION_FAILED};

const char *cusparseGetErrorName(cusparseStatus_t status) {
    return library_status(&sparse_library, status)->name;
}

const char *cusparseGetErrorString(cusparseStatus_t status) {
    return library_status(&sparse_library, status)->text;
}

struct context {
    cudaStream_t stream;
    cusparsePointerMode_t mode;
};

struct properties {
    int Type, FillMode, DiagType, IndexBase;
};

struct dense {
    struct matrix values;
};

static void destroy_product(void *product) {
    ARRAY_FREE(((struct pending_product *)product)->terms);
    free(product);
}

static const struct handle_kind context_kind = {"cuSPARSE handle", cudaErrorInvalidValue, NULL},
                                properties_kind = {"matrix descriptor", cudaErrorInvalidValue, NULL},
                                sparse_kind = {"sparse matrix", cudaErrorInvalidValue, NULL},
                                dense_kind = {"dense vector or matrix", cudaErrorInvalidValue, NULL},
                                pending_product_kind = {"SpGEMM descriptor", cudaErrorInvalidValue,
                                                        destroy_product};

static bool enter(struct library_call *call, cusparseHandle_t handle) {
    const struct context *context = handle_object(&call->call, &context_kind, handle);
    if (!context) return false;
    call->scalars_on_device = context->mode;
    return call_require_stream(&call->call, context->stream);
}

static struct matrix indices(struct library_call *call, const char *name, cusparseIndexType_t type,
                             const void *data, int64_t count) {
    call_require(&call->call, type == CUSPARSE_INDEX_32I || type == CUSPARSE_INDEX_64I,
                 "the type of `%s` is neither CUSPARSE_INDEX_32I nor CUSPARSE_INDEX_64I", name);
    return matrix_vector(call, name, type == CUSPARSE_INDEX_32I ? CUDA_R_32I : CUDA_R_64I, data, count, 1);
}

static struct sparse describe(struct library_call *call, cusparseFormat_t format, int64_t rows,
                              int64_t columns, int64_t count, const void *outer, const void *inner,
                              const void *values, cusparseIndexType_t outer_type,
                              cusparseIndexType_t inner_type, cusparseIndexBase_t base, cudaDataType type) {
    static const char *const names[][3] = {
        [CUSPARSE_FORMAT_CSR] = {"csrRowOffsets", "csrColInd", "csrValues"},
        [CUSPARSE_FORMAT_CSC] = {"cscColOffsets", "cscRowInd", "cscValues"},
        [CUSPARSE_FORMAT_COO] = {"cooRowInd", "cooColInd", "cooValues"}};
    call_require(&call->call, rows >= 0 && columns >= 0 && count >= 0, "a size is negative");
    call_require(&call->call,
                 rows < INT64_MAX && columns < INT64_MAX && (double)count <= (double)rows * (double)columns,
                 "there are more entries than places");
    if (!call_require(&call->call, base <= CUSPARSE_INDEX_BASE_ONE, "the base is neither 0 nor 1"))
        return (struct sparse){0};
    if (outer_type != inner_type)
        call_fail(&call->call, cudaErrorNotSupported, &rule_cuda_invalid_call,
                  "the offsets and the indices differ in type");
    int64_t outer_count =
        format == CUSPARSE_FORMAT_COO ? count : 1 + (format == CUSPARSE_FORMAT_CSR ? rows : columns);
    return (struct sparse){format,
                           rows,
                           columns,
                           base,
                           indices(call, names[format][0], outer_type, outer, outer_count),
                           indices(call, names[format][1], inner_type, inner, count),
                           matrix_vector(call, names[format][2], type, values, count, 1)};
}

static struct matrix dense_named(struct library_call *call, const char *name, const void *handle) {
    const struct dense *dense = handle_object(&call->call, &dense_kind, handle);
    struct matrix matrix = dense ? dense->values : (struct matrix){0};
    matrix.name = name;
    return matrix;
}

static void set_batch(struct library_call *call, struct matrix *part, int batches, int64_t step) {
    if (call_require(&call->call, batches > 0 && step >= 0, "the batch count or its stride is too small"))
        part->batches = batches, part->batch_step = step;
}

/* None is needed, but a program may take a size of 0 for a failure, and streams must not share one. */
enum { WORK_AREA = 256 };

static void use_area(struct library_call *call, void *area, bool is_needed, cusparseStatus_t refusal) {
    if (area)
        library_use(call, element_operand("externalBuffer", OPERAND_WRITTEN, area, 1),
                    &(struct axis){WORK_AREA, 1}, 1);
    else if (is_needed)
        call_fail(&call->call, OWN_STATUS(refusal), &rule_cuda_invalid_call, "`externalBuffer` is null");
}

// clang-format off
#define FIND(kind, handle) ((struct kind *)handle_object(&call->call, &kind##_kind, handle))
#define CREATE(kind) (library_ok(call) ? (struct kind *)handle_create(&call->call, &kind##_kind, sizeof(struct kind), (void **)made) : NULL)
#define DESTROY(kind, handle) if (handle) handle_destroy(&call->call, &kind##_kind, handle)
#define SET(kind, handle, ...) { struct kind *it = FIND(kind, handle); if (it) (void)(__VA_ARGS__); }
#define GET(kind, handle, to, answer) SET(kind, handle, call_require_pointer(&call->call, (const void *)(to), "the value") && (*(to) = (answer)))
#define BATCH(part, step) set_batch(call, &it->part, batches, step)

#define CREATE_SPARSE(format, outer_type) \
    struct sparse described = describe(call, format, rows, columns, count, outer, inner, values, outer_type, inner_type, base, type), \
                  *it = CREATE(sparse); \
    if (it) *it = described
#define CREATE_DENSE(rows, columns, leading, order) \
    call_require(&call->call, (order) == CUSPARSE_ORDER_COL || (order) == CUSPARSE_ORDER_ROW, "the order is unknown"); \
    call_require(&call->call, !element_size(type) || (uintptr_t)values % element_size(type) == 0, "`values` is not aligned to its elements"); \
    struct dense described = {((order) == CUSPARSE_ORDER_ROW ? matrix_by_rows : matrix_by_columns)(call, "values", type, values, rows, columns, leading)}, \
                 *it = CREATE(dense); \
    if (it) *it = described

#define SCALAR(name) coefficient_given(call, #name, compute, name)
#define DENSE(name) dense_named(call, #name, name)
#define WITH(name, ...) { struct sparse *sparse = FIND(sparse, name); if (sparse && enter(call, handle)) { __VA_ARGS__; } }
#define WORK_SIZE GET(context, handle, size, WORK_AREA)
#define PREPARE enter(call, handle)
#define FITS_DENSE(b, operation, c, by_vector) \
    WITH(matA, sparse_require_times_dense(call, opA, sparse, matrix_operated(call, operation, DENSE(b)), DENSE(c), compute, by_vector))
#define TIMES_DENSE(b, operation, c, needs_area, refusal) WITH(matA, use_area(call, area, needs_area, CUSPARSE_STATUS_##refusal); \
    sparse_times_dense(call, SCALAR(alpha), opA, sparse, matrix_operated(call, operation, DENSE(b)), SCALAR(beta), DENSE(c)))
#define IS_COMPRESSED (sparse->format != CUSPARSE_FORMAT_COO)
#define SAMPLED WITH(matC, use_area(call, area, true, CUSPARSE_STATUS_INVALID_VALUE); sparse_sample_product(call, SCALAR(alpha), matrix_operated(call, opA, DENSE(matA)), \
                                                 matrix_operated(call, opB, DENSE(matB)), SCALAR(beta), sparse))
#define TO_DENSE WITH(matA, sparse_to_dense(call, sparse, DENSE(matB)))
/* Without a work area, the call only asks for its size. */
#define TIMES_SPARSE if (area) WITH(matC, \
    const struct sparse *a = FIND(sparse, matA), *b = FIND(sparse, matB); \
    struct pending_product *product = FIND(pending_product, descriptor); \
    struct coefficient second = call->scalars_on_device ? (struct coefficient){0} : SCALAR(beta); \
    call_require(&call->call, !opA && !opB, "neither factor may be transposed"); \
    if (!coefficient_is_zero(&second)) call_unsupported(&call->call, "a beta other than 0"); \
    if (a && b && product) sparse_times_sparse(call, SCALAR(alpha), a, b, sparse, product))
#define STORE_PRODUCT WITH(matC, SET(pending_product, descriptor, sparse_store_product(call, it, sparse)))

#define ASSAY_SPARSE(name, parameters, ...) \
    cusparseStatus_t name parameters { \
        struct library_call own = library_begin(&sparse_library, __func__), *call = &own; \
        __VA_ARGS__; \
        return library_end(call); \
    }
#include "cuda/include/assay/sparse.def"

#define PROPERTY(name, T, count) \
    ASSAY_SPARSE(cusparseSetMat##name, (cusparseMatDescr_t descriptor, T value), \
                 call_require(&call->call, value < (count), "the value is unknown"); SET(properties, descriptor, it->name = value)) \
    T cusparseGetMat##name(cusparseMatDescr_t descriptor) { \
        struct library_call own = library_begin(&sparse_library, __func__), *call = &own; \
        int value = 0; \
        SET(properties, descriptor, value = it->name) \
        library_end(call); \
        return (T)value; \
    }
ASSAY_MATRIX_PROPERTIES(PROPERTY)
// clang-format on
