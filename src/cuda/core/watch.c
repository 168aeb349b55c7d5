#include "cuda/core/watch.h"

#include "cuda/core/host_function.h"
#include "cuda/core/scheduler.h"

#include <stdatomic.h>
#include <string.h>

enum { PAGES_PER_LOAN = 256 };

struct watch {
    struct allocation *allocation;
    struct page_watch pages;
    command_list commands; /* held; the guarded ones that may reach it, and some that have finished */

    bool has_edges, is_compared;
    unsigned char *edges; /* a copy of the bytes before and after the protectable pages */
    uint64_t functions_seen;

    struct watch *next, **link;
};

static struct watch *all_watches;
static ARRAY(struct allocation *) compared, borrowed; /* held */
static size_t total_cost, edged_count;
static atomic_uintptr_t lowest_foreign = UINTPTR_MAX, highest_foreign; /* around those outside the arenas */

static size_t round_up(size_t bytes) {
    return (bytes + HOST_PAGE - 1) / HOST_PAGE;
}

struct watch *watch_create(struct allocation *allocation, bool is_writable) {
    struct watch *watch = calloc(1, sizeof *watch);
    if (!watch) return NULL;
    size_t skew = allocation_skew(allocation), end = skew + allocation->size;
    /* A managed variable has its last page to itself. */
    bool owns_pages = allocation->kind != MEMORY_REGISTERED && !skew;
    size_t first = round_up(skew), last = owns_pages ? round_up(end) : end / HOST_PAGE;
    if (arena_holds(allocation->start)) last = allocation_pages(allocation).size / HOST_PAGE;
    *watch = (struct watch){.allocation = allocation,
                            .pages = {.base = allocation->start - skew,
                                      .log = allocation->log,
                                      .last_logged = (end - 1) / HOST_PAGE},
                            .next = all_watches,
                            .link = &all_watches};
    if (order_is_checked() && is_writable && first < last)
        watch->pages.protectable = (struct span){first, last - first};
    watch->has_edges = is_writable && (!watch->pages.protectable.size || skew || last * HOST_PAGE < end);
    if (all_watches) all_watches->link = &watch->next;
    all_watches = watch;
    total_cost += page_watch_cost(&watch->pages);
    edged_count += watch->has_edges;
    uintptr_t start = (uintptr_t)allocation->start;
    if (arena_holds(allocation->start) || !watch->pages.protectable.size) return watch;
    if (start < lowest_foreign) lowest_foreign = start;
    if ((uintptr_t)watch->pages.base + last * HOST_PAGE > highest_foreign)
        highest_foreign = (uintptr_t)watch->pages.base + last * HOST_PAGE;
    return watch;
}

bool watches_may_cover(const void *start, size_t size) {
    return (uintptr_t)start < highest_foreign && (uintptr_t)start + size > lowest_foreign;
}

void watch_note_change(void *allocation, struct span bytes) {
    struct watch *watch = ((struct allocation *)allocation)->watch;
    if (watch) page_watch_note_change(&watch->pages, bytes);
}

const struct page_watch *watch_pages(const struct watch *watch) {
    return &watch->pages;
}

static void forget_finished(struct watch *watch) {
    size_t kept = 0;
    for (size_t i = 0; i < watch->commands.count; i++) {
        if (watch->commands.items[i]->is_watched)
            watch->commands.items[kept++] = watch->commands.items[i];
        else
            order_drop(watch->commands.items[i]);
    }
    watch->commands.count = kept;
}

void watch_destroy(struct watch *watch) {
    if (!watch) return;
    page_watch_end(&watch->pages);
    *watch->link = watch->next;
    if (watch->next) watch->next->link = watch->link;
    total_cost -= page_watch_cost(&watch->pages);
    edged_count -= watch->has_edges;
    for (size_t i = 0; i < watch->commands.count; i++) order_drop(watch->commands.items[i]);
    ARRAY_FREE(watch->commands);
    free(watch->edges);
    free(watch);
}

/* ---- Edges ---- */

