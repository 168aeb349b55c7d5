#include "engine/exec/worker.h"

#include "base/threads.h"
#include "engine/exec/trouble.h"
#include "engine/request/shape.h"

#include <string.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

enum { KEPT_BYTES = 256 << 20, MOST_IDLE = 64 };

/* ---- The pool ---- */

static struct {
    pthread_mutex_t lock;
    struct worker *idle;
    unsigned count;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void reset_after_fork(void) {
    pool.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, reset_after_fork);
}

static void give_up_from_below(struct scratch *scratch, enum outcome outcome) {
    worker_give_up((struct worker *)((char *)scratch - offsetof(struct worker, scratch)), outcome);
}

static struct worker *create(void) {
    struct worker *worker = pages_take(sizeof *worker, false);
    if (!worker) return NULL;
#ifdef __SANITIZE_ADDRESS__
    /* The leak checker does not look for pointers in mapped pages. */
    __lsan_register_root_region(worker, sizeof *worker);
#endif
    worker->scratch.give_up = give_up_from_below;
    worker->screen.scratch = worker->reporter.scratch = worker->races.detector.order.scratch =
        &worker->scratch;
    worker->screen.context = worker->reporter.context = &worker->context;
    return worker;
}

static void destroy(struct worker *worker) {
    struct region *regions[] = {&worker->views, &worker->local_region, &worker->frame_region,
                                &worker->schedule.stacks, &worker->turns.entries};
    for (size_t i = 0; i < COUNT_OF(regions); i++) region_trim(regions[i], 0);
    screen_destroy(&worker->screen);
    arena_destroy(&worker->scratch.arena);
    ARRAY_FREE(worker->copies.list);
    ARRAY_FREE(worker->new_hard_groups);
#ifdef __SANITIZE_ADDRESS__
    __lsan_unregister_root_region(worker, sizeof *worker);
#endif
    pages_give_back(worker, sizeof *worker);
}

struct worker *worker_take(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    pthread_mutex_lock(&pool.lock);
    struct worker *worker = pool.idle;
    if (worker) pool.idle = worker->next_idle;
    pool.count -= worker != NULL;
    pthread_mutex_unlock(&pool.lock);
    return worker ? worker : create();
}

static void give_back(struct worker *worker) {
    unsigned threads = worker->run->launch->settings.threads;
    pthread_mutex_lock(&pool.lock);
    bool is_kept = pool.count < MOST_IDLE + threads;
    if (is_kept) {
        worker->next_idle = pool.idle;
        pool.idle = worker;
        pool.count++;
    }
    pthread_mutex_unlock(&pool.lock);
    if (!is_kept) destroy(worker);
}

/* ---- What kernels see ---- */

/* Exact code needs all three planes; `extra` bytes follow them. */
static bool lay_out(struct region *region, struct shadowed *memory, size_t bytes, size_t extra) {
    if (!region_reserve(region, bytes * (2 + sizeof(uint32_t)) + extra + 1)) return false;
    *memory =
        (struct shadowed){region->bytes, region->bytes + bytes, (uint32_t *)(region->bytes + 2 * bytes)};
    return true;
}

