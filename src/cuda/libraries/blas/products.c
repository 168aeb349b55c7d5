#include "cuda/libraries/blas/products.h"

#include "cuda/libraries/blas/openblas.h"
#include "report/channel.h"
#include "report/host.h"
#include "report/rules/cuda.h"
#include "report/rules/libraries.h"

#include <math.h>

/* Integers are multiplied as doubles, in which their sums are exact. */
static cudaDataType precision_for(cudaDataType type) {
    if (element_is_complex(type)) return type == CUDA_C_64F ? CUDA_C_64F : CUDA_C_32F;
    return type == CUDA_R_64F || type == CUDA_R_8I ? CUDA_R_64F : CUDA_R_32F;
}

static number scale(const struct coefficient *scalar) {
    return scalar->address ? coefficient_value(scalar) : 1;
}

/* GELU is the approximation by tanh, as cuBLASLt's is. */
static double activate(enum activation activation, const struct matrix *auxiliary, int64_t row,
                       int64_t column, double value) {
    const double root = sqrt(2 / M_PI), cubic = 0.044715;
    if (activation == ACTIVATION_RELU) return value < 0 ? 0 : value;
    double x = activation == ACTIVATION_GELU ? value : creal(matrix_get(auxiliary, row, column));
    double step = tanh(root * (x + cubic * x * x * x));
    if (activation == ACTIVATION_GELU_SLOPE)
        return value * (1 + step + x * (1 - step * step) * root * (1 + 3 * cubic * x * x)) / 2;
    if (auxiliary->name) matrix_set(auxiliary, row, column, x);
    return x * (1 + step) / 2;
}

/* Gives the largest magnitude. */
static double multiply_one(const struct product *product, int64_t batch) {
    const struct epilogue *epilogue = &product->epilogue;
    struct matrix a = matrix_in_batch(product->a, batch), b = matrix_in_batch(product->b, batch),
                  c = matrix_in_batch(product->c, batch), d = matrix_in_batch(product->d, batch),
                  bias = matrix_in_batch(epilogue->bias, batch),
                  auxiliary = matrix_in_batch(epilogue->auxiliary, batch), plain = {0};
    number alpha = times(coefficient_value(&product->alpha),
                         scale(&epilogue->scale_a) * scale(&epilogue->scale_b)),
           beta = times(coefficient_value(&product->beta), scale(&epilogue->scale_c)),
           last = scale(&epilogue->scale_d);
    if (alpha != 0) plain = openblas_product(precision_for(a.type), &a, &b);
    double largest = 0;
    for (int64_t column = 0; column < d.columns; column++) {
        for (int64_t row = 0; row < d.rows; row++) {
            if (!matrix_stores(&d, row, column)) continue;
            number value = plain.data ? times(alpha, matrix_get(&plain, row, column)) : 0;
            if (beta != 0) value += times(beta, matrix_get(&c, row, column));
            if (bias.name) value += matrix_get(&bias, row, 0);
            if (epilogue->activation)
                value = activate(epilogue->activation, &auxiliary, row, column, creal(value));
            if (fabs(creal(value)) > largest) largest = fabs(creal(value));
            matrix_set(&d, row, column, times(last, value));
        }
    }
    free(plain.data);
    return largest;
}

/* ---- Results that lie over something else ---- */

static void check_separate(struct library_call *call, const struct matrix *result,
                           const struct matrix *factor) {
    if (result->data == factor->data && result->data && factor->rows && factor->columns)
        call_fail(&call->call, cudaSuccess, &rule_operand_overlap, "the result `%s` is also the factor `%s`",
                  result->name, factor->name);
}

static int by_address(const void *first, const void *second) {
    uintptr_t a = *(const uintptr_t *)first, b = *(const uintptr_t *)second;
    return (a > b) - (a < b);
}

static void report_overlap(const struct origin *origin, const struct matrix *result,
                           const struct matrix *other) {
    struct finding *finding = host_finding(&rule_operand_overlap, &origin->place);
    finding_message(finding, "%s: one of the results `%s` is also %s of `%s`", origin->function, result->name,
                    other == result ? "another" : "one", other->name);
    if (finding) channel_submit(finding);
}

/* The products of a batch run at once, so no result may be another one, or a factor of any. */
static void check_batch(const struct product *product) {
    const struct matrix *d = &product->d, *factors[] = {&product->a, &product->b};
    uintptr_t *results = d->pointers || d->batches > 1 ? library_scratch(d->batches, sizeof *results) : NULL;
    if (!results) return;
    for (int64_t i = 0; i < d->batches; i++) results[i] = (uintptr_t)matrix_in_batch(*d, i).data;
    qsort(results, d->batches, sizeof *results, by_address);
    const struct matrix *other = NULL;
    for (int64_t i = 0; i < d->batches && !other; i++) {
        if (i && results[i] == results[i - 1]) other = d;
        for (size_t j = 0; j < COUNT_OF(factors) && d->pointers && product->a.columns; j++) {
            uintptr_t factor = (uintptr_t)matrix_in_batch(*factors[j], i).data;
            if (coefficient_value(&product->alpha) != 0 &&
                bsearch(&factor, results, d->batches, sizeof factor, by_address))
                other = factors[j];
        }
    }
    if (other) report_overlap(&product->origin, d, other);
    free(results);
}

