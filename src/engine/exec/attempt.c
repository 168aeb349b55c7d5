/* One attempt at a launch, from taking its workers to keeping or undoing what they did. */
#include "base/threads.h"
#include "engine/exec/trouble.h"
#include "engine/exec/watchdog.h"
#include "engine/exec/worker.h"
#include "engine/memory/tables.h"
#include "engine/race/touched.h"

#include <stdio.h>

enum { STEPS_PER_THREAD = 8 };

struct worker *attempt_add_worker(struct run *run) {
    struct attempt *attempt = &run->attempt;
    struct worker *worker = worker_take();
    bool is_ready = worker && worker_prepare(worker, run);
    pthread_mutex_lock(&attempt->lock);
    bool is_listed = worker && ARRAY_PUSH(attempt->workers, worker);
    if (is_listed)
        atomic_store_explicit(&worker->context.stop, attempt->outcome != OUTCOME_NONE, memory_order_relaxed);
    pthread_mutex_unlock(&attempt->lock);
    if (is_ready && is_listed) return worker;
    attempt_end_early(run, OUTCOME_NO_MEMORY);
    return NULL;
}

void attempt_end_early(struct run *run, enum outcome outcome) {
    struct attempt *attempt = &run->attempt;
    enum outcome none = OUTCOME_NONE;
    atomic_compare_exchange_strong(&attempt->outcome, &none, outcome);
    pthread_mutex_lock(&attempt->lock);
    for (size_t i = 0; i < attempt->workers.count; i++)
        atomic_store_explicit(&attempt->workers.items[i]->context.stop, 1, memory_order_relaxed);
    pthread_mutex_unlock(&attempt->lock);
    if (attempt->residency) residency_interrupt(attempt->residency);
}

/* ---- Before ---- */

/* Threads that all touch every page would each need cells for the whole. Past a few times the memory that is
 * written, fewer threads do it. */
static size_t budget_for_each(const struct run *run, unsigned threads) {
    enum { LEAST_BUDGET = 32 << 20 };
    if (threads <= 3) return SIZE_MAX;
    size_t bytes = 0;
    for (size_t i = 0; i < run->memory.buffer_count; i++) {
        const struct tracked_buffer *buffer = &run->memory.buffers[i];
        if (buffer->has_cells)
            bytes += buffer->storage->size +
                     3 * sizeof(uint32_t) * (buffer->storage->size >> buffer->usage.granule_shift);
    }
    return LEAST_BUDGET + bytes / threads;
}

/* Indirect bindings are too many to look through at each launch. */
static uint64_t defined_size_of(const struct run *run, const struct object *object) {
    if (!object->buffer) return object->space == SPACE_CONSTANT ? object->size : 0;
    struct storage *storage = object->buffer->storage;
    if (!storage->undefined_count || !run_checks(run, KIND_UNINITIALISED)) return object->size;
    return object->info || storage->unset == UNSET_BY_PATTERN
               ? storage_defined_run(storage, object->offset, object->size)
               : 0;
}

static bool buffer_begin_attempt(const struct run *run, struct tracked_buffer *buffer) {
    buffer->page_shift =
        run->lessons.sparse_objects & buffer->names ? SMALL_PAGE_CELL_SHIFT : PAGE_CELL_SHIFT;
    buffer->page_count = pages_for(buffer, buffer->page_shift);
    if (!buffer->has_cells || run_mode(run) != MODE_SCREEN) return true;
    buffer->owners = (_Atomic(uint32_t **) *)table_take(buffer->page_count);
    return buffer->owners;
}

static bool lets_clusters_meet(const struct run *run, enum mode mode) {
    return mode == MODE_REPORT && cluster_group_count(run->launch) > 1;
}

static bool may_pause(const struct run *run, enum mode mode) {
    return run->tables->header->polls || run->tables->header->syncs_grid || lets_clusters_meet(run, mode);
}

