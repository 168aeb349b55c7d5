/* cuSPARSE's products, in double precision. Each checks its operands and queues the work. An operation is as
 * in matrix.h. */
#pragma once
#include "cuda/libraries/sparse/sparse_matrix.h"

/* c = alpha op(a) b + beta c. The first checks the sizes and types for the second. */
void sparse_require_times_dense(struct library_call *call, unsigned operation, const struct sparse *a,
                                struct matrix b, struct matrix c, cudaDataType compute, bool by_vector);
void sparse_times_dense(struct library_call *call, struct coefficient alpha, unsigned operation,
                        const struct sparse *a, struct matrix b, struct coefficient beta, struct matrix c);

void sparse_to_dense(struct library_call *call, const struct sparse *a, struct matrix b);

/* c = alpha a b + beta c, where c has entries. */
void sparse_sample_product(struct library_call *call, struct coefficient alpha, struct matrix a,
                           struct matrix b, struct coefficient beta, const struct sparse *c);

/* A product of two sparse matrices, sorted by rows and then columns. It waits for the program to make room
 * for it. */
struct term {
    int64_t row, column;
    number value;
};
struct pending_product {
    ARRAY(struct term) terms;
    bool is_computed;
};

/* The first runs the stream, and sets c's count of entries. */
void sparse_times_sparse(struct library_call *call, struct coefficient alpha, const struct sparse *a,
                         const struct sparse *b, struct sparse *c, struct pending_product *product);
void sparse_store_product(struct library_call *call, const struct pending_product *product,
                          const struct sparse *c);
