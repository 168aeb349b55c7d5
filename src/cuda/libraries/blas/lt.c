/* cuBLASLt. A descriptor is a plain struct, since the program may hold it; its attributes are tables of
 * members. */
#include "cuda/include/cublasLt.h"
#include "cuda/libraries/blas/products.h"
#include "report/rules/cuda.h"

#include <string.h>

struct layout {
    uint32_t tag, type;
    int32_t order, batches;
    uint64_t rows, columns;
    int64_t leading, batch_step;
};

struct operation {
    uint32_t tag, epilogue;
    int32_t compute, scale_type, pointer_mode, operations[3], multiprocessors, bias_type, auxiliary_type;
    int8_t accumulates_fast;
    void *bias, *auxiliary, *scales[4], *largest;
    int64_t bias_step, auxiliary_leading, auxiliary_step;
};

struct preference {
    uint32_t tag, search_mode, reductions, alignments[4];
    float waves;
    uint64_t workspace, implementations;
};

struct descriptor_kind {
    const char *noun;
    uint32_t tag;
    struct attribute {
        unsigned char offset, size;
    } attributes[CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE + 1];
};

// clang-format off
#define MEMBER(type, member) {offsetof(struct type, member), sizeof((struct type){0}.member)}
#define LAYOUT(name, member) [CUBLASLT_MATRIX_LAYOUT_##name] = MEMBER(layout, member)
#define OPERATION(name, member) [CUBLASLT_MATMUL_DESC_##name] = MEMBER(operation, member)
#define PREFERENCE(name, member) [CUBLASLT_MATMUL_PREF_##name] = MEMBER(preference, member)
static const struct descriptor_kind layout_kind = {"matrix layout", 0xa55a1a70, {
    LAYOUT(TYPE, type), LAYOUT(ORDER, order), LAYOUT(ROWS, rows), LAYOUT(COLS, columns), LAYOUT(LD, leading),
    LAYOUT(BATCH_COUNT, batches), LAYOUT(STRIDED_BATCH_OFFSET, batch_step)}};
static const struct descriptor_kind operation_kind = {"operation's descriptor", 0xa55a09e7, {
    OPERATION(COMPUTE_TYPE, compute), OPERATION(SCALE_TYPE, scale_type), OPERATION(POINTER_MODE, pointer_mode),
    OPERATION(TRANSA, operations[0]), OPERATION(TRANSB, operations[1]), OPERATION(TRANSC, operations[2]),
    OPERATION(EPILOGUE, epilogue), OPERATION(BIAS_POINTER, bias), OPERATION(BIAS_BATCH_STRIDE, bias_step),
    OPERATION(BIAS_DATA_TYPE, bias_type), OPERATION(EPILOGUE_AUX_POINTER, auxiliary), OPERATION(EPILOGUE_AUX_LD, auxiliary_leading),
    OPERATION(EPILOGUE_AUX_BATCH_STRIDE, auxiliary_step), OPERATION(EPILOGUE_AUX_DATA_TYPE, auxiliary_type),
    OPERATION(A_SCALE_POINTER, scales[0]), OPERATION(B_SCALE_POINTER, scales[1]), OPERATION(C_SCALE_POINTER, scales[2]),
    OPERATION(D_SCALE_POINTER, scales[3]), OPERATION(AMAX_D_POINTER, largest), OPERATION(FAST_ACCUM, accumulates_fast),
    OPERATION(SM_COUNT_TARGET, multiprocessors)}};
static const struct descriptor_kind preference_kind = {"preference", 0xa55a97ef, {
    PREFERENCE(SEARCH_MODE, search_mode), PREFERENCE(MAX_WORKSPACE_BYTES, workspace), PREFERENCE(REDUCTION_SCHEME_MASK, reductions),
    PREFERENCE(MIN_ALIGNMENT_A_BYTES, alignments[0]), PREFERENCE(MIN_ALIGNMENT_B_BYTES, alignments[1]),
    PREFERENCE(MIN_ALIGNMENT_C_BYTES, alignments[2]), PREFERENCE(MIN_ALIGNMENT_D_BYTES, alignments[3]),
    PREFERENCE(MAX_WAVES_COUNT, waves), PREFERENCE(IMPL_MASK, implementations)}};