static struct object_view view_of(const struct worker *worker, const struct object *object) {
    const struct run *run = worker->run;
    struct object_view view = {
        .data = object->data, .address = object->value, .size = object->freed ? 0 : object->size};
    if (object->space == SPACE_PRIVATE) return view;
    if (object->space == SPACE_LOCAL) {
        view.data = worker->local.data + object->offset;
        view.cells = worker->screen.local_cells + object->first_cell;
        view.read_size = view.write_size = view.size;
    }
    const struct tracked_buffer *buffer = object->buffer;
    view.defined_size = object->freed ? 0 : object->defined_size;
    if (run_mode(run) != MODE_UNCHECKED && buffer && buffer->has_cells) {
        view.cells = (void *)worker->screen.tables[buffer->index];
        view.cell_offset = object->offset;
        view.page_shift = buffer->page_shift;
        view.page_cells = page_cell_count(buffer);
        /* Another name for the same memory may have made the cells narrower than this code expects. */
        bool usable =
            view.cells && object->info && object->info->usage.granule_shift == object->granule_shift;
        view.read_size = usable && !object->no_read ? view.size : 0;
        view.write_size = usable && !object->no_write ? view.size : 0;
    } else if (run_mode(run) == MODE_UNCHECKED) {
        view.free_size = view.size;
    } else if (!object->no_read) {
        view.free_size = view.defined_size;
    }
    /* Only the engine keeps histories, and knows which stores are benign. */
    if (object->precise) view.read_size = 0;
    if (object->precise || object->has_shared_stores) view.write_size = 0;
    return view;
}

/* Lanes past the last work-item get ids too, so that fast code can load them without a mask. */
static void make_local_ids(struct worker *worker, const size_t size[3]) {
    if (!memcmp(worker->ids_made_for, size, sizeof worker->ids_made_for)) return;
    for (size_t item = 0; item < size[0] * size[1] * size[2] + LANES; item++) {
        worker->local_ids[0][item] = (uint16_t)(item % size[0]);
        worker->local_ids[1][item] = (uint16_t)(item / size[0] % size[1]);
        worker->local_ids[2][item] = (uint16_t)(item / size[0] / size[1]);
    }
    memcpy(worker->ids_made_for, size, sizeof worker->ids_made_for);
}

bool worker_take_shape(struct worker *worker, size_t group) {
    struct kernel_context *context = &worker->context;
    size_t size[3];
    bool differs = false;
    launch_size_of_group(worker->run->launch, group, size);
    for (int d = 0; d < 3; d++) {
        differs |= context->local_size[d] != size[d];
        context->local_size[d] = size[d];
    }
    context->item_count = (uint32_t)(size[0] * size[1] * size[2]);
    make_local_ids(worker, size);
    return differs;
}

static void fill_context(struct worker *worker) {
    const struct run *run = worker->run;
    struct kernel_context *context = &worker->context;
    context->item_count = (uint32_t)run->item_count;
    context->sub_group_size = run->attempt.order.sub_group_size;
    context->dimensions = run->launch->dimensions;
    for (int d = 0; d < 3; d++) {
        context->group_size[d] = context->local_size[d] = run->launch->group_size[d];
        context->global_size[d] = launch_global_size(run->launch, d);
        context->group_count[d] = run->launch->group_count[d];
        context->global_offset[d] = run->launch->global_offset[d];
    }
    make_local_ids(worker, run->launch->group_size);
    context->local_id = worker->local_ids[0];
    context->arguments = run->arguments;
    context->objects = (struct object_view *)worker->views.bytes;
    for (size_t i = 0; i < run->memory.count; i++)
        context->objects[i] = view_of(worker, &run->memory.objects[i]);
}

/* ---- Attempts ---- */

static void prepare_checks(struct worker *worker) {
    struct run *run = worker->run;
    const struct native_header *header = run->tables->header;
    struct detector *detector = &worker->races.detector;
    worker->own_faults = fault_log_part(&run->faults);
    worker->reporter.log = run->attempt.words ? &worker->own_faults : &run->faults;
    worker->screen.collects_suspects = run->attempt.words && !header->synchronises;
    reporter_start(&worker->reporter);
    worker->screen.memory = &run->memory;
    worker->screen.finds_races = run->attempt.finds_races;
    worker->races.exchanging_lanes = worker->races.ticket_counter_count = 0;
    worker->races.needs_lock_step = false;
    detector->order.grid = &run->attempt.order;
    detector->sites = run->tables->sites;
    detector->keeps_lists = header->synchronises;
    detector->orders_groups = header->hands_over || header->syncs_grid;
    /* The last group to count resets the counter with a plain store, in every language. */
    detector->trusts_observation = run->properties & PROPERTY_OBSERVATION_ORDER || header->hands_over;
    detector->local_count = run->memory.compiled_count;
}