static bool prepare(struct run *run, struct attempt_plan plan) {
    const struct native_header *header = run->tables->header;
    struct attempt *attempt = &run->attempt;
    *attempt = (struct attempt){
        .plan = plan,
        .code = plan.code,
        .step = run->group_count / (plan.threads * STEPS_PER_THREAD) + 1,
        .scratch_budget = budget_for_each(run, plan.threads),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .order = {.item_count = (uint32_t)run->item_count,
                  .sub_group_size = plan.sub_group_size ? plan.sub_group_size : run->launch->sub_group_size,
                  .scopes = header->scopes,
                  .shares_local_memory = lets_clusters_meet(run, plan.mode)}};
    /* One with a width of its own, and nothing to inspect, asks whether that width has any fault. */
    bool passes_faults = plan.is_experiment && (plan.inspect || !plan.sub_group_size);
    run->faults.duty = passes_faults ? DUTY_NONE : plan.mode == MODE_REPORT ? DUTY_WORD : DUTY_COUNT;
    attempt->start = clock_seconds();
    attempt->confines = run->may_confine && plan.mode == MODE_SCREEN && !plan.is_experiment;
    /* A scout is inspected, and runs alone. */
    attempt->words = attempt->confines && (!header->sees_others || plan.inspect) && !run->is_regrouped;
    attempt->hard_code = run->trouble.hard_count ? exact_code(run) : NULL;
    for (size_t i = 0; i < run->memory.buffer_count; i++)
        if (!buffer_begin_attempt(run, &run->memory.buffers[i])) return false;
    bool shares_histories = races_prepare_attempt(run) && plan.threads > 1;
    /* Screening that would give up at a race needs no lock step, since only a race can show the lack of it.
     */
    attempt->keeps_step = (header->lock_step || run->lessons.counts_on_lock_step) &&
                          (plan.mode == MODE_REPORT || !attempt->finds_races || plan.is_experiment ||
                           (attempt->words && attempt->follows_order));
    attempt->steps_in_local_memory = attempt->keeps_step && run->lessons.counts_on_lock_step;
    for (size_t i = 0; i < run->memory.count; i++)
        run->memory.objects[i].defined_size = defined_size_of(run, &run->memory.objects[i]);
    if (shares_histories || may_pause(run, plan.mode)) {
        attempt->residency = residency_create(run);
        if (!attempt->residency) return false;
    }
    for (unsigned i = 0; i < plan.threads; i++)
        if (!attempt_add_worker(run)) return false;
    return true;
}

/* ---- After ---- */

/* The time limit passed while no work-item was running a loop. */
static void report_late(struct run *run) {
    const struct worker *waiting = NULL;
    for (size_t i = 0; i < run->attempt.workers.count && !waiting; i++)
        if (run->attempt.workers.items[i]->seat.pause_site) waiting = run->attempt.workers.items[i];
    run->attempt.outcome = OUTCOME_STOPPED;
    fault_late(&run->faults, waiting ? &waiting->reporter : NULL,
               waiting ? waiting->seat.pause_site : SITE_GIVE_UP);
}

static void compare_screens(struct run *run, struct screen *const *screens) {
    struct attempt *attempt = &run->attempt;
    attempt->suspect =
        attempt->finds_races ? screens_merge(screens, attempt->workers.count, attempt->plan.threads) : NULL;
    if (attempt->suspect) attempt->outcome = OUTCOME_CONFLICT;
    for (size_t i = 0; i < attempt->workers.count && attempt->outcome == OUTCOME_NONE; i++) {
        if (races_tickets_hold(attempt->workers.items[i])) continue;
        run->lessons.tickets_need_turns = attempt->has_learnt = true;
        attempt->outcome = OUTCOME_CONFLICT;
    }
}

static void learn_from_conflict(struct run *run) {
    struct attempt *attempt = &run->attempt;
    for (size_t i = 0; i < attempt->workers.count; i++) {
        const struct object *suspect = attempt->workers.items[i]->screen.suspect;
        if (suspect) attempt->has_learnt |= races_learn_from(run, suspect);
        if (attempt->workers.items[i]->races.needs_lock_step)
            run->lessons.counts_on_lock_step = attempt->has_learnt = true;
    }
    for (size_t i = 0; attempt->suspect && i < run->memory.count; i++)
        if (run->memory.objects[i].buffer == attempt->suspect)
            attempt->has_learnt |= races_learn_from(run, &run->memory.objects[i]);
}

static void learn_sparseness(struct run *run) {
    struct attempt *attempt = &run->attempt;
    const struct tracked_buffer *sparse =
        attempt->workers.count
            ? screen_sparse_buffer(&attempt->workers.items[attempt->workers.count - 1]->screen)
            : NULL;
    if (!sparse || (attempt->outcome != OUTCOME_NONE && attempt->outcome != OUTCOME_NO_MEMORY)) return;
    run->lessons.sparse_objects |= sparse->names;
    attempt->has_learnt |= attempt->outcome == OUTCOME_NO_MEMORY;
}

static void finish_services(struct run *run, void **states, bool keep) {
    for (size_t set = 0; set < run->linkage->service_set_count; set++) {
        bool any = false;
        for (size_t i = 0; i < run->attempt.workers.count; i++) {
            void **state = &run->attempt.workers.items[i]->service_states[set];
            any |= *state != NULL;
            states[i] = *state;
            *state = NULL;
        }
        if (any) run->linkage->service_sets[set]->finish(run, states, run->attempt.workers.count, keep);
    }
}

static void deliver_touched(const struct run *run, struct screen *const *screens) {
    const struct launch *launch = run->launch;
    size_t count = run_mode(run) == MODE_SCREEN ? run->attempt.workers.count : 0;
    if (!launch->touched || run->attempt.outcome != OUTCOME_NONE || !run_checks(run, KIND_RACE)) return;
    touched_deliver(&run->memory, screens, count, launch->touched, launch->touched_context);
}

