/* A sparse matrix, and the walk over its entries that checks its indices. */
#pragma once
#include "cuda/include/cusparse.h"
#include "cuda/libraries/matrix.h"

struct sparse {
    cusparseFormat_t format;
    int64_t rows, columns, base;
    /* Vectors. The first has the offsets of rows or columns, or with COO the row of each entry. */
    struct matrix outer, inner, values;
};

struct entry {
    int64_t index, row, column; /* from 0 */
};

void sparse_use(struct library_call *call, const struct sparse *matrix, unsigned use_of_values);
struct sparse sparse_in_batch(struct sparse matrix, int64_t index);

/* All its entries in order, to be freed. Null without memory, and after a finding about its indices. */
struct entry *sparse_entries(const struct sparse *matrix, const struct origin *origin);
