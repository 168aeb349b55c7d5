#include "compare/explain/tickets.h"

#include "compare/bounds/atomic_log.h"

#include <math.h>
#include <string.h>

enum { MOST_TICKETS = 4096, MOST_PAIRS = 1 << 26 };
static const double LONGEST_SEARCH = 20; /* seconds, even with no deadline */
#define NOBODY SIZE_MAX

struct counter {
    const struct call_site *site;
    uint64_t step;
    ARRAY(size_t) draws; /* in the replay's order; the Nth got the Nth ticket */
};

struct draw {
    size_t counter, place;
    uint64_t ticket; /* that it got in the replay's own order */
    size_t given;    /* the place whose ticket it gets in this replay */
    size_t holder;   /* in the matching: the draw that gets this one's ticket */
    size_t visit;
    bool *suits; /* for each place: whether that ticket leads it to the driver's values */
    bool is_drawn;
};

struct drawn_store {
    size_t draw, memory;
    struct extent extent;
    enum scalar scalar;
    double radius; /* the widest of its numbers' */
};

struct ticket_search {
    struct bracket *bracket;
    struct watch watch;
    struct tracker tracker;
    ARRAY(struct counter) counters;
    ARRAY(struct draw) draws;
    ARRAY(struct drawn_store) stores;
    struct digest_table counter_numbers, draw_numbers; /* by address and by work-item: 1 + an index */
    struct atomic_log other_atomics;
    uint64_t phase; /* how many barriers come before the draws */
    bool *
        is_rewritten; /* for each memory: it is stored to after a later barrier, when tickets may be shared */
    bool is_exact;    /* nothing but the tickets has been free */
    bool is_final;
    bool has_exchanged; /* work-items have handed each other values since the first draw */
};

static struct digest key_of(uint64_t number) {
    return digest_of(&number, sizeof number);
}

static bool is_draw(const struct watched_call *seen) {
    return seen->site->rules.class == CLASS_ATOMIC && !(seen->call.signature->flags & CALL_UNUSED);
}

static bool is_plain_store(const struct watched_call *seen) {
    return seen->extent.size && seen->site->rules.class != CLASS_ATOMIC;
}

static uint64_t step_of(const struct watched_call *draw) {
    return signature_arguments(draw->call.signature) > 1 ? draw->call.arguments[1] : 1;
}

static bool list_draw(void *context, const struct watched_call *seen) {
    struct ticket_search *search = context;
    const struct call_rules *rules = &seen->site->rules;
    tracker_see(&search->tracker, seen, NULL);
    uint64_t phase = tracker_phase(&search->tracker);
    if (is_draw(seen) && !search->draws.count) search->phase = phase;
    search->has_exchanged |= search->draws.count && rules->is_collective;
    if (is_plain_store(seen) && search->draws.count && (phase > search->phase || search->has_exchanged))
        search->is_rewritten[seen->memory] = true;
    if (rules->class != CLASS_ATOMIC) return rules->class != CLASS_CONTEXT || rules->context != CONTEXT_ORDER;
    if (is_draw(seen)
            ? rules->atomic != ATOMIC_SUM || !seen->extent.size || phase != search->phase
            : !atomic_log_add(&search->other_atomics, seen, phase) || search->other_atomics.ordering)
        return false;
    struct digest address = key_of(seen->call.arguments[0]);
    size_t number = digest_table_get(&search->counter_numbers, address);
    if (!number && ARRAY_PUSH(search->counters, (struct counter){seen->site, .step = step_of(seen)}))
        number = search->counters.count;
    if (!number || !digest_table_set(&search->counter_numbers, address, number)) return false;
    struct counter *counter = &search->counters.items[number - 1];
    if (!is_draw(seen)) return counter->site->signature.flags & CALL_UNUSED;
    return counter->site == seen->site && counter->step == step_of(seen) &&
           counter->draws.count < MOST_TICKETS &&
           !digest_table_get(&search->draw_numbers, key_of(seen->item)) &&
           ARRAY_PUSH(search->draws,
                      (struct draw){number - 1, counter->draws.count, seen->results[0], .holder = NOBODY}) &&
           ARRAY_PUSH(counter->draws, search->draws.count - 1) &&
           digest_table_set(&search->draw_numbers, key_of(seen->item), search->draws.count);
}