bool worker_prepare(struct worker *worker, struct run *run) {
    const struct attempt *attempt = &run->attempt;
    const struct native_header *header = run->tables->header;
    worker->run = run;
    worker->code = NULL;
    worker->group = SIZE_MAX - 1;
    worker->exact_seconds = 0;
    worker->starvation.starved = 0;
    worker->seat = (struct seat){0};
    worker->first_unfinished = worker->races.suspect_group = SIZE_MAX;
    worker->new_hard_groups.count = 0;
    worker->scratch.budget = attempt->scratch_budget;
    prepare_checks(worker);
    size_t frames = header->waits ? run->item_count : 1, frame_bytes = run->memory.frame_bytes * frames;
    bool screens = attempt->plan.mode == MODE_SCREEN;
    bool takes_turns = screens && attempt->order.sub_group_size >= LANES && header->syncs_sub_groups &&
                       attempt->finds_races && !attempt->keeps_step && !attempt->plan.all_precise &&
                       !attempt->plan.reversed_items && !(run->benign_races & BENIGN_SAME_VALUE);
    if (!screen_prepare(&worker->screen, screens) ||
        !sub_group_turns_prepare(&worker->turns, &worker->screen, takes_turns) ||
        !region_reserve(&worker->views, run->memory.count * sizeof(struct object_view)) ||
        !lay_out(&worker->local_region, &worker->local, run->memory.local_bytes, 0) ||
        !lay_out(&worker->frame_region, &worker->frames, frame_bytes, frames * header->object_count))
        return false;
    worker->alive = (bool *)(worker->frames.origin + frame_bytes);
    fill_context(worker);
    return true;
}

void worker_finish(struct worker *worker, bool keep) {
    worker->run->lessons.exact_seconds += worker->exact_seconds;
    reporter_finish(&worker->reporter, keep);
    schedule_release(worker);
    transfers_release(worker);
    cluster_release(worker);
    detector_destroy(&worker->races.detector);
    arena_reset(&worker->scratch.arena);
    worker->scratch.used = 0;
    region_trim(&worker->frame_region, KEPT_BYTES);
    give_back(worker);
}

void worker_give_up(struct worker *worker, enum outcome outcome) {
    struct run *run = worker->run;
    faults_flush(&run->faults);
    if (outcome != OUTCOME_SUSPECT || (run_mode(run) != MODE_UNCHECKED && !trouble_note_hard(worker)))
        attempt_end_early(run, outcome);
    worker->abandoned = true;
    schedule_suspend(worker);
    __builtin_unreachable();
}

void worker_stop_late(struct worker *worker, uint32_t site) {
    enum outcome late = OUTCOME_LATE;
    if (atomic_compare_exchange_strong(&worker->run->attempt.outcome, &late, OUTCOME_STOPPED))
        fault_late(&worker->run->faults, &worker->reporter, site);
    worker_give_up(worker, OUTCOME_STOPPED);
}

void worker_refuel(struct worker *worker) {
    const double seconds_until_sending = 1, long_share = 0.25;
    struct run *run = worker->run;
    double now = clock_seconds();
    worker->context.fuel = FUEL;
    if (!worker->busy_since) worker->busy_since = now;
    /* The group may never end. */
    if (run->attempt.words && now - worker->busy_since > seconds_until_sending)
        faults_send_new(&worker->own_faults);
    if (run_mode(run) != MODE_SCREEN || trouble_is_hard(run, worker->group)) return;
    promote_if_due(run);
    if (run->attempt.code->tier == TIER_FAST &&
        clock_seconds() - worker->busy_since > long_share * (clock_seconds() - run->attempt.start))
        worker_give_up(worker, OUTCOME_PROMOTED);
}
