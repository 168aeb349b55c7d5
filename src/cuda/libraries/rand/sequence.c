#include "cuda/libraries/rand/sequence.h"

enum { PHILOX_TURN = 4 };

static bool is_philox(const struct sequence *sequence) {
    return sequence->type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
}

static bool is_mrg(const struct sequence *sequence) {
    return sequence->type == CURAND_RNG_PSEUDO_MRG32K3A;
}

static size_t lane_count(const struct sequence *sequence) {
    if (is_philox(sequence)) return 65536;
    return is_mrg(sequence) && sequence->ordering != CURAND_ORDERING_PSEUDO_LEGACY ? 81920 : 4096;
}

static void skip(const struct sequence *sequence, union engine *engine, unsigned long long lanes,
                 unsigned long long turns) {
    if (is_philox(sequence))
        __assay_philox_skip(&engine->philox, lanes, PHILOX_TURN * turns);
    else if (is_mrg(sequence))
        __assay_mrg_skip(&engine->mrg, lanes, turns);
    else
        __assay_xorwow_skip(&engine->xorwow, lanes, turns);
}

void sequence_restart(struct sequence *sequence) {
    sequence->position = 0;
    ARRAY_FREE(sequence->lanes);
}

/* Null without memory. */
static union engine *lane_at(struct sequence *sequence, size_t index) {
    union engine *next = &sequence->next_lane;
    unsigned long long turns = sequence->offset / (is_philox(sequence) ? PHILOX_TURN : 1);
    if (!sequence->lanes.count) {
        if (is_philox(sequence))
            __assay_philox_seed(&next->philox, sequence->seed);
        else if (is_mrg(sequence))
            __assay_mrg_seed(&next->mrg, sequence->seed);
        else
            __assay_xorwow_seed(&next->xorwow, sequence->seed);
        skip(sequence, next, 0, turns / lane_count(sequence));
    }
    while (sequence->lanes.count <= index) {
        union engine lane = *next;
        if (sequence->lanes.count < turns % lane_count(sequence)) skip(sequence, &lane, 0, 1);
        if (!ARRAY_PUSH(sequence->lanes, lane)) return NULL;
        skip(sequence, next, 1, 0);
    }
    return &sequence->lanes.items[index];
}

static unsigned word(const struct sequence *sequence, union engine *engine) {
    if (is_mrg(sequence)) return __assay_mrg_word(__assay_mrg_next(&engine->mrg));
    return is_philox(sequence) ? __assay_philox_next(&engine->philox) : __assay_xorwow_next(&engine->xorwow);
}

static double uniform(const struct sequence *sequence, union engine *engine, bool is_double) {
    if (is_mrg(sequence)) {
        double value = __assay_mrg_uniform(__assay_mrg_next(&engine->mrg));
        return is_double ? value : (float)value;
    }
    unsigned low = word(sequence, engine);
    return is_double ? __assay_uniform_double(low, word(sequence, engine)) : __assay_uniform(low);
}

/* Gives how many values it drew. */
static size_t draw(const struct sequence *sequence, union engine *engine,
                   const struct distribution *distribution, double *values) {
    if (distribution->kind == DRAW_WORDS) return values[0] = word(sequence, engine), 1;
    double first = uniform(sequence, engine, distribution->is_double);
    if (distribution->kind == DRAW_UNIFORM) return values[0] = first, 1;
    double second = uniform(sequence, engine, distribution->is_double);
    if (distribution->kind == DRAW_POISSON)
        return (values[0] = __assay_poisson_try(distribution->mean, first, second)) >= 0;
    double2 pair = __assay_normal_pair(first, second);
    values[0] = distribution->mean + distribution->deviation * pair.x;
    values[1] = distribution->mean + distribution->deviation * pair.y;
    if (distribution->kind == DRAW_LOG_NORMAL) values[0] = exp(values[0]), values[1] = exp(values[1]);
    return 2;
}

size_t sequence_length(const struct sequence *sequence, struct distribution distribution, size_t count) {
    return distribution.kind >= DRAW_NORMAL && !is_philox(sequence) ? count / 2 : count;
}

bool sequence_draw(struct sequence *sequence, struct distribution distribution, void *values, size_t count) {
    size_t width = is_philox(sequence) ? PHILOX_TURN : 1;
    for (size_t done = 0; done < count;) {
        unsigned long long at = sequence->offset + sequence->position;
        union engine *lane = lane_at(sequence, at / width % lane_count(sequence));
        if (!lane) return false;
        union engine engine = *lane;
        double turn[PHILOX_TURN];
        size_t drawn = 0, used = at % width;
        while (drawn < width) drawn += draw(sequence, &engine, &distribution, turn + drawn);
        for (; used < drawn && done < count; used++, done++) {
            if (distribution.kind <= DRAW_POISSON)
                ((unsigned *)values)[done] = (unsigned)turn[used];
            else if (distribution.is_double)
                ((double *)values)[done] = turn[used];
            else
                ((float *)values)[done] = (float)turn[used];
        }
        /* A turn that is left unfinished is drawn again. */
        if (used >= width) *lane = engine;
        sequence->position += width == 1 ? 1 : used - at % width;
    }
    return true;
}
