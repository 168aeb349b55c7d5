#include "compare/bounds/tracker.h"

#include "compare/bounds/propagate.h"

#include <math.h>
#include <string.h>

/* A work-item's number is the owner of its own values. */
static const uint64_t SHARED = UINT64_MAX;

/* Negating or widening a float then keeps its ball. Integers take the negative numbers. */
static struct ball_key key_of(double value, bool is_integer, uint64_t owner) {
    struct ball_key key = {.owner = owner};
    value = is_integer ? -fabs(value) : fabs(value);
    memcpy(&key.value, &value, sizeof value);
    return key;
}

static struct ball find(const struct tracker *tracker, double value, bool is_integer) {
    const struct ball *own = ball_table_find(&tracker->balls, key_of(value, is_integer, tracker->item));
    const struct ball *shared =
        tracker->has_waited ? ball_table_find(&tracker->balls, key_of(value, is_integer, SHARED)) : NULL;
    struct ball ball = own ? *own : (struct ball){0};
    if (shared) ball_include(&ball, shared);
    return ball;
}

static void keep(struct tracker *tracker, double value, bool is_integer, uint64_t owner,
                 const struct ball *ball) {
    if (ball->radius > 0 || ball->slack > 0)
        tracker->forked |= !ball_table_add(&tracker->balls, key_of(value, is_integer, owner), ball);
}

static bool may_flush(const struct math_mode *mode, enum math_type type, double value) {
    return mode->flushes && value != 0 && fabs(value) < float_format_of(type)->least_normal;
}

struct ball tracker_ball(const struct tracker *tracker, enum scalar scalar, uint64_t bits) {
    enum math_type type = scalar_floating_type(scalar);
    if (type) {
        double value = math_value(type, bits);
        struct ball ball = find(tracker, value, false);
        if (type != MATH_F16 && may_flush(&tracker->watch->sites->modes[type], type, value))
            ball.radius += fabs(value);
        return ball;
    }
    /* A store does not say whether its integer has a sign. */
    struct ball ball = find(tracker, (double)scalar_value(scalar, bits), true);
    struct ball twin = find(tracker, (double)scalar_value(scalar ^ 1, bits), true);
    ball_include(&ball, &twin);
    return ball;
}

/* A NaN's bits are the driver's choice, and so is a zero's sign or any infinity under some options. */
static bool is_left_open(const struct math_mode *mode, double value) {
    return isnan(value) || (isinf(value) && (mode->finite_only || mode->unsafe || mode->lacks_inf_nan)) ||
           (value == 0 && mode->no_signed_zeros);
}

static void flush(struct ball *ball, struct call_site *site, enum math_type type, double value) {
    const struct math_mode *mode = &site->rules.standard.mode;
    if (!may_flush(mode, type, value) || (site->signature.role == CALL_HALF_LOAD && !mode->embedded)) return;
    if (!site->meets_subnormals) site->meets_subnormals = true;
    ball_widen(ball, fabs(value), site);
}

static void look_up_arguments(struct tracker *tracker, const struct watched_call *seen, double values[],
                              struct ball balls[]) {
    const struct call_signature *signature = seen->call.signature;
    for (unsigned i = 0, place = 0; i < CALL_PARAMETERS; i++) {
        enum math_type type = scalar_floating_type(signature->parameters[i].scalar);
        for (unsigned lane = 0; lane < signature->parameters[i].lanes; lane++, place++) {
            uint64_t bits = seen->call.arguments[place];
            values[place] = type ? math_value(type, bits) : (int32_t)bits;
            balls[place] =
                type && !(signature->flags >> i & 1) ? find(tracker, values[place], false) : (struct ball){0};
            if (!type) continue;
            flush(&balls[place], seen->site, type, values[place]);
            tracker->forked |=
                !isfinite(values[place]) && is_left_open(&tracker->watch->sites->modes[type], values[place]);
        }
    }
}

