#include "engine/exec/worker.h"
#include "report/rules/kernel.h"

#include <string.h>

/* The engine's own calls need the base. The odd size keeps the stacks' tops in different cache sets. */
enum { STACK_BASE = 256 * 1024 + 11 * 64, PAGE_BYTES = 4096 };

enum fiber_state { FIBER_READY, FIBER_MEETING, FIBER_BLOCKED, FIBER_STEPPING, FIBER_EXITED };

static uint32_t item_of(const struct worker *worker, uint32_t fiber) {
    return worker->schedule.first_item + fiber * worker->schedule.item_step;
}

static void switch_to(struct worker *worker, struct fiber *from, uint32_t next) {
    struct schedule *schedule = &worker->schedule;
    schedule->current = next;
    worker->context.item = item_of(worker, next);
    if (from != &schedule->fibers[next]) fiber_switch(from, &schedule->fibers[next]);
}

static void complain(struct worker *worker) {
    const struct schedule *schedule = &worker->schedule;
    struct disagreement group = {&schedule->first, schedule->disagree ? &schedule->other : NULL,
                                 schedule->arrived, 0};
    worker_require_exact(worker);
    while (!worker_item_has_exited(worker, group.absent_item)) group.absent_item++;
    report_disagreement(&worker->reporter, &group);
    worker->reporter.diverged = true;
}

static void meet_other_groups(struct worker *worker, uint32_t site) {
    const struct run *run = worker->run;
    if (run->launch->cooperative && residency_meet(worker, site)) return;
    worker_require_final_run(worker);
    struct finding *finding = worker_fault(worker, site, &rule_grid_barrier);
    if (run->launch->cooperative)
        finding_message(finding, "some %ss end without reaching this barrier of the whole grid",
                        run->faults.words->group);
    else
        finding_message(finding, "a barrier of the whole grid, in a launch that is not cooperative");
    worker_stop(worker);
}

/* Fast code gives up on reading what is undefined, so whatever the group has touched is defined. */
static void note_defined_local_memory(struct worker *worker) {
    const struct object_table *memory = &worker->run->memory;
    for (size_t i = 0; memory->local_bytes && i < memory->compiled_count; i++) {
        const struct object *object = &memory->objects[i];
        uint64_t *size = &worker->context.objects[i].defined_size;
        if (object->space != SPACE_LOCAL || *size == object->size) continue;
        /* Its atomics may order other accesses, so the engine must see each. */
        if (object->precise && worker->code->header->has_atomics) continue;
        *size = run_checks(worker->run, KIND_UNINITIALISED)
                    ? screen_touched_start(&worker->screen, object, *size)
                    : object->size;
    }
}

static void end_meeting(struct worker *worker) {
    struct schedule *schedule = &worker->schedule;
    struct run *run = worker->run;
    struct group_order *order = &worker->races.detector.order;
    uint32_t flags = fenced_spaces(schedule->first.flags);
    schedule->meetings++;
    schedule->image_epoch += (schedule->first.flags & FENCES_IMAGES) != 0;
    if (schedule->disagree || (schedule->exited && !(run->properties & PROPERTY_EARLY_EXIT))) {
        complain(worker);
        flags = 3; /* races across it would only be this fault over again */
    }
    if (schedule->first.is_wait)
        copies_complete(worker, schedule->first.event);
    else if (worker->copies.list.count)
        copies_cross_barrier(worker);
    for (unsigned space = 0; space < EPOCH_COUNT && run_mode(run) == MODE_SCREEN; space++)
        if (flags >> space & 1) screen_next_interval(&worker->screen, space);
    if (flags >> EPOCH_LOCAL & 1 && worker->code->tier == TIER_FAST) note_defined_local_memory(worker);
    if (run->attempt.follows_order && (flags || !(schedule->first.is_wait || schedule->first.is_collective)))
        order_barrier(order, flags, schedule->first.site);
    order->meeting_site = schedule->first.site;
    if (schedule->first.is_for_grid) meet_other_groups(worker, schedule->first.site);
    faults_flush(&run->faults);

    if (!schedule->exited) memset(schedule->states, FIBER_READY, schedule->fiber_count);
    for (uint32_t i = 0; schedule->exited && i < schedule->fiber_count; i++)
        if (schedule->states[i] == FIBER_MEETING) schedule->states[i] = FIBER_READY;
    schedule->counted_votes = schedule->votes;
    schedule->arrived = schedule->votes = 0;
    schedule->disagree = false;
}

