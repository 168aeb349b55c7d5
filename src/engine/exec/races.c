#include "engine/exec/trouble.h"
#include "engine/exec/worker.h"
#include "report/rules/kernel.h"

#include <string.h>

/* ---- Benign races ---- */

static enum benign_race benign_race_of(const struct run *run, const struct known_fault *known) {
    if (known->finding->rule == &rule_cas_seed_race) return BENIGN_SEED;
    /* Its cells would look like those of an atomic. */
    bool repeats = known->finding->rule == &rule_same_value_race && !run->tables->header->has_atomics;
    return repeats ? BENIGN_SAME_VALUE : BENIGN_NONE;
}

/* Triton lets every lane that holds a value store it there. Its users have no say in that memory. */
static bool is_tritons_own(const struct run *run, const struct object *object) {
    return run->properties & PROPERTY_OPTIMISED && object->info &&
           object->info->kind == OBJECT_KIND_DYNAMIC_LOCAL &&
           !strcmp(run->tables->strings + run->tables->sites[object->info->site].name, "global_smem");
}

void benign_races_recall(struct run *run) {
    for (size_t i = 0; i < run->memory.compiled_count && !run->tables->header->syncs_sub_groups; i++) {
        if (!is_tritons_own(run, &run->memory.objects[i])) continue;
        run->memory.objects[i].has_shared_stores = run->all_stores_may_repeat = true;
        run->benign_races |= BENIGN_SAME_VALUE;
    }
    for (size_t i = 0; i < run->faults.known.count; i++) {
        const struct known_fault *known = &run->faults.known.items[i];
        run->benign_races |= benign_race_of(run, known);
        if (benign_race_of(run, known) != BENIGN_SAME_VALUE || known->object >= run->memory.compiled_count)
            continue;
        struct object *object = &run->memory.objects[known->object];
        *(object->buffer ? &object->buffer->has_shared_stores : &object->has_shared_stores) = true;
    }
    for (size_t i = 0; run->benign_races && i < run->memory.count; i++)
        if (run->memory.objects[i].buffer)
            run->memory.objects[i].has_shared_stores = run->memory.objects[i].buffer->has_shared_stores;
}

enum benign_race benign_race_at(const struct run *run, uint32_t site) {
    const known_faults *known = &run->faults.known;
    bool is_store =
        (run->tables->sites[site].flags & (SITE_WRITES | SITE_ATOMIC | SITE_SPANNED)) == SITE_WRITES;
    unsigned found = run->all_stores_may_repeat && is_store ? BENIGN_SAME_VALUE : BENIGN_NONE;
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].site == site) found |= benign_race_of(run, &known->items[i]);
    return (enum benign_race)found;
}

/* ---- Which memory has histories ---- */

static bool is_shared_and_written(const struct object *object) {
    return object->space == SPACE_LOCAL || (object->buffer && object->buffer->usage.written);
}

bool races_prepare_attempt(struct run *run) {
    struct attempt *attempt = &run->attempt;
    const struct native_header *header = run->tables->header;
    const struct object_table *memory = &run->memory;
    const bool everywhere = attempt->plan.all_precise || attempt->plan.mode == MODE_REPORT;
    const uint64_t chosen =
        everywhere ? UINT64_MAX
                   : run->lessons.precise_objects | (attempt->words ? run->trouble.racy_objects : 0);
    bool any_global = false;
    attempt->finds_races =
        attempt->plan.mode != MODE_UNCHECKED && (run_checks(run, KIND_RACE) || attempt->plan.all_precise);
    attempt->follows_order =
        attempt->finds_races && (chosen || run->trouble.suspect_count || header->hands_over ||
                                 header->awaits || header->scopes & ((1U << SCOPE_GROUP) - 1));
    for (size_t i = 0; i < memory->buffer_count; i++) memory->buffers[i].precise = false;
    for (struct object *object = memory->objects; object < memory->objects + memory->count; object++) {
        const struct usage *usage = object->buffer ? &object->buffer->usage
                                    : object->info ? &object->info->usage
                                                   : NULL;
        object->precise =
            attempt->follows_order && usage && is_shared_and_written(object) &&
            (usage->observed || usage->narrowly_shared || chosen & object_bit(&run->memory, object));
        if (object->precise && object->buffer) object->buffer->precise = any_global = true;
    }
    for (struct object *object = memory->objects; any_global && object < memory->objects + memory->count;
         object++)
        if (object->buffer) object->precise = object->buffer->precise;
    return any_global;
}

