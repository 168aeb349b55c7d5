#include "compare/bounds/bracket.h"

#include <math.h>

/* A ball is narrow up to this share of its number, or of the numbers around it. */
static const double NARROW = 0x1p-8;
enum { NUMBERS_FOR_A_MEDIAN = 255 };

static const struct mismatch *mismatch_at(const struct bracket *bracket, size_t index) {
    return &bracket->difference->mismatches.items[index];
}

static const struct output_view *view_at(const struct bracket *bracket, size_t index) {
    return &bracket->layout->views.items[mismatch_at(bracket, index)->view];
}

static uint64_t load(const struct bracket *bracket, size_t index, const unsigned char *const memories[]) {
    const struct output_view *view = view_at(bracket, index);
    const struct mismatch_state *state = &bracket->mismatches[index];
    return scalar_load(state->scalar,
                       memories[view->memory] + mismatch_at(bracket, index)->offset - state->skew) &
           view->mask;
}

static double distance_between(const struct bracket *bracket, size_t index, const unsigned char *const a[],
                               const unsigned char *const b[]) {
    return (double)scalar_distance(bracket->mismatches[index].scalar, load(bracket, index, a),
                                   load(bracket, index, b));
}

double bracket_distance(const struct bracket *bracket, size_t index, const unsigned char *const outputs[]) {
    return distance_between(bracket, index, outputs, bracket->actual);
}

static double magnitude_of(const struct bracket *bracket, size_t index) {
    return fabs(
        (double)scalar_value(bracket->mismatches[index].scalar, load(bracket, index, bracket->reference)));
}

bool bracket_begin(struct bracket *bracket) {
    bracket->mismatches = calloc(bracket->difference->differing + 1, sizeof *bracket->mismatches);
    for (size_t i = 0; bracket->mismatches && i < bracket->difference->differing; i++)
        bracket->mismatches[i] =
            (struct mismatch_state){.scalar = view_at(bracket, i)->type.scalar, .below = -1, .above = -1};
    bracket->views = calloc(bracket->layout->views.count + 1, sizeof *bracket->views);
    return bracket->mismatches && bracket->views;
}

void bracket_free(struct bracket *bracket) {
    free(bracket->mismatches);
    free(bracket->views);
}

/* ---- Stores ---- */

static bool holds_inexact(const struct tracker *tracker, const struct watched_call *store, uint64_t place,
                          enum scalar scalar) {
    uint64_t start = place - place % scalar_size(scalar);
    if (start + scalar_size(scalar) > store->extent.size) return false;
    struct ball ball = tracker_ball(tracker, scalar, scalar_load(scalar, tracker->stored + start));
    /* Any small integer looks like a subnormal that could be flushed, but no call has made it. */
    return ball.radius > 0 && (ball.cause || store->call.signature->result.scalar == SCALAR_ADDRESS);
}

/* Kernels often take bytes or structures and store floats in them, and only as floats do those have an order.
 */
static void learn_type(struct mismatch_state *state, enum scalar declared, const struct tracker *tracker,
                       const struct watched_call *store, uint64_t place) {
    enum scalar stored = store->call.image ? declared : store->call.signature->result.scalar;
    if (scalar_is_floating(declared)) return;
    if (!scalar_is_floating(stored) && holds_inexact(tracker, store, place, SCALAR_FLOAT))
        stored = SCALAR_FLOAT;
    if (!scalar_is_floating(stored) && holds_inexact(tracker, store, place, SCALAR_DOUBLE))
        stored = SCALAR_DOUBLE;
    bool is_better =
        stored <= SCALAR_DOUBLE && scalar_size(stored) + scalar_is_floating(stored) > scalar_size(declared);
    state->scalar = (uint8_t)(is_better ? stored : declared);
    state->skew = (uint8_t)(is_better ? place % scalar_size(stored) : 0);
}

static void note_atomic(struct bracket *bracket, size_t index, const struct watched_call *atomic) {
    struct mismatch_state *state = &bracket->mismatches[index];
    state->atomic_updates += state->atomic_updates < UINT32_MAX;
    if (scalar_size(state->scalar) != atomic->extent.size) return;
    state->atomic_peak =
        fmaxf(state->atomic_peak, (float)fabsl(scalar_value(state->scalar, atomic->results[0])));
    state->exchanged |= atomic->site->rules.atomic == ATOMIC_EXCHANGE &&
                        atomic->call.arguments[1] == load(bracket, index, bracket->actual);
}

