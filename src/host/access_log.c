#include "host/access_log.h"

#include "report/channel.h"

#include <string.h>

/* A new reader is compared with so many earlier ones, to take the place of one that precedes it. */
enum { RECENT_READERS = 4 };

struct record {
    struct order_node *node; /* held */
    enum access_type type;
    bool signals;
    struct page_bytes bytes;
};

typedef ARRAY(struct record) record_list;
typedef ARRAY(struct order_node *) node_list;

/* Reads are apart, so that many readers cost each other nothing. */
struct page_records {
    record_list reads, changes;
};

struct access_log {
    size_t claim_count; /* of commands that have not retired */
    bool is_destroyed, is_contended;
    /* Held. Every claim is, or precedes, one of these. */
    node_list readers, writers;

    size_t page_count;
    struct page_records **pages; /* null until there is a record */
    ARRAY(size_t) used_pages;
    void (*listener)(void *context, struct span bytes);
    void *context;
};

struct access_log *access_log_create(size_t size, void (*listener)(void *context, struct span bytes),
                                     void *context) {
    struct access_log *log = malloc(sizeof *log);
    if (log)
        *log =
            (struct access_log){.page_count = size / SET_PAGE + 1, .listener = listener, .context = context};
    return log;
}

/* ---- Forgetting ---- */

static void drop_nodes(node_list *nodes) {
    while (nodes->count) order_drop(nodes->items[--nodes->count]);
}

static void drop_record(struct record record) {
    free(record.bytes.bits);
    order_drop(record.node);
}

static void drop_records(record_list *records) {
    while (records->count) drop_record(records->items[--records->count]);
    ARRAY_FREE(*records);
}

static void clear(struct access_log *log) {
    log->claim_count++; /* dropping a node releases its claims, which must not lead here again */
    drop_nodes(&log->readers);
    drop_nodes(&log->writers);
    while (log->used_pages.count) {
        struct page_records **page = &log->pages[log->used_pages.items[--log->used_pages.count]];
        drop_records(&(*page)->reads);
        drop_records(&(*page)->changes);
        free(*page);
        *page = NULL;
    }
    log->is_contended = false;
    if (--log->claim_count || !log->is_destroyed) return;
    ARRAY_FREE(log->readers);
    ARRAY_FREE(log->writers);
    ARRAY_FREE(log->used_pages);
    free((void *)log->pages);
    free(log);
}

void access_log_release(struct access_log *log) {
    if (!--log->claim_count) clear(log);
}

void access_log_destroy(struct access_log *log) {
    if (!log) return;
    log->is_destroyed = true;
    log->listener = NULL;
    clear(log);
}

/* ---- Claims ---- */

static struct order_claim *claim_of(struct access_log *log, struct order_node *node) {
    enum { RECENT_CLAIMS = 8 }; /* a second claim does no harm */
    for (size_t i = node->claims.count, looked = 0; i-- > 0 && looked++ < RECENT_CLAIMS;)
        if (node->claims.items[i].log == log) return &node->claims.items[i];
    if (!ARRAY_PUSH(node->claims, (struct order_claim){.log = log})) return NULL;
    log->claim_count++;
    return &node->claims.items[node->claims.count - 1];
}

static bool is_behind(const struct order_node *other, const struct order_node *node) {
    return other == node || order_precedes(other, node);
}

/* Drops those from `first` on that precede the node. Returns whether any are left there. */
static bool drop_predecessors(node_list *nodes, size_t first, const struct order_node *node) {
    size_t kept = first, count = nodes->count;
    for (size_t i = first; i < count; i++) {
        if (is_behind(nodes->items[i], node))
            order_drop(nodes->items[i]);
        else
            nodes->items[kept++] = nodes->items[i];
    }
    nodes->count = kept;
    return kept > first;
}

static bool add_node(node_list *nodes, struct order_node *node) {
    bool is_full = nodes->count == nodes->capacity;
    drop_predecessors(nodes, is_full || nodes->count < RECENT_READERS ? 0 : nodes->count - RECENT_READERS,
                      node);
    /* With room to spare, the next full search is far off. */
    if (is_full &&
        !array_reserve((void *)&nodes->items, &nodes->capacity, 2 * nodes->count + 1, sizeof(void *)))
        return false;
    return ARRAY_PUSH(*nodes, node) && order_hold(node);
}

bool access_log_claim(struct access_log *log, struct order_node *node, bool writes) {
    if (!claim_of(log, node)) return false;
    /* Until then there is one writer at most, and it takes the place of the readers. */
    if (!log->is_contended && log->writers.count) log->is_contended = !is_behind(log->writers.items[0], node);
    if (!log->is_contended && writes) log->is_contended = drop_predecessors(&log->readers, 0, node);
    return add_node(writes ? &log->writers : &log->readers, node);
}

bool access_log_is_contended(const struct access_log *log) {
    return log->is_contended;
}

void access_log_observe_users(struct access_log *log) {
    log->claim_count++;
    for (size_t i = 0; i < log->writers.count; i++) order_observe(log->writers.items[i]);
    for (size_t i = 0; i < log->readers.count; i++) order_observe(log->readers.items[i]);
    access_log_release(log);
}

void access_log_observe(struct order_claim claim) {
    if (claim.recorded.size && claim.log->listener) claim.log->listener(claim.log->context, claim.recorded);
}

/* ---- Races ---- */

struct search {
    const struct order_node *node;
    struct command_race candidate, *found;
    bool (*counts)(void *context, const struct command_race *race);
    void *context;
};

