/* The collective functions of a work-group. Each work-item leaves its value and meets the others as at a
 * barrier that orders no memory. The first to go on computes every result. */
#include "engine/exec/worker.h"
#include "engine/services/collective/fold.h"
#include "report/rules/kernel.h"

/* A work-item may leave its next value before another has taken its last result, so the two lie apart. */
struct group_fold {
    uint64_t left_at, computed_at; /* counts of the schedule's meetings */
    uint32_t arrived;
    uint32_t fold, site;
    uint64_t operand; /* of the first to arrive */
    struct datum *results, values[];
};

extern const struct service_set services_group_folds;

static void leave_values(struct worker *worker, const struct service_call *call, struct group_fold *state) {
    const unsigned first = (unsigned)__builtin_ctz(call->active);
    if (call->undefined & 1U << GROUP_OPERAND)
        worker_use_undefined(worker, call->site, call->origin, "the source of a broadcast");
    if (state->left_at != worker->schedule.meetings) {
        state->left_at = worker->schedule.meetings;
        state->arrived = 0;
        state->fold = call->argument[GROUP_FOLD].u32[first];
        state->operand = call->argument[GROUP_OPERAND].u64[first];
        state->site = call->site;
    }
    EACH_LANE (lane, call->active) {
        uint64_t operand = call->argument[GROUP_OPERAND].u64[lane];
        if (operand != state->operand && call->site == state->site && !call->undefined)
            finding_message(worker_fault(worker, call->site, &rule_collective_operand),
                            "the work-items of a group name different sources for this broadcast");
        state->values[worker_item(worker) + lane] =
            (struct datum){call->argument[GROUP_VALUE].u64[lane], call->undefined ? call->origin : 0,
                           call->argument[SLOT_KNOWN_BITS].u64[lane]};
        state->arrived++;
    }
}

/* A group that has come apart is reported as that, and its results are not blamed too. */
static void compute(struct worker *worker, struct group_fold *state) {
    size_t count = worker_item_count(worker);
    struct datum common = {0};
    bool is_whole = state->arrived == count && !worker->reporter.diverged;
    state->computed_at = worker->schedule.meetings;
    if (is_whole && FOLD_RANGE(state->fold) != FOLD_BROADCAST) {
        fold_values(state->fold, state->values, count, state->results);
        return;
    }
    if (is_whole && state->operand < count)
        common = state->values[state->operand];
    else if (is_whole)
        finding_message(worker_fault(worker, state->site, &rule_collective_operand),
                        "the source of this broadcast lies outside the group of %zu work-items", count);
    for (size_t i = 0; i < count; i++) state->results[i] = common;
}

static void fold_group(struct worker *worker, struct service_call *call) {
    struct group_fold **slot = (struct group_fold **)worker_state(worker, &services_group_folds);
    if (!*slot) *slot = calloc(1, sizeof **slot + 2 * worker->run->item_count * sizeof(struct datum));
    if (!*slot) worker_give_up(worker, OUTCOME_NO_MEMORY);
    struct group_fold *state = *slot;
    state->results = state->values + worker->run->item_count;
    const uint32_t active = call->active;
    leave_values(worker, call, state);
    schedule_meet(worker, (struct barrier_arrival){.site = call->site, .is_collective = true}, 0);
    if (state->computed_at != worker->schedule.meetings) compute(worker, state);
    const struct datum *results = state->results + worker_item(worker);
    EACH_LANE (lane, active) call->result[0].u64[lane] = results[lane].bits;
    call->result_undefined = results->origin != 0;
    call->result_origin = results->origin;
    call->result[RESULT_KNOWN_BITS].u64[0] = results->known_bits;
}

static const struct service services[] = {{"__assay_sync_group_fold", fold_group}};
const struct service_set services_group_folds = {services, COUNT_OF(services), service_free_states};
