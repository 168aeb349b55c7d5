#include "host/protection.h"
#include "opencl/device.h"
#include "opencl/lending.h"
#include "opencl/queue.h"
#include "opencl/races.h"
#include "opencl/read_only.h"
#include "opencl/sampler.h"
#include "opencl/scheduler.h"
#include "opencl/shared.h"
#include "opencl/shared_reach.h"
#include "report/rules/portability.h"

#include <string.h>

/* The index space as the entry points give it. */
struct range {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
};

struct launch_command {
    struct queued_command command;
    struct launch launch;       /* retains its program, which also keeps the names for later reports */
    struct argument *arguments; /* followed, in one allocation, by the bytes of the values */
    binding_list lent;
};

static size_t parameter_count(const struct launch *launch) {
    return program_kernel(launch->program, launch->kernel)->parameter_count;
}

static size_t footprint_count(const struct launch *launch) {
    return parameter_count(launch) + launch->indirect_count;
}

static bool note_touch(void *context, const struct storage *storage, enum access_type type,
                       struct span span) {
    struct launch_command *self = context;
    struct command_access *access = self->command.accesses.items;
    while (access->memory->storage != storage && access->memory->root->copy != storage) access++;
    races_note_bytes(access, type, span);
    return true;
}

static void ask_for_footprints(struct launch_command *self) {
    struct launch *launch = &self->launch;
    launch->footprints = calloc(footprint_count(launch) + 1, sizeof *launch->footprints);
    struct command_access *access = self->command.accesses.items;
    for (size_t i = 0; launch->footprints && i < footprint_count(launch); i++)
        if (i >= parameter_count(launch) || self->arguments[i].memory.storage)
            (access++)->touched = &launch->footprints[i];
}

static bool shield_buffers(struct launch_command *self) {
    const struct kernel_info *info = program_kernel(self->launch.program, self->launch.kernel);
    const struct command_access *access = self->command.accesses.items;
    for (size_t i = 0; i < info->parameter_count; i++) {
        struct binding *binding = &self->arguments[i].memory;
        if (!binding->storage) continue;
        if (!binding->image && info->parameters[i].space != SPACE_CONSTANT)
            binding->storage = read_only_shield(access->memory);
        if (!binding->storage) return false;
        binding_refresh(binding, access++->memory);
    }
    for (size_t i = 0; i < self->lent.count; i++) binding_refresh(&self->lent.items[i], access++->memory);
    return true;
}

static void check_shields(const struct launch_command *self) {
    const struct command_access *access = self->command.accesses.items;
    for (size_t i = 0; i < parameter_count(&self->launch); i++)
        if (self->arguments[i].memory.storage)
            read_only_check_launch(&self->command, access++, self->arguments[i].memory.storage);
}

/* Undoing an attempt would also undo what the host stores meanwhile, beside the kernel's bytes. */
static bool runs_beside_host(const struct queued_command *command) {
    if (command->awaited || command->is_needed) return false;
    if (command->reach.count && command->is_guarded && !command->converses && protection_has_keys())
        return false;
    for (size_t i = 0; i < command->accesses.count; i++) {
        const struct command_access *access = &command->accesses.items[i];
        if (access->writes && !access->is_unnamed && memory_is_fine_grained(access->memory)) return true;
    }
    return false;
}