// clang-format on

/* Null if the call has failed, or fails. */
static void *find(struct library_call *call, const struct descriptor_kind *kind, void *descriptor) {
    bool is_one = descriptor && memcmp(descriptor, &kind->tag, sizeof kind->tag) == 0;
    return call_require(&call->call, is_one, "the %s was never made, or has been destroyed", kind->noun)
               ? descriptor
               : NULL;
}

/* Into `*descriptor`, which is allocated if `is_new`. */
static cublasStatus_t make(const char *name, void **descriptor, bool is_new, const void *start, size_t size,
                           size_t room) {
    struct library_call call = library_begin(&blas_library, name);
    if (call_require_pointer(&call.call, is_new ? (void *)descriptor : *descriptor, "the descriptor")) {
        if (is_new) *descriptor = calloc(1, room);
        if (*descriptor) memcpy(*descriptor, start, size);
        if (!*descriptor) call_decline(&call.call, cudaErrorMemoryAllocation);
    }
    return library_end(&call);
}

static cublasStatus_t destroy(const char *name, const struct descriptor_kind *kind, void *descriptor) {
    struct library_call call = library_begin(&blas_library, name);
    if (descriptor && find(&call, kind, descriptor)) {
        explicit_bzero(descriptor, sizeof kind->tag);
        free(descriptor);
    }
    return library_end(&call);
}

/* Sets it to `given`, or else copies it to `wanted`. */
static cublasStatus_t exchange(const char *name, const struct descriptor_kind *kind, void *descriptor,
                               unsigned which, const void *given, void *wanted, size_t size, size_t *needed) {
    struct library_call call = library_begin(&blas_library, name);
    struct attribute attribute = kind->attributes[0];
    if (which < COUNT_OF(kind->attributes)) attribute = kind->attributes[which];
    if (which >= COUNT_OF(kind->attributes) || !attribute.size)
        call_unsupported(&call.call, "this attribute");
    char *members = find(&call, kind, descriptor);
    if (members && needed) *needed = attribute.size;
    if (members && (size || !needed) &&
        call_require(&call.call, size == attribute.size, "the attribute has %d bytes, not %zu",
                     attribute.size, size) &&
        call_require_pointer(&call.call, given ? given : wanted, "the value"))
        memcpy(given ? members + attribute.offset : wanted, given ? given : members + attribute.offset, size);
    return library_end(&call);
}

#define DESCRIPTOR(Name, Attribute, type, start, ...)                                                        \
    _Static_assert(sizeof(struct type) <= sizeof(Name##Opaque_t), "");                                       \
    cublasStatus_t Name##Create(Name##_t *descriptor, ##__VA_ARGS__) {                                       \
        return make(__func__, (void **)descriptor, true, start, sizeof(struct type), sizeof **descriptor);   \
    }                                                                                                        \
    cublasStatus_t Name##Init(Name##_t descriptor, ##__VA_ARGS__) {                                          \
        return make(__func__, (void **)&descriptor, false, start, sizeof(struct type), 0);                   \
    }                                                                                                        \
    cublasStatus_t Name##Destroy(Name##_t descriptor) {                                                      \
        return destroy(__func__, &type##_kind, descriptor);                                                  \
    }                                                                                                        \
    cublasStatus_t Name##SetAttribute(Name##_t descriptor, Attribute attribute, const void *value,           \
                                      size_t size) {                                                         \
        return exchange(__func__, &type##_kind, descriptor, attribute, value, NULL, size, NULL);             \
    }                                                                                                        \
    cublasStatus_t Name##GetAttribute(Name##_t descriptor, Attribute attribute, void *value, size_t size,    \
                                      size_t *written) {                                                     \
        return exchange(__func__, &type##_kind, descriptor, attribute, NULL, value, size, written);          \
    }

DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, layout,
           (&(struct layout){layout_kind.tag, type, CUBLASLT_ORDER_COL, 1, rows, columns, leading, 0}),
           cudaDataType type, uint64_t rows, uint64_t columns, int64_t leading)
DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, operation,
           (&(struct operation){operation_kind.tag, CUBLASLT_EPILOGUE_DEFAULT, compute, scale,
                                .bias_type = -1, .auxiliary_type = -1}),
           cublasComputeType_t compute, cudaDataType scale)
DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t, preference,
           (&(struct preference){preference_kind.tag, 0, 7, {256, 256, 256, 256}, 0, 0, UINT64_MAX}))

static const struct handle_kind context_kind = {"cuBLASLt handle", OWN_STATUS(CUBLAS_STATUS_NOT_INITIALIZED),
                                                NULL};

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) {
    struct library_call call = library_begin(&blas_library, __func__);
    if (library_ok(&call)) handle_create(&call.call, &context_kind, 1, (void **)handle);
    return library_end(&call);
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
    struct library_call call = library_begin(&blas_library, __func__);
    handle_destroy(&call.call, &context_kind, handle);
    return library_end(&call);
}

size_t cublasLtGetVersion(void) {
    return CUBLAS_VERSION;
}

size_t cublasLtGetCudartVersion(void) {
    return CUDART_VERSION;
}

const char *cublasLtGetStatusName(cublasStatus_t status) {
    return cublasGetStatusName(status);
}

const char *cublasLtGetStatusString(cublasStatus_t status) {
    return cublasGetStatusString(status);
}

static struct matrix view(struct library_call *call, const char *name, const void *data, void *descriptor) {
    const struct layout *layout = find(call, &layout_kind, descriptor);
    if (!layout) return (struct matrix){.name = name};
    if (layout->order > CUBLASLT_ORDER_ROW) call_unsupported(&call->call, "tiled orders");
    struct matrix matrix = (layout->order ? matrix_by_rows : matrix_by_columns)(
        call, name, layout->type, data, (int64_t)layout->rows, (int64_t)layout->columns, layout->leading);
    matrix.batches = layout->batches;
    matrix.batch_step = layout->batch_step;
    return matrix;
}

static bool is_tiny(cudaDataType type) {
    return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2;
}

static void add_epilogue(struct library_call *call, const struct operation *operation,
                         struct product *product, bool by_rows) {
    enum { KEEPS_INPUT = CUBLASLT_EPILOGUE_GELU_AUX - CUBLASLT_EPILOGUE_GELU };
    struct epilogue *epilogue = &product->epilogue;
    const struct matrix *d = &product->d;
    switch (operation->epilogue & ~CUBLASLT_EPILOGUE_BIAS) {
    case 0:
    case CUBLASLT_EPILOGUE_DEFAULT: break;
    case CUBLASLT_EPILOGUE_RELU: epilogue->activation = ACTIVATION_RELU; break;
    case CUBLASLT_EPILOGUE_GELU:
    case CUBLASLT_EPILOGUE_GELU_AUX: epilogue->activation = ACTIVATION_GELU; break;
    case CUBLASLT_EPILOGUE_DGELU: epilogue->activation = ACTIVATION_GELU_SLOPE; break;
    default: call_unsupported(&call->call, "this epilogue");
    }
    if (by_rows && operation->epilogue & (CUBLASLT_EPILOGUE_BIAS | KEEPS_INPUT))
        call_fail(&call->call, cudaErrorNotSupported, &rule_cuda_invalid_call,
                  "with a bias or an auxiliary matrix, `D` must go by columns");
    call_require(&call->call, !operation->bias || operation->epilogue & CUBLASLT_EPILOGUE_BIAS,
                 "a bias is set, but the epilogue has none");
    if (operation->epilogue & CUBLASLT_EPILOGUE_BIAS) {
        cudaDataType usual = !is_tiny(product->a.type) ? d->type
                             : d->type == CUDA_R_16F   ? CUDA_R_16F
                                                       : CUDA_R_16BF;
        epilogue->bias =
            matrix_vector(call, "bias", operation->bias_type < 0 ? usual : (cudaDataType)operation->bias_type,
                          operation->bias, d->rows, 1);
        epilogue->bias.batches = d->batches, epilogue->bias.batch_step = operation->bias_step;
    }
    if (operation->epilogue & KEEPS_INPUT) {
        cudaDataType type = operation->auxiliary_type < 0 ? d->type : (cudaDataType)operation->auxiliary_type;
        epilogue->auxiliary = matrix_by_columns(call, "aux", type, operation->auxiliary, d->rows, d->columns,
                                                operation->auxiliary_leading);
        epilogue->auxiliary.batches = d->batches, epilogue->auxiliary.batch_step = operation->auxiliary_step;
    }
    struct coefficient *scales[] = {&epilogue->scale_a, &epilogue->scale_b, &epilogue->scale_c,
                                    &epilogue->scale_d};
    const struct matrix *scaled[] = {&product->a, &product->b, &product->c, d};
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        if (operation->scales[i] && is_tiny(scaled[i]->type))
            *scales[i] = coefficient_on_device(call, "scale", CUDA_R_32F, operation->scales[i]);
    if (operation->largest)
        epilogue->largest = matrix_vector(call, "amax", CUDA_R_32F, operation->largest, 1, 1);
}

