/* The entry points of shared virtual memory. */
#include "opencl/device.h"
#include "opencl/enqueue_shared.h"
#include "opencl/mapping.h"
#include "opencl/shared_watch.h"

#include <string.h>

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    struct opencl_call call = call_begin(__func__);
    struct context_object *owner = context_acquire(&call, context);
    const bool is_fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
    if (flags & ~(cl_svm_mem_flags)(KERNEL_ACCESS_FLAGS | CL_MEM_SVM_FINE_GRAIN_BUFFER |
                                    (is_fine ? CL_MEM_SVM_ATOMICS : 0)))
        call_fail(&call, CL_INVALID_VALUE, "`flags` is 0x%zX, which is no valid combination", (size_t)flags);
    if (alignment & (alignment - 1))
        call_fail(&call, CL_INVALID_VALUE, "`alignment` is %u, which is no power of 2", alignment);
    if (!size) call_refuse(&call, CL_INVALID_VALUE); /* as malloc may */
    void *pointer =
        memory_check_flags(&call, flags & KERNEL_ACCESS_FLAGS)
            ? shared_allocate(&call, owner, is_fine ? SHARING_FINE : SHARING_COARSE, flags, size, alignment)
            : NULL;
    return call_finish_with(&call, pointer, NULL);
}

void clSVMFree(cl_context context, void *svm_pointer) {
    struct opencl_call call = call_begin(__func__);
    struct context_object *owner = context_acquire(&call, context);
    struct memory_object *memory = svm_pointer ? shared_to_free(&call, owner, svm_pointer, false) : NULL;
    struct caller place = {0};
    note_caller(&place);
    if (memory) shared_free(&call, memory, &place);
    call_finish(&call);
}

/* ---- Freeing in the order of a queue ---- */

typedef void(CL_CALLBACK *free_function)(cl_command_queue, cl_uint, void *[], void *);

struct free_command {
    struct queued_command command;
    free_function function;
    void *user_data, **pointers;
    cl_uint count;
};

static cl_int run_free(struct queued_command *command) {
    struct free_command *self = (struct free_command *)command;
    for (cl_uint i = 0; i < self->count; i++) {
        struct opencl_call call = {.name = command->function};
        struct memory_object *memory = shared_find(queue_context(command->queue), self->pointers[i]);
        if (memory) memory->free_is_ordered = true;
        if (memory && !self->function) shared_free(&call, memory, &command->caller);
    }
    if (!self->function) return CL_COMPLETE;
    command->queue->object.lent = true;
    order_observe(&command->order); /* the function may take it that the earlier commands are over */
    enum view view = view_take(VIEW_HOST);
    driver_unlock();
    self->function(handle_of(command->queue), self->count, self->pointers, self->user_data);
    driver_lock();
    view_take(view);
    return CL_COMPLETE;
}

static void commit_free(struct queued_command *command) {
    const struct free_command *self = (struct free_command *)command;
    for (cl_uint i = 0; !self->function && i < self->count; i++) {
        struct memory_object *memory = shared_find(queue_context(command->queue), self->pointers[i]);
        if (!memory || memory->is_freed) continue;
        memory->freed_by = command->caller;
        shared_watch_note_free(memory);
    }
}

static void destroy_free(struct queued_command *command) {
    free((void *)((struct free_command *)command)->pointers);
}

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers, void *svm_pointers[],
                        free_function pfn_free_func, void *user_data, EVENT_PARAMETERS) {
    static const struct command_class free_class = {
        .size = sizeof(struct free_command), .run = run_free, .destroy = destroy_free, .commit = commit_free};
    struct opencl_call call = call_begin(__func__);
    struct queue_object *queue = queue_acquire(&call, command_queue);
    call_check_list(&call, CL_INVALID_VALUE, num_svm_pointers, (void *)svm_pointers, "svm_pointers");
    for (cl_uint i = 0; call.status == CL_SUCCESS && !pfn_free_func && i < num_svm_pointers; i++)
        if (svm_pointers[i]) shared_to_free(&call, queue_context(queue), svm_pointers[i], false);
    struct free_command *self = command_create(&call, &free_class, CL_COMMAND_SVM_FREE);
    if (!self) return call_finish(&call);
    self->function = pfn_free_func;
    self->user_data = user_data;
    self->pointers = (void **)calloc((size_t)num_svm_pointers + 1, sizeof *self->pointers);
    if (!self->pointers) call_refuse(&call, CL_OUT_OF_HOST_MEMORY);
    for (; self->pointers && self->count < num_svm_pointers; self->count++)
        self->pointers[self->count] = svm_pointers[self->count];
    queue_enqueue(&call, queue, self, ENQUEUE(false));
    return call_finish(&call);
}

/* ---- Other commands ---- */

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void *dst_ptr,
                          const void *src_ptr, size_t size, EVENT_PARAMETERS) {
    return enqueue_shared_copy(__func__, CL_COMMAND_SVM_MEMCPY, command_queue, dst_ptr, src_ptr, size,
                               ENQUEUE(blocking_copy));
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr, const void *pattern,
                           size_t pattern_size, size_t size, EVENT_PARAMETERS) {
    return enqueue_shared_fill(__func__, CL_COMMAND_SVM_MEMFILL, command_queue, svm_ptr, pattern,
                               pattern_size, size, ENQUEUE(false));
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers,
                              const void **svm_pointers, const size_t *sizes, cl_mem_migration_flags flags,
                              EVENT_PARAMETERS) {
    return enqueue_shared_hint(__func__, CL_COMMAND_SVM_MIGRATE_MEM, command_queue, num_svm_pointers,
                               svm_pointers, sizes, flags, ENQUEUE(false));
}

static struct memory_object *memory_to_map(struct opencl_call *call, const struct queue_object *queue,
                                           const void *pointer, size_t size) {
    struct memory_object *memory = shared_resolve(call, queue_context(queue), pointer, size, "svm_ptr");
    if (!memory) call_fail(call, CL_INVALID_VALUE, "`svm_ptr` leads to no shared memory of this context");
    return memory;
}

/* Of fine-grained memory, a map and an unmap only order the host with the queue. */
cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags,
                       void *svm_ptr, size_t size, EVENT_PARAMETERS) {
    struct opencl_call call = call_begin(__func__);
    struct queue_object *queue = queue_acquire(&call, command_queue);
    if (!size) call_fail(&call, CL_INVALID_VALUE, "`size` is 0");
    struct memory_object *memory = memory_to_map(&call, queue, svm_ptr, size);
    if (memory && memory->sharing == SHARING_COARSE) {
        struct byte_region region = shared_region(memory, svm_ptr, size);
        map_enqueue(&call, queue, memory, &region, flags, ENQUEUE(blocking_map));
    } else {
        queue_enqueue_empty(&call, queue, CL_COMMAND_SVM_MAP, ENQUEUE(blocking_map));
    }
    return call_finish(&call);
}

cl_int clEnqueueSVMUnmap(cl_command_queue command_queue, void *svm_ptr, EVENT_PARAMETERS) {
    struct opencl_call call = call_begin(__func__);
    struct queue_object *queue = queue_acquire(&call, command_queue);
    struct memory_object *memory = memory_to_map(&call, queue, svm_ptr, 0);
    if (memory && memory->sharing == SHARING_COARSE)
        unmap_enqueue(&call, queue, memory, svm_ptr, ENQUEUE(false));
    else
        queue_enqueue_empty(&call, queue, CL_COMMAND_SVM_UNMAP, ENQUEUE(false));
    return call_finish(&call);
}