static cl_int run_launch(struct queued_command *command) {
    struct launch_command *self = (struct launch_command *)command;
    if (!shield_buffers(self)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    command->needs_footprints |= runs_beside_host(command);
    if (command->needs_footprints) ask_for_footprints(self);
    self->launch.measures_all = self->launch.measures_reads = command->needs_bytes;
    self->launch.caller = &command->caller;
    self->launch.touched = note_touch;
    self->launch.touched_context = self;
    for (size_t i = 0; i < command->accesses.count; i++)
        if (command->accesses.items[i].memory->root->svm_flags & CL_MEM_SVM_ATOMICS)
            self->launch.idle = scheduler_host_may_act;
    driver_unlock();
    enum launch_status status = launch_run(&self->launch);
    driver_lock();
    check_shields(self);
    return status == LAUNCH_DONE ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}

static void destroy_launch(struct queued_command *command) {
    struct launch_command *self = (struct launch_command *)command;
    struct launch *launch = &self->launch;
    for (size_t i = 0; launch->footprints && i < footprint_count(launch); i++) {
        ARRAY_FREE(launch->footprints[i].read);
        ARRAY_FREE(launch->footprints[i].written);
    }
    free(launch->footprints);
    free(self->arguments);
    ARRAY_FREE(self->lent);
    program_release(launch->program);
}

static void check_constant_size(const struct opencl_call *call, const struct queued_command *command,
                                const char *name, size_t size) {
    if (size <= DEVICE_CONSTANT_BYTES) return;
    struct finding *finding = call_finding(call, &rule_resource_limit,
                                           "`%s` is __constant and has %zu bytes; "
                                           "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE is %d here, and may be 65536",
                                           name, size, DEVICE_CONSTANT_BYTES);
    finding_kernel(finding, command->kernel);
    finding_help(finding, "make the parameter `global const`, or pass a sub-buffer");
    channel_submit(finding);
}

static void bind_memory(struct opencl_call *call, struct queued_command *command,
                        const struct parameter *parameter, struct memory_object *memory,
                        struct argument *argument) {
    bool is_image = memory_is_image(memory);
    argument->memory = (struct binding){.storage = memory->storage,
                                        .span = memory->span,
                                        .no_read = memory->flags & CL_MEM_WRITE_ONLY,
                                        .no_write = memory->flags & CL_MEM_READ_ONLY,
                                        .image = is_image ? &memory->image : NULL};
    /* A sub-buffer of shared memory is only an address in it. */
    if (!is_image && memory->parent && shared_find(context_of(memory), storage_data(memory->storage))) {
        argument->memory.span = memory->root->span;
        argument->displacement = (ptrdiff_t)memory->span.offset;
    }
    if (!is_image && parameter->space == SPACE_CONSTANT)
        check_constant_size(call, command, parameter->name, memory->span.size);
    bool only_reads = is_image ? parameter->access == IMAGE_ACCESS_READ_ONLY
                               : parameter->is_const || parameter->space == SPACE_CONSTANT;
    if (is_image && !only_reads) read_only_forbid_write(call, memory, parameter->name);
    command_access(call, command, memory,
                   (struct command_access){.region = region_linear(memory->span.offset, memory->span.size),
                                           .reads = parameter->access != IMAGE_ACCESS_WRITE_ONLY &&
                                                    !argument->memory.no_read,
                                           .writes = !only_reads && !argument->memory.no_write,
                                           .name = parameter->name});
}

static void bind_arguments(struct opencl_call *call, struct launch_command *self,
                           const struct kernel_object *kernel) {
    size_t count = kernel->info->parameter_count;
    self->launch.arguments = self->arguments =
        calloc(1, count * sizeof *self->arguments + kernel->values_size + 1);
    if (!self->arguments) {
        call_refuse(call, CL_OUT_OF_HOST_MEMORY);
        return;
    }
    unsigned char *values = memcpy(self->arguments + count, kernel->values, kernel->values_size);
    for (size_t i = 0; i < count; i++) {
        const struct parameter *parameter = &kernel->info->parameters[i];
        const struct argument_setting *setting = &kernel->settings[i];
        struct argument *argument = &self->arguments[i];
        argument->local_size = setting->local_size;
        if (parameter->kind == PARAMETER_VALUE) argument->value = values + setting->value_offset;
        struct memory_object *shared = shared_find(context_of(kernel), setting->address);
        argument->displacement =
            (ptrdiff_t)((uintptr_t)setting->address - (shared ? (uintptr_t)shared_start(shared) : 0));
        if (shared) bind_memory(call, &self->command, parameter, shared, argument);
        if (!setting->handle) continue;
        bool is_sampler = parameter->kind == PARAMETER_SAMPLER;
        void *object = object_acquire_as(call, is_sampler ? OBJECT_SAMPLER : OBJECT_MEMORY, setting->handle,
                                         parameter->name, CL_INVALID_KERNEL_ARGS, setting->serial);
        if (object && is_sampler) argument->sampler = sampler_object_bits(object);
        if (object && !is_sampler) bind_memory(call, &self->command, parameter, object, argument);
    }
}

static bool check_group(struct opencl_call *call, const struct kernel_info *info, const size_t global[3],
                        const size_t group[3]) {
    const size_t *required = info->required_group_size;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (required[0] && group[axis] != required[axis])
            return call_fail_as(call, &rule_group_size, CL_INVALID_WORK_GROUP_SIZE,
                                "`local_work_size` is %zu x %zu x %zu, but `%s` requires %zu x %zu x %zu",
                                group[0], group[1], group[2], info->name, required[0], required[1],
                                required[2]);
        if (!group[axis] || (global[axis] % group[axis] && !info->allows_uneven_groups))
            return call_fail_as(
                call, &rule_group_size, CL_INVALID_WORK_GROUP_SIZE,
                "`global_work_size[%u]` of `%s` is %zu, which is no multiple of the local size, %zu", axis,
                info->name, global[axis], group[axis]);
    }
    bool too_wide =
        group[0] > LIMIT_GROUP_ITEMS || group[1] > LIMIT_GROUP_ITEMS || group[2] > LIMIT_GROUP_ITEMS;
    if (too_wide || group[0] * group[1] * group[2] > LIMIT_GROUP_ITEMS)
        return call_fail_as(call, &rule_group_size, CL_INVALID_WORK_GROUP_SIZE,
                            "`local_work_size` of `%s` is %zu x %zu x %zu; a group has at most %d work-items",
                            info->name, group[0], group[1], group[2], LIMIT_GROUP_ITEMS);
    return true;
}

