#include "opencl/shared_faults.h"

#include "host/guard.h"
#include "opencl/scheduler.h"
#include "opencl/shared.h"
#include "opencl/shared_watch.h"
#include "source/python.h"

struct trespass {
    struct memory_object *memory;
    struct span bytes;
    bool writes;
    const struct host_fault *fault; /* null for a system call */
};

/* ---- Reports ---- */

/* Unwinding is slow, and most faults are harmless, so it is left until here. */
static struct finding *finding_for(const struct trespass *access, const struct rule *rule, const char *what) {
    struct caller place = guard_place(access->fault);
    python_noted_stack(place.python);
    struct finding *finding = host_finding(rule, &place);
    finding_message(finding, "host code %s %s", access->writes ? "writes" : "reads", what);
    finding_note(finding, "at offset %zu of %zu bytes from %s", access->bytes.offset,
                 access->memory->span.size, access->memory->creator);
    return finding;
}

static void submit(struct finding *finding, const struct memory_object *memory) {
    callback_direct_errors(&context_of(memory)->listener);
    finding_relate_caller(finding, &memory->created_by, "allocated here");
    if (memory->watch->is_lost) finding_relate_caller(finding, &memory->freed_by, "freed here");
    if (finding) channel_submit(finding);
}

/* The program goes on, and one loop gives one finding. */
static void submit_and_admit(struct finding *finding, const struct memory_object *memory) {
    submit(finding, memory);
    shared_watch_set_ajar(memory->watch);
}

/* ---- Coarse memory ---- */

/* Of those around the first byte, the one that comes closest to allowing the access. */
static const struct window *best_window(const struct trespass *access, bool *allows) {
    const struct shared_watch *watch = access->memory->watch;
    const struct window *best = NULL;
    for (size_t i = 0; i < watch->windows.count && !*allows; i++) {
        const struct window *window = &watch->windows.items[i];
        if (access->bytes.offset - window->bytes.offset >= window->bytes.size) continue;
        bool has_right = window->writes || !access->writes;
        if (!best || has_right) best = window;
        *allows = has_right && window->map->order.observed_at;
    }
    return best;
}

static void judge_coarse(struct trespass access) {
    for (size_t end = span_end(access.bytes); access.bytes.offset < end;) {
        bool allows = false;
        const struct window *window = best_window(&access, &allows);
        if (allows) {
            access.bytes.offset = span_end(window->bytes);
            continue;
        }
        struct finding *finding =
            !window ? finding_for(&access, &rule_shared_unmapped, "coarse-grained memory that is not mapped")
            : access.writes && !window->writes
                ? finding_for(&access, &rule_read_mapping_written,
                              "to a region mapped with CL_MAP_READ alone")
                : finding_for(&access, &rule_shared_unmapped,
                              "coarse-grained memory before it has waited for the map");
        if (window) finding_relate_caller(finding, &window->map->caller, "mapped here");
        submit_and_admit(finding, access.memory);
        return;
    }
}

/* ---- Memory that commands may be using ---- */

static void report_race(const struct trespass *access, const struct command_race *race) {
    const struct queued_command *command = (const struct queued_command *)race->other;
    char *title = command_title(command),
         *what = string_printf("memory that %s may still be %s", title ? title : "a command",
                               race->other_type == ACCESS_READ ? "reading" : "writing");
    struct finding *finding = finding_for(access, &rule_shared_in_use, what ? what : "memory that is in use");
    if (command->kernel) finding_kernel(finding, command->kernel);
    finding_relate_caller(finding, &command->caller, "that command was enqueued here");
    submit(finding, access->memory);
    free(title);
    free(what);
}

/* After a race the host counts as having waited, so that one missing wait gives one finding. So it does after
 * a kernel's signal. */
static void judge_order(struct trespass access) {
    struct touch touch = {.type = access.writes ? ACCESS_WRITE : ACCESS_READ};
    page_set_add(&touch.bytes, access.bytes);
    for (bool is_signal = true; is_signal;) {
        struct command_race race = {0};
        access_log_find_race(access.memory->log, &(struct order_node){.follows = order_tick()}, &touch, NULL,
                             NULL, &race);
        if (!race.other) break;
        is_signal =
            ((struct queued_command *)race.other)->converses && access.memory->svm_flags & CL_MEM_SVM_ATOMICS;
        access.bytes = race.bytes;
        if (!is_signal) report_race(&access, &race);
        order_observe(race.other);
    }
    page_set_free(&touch.bytes);
}