static struct span edge_of(const struct watch *watch, unsigned side) {
    size_t size = watch->allocation->size, skew = allocation_skew(watch->allocation);
    if (!watch->pages.protectable.size) return (struct span){0, side ? 0 : size};
    size_t end = span_end(watch->pages.protectable) * HOST_PAGE - skew;
    return side ? (struct span){end, end < size ? size - end : 0}
                : (struct span){0, watch->pages.protectable.offset * HOST_PAGE - skew};
}

static void copy_edges(struct watch *watch) {
    struct span head = edge_of(watch, 0), tail = edge_of(watch, 1);
    if (!watch->edges) watch->edges = malloc(head.size + tail.size + 1);
    if (!watch->edges) return;
    memcpy(watch->edges, watch->allocation->start, head.size);
    memcpy(watch->edges + head.size, watch->allocation->start + tail.offset, tail.size);
    watch->functions_seen = host_functions_begun();
    if (!watch->is_compared && ARRAY_PUSH(compared, watch->allocation))
        watch->is_compared = allocation_hold(watch->allocation);
}

static bool has_edges_in_use(const struct watch *watch) {
    const struct allocation *allocation = watch->allocation;
    size_t last = (allocation_skew(allocation) + allocation->size - 1) / HOST_PAGE;
    return access_log_unobserved_use(allocation->log, 0) || access_log_unobserved_use(allocation->log, last);
}

/* What a host function or a running command has changed cannot be told from the host's own writes. */
static void compare_edges(struct watch *watch) {
    if (!watch || !watch->is_compared) return;
    const unsigned char *copy = watch->edges, *bytes = watch->allocation->start;
    bool is_sure = watch->functions_seen == host_functions_begun() && !scheduler_has_functions() &&
                   !commands_are_entered() && has_edges_in_use(watch);
    struct caller place = {0};
    for (unsigned side = 0; side < 2 && is_sure; copy += edge_of(watch, side++).size) {
        struct span edge = edge_of(watch, side);
        if (memcmp(copy, bytes + edge.offset, edge.size) == 0) continue;
        caller_capture(&place);
        for (size_t at = 0, end; at < edge.size; at = end + 1) {
            for (end = at; end < edge.size && copy[end] != bytes[edge.offset + end];) end++;
            if (end > at)
                races_check_host(&(struct host_access){.allocation = watch->allocation,
                                                       .bytes = {edge.offset + at, end - at},
                                                       .writes = true,
                                                       .place = &place,
                                                       .is_before_place = true});
        }
    }
    copy_edges(watch);
}

void watches_compare(const struct command *command) {
    if (!compared.count) return;
    for (size_t i = 0; command && i < command->reach.count; i++)
        compare_edges(command->reach.items[i].allocation->watch);
    for (size_t i = !command || command->reaches_all ? compared.count : 0; i-- > 0;) {
        struct allocation *allocation = compared.items[i];
        if (allocation->watch && has_edges_in_use(allocation->watch)) {
            compare_edges(allocation->watch);
            continue;
        }
        if (allocation->watch) allocation->watch->is_compared = false;
        compared.items[i] = compared.items[--compared.count];
        allocation_drop(allocation);
    }
}

/* ---- Commands ---- */

bool watches_prefer_to_run(const struct command *command) {
    if (!command->task) return false;
    size_t cost = command->reaches_all ? total_cost : 0;
    bool has_edges = command->reaches_all && edged_count;
    for (size_t i = 0; i < command->reach.count; i++) {
        const struct watch *watch = command->reach.items[i].allocation->watch;
        cost += watch && !watch->pages.writers && !command->reaches_all ? page_watch_cost(&watch->pages) : 0;
        has_edges |= watch && watch->has_edges;
    }
    return has_edges || command->task->uses_ordinary_memory ||
           page_watch_is_too_costly(cost, command->task->effort);
}