static bool is_empty(struct range range) {
    for (cl_uint axis = 0; range.global && axis < range.dimensions; axis++)
        if (!range.global[axis]) return true;
    return !range.global;
}

static bool lay_out(struct opencl_call *call, const struct kernel_info *info, struct range range,
                    struct launch *launch) {
    size_t global[3] = {1, 1, 1}, *group = launch->group_size, items = 1, end = 0;
    launch->dimensions = range.dimensions;
    for (cl_uint axis = 0; axis < 3; axis++) {
        bool used = axis < range.dimensions;
        if (used) global[axis] = range.global[axis];
        launch->global_offset[axis] = used && range.offset ? range.offset[axis] : 0;
        group[axis] = used && range.local ? range.local[axis] : 1;
        if (__builtin_add_overflow(launch->global_offset[axis], global[axis], &end))
            return call_fail(call, CL_INVALID_GLOBAL_OFFSET,
                             "`global_work_offset[%u]` plus the size overflows", axis);
        if (__builtin_mul_overflow(items, global[axis], &items) || items > PTRDIFF_MAX)
            return call_fail(call, CL_INVALID_GLOBAL_WORK_SIZE,
                             "`global_work_size` is too large to count; was it negative?");
    }
    if (!range.local && info->required_group_size[0])
        memcpy(group, info->required_group_size, sizeof launch->group_size);
    else if (!range.local)
        launch_choose_group_size(global, group);
    if (!check_group(call, info, global, group)) return false;
    for (unsigned axis = 0; axis < 3; axis++) {
        launch->group_count[axis] = (global[axis] - 1) / group[axis] + 1;
        launch->shortfall[axis] = launch->group_count[axis] * group[axis] - global[axis];
    }
    return true;
}

static size_t count_parameters(const struct kernel_info *info, enum parameter_kind kind,
                               enum image_access access) {
    size_t count = 0;
    for (size_t i = 0; i < info->parameter_count; i++)
        count += info->parameters[i].kind == kind && info->parameters[i].access == access;
    return count;
}