static struct draw *draw_at(const struct ticket_search *search, const struct draw *neighbour, size_t place) {
    return &search->draws.items[search->counters.items[neighbour->counter].draws.items[place]];
}

static size_t tickets_for(const struct ticket_search *search, const struct draw *draw) {
    return search->counters.items[draw->counter].draws.count;
}

static bool note_store(struct ticket_search *search, const struct watched_call *seen, size_t draw) {
    struct drawn_store store = {draw, seen->memory, seen->extent,
                                .scalar = seen->call.signature->result.scalar};
    size_t size = scalar_size(store.scalar);
    for (uint64_t at = 0;
         !seen->call.image && store.scalar <= SCALAR_DOUBLE && at + size <= store.extent.size; at += size)
        store.radius = fmax(store.radius, tracker_ball(&search->tracker, store.scalar,
                                                       scalar_load(store.scalar, search->tracker.stored + at))
                                              .radius);
    /* A copy's members, and a texel's channels, may have balls that were not looked up. */
    bool is_plain = !seen->call.image && store.scalar <= SCALAR_DOUBLE;
    search->is_exact &= is_plain ? store.radius == 0 : !search->tracker.balls.young.count;
    return ARRAY_PUSH(search->stores, store);
}

static bool hand_out(void *context, const struct watched_call *seen) {
    struct ticket_search *search = context;
    bool stores = is_plain_store(seen) && !search->is_rewritten[seen->memory];
    size_t number = is_draw(seen) || stores ? digest_table_get(&search->draw_numbers, key_of(seen->item)) : 0;
    struct draw *draw = number ? &search->draws.items[number - 1] : NULL;
    if (is_draw(seen) && (!draw || draw->is_drawn)) return false;
    if (is_draw(seen)) {
        seen->results[0] = draw_at(search, draw, draw->given)->ticket;
        draw->is_drawn = true;
    }
    tracker_see(&search->tracker, seen, NULL);
    uint64_t phase = tracker_phase(&search->tracker);
    search->is_exact &= phase > search->phase ? !stores : !search->tracker.forked;
    if (search->is_final) bracket_note_store(search->bracket, &search->tracker, seen, false);
    return !stores || !draw || phase != search->phase || note_store(search, seen, number - 1);
}

static bool replay_as_given(struct ticket_search *search) {
    for (size_t i = 0; i < search->draws.count; i++) search->draws.items[i].is_drawn = false;
    search->stores.count = 0;
    replayed_free(&search->watch.outputs);
    tracker_free(&search->tracker);
    search->tracker = (struct tracker){.watch = &search->watch};
    search->watch.see = hand_out;
    return watch_run(&search->watch);
}

static bool store_agrees(const struct ticket_search *search, const struct drawn_store *store) {
    const struct output_layout *layout = search->bracket->layout;
    for (size_t i = 0; i < layout->views.count; i++) {
        const struct output_view *view = &layout->views.items[i];
        size_t size = scalar_size(view->type.scalar);
        for (uint64_t at = store->extent.offset;
             view->memory == store->memory && at + size <= store->extent.offset + store->extent.size;
             at += size) {
            if (at - view->extent.offset >= view->extent.size || (at - view->extent.offset) % size) continue;
            uint64_t ours = view_load(view, search->watch.outputs.bytes, at),
                     theirs = view_load(view, search->bracket->actual, at);
            if (scalar_same(view->type.scalar, ours, theirs) ||
                (store->radius > 0 && scalar_distance(view->type.scalar, ours, theirs) <= store->radius))
                continue;
            if (layout_compares(layout, i, at)) return false;
        }
    }
    return true;
}

static bool try_rotation(struct ticket_search *search, size_t turn) {
    for (struct draw *draw = search->draws.items; draw < search->draws.items + search->draws.count; draw++) {
        draw->given = (draw->place + turn) % tickets_for(search, draw);
        draw->suits[draw->given] = true;
    }
    if (!replay_as_given(search)) return false;
    for (const struct drawn_store *store = search->stores.items;
         store < search->stores.items + search->stores.count; store++) {
        struct draw *draw = &search->draws.items[store->draw];
        draw->suits[draw->given] &= store_agrees(search, store);
    }
    return true;
}

