#include "cuda/core/allocation.h"

#include "cuda/core/capture.h"
#include "cuda/core/context.h"
#include "cuda/core/host_access.h"
#include "cuda/core/scheduler.h"
#include "cuda/core/texture.h"
#include "cuda/core/watch.h"
#include "host/leaks.h"
#include "report/host.h"
#include "report/rules/cuda.h"

#include <search.h>
#include <unistd.h>

enum {
    REMEMBERED_FREES = 64,
    SLACK = 512 /* how far before or after an allocation a pointer still counts as its own */
};

static void *by_address; /* a tree */
static struct allocation *table, *recently_freed[REMEMBERED_FREES];
static size_t table_count, free_count, device_bytes, on_host_count;

static bool is_adopted(const struct allocation *allocation) {
    return allocation->kind >= MEMORY_REGISTERED;
}

static enum arena arena_of(const struct allocation *allocation) {
    return allocation_is_on_host(allocation) ? ARENA_OPEN : ARENA_SEALED;
}

struct pages allocation_pages(const struct allocation *allocation) {
    size_t size = (allocation->size + 2 * SLACK + HOST_PAGE - 1) / HOST_PAGE * HOST_PAGE;
    return (struct pages){allocation->start, size};
}

/* The addresses that count as its own. */
static struct span territory(const struct allocation *allocation) {
    if (is_adopted(allocation)) return (struct span){(uintptr_t)allocation->start, allocation->size};
    return (struct span){(uintptr_t)allocation->start - SLACK, allocation_pages(allocation).size};
}

/* Those that overlap are equal. */
static int compare_allocations(const void *left, const void *right) {
    struct span a = territory(left), b = territory(right);
    return a.offset < b.offset ? -(b.offset - a.offset >= a.size) : a.offset - b.offset >= b.size;
}

static struct allocation *find_any(const void *start, size_t size) {
    struct allocation range;
    range.kind = MEMORY_REGISTERED;
    range.start = (unsigned char *)start;
    range.size = size;
    struct allocation **found = (struct allocation **)tfind(&range, &by_address, compare_allocations);
    return found ? *found : NULL;
}

struct allocation *allocation_find(const void *address) {
    return find_any(address, 1);
}

bool allocation_overlaps(const void *start, size_t size) {
    return find_any(start, size);
}

struct allocation *allocations_first(void) {
    return table;
}

size_t allocation_count(void) {
    return table_count;
}

bool allocations_on_host_exist(void) {
    return on_host_count;
}