static uint32_t first_in_state(const struct schedule *schedule, uint32_t from, enum fiber_state state) {
    if (from < schedule->fiber_count && schedule->states[from] == state) return from;
    const uint8_t *found = memchr(schedule->states + from, state, schedule->fiber_count - from);
    return found ? (uint32_t)(found - schedule->states) : schedule->fiber_count;
}

/* Of the first sub-group that has any waiting, those at the earliest site go on. */
static void take_step(struct worker *worker) {
    struct schedule *schedule = &worker->schedule;
    uint32_t first = first_in_state(schedule, 0, FIBER_STEPPING), end = first,
             width = worker_sub_group_size(worker);
    uint32_t site = UINT32_MAX;
    for (; end < schedule->fiber_count && item_of(worker, end) / width == item_of(worker, first) / width;
         end++)
        if (schedule->states[end] == FIBER_STEPPING && schedule->step_sites[end] < site)
            site = schedule->step_sites[end];
    for (uint32_t i = first; i < end; i++) {
        if (schedule->states[i] != FIBER_STEPPING || schedule->step_sites[i] != site) continue;
        schedule->states[i] = FIBER_READY;
        schedule->stepping--;
    }
}

/* Gives the fiber count when the group has ended. */
static uint32_t choose_next(struct worker *worker) {
    struct schedule *schedule = &worker->schedule;
    uint32_t others = schedule->fiber_count - schedule->arrived - schedule->exited - schedule->blocked;
    if (others && others == schedule->stepping) take_step(worker);
    if (others) return first_in_state(schedule, 0, FIBER_READY);
    if (schedule->blocked) {
        uint32_t fiber = first_in_state(schedule, 0, FIBER_BLOCKED);
        schedule->states[fiber] = FIBER_READY;
        schedule->blocked--;
        return fiber;
    }
    if (!schedule->arrived) return schedule->fiber_count;
    end_meeting(worker);
    return first_in_state(schedule, 0, FIBER_READY);
}

/* A sub-group keeps its turn for as long as any of it can run. */
static uint32_t choose_by_sub_groups(struct worker *worker) {
    const struct schedule *schedule = &worker->schedule;
    uint32_t fibers = (worker_sub_group_size(worker) - 1) / worker_lanes(worker) + 1,
             first = schedule->current / fibers * fibers;
    for (uint32_t step = 1; step < fibers; step++) {
        uint32_t next = first + (schedule->current + step) % fibers;
        if (next < schedule->fiber_count && schedule->states[next] == FIBER_READY) return next;
    }
    sub_group_turns_end(&worker->turns, &worker->screen);
    return choose_next(worker);
}

static inline void yield(struct worker *worker, enum fiber_state state) {
    struct schedule *schedule = &worker->schedule;
    struct fiber *own = &schedule->fibers[schedule->current];
    schedule->states[schedule->current] = (uint8_t)state;
    schedule->progress++;
    uint32_t next = schedule->current + 1;
    if (worker->turns.taken)
        next = choose_by_sub_groups(worker);
    else if (next == schedule->fiber_count || schedule->states[next] != FIBER_READY)
        next = choose_next(worker);
    if (next < schedule->fiber_count) {
        switch_to(worker, own, next);
        return;
    }
    if (worker->copies.list.count) copies_end_group(worker);
    if (worker->transfers.started) transfers_end_group(worker);
    if (worker->cluster.visits) cluster_end_group(worker);
    fiber_switch(own, &schedule->home);
}

static void run_items(struct worker *worker) {
    struct kernel_context *context = &worker->context;
    if (worker->code->header->waits || worker->code->tier == TIER_FAST) {
        worker->code->entry(context, context->item);
        return;
    }
    for (uint32_t i = 0; i < context->item_count; i++) {
        context->item = item_of(worker, i);
        worker->code->entry(context, context->item);
    }
}

static void fiber_main(void *argument) {
    struct worker *worker = argument;
    for (;;) {
        run_items(worker);
        worker->schedule.exited++;
        yield(worker, FIBER_EXITED);
    }
}

