/* Floating reductions and scans, which a driver may work out in any order. */
#pragma once
#include "compare/bounds/ball.h"

/* Those of one sub-group or work-group. All its work-items give a term before the first gets a result. */
struct fold {
    struct fold_terms {
        uint64_t count;
        double magnitude; /* the sum of their absolute values */
        bool has_fraction, is_sum;
        struct ball ball;
    } gathered, complete;
    uint64_t results_left;
};

void fold_give(struct fold *fold, bool is_sum, double term, const struct ball *ball);
/* The ball of any result. Its radius is infinite if some order could overflow. */
struct ball fold_take(struct fold *fold, struct call_site *site);
