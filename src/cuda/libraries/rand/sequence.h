/* The order in which cuRAND's host API gives its numbers. A fixed number of lanes, each a subsequence of the
 * engine, take turns. A turn gives one value, or a pair of normal ones; with Philox it gives four of any
 * kind. */
#pragma once
#include "base/array.h"
#include "cuda/include/curand.h"

#include "cuda/include/assay/random_engines.h"

union engine {
    curandStateXORWOW_t xorwow;
    curandStateMRG32k3a_t mrg;
    curandStatePhilox4_32_10_t philox;
};

struct sequence {
    curandRngType_t type; /* one of those three */
    curandOrdering_t ordering;
    unsigned long long seed, offset;

    unsigned long long position; /* from the offset, in turns; with Philox, in values */
    ARRAY(union engine) lanes;   /* those that have been needed */
    union engine next_lane;
};

struct distribution {
    enum { DRAW_WORDS, DRAW_POISSON, DRAW_UNIFORM, DRAW_NORMAL, DRAW_LOG_NORMAL } kind;
    bool is_double;
    double mean, deviation;
};

/* After a change to its first four members, and to free it. */
void sequence_restart(struct sequence *sequence);

/* How far so many values move the position. Poisson values may move it further. */
size_t sequence_length(const struct sequence *sequence, struct distribution distribution, size_t count);

/* False without memory. */
bool sequence_draw(struct sequence *sequence, struct distribution distribution, void *values, size_t count);
