#include "cuda/core/library.h"

#include "base/float_mode.h"
#include "cuda/core/capture.h"
#include "cuda/core/scheduler.h"
#include "report/channel.h"
#include "report/host.h"
#include "report/rules/cuda.h"
#include "report/rules/kernel.h"

#include <stdalign.h>
#include <stdio.h>
#include <string.h>

struct placed_operand {
    const char *name;
    unsigned use;
    struct allocation *allocation; /* held */
    struct byte_region region;
};

typedef ARRAY(struct placed_operand) placed_operands;
typedef ARRAY(struct operand) unplaced_operands;

struct library_task {
    struct task task;
    placed_operands operands;
    unplaced_operands dependent; /* on device memory */
    void (*run)(const void *arguments), (*release)(const void *arguments);
    alignas(max_align_t) unsigned char arguments[];
};

static void prepare(struct call *call, struct task *task, struct command *command) {
    const struct library_task *self = (struct library_task *)task;
    for (size_t i = 0; i < self->operands.count; i++)
        command_reach(call, command, self->operands.items[i].allocation,
                      self->operands.items[i].use & OPERAND_WRITTEN, false);
    command->reaches_all = self->dependent.count;
}

static void check_values(const struct command *command, const struct placed_operand *operand) {
    for (size_t i = 0, count = region_run_count(&operand->region); i < count; i++) {
        struct span run = region_run(&operand->region, i);
        bool defined = false;
        size_t length = storage_run(operand->allocation->storage, run.offset, run.size, &defined);
        if (defined && length == run.size) continue;
        struct finding *finding = host_finding(&rule_undefined_use, &command->place);
        finding_message(finding, "%s reads bytes of `%s` that nothing has written", command->function,
                        operand->name);
        finding_note(finding, "the first is at offset %zu",
                     run.offset + (defined ? length : 0) - operand->region.offset);
        allocation_relate(operand->allocation, finding);
        if (finding) channel_submit(finding);
        return;
    }
}

/* Null for ordinary memory, and if the call fails. */
static struct allocation *place(struct call *call, const struct operand *operand,
                                struct byte_region *region) {
    char role[64];
    (void)snprintf(role, sizeof role, "`%s`", operand->name);
    struct allocation *allocation = allocation_find(operand->start);
    bool fits = region_at((size_t[3]){0}, (size_t[]){operand->size, operand->counts[0], operand->counts[1]},
                          operand->steps, region);
    if (!call_require(call, operand->start, "%s is null", role)) return NULL;
    if (!allocation && (!(operand->use & OPERAND_ANYWHERE) || arena_holds(operand->start)))
        call_fail(call, cudaErrorInvalidValue, &rule_cuda_copy_bounds,
                  "%s is not in memory that the device can reach", role);
    if (!allocation ||
        !allocation_check(call, allocation, operand->start, fits ? region_extent(region).size : SIZE_MAX,
                          role) ||
        !call_require(call, !(operand->use & OPERAND_WRITTEN) || !allocation_is_read_only(allocation),
                      "%s was registered with cudaHostRegisterReadOnly", role))
        return NULL;
    region->offset = (size_t)((const unsigned char *)operand->start - allocation->start);
    return allocation;
}

/* Gives whether it lies in ordinary memory. */
static bool add_placed(struct call *call, placed_operands *list, const struct operand *operand) {
    struct placed_operand placed = {.name = operand->name, .use = operand->use};
    placed.allocation = place(call, operand, &placed.region);
    if (!placed.allocation) return true;
    if (ARRAY_PUSH(*list, placed))
        allocation_hold(placed.allocation);
    else
        call_decline(call, cudaErrorMemoryAllocation);
    return false;
}

static void free_placed(placed_operands *list) {
    for (size_t i = 0; i < list->count; i++) allocation_drop(list->items[i].allocation);
    ARRAY_FREE(*list);
}

/* ---- Operands that depend on device memory ---- */

static void resolve(struct call *call, const struct operand *operand, unplaced_operands *resolved) {
    const struct operand_bases *bases = &operand->bases;
    if (operand->factor.address && operand->factor.is_zero(operand->factor.type, operand->factor.address))
        return;
    for (size_t i = 0; i < (bases->pointers ? bases->count : 1); i++) {
        struct operand one = *operand;
        if (bases->pointers)
            one.start = bases->pointers[i] ? (char *)bases->pointers[i] + (uintptr_t)one.start : NULL;
        if (!ARRAY_PUSH(*resolved, one)) call_decline(call, cudaErrorMemoryAllocation);
    }
}

static const char *name_late_failure(const struct call *call) {
    (void)call;
    return "no status, since it has returned by then";
}