/* The shadows that the checks keep need room too. */
size_t memory_total(void) {
    return (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
}

size_t memory_available(void) {
    return memory_total() - device_bytes;
}

static char *describe(void *context) {
    const struct allocation *allocation = context;
    char *made = caller_describe(&allocation->made_at);
    char *freed = allocation->freed ? caller_describe(&allocation->freed_at) : NULL;
    char *description = made ? string_printf("allocated by %s at %s%s%s", allocation->maker, made,
                                             freed ? " and freed at " : "", freed ? freed : "")
                             : NULL;
    free(made);
    free(freed);
    return description;
}

/* ---- Its life ---- */

struct allocation *allocation_hold(struct allocation *allocation) {
    if (allocation) allocation->holds++;
    return allocation;
}

void allocation_drop(struct allocation *allocation) {
    if (!allocation || --allocation->holds) return;
    watch_destroy(allocation->watch);
    access_log_destroy(allocation->log);
    if (!is_adopted(allocation)) arena_recycle(arena_of(allocation), allocation_pages(allocation));
    storage_destroy(allocation->storage);
    free(allocation->advice);
    free(allocation);
}

static bool complete(struct allocation *allocation, bool is_writable) {
    bool is_on_host = allocation_is_on_host(allocation);
    allocation->storage = storage_borrow(allocation->start, allocation->size);
    allocation->log = access_log_create(allocation_skew(allocation) + allocation->size,
                                        is_on_host ? watch_note_change : NULL, allocation);
    if (is_on_host) allocation->watch = watch_create(allocation, is_writable);
    return allocation->storage && allocation->log && (allocation->watch || !is_on_host) &&
           tsearch(allocation, &by_address, compare_allocations);
}

struct allocation *allocation_adopt(struct call *call, enum memory_kind kind, void *start, size_t size,
                                    bool is_writable) {
    struct allocation *allocation = start ? malloc(sizeof *allocation) : NULL;
    if (allocation)
        *allocation = (struct allocation){.kind = kind,
                                          .start = start,
                                          .size = size,
                                          .maker = call->name,
                                          .context = call->context,
                                          .holds = 1,
                                          .next = table,
                                          .link = &table};
    if (!allocation || !complete(allocation, is_writable)) {
        allocation_drop(allocation);
        call_decline(call, cudaErrorMemoryAllocation);
        return NULL;
    }
    if (table) table->link = &allocation->next;
    table = allocation;
    table_count++;
    on_host_count += allocation_is_on_host(allocation);
    caller_capture(&allocation->made_at);
    if (allocation_is_from_call(allocation)) storage_set_describer(allocation->storage, describe, allocation);
    if (is_adopted(allocation)) storage_share_with_host(allocation->storage, false);
    return allocation;
}

static void forget(struct allocation *allocation) {
    if (!allocation) return;
    tdelete(allocation, &by_address, compare_allocations);
    table_count--;
    *allocation->link = allocation->next;
    if (allocation->next) allocation->next->link = allocation->link;
    allocation_drop(allocation);
}

/* Frees that are still queued may make room, and so may the addresses that freed allocations keep. */
static unsigned char *find_room(const struct allocation *plan) {
    if (plan->size > memory_total()) return NULL;
    if (plan->size > memory_available()) scheduler_run_ahead(NULL);
    if (plan->size > memory_available()) return NULL;
    unsigned char *start = arena_claim(arena_of(plan), allocation_pages(plan).size);
    for (size_t i = 0; !start && i < REMEMBERED_FREES; i++) {
        forget(recently_freed[i]);
        recently_freed[i] = NULL;
        start = arena_claim(arena_of(plan), allocation_pages(plan).size);
    }
    return start;
}

struct allocation *allocation_create(struct call *call, enum memory_kind kind, size_t size) {
    struct allocation *allocation =
        allocation_adopt(call, kind, find_room(&(struct allocation){.kind = kind, .size = size}), size, true);
    if (!allocation) return NULL;
    host_accesses_watch();
    device_bytes += size;
    if (allocation_is_on_host(allocation))
        storage_share_with_host(allocation->storage, settings_get()->checks & CHECK_BIT(KIND_UNINITIALISED));
    else
        storage_undefine(allocation->storage, 0, size);
    return allocation;
}

void allocation_note_free(struct allocation *allocation) {
    allocation->freed = true;
    caller_capture(&allocation->freed_at);
}

static void remember_free(struct allocation *allocation) {
    struct allocation **slot = &recently_freed[free_count++ % REMEMBERED_FREES];
    forget(*slot);
    *slot = allocation;
}

void allocation_release(struct allocation *allocation) {
    if (allocation->gone) return;
    allocation->gone = true;
    on_host_count -= allocation_is_on_host(allocation);
    textures_lose_memory(allocation);
    watch_destroy(allocation->watch);
    allocation->watch = NULL;
    if (is_adopted(allocation)) {
        forget(allocation);
        return;
    }
    device_bytes -= allocation->size;
    arena_retire(arena_of(allocation), allocation_pages(allocation));
    /* Its shadows need not be kept in memory, but a kernel on another thread may be reading them. */
    if (!commands_are_entered()) storage_define(allocation->storage, 0, allocation->size);
    if (!allocation->is_reusable) remember_free(allocation);
}

void allocation_revive(struct allocation *allocation) {
    allocation->gone = false;
    device_bytes += allocation->size;
}

void allocation_leave_graph(struct allocation *allocation) {
    if (allocation->is_reusable && allocation->gone) remember_free(allocation);
    allocation->is_reusable = false;
}

void allocation_free(struct allocation *allocation) {
    allocation_note_free(allocation);
    allocation_release(allocation);
}

static bool belongs_to(const struct allocation *allocation, unsigned context) {
    return !allocation->freed &&
           (context == ANY_CONTEXT || (allocation->context == context && !allocation->from_pool));
}

void allocations_reset(unsigned context) {
    ARRAY(struct allocation *) doomed = {0};
    for (struct allocation *allocation = table; allocation; allocation = allocation->next)
        if (belongs_to(allocation, context)) (void)ARRAY_PUSH(doomed, allocation);
    for (size_t i = 0; i < doomed.count; i++) allocation_free(doomed.items[i]);
    ARRAY_FREE(doomed);
}

const char *allocation_noun(const struct allocation *allocation) {
    if (allocation_is_pinned(allocation))
        return allocation->kind == MEMORY_PINNED ? "pinned memory" : "registered memory";
    return allocation_is_on_host(allocation)  ? "managed memory"
           : allocation->kind == MEMORY_ARRAY ? "array"
                                              : "device memory";
}

void allocations_list_leaks(unsigned context) {
    for (const struct allocation *allocation = table; allocation; allocation = allocation->next)
        if (belongs_to(allocation, context) && allocation_is_from_call(allocation) && !allocation->name)
            leak_add(allocation_noun(allocation), allocation->maker, &allocation->made_at, allocation->size);
}

/* ---- For commands and calls ---- */

struct binding allocation_binding(const struct allocation *allocation) {
    return (struct binding){.storage = allocation->storage,
                            .span = {0, allocation->size},
                            .no_write = allocation_is_read_only(allocation),
                            .no_write_because = allocation_is_read_only(allocation)
                                                    ? "was registered with cudaHostRegisterReadOnly"
                                                    : NULL,
                            .freed = allocation->gone,
                            .host_visible = allocation_is_on_host(allocation)};
}

void allocation_relate(const struct allocation *allocation, struct finding *finding) {
    if (allocation->freed) finding_relate_caller(finding, &allocation->freed_at, "freed here");
    if (allocation_is_from_call(allocation))
        finding_relate_caller(finding, &allocation->made_at, "allocated here");
}

bool allocation_check(struct call *call, const struct allocation *allocation, const void *start, size_t size,
                      const char *role) {
    if (!call_ok(call)) return false;
    size_t offset = (uintptr_t)start - (uintptr_t)allocation->start;
    if (allocation->freed && !(allocation->is_reusable && call_graph(call)))
        call_fail(call, cudaErrorInvalidValue, &rule_cuda_use_after_free, "%s has been freed", role);
    else if (offset > allocation->size || size > allocation->size - offset)
        call_fail(call, cudaErrorInvalidValue, &rule_cuda_copy_bounds,
                  "%zu bytes at offset %td of %s, which has %zu", size, (ptrdiff_t)offset, role,
                  allocation->size);
    if (!call_ok(call)) allocation_relate(allocation, call->finding);
    return call_ok(call);
}
