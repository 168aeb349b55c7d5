/* Views of dense operands. A vector is a matrix with one column. */
#pragma once
#include "cuda/libraries/element.h"
#include "cuda/libraries/library_call.h"

/* All but the first store one triangle. */
enum matrix_shape {
    SHAPE_GENERAL,
    SHAPE_TRIANGULAR,
    SHAPE_UNIT_TRIANGULAR,
    SHAPE_SYMMETRIC,
    SHAPE_HERMITIAN
};

struct matrix {
    const char *name; /* null if there is none */
    cudaDataType type;
    void *data;                                   /* the first element */
    int64_t rows, columns, row_step, column_step; /* steps count elements */
    int64_t batches, batch_step;
    enum matrix_shape shape;
    bool is_upper, is_conjugated;
    void *const *pointers; /* in device memory, if the batch is given so; `data` is then an offset */
};

/* These check their arguments. With a negative step, the vector starts at its far end. */
struct matrix matrix_by_columns(struct library_call *call, const char *name, cudaDataType type,
                                const void *data, int64_t rows, int64_t columns, int64_t leading);
struct matrix matrix_by_rows(struct library_call *call, const char *name, cudaDataType type, const void *data,
                             int64_t rows, int64_t columns, int64_t leading);
struct matrix matrix_vector(struct library_call *call, const char *name, cudaDataType type, const void *data,
                            int64_t count, int64_t step);
/* The operation is 0, 1 or 2, for nothing, the transpose and the conjugate transpose. */
struct matrix matrix_operated(struct library_call *call, unsigned operation, struct matrix matrix);

struct matrix matrix_transposed(struct matrix matrix);
struct matrix matrix_conjugated(struct matrix matrix);
struct matrix matrix_in_batch(struct matrix matrix, int64_t index); /* a lone one serves every index */

/* The batch that an array of pointers gives. It makes an operand of that. */
struct matrix matrix_from_pointers(struct library_call *call, struct matrix matrix, const char *name,
                                   const void *pointers, int64_t count);

/* Makes an operand of the elements that it stores. */
void matrix_use(struct library_call *call, const struct matrix *matrix, unsigned use);

/* Fails the call unless `result` has the shape of a x b, and all three have one batch count or are lone. */
void matrices_require_product(struct library_call *call, const struct matrix *a, const struct matrix *b,
                              const struct matrix *result);

static inline bool matrix_stores(const struct matrix *matrix, int64_t row, int64_t column) {
    if (matrix->shape == SHAPE_GENERAL) return true;
    return row == column ? matrix->shape != SHAPE_UNIT_TRIANGULAR : matrix->is_upper == (row < column);
}

number matrix_get(const struct matrix *matrix, int64_t row, int64_t column);
void matrix_set(const struct matrix *matrix, int64_t row, int64_t column, number value);

/* A factor such as alpha. One in device memory is read when the work runs. */
struct coefficient {
    number value;
    const char *name;
    const void *address;
    cudaDataType type;
    bool is_conjugated;
};

/* By the call's pointer mode. */
struct coefficient coefficient_given(struct library_call *call, const char *name, cudaDataType type,
                                     const void *address);
struct coefficient coefficient_on_device(struct library_call *call, const char *name, cudaDataType type,
                                         const void *address);
number coefficient_value(const struct coefficient *scalar);

/* As far as the call can tell. */
static inline bool coefficient_is_zero(const struct coefficient *scalar) {
    return !scalar->address && scalar->value == 0;
}

/* What a scalar of 0 multiplies is not read, so it is no operand. */
void matrix_use_scaled(struct library_call *call, const struct matrix *matrix,
                       const struct coefficient *scalar);