void schedule_release(struct worker *worker) {
    for (uint32_t i = 0; i < worker->schedule.fiber_count; i++) fiber_forget(&worker->schedule.fibers[i]);
    worker->schedule.fiber_count = 0;
    worker->copies.list.count = 0;
}

bool schedule_prepare(struct worker *worker) {
    struct schedule *schedule = &worker->schedule;
    const struct native_header *header = worker->code->header;
    schedule_release(worker);
    uint32_t items_per_fiber = worker_lanes(worker);
    bool reversed = worker->run->attempt.plan.reversed_items && worker->code->tier == TIER_EXACT;
    schedule->first_item = reversed ? worker->context.item_count - 1 : 0;
    schedule->item_step = reversed ? -items_per_fiber : items_per_fiber;
    uint32_t count = header->waits ? (worker->context.item_count - 1) / items_per_fiber + 1 : 1;
    /* Rounded coarsely, so that most kernels find the same pages already there. */
    size_t stack_bytes = STACK_BASE + (header->stack_bytes / (16 * PAGE_BYTES) + 1) * 16 * PAGE_BYTES;
    if (!region_reserve(&schedule->stacks, count * stack_bytes)) return false;
    schedule->fiber_count = count;
    schedule->home = (struct fiber){0};
    for (uint32_t i = 0; i < count; i++)
        fiber_start(&schedule->fibers[i], schedule->stacks.bytes + i * stack_bytes, stack_bytes, fiber_main,
                    worker);
    return true;
}

void schedule_group(struct worker *worker) {
    struct schedule *schedule = &worker->schedule;
    memset(schedule->states, FIBER_READY, schedule->fiber_count);
    schedule->arrived = schedule->exited = schedule->blocked = schedule->stepping = schedule->votes = 0;
    schedule->disagree = worker->reporter.diverged = false;
    schedule->meetings++;
    schedule->image_epoch++;
    switch_to(worker, &schedule->home, 0);
}

void schedule_resume(struct worker *worker) {
    fiber_switch(&worker->schedule.home, &worker->schedule.fibers[worker->schedule.current]);
}

void schedule_suspend(struct worker *worker) {
    fiber_switch(&worker->schedule.fibers[worker->schedule.current], &worker->schedule.home);
}

/* Written with `||`, two fields would be stored and then loaded as one, which stalls the processor. */
static inline bool meetings_differ(const struct barrier_arrival *a, const struct barrier_arrival *b) {
    return (a->site ^ b->site) | (a->iteration ^ b->iteration) | (a->flags ^ b->flags) |
           (a->event ^ b->event);
}

static inline void meet(struct worker *worker, const struct barrier_arrival *meeting) {
    struct schedule *schedule = &worker->schedule;
    if (!schedule->arrived++ || schedule->first.is_anywhere) {
        schedule->first = *meeting;
    } else if (meetings_differ(meeting, &schedule->first) && !meeting->is_anywhere && !schedule->disagree) {
        schedule->disagree = true;
        schedule->other = *meeting;
    }
    yield(worker, FIBER_MEETING);
}

uint32_t schedule_meet(struct worker *worker, struct barrier_arrival arrival, uint32_t vote) {
    arrival.item = worker->context.item;
    arrival.iteration = worker->context.iteration;
    worker->schedule.votes += vote;
    meet(worker, &arrival);
    return worker->schedule.counted_votes;
}

__attribute__((noinline)) static void meet_at_barrier(struct worker *worker, uint32_t site, uint32_t flags,
                                                      uint32_t iteration) {
    meet(worker, &(struct barrier_arrival){
                     .site = site, .iteration = iteration, .item = worker->context.item, .flags = flags});
}

/* Most arrivals are neither the first nor the last, and only pass on to the next fiber. */
void assay_barrier(struct kernel_context *context, uint32_t site, uint32_t flags, uint32_t iteration) {
    struct worker *worker = worker_of(context);
    struct schedule *schedule = &worker->schedule;
    const struct barrier_arrival *first = &schedule->first;
    const uint32_t own = schedule->current, next = own + 1;
    if (!schedule->arrived || next == schedule->fiber_count ||
        (first->site ^ site) | (first->iteration ^ iteration) | (first->flags ^ flags) |
            schedule->states[next] | worker->turns.taken) {
        meet_at_barrier(worker, site, flags, iteration);
        return;
    }
    schedule->states[own] = FIBER_MEETING;
    schedule->arrived++;
    schedule->progress++;
    schedule->current = next;
    context->item += schedule->item_step;
    fiber_switch_elsewhere(&schedule->fibers[own], &schedule->fibers[next]);
}

