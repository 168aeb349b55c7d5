/* One trial, from making its objects to reading its outputs. */
#include "drivers/addresses.h"
#include "drivers/opencl/state.h"

#include <string.h>

struct trial_objects {
    cl_kernel kernel;
    struct memory_handle {
        cl_mem object, backing; /* an image over a buffer has both */
        bool pooled;
    } *memories;
    cl_sampler *samplers;      /* one place for each argument */
    struct relocation *places; /* of each memory that is shared */
    size_t memory_count;
};

bool opencl_reserve(struct runner *runner, struct pooled_buffer *buffer, size_t size, cl_mem_flags flags) {
    struct opencl_state *cl = runner->state;
    if (buffer->size >= size) return true;
    if (buffer->object) clReleaseMemObject(buffer->object);
    cl_int status;
    bool made = CREATE(buffer->object, clCreateBuffer, cl->context, flags, size, NULL);
    buffer->size = made ? size : 0;
    return made;
}

static bool create_buffer(struct runner *runner, size_t index, const struct trial_memory *memory,
                          struct memory_handle *handle) {
    struct opencl_state *cl = runner->state;
    /* Clearing keeps an earlier launch's results from passing for this one's. */
    void *contents = memory->contents ? (void *)memory->contents : memset(memory->output, 0, memory->size);
    cl_int status;
    if (!runner->adapts || index >= POOLED_BUFFERS)
        return CREATE(handle->object, clCreateBuffer, cl->context, memory->access | CL_MEM_COPY_HOST_PTR,
                      memory->size, contents);
    if (!opencl_reserve(runner, &cl->buffers[index], memory->size, CL_MEM_READ_WRITE)) return false;
    *handle = (struct memory_handle){cl->buffers[index].object, .pooled = true};
    return CALL(clEnqueueWriteBuffer, cl->queue, handle->object, CL_FALSE, 0, memory->size, contents, 0, NULL,
                NULL);
}

static bool create_image(struct runner *runner, const struct trial_memory *memory,
                         struct memory_handle *handle) {
    struct opencl_state *cl = runner->state;
    cl_image_format format = {memory->foreign_order, memory->foreign_type};
    if (!memory->foreign_order)
        format = (cl_image_format){format_order_code(memory->format), format_type_code(memory->format)};
    unsigned dimensions = image_dimensions(memory->shape);
    cl_image_desc shape = {.image_type = image_shape_code(memory->shape),
                           .image_width = memory->extent[0],
                           .image_height = dimensions > 1 ? memory->extent[1] : 0,
                           .image_depth = dimensions > 2 ? memory->extent[2] : 0};
    if (image_is_array(memory->shape)) shape.image_array_size = memory->extent[dimensions];
    void *texels = (void *)memory->contents;
    cl_int status;
    if (memory->shape == IMAGE_1D_BUFFER) {
        if (!CREATE(handle->backing, clCreateBuffer, cl->context, CL_MEM_COPY_HOST_PTR, memory->size, texels))
            return false;
        shape.buffer = handle->backing;
        texels = NULL;
    }
    cl_mem_flags flags = memory->access | (texels ? CL_MEM_COPY_HOST_PTR : 0);
    return CREATE(handle->object, clCreateImage, cl->context, flags, &format, &shape, texels);
}

static void *shared_pointer(const struct trial_objects *objects, size_t index) {
    return (void *)(uintptr_t)objects->places[index].actual;
}

/* The caller frees it. */
static void *with_pointers_moved(struct runner *runner, const struct trial_objects *objects,
                                 const void *bytes, size_t size) {
    unsigned char *copy = malloc(size + 1);
    if (!copy) return runner_fail(runner, "out of memory"), NULL;
    addresses_translate(objects->places, objects->memory_count, memcpy(copy, bytes, size), size, false);
    return copy;
}

/* Coarse-grained, as every driver with shared memory has it. All is allocated before the first pointer moves.
 */
static bool fill_shared(struct runner *runner, const struct trial_objects *objects, size_t index,
                        const struct trial_memory *memory) {
    struct opencl_state *cl = runner->state;
    void *contents = with_pointers_moved(runner, objects, memory->contents, memory->size);
    bool good = contents && CALL(clEnqueueSVMMemcpy, cl->queue, CL_TRUE, shared_pointer(objects, index),
                                 contents, memory->size, 0, NULL, NULL);
    free(contents);
    return good;
}