/* False if the work cannot be done. */
static bool place_dependent(const struct library_task *self, struct command *command, placed_operands *list) {
    struct call call = {
        .name = command->function, .name_failure = name_late_failure, .place = &command->place};
    unplaced_operands resolved = {0};
    command_enter(command);
    command_lock_storages(command, true);
    for (size_t i = 0; i < self->dependent.count; i++) resolve(&call, &self->dependent.items[i], &resolved);
    command_lock_storages(command, false);
    command_leave(command);
    for (size_t i = 0; i < resolved.count && call_ok(&call); i++) {
        const struct operand *operand = &resolved.items[i];
        size_t alignment = operand->bases.alignment;
        if (call_require(&call, !alignment || (uintptr_t)operand->start % alignment == 0,
                         "`%s` is not aligned to its %zu-byte elements", operand->name, alignment))
            add_placed(&call, list, operand);
    }
    ARRAY_FREE(resolved);
    for (size_t i = 0; i < list->count; i++)
        command_reach(&call, command, list->items[i].allocation, list->items[i].use & OPERAND_WRITTEN, false);
    command_merge_reaches(command);
    if (call.finding) channel_submit(call.finding);
    if (call.status == cudaErrorMemoryAllocation) channel_failure("a CUDA library ran out of memory");
    return call_ok(&call);
}

/* ---- Running ---- */

/* False if one is gone. */
static bool touch(struct command *command, const placed_operands *list) {
    for (size_t i = 0; i < list->count; i++) {
        const struct placed_operand *operand = &list->items[i];
        if (!command_finds(command, operand->allocation, "an operand")) return false;
        if (command_needs_bytes(command, operand->allocation))
            command_touch_region(command, operand->allocation,
                                 operand->use & OPERAND_WRITTEN ? ACCESS_WRITE : ACCESS_READ,
                                 &operand->region);
    }
    return true;
}

static void check_read(const struct command *command, const placed_operands *list) {
    for (size_t i = 0; i < list->count && settings_get()->checks & CHECK_BIT(KIND_UNINITIALISED); i++)
        if ((list->items[i].use & (OPERAND_READ | OPERAND_MAY_BE_UNSET)) == OPERAND_READ)
            check_values(command, &list->items[i]);
}

static void define_written(const placed_operands *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].use & OPERAND_WRITTEN)
            region_define(list->items[i].allocation->storage, &list->items[i].region);
}

static void run(struct task *task, struct command *command) {
    const struct library_task *self = (struct library_task *)task;
    if (!touch(command, &self->operands)) return;
    placed_operands dependent = {0};
    bool is_sound =
        !self->dependent.count || (place_dependent(self, command, &dependent) && touch(command, &dependent));
    command_enter(command);
    command_lock_storages(command, true);
    check_read(command, &self->operands);
    if (is_sound) {
        check_read(command, &dependent);
        struct float_mode mode = float_mode_enter();
        self->run(self->arguments);
        float_mode_leave(mode);
        define_written(&self->operands);
        define_written(&dependent);
    }
    command_lock_storages(command, false);
    command_leave(command);
    free_placed(&dependent);
}

static void destroy(struct task *task) {
    struct library_task *self = (struct library_task *)task;
    free_placed(&self->operands);
    ARRAY_FREE(self->dependent);
    if (self->release) self->release(self->arguments);
}

void library_queue(struct call *call, const struct operand *operands, size_t count,
                   struct library_work work) {
    static const struct task_class class = {cudaGraphNodeTypeKernel, .prepare = prepare, .run = run,
                                            .destroy = destroy};
    struct library_task *task = task_create(call, &class, sizeof *task + work.size);
    if (!task) {
        if (work.release) work.release(work.arguments);
        return;
    }
    task->run = work.run, task->release = work.release;
    memcpy(task->arguments, work.arguments, work.size);
    for (const struct operand *operand = operands; operand < operands + count && call_ok(call); operand++) {
        if (!operand->size || !operand->counts[0] || !operand->counts[1]) continue;
        task->task.effort += operand->size * operand->counts[0] * operand->counts[1] / HOST_PAGE;
        if (!operand->bases.pointers && !operand->factor.address)
            task->task.uses_ordinary_memory |= add_placed(call, &task->operands, operand);
        else if (!ARRAY_PUSH(task->dependent, *operand))
            call_decline(call, cudaErrorMemoryAllocation);
    }
    call->waits |= task->task.uses_ordinary_memory;
    task_submit(call, task);
}

struct reading {
    void *to;
    const void *from;
    size_t size;
};

static void read_now(const void *arguments) {
    const struct reading *reading = arguments;
    memcpy(reading->to, reading->from, reading->size);
}

void library_queue_reading(struct call *call, void *to, const void *from, size_t size, const char *name) {
    struct operand operand = operand_vector(name, OPERAND_READ, from, size, 1, 1);
    struct reading reading = {to, from, size};
    library_queue(call, &operand, 1, (struct library_work){read_now, &reading, .size = sizeof reading});
}

bool library_run_ahead(struct call *call) {
    char nothing = 0;
    if (call_graph(call)) call_unsupported(call, "capturing a call whose sizes depend on device memory");
    library_queue_reading(call, &nothing, &nothing, 0, "");
    if (call_ok(call)) scheduler_wait(&call->stream->last, 1, false);
    return call_ok(call);
}
