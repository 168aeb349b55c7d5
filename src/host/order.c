#include "host/order.h"

#include "base/invariant.h"
#include "host/access_log.h"

/* Lists do not hold their nodes. A node that nothing else holds leaves them. */
struct node_list {
    struct order_node *first, *last;
};

struct chain {
    size_t holds;
    uint64_t first_tick; /* which also names it */
    uint64_t last_tick, observed_tick;
    struct node_list unobserved;
    struct chain *previous, *next; /* among those that the host has not observed to their end */
};

struct clock_entry {
    struct chain *chain; /* held */
    uint64_t tick;
};

/* It adds to another, its base, which many may share. Each base has more than twice as many entries as the
 * clock over it, so there are few levels. */
struct chain_clock {
    struct chain_clock *base; /* held, or null */
    size_t total;             /* entries, with those of the bases */
    bool is_observed;         /* all that it and its bases list */
    size_t holds, count;
    size_t first_open;            /* the chains before this one have gone on past their entries */
    uint64_t merged_at;           /* so that a clock which many waits share is read once */
    struct clock_entry entries[]; /* in the order of their chains' names */
};

typedef ARRAY(struct clock_entry) entry_list;

static struct node_list pending, observed;
static struct chain *open_chains;

bool order_is_checked(void) {
    return settings_get()->checks & CHECK_BIT(KIND_RACE);
}

uint64_t order_tick(void) {
    static uint64_t tick;
    return ++tick;
}

/* ---- Lists ---- */

static struct order_link *link_in(const struct node_list *list, struct order_node *node) {
    return list == &pending ? &node->pending : &node->unretired;
}

static void append(struct node_list *list, struct order_node *node) {
    *link_in(list, node) = (struct order_link){list->last, NULL};
    *(list->last ? &link_in(list, list->last)->next : &list->first) = node;
    list->last = node;
}

static void take_out(struct node_list *list, struct order_node *node) {
    struct order_link link = *link_in(list, node);
    *(link.previous ? &link_in(list, link.previous)->next : &list->first) = link.next;
    *(link.next ? &link_in(list, link.next)->previous : &list->last) = link.previous;
}

struct order_node *order_first_pending(void) {
    return pending.first;
}

/* ---- Chains and clocks ---- */

static void chain_drop(struct chain *chain) {
    if (chain && !--chain->holds) free(chain);
}

static struct chain *chain_create(uint64_t tick) {
    struct chain *chain = malloc(sizeof *chain);
    if (!chain) return NULL;
    *chain = (struct chain){.holds = 1, .first_tick = tick, .next = open_chains};
    if (open_chains) open_chains->previous = chain;
    return open_chains = chain;
}

static void chain_close(struct chain *chain) {
    *(chain->previous ? &chain->previous->next : &open_chains) = chain->next;
    if (chain->next) chain->next->previous = chain->previous;
    chain_drop(chain);
}

static void clock_drop(struct chain_clock *clock) {
    for (struct chain_clock *base; clock && !--clock->holds; clock = base) {
        for (size_t i = 0; i < clock->count; i++) chain_drop(clock->entries[i].chain);
        base = clock->base;
        free(clock);
    }
}

static struct chain_clock *clock_hold(struct chain_clock *clock) {
    if (clock) clock->holds++;
    return clock;
}

static bool is_named_before(const void *entry, const void *chain) {
    return ((const struct clock_entry *)entry)->chain->first_tick < ((const struct chain *)chain)->first_tick;
}

static uint64_t clock_get(const struct chain_clock *clock, const struct chain *chain) {
    for (; clock; clock = clock->base) {
        size_t at =
            array_search(clock->entries, clock->count, sizeof *clock->entries, is_named_before, chain);
        if (at < clock->count && clock->entries[at].chain == chain) return clock->entries[at].tick;
    }
    return 0;
}

static int compare_entries(const void *left, const void *right) {
    const struct clock_entry *a = left, *b = right;
    if (a->chain != b->chain) return a->chain->first_tick < b->chain->first_tick ? -1 : 1;
    return (a->tick < b->tick) - (a->tick > b->tick);
}

