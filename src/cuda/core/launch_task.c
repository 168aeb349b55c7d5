#include "cuda/core/launch_task.h"

#include "abi/cuda_module.h"
#include "cuda/core/context.h"
#include "cuda/core/heap.h"
#include "cuda/core/lending.h"
#include "cuda/core/limits.h"
#include "cuda/core/reference.h"
#include "cuda/core/scheduler.h"
#include "host/page_watch.h"

#include <stdalign.h>
#include <string.h>

/* What a call takes of a GPU's stack depends on NVIDIA's compiler, but it holds a return address. */
enum { SMALLEST_FRAME = 8 };

/* One run of the task. */
struct running_launch {
    const struct launch_task *task;
    struct command *command;
    struct loan loan;
    const struct lent_memory *last_touched;
};

/* ---- What it may reach ---- */

static void prepare(struct call *call, struct task *task, struct command *command) {
    const struct launch_task *self = (struct launch_task *)task;
    const struct native_header *header = self->tables->header;
    bool converses = false;
    for (size_t i = 0; i < header->object_count; i++) {
        struct allocation *allocation = launch_target(self, i);
        struct usage usage = self->tables->objects[i].usage;
        if (!allocation || allocation->kind == MEMORY_HEAP || !(usage.read || usage.written)) continue;
        command_reach(call, command, allocation, usage.written, usage.signals);
        converses |= usage.signals && allocation_is_on_host(allocation);
    }
    size_t count = 0;
    const struct texture_unit *units = texture_units(&count);
    bool finds_textures = reachable_has_many_textures(self);
    for (size_t i = 0; i < count && header->uses_textures && !finds_textures; i++) {
        const struct texture_unit *unit = launch_texture(self, &units[i]);
        struct allocation *memory = texture_memory(unit);
        if (memory) command_reach(call, command, memory, unit->is_surface && header->writes_images, false);
    }
    command->reaches_all = header->indirect_usage.read || header->indirect_usage.written || finds_textures;
    command->signals_all = header->indirect_usage.signals;
    converses |= command->signals_all && allocations_on_host_exist();
    command->manner = converses ? MANNER_CONVERSES : header->polls ? MANNER_POLLS : MANNER_PLAIN;
}

/* ---- Running ---- */

static bool note_touch(void *context, const struct storage *storage, enum access_type type,
                       struct span span) {
    struct running_launch *running = context;
    if (!running->last_touched || running->last_touched->allocation->storage != storage)
        running->last_touched = loan_find(&running->loan, storage);
    const struct lent_memory *memory = running->last_touched;
    if (!memory) return false;
    bool fences = running->task->kernel.flags & KERNEL_SIGNALS || running->command->manner != MANNER_PLAIN;
    command_touch(running->command, memory->allocation, type,
                  memory->signals ||
                      (fences && type == ACCESS_ATOMIC && !allocation_is_on_host(memory->allocation)),
                  span);
    return true;
}

static bool idle(void *context) {
    struct running_launch *running = context;
    if (running->loan.has_heap) heap_unlock();
    bool may_go_on = scheduler_idle(running->command);
    if (running->loan.has_heap) heap_lock();
    return may_go_on;
}

static bool choose_deep_program(const struct kernel *kernel, struct launch *launch) {
    struct call call = {.name = "kernel launch"};
    struct kernel deep = *kernel;
    runtime_lock();
    kernel->symbol->goes_deep = true;
    launch->program = module_deep_program(&call, kernel->symbol->module, launch->device->deepest_call);
    runtime_unlock();
    if (!launch->program || !kernel_find_in(launch->program, &deep)) return false;
    launch->kernel = deep.index;
    return true;
}

/* Each thread pays for the whole of its stack, and most recursion is shallow. So where the limit allows a
 * deep one, a kernel still tries the usual one, until that fails it. */
static enum launch_status run_with_stack(const struct kernel *kernel, struct launch *launch, bool goes_deep) {
    if (!(kernel->flags & KERNEL_RECURSES) || launch->device->deepest_call == USUAL_CALL_DEPTH)
        return launch_run(launch);
    launch->tentative = true;
    enum launch_status status = goes_deep ? LAUNCH_UNDONE : launch_run(launch);
    if (status != LAUNCH_UNDONE) return status;
    launch->tentative = false;
    return choose_deep_program(kernel, launch) ? launch_run(launch) : LAUNCH_NOT_COMPILED;
}

static void conclude(enum launch_status status, const struct device_state *state, const struct text *printed,
                     size_t buffered_before) {
    struct kernel_output *output = pending_output();
    if (printed->length) text_append(&output->text, printed->data, printed->length);
    output->buffered += state->print_buffer_used - buffered_before;
    /* What a relocatable kernel calls in other files is known only once it has run. */
    if (state->heap->blocks.count) limit_fix(cudaLimitMallocHeapSize);
    if (state->print_buffer_used) limit_fix(cudaLimitPrintfFifoSize);
    if (status == LAUNCH_STOPPED)
        pending_failure_set(state->assertion_failed ? cudaErrorAssert : cudaErrorLaunchFailure);
    if (status == LAUNCH_NO_RESOURCES) pending_refusal_set(cudaErrorLaunchOutOfResources);
    if (status == LAUNCH_NOT_COMPILED) pending_refusal_set(cudaErrorInvalidKernelImage);
}