/* ---- Waiting for particular work-items ---- */

/* In exact code, which may run them in reverse, item_of() is its own inverse. */
static uint32_t fiber_of(const struct worker *worker, size_t item) {
    return worker->code->tier == TIER_FAST ? (uint32_t)(item / LANES) : item_of(worker, (uint32_t)item);
}

bool worker_block(struct worker *worker) {
    struct schedule *schedule = &worker->schedule;
    faults_flush(&worker->run->faults);
    schedule->woken[schedule->current] = false;
    schedule->blocked++;
    yield(worker, FIBER_BLOCKED);
    worker->context.call.result_undefined = worker->context.call.result_origin = 0;
    return schedule->woken[schedule->current];
}

void worker_block_for(struct worker *worker, size_t item) {
    struct schedule *schedule = &worker->schedule;
    uint32_t own = schedule->current, other = fiber_of(worker, item);
    if (schedule->states[other] != FIBER_READY) {
        worker_block(worker);
        return;
    }
    schedule->states[own] = FIBER_BLOCKED;
    schedule->blocked++;
    schedule->progress++;
    schedule->current = other;
    worker->context.item = item_of(worker, other);
    fiber_switch_elsewhere(&schedule->fibers[own], &schedule->fibers[other]);
}

void worker_wake(struct worker *worker, size_t item) {
    struct schedule *schedule = &worker->schedule;
    uint32_t fiber = fiber_of(worker, item);
    if (fiber >= schedule->fiber_count || schedule->states[fiber] != FIBER_BLOCKED) return;
    schedule->states[fiber] = FIBER_READY;
    schedule->woken[fiber] = true;
    schedule->blocked--;
}

void worker_yield(struct worker *worker) {
    struct schedule *schedule = &worker->schedule;
    faults_flush(&worker->run->faults);
    if (worker->turns.taken) sub_group_turns_end(&worker->turns, &worker->screen);
    uint32_t next = first_in_state(schedule, schedule->current + 1, FIBER_READY);
    switch_to(worker, &schedule->fibers[schedule->current],
              next < schedule->fiber_count ? next : first_in_state(schedule, 0, FIBER_READY));
}

bool worker_item_has_exited(const struct worker *worker, size_t item) {
    return item >= worker->context.item_count ||
           worker->schedule.states[fiber_of(worker, item)] == FIBER_EXITED;
}

void schedule_step(struct worker *worker, uint32_t site) {
    struct schedule *schedule = &worker->schedule;
    faults_flush(&worker->run->faults);
    schedule->step_sites[schedule->current] = site;
    schedule->stepping++;
    yield(worker, FIBER_STEPPING);
}

bool schedule_give_way(struct worker *worker) {
    struct schedule *schedule = &worker->schedule;
    const uint32_t before = schedule->progress;
    schedule->progress += schedule->stepping;
    if (schedule->stepping) take_step(worker);
    worker_yield(worker);
    return schedule->progress != before;
}

/* A spinner that finds no progress since its last round knows that all the others have had theirs in vain. */
bool schedule_spin(struct worker *worker, struct spin_round round) {
    struct schedule *schedule = &worker->schedule;
    struct spinner *own = &schedule->spinners[schedule->current];
    bool is_news = round.is_first || round.seen != own->seen;
    schedule->progress += is_news || round.may_end_alone || schedule->stepping;
    bool is_idle = own->progress == schedule->progress;
    *own = (struct spinner){round.seen, schedule->progress,
                            is_news ? 0 : own->busy_rounds + round.may_end_alone};
    if (schedule->stepping) take_step(worker);
    bool is_busy = round.may_end_alone && own->busy_rounds % BUSY_ROUNDS == BUSY_ROUNDS - 1;
    if ((is_idle || is_busy) && !residency_pause(worker, round.site, is_busy)) return false;
    worker_yield(worker);
    return true;
}
