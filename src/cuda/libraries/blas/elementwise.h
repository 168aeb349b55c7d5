/* The routines that visit each element about once, in double precision. Each checks its operands and queues
 * the work. */
#pragma once
#include "cuda/libraries/matrix.h"

/* c = alpha a + beta b */
void blas_sum(struct library_call *call, struct coefficient alpha, struct matrix a, struct coefficient beta,
              struct matrix b, struct matrix c);
/* x = alpha x. It reads x even if alpha is 0, so a NaN stays one. */
void blas_scale(struct library_call *call, struct coefficient alpha, struct matrix x);
/* Each row of c is that of a, times its element of x. */
void blas_scale_rows(struct library_call *call, struct matrix x, struct matrix a, struct matrix c);
void blas_swap(struct library_call *call, struct matrix x, struct matrix y);
void blas_rotate(struct library_call *call, struct matrix x, struct matrix y, struct coefficient cosine,
                 struct coefficient sine);

/* The last two give an index from 1. */
enum reduction { REDUCE_DOT, REDUCE_NORM, REDUCE_MAGNITUDES, REDUCE_LARGEST, REDUCE_SMALLEST };
void blas_reduce(struct library_call *call, enum reduction reduction, struct matrix x, struct matrix y,
                 struct matrix result);

/* LU, in place. Without `pivots` it exchanges no rows. */
void blas_factorise(struct library_call *call, struct matrix a, struct matrix pivots, struct matrix info);
