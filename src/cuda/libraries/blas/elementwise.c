#include "cuda/libraries/blas/elementwise.h"

#include "report/rules/libraries.h"

#include <math.h>

struct arguments {
    struct matrix a, b, c;
    struct coefficient alpha, beta;
    enum reduction reduction;
};

static void submit(struct library_call *call, void (*work)(const void *), struct arguments arguments) {
    library_submit(call, work, &arguments, sizeof arguments);
}

static void sum(const void *arguments) {
    const struct arguments *it = arguments;
    number alpha = coefficient_value(&it->alpha), beta = coefficient_value(&it->beta);
    for (int64_t column = 0; column < it->c.columns; column++) {
        for (int64_t row = 0; row < it->c.rows; row++) {
            number value = alpha == 0 ? 0 : matrix_get(&it->a, row, column);
            if (alpha != 1) value = times(alpha, value);
            if (beta != 0) value += times(beta, matrix_get(&it->b, row, column));
            matrix_set(&it->c, row, column, value);
        }
    }
}

static void require_same_place(struct library_call *call, const struct matrix *term,
                               const struct matrix *sum) {
    if (term->data == sum->data && sum->columns > 1 &&
        (term->row_step != sum->row_step || term->column_step != sum->column_step))
        call_fail(&call->call, cudaErrorInvalidValue, &rule_operand_overlap,
                  "the result `%s` is also `%s`, but transposed or with another leading dimension", sum->name,
                  term->name);
}

void blas_sum(struct library_call *call, struct coefficient alpha, struct matrix a, struct coefficient beta,
              struct matrix b, struct matrix c) {
    if (!c.rows || !c.columns) return;
    require_same_place(call, &a, &c);
    require_same_place(call, &b, &c);
    matrix_use_scaled(call, &a, &alpha);
    matrix_use_scaled(call, &b, &beta);
    matrix_use(call, &c, OPERAND_WRITTEN);
    submit(call, sum, (struct arguments){a, b, c, alpha, .beta = beta});
}

static void scale(const void *arguments) {
    const struct arguments *it = arguments;
    number alpha = coefficient_value(&it->alpha);
    for (int64_t i = 0; i < it->a.rows; i++) matrix_set(&it->a, i, 0, times(alpha, matrix_get(&it->a, i, 0)));
}

void blas_scale(struct library_call *call, struct coefficient alpha, struct matrix x) {
    matrix_use(call, &x, OPERAND_READ | OPERAND_WRITTEN);
    submit(call, scale, (struct arguments){x, .alpha = alpha});
}

static void scale_rows(const void *arguments) {
    const struct arguments *it = arguments;
    for (int64_t column = 0; column < it->c.columns; column++)
        for (int64_t row = 0; row < it->c.rows; row++)
            matrix_set(&it->c, row, column,
                       times(matrix_get(&it->b, row, 0), matrix_get(&it->a, row, column)));
}

void blas_scale_rows(struct library_call *call, struct matrix x, struct matrix a, struct matrix c) {
    if (!c.rows || !c.columns) return;
    matrix_use(call, &a, OPERAND_READ);
    matrix_use(call, &x, OPERAND_READ);
    matrix_use(call, &c, OPERAND_WRITTEN);
    submit(call, scale_rows, (struct arguments){a, x, .c = c});
}

static void swap(const void *arguments) {
    const struct arguments *it = arguments;
    for (int64_t i = 0; i < it->a.rows; i++) {
        number x = matrix_get(&it->a, i, 0);
        matrix_set(&it->a, i, 0, matrix_get(&it->b, i, 0));
        matrix_set(&it->b, i, 0, x);
    }
}

void blas_swap(struct library_call *call, struct matrix x, struct matrix y) {
    matrix_use(call, &x, OPERAND_READ | OPERAND_WRITTEN);
    matrix_use(call, &y, OPERAND_READ | OPERAND_WRITTEN);
    submit(call, swap, (struct arguments){x, .b = y});
}

static void rotate(const void *arguments) {
    const struct arguments *it = arguments;
    number cosine = coefficient_value(&it->alpha), sine = coefficient_value(&it->beta);
    for (int64_t i = 0; i < it->a.rows; i++) {
        number x = matrix_get(&it->a, i, 0), y = matrix_get(&it->b, i, 0);
        matrix_set(&it->a, i, 0, times(cosine, x) + times(sine, y));
        matrix_set(&it->b, i, 0, times(cosine, y) - times(conj(sine), x));
    }
}

