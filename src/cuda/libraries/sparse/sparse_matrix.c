#include "cuda/libraries/sparse/sparse_matrix.h"

#include "report/channel.h"
#include "report/host.h"
#include "report/rules/libraries.h"

#include <inttypes.h>

void sparse_use(struct library_call *call, const struct sparse *matrix, unsigned use_of_values) {
    if (!matrix->values.rows) return;
    matrix_use(call, &matrix->outer, OPERAND_READ);
    matrix_use(call, &matrix->inner, OPERAND_READ);
    matrix_use(call, &matrix->values, use_of_values);
}

struct sparse sparse_in_batch(struct sparse matrix, int64_t index) {
    matrix.outer = matrix_in_batch(matrix.outer, index);
    matrix.inner = matrix_in_batch(matrix.inner, index);
    matrix.values = matrix_in_batch(matrix.values, index);
    return matrix;
}

/* Gives indices[at] without the base, if that is from `least` to `most`. Otherwise it reports, and gives -1.
 */
static int64_t index_at(const struct matrix *indices, int64_t at, int64_t base, int64_t least, int64_t most,
                        const struct origin *origin) {
    int64_t index = indices->type == CUDA_R_32I ? ((const int32_t *)indices->data)[at]
                                                : ((const int64_t *)indices->data)[at];
    if (index >= least + base && index <= most + base) return index - base;
    struct finding *finding = host_finding(&rule_sparse_index, &origin->place);
    finding_message(finding, "%s: `%s[%" PRId64 "]` is %" PRId64 ", and must be from %" PRId64 " to %" PRId64,
                    origin->function, indices->name, at, index, least + base, most + base);
    if (finding) channel_submit(finding);
    return -1;
}

/* Sets each entry's `row` to its outer index. */
static bool expand_outer(const struct sparse *matrix, struct entry *entries, const struct origin *origin) {
    int64_t count = matrix->values.rows, last = matrix->outer.rows - 1, done = 0;
    for (int64_t i = 0; i <= last; i++) {
        if (matrix->format == CUSPARSE_FORMAT_COO) {
            entries[i].row = index_at(&matrix->outer, i, matrix->base, 0, matrix->rows - 1, origin);
            if (entries[i].row < 0) return false;
            continue;
        }
        int64_t end =
            index_at(&matrix->outer, i, matrix->base, i == last ? count : done, i ? count : 0, origin);
        if (end < 0) return false;
        while (done < end) entries[done++].row = i - 1;
    }
    return true;
}

struct entry *sparse_entries(const struct sparse *matrix, const struct origin *origin) {
    int64_t count = matrix->values.rows;
    struct entry *entries = library_scratch(count, sizeof *entries);
    bool by_columns = matrix->format == CUSPARSE_FORMAT_CSC,
         is_sound = entries && (!count || expand_outer(matrix, entries, origin));
    for (int64_t i = 0; is_sound && i < count; i++) {
        int64_t outer = entries[i].row,
                inner = index_at(&matrix->inner, i, matrix->base, 0,
                                 (by_columns ? matrix->rows : matrix->columns) - 1, origin);
        entries[i] = (struct entry){i, by_columns ? inner : outer, by_columns ? outer : inner};
        is_sound = inner >= 0;
    }
    if (is_sound) return entries;
    free(entries);
    return NULL;
}
