#include "cuda/core/host_access.h"

#include "cuda/core/scheduler.h"
#include "cuda/core/watch.h"
#include "host/guard.h"
#include "report/channel.h"
#include "report/host.h"
#include "report/rules/cuda.h"
#include "source/python.h"

/* ---- Memory that is not the host's to touch at any time ---- */

static bool is_watched(const struct allocation *allocation) {
    return allocation && allocation->watch && !allocation->gone;
}

static void report_and_admit(const unsigned char *address, bool writes, const struct caller *place) {
    scheduler_run_ahead(NULL); /* so that the program goes on with the values that it expects */
    const struct allocation *allocation = allocation_find(address);
    bool is_stale = allocation && allocation_is_on_host(allocation);
    struct finding *finding = host_finding(is_stale ? &rule_cuda_use_after_free : &rule_host_access, place);
    finding_message(finding, "host code %s %s", writes ? "writes" : "reads",
                    is_stale ? "memory that has been freed" : "through a device pointer");
    if (allocation) {
        finding_note(finding, "at offset %td of an allocation of %zu bytes", address - allocation->start,
                     allocation->size);
        allocation_relate(allocation, finding);
        if (!is_watched(allocation)) arena_admit(allocation_pages(allocation));
    }
    finding_note(finding, "with a GPU, the program crashes here");
    if (finding) channel_submit(finding);
}

/* ---- Memory that commands may be using ---- */

static void judge(struct allocation *allocation, struct span addresses, bool writes,
                  const struct caller *place) {
    struct span bytes = span_common(addresses, (struct span){(uintptr_t)allocation->start, allocation->size});
    bytes.offset = bytes.size ? bytes.offset - (uintptr_t)allocation->start : 0;
    watch_judge_host(
        &(struct host_access){.allocation = allocation, .bytes = bytes, .writes = writes, .place = place});
}

static void let_through(struct allocation *allocation, const struct host_fault *fault,
                        const struct caller *place) {
    if (!guard_is_stepping()) watch_prepare_for_host(allocation);
    judge(allocation, guard_addresses(fault), fault->writes, place);
    if (allocation->watch) guard_let_through(fault, watch_pages(allocation->watch));
}

/* ---- Faults and system calls ---- */

static bool covers(const void *start, size_t size) {
    return arena_holds(start) || watches_may_cover(start, size);
}

static bool handle(const struct host_fault *fault) {
    struct pages page = {fault->page, HOST_PAGE};
    struct caller place = guard_place(fault);
    /* Other pages may be Python's own, in the middle of an allocation. */
    if (arena_holds(page.start) && !runtime_is_locked_here() && !guard_runs_command()) {
        python_note_stack();
        python_noted_stack(place.python);
    }
    runtime_lock();
    struct allocation *allocation = allocation_hold(allocation_find(page.start));
    bool is_handled = false;
    if (guard_runs_command()) {
        /* Such as a kernel whose memory another thread has just freed. */
        is_handled = (allocation || arena_holds(page.start)) &&
                     (view_give(fault->context, VIEW_DEVICE) || arena_admit(page));
    } else if (is_watched(allocation)) {
        is_handled = guard_may_be_ours(
            fault, page_watch_forbids(watch_pages(allocation->watch), page.start, fault->writes));
        if (is_handled) let_through(allocation, fault, &place);
    } else if (arena_holds(page.start)) {
        report_and_admit(fault->address, fault->writes, &place);
        is_handled = arena_admit(page);
    } else {
        is_handled = guard_may_be_ours(fault, false);
    }
    allocation_drop(allocation);
    runtime_unlock();
    return is_handled;
}

static void *open_buffer(const void *start, size_t size) {
    (void)size;
    runtime_lock();
    struct allocation *allocation = allocation_hold(allocation_find(start));
    if (is_watched(allocation)) {
        watch_prepare_for_host(allocation);
        watch_open_all(allocation, true);
    } else if (allocation && settings_get()->checks & CHECK_BIT(KIND_BOUNDS)) {
        scheduler_run_ahead(NULL);
        arena_admit(allocation_pages(allocation));
    }
    runtime_unlock();
    return allocation;
}

static void close_buffer(void *opened, const void *start, size_t used, bool written) {
    struct allocation *allocation = opened;
    struct caller place = guard_place(NULL);
    runtime_lock();
    if (is_watched(allocation))
        judge(allocation, (struct span){(uintptr_t)start, used}, written, &place);
    else if (used)
        report_and_admit(start, written, &place);
    watch_open_all(allocation, false);
    allocation_drop(allocation);
    runtime_unlock();
}

void host_accesses_watch(void) {
    static const struct guard_client client = {covers,         handle,      runtime_lock,
                                               runtime_unlock, open_buffer, close_buffer};
    if (settings_get()->checks & (CHECK_BIT(KIND_BOUNDS) | CHECK_BIT(KIND_RACE))) guard_start(&client);
}
