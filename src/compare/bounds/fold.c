#include "compare/bounds/fold.h"

#include "compare/bounds/propagate.h"

#include <math.h>

void fold_give(struct fold *fold, bool is_sum, double term, const struct ball *ball) {
    struct fold_terms *terms = &fold->gathered;
    terms->count++;
    terms->is_sum = is_sum;
    terms->magnitude += fabs(term);
    terms->has_fraction |= term != trunc(term);
    ball_carry(&terms->ball, ball, 1);
    terms->ball.radius += is_sum ? ball->slack : 0;
}

/* In any order, a sum of n terms is within n - 1 roundings of their magnitude (Higham, section 4.2). */
struct ball fold_take(struct fold *fold, struct call_site *site) {
    if (!fold->results_left)
        *fold = (struct fold){.complete = fold->gathered, .results_left = fold->gathered.count};
    fold->results_left -= fold->results_left > 0;
    const struct fold_terms *terms = &fold->complete;
    const struct float_format *format = float_format_of(site->rules.type);
    struct ball ball = terms->ball;
    double magnitude = terms->magnitude + ball.radius;
    bool is_exact = !terms->has_fraction && ball.radius == 0 && magnitude * format->epsilon <= 2;
    if (!terms->is_sum || is_exact) return ball;
    double rounding =
        magnitude * format->epsilon + (site->rules.standard.mode.flushes ? format->least_normal : 0);
    ball_widen(&ball, magnitude < format->largest ? (double)(terms->count - 1) * rounding : INFINITY, site);
    return ball;
}
