#include "engine/scout.h"

#include "base/threads.h"
#include "engine/exec/worker.h"
#include "engine/memory/bits.h"

enum { FEW_GROUPS = 8 };
#define WORTH_COMPILING_SECONDS 0.1

/* Races are left out: a known one would be let through, and then never reported. */
static bool fast_code_can_count(const struct fault *fault) {
    enum kind kind = fault->rule->kind;
    return !fault->held && !fault->sent && fault->site &&
           (kind == KIND_BOUNDS || kind == KIND_ARITHMETIC || kind == KIND_IMAGE);
}

/* The end of the attempt remembers what the launch's own log holds. */
static void take_findings(struct run *run, void *context) {
    (void)context;
    struct fault_log *own = &run->attempt.workers.items[0]->own_faults;
    for (struct fault *fault = own->faults.items; fault < own->faults.items + own->faults.count; fault++)
        if (fast_code_can_count(fault) && ARRAY_PUSH(run->faults.faults, *fault)) fault->finding = NULL;
    run->attempt.outcome = OUTCOME_SUSPECT;
}

/* Groups that can see each other must all run, up to that one. Gives how many ran. */
static size_t run_ahead(struct run *run, struct attempt_plan plan, size_t group) {
    const struct launch *whole = run->launch;
    const size_t group_count = run->group_count, count = run->tables->header->sees_others ? group + 1 : 1;
    struct launch part = *whole;
    if (count == 1) part.chosen_groups = &group;
    run->launch = &part;
    run->group_count = part.chosen_group_count = count;
    plan.threads = 1;
    plan.inspect = take_findings;
    attempt_run(run, plan);
    run->launch = whole;
    run->group_count = group_count;
    return count;
}

static size_t first_hard(const struct run *run) {
    return bits_run(run->trouble.hard_groups, 0, run->group_count, false);
}

/* How many groups exact code would have to run. Where they see each other, one fault sends them all there. */
static size_t groups_at_stake(const struct run *run) {
    const struct native_header *header = run->tables->header;
    if (!run->trouble.hard_count || header->polls || header->syncs_grid) return 0;
    if (!header->sees_others) return run->trouble.hard_count;
    return run->group_count / (first_hard(run) + 1) >= FEW_GROUPS ? run->group_count : 0;
}

/* Gives fast code that counts what the first hard group has taught, if that is worth having. */
static const struct code *learn_from_first(struct run *run, struct attempt_plan plan) {
    const size_t known = run->faults.known.count;
    const bool carried = run->lessons.carries_unset_bytes;
    plan.code = exact_code(run);
    if (!plan.code) return NULL;
    const double start = clock_seconds(), at_stake = (double)groups_at_stake(run);
    const double share = (double)run_ahead(run, plan, first_hard(run)) / at_stake;
    const bool is_worth_compiling =
        (clock_seconds() - start) / share > WORTH_COMPILING_SECONDS || tier_is_forced("fast");
    ARRAY_FREE(run->faults.known);
    faults_open(&run->faults, run->state);
    bool has_learnt = run->faults.known.count > known || run->lessons.carries_unset_bytes != carried;
    return has_learnt ? fast_code(run, !is_worth_compiling) : NULL;
}

const struct code *scout_hard_groups(struct run *run, struct attempt_plan plan) {
    struct attempt *attempt = &run->attempt;
    if (attempt->outcome != OUTCOME_SUSPECT || !attempt->confines || run->is_regrouped ||
        run->launch->report || (attempt->residency && !run->tables->header->sees_others) ||
        groups_at_stake(run) < FEW_GROUPS)
        return NULL;
    const struct code *last = attempt->code;
    const bool has_learnt = attempt->has_learnt;
    /* If the attempt began in exact code, a still earlier group may have the fault. */
    const struct code *fast = attempt->plan.code->tier == TIER_FAST ? learn_from_first(run, plan) : last;
    attempt->code = last;
    attempt->has_learnt = has_learnt;
    if (!fast || fast->tier != TIER_FAST) return NULL;
    bits_set(run->trouble.hard_groups, 0, run->group_count, false);
    run->trouble.hard_count = run->trouble_rounds = 0;
    return fast;
}