/* ---- Queuing ---- */

static void multiply(const void *arguments) {
    const struct product *product = arguments;
    double largest = 0;
    check_batch(product);
    for (int64_t batch = 0; batch < product->d.batches; batch++)
        largest = fmax(largest, multiply_one(product, batch));
    if (product->epilogue.largest.name) matrix_set(&product->epilogue.largest, 0, 0, largest);
}

/* BLAS returns at once then, and so leaves the imaginary part of a Hermitian diagonal. */
static bool changes_nothing(const struct product *product) {
    return product->d.shape == SHAPE_HERMITIAN && coefficient_is_zero(&product->alpha) &&
           product->beta.value == 1;
}

/* cuBLAS loads the bytes of an integer product four at a time. */
static void require_words(struct library_call *call, const struct matrix *factor) {
    int64_t leading = factor->row_step == 1 ? factor->column_step : factor->row_step;
    if (leading % 4 || (uintptr_t)factor->data % 4)
        call_fail(&call->call, cudaErrorNotSupported, &rule_cuda_invalid_call,
                  "the address and the leading dimension of `%s` must be multiples of 4", factor->name);
}

void blas_product(struct library_call *call, struct product product) {
    const struct epilogue *epilogue = &product.epilogue;
    matrices_require_product(call, &product.a, &product.b, &product.d);
    if (!product.d.rows || !product.d.columns || !product.d.batches || changes_nothing(&product) ||
        !openblas_require(call, &product.a, &product.b))
        return;
    if (!coefficient_is_zero(&product.alpha)) {
        if (product.d.type == CUDA_R_32I) require_words(call, &product.a), require_words(call, &product.b);
        check_separate(call, &product.d, &product.a);
        if (!product.may_overwrite_b) check_separate(call, &product.d, &product.b);
    }
    matrix_use_scaled(call, &product.a, &product.alpha);
    matrix_use_scaled(call, &product.b, &product.alpha);
    matrix_use_scaled(call, &product.c, &product.beta);
    matrix_use(call, &product.d, OPERAND_WRITTEN);
    matrix_use(call, &epilogue->bias, OPERAND_READ);
    matrix_use(call, &epilogue->auxiliary,
               epilogue->activation == ACTIVATION_GELU_SLOPE ? OPERAND_READ : OPERAND_WRITTEN);
    matrix_use(call, &epilogue->largest, OPERAND_WRITTEN);
    if (product.d.pointers || product.d.batches > 1) product.origin = origin_of(call);
    library_submit(call, multiply, &product, sizeof product);
}

struct system {
    struct coefficient alpha;
    struct matrix a, b;
};

static void solve(const void *arguments) {
    const struct system *system = arguments;
    number alpha = coefficient_value(&system->alpha);
    for (int64_t batch = 0; batch < system->b.batches; batch++) {
        struct matrix a = matrix_in_batch(system->a, batch), b = matrix_in_batch(system->b, batch), x = {0};
        if (alpha != 0) x = openblas_solution(a.type, &a, &b);
        for (int64_t column = 0; column < b.columns; column++)
            for (int64_t row = 0; row < b.rows; row++)
                matrix_set(&b, row, column, x.data ? times(alpha, matrix_get(&x, row, column)) : 0);
        free(x.data);
    }
}

void blas_solve(struct library_call *call, struct coefficient alpha, struct matrix a, struct matrix b) {
    if (!b.rows || !b.columns || !b.batches || !openblas_require(call, &a, &b)) return;
    matrix_use_scaled(call, &a, &alpha);
    matrix_use_scaled(call, &b, &alpha);
    matrix_use(call, &b, OPERAND_WRITTEN);
    library_submit(call, solve, &(struct system){alpha, a, b}, sizeof(struct system));
}

/* The type in which it computes, if that is real. */
static int real_type_of(int compute) {
    switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUDA_C_64F: return CUDA_R_64F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
    case CUDA_C_32F: return CUDA_R_32F;
    default:
        return compute >= CUBLAS_COMPUTE_32F && compute <= CUBLAS_COMPUTE_32F_EMULATED_16BFX9 ? CUDA_R_32F
                                                                                              : compute;
    }
}

cudaDataType blas_require_types(struct library_call *call, int compute, cudaDataType a, cudaDataType b,
                                cudaDataType result) {
    static const struct {
        cudaDataType compute, factors, result, scale;
    } mixtures[] = {
        {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},   {CUDA_R_32I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
        {CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F}, {CUDA_R_32F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
        {CUDA_R_32F, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},    {CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
        {CUDA_R_32F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},   {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
        {CUDA_R_32F, CUDA_C_8I, CUDA_C_32F, CUDA_C_32F},    {CUDA_R_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
        {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},   {CUDA_R_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F}};
    for (size_t i = 0; i < COUNT_OF(mixtures); i++)
        if ((int)mixtures[i].compute == real_type_of(compute) && mixtures[i].factors == a && a == b &&
            mixtures[i].result == result)
            return mixtures[i].scale;
    call_fail(&call->call, cudaErrorNotSupported, &rule_cuda_invalid_call,
              "cuBLAS has no product with these types of factors, result and computation");
    return CUDA_R_32F;
}