bool races_learn_from(struct run *run, const struct object *suspect) {
    const struct native_header *header = run->tables->header;
    if (suspect->precise || (!header->synchronises && (suspect->buffer || !run->attempt.words))) return false;
    if (!header->synchronises) backoff_begin(&run->lessons.trouble);
    *(header->synchronises ? &run->lessons.precise_objects : &run->trouble.racy_objects) |=
        object_bit(&run->memory, suspect);
    return true;
}

/* ---- Tickets ----
 * A group that had to wait for its turn to draw its number would do nothing in parallel. So the counter gets
 * no history, provided that nothing else turns out to touch it. */

static size_t granule_of(const struct object *object, uint64_t offset) {
    return (object->offset + offset) >> object->granule_shift;
}

static bool is_ticket(struct worker *worker, const struct access *access) {
    struct race_state *state = &worker->races;
    const struct attempt_plan *plan = &worker->run->attempt.plan;
    if (!(worker->code->sites[access->site].flags & SITE_TICKET) || plan->threads == 1 ||
        worker->run->lessons.tickets_need_turns || !object_of(worker, access->object)->buffer)
        return false;
    for (const struct access *known = state->ticket_counters;
         known < state->ticket_counters + state->ticket_counter_count; known++)
        if (known->object == access->object && known->offset == access->offset && known->size == access->size)
            return true;
    if (state->ticket_counter_count == MOST_TICKET_COUNTERS) return false;
    state->ticket_counters[state->ticket_counter_count++] = *access;
    return true;
}

bool races_tickets_hold(const struct worker *worker) {
    for (unsigned i = 0; i < worker->races.ticket_counter_count; i++) {
        const struct access *counter = &worker->races.ticket_counters[i];
        const struct object *object = object_of(worker, counter->object);
        for (uint64_t at = counter->offset; at < counter->offset + counter->size; at++)
            for (unsigned class = 0; class < CLASS_COUNT; class ++)
                if (history_site(object->buffer->history, class, granule_of(object, at))) return false;
    }
    return true;
}

/* ---- Following accesses ---- */

static bool is_known(const struct run *run, const struct race *race) {
    const known_faults *known = &run->faults.known;
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].finding->rule == race_rule(&run->faults, race) &&
            (known->items[i].site == race->earlier.site || known->items[i].site == race->later.site))
            return true;
    return false;
}

/* A race in a warp gives other numbers in lock step than in turns. The attempt starts again in lock step, so
 * that the program goes on with the hardware's numbers. */
static bool teaches_lock_step(const struct worker *worker, const struct race *race) {
    const struct run *run = worker->run;
    const struct native_header *header = run->tables->header;
    return run->attempt.words && !run->attempt.steps_in_local_memory &&
           run->properties & PROPERTY_ATOMIC_VOLATILE && header->waits && !header->lock_step &&
           object_of(worker, race->object)->space == SPACE_LOCAL &&
           (race->earlier.type != race->later.type ||
            (race->earlier.site != race->later.site && !race->same_value)) &&
           race_reach(&run->faults, race) == SCOPE_SUB_GROUP;
}

static void deal_with(struct worker *worker, struct race *race) {
    struct run *run = worker->run;
    if (race->same_value && is_tritons_own(run, object_of(worker, race->object))) return;
    const struct rule *rule = race_rule(&run->faults, race);
    race->earlier.group = group_at(run, race->earlier.group);
    race->later.group = worker->group;
    if (run->attempt.plan.is_experiment) {
        if (run->attempt.plan.inspect || is_known(run, race)) return;
        run->attempt.raced = true;
        worker_give_up(worker, OUTCOME_CONFLICT);
    }
    if (run_mode(run) == MODE_SCREEN) {
        if (rule != &rule_data_race && rule != &rule_missing_acquire && is_known(run, race)) return;
        if (rule == &rule_data_race && !run->attempt.words) worker_give_up(worker, OUTCOME_CONFLICT);
        if (run->attempt.words && object_of(worker, race->object)->precise) worker_require_exact(worker);
        if (rule == &rule_data_race && teaches_lock_step(worker, race)) {
            worker->races.needs_lock_step = true;
            worker_give_up(worker, OUTCOME_CONFLICT);
        }
    }
    if (race->later.type == ACCESS_WRITE && race->earlier.type != ACCESS_WRITE)
        object_of(worker, race->object)->written_late = true;
    report_race(&worker->reporter, race);
}