static void keep_results(struct tracker *tracker, const struct watched_call *seen, struct ball balls[]) {
    for (unsigned i = 0; i < signature_results(seen->call.signature); i++) {
        enum scalar scalar = result_scalar(seen->call.signature, i);
        enum math_type type = scalar_floating_type(scalar);
        double value =
            type ? math_value(type, seen->results[i]) : (double)scalar_value(scalar, seen->results[i]);
        if (type) flush(&balls[i], seen->site, type, value);
        if (type)
            tracker->forked |= is_left_open(&tracker->watch->sites->modes[type], value) ||
                               (balls[i].radius > 0 && !(fabs(value) + BALL_MARGIN * balls[i].radius <
                                                         float_format_of(type)->largest));
        else
            tracker->forked |= balls[i].radius > 0;
        if (isfinite(value)) keep(tracker, value, !type, tracker->item, &balls[i]);
    }
}

/* Gives each channel of the texel the ball of the colours that may be written. */
static void keep_texel(struct tracker *tracker, const struct watched_call *write, const struct ball balls[]) {
    struct image_format format = write->call.image->format;
    union colour colours[3];
    unsigned char ends[2][TEXEL_MAX_BYTES];
    for (unsigned i = 0; i < 4; i++) {
        for (unsigned j = 0; j < COUNT_OF(colours); j++) colours[j].u[i] = (uint32_t)write->results[i];
        if (balls[i].radius == 0) continue;
        colours[1].f[i] = (float)round_to_type(MATH_F32, colours[0].f[i] - balls[i].radius, ROUND_DOWN);
        colours[2].f[i] = (float)round_to_type(MATH_F32, colours[0].f[i] + balls[i].radius, ROUND_UP);
    }
    format_encode(format, &colours[0], tracker->texel);
    for (unsigned j = 0; j < COUNT_OF(ends); j++) format_encode(format, &colours[j + 1], ends[j]);
    enum math_type type = format.type == CHANNEL_FLOAT  ? MATH_F32
                          : format.type == CHANNEL_HALF ? MATH_F16
                                                        : MATH_I32;
    for (unsigned i = 0; i < 4; i++) {
        if (balls[i].radius == 0 || !format_stores(format, i)) continue;
        unsigned channel = (unsigned)format_channel_of(format, i);
        double value = math_value(type, format_channel_bits(format, tracker->texel, channel));
        struct ball ball = balls[i];
        ball.radius = fmax(value - math_value(type, format_channel_bits(format, ends[0], channel)),
                           math_value(type, format_channel_bits(format, ends[1], channel)) - value);
        tracker->forked |= type != MATH_F32 && (ball.open || (format_is_packed(format) && ball.radius > 0));
        if (!format_is_packed(format)) keep(tracker, value, type == MATH_I32, tracker->item, &ball);
    }
}

static void track_numbers(struct tracker *tracker, const struct watched_call *seen,
                          const struct tolerance *tolerance) {
    double values[CALL_VALUES];
    struct ball arguments[CALL_VALUES], results[CALL_VALUES];
    const struct call_rules *rules = &seen->site->rules;
    unsigned count = signature_arguments(seen->call.signature);
    look_up_arguments(tracker, seen, values, arguments);
    memset(results, 0, signature_results(seen->call.signature) * sizeof *results);
    struct propagation propagation = {seen,      tracker->watch->sites, tolerance, values,
                                      arguments, .results = results};
    propagate(&propagation);
    tracker->forked |= propagation.forks;
    for (unsigned i = 0; rules->class == CLASS_USE && rules->use == USE_MOVE && i < count; i++)
        keep(tracker, values[i], false, SHARED, &arguments[i]);
    if (rules->class == CLASS_WRITE)
        keep_texel(tracker, seen, results);
    else
        keep_results(tracker, seen, results);
    for (unsigned i = 0; tracker->forked && i < count; i++)
        if (arguments[i].radius > 0) tracker->fork_cause = arguments[i].cause;
}

/* Others in the group may read it after a barrier. A copy of unknown type is taken for floats. */
static void share_store(struct tracker *tracker, const struct watched_call *store) {
    enum scalar scalar = store->call.signature->result.scalar;
    if (scalar == SCALAR_ADDRESS) scalar = SCALAR_FLOAT;
    enum math_type type = scalar_floating_type(scalar);
    for (uint64_t at = 0; type && at + scalar_size(scalar) <= store->extent.size; at += scalar_size(scalar)) {
        double value = math_value(type, scalar_load(scalar, tracker->stored + at));
        struct ball ball = find(tracker, value, false);
        keep(tracker, value, false, SHARED, &ball);
    }
}

