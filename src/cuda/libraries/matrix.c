#include "cuda/libraries/matrix.h"

#include "report/rules/libraries.h"

#include <inttypes.h>

static bool require_type(struct library_call *call, cudaDataType type) {
    if (!element_size(type)) call_unsupported(&call->call, "this type of element");
    return library_ok(call);
}

static struct matrix checked(struct library_call *call, struct matrix matrix, int64_t leading, int64_t run,
                             const char *runs) {
    require_type(call, matrix.type);
    call_require(&call->call, matrix.rows >= 0 && matrix.columns >= 0, "`%s` is %" PRId64 " x %" PRId64,
                 matrix.name, matrix.rows, matrix.columns);
    if (leading < run || leading < 0)
        call_fail(&call->call, cudaErrorInvalidValue, &rule_leading_dimension,
                  "the leading dimension of `%s` is %" PRId64 ", but each of its %s has %" PRId64 " elements",
                  matrix.name, leading, runs, run);
    return matrix;
}

struct matrix matrix_by_columns(struct library_call *call, const char *name, cudaDataType type,
                                const void *data, int64_t rows, int64_t columns, int64_t leading) {
    return checked(call, (struct matrix){name, type, (void *)data, rows, columns, 1, leading, .batches = 1},
                   leading, rows, "columns");
}

struct matrix matrix_by_rows(struct library_call *call, const char *name, cudaDataType type, const void *data,
                             int64_t rows, int64_t columns, int64_t leading) {
    return checked(call, (struct matrix){name, type, (void *)data, rows, columns, leading, 1, .batches = 1},
                   leading, columns, "rows");
}

/* In integers, since nothing has checked the bounds yet. */
static void *element_at(const struct matrix *matrix, uint64_t index) {
    return (void *)((uintptr_t)matrix->data + index * element_size(matrix->type));
}

struct matrix matrix_vector(struct library_call *call, const char *name, cudaDataType type, const void *data,
                            int64_t count, int64_t step) {
    require_type(call, type);
    struct matrix vector = {name, type, (void *)data, count > 0 ? count : 0, 1, step, .batches = 1};
    if (step < 0 && count > 0 && data) vector.data = element_at(&vector, (uint64_t)(1 - count) * step);
    return vector;
}

struct matrix matrix_transposed(struct matrix matrix) {
    struct matrix result = matrix;
    result.rows = matrix.columns, result.row_step = matrix.column_step;
    result.columns = matrix.rows, result.column_step = matrix.row_step;
    result.is_upper = !matrix.is_upper;
    return result;
}

struct matrix matrix_conjugated(struct matrix matrix) {
    matrix.is_conjugated ^= element_is_complex(matrix.type);
    return matrix;
}

struct matrix matrix_operated(struct library_call *call, unsigned operation, struct matrix matrix) {
    call_require(&call->call, operation <= 2, "the operation %d on `%s` is unknown", (int)operation,
                 matrix.name);
    if (operation == 2) matrix = matrix_conjugated(matrix);
    return operation ? matrix_transposed(matrix) : matrix;
}

struct matrix matrix_in_batch(struct matrix matrix, int64_t index) {
    if (matrix.pointers)
        matrix.data = (char *)matrix.pointers[index] + (uintptr_t)matrix.data;
    else if (matrix.batches > 1)
        matrix.data = element_at(&matrix, (uint64_t)index * matrix.batch_step);
    matrix.pointers = NULL;
    matrix.batches = 1;
    return matrix;
}

struct matrix matrix_from_pointers(struct library_call *call, struct matrix matrix, const char *name,
                                   const void *pointers, int64_t count) {
    library_use(call, element_operand(name, OPERAND_READ, pointers, sizeof(void *)), &(struct axis){count, 1},
                1);
    matrix.pointers = (void *const *)pointers;
    matrix.batches = count;
    return matrix;
}