static bool try_rotations(struct ticket_search *search) {
    size_t turns = 0, pairs = 0;
    for (struct draw *draw = search->draws.items; draw < search->draws.items + search->draws.count; draw++) {
        size_t count = tickets_for(search, draw);
        if (count > turns) turns = count;
        if ((pairs += count) > MOST_PAIRS || !(draw->suits = calloc(count, sizeof *draw->suits)))
            return false;
    }
    double deadline = fmin(search->watch.replay->deadline, clock_seconds() + LONGEST_SEARCH);
    for (size_t turn = 0; turn < turns; turn++) {
        double start = clock_seconds();
        if (!try_rotation(search, turn)) return false;
        if (turn == 1 && start + (clock_seconds() - start) * (double)turns > deadline) return false;
    }
    return turns > 0;
}

/* Tries the free tickets first, which keeps the paths short. */
static bool find_ticket(struct ticket_search *search, size_t index, size_t visit) {
    struct draw *draw = &search->draws.items[index];
    for (int takes_held = 0; takes_held <= 1; takes_held++) {
        for (size_t place = 0; place < tickets_for(search, draw); place++) {
            struct draw *ticket = draw_at(search, draw, place);
            if (!draw->suits[place] || ticket->visit == visit || (ticket->holder != NOBODY) != takes_held)
                continue;
            ticket->visit = visit;
            if (takes_held && !find_ticket(search, ticket->holder, visit)) continue;
            ticket->holder = index;
            draw->given = place;
            return true;
        }
    }
    return false;
}

static enum ticket_outcome confirm(struct ticket_search *search) {
    struct bracket *bracket = search->bracket;
    search->is_final = true;
    if (!replay_as_given(search)) return TICKETS_UNKNOWN;
    mismatch_list all = {0};
    for (size_t i = 0; i < bracket->difference->differing; i++)
        if (!ARRAY_PUSH(all, i)) search->watch.sites->failed = true;
    bracket_add(bracket, &all, search->watch.outputs.bytes, BALLS_ALL);
    ARRAY_FREE(all);
    return difference_count(bracket->layout, search->watch.outputs.bytes, bracket->actual)
               ? TICKETS_MATCHED
               : TICKETS_REPRODUCED;
}

static enum ticket_outcome match(struct ticket_search *search) {
    if (!watch_run(&search->watch) || !try_rotations(search)) return TICKETS_UNKNOWN;
    for (size_t i = 0; i < search->draws.count; i++)
        if (!find_ticket(search, i, i + 1)) return search->is_exact ? TICKETS_IMPOSSIBLE : TICKETS_UNMATCHED;
    return search->bracket->mismatches ? confirm(search) : TICKETS_MATCHED;
}

enum ticket_outcome tickets_search(const struct replay *replay, struct site_table *sites,
                                   struct bracket *bracket) {
    struct ticket_search search = {
        bracket, .is_rewritten = calloc(replay->record->memories.count + 1, sizeof(bool)), .is_exact = true};
    search.tracker.watch = &search.watch;
    search.watch = (struct watch){replay, sites, .see = list_draw, .context = &search};
    enum ticket_outcome outcome = search.is_rewritten ? match(&search) : TICKETS_UNKNOWN;
    for (size_t i = 0; i < search.counters.count; i++) ARRAY_FREE(search.counters.items[i].draws);
    for (size_t i = 0; i < search.draws.count; i++) free(search.draws.items[i].suits);
    ARRAY_FREE(search.counters);
    ARRAY_FREE(search.draws);
    ARRAY_FREE(search.stores);
    atomic_log_free(&search.other_atomics);
    free(search.is_rewritten);
    digest_table_free(&search.counter_numbers);
    digest_table_free(&search.draw_numbers);
    replayed_free(&search.watch.outputs);
    tracker_free(&search.tracker);
    return outcome;
}