/* A handle is not looked up, since one of cuBLAS may stand in. */
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t layoutA, cublasLtMatrixLayout_t layoutB,
                                              cublasLtMatrixLayout_t layoutC, cublasLtMatrixLayout_t layoutD,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int *found) {
    struct library_call call = library_begin(&blas_library, __func__);
    call_require_pointer(&call.call, handle, "the handle");
    const struct operation *how = find(&call, &operation_kind, operation);
    if (!how) return library_end(&call);
    find(&call, &preference_kind, preference);
    struct matrix a = matrix_operated(&call, how->operations[0], view(&call, "A", NULL, layoutA)),
                  b = matrix_operated(&call, how->operations[1], view(&call, "B", NULL, layoutB)),
                  d = view(&call, "D", NULL, layoutD);
    view(&call, "C", NULL, layoutC);
    matrices_require_product(&call, &a, &b, &d);
    call_require(&call.call, wanted > 0, "%d algorithms are asked for", wanted);
    if (call_require_pointer(&call.call, results, "the results") &&
        call_require_pointer(&call.call, found, "their count")) {
        results[0] = (cublasLtMatmulHeuristicResult_t){.wavesCount = 1};
        *found = 1;
    }
    return library_end(&call);
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alpha,
                              const void *A, cublasLtMatrixLayout_t layoutA, const void *B,
                              cublasLtMatrixLayout_t layoutB, const void *beta, const void *C,
                              cublasLtMatrixLayout_t layoutC, void *D, cublasLtMatrixLayout_t layoutD,
                              const cublasLtMatmulAlgo_t *algorithm, void *workspace, size_t workspace_size,
                              cudaStream_t stream) {
    (void)algorithm, (void)workspace, (void)workspace_size;
    struct library_call own = library_begin(&blas_library, __func__), *call = &own;
    call_require_pointer(&call->call, handle, "the handle");
    call_require_stream(&call->call, stream);
    const struct operation *how = find(call, &operation_kind, operation);
    if (!how) return library_end(call);
    if (how->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE) call_unsupported(&call->call, "a vector as alpha");
    call->scalars_on_device = how->pointer_mode;
    struct product product = {coefficient_given(call, "alpha", how->scale_type, alpha),
                              coefficient_given(call, "beta", how->scale_type, beta),
                              matrix_operated(call, how->operations[0], view(call, "A", A, layoutA)),
                              matrix_operated(call, how->operations[1], view(call, "B", B, layoutB)),
                              matrix_operated(call, how->operations[2], view(call, "C", C, layoutC)),
                              .d = view(call, "D", D, layoutD)};
    if (!is_tiny(product.a.type) && product.d.type != CUDA_R_8I)
        blas_require_types(call, how->compute, product.a.type, product.b.type, product.d.type);
    if (!coefficient_is_zero(&product.beta))
        matrices_require_product(call, &product.a, &product.b, &product.c);
    call_require(&call->call, product.c.batches == 1 || product.c.batches == product.d.batches,
                 "`C` and `D` have different batch counts");
    if (!library_ok(call)) return library_end(call);
    int32_t order = ((const struct layout *)layoutD)->order;
    call_require(&call->call, ((const struct layout *)layoutC)->order == order,
                 "`C` and `D` differ in order");
    add_epilogue(call, how, &product, order == CUBLASLT_ORDER_ROW);
    blas_product(call, product);
    return library_end(call);
}