static struct fold *fold_of(struct tracker *tracker, const struct call_site *site) {
    const struct replay *replay = tracker->watch->replay;
    const struct recorded_geometry *geometry = &replay->geometry;
    if (!tracker->folds) tracker->folds = calloc(replay_group_items(replay) + 1, sizeof *tracker->folds);
    if (!tracker->folds || !site->rules.is_of_sub_group) return tracker->folds;
    uint64_t item = tracker->item, place = 0, stride = 1;
    for (int axis = 0; axis < 3; item /= geometry->global[axis], stride *= geometry->local[axis++])
        place += item % geometry->global[axis] % geometry->local[axis] * stride;
    uint32_t width = replay_sub_group_size(replay);
    return &tracker->folds[1 + place / (width ? width : MOST_SUB_GROUP_SIZE)];
}

/* Integers need no care: a work-item that has forked takes its whole group with it. */
static void track_collective(struct tracker *tracker, const struct watched_call *seen) {
    const struct call_rules *rules = &seen->site->rules;
    double values[CALL_VALUES];
    struct ball balls[CALL_VALUES];
    tracker->has_waited = true;
    if (!rules->type) return;
    look_up_arguments(tracker, seen, values, balls);
    for (unsigned i = 0; i < signature_arguments(seen->call.signature); i++) {
        struct fold *fold = rules->context == CONTEXT_EXCHANGE ? NULL : fold_of(tracker, seen->site);
        if (!fold) {
            keep(tracker, values[i], false, SHARED, &balls[i]);
            tracker->forked |= rules->context != CONTEXT_EXCHANGE;
        } else if (rules->context != CONTEXT_RESULT) {
            fold_give(fold, rules->context == CONTEXT_SUM, values[i], &balls[i]);
        } else {
            struct ball ball = fold_take(fold, seen->site);
            tracker->forked |= !isfinite(ball.radius);
            if (isfinite(values[i] + ball.radius)) keep(tracker, values[i], false, tracker->item, &ball);
        }
    }
}

static void track_context(struct tracker *tracker, const struct watched_call *seen) {
    const struct replay *replay = tracker->watch->replay;
    const struct call_site *site = seen->site;
    switch (site->rules.context) {
    case CONTEXT_BARRIER: tracker->has_waited = true, tracker->barriers++; break;
    case CONTEXT_EXCHANGE:
    case CONTEXT_SUM:
    case CONTEXT_EXTREME:
    case CONTEXT_RESULT: track_collective(tracker, seen); __attribute__((fallthrough));
    case CONTEXT_GROUP:
        tracker->forked |=
            site->rules.is_of_sub_group ? !replay_knows_sub_groups(replay) : replay_chooses_groups(replay);
        break;
    case CONTEXT_COPY: tracker->forked = tracker->balls.young.count > 0; break;
    case CONTEXT_FIXED: break;
    default: tracker->forked = true;
    }
}

/* A work-item that has met no barrier runs to its end before the next begins. */
static void follow_item(struct tracker *tracker, const struct watched_call *seen) {
    if (seen->group != tracker->group) tracker->has_waited = false, tracker->barriers = 0;
    if (!tracker->has_waited) {
        ball_table_clear(&tracker->balls);
        tracker->fork_cause = NULL;
    }
    tracker->item = seen->item;
    tracker->group = seen->group;
}

void tracker_see(struct tracker *tracker, const struct watched_call *seen,
                 const struct tolerance *tolerance) {
    const struct call_rules *rules = &seen->site->rules;
    if (seen->item != tracker->item) follow_item(tracker, seen);
    tracker->forked = false;
    if (seen->extent.size)
        tracker->stored = rules->class == CLASS_WRITE
                              ? tracker->texel
                              : tracker->watch->outputs.bytes[seen->memory] + seen->extent.offset;
    if (rules->class == CLASS_CONTEXT)
        track_context(tracker, seen);
    else if (rules->class == CLASS_STORE && tracker->watch->sites->has_barriers)
        share_store(tracker, seen);
    else if (rules->class != CLASS_STORE && (rules->type || seen->call.image))
        track_numbers(tracker, seen, tolerance);
}

void tracker_free(struct tracker *tracker) {
    ball_table_free(&tracker->balls);
    free(tracker->folds);
}