static bool allocate_shared(struct runner *runner, struct trial_objects *objects, size_t index,
                            const struct trial_memory *memory) {
    struct opencl_state *cl = runner->state;
    cl_device_svm_capabilities can = 0;
    clGetDeviceInfo(cl->device, CL_DEVICE_SVM_CAPABILITIES, sizeof can, &can, NULL);
    if (!can) return runner_fail(runner, "the device has no shared virtual memory");
    void *pointer =
        clSVMAlloc(cl->context, memory->access ? memory->access : CL_MEM_READ_WRITE, memory->size, 0);
    objects->places[index] = (struct relocation){memory->address, (uintptr_t)pointer, memory->size};
    return pointer || runner_fail(runner, "clSVMAlloc gave no memory");
}

static bool declare_shared(struct runner *runner, const struct trial_objects *objects) {
    ARRAY(void *) all = {0};
    bool good = true;
    for (size_t i = 0; good && i < objects->memory_count; i++)
        good = !shared_pointer(objects, i) || ARRAY_PUSH(all, shared_pointer(objects, i)) ||
               runner_fail(runner, "out of memory");
    if (good && all.count)
        good = CALL(clSetKernelExecInfo, objects->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                    all.count * sizeof *all.items, (const void *)all.items);
    ARRAY_FREE(all);
    return good;
}

static bool create_memory(struct runner *runner, struct trial_objects *objects, size_t index,
                          const struct trial_memory *memory) {
    struct memory_handle *handle = &objects->memories[index];
    if (memory->kind == TRIAL_SHARED) return allocate_shared(runner, objects, index, memory);
    if (memory->kind == TRIAL_IMAGE) return create_image(runner, memory, handle);
    if (memory->kind == TRIAL_BUFFER) return create_buffer(runner, index, memory, handle);
    cl_buffer_region region = {memory->offset, memory->size};
    cl_int status;
    return CREATE(handle->object, clCreateSubBuffer, objects->memories[memory->parent].object, memory->access,
                  CL_BUFFER_CREATE_TYPE_REGION, &region);
}

static bool set_argument(struct runner *runner, struct trial_objects *objects, cl_uint index,
                         const struct trial_argument *argument) {
    struct opencl_state *cl = runner->state;
    if (argument->kind == TRIAL_MEMORY && shared_pointer(objects, argument->memory))
        return CALL(clSetKernelArgSVMPointer, objects->kernel, index,
                    (char *)shared_pointer(objects, argument->memory) + argument->displacement);
    if (argument->kind == TRIAL_VALUE && argument->value) {
        void *value = with_pointers_moved(runner, objects, argument->value, argument->size);
        bool is_set = value && CALL(clSetKernelArg, objects->kernel, index, argument->size, value);
        free(value);
        return is_set;
    }
    if (argument->kind == TRIAL_MEMORY)
        return CALL(clSetKernelArg, objects->kernel, index, sizeof(cl_mem),
                    (const void *)&objects->memories[argument->memory].object);
    if (argument->kind != TRIAL_SAMPLER)
        return CALL(clSetKernelArg, objects->kernel, index, argument->size, argument->value);
    struct sampler sampler = sampler_from_bits(argument->sampler);
    cl_int status;
    return CREATE(objects->samplers[index], clCreateSampler, cl->context, sampler.normalised,
                  CL_ADDRESS_NONE + sampler.address[0],
                  sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST) &&
           CALL(clSetKernelArg, objects->kernel, index, sizeof(cl_sampler),
                (const void *)&objects->samplers[index]);
}

bool opencl_enqueue(struct runner *runner, cl_command_queue queue, cl_kernel kernel,
                    const struct trial *trial) {
    struct opencl_state *cl = runner->state;
    size_t group = 1;
    for (unsigned axis = 0; axis < trial->dimensions; axis++) group *= trial->local_size[axis];
    size_t largest = runner->adapts ? 0 : SIZE_MAX;
    if (runner->adapts)
        clGetKernelWorkGroupInfo(kernel, cl->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest,
                                 NULL);
    /* OpenCL 1.0 allows no offset, not even one of zeros. */
    bool has_offset = trial->global_offset[0] || trial->global_offset[1] || trial->global_offset[2];
    runner->launched = CALL(clEnqueueNDRangeKernel, queue, kernel, trial->dimensions,
                            has_offset ? trial->global_offset : NULL, trial->global_size,
                            group && group <= largest ? trial->local_size : NULL, 0, NULL, NULL);
    return runner->launched;
}

