#include "engine/services/collective/fold.h"

#include "abi/native.h"
#include "base/half.h"

#include <math.h>
#include <string.h>

static uint64_t combine_integers(enum fold_operation operation, bool is_signed, uint64_t a, uint64_t b) {
    bool is_less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    switch (operation) {
    case FOLD_ADD: return a + b;
    case FOLD_MUL: return a * b;
    case FOLD_MIN: return is_less ? a : b;
    case FOLD_MAX: return is_less ? b : a;
    case FOLD_AND: return a & b;
    case FOLD_OR: return a | b;
    default: return a ^ b;
    }
}

/* A double is wide enough that rounding its result again gives the right half or float. */
static double combine_reals(enum fold_operation operation, double a, double b) {
    switch (operation) {
    case FOLD_ADD: return a + b;
    case FOLD_MUL: return a * b;
    case FOLD_MIN: return b < a || isnan(a) ? b : a;
    default: return a < b || isnan(a) ? b : a;
    }
}

static double real_of(uint64_t bits, unsigned size) {
    union {
        uint64_t bits;
        float single;
        double real;
    } value = {bits};
    return size == sizeof(double)  ? value.real
           : size == sizeof(float) ? value.single
                                   : half_to_float((uint16_t)bits);
}

static uint64_t bits_of(double real, unsigned size) {
    uint64_t bits = 0;
    if (size < sizeof(float)) return half_from_double(real, ROUND_NEAREST_EVEN);
    memcpy(&bits, size == sizeof real ? (void *)&real : &(float){(float)real}, size);
    return bits;
}

static inline uint64_t combine(uint32_t fold, uint64_t a, uint64_t b) {
    const unsigned size = FOLD_SIZE(fold);
    if (FOLD_TYPE(fold) != FOLD_REAL)
        return combine_integers(FOLD_OPERATION(fold), FOLD_TYPE(fold) == FOLD_SIGNED, a, b);
    return bits_of(combine_reals(FOLD_OPERATION(fold), real_of(a, size), real_of(b, size)), size);
}

/* Only its low bytes count. */
static uint64_t identity_of(uint32_t fold) {
    static const double reals[FOLD_XOR + 1] = {[FOLD_MUL] = 1, [FOLD_MIN] = INFINITY, [FOLD_MAX] = -INFINITY};
    static const uint64_t integers[FOLD_XOR + 1] = {
        [FOLD_MUL] = 1, [FOLD_MIN] = UINT64_MAX, [FOLD_AND] = UINT64_MAX};
    const enum fold_operation operation = FOLD_OPERATION(fold);
    if (FOLD_TYPE(fold) == FOLD_REAL) return bits_of(reals[operation], FOLD_SIZE(fold));
    bool has_sign = FOLD_TYPE(fold) == FOLD_SIGNED && (operation == FOLD_MIN || operation == FOLD_MAX);
    return integers[operation] ^ (uint64_t)has_sign << (8 * FOLD_SIZE(fold) - 1);
}

void fold_values(uint32_t fold, const struct datum *values, size_t count, struct datum *results) {
    const enum fold_range range = FOLD_RANGE(fold);
    struct datum sum = {.bits = range == FOLD_EXCLUSIVE ? identity_of(fold) : 0};
    for (size_t i = 0; i < count; i++) {
        struct datum before = sum, value = values[i];
        sum.bits = i ? combine(fold, sum.bits, value.bits) : value.bits;
        if (value.origin && !sum.origin) sum.origin = value.origin | ORIGIN_SERIOUS;
        results[i] = range == FOLD_EXCLUSIVE ? before : sum;
    }
    for (size_t i = 0; range != FOLD_INCLUSIVE && range != FOLD_EXCLUSIVE && i < count; i++) results[i] = sum;
}
