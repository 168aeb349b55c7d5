#include "cuda/core/transfer_task.h"

#include "cuda/core/capture.h"
#include "cuda/core/context.h"
#include "cuda/core/host_function.h"
#include "cuda/core/scheduler.h"
#include "cuda/core/unset.h"
#include "host/page_watch.h"

#include <string.h>

static size_t byte_count(const struct byte_region *region) {
    return region->size[0] * region_row_count(region);
}

static struct byte_region packed(const struct byte_region *region) {
    const size_t *size = region->size;
    return (struct byte_region){0, {size[0], size[1], size[2]}, {size[0], size[0] * size[1]}};
}

/* ---- Running ---- */

static void prepare(struct call *call, struct task *task, struct command *command) {
    struct transfer_task *self = (struct transfer_task *)task;
    if (self->to.allocation) command_reach(call, command, self->to.allocation, true, false);
    if (self->from.allocation) command_reach(call, command, self->from.allocation, false, false);
}

static bool begin(const struct transfer_task *self, struct command *command) {
    const struct allocation *to = self->to.allocation, *from = self->from.allocation;
    if (!command_finds(command, to, "the destination") || !command_finds(command, from, "the source"))
        return false;
    if (from && command_needs_bytes(command, from))
        command_touch_region(command, from, ACCESS_READ, &self->from.region);
    if (to && command_needs_bytes(command, to))
        command_touch_region(command, to, ACCESS_WRITE, &self->to.region);
    command_enter(command);
    command_lock_storages(command, true);
    return true;
}

static void end(struct command *command) {
    command_lock_storages(command, false);
    command_leave(command);
}

static void run_copy(struct task *task, struct command *command) {
    const struct transfer_task *self = (struct transfer_task *)task;
    const struct transfer_end *to = &self->to, *from = &self->from;
    if (!begin(self, command)) return;
    bool reaches_host = from->allocation && (!to->allocation || (allocation_is_pinned(to->allocation) &&
                                                                 !allocation_is_pinned(from->allocation)));
    bool has_unset = reaches_host && unset_bytes_report(command, from->allocation, &from->region);
    struct byte_region staged = packed(&from->region);
    if (to->allocation && from->allocation) {
        region_copy_stored(to->allocation->storage, &to->region, from->allocation->storage, &from->region);
    } else {
        region_copy(to->base, &to->region, self->staged ? self->staged : from->base,
                    self->staged ? &staged : &from->region);
        if (to->allocation) region_define(to->allocation->storage, &to->region);
    }
    if (has_unset && (!to->allocation || to->allocation->kind == MEMORY_REGISTERED))
        unset_bytes_mark(to->base, &to->region, from->allocation, &from->region);
    end(command);
}

static void run_fill(struct task *task, struct command *command) {
    const struct transfer_task *self = (struct transfer_task *)task;
    if (!begin(self, command)) return;
    for (size_t i = 0, count = region_run_count(&self->to.region); i < count; i++) {
        struct span run = region_run(&self->to.region, i);
        unsigned char *bytes = self->to.base + run.offset;
        if (self->element_size == 1) memset(bytes, (int)self->value, run.size);
        for (size_t at = 0; self->element_size == 2 && at < run.size; at += 2)
            memcpy(bytes + at, &self->value, 2);
        for (size_t at = 0; self->element_size == 4 && at < run.size; at += 4)
            memcpy(bytes + at, &self->value, 4);
    }
    region_define(self->to.allocation->storage, &self->to.region);
    end(command);
}

static void destroy(struct task *task) {
    struct transfer_task *self = (struct transfer_task *)task;
    allocation_drop(self->to.allocation);
    allocation_drop(self->from.allocation);
    free(self->staged);
}

/* ---- Submitting ---- */

static struct transfer_task *create(struct call *call, const struct task_class *class,
                                    struct transfer_end to) {
    struct transfer_task *task = task_create(call, class, sizeof *task);
    if (!task) return NULL;
    task->to = to;
    allocation_hold(to.allocation);
    task->task.effort = byte_count(&to.region) / BYTES_PER_EFFORT;
    return task;
}

/* The caller may reuse the source as soon as the call returns. */
static void submit_from_ordinary(struct call *call, struct transfer_task *task, enum copy_wait wait) {
    enum { WORTH_STAGING = 16 << 20 };
    if (wait == WAIT_FOR_EARLIER_WORK) stream_synchronise_own(call);
    struct command *command = order_hold(stream_append(call, &task->task, NULL, 0));
    size_t size = byte_count(&task->from.region);
    if (command && (!command->unfinished_waits || size > WORTH_STAGING) && !command->obstacle)
        scheduler_run_ahead(command);
    if (command && !command->order.finished && !command->running) {
        struct byte_region staged = packed(&task->from.region);
        task->staged = malloc(size);
        if (task->staged) region_copy(task->staged, &staged, task->from.base, &task->from.region);
        task->task.uses_ordinary_memory = !task->staged;
        if (command->obstacle && command->obstacle->manner == MANNER_FUNCTION &&
            !command->obstacle->order.finished)
            host_function_note_staging(command->obstacle, command, task->from.base, &task->from.region);
    }
    if (command && !task->staged) scheduler_wait(&command, 1, false);
    if (command) scheduler_leave_queued(command);
    order_drop(command);
    task_drop(task);
}

void copy_submit(struct call *call, struct transfer_end to, struct transfer_end from,
                 enum cudaMemcpyKind kind, enum copy_wait wait) {
    static const struct task_class class = {cudaGraphNodeTypeMemcpy, .prepare = prepare, .run = run_copy,
                                            .destroy = destroy};
    struct transfer_task *task = create(call, &class, to);
    if (!task) return;
    task->from = from;
    allocation_hold(from.allocation);
    task->kind = kind;
    task->task.uses_ordinary_memory = !to.allocation || !from.allocation;
    task->task.kept_bytes = from.allocation ? 0 : byte_count(&from.region);
    /* A graph uses ordinary memory when it runs. */
    bool is_for_graph = call_graph(call);
    task->task.returns_early = call->waits && wait != WAIT_FOR_COPY;
    if (!is_for_graph) call->waits = wait == WAIT_FOR_COPY;
    if (is_for_graph || from.allocation || call->waits)
        task_submit(call, task);
    else
        submit_from_ordinary(call, task, wait);
}

void fill_submit(struct call *call, struct transfer_end to, uint32_t value, unsigned element_size) {
    static const struct task_class class = {cudaGraphNodeTypeMemset, .prepare = prepare, .run = run_fill,
                                            .destroy = destroy};
    struct transfer_task *task = create(call, &class, to);
    if (!task) return;
    task->value = value;
    task->element_size = element_size;
    task->task.returns_early = call->waits && !allocation_is_on_host(to.allocation);
    call->waits &= !task->task.returns_early;
    task_submit(call, task);
}
