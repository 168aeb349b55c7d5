#include "cuda/libraries/sparse/sparse_products.h"

#include "report/rules/cuda.h"

struct arguments {
    struct origin origin;
    struct coefficient alpha, beta;
    struct sparse sparse, other;
    struct matrix first, second;
    unsigned operation;
    struct pending_product *product;
};

static struct matrix outline(const char *name, const struct sparse *matrix) {
    return (struct matrix){name,         matrix->values.type, NULL,
                           matrix->rows, matrix->columns,     .batches = matrix->values.batches};
}

/* One column of the result at a time. */
static void times_dense_once(const struct arguments *it, int64_t batch, number *sums) {
    struct sparse a = sparse_in_batch(it->sparse, batch);
    struct matrix b = matrix_in_batch(it->first, batch), c = matrix_in_batch(it->second, batch);
    number alpha = coefficient_value(&it->alpha), beta = coefficient_value(&it->beta);
    struct entry *entries = sparse_entries(&a, &it->origin);
    for (int64_t column = 0; entries && column < c.columns; column++) {
        for (const struct entry *entry = entries; entry < entries + a.values.rows; entry++) {
            int64_t row = it->operation ? entry->column : entry->row,
                    inner = it->operation ? entry->row : entry->column;
            number value = matrix_get(&a.values, entry->index, 0);
            if (it->operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE) value = conj(value);
            sums[row] += times(value, matrix_get(&b, inner, column));
        }
        for (int64_t row = 0; row < c.rows; sums[row++] = 0)
            matrix_set(&c, row, column,
                       times(alpha, sums[row]) + (beta == 0 ? 0 : times(beta, matrix_get(&c, row, column))));
    }
    free(entries);
}

static void times_dense(const void *arguments) {
    const struct arguments *it = arguments;
    number *sums = library_scratch(it->second.rows, sizeof *sums);
    for (int64_t batch = 0; sums && batch < it->second.batches; batch++) times_dense_once(it, batch, sums);
    free(sums);
}