static void check_resources(struct opencl_call *call, const struct kernel_object *kernel) {
    const struct kernel_info *info = kernel->info;
    const struct {
        const char *what;
        size_t needed, limit;
    } resources[] = {
        {"bytes of local memory", kernel_local_bytes(kernel), LIMIT_LOCAL_BYTES},
        {"images to read", count_parameters(info, PARAMETER_IMAGE, IMAGE_ACCESS_READ_ONLY),
         DEVICE_READ_IMAGES},
        {"images to write", count_parameters(info, PARAMETER_IMAGE, IMAGE_ACCESS_WRITE_ONLY),
         DEVICE_WRITE_IMAGES},
        {"images to read and write", count_parameters(info, PARAMETER_IMAGE, IMAGE_ACCESS_READ_WRITE),
         DEVICE_WRITE_IMAGES},
        {"samplers", count_parameters(info, PARAMETER_SAMPLER, IMAGE_ACCESS_NONE), DEVICE_SAMPLERS},
    };
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        if (resources[i].needed > resources[i].limit)
            call_fail(call, CL_OUT_OF_RESOURCES, "`%s` needs %zu %s; the device has %zu", info->name,
                      resources[i].needed, resources[i].what, resources[i].limit);
}

static bool takes_addresses(const struct kernel_object *kernel) {
    for (size_t i = 0; i < kernel->info->parameter_count; i++)
        if (kernel->settings[i].address) return true;
    return context_of(kernel)->shared.count;
}

static void enqueue_launch(struct opencl_call *call, struct queue_object *queue,
                           const struct kernel_object *kernel, cl_command_type type, struct range range,
                           struct enqueue how) {
    static const struct command_class launch_class = {
        .size = sizeof(struct launch_command), .run = run_launch, .destroy = destroy_launch};
    check_resources(call, kernel);
    struct program *code =
        takes_addresses(kernel) ? program_code_for_addresses(call, kernel->program) : kernel->program->code;
    struct launch_command *self = command_create(call, &launch_class, type);
    if (!self) return;
    self->command.kernel = kernel->info->name;
    self->command.kernel_serial = kernel->object.serial;
    self->launch = (struct launch){.program = program_retain(code),
                                   .kernel = kernel->index,
                                   .sub_group_size = kernel_sub_group_size(kernel->info),
                                   .settings = *settings_get()};
    self->launch.freedoms.flush_subnormals =
        strstr(program_options(self->launch.program), "-cl-denorms-are-zero");
    if (lay_out(call, kernel->info, range, &self->launch)) bind_arguments(call, self, kernel);
    lend_memory(call, &self->command, kernel, &self->lent);
    self->launch.indirect_bindings = self->lent.items;
    self->launch.indirect_count = self->lent.count;
    shared_reach_of_launch(call, &self->command, context_of(kernel), &self->launch);
    queue_enqueue(call, queue, self, how);
}

static cl_int enqueue_kernel(const char *function, cl_command_type type, cl_command_queue command_queue,
                             cl_kernel handle, struct range range, struct enqueue how) {
    struct opencl_call call = call_begin(function);
    struct queue_object *queue = queue_acquire(&call, command_queue);
    struct kernel_object *kernel = kernel_acquire(&call, handle);
    if (!kernel || !object_check_context(&call, &kernel->object, queue->object.context, "kernel") ||
        !kernel_check_settings(&call, kernel))
        return call_finish(&call);
    if (range.dimensions < 1 || range.dimensions > 3)
        call_fail(&call, CL_INVALID_WORK_DIMENSION, "`work_dim` is %u; it must be 1, 2 or 3",
                  range.dimensions);
    else if (is_empty(range))
        queue_enqueue_empty(&call, queue, type, how);
    else
        enqueue_launch(&call, queue, kernel, type, range, how);
    return call_finish(&call);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, EVENT_PARAMETERS) {
    struct range range = {work_dim, global_work_offset, global_work_size, local_work_size};
    return enqueue_kernel(__func__, CL_COMMAND_NDRANGE_KERNEL, command_queue, kernel, range, ENQUEUE(false));
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel, EVENT_PARAMETERS) {
    static const size_t one = 1;
    return enqueue_kernel(__func__, CL_COMMAND_TASK, command_queue, kernel,
                          (struct range){1, NULL, &one, &one}, ENQUEUE(false));
}