static void search_records(struct search *search, const record_list *records, const struct page_part *part) {
    struct command_race *race = &search->candidate, *found = search->found;
    for (const struct record *record = records->items; record && record < records->items + records->count;
         record++) {
        if ((record->type == race->type && race->type != ACCESS_WRITE &&
             !(record->signals && race->signals)) ||
            record->bytes.to <= part->bytes.from || part->bytes.to <= record->bytes.from ||
            is_behind(record->node, search->node))
            continue;
        race->bytes = page_bytes_meet(&record->bytes, &part->bytes);
        if (!race->bytes.size) continue;
        race->bytes.offset += part->page * SET_PAGE;
        race->other = record->node;
        race->other_type = record->type;
        race->other_signals = record->signals;
        if (search->counts && !search->counts(search->context, race)) continue;
        if (!found->other || race->other->tick > found->other->tick)
            *found = *race;
        else if (found->other == race->other && found->log == race->log &&
                 span_end(found->bytes) == race->bytes.offset)
            found->bytes.size += race->bytes.size;
    }
}

void access_log_find_race(struct access_log *log, const struct order_node *node, const struct touch *touch,
                          bool (*counts)(void *context, const struct command_race *race), void *context,
                          struct command_race *found) {
    struct search search = {
        node, {.log = log, .type = touch->type, .signals = touch->signals}, found, counts, context};
    for (size_t i = 0; log->used_pages.count && i < touch->bytes.parts.count; i++) {
        const struct page_part *part = &touch->bytes.parts.items[i];
        const struct page_records *page = log->pages[part->page];
        if (page) search_records(&search, &page->changes, part);
        if (page && touch->type != ACCESS_READ) search_records(&search, &page->reads, part);
    }
}

static bool has_unobserved(const record_list *records) {
    for (size_t i = records->count; i-- > 0;) {
        const struct order_node *node = records->items[i].node;
        if (!node->observed_at) return true;
    }
    return false;
}

enum access_type access_log_unobserved_use(const struct access_log *log, size_t page) {
    const struct page_records *records = log->pages ? log->pages[page] : NULL;
    if (!records) return 0;
    return has_unobserved(&records->changes) ? ACCESS_WRITE
           : has_unobserved(&records->reads) ? ACCESS_READ
                                             : 0;
}

/* ---- Records ---- */

static int compare_kinds(const struct record *a, const struct record *b) {
    uintptr_t first = (uintptr_t)a->node->chain, second = (uintptr_t)b->node->chain;
    if (first != second) return first < second ? -1 : 1;
    return a->type != b->type ? (int)a->type - (int)b->type : a->signals - b->signals;
}

static int compare_latest_first(const void *left, const void *right) {
    const struct record *a = left, *b = right;
    int kinds = compare_kinds(a, b);
    return kinds ? kinds : (a->node->tick < b->node->tick) - (a->node->tick > b->node->tick);
}

static void compact(record_list *records) {
    qsort(records->items, records->count, sizeof *records->items, compare_latest_first);
    uint64_t covered[SET_PAGE_WORDS];
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        struct record record = records->items[i];
        if (!kept || compare_kinds(&records->items[kept - 1], &record)) memset(covered, 0, sizeof covered);
        if (!record.node->retired && page_bytes_cover(&record.bytes, covered))
            records->items[kept++] = record;
        else
            drop_record(record);
    }
    records->count = kept;
}

static bool repeats(const struct record *earlier, const struct record *later) {
    return !compare_kinds(earlier, later) && !later->bytes.bits && later->bytes.from <= earlier->bytes.from &&
           later->bytes.to >= earlier->bytes.to;
}

static bool add_record(record_list *records, struct record record) {
    if (records->count && repeats(&records->items[records->count - 1], &record))
        drop_record(records->items[--records->count]);
    if (records->count == records->capacity) {
        if (records->count) compact(records);
        /* Most pages have one record, and an array starts with room for many. */
        size_t capacity = 2 * records->count + 1;
        struct record *items = realloc(records->items, capacity * sizeof *items);
        if (!items) return false;
        *records = (record_list){items, records->count, capacity};
    }
    records->items[records->count++] = record;
    return order_hold(record.node);
}

static struct page_records *page_for(struct access_log *log, size_t index) {
    if (!log->pages) log->pages = (struct page_records **)calloc(log->page_count, sizeof(void *));
    if (!log->pages) return NULL;
    if (log->pages[index]) return log->pages[index];
    struct page_records *page = calloc(1, sizeof *page);
    if (page && ARRAY_PUSH(log->used_pages, index)) return log->pages[index] = page;
    free(page);
    return NULL;
}

void access_log_record(struct access_log *log, struct order_node *node, struct touch *touch) {
    struct order_claim *claim = node->retired || log->is_destroyed ? NULL : claim_of(log, node);
    bool fits = !touch->bytes.failed;
    size_t first = SIZE_MAX, last = 0;
    for (size_t i = 0; claim && fits && i < touch->bytes.parts.count; i++) {
        struct page_part *part = &touch->bytes.parts.items[i];
        struct page_records *page = page_for(log, part->page);
        fits = page && add_record(touch->type == ACCESS_READ ? &page->reads : &page->changes,
                                  (struct record){node, touch->type, touch->signals, part->bytes});
        if (fits) part->bytes.bits = NULL;
        first = part->page < first ? part->page : first;
        last = part->page > last ? part->page : last;
    }
    if (!fits) channel_failure("the host has no memory left for checking the order of commands");
    page_set_free(&touch->bytes);
    if (!claim || first > last) return;
    struct span pages = {first * SET_PAGE, (last + 1 - first) * SET_PAGE};
    claim->recorded = span_hull(claim->recorded, pages);
    access_log_observe((struct order_claim){log, pages});
}