/* So that known faults are sent in one order, whichever workers met them. */
static void pool_counts(const struct run *run) {
    const struct attempt *attempt = &run->attempt;
    for (size_t i = 1; i < attempt->workers.count; i++) {
        uint64_t *pool = attempt->workers.items[0]->reporter.known_counts,
                 *own = attempt->workers.items[i]->reporter.known_counts;
        for (size_t j = 0; pool && own && j < run->faults.known.count; j++) {
            pool[j] += own[j];
            own[j] = 0;
        }
    }
}

/* `each` has room for a pointer for each worker. */
static void conclude(struct run *run, void **each) {
    struct attempt *attempt = &run->attempt;
    struct screen **screens = (struct screen **)each;
    for (size_t i = 0; i < attempt->workers.count; i++) screens[i] = &attempt->workers.items[i]->screen;
    if (attempt->outcome == OUTCOME_NONE && attempt->plan.mode == MODE_SCREEN) compare_screens(run, screens);
    if (attempt->outcome == OUTCOME_CONFLICT) learn_from_conflict(run);
    learn_sparseness(run);
    run->lessons.carries_unset_bytes |= attempt->carried_unset_bytes;
    trouble_take_stock(run);
    if (attempt->outcome == OUTCOME_NONE && attempt->plan.inspect)
        attempt->plan.inspect(run, attempt->plan.context);
    bool keep = !attempt->plan.is_experiment &&
                (attempt->plan.mode != MODE_SCREEN || attempt->outcome == OUTCOME_NONE ||
                 attempt->outcome == OUTCOME_STOPPED);
    if (keep) deliver_touched(run, screens);
    for (size_t i = 0; keep && i < attempt->workers.count; i++)
        screen_keep(&attempt->workers.items[i]->screen);
    for (size_t i = 0; i < attempt->workers.count; i++)
        screen_finish(&attempt->workers.items[i]->screen, keep);
    for (size_t i = 0; attempt->words && i < attempt->workers.count; i++)
        faults_gather(&run->faults, &attempt->workers.items[i]->own_faults, keep);
    if (attempt->words) faults_sort(&run->faults);
    finish_services(run, each, keep);
    faults_finish(&run->faults, keep);

    for (size_t i = 0; i < run->memory.buffer_count; i++) {
        table_give_back((void *)run->memory.buffers[i].owners, run->memory.buffers[i].page_count);
        run->memory.buffers[i].owners = NULL;
        history_destroy(&run->memory.buffers[i].history);
    }
    sync_objects_clear(&attempt->order.objects);
    clusters_release(run);
    residency_destroy(attempt->residency);
    pool_counts(run);
    /* Backwards, so that each thread gets the same worker the next time. */
    for (size_t i = attempt->workers.count; i--;) worker_finish(attempt->workers.items[i], keep);
    ARRAY_FREE(attempt->workers);
}

/* ASSAY_TRACE=1 shows where a slow program's time goes. */
static void trace(const struct run *run, double start) {
    static const char *const modes[] = {"unchecked", "screening", "reporting"};
    static const char *const outcomes[] = {"done", "gave up",       "conflict", "stopped",
                                           "late", "out of memory", "promoted"};
    const struct attempt *attempt = &run->attempt;
    if (!code_is_traced()) return;
    fprintf(stderr, "assay: run %s: %.3f ms, %zu groups of %zu, %s code, %s%s, %u threads: %s\n",
            run->kernel->name, (clock_seconds() - start) * 1e3, run->group_count, run->item_count,
            attempt->code->tier == TIER_FAST ? "fast" : "exact", modes[attempt->plan.mode],
            attempt->plan.is_experiment ? " another order" : "", attempt->plan.threads,
            outcomes[attempt->outcome]);
}

enum outcome attempt_run(struct run *run, struct attempt_plan plan) {
    struct attempt *attempt = &run->attempt;
    double start = clock_seconds();
    void **each = (void **)malloc(
        (plan.threads +
         (may_pause(run, plan.mode)
              ? plan.threads * MOST_OVERCROWDING * run->launch->resident_groups + LIMIT_CLUSTER_GROUPS
              : 0)) *
        sizeof *each);
    if (!each) return OUTCOME_NO_MEMORY;
    if (prepare(run, plan)) {
        struct watchdog watchdog;
        watchdog_start(&watchdog, run);
        groups_run(run);
        watchdog_dismiss(&watchdog);
    } else {
        attempt->outcome = OUTCOME_NO_MEMORY;
    }
    if (attempt->outcome == OUTCOME_LATE) report_late(run);
    attempt->has_learnt |= attempt->outcome == OUTCOME_PROMOTED;
    conclude(run, each);
    free((void *)each);
    trace(run, start);
    return attempt->outcome;
}