void blas_rotate(struct library_call *call, struct matrix x, struct matrix y, struct coefficient cosine,
                 struct coefficient sine) {
    matrix_use(call, &x, OPERAND_READ | OPERAND_WRITTEN);
    matrix_use(call, &y, OPERAND_READ | OPERAND_WRITTEN);
    submit(call, rotate, (struct arguments){x, y, .alpha = cosine, .beta = sine});
}

/* BLAS's measure of a complex number. */
static double magnitude(number value) {
    return fabs(creal(value)) + fabs(cimag(value));
}

static int64_t extreme(const struct matrix *matrix, int64_t column, int64_t first, double sign) {
    int64_t best = first;
    for (int64_t row = first + 1; row < matrix->rows; row++)
        if (sign * magnitude(matrix_get(matrix, row, column)) >
            sign * magnitude(matrix_get(matrix, best, column)))
            best = row;
    return best;
}

static number reduced(const struct arguments *it) {
    if (it->reduction >= REDUCE_LARGEST)
        return it->a.rows ? 1 + extreme(&it->a, 0, 0, it->reduction == REDUCE_LARGEST ? 1 : -1) : 0;
    number total = 0;
    long double squares = 0; /* whose range no square of a double leaves */
    for (int64_t i = 0; i < it->a.rows; i++) {
        number x = matrix_get(&it->a, i, 0);
        if (it->reduction == REDUCE_NORM)
            squares += (long double)creal(x) * creal(x) + (long double)cimag(x) * cimag(x);
        else
            total += it->reduction == REDUCE_DOT ? times(x, matrix_get(&it->b, i, 0)) : magnitude(x);
    }
    return total + (double)sqrtl(squares);
}

static void reduce(const void *arguments) {
    const struct arguments *it = arguments;
    matrix_set(&it->c, 0, 0, reduced(it));
}

void blas_reduce(struct library_call *call, enum reduction reduction, struct matrix x, struct matrix y,
                 struct matrix result) {
    if (!x.rows && !call->scalars_on_device && library_ok(call) && result.data && !arena_holds(result.data)) {
        matrix_set(&result, 0, 0, 0); /* with no wait */
        return;
    }
    matrix_use(call, &x, OPERAND_READ);
    matrix_use(call, &y, OPERAND_READ);
    matrix_use(call, &result, OPERAND_WRITTEN | (call->scalars_on_device ? 0 : OPERAND_ANYWHERE));
    call->call.waits = !call->scalars_on_device;
    submit(call, reduce, (struct arguments){x, y, result, .reduction = reduction});
}

static void factorise_one(const struct arguments *it) {
    const struct matrix *a = &it->a;
    int64_t first_zero = 0;
    for (int64_t step = 0; step < a->rows; step++) {
        int64_t pivot = it->b.name ? extreme(a, step, step, 1) : step;
        if (it->b.name) matrix_set(&it->b, step, 0, pivot + 1);
        for (int64_t column = 0; pivot != step && column < a->columns; column++) {
            number upper = matrix_get(a, step, column);
            matrix_set(a, step, column, matrix_get(a, pivot, column));
            matrix_set(a, pivot, column, upper);
        }
        number diagonal = matrix_get(a, step, step);
        if (diagonal == 0 && !first_zero) first_zero = step + 1;
        for (int64_t row = step + 1; diagonal != 0 && row < a->rows; row++) {
            number ratio = matrix_get(a, row, step) / diagonal;
            matrix_set(a, row, step, ratio);
            for (int64_t column = step + 1; column < a->columns; column++)
                matrix_set(a, row, column,
                           matrix_get(a, row, column) - times(ratio, matrix_get(a, step, column)));
        }
    }
    if (it->c.name) matrix_set(&it->c, 0, 0, first_zero);
}

static void factorise(const void *arguments) {
    const struct arguments *it = arguments;
    for (int64_t i = 0; i < it->a.batches; i++)
        factorise_one(&(struct arguments){matrix_in_batch(it->a, i), matrix_in_batch(it->b, i),
                                          .c = matrix_in_batch(it->c, i)});
}

void blas_factorise(struct library_call *call, struct matrix a, struct matrix pivots, struct matrix info) {
    if (!a.rows) return;
    matrix_use(call, &a, OPERAND_READ | OPERAND_WRITTEN);
    matrix_use(call, &pivots, OPERAND_WRITTEN);
    matrix_use(call, &info, OPERAND_WRITTEN);
    submit(call, factorise, (struct arguments){a, pivots, .c = info});
}