static void judge(struct memory_object *memory, struct span addresses, bool writes,
                  const struct host_fault *fault) {
    struct shared_watch *watch = memory->watch;
    struct span bytes = {addresses.offset - (uintptr_t)shared_start(memory), addresses.size};
    struct trespass access = {memory, bytes, writes, fault}, inside = access;
    inside.bytes = span_common(bytes, memory->span);
    if (!bytes.size || watch->is_ajar) return;
    if (watch->is_lost)
        submit_and_admit(finding_for(&access, &rule_shared_freed, "memory that has been freed"), memory);
    else if (memory->sharing == SHARING_DEVICE)
        submit_and_admit(
            finding_for(&access, &rule_device_memory_on_host, "memory that only the device can reach"),
            memory);
    else if (memory->sharing == SHARING_COARSE)
        judge_coarse(inside);
    else if (inside.bytes.size)
        judge_order(inside);
    page_watch_mark_stale(&watch->pages,
                          (struct span){bytes.offset / HOST_PAGE, 1}); /* it may be one of the gaps */
    page_watches_settle();
}

/* ---- Faults and system calls ---- */

/* The driver's work on a thread that is in the program's code. */
struct visit {
    struct memory_object *memory; /* held; null if it has gone meanwhile */
    struct opencl_callback *due;
    struct float_mode host_mode;
    enum view host_view;
};

static struct visit begin_visit(const void *address) {
    if (!driver_is_locked_here()) python_note_stack();
    driver_lock_again();
    struct shared_watch *watch = shared_watch_at(address);
    return (struct visit){watch ? object_hold(watch->memory) : NULL, callbacks_take_due(), float_mode_enter(),
                          view_take(VIEW_DEVICE)};
}

static void end_visit(struct visit visit) {
    object_drop(visit.memory);
    scheduler_pass_on_callbacks(visit.due);
    view_take(visit.host_view);
    float_mode_leave(visit.host_mode);
    driver_unlock_again();
}

static bool covers(const void *start, size_t size) {
    (void)size;
    return shared_watch_at(start);
}

/* Such as a copy from a mapping's pointer, or a worker that is older than the keys. */
static bool admit_driver(const struct host_fault *fault) {
    if (view_give(fault->context, VIEW_DEVICE)) return true;
    driver_lock_again();
    struct shared_watch *watch = shared_watch_at(fault->page);
    bool is_ours =
        guard_may_be_ours(fault, watch && page_watch_forbids(&watch->pages, fault->page, fault->writes));
    if (watch) shared_watch_set_ajar(watch);
    driver_unlock_again();
    return is_ours;
}

static bool handle(const struct host_fault *fault) {
    if (guard_runs_command()) return admit_driver(fault);
    struct visit visit = begin_visit(fault->page);
    struct shared_watch *watch = visit.memory ? visit.memory->watch : NULL;
    bool is_forbidden = watch && page_watch_forbids(&watch->pages, fault->page, fault->writes),
         is_ours = guard_may_be_ours(fault, is_forbidden);
    if (is_forbidden) {
        if (!guard_is_stepping()) shared_watch_prepare_for_host(watch);
        judge(visit.memory, guard_addresses(fault), fault->writes, fault);
        guard_let_through(fault, &watch->pages);
    }
    end_visit(visit);
    return is_ours;
}

static void *open_buffer(const void *start, size_t size) {
    (void)size;
    struct visit visit = begin_visit(start);
    if (visit.memory) {
        shared_watch_prepare_for_host(visit.memory->watch);
        if (!protection_has_keys()) page_watch_admit(&visit.memory->watch->pages, true);
        object_hold(visit.memory);
    }
    end_visit(visit);
    return visit.memory;
}

static void close_buffer(void *opened, const void *start, size_t used, bool written) {
    struct memory_object *memory = opened;
    struct visit visit = begin_visit(NULL);
    visit.memory = memory;
    judge(memory, (struct span){(uintptr_t)start, used}, written, NULL);
    if (!protection_has_keys()) page_watch_admit(&memory->watch->pages, false);
    end_visit(visit);
}

void shared_faults_watch(void) {
    static const struct guard_client client = {
        covers, handle, driver_lock_again, driver_unlock_again, open_buffer, close_buffer};
    protection_has_keys();
    guard_start(&client);
}