static void use_elements(struct library_call *call, const struct matrix *matrix, unsigned use,
                         struct operand_factor factor) {
    if (!matrix->name || !library_ok(call) || !matrix->batches) return;
    struct axis axes[] = {{matrix->pointers ? 1 : matrix->batches, matrix->batch_step},
                          {matrix->rows, matrix->row_step},
                          {matrix->columns, matrix->column_step}};
    struct operand operand = element_operand(matrix->name, use, matrix->data, element_size(matrix->type));
    operand.bases = (struct operand_bases){matrix->pointers, matrix->batches, operand.size};
    operand.factor = factor;
    if (matrix->shape == SHAPE_GENERAL) {
        library_use(call, operand, axes, 3);
        return;
    }
    struct matrix stored = matrix->row_step == 1 ? *matrix : matrix_transposed(*matrix);
    int64_t skipped = stored.shape == SHAPE_UNIT_TRIANGULAR;
    if (stored.rows &&
        !call_require(&call->call, stored.data || stored.pointers, "`%s` is null", stored.name))
        return;
    for (int64_t column = 0; column < stored.columns && library_ok(call); column++) {
        int64_t first = stored.is_upper ? 0 : column + skipped;
        axes[1] = (struct axis){(stored.is_upper ? column + 1 - skipped : stored.rows) - first, 1};
        operand.start = element_at(&stored, first + (uint64_t)column * stored.column_step);
        library_use(call, operand, axes, 2);
    }
}

void matrix_use(struct library_call *call, const struct matrix *matrix, unsigned use) {
    use_elements(call, matrix, use, (struct operand_factor){0});
}

void matrices_require_product(struct library_call *call, const struct matrix *a, const struct matrix *b,
                              const struct matrix *result) {
    call_require(&call->call,
                 a->columns == b->rows && result->rows == a->rows && result->columns == b->columns,
                 "`%s` x `%s` is %" PRId64 " x %" PRId64 " times %" PRId64 " x %" PRId64
                 ", and `%s` is %" PRId64 " x %" PRId64,
                 a->name, b->name, a->rows, a->columns, b->rows, b->columns, result->name, result->rows,
                 result->columns);
    call_require(&call->call,
                 result->batches >= 0 && (a->batches == 1 || a->batches == result->batches) &&
                     (b->batches == 1 || b->batches == result->batches),
                 "the batch counts are %" PRId64 ", %" PRId64 " and %" PRId64, a->batches, b->batches,
                 result->batches);
}

number matrix_get(const struct matrix *matrix, int64_t row, int64_t column) {
    if (!matrix_stores(matrix, row, column)) {
        if (matrix->shape < SHAPE_SYMMETRIC) return row == column;
        number mirrored = matrix_get(matrix, column, row);
        return matrix->shape == SHAPE_HERMITIAN ? conj(mirrored) : mirrored;
    }
    number value =
        element_load(matrix->type, element_at(matrix, row * matrix->row_step + column * matrix->column_step));
    if (matrix->shape == SHAPE_HERMITIAN && row == column) return creal(value);
    return matrix->is_conjugated ? conj(value) : value;
}

void matrix_set(const struct matrix *matrix, int64_t row, int64_t column, number value) {
    if (matrix->shape == SHAPE_HERMITIAN && row == column) value = creal(value);
    element_store(matrix->type, element_at(matrix, row * matrix->row_step + column * matrix->column_step),
                  value);
}

/* ---- Scalars ---- */

struct coefficient coefficient_on_device(struct library_call *call, const char *name, cudaDataType type,
                                         const void *address) {
    if (require_type(call, type))
        library_use(call, element_operand(name, OPERAND_READ, address, element_size(type)), NULL, 0);
    return (struct coefficient){.name = name, .address = address, .type = type};
}

struct coefficient coefficient_given(struct library_call *call, const char *name, cudaDataType type,
                                     const void *address) {
    if (call->scalars_on_device) return coefficient_on_device(call, name, type, address);
    const struct allocation *allocation = allocation_find(address);
    if (allocation && !allocation_is_on_host(allocation))
        call_fail(&call->call, cudaErrorInvalidValue, &rule_pointer_mode,
                  "`%s` is in device memory, but the pointer mode is the host's", name);
    if (!require_type(call, type) || !call_require(&call->call, address, "`%s` is null", name) || !address)
        return (struct coefficient){0};
    return (struct coefficient){.value = element_load(type, address)};
}

number coefficient_value(const struct coefficient *scalar) {
    number value = scalar->address ? element_load(scalar->type, scalar->address) : scalar->value;
    return scalar->is_conjugated ? conj(value) : value;
}

static bool is_zero(int type, const void *address) {
    return element_load((cudaDataType)type, address) == 0;
}

void matrix_use_scaled(struct library_call *call, const struct matrix *matrix,
                       const struct coefficient *scalar) {
    if (!coefficient_is_zero(scalar))
        use_elements(call, matrix, OPERAND_READ,
                     (struct operand_factor){scalar->address, scalar->type, is_zero});
}
