#include "cuda/core/command.h"

#include "cuda/core/scheduler.h"
#include "cuda/core/watch.h"
#include "report/channel.h"
#include "report/host.h"
#include "report/rules/cuda.h"

static unsigned entered_count;
/* Stands for all memory. A command that may reach any of it claims this for writing, and the rest for
 * reading. */
static struct access_log *all_memory;

void *task_create(struct call *call, const struct task_class *class, size_t size) {
    struct task *task = call_ok(call) ? calloc(1, size) : NULL;
    if (!task) {
        call_decline(call, cudaErrorMemoryAllocation);
        return NULL;
    }
    *task = (struct task){.class = class, .holds = 1, .function = call->name};
    if (call->place)
        task->place = *call->place;
    else if (class->run && settings_get()->checks)
        caller_capture(&task->place);
    return task;
}

void *task_hold(void *task) {
    if (task) ((struct task *)task)->holds++;
    return task;
}

void task_drop(void *task) {
    struct task *held = task;
    if (!held || --held->holds) return;
    if (held->class->destroy) held->class->destroy(held);
    free(held);
}

static void destroy(struct order_node *node) {
    free(node);
}

struct command *command_create(struct task *task) {
    static const struct order_class class = {NULL, destroy};
    struct command *command = calloc(1, sizeof *command);
    if (!command) return NULL;
    command->order = (struct order_node){.class = &class, .holds = 1};
    if (!task) return command;
    command->task = task_hold(task);
    command->function = task->function;
    command->kernel = task->kernel;
    command->returns_early = task->returns_early;
    command->verb = task->class->verb;
    command->place = task->place;
    return command;
}

/* ---- What it may reach ---- */

void command_reach(struct call *call, struct command *command, struct allocation *allocation, bool writes,
                   bool signals) {
    if (ARRAY_PUSH(command->reach, (struct reach){allocation, writes, signals, false}))
        allocation_hold(allocation);
    else
        call_decline(call, cudaErrorMemoryAllocation);
}

static int compare_reaches(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const struct reach *)left)->allocation->storage,
              b = (uintptr_t)((const struct reach *)right)->allocation->storage;
    return (a > b) - (a < b);
}

/* Into the order in which the engine, too, locks storages. */
void command_merge_reaches(struct command *command) {
    struct reach *reach = command->reach.items;
    size_t kept = 0;
    if (command->reach.count > 1) qsort(reach, command->reach.count, sizeof *reach, compare_reaches);
    for (size_t i = 0; i < command->reach.count; i++) {
        if (!kept || reach[kept - 1].allocation != reach[i].allocation) {
            reach[kept++] = reach[i];
            continue;
        }
        reach[kept - 1].writes |= reach[i].writes;
        reach[kept - 1].signals |= reach[i].signals;
        allocation_drop(reach[i].allocation);
    }
    command->reach.count = kept;
}

bool command_claim(struct command *command) {
    command_merge_reaches(command);
    if (!order_is_checked() || (!command->reach.count && !command->reaches_all)) return true;
    if (!all_memory) all_memory = access_log_create(0, NULL, NULL);
    bool fits = all_memory && access_log_claim(all_memory, &command->order, command->reaches_all);
    for (const struct reach *reach = command->reach.items;
         fits && reach < command->reach.items + command->reach.count; reach++)
        fits = access_log_claim(reach->allocation->log, &command->order, reach->writes);
    return fits;
}

bool command_is_contended(const struct command *command) {
    bool is_contended =
        all_memory && (command->reach.count || command->reaches_all) && access_log_is_contended(all_memory);
    for (size_t i = 0; i < command->reach.count; i++)
        is_contended |= access_log_is_contended(command->reach.items[i].allocation->log);
    return is_contended;
}

void command_release(struct command *command) {
    for (size_t i = 0; i < command->reach.count; i++) allocation_drop(command->reach.items[i].allocation);
    ARRAY_FREE(command->reach);
    task_drop(command->task);
    command->task = NULL;
}

/* ---- Running ---- */

void command_enter(struct command *command) {
    struct span sealed = {0, command->reaches_all ? SIZE_MAX : 0};
    for (size_t i = 0; i < command->reach.count && !protection_has_keys(); i++) {
        const struct allocation *allocation = command->reach.items[i].allocation;
        if (!allocation_is_on_host(allocation))
            sealed = span_hull(sealed, (struct span){(uintptr_t)allocation->start, allocation->size});
    }
    command->earlier_view = arena_unseal((const void *)sealed.offset, sealed.size);
    watches_admit(command, true);
    entered_count++;
    command->lock_depth = runtime_leave();
}

void command_leave(struct command *command) {
    runtime_return(command->lock_depth);
    entered_count--;
    watches_admit(command, false);
    arena_seal(command->earlier_view);
}

bool commands_are_entered(void) {
    return entered_count;
}

void command_lock_storages(struct command *command, bool locked) {
    for (const struct reach *reach = command->reach.items;
         reach < command->reach.items + command->reach.count; reach++) {
        if (locked)
            storage_lock(reach->allocation->storage, reach->writes);
        else
            storage_unlock(reach->allocation->storage);
    }
}

bool command_finds(const struct command *command, const struct allocation *allocation, const char *role) {
    if (!allocation || !allocation->gone) return true;
    struct finding *finding = host_finding(&rule_cuda_use_after_free, &command->place);
    finding_message(finding, "%s: %s has been freed, or is not yet allocated, when this work runs",
                    command->function, role);
    allocation_relate(allocation, finding);
    if (finding) channel_submit(finding);
    return false;
}

/* ---- What it touched ---- */

bool command_needs_bytes(const struct command *command, const struct allocation *allocation) {
    if (!order_is_checked() || !all_memory) return false;
    if (!command->awaited || access_log_is_contended(all_memory)) return true;
    if (!allocation) return false;
    /* A host function in another stream may touch it. */
    return access_log_is_contended(allocation->log) ||
           (allocation_is_on_host(allocation) && scheduler_has_functions());
}

/* The engine gives one allocation's bytes together, so only the last few parts can be its own. */
static struct page_set *bytes_for(struct command *command, struct footprint_part model) {
    static _Thread_local struct page_set lost;
    for (size_t i = command->footprint.count; i && command->footprint.items[i - 1].log == model.log; i--)
        if (command->footprint.items[i - 1].touch.type == model.touch.type)
            return &command->footprint.items[i - 1].touch.bytes;
    if (ARRAY_PUSH(command->footprint, model))
        return &command->footprint.items[command->footprint.count - 1].touch.bytes;
    if (!lost.failed) channel_failure("the host has no memory left for checking the order of commands");
    lost.failed = true;
    return &lost;
}

void command_touch(struct command *command, const struct allocation *allocation, enum access_type type,
                   bool signals, struct span bytes) {
    bytes.offset += allocation_skew(allocation);
    page_set_add(
        bytes_for(command,
                  (struct footprint_part){allocation->log, allocation, {.type = type, .signals = signals}}),
        bytes);
}

void command_touch_region(struct command *command, const struct allocation *allocation, enum access_type type,
                          const struct byte_region *region) {
    for (size_t i = 0, count = region_run_count(region); i < count; i++)
        command_touch(command, allocation, type, false, region_run(region, i));
}

void command_touch_object(struct command *command, struct access_log *log, enum access_type type) {
    page_set_add(bytes_for(command, (struct footprint_part){log, NULL, {.type = type}}), (struct span){0, 1});
}