static void note_store(struct bracket *bracket, size_t index, const struct tracker *tracker,
                       const struct watched_call *store, bool is_first) {
    struct mismatch_state *state = &bracket->mismatches[index];
    uint64_t place = mismatch_at(bracket, index)->offset - store->extent.offset;
    if (is_first) {
        state->store = store->site;
        state->item = store->item;
        learn_type(state, view_at(bracket, index)->type.scalar, tracker, store, place);
        if (store->site->rules.class == CLASS_ATOMIC) note_atomic(bracket, index, store);
    }
    bool is_whole =
        place >= state->skew && place - state->skew + scalar_size(state->scalar) <= store->extent.size;
    struct ball ball = {0};
    if (is_whole)
        ball = tracker_ball(tracker, state->scalar,
                            scalar_load(state->scalar, tracker->stored + place - state->skew));
    state->pieced |= !is_whole;
    state->radius = ball.radius;
    if (is_first) state->limit = ball.radius, state->open = ball.open;
    if (!state->covered && (ball.cause || tracker->fork_cause))
        state->cause = ball.cause ? ball.cause : tracker->fork_cause;
}

void bracket_note_store(struct bracket *bracket, const struct tracker *tracker,
                        const struct watched_call *seen, bool is_first) {
    const struct output_difference *difference = bracket->difference;
    for (size_t view = 0; seen->extent.size && difference->differing && view < bracket->layout->views.count;
         view++) {
        const struct output_view *own = &bracket->layout->views.items[view];
        if (own->memory != seen->memory || !difference->views[view].differing) continue;
        uint64_t size = scalar_size(own->type.scalar), start = seen->extent.offset;
        for (size_t i =
                 difference_find(difference, (struct mismatch){view, start < size ? 0 : start - size + 1});
             i < difference->differing && mismatch_at(bracket, i)->view == view &&
             mismatch_at(bracket, i)->offset < start + seen->extent.size;
             i++) {
            if (mismatch_at(bracket, i)->offset >= start)
                note_store(bracket, i, tracker, seen, is_first);
            else
                bracket->mismatches[i].pieced = true;
        }
    }
}

/* ---- Balls ---- */