void watches_guard(struct command *command) {
    struct call ignored = {0};
    for (struct watch *watch = all_watches; watch && command->reaches_all && !command->running;
         watch = watch->next) {
        command_reach(&ignored, command, watch->allocation, true, command->signals_all);
        if (order_is_checked()) access_log_claim(watch->allocation->log, &command->order, true);
    }
    bool is_in_sight = false;
    command->is_watched = !command->talks;
    for (size_t i = 0; i < command->reach.count && command->is_watched; i++) {
        struct reach *reach = &command->reach.items[i];
        struct watch *watch = reach->allocation->watch;
        if (!watch) continue;
        is_in_sight |= watch->has_edges;
        if (watch->commands.count == watch->commands.capacity) forget_finished(watch);
        reach->is_counted = ARRAY_PUSH(watch->commands, command) && order_hold(command);
        if (reach->is_counted) page_watch_count_user(&watch->pages, reach->writes, 1);
    }
    /* The host may poll where no fault tells of it. */
    if (is_in_sight && command->manner == MANNER_CONVERSES) scheduler_let_talk(command);
    if (is_in_sight) scheduler_flush_later(command);
}

void watches_release(struct command *command) {
    bool was_watched = command->is_watched;
    command->is_watched = false;
    for (size_t i = 0; i < command->reach.count && was_watched; i++) {
        const struct reach *reach = &command->reach.items[i];
        struct watch *watch = reach->allocation->watch;
        if (!watch || !reach->is_counted) continue;
        page_watch_count_user(&watch->pages, reach->writes, (size_t)-1);
        if (!watch->pages.readers && !watch->pages.writers) forget_finished(watch);
    }
}

void watch_open_all(const struct allocation *allocation, bool opened) {
    struct watch *watch = allocation->watch;
    if (watch && !protection_has_keys()) page_watch_admit(&watch->pages, opened);
}

static void admit(struct watch *watch, bool is_entering) {
    if (!watch) return;
    watch_open_all(watch->allocation, is_entering);
    if (!is_entering && watch->has_edges && order_is_checked()) copy_edges(watch);
}

void watches_admit(const struct command *command, bool is_entering) {
    for (size_t i = 0; i < command->reach.count && !command->reaches_all; i++)
        admit(command->reach.items[i].allocation->watch, is_entering);
    bool concerns_all = command->reaches_all && (edged_count || !protection_has_keys());
    for (struct watch *watch = all_watches; watch && concerns_all; watch = watch->next)
        admit(watch, is_entering);
}

/* ---- The host ---- */

static bool signals_through(const struct command *command, const struct allocation *allocation) {
    for (size_t i = 0; i < command->reach.count; i++)
        if (command->reach.items[i].allocation == allocation && command->reach.items[i].signals) return true;
    return false;
}

void watch_prepare_for_host(struct allocation *allocation) {
    if (!allocation->watch || (!allocation->watch->pages.readers && !allocation->watch->pages.writers))
        return;
    command_list commands = {0};
    forget_finished(allocation->watch);
    for (size_t i = 0; i < allocation->watch->commands.count; i++)
        if (ARRAY_PUSH(commands, allocation->watch->commands.items[i]))
            order_hold(commands.items[commands.count - 1]);
    for (size_t i = 0; i < commands.count; i++) {
        struct command *command = commands.items[i];
        if (command->manner == MANNER_CONVERSES && signals_through(command, allocation)) {
            scheduler_run_ahead(command);
            scheduler_let_talk(command);
        } else {
            scheduler_catch_up(command);
        }
        order_drop(command);
    }
    ARRAY_FREE(commands);
}

void watch_judge_host(const struct host_access *access) {
    struct allocation *allocation = (struct allocation *)access->allocation;
    struct watch *watch = allocation->watch;
    if (!watch || !order_is_checked()) return;
    races_check_host(access);
    struct span page = {(allocation_skew(allocation) + access->bytes.offset) / HOST_PAGE, 1};
    if (host_function_running() && (watch->pages.readers || watch->pages.writers) &&
        (watch->pages.lent.size || (ARRAY_PUSH(borrowed, allocation) && allocation_hold(allocation)))) {
        page.size = PAGES_PER_LOAN;
        watch->pages.lent = span_hull(watch->pages.lent, page);
    }
    page_watch_mark_stale(&watch->pages, page); /* it may be one of the gaps */
    page_watches_settle();
}

void watches_take_back(void) {
    while (borrowed.count) {
        struct allocation *allocation = borrowed.items[--borrowed.count];
        if (allocation->watch) {
            page_watch_mark_stale(&allocation->watch->pages, allocation->watch->pages.lent);
            allocation->watch->pages.lent = (struct span){0};
        }
        allocation_drop(allocation);
    }
}