/* Those that neither the host nor `known` knows of. */
static bool add_entries(entry_list *list, const struct clock_entry *entries, size_t count,
                        const struct chain_clock *known) {
    for (const struct clock_entry *entry = entries; entry < entries + count; entry++)
        if (entry->tick > entry->chain->observed_tick && entry->tick > clock_get(known, entry->chain) &&
            !ARRAY_PUSH(*list, *entry))
            return false;
    return true;
}

static bool gather(entry_list *list, const struct order_node *node, const struct chain_clock *base,
                   uint64_t now) {
    bool fits = add_entries(list, &(struct clock_entry){node->chain, node->tick}, 1, base);
    for (struct chain_clock *clock = node->clock;
         fits && clock && !clock->is_observed && clock->merged_at != now; clock = clock->base) {
        clock->merged_at = now;
        fits = add_entries(list, clock->entries, clock->count, base);
    }
    return fits;
}

static bool matters(const struct order_node *wait) {
    return wait && wait->chain && !wait->observed_at;
}

static struct chain_clock *largest_clock(struct order_node *const *nodes, size_t count) {
    struct chain_clock *largest = NULL;
    for (size_t i = 0; i < count; i++) {
        struct chain_clock *clock = matters(nodes[i]) ? nodes[i]->clock : NULL;
        if (clock && (!largest || clock->total > largest->total)) largest = clock;
    }
    return largest;
}

/* All that these nodes stand for, themselves included. Null without memory. */
static struct chain_clock *clock_after(struct order_node *const *nodes, size_t count) {
    entry_list list = {0};
    uint64_t now = order_tick();
    struct chain_clock *base = largest_clock(nodes, count);
    for (struct chain_clock *level = base; level; level = level->base) level->merged_at = now;
    bool fits = true;
    for (size_t i = 0; i < count && fits; i++)
        fits = !matters(nodes[i]) || gather(&list, nodes[i], base, now);
    for (; fits && base && !base->is_observed && base->count <= 2 * list.count; base = base->base)
        fits = add_entries(&list, base->entries, base->count, NULL);
    struct chain_clock *clock = fits ? calloc(1, sizeof *clock + list.count * sizeof *clock->entries) : NULL;
    if (list.count) qsort(list.items, list.count, sizeof *list.items, compare_entries);
    for (size_t i = 0; clock && i < list.count; i++) {
        if (i && list.items[i].chain == list.items[i - 1].chain) continue;
        list.items[i].chain->holds++;
        clock->entries[clock->count++] = list.items[i];
    }
    ARRAY_FREE(list);
    if (!clock) return NULL;
    clock->base = base && !base->is_observed ? clock_hold(base) : NULL;
    clock->total = clock->count + (clock->base ? clock->base->total : 0);
    return clock_hold(clock);
}

/* One that the clock knows to its end, so that its owner can be the next in it. Using chains again keeps
 * clocks short, however often a graph forks and joins. */
static struct chain *chain_to_extend(struct chain_clock *clock) {
    for (; clock; clock = clock->base) {
        for (; clock->first_open < clock->count; clock->first_open++) {
            struct clock_entry entry = clock->entries[clock->first_open];
            if (entry.tick == entry.chain->last_tick && entry.tick > entry.chain->observed_tick)
                return entry.chain;
        }
    }
    return NULL;
}

/* ---- The life of a node ---- */

static bool is_ancestor(const struct order_node *earlier, const struct order_node *later) {
    if (!earlier->chain) return false;
    return earlier->chain == later->chain ? earlier->tick < later->tick
                                          : earlier->tick <= clock_get(later->clock, earlier->chain);
}

bool order_precedes(const struct order_node *earlier, const struct order_node *later) {
    return earlier->retired || (earlier->observed_at && earlier->observed_at < later->follows) ||
           is_ancestor(earlier, later);
}