static int by_size(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double typical_magnitude(const struct bracket *bracket, size_t view) {
    double magnitudes[NUMBERS_FOR_A_MEDIAN] = {0};
    size_t first = difference_find(bracket->difference, (struct mismatch){view, 0}), count = 0;
    uint64_t differing = bracket->difference->views[view].differing;
    for (uint64_t i = 0; i < differing; i += differing / NUMBERS_FOR_A_MEDIAN + 1)
        if (isfinite(magnitude_of(bracket, first + i)))
            magnitudes[count++] = magnitude_of(bracket, first + i);
    qsort(magnitudes, count, sizeof *magnitudes, by_size);
    return magnitudes[count / 2];
}

static bool is_narrow(const struct bracket *bracket, size_t index, double radius) {
    double scale =
        fmax(magnitude_of(bracket, index), bracket->views[mismatch_at(bracket, index)->view].typical);
    return isfinite(radius) &&
           radius <= fmax(NARROW * scale, scalar_is_floating(bracket->mismatches[index].scalar) ? 0 : 1);
}

/* Whether the outputs have the driver's value. */
static bool note_side(struct bracket *bracket, size_t index, const unsigned char *const outputs[]) {
    struct mismatch_state *state = &bracket->mismatches[index];
    uint64_t given = load(bracket, index, outputs), actual = load(bracket, index, bracket->actual);
    double distance = bracket_distance(bracket, index, outputs);
    bool is_below = scalar_at_most(state->scalar, given, actual),
         is_above = scalar_at_most(state->scalar, actual, given);
    double *nearest = is_below ? &state->below : &state->above;
    if (is_below != is_above && (*nearest < 0 || distance < *nearest)) *nearest = distance;
    return is_below && is_above;
}

bool bracket_apply_limits(struct bracket *bracket) {
    bool zeros_are_equal = record_math_mode(bracket->layout->record, MATH_F32).no_signed_zeros, found = false;
    for (size_t view = 0; bracket->difference->differing && view < bracket->layout->views.count; view++)
        bracket->views[view].typical = typical_magnitude(bracket, view);
    for (size_t i = 0; i < bracket->difference->differing; i++) {
        struct mismatch_state *state = &bracket->mismatches[i];
        double distance = bracket_distance(bracket, i, bracket->reference);
        state->covered = scalar_same(state->scalar, load(bracket, i, bracket->reference),
                                     load(bracket, i, bracket->actual)) ||
                         (zeros_are_equal && distance == 0);
        state->within = state->limit > 0 && distance <= state->limit && isfinite(state->limit);
        state->bounded = state->within && is_narrow(bracket, i, state->limit);
        if (!state->covered) note_side(bracket, i, bracket->reference);
        found |= state->covered;
    }
    return found;
}

static void add_value(struct bracket *bracket, size_t index, const unsigned char *const outputs[],
                      bool has_ball) {
    struct mismatch_state *state = &bracket->mismatches[index];
    bool is_hit = note_side(bracket, index, outputs);
    bool is_held = has_ball && state->radius > 0 && isfinite(state->radius) &&
                   bracket_distance(bracket, index, outputs) <= state->radius;
    state->within |= is_held;
    bool is_between = state->below >= 0 && state->above >= 0 && isfinite(state->below + state->above);
    /* A ball may be infinite, or lost where bits went through integers. A narrow gap is no jump either way.
     */
    bool is_in_narrow_gap = is_between && !state->beyond && scalar_is_floating(state->scalar) &&
                            is_narrow(bracket, index, 4 * (state->below + state->above));
    state->covered = is_hit || (is_held && is_narrow(bracket, index, state->radius)) ||
                     (state->within && is_between) || is_in_narrow_gap;
    /* An execution that leaves the ball shows that the tracker has missed something. */
    if (state->covered ||
        distance_between(bracket, index, outputs, bracket->reference) > BALL_MARGIN * state->limit) {
        state->forked |= state->beyond;
        state->beyond = false;
    }
}

void bracket_add(struct bracket *bracket, const mismatch_list *members, const unsigned char *const outputs[],
                 enum ball_use use) {
    for (size_t i = 0; i < members->count; i++) {
        struct mismatch_state *state = &bracket->mismatches[members->items[i]];
        if (!state->covered)
            add_value(bracket, members->items[i], outputs,
                      use == BALLS_ALL || (use == BALLS_AFTER_FORKS && state->forked));
        state->radius = 0;
    }
}

/* ---- Orders ---- */

/* In any order, each update of a floating sum rounds by at most half a unit of the largest partial sum, and
 * that may lie a binade higher in another order. */
static bool is_rounding_of_updates(const struct bracket *bracket, size_t index) {
    const struct mismatch_state *state = &bracket->mismatches[index];
    if (state->atomic_updates < 2 || !scalar_is_floating(state->scalar)) return false;
    double peak = fmax(state->atomic_peak, magnitude_of(bracket, index));
    return isfinite(peak) && bracket_distance(bracket, index, bracket->reference) <=
                                 state->atomic_updates * ulp_of(scalar_floating_type(state->scalar), peak);
}

/* Places that a counter hands out depend on each other, so there a whole view must match. */
void bracket_add_reordered(struct bracket *bracket, const unsigned char *const outputs[]) {
    for (size_t view = 0; view < bracket->layout->views.count; view++) {
        if (!bracket->difference->views[view].differing) continue;
        bracket->views[view].has_other_values |=
            !difference_is_permutation(bracket->layout, view, outputs, bracket->reference);
        bool matches = difference_is_absent(bracket->layout, view, outputs, bracket->actual);
        for (size_t i = difference_find(bracket->difference, (struct mismatch){view, 0});
             i < bracket->difference->differing && mismatch_at(bracket, i)->view == view; i++) {
            struct mismatch_state *state = &bracket->mismatches[i];
            state->unsettled |= load(bracket, i, outputs) != load(bracket, i, bracket->reference);
            state->covered |= matches || is_rounding_of_updates(bracket, i) ||
                              (state->atomic_updates && (bracket_distance(bracket, i, outputs) == 0 ||
                                                         (state->exchanged && state->unsettled)));
        }
    }
}

void bracket_cover_permutations(struct bracket *bracket) {
    for (size_t view = 0; view < bracket->layout->views.count; view++) {
        if (bracket->views[view].has_other_values ||
            !difference_is_permutation(bracket->layout, view, bracket->reference, bracket->actual))
            continue;
        for (size_t i = difference_find(bracket->difference, (struct mismatch){view, 0});
             i < bracket->difference->differing && mismatch_at(bracket, i)->view == view; i++)
            bracket->mismatches[i].covered |= bracket->mismatches[i].unsettled;
    }
}

uint64_t bracket_unexcused(const struct bracket *bracket) {
    uint64_t count = 0;
    for (size_t i = 0; i < bracket->difference->differing; i++)
        count += !mismatch_is_excused(&bracket->mismatches[i]);
    return count;
}