static bool download(struct runner *runner, const struct trial_objects *objects, size_t index,
                     const struct trial_memory *memory) {
    struct opencl_state *cl = runner->state;
    static const size_t origin[3];
    cl_mem object = objects->memories[index].object;
    if (memory->kind == TRIAL_SHARED) {
        if (!CALL(clEnqueueSVMMemcpy, cl->queue, CL_TRUE, memory->output, shared_pointer(objects, index),
                  memory->size, 0, NULL, NULL))
            return false;
        addresses_translate(objects->places, objects->memory_count, memory->output, memory->size, true);
        return true;
    }
    if (memory->kind == TRIAL_IMAGE)
        return CALL(clEnqueueReadImage, cl->queue, object, CL_TRUE, origin, memory->extent, 0, 0,
                    memory->output, 0, NULL, NULL);
    return CALL(clEnqueueReadBuffer, cl->queue, object, CL_TRUE, 0, memory->size, memory->output, 0, NULL,
                NULL);
}

static bool launch_and_read(struct runner *runner, struct trial_objects *objects, const struct trial *trial) {
    struct opencl_state *cl = runner->state;
    bool good = true;
    for (size_t i = 0; good && i < trial->memory_count; i++)
        good = create_memory(runner, objects, i, &trial->memories[i]);
    for (size_t i = 0; good && i < trial->memory_count; i++)
        good =
            trial->memories[i].kind != TRIAL_SHARED || fill_shared(runner, objects, i, &trial->memories[i]);
    good = good && declare_shared(runner, objects);
    for (cl_uint i = 0; good && i < trial->argument_count; i++)
        good = set_argument(runner, objects, i, &trial->arguments[i]);
    if (!good || !opencl_enqueue(runner, cl->queue, objects->kernel, trial)) {
        clFinish(cl->queue); /* uploads may still be reading the caller's memory */
        return false;
    }
    good = CALL(clFinish, cl->queue);
    for (size_t i = 0; good && i < trial->memory_count; i++)
        if (trial->memories[i].output) good = download(runner, objects, i, &trial->memories[i]);
    return good;
}

static void release(const struct opencl_state *cl, struct trial_objects *objects, const struct trial *trial) {
    clReleaseKernel(objects->kernel);
    for (size_t i = 0; objects->places && i < trial->memory_count; i++)
        if (shared_pointer(objects, i)) clSVMFree(cl->context, shared_pointer(objects, i));
    free(objects->places);
    for (size_t i = trial->memory_count; objects->memories && i-- > 0;) {
        const struct memory_handle *handle = &objects->memories[i];
        if (handle->object && !handle->pooled) clReleaseMemObject(handle->object);
        if (handle->backing) clReleaseMemObject(handle->backing);
    }
    for (size_t i = 0; objects->samplers && i < trial->argument_count; i++)
        if (objects->samplers[i]) clReleaseSampler(objects->samplers[i]);
    free(objects->memories);
    free((void *)objects->samplers);
}

bool opencl_run(struct runner *runner, const struct trial *trial) {
    struct trial_objects objects = {.kernel = opencl_new_kernel(runner, trial),
                                    .memory_count = trial->memory_count};
    if (!objects.kernel) return false;
    objects.memories = calloc(trial->memory_count + 1, sizeof *objects.memories);
    objects.samplers = (cl_sampler *)calloc(trial->argument_count + 1, sizeof(cl_sampler));
    objects.places = calloc(trial->memory_count + 1, sizeof *objects.places);
    bool good = objects.memories && objects.samplers && objects.places
                    ? launch_and_read(runner, &objects, trial)
                    : runner_fail(runner, "out of memory");
    release(runner->state, &objects, trial);
    if (good) runner_enter(runner, STAGE_JUDGING);
    return good;
}