static bool has_product(cudaDataType sparse, cudaDataType dense, cudaDataType result, cudaDataType compute,
                        bool by_vector) {
    static const cudaDataType mixtures[][4] = {
        {CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
        {CUDA_R_8I, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
        {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
        {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
        {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
        {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
        {CUDA_C_16F, CUDA_C_16F, CUDA_C_16F, CUDA_C_32F},
        {CUDA_C_16BF, CUDA_C_16BF, CUDA_C_16BF, CUDA_C_32F},
        {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
        {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
        {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
        {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
        {CUDA_R_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
        {CUDA_R_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
        {CUDA_R_32F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F} /* only by a vector */};
    for (size_t i = 0; i < COUNT_OF(mixtures) - !by_vector; i++)
        if (mixtures[i][0] == sparse && mixtures[i][1] == dense && mixtures[i][2] == result &&
            mixtures[i][3] == compute)
            return true;
    return false;
}

void sparse_require_times_dense(struct library_call *call, unsigned operation, const struct sparse *a,
                                struct matrix b, struct matrix c, cudaDataType compute, bool by_vector) {
    struct matrix shape = matrix_operated(call, operation, outline("A", a));
    matrices_require_product(call, &shape, &b, &c);
    call_require(&call->call,
                 operation != CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE || element_is_complex(compute),
                 "a real matrix has no conjugate transpose");
    if (!has_product(a->values.type, b.type, c.type, compute, by_vector))
        call_fail(&call->call, cudaErrorNotSupported, &rule_cuda_invalid_call,
                  "cuSPARSE has no product with these types of factors, result and computation");
}

void sparse_times_dense(struct library_call *call, struct coefficient alpha, unsigned operation,
                        const struct sparse *a, struct matrix b, struct coefficient beta, struct matrix c) {
    if (!c.rows || !c.columns) return;
    sparse_use(call, a, OPERAND_READ);
    matrix_use(call, &b, OPERAND_READ);
    matrix_use_scaled(call, &c, &beta);
    matrix_use(call, &c, OPERAND_WRITTEN);
    struct arguments arguments = {origin_of(call),       alpha, beta, *a, .first = b, .second = c,
                                  .operation = operation};
    library_submit(call, times_dense, &arguments, sizeof arguments);
}

static void to_dense(const void *arguments) {
    const struct arguments *it = arguments;
    struct entry *entries = sparse_entries(&it->sparse, &it->origin);
    for (int64_t column = 0; column < it->first.columns; column++)
        for (int64_t row = 0; row < it->first.rows; row++) matrix_set(&it->first, row, column, 0);
    for (int64_t i = 0; entries && i < it->sparse.values.rows; i++)
        matrix_set(&it->first, entries[i].row, entries[i].column, matrix_get(&it->sparse.values, i, 0));
    free(entries);
}

void sparse_to_dense(struct library_call *call, const struct sparse *a, struct matrix b) {
    call_require(&call->call, a->rows == b.rows && a->columns == b.columns,
                 "the two matrices differ in size");
    sparse_use(call, a, OPERAND_READ);
    b.batches = 1;
    matrix_use(call, &b, OPERAND_WRITTEN);
    struct arguments arguments = {origin_of(call), .sparse = *a, .first = b};
    library_submit(call, to_dense, &arguments, sizeof arguments);
}

static void sample(const void *arguments) {
    const struct arguments *it = arguments;
    number alpha = coefficient_value(&it->alpha), beta = coefficient_value(&it->beta);
    for (int64_t batch = 0; batch < it->sparse.values.batches; batch++) {
        struct sparse c = sparse_in_batch(it->sparse, batch);
        struct matrix a = matrix_in_batch(it->first, batch), b = matrix_in_batch(it->second, batch);
        struct entry *entries = sparse_entries(&c, &it->origin);
        for (int64_t i = 0; entries && i < c.values.rows; i++) {
            number sum = 0;
            for (int64_t k = 0; k < a.columns; k++)
                sum += times(matrix_get(&a, entries[i].row, k), matrix_get(&b, k, entries[i].column));
            matrix_set(&c.values, i, 0,
                       times(alpha, sum) + (beta == 0 ? 0 : times(beta, matrix_get(&c.values, i, 0))));
        }
        free(entries);
    }
}

void sparse_sample_product(struct library_call *call, struct coefficient alpha, struct matrix a,
                           struct matrix b, struct coefficient beta, const struct sparse *c) {
    struct matrix shape = outline("C", c);
    matrices_require_product(call, &a, &b, &shape);
    if (c->format != CUSPARSE_FORMAT_CSR)
        call_fail(&call->call, cudaErrorNotSupported, &rule_cuda_invalid_call,
                  "the sparse matrix must be CSR");
    matrix_use(call, &a, OPERAND_READ);
    matrix_use(call, &b, OPERAND_READ);
    matrix_use_scaled(call, &c->values, &beta);
    sparse_use(call, c, OPERAND_WRITTEN);
    struct arguments arguments = {origin_of(call), alpha, beta, *c, .first = a, .second = b};
    library_submit(call, sample, &arguments, sizeof arguments);
}

/* ---- Two sparse matrices ---- */

static int by_column(const void *first, const void *second) {
    const struct term *a = first, *b = second;
    return (a->column > b->column) - (a->column < b->column);
}

static bool is_above(const void *entry, const void *row) {
    return ((const struct entry *)entry)->row < *(const int64_t *)row;
}

/* Gustavson's: `places` has, for each column, one more than the index of its latest term. */
static bool gather_terms(const struct arguments *it, const struct entry *left, const struct entry *right,
                         size_t *places) {
    struct pending_product *product = it->product;
    number alpha = coefficient_value(&it->alpha);
    size_t left_count = it->sparse.values.rows, right_count = it->other.values.rows, row_start = 0;
    for (size_t i = 0; i < left_count; i++) {
        number factor = times(alpha, matrix_get(&it->sparse.values, left[i].index, 0));
        for (size_t j = array_search(right, right_count, sizeof *right, is_above, &left[i].column);
             j < right_count && right[j].row == left[i].column; j++) {
            size_t *place = &places[right[j].column];
            if (*place <= row_start) {
                if (!ARRAY_PUSH(product->terms, (struct term){left[i].row, right[j].column, 0})) return false;
                *place = product->terms.count;
            }
            product->terms.items[*place - 1].value +=
                times(factor, matrix_get(&it->other.values, right[j].index, 0));
        }
        if (product->terms.count == row_start || (i + 1 < left_count && left[i + 1].row == left[i].row))
            continue;
        qsort(product->terms.items + row_start, product->terms.count - row_start, sizeof(struct term),
              by_column);
        row_start = product->terms.count;
    }
    return true;
}

static void times_sparse(const void *arguments) {
    const struct arguments *it = arguments;
    struct entry *left = sparse_entries(&it->sparse, &it->origin),
                 *right = sparse_entries(&it->other, &it->origin);
    size_t *places = library_scratch(it->other.columns, sizeof *places);
    it->product->is_computed = left && right && places && gather_terms(it, left, right, places);
    free(left), free(right), free(places);
}

void sparse_times_sparse(struct library_call *call, struct coefficient alpha, const struct sparse *a,
                         const struct sparse *b, struct sparse *c, struct pending_product *product) {
    struct matrix shapes[] = {outline("A", a), outline("B", b), outline("C", c)};
    matrices_require_product(call, &shapes[0], &shapes[1], &shapes[2]);
    call_require(&call->call,
                 a->format == CUSPARSE_FORMAT_CSR && b->format == a->format && c->format == a->format,
                 "all three matrices must be CSR");
    /* Graphs could not run this again, and it must be over before `product` can go. */
    if (!library_run_ahead(&call->call)) return;
    sparse_use(call, a, OPERAND_READ);
    sparse_use(call, b, OPERAND_READ);
    product->terms.count = product->is_computed = 0;
    struct arguments arguments = {origin_of(call), alpha, .sparse = *a, .other = *b, .product = product};
    library_submit(call, times_sparse, &arguments, sizeof arguments);
    if (library_run_ahead(&call->call) && !product->is_computed)
        call_decline(&call->call, cudaErrorLaunchFailure);
    if (library_ok(call)) c->inner.rows = c->values.rows = (int64_t)product->terms.count;
}

static struct matrix staged(struct library_call *call, struct matrix vector) {
    vector.data = library_stage(call, vector.rows, element_size(vector.type));
    return vector;
}

void sparse_store_product(struct library_call *call, const struct pending_product *product,
                          const struct sparse *c) {
    const struct term *terms = product->terms.items;
    int64_t count = (int64_t)product->terms.count;
    call_require(&call->call,
                 product->is_computed && c->values.rows == count && c->format == CUSPARSE_FORMAT_CSR,
                 "cusparseSpGEMM_compute has not made this product");
    struct matrix outer = staged(call, c->outer), inner = staged(call, c->inner),
                  values = staged(call, c->values);
    for (int64_t row = 0, i = 0; library_ok(call) && row < outer.rows; row++) {
        matrix_set(&outer, row, 0, i + c->base);
        for (; i < count && terms[i].row == row; i++) {
            matrix_set(&inner, i, 0, terms[i].column + c->base);
            matrix_set(&values, i, 0, terms[i].value);
        }
    }
    library_deliver(call, outer.name, c->outer.data, outer.data);
    library_deliver(call, inner.name, c->inner.data, inner.data);
    library_deliver(call, values.name, c->values.data, values.data);
}