static enum launch_status run_lent(const struct launch_task *task, struct command *command,
                                   const struct guess *guess) {
    struct running_launch running = {.task = task, .command = command};
    struct launch launch = running.task->shape;
    struct device_state state = {0};
    struct text printed = {0};
    launch.tentative = guess;
    launch.device = &state;
    launch.printed = &printed;
    launch.caller = &task->task.place;
    launch.touched = note_touch;
    launch.idle = command->manner == MANNER_PLAIN ? NULL : idle;
    launch.touched_context = launch.idle_context = &running;
    bool is_lent = loan_make(&running.loan, task, command, guess, &launch),
         goes_deep = task->kernel.symbol->goes_deep;
    size_t calls = limit_value(cudaLimitStackSize) / SMALLEST_FRAME, buffered = pending_output()->buffered;
    state.deepest_call = calls > USUAL_CALL_DEPTH ? calls : USUAL_CALL_DEPTH;
    state.print_buffer_size = limit_value(cudaLimitPrintfFifoSize);
    state.print_buffer_used = buffered;

    command_enter(command);
    enum launch_status status =
        is_lent ? run_with_stack(&task->kernel, &launch, goes_deep) : LAUNCH_NO_RESOURCES;
    command_leave(command);

    conclude(status, &state, &printed, buffered);
    loan_end(&running.loan, command);
    text_free(&printed);
    return status;
}

static void run(struct task *task, struct command *command) {
    const struct launch_task *self = (struct launch_task *)task;
    if (reachable_is_worth_guessing(self, command)) {
        struct guess guess = reachable_guess(self, command);
        enum launch_status status = run_lent(self, command, &guess);
        reachable_free(&guess);
        if (status != LAUNCH_UNDONE) return;
        self->kernel.symbol->defies_guessing = true;
    }
    run_lent(self, command, NULL);
}

/* ---- Making it ---- */

static void destroy(struct task *task) {
    struct launch_task *self = (struct launch_task *)task;
    for (size_t i = 0; i < self->tables->header->object_count; i++) allocation_drop(self->targets[i]);
    ARRAY_FREE(self->references);
}

static const struct task_class launch_class = {cudaGraphNodeTypeKernel, .prepare = prepare, .run = run,
                                               .destroy = destroy};

bool task_is_launch(const struct task *task) {
    return task && task->class == &launch_class;
}

static const void *value_of(const struct launch_request *how, const struct kernel_info *info, size_t index) {
    if (!how->packed) return how->arguments ? how->arguments[index] : NULL;
    size_t offset = kernel_parameter_offset(info, index);
    return offset + info->parameters[index].size <= how->packed_size ? (const char *)how->packed + offset
                                                                     : NULL;
}

static size_t aligned(size_t size) {
    return (size + alignof(max_align_t) - 1) & -alignof(max_align_t);
}

static void copy_arguments(struct call *call, struct launch_task *self, const struct launch_request *request,
                           unsigned char *room) {
    const struct kernel_info *info = self->kernel.info;
    for (size_t i = 0; i < info->parameter_count; room += aligned(info->parameters[i++].size)) {
        const void *value = value_of(request, info, i);
        self->request.arguments[i] = room;
        if (value) memcpy(room, value, info->parameters[i].size);
        call_require(call, value, "argument %zu is missing", i);
    }
}

static void find_targets(struct launch_task *self) {
    for (size_t i = 0; i < self->tables->header->object_count; i++) {
        const struct object_info *object = &self->tables->objects[i];
        bool is_member = object->kind == OBJECT_KIND_MEMBER;
        if (!is_member && object->kind != OBJECT_KIND_PARAMETER) continue;
        size_t index = (is_member ? object->symbol : i) - OBJECT_FIRST_PARAMETER,
               offset = is_member ? object->size : 0;
        const struct parameter *parameter = &self->kernel.info->parameters[index];
        void *pointer = NULL;
        if ((!is_member && parameter->kind != PARAMETER_POINTER) || offset + sizeof pointer > parameter->size)
            continue;
        memcpy((void *)&pointer, (const char *)self->request.arguments[index] + offset, sizeof pointer);
        self->targets[i] = allocation_hold(allocation_find(pointer));
    }
}

struct launch_task *launch_task_create(struct call *call, const struct kernel *kernel,
                                       const struct launch_request *request, const struct launch *shape) {
    const struct code *tables = kernel->symbol->tables;
    if (!tables) {
        unsigned depth = runtime_leave();
        tables = launch_tables(shape);
        runtime_return(depth);
        kernel->symbol->tables = tables;
    }
    if (!tables) {
        call_decline(call, cudaErrorInvalidKernelImage);
        return NULL;
    }
    if (kernel->symbol->module->uses_heap) heap_create(call);
    size_t count = kernel->info->parameter_count,
           head =
               aligned(sizeof(struct launch_task) + (count + tables->header->object_count) * sizeof(void *)),
           size = head;
    for (size_t i = 0; i < count; i++) size += aligned(kernel->info->parameters[i].size);
    struct launch_task *self = task_create(call, &launch_class, size);
    if (!self) return NULL;
    self->task.kernel = kernel->info->name;
    self->task.effort = shape->group_count[0] * shape->group_count[1] * shape->group_count[2] *
                        shape->group_size[0] * shape->group_size[1] * shape->group_size[2] / ITEMS_PER_EFFORT;
    self->task.kept_bytes = size;
    self->kernel = *kernel;
    self->shape = *shape;
    self->tables = tables;
    self->request = *request;
    self->request.packed = NULL;
    self->request.arguments = (void **)(self + 1);
    self->targets = (struct allocation **)(self->request.arguments + count);
    copy_arguments(call, self, request, (unsigned char *)self + head);
    find_targets(self);
    for (size_t i = 0; i < reference_count() && tables->header->uses_textures; i++)
        if (!ARRAY_PUSH(self->references, reference_unit(i))) call_decline(call, cudaErrorMemoryAllocation);
    if (kernel->flags & KERNEL_ALLOCATES) limit_fix(cudaLimitMallocHeapSize);
    if (kernel->flags & KERNEL_PRINTS) limit_fix(cudaLimitPrintfFifoSize);
    return self;
}