static void judge(struct worker *worker, const struct access *access, const void *bytes, bool leaves_value) {
    const struct site *site = &worker->code->sites[access->site];
    struct worker *host = worker_host(worker);
    struct judged_access judged = {*access,
                                   object_of(worker, access->object),
                                   host->context.objects[access->object].data,
                                   bytes,
                                   &host->races.detector,
                                   leaves_value};
    /* Of a vector that is loaded whole, only the elements that reach a result can race. */
    if (site->idle_elements) judged.access.size = site->element_size;
    for (unsigned i = 0; judged.access.offset < access->offset + access->size;
         i++, judged.access.offset += judged.access.size) {
        struct race races[MOST_RACES];
        unsigned count =
            site->idle_elements >> i & 1 ? 0 : detector_judge(&worker->races.detector, &judged, races);
        for (unsigned j = 0; j < count; j++) deal_with(worker, &races[j]);
    }
    /* Lanes in lock step would be a third order, and the verdict would depend on the tier. */
    if (!worker->races.detector.order.hands_over_within) return;
    if (worker->run->skips_reversal) worker_give_up(worker, OUTCOME_CONFLICT);
    worker_require_exact(worker);
}

bool races_have_written(const struct worker *worker, const struct object *object, uint64_t offset) {
    if (screen_has_written(&worker->screen, object, offset)) return true;
    if (!object->precise)
        return worker->seat.has_turn &&
               history_site(object->buffer->history, CLASS_WRITE, granule_of(object, offset));
    return worker->seat.has_turn == (worker->run->attempt.residency != NULL) &&
           history_site(object->buffer->history, CLASS_WRITE, granule_of(object, offset));
}

static bool was_written(struct worker *worker, const struct object *object, const struct access *access) {
    if (run_mode(worker->run) != MODE_SCREEN) return false;
    bool written = object->buffer && access->type != ACCESS_WRITE;
    for (uint64_t at = 0; written && at < access->size; at += 1U << object->granule_shift)
        written = races_have_written(worker, object, access->offset + at);
    return screen_note(&worker->screen, object, access) || written;
}

bool races_follow(struct worker *worker, const struct access *access, const void *bytes) {
    const struct object *object = object_of(worker, access->object);
    unsigned flags = worker->code->sites[access->site].flags;
    if (is_ticket(worker, access)) return was_written(worker, object, access);
    if (object->buffer) residency_await_turn(worker);
    if (worker->transfers.started && !object->buffer && worker->code->tier == TIER_FAST)
        transfers_check(worker, access, bytes);
    bool written = was_written(worker, object, access);
    if (flags & SITE_COMPARES && worker->code->tier == TIER_FAST) {
        worker->races.exchanges[access->item % LANES] = *access;
        worker->races.exchanging_lanes |= 1U << access->item % LANES;
        return written;
    }
    bool fails = flags & SITE_COMPARES &&
                 memcmp(worker_host(worker)->context.objects[access->object].data + access->offset,
                        worker->context.value[2], access->size) != 0;
    judge(worker, access, bytes, fails || flags & SITE_KEEPS_VALUE);
    uint32_t other_name =
        object->buffer && object->buffer->breaks_restrict
            ? detector_other_name(&worker->races.detector, worker->run->memory.objects, access)
            : 0;
    if (other_name) report_restrict(&worker->reporter, access, other_name);
    return written;
}

bool races_follow_suspect(struct worker *worker, const struct access *access, const void *bytes) {
    const struct object *object = object_of(worker, access->object);
    struct race_state *state = &worker->races;
    /* Between two work-items of a group, the order would depend on the tier. */
    if (!access->site || (worker->seat.has_turn && state->suspect_group == worker->group &&
                          state->suspect_item != access->item))
        worker_require_exact(worker);
    state->suspect_group = worker->group;
    state->suspect_item = access->item;
    trouble_await_turn(worker);
    bool written = true;
    for (uint64_t at = 0; at < access->size; at += 1U << object->granule_shift)
        written &= races_have_written(worker, object, access->offset + at);
    judge(worker, access, bytes, worker->code->sites[access->site].flags & SITE_KEEPS_VALUE);
    return written;
}

void assay_exchanged(struct kernel_context *context, uint32_t succeeded) {
    struct worker *worker = worker_of(context);
    uint32_t lanes = worker->races.exchanging_lanes;
    worker->races.exchanging_lanes = 0;
    EACH_LANE (lane, lanes) {
        const struct access *access = &worker->races.exchanges[lane];
        judge(worker, access, NULL,
              !(succeeded >> lane & 1) || worker->code->sites[access->site].flags & SITE_KEEPS_VALUE);
    }
}