bool order_enter(struct order_node *node, struct order_node *const *waits, size_t count) {
    struct order_node *latest = NULL;
    for (size_t i = 0; i < count; i++)
        if (matters(waits[i]) && (!latest || waits[i]->tick > latest->tick)) latest = waits[i];
    bool is_join = false;
    for (size_t i = 0; i < count && !is_join; i++)
        is_join = matters(waits[i]) && waits[i] != latest && !is_ancestor(waits[i], latest);

    struct chain_clock *clock = NULL;
    struct chain *chain = NULL;
    if (latest && !is_join && latest->chain->last_tick == latest->tick) {
        clock = clock_hold(latest->clock);
        chain = latest->chain;
    } else if (latest) {
        if (!is_join && !latest->inclusive_clock) latest->inclusive_clock = clock_after(&latest, 1);
        clock = is_join ? clock_after(waits, count) : clock_hold(latest->inclusive_clock);
        if (!clock) return false;
        chain = chain_to_extend(clock);
    }
    uint64_t tick = order_tick();
    if (!chain && !(chain = chain_create(tick))) {
        clock_drop(clock);
        return false;
    }
    chain->holds++;
    chain->last_tick = node->tick = node->follows = tick;
    node->chain = chain;
    node->clock = clock;
    append(&chain->unobserved, node);
    append(&pending, node);
    return true;
}

void order_inherit(struct order_node *node, const struct order_node *awaited) {
    if (awaited->follows > node->follows) node->follows = awaited->follows;
    if (awaited->excused_until > node->excused_until) node->excused_until = awaited->excused_until;
}

static void retire(struct order_node *node) {
    take_out(node->observed_at ? &observed : &node->chain->unobserved, node);
    node->retired = true;
    clock_drop(node->clock);
    clock_drop(node->inclusive_clock);
    chain_drop(node->chain);
    node->clock = node->inclusive_clock = NULL;
    node->chain = NULL;
    for (size_t i = 0; i < node->claims.count; i++) access_log_release(node->claims.items[i].log);
    ARRAY_FREE(node->claims);
}

void *order_hold(void *node) {
    if (node) ((struct order_node *)node)->holds++;
    return node;
}

void order_drop(void *held) {
    struct order_node *node = held;
    if (!node || --node->holds) return;
    INVARIANT(node->finished || !node->tick);
    if (node->chain) retire(node);
    node->class->destroy(node);
}

/* What the host saw end before the oldest pending command was queued precedes all that are to come. */
static void retire_observed(void) {
    while (observed.first && (!pending.first || observed.first->observed_at < pending.first->tick)) {
        struct order_node *node = order_hold(observed.first);
        retire(node);
        order_drop(node);
    }
}

void order_finish(struct order_node *node) {
    if (node->tick && !node->finished) take_out(&pending, node);
    node->finished = true;
    retire_observed();
}

/* ---- The host ---- */

static void observe_chain(struct chain *chain, uint64_t up_to, uint64_t now) {
    if (up_to > chain->last_tick) up_to = chain->last_tick;
    if (up_to <= chain->observed_tick) return;
    chain->observed_tick = up_to;
    for (struct order_node *node; (node = chain->unobserved.first) && node->tick <= up_to;) {
        take_out(&chain->unobserved, node);
        append(&observed, node);
        node->observed_at = now;
        for (size_t i = 0; i < node->claims.count; i++) access_log_observe(node->claims.items[i]);
        if (node->class->observed) node->class->observed(node);
    }
    if (up_to == chain->last_tick) chain_close(chain);
}

void order_observe(struct order_node *node) {
    if (!matters(node)) return;
    uint64_t now = order_tick();
    order_hold(node);
    for (struct chain_clock *clock = node->clock; clock && !clock->is_observed; clock = clock->base) {
        clock->is_observed = true;
        for (size_t i = 0; i < clock->count; i++)
            observe_chain(clock->entries[i].chain, clock->entries[i].tick, now);
    }
    observe_chain(node->chain, node->tick, now);
    order_drop(node);
    retire_observed();
}

void order_observe_up_to(uint64_t tick) {
    uint64_t now = order_tick();
    for (struct chain *chain = open_chains, *next; chain; chain = next) {
        next = chain->next;
        if (chain->first_tick <= tick) observe_chain(chain, tick, now);
    }
    retire_observed();
}
