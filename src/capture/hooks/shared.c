#include "capture/hooks/shared.h"

#include <string.h>
#include <unistd.h>

struct allocation {
    struct extent addresses;
    uint64_t identity;
    cl_mem_flags flags;
    cl_kernel_exec_info kind; /* for unified memory, the setting that lets a kernel reach it; otherwise 0 */
};

static ARRAY(struct allocation) allocations; /* in the order of their addresses */

static bool ends_by(const void *allocation, const void *pointer) {
    struct extent addresses = ((const struct allocation *)allocation)->addresses;
    return addresses.offset + addresses.size <= (uintptr_t)pointer;
}

static struct allocation *find(const void *pointer) {
    size_t index = ARRAY_SEARCH(allocations, ends_by, pointer);
    return index < allocations.count && allocations.items[index].addresses.offset <= (uintptr_t)pointer
               ? &allocations.items[index]
               : NULL;
}

static void *note(void *pointer, size_t size, cl_mem_flags flags, cl_kernel_exec_info kind) {
    static uint32_t made;
    const uint32_t apart_from_buffers = 1U << 31;
    objects_lock();
    struct allocation added = {
        {(uintptr_t)pointer, size}, (uint64_t)getpid() << 32 | apart_from_buffers | ++made, flags, kind};
    size_t index = ARRAY_SEARCH(allocations, ends_by, pointer);
    if (pointer && ARRAY_PUSH(allocations, added)) {
        memmove(allocations.items + index + 1, allocations.items + index,
                (allocations.count - 1 - index) * sizeof added);
        allocations.items[index] = added;
    }
    objects_unlock();
    return pointer;
}

/* Before the driver, which may give the same addresses to another thread at once. */
static void forget(const void *pointer) {
    objects_lock();
    struct allocation *gone = find(pointer);
    if (gone)
        memmove(gone, gone + 1, (size_t)(allocations.items + --allocations.count - gone) * sizeof *gone);
    objects_unlock();
}

/* ---- Recording ---- */

static bool add_memory(struct snapshot *snapshot, const struct allocation *allocation, uint64_t *index) {
    struct record *record = &snapshot->record;
    for (*index = 0; *index < record->memories.count; ++*index)
        if (record->memories.items[*index].address == allocation->addresses.offset) return true;
    struct recorded_memory memory = {.identity = allocation->identity,
                                     .address = allocation->addresses.offset,
                                     .before.size = allocation->addresses.size};
    return ARRAY_PUSH(record->memories, memory) &&
           ARRAY_PUSH(snapshot->sources,
                      (struct snapshot_source){.writable = allocation->flags != CL_MEM_READ_ONLY,
                                               .is_unified = allocation->kind != 0});
}

bool shared_add_argument(struct snapshot *snapshot, const void *pointer, struct recorded_argument *argument) {
    const struct allocation *allocation = find(pointer);
    if (!pointer)
        *argument = (struct recorded_argument){.kind = RECORDED_NOTHING, .extent.size = sizeof(cl_mem)};
    if (pointer && !allocation) argument->kind = RECORDED_OPAQUE;
    if (!allocation) return true;
    argument->flags = allocation->flags;
    argument->extent.size = allocation->addresses.size;
    argument->displacement = (uintptr_t)pointer - allocation->addresses.offset;
    return add_memory(snapshot, allocation, &argument->memory);
}

const void *shared_behind(cl_mem buffer) {
    const void *pointer = NULL;
    if (allocations.count)
        next()->clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof pointer, (void *)&pointer, NULL);
    const struct allocation *allocation = find(pointer);
    return allocation && !allocation->kind ? pointer : NULL;
}

static unsigned bit_of(cl_kernel_exec_info kind) {
    return kind ? 1U << (kind - CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL) : 0;
}

bool shared_add_reachable(struct snapshot *snapshot, const struct tracked_object *kernel) {
    uint64_t index = 0;
    bool whole = true;
    for (const struct owned_bytes *list = kernel->declared;
         list < kernel->declared + COUNT_OF(kernel->declared); list++) {
        for (size_t i = 0; whole && i < list->size / sizeof(void *); i++) {
            const void *pointer = NULL;
            memcpy((void *)&pointer, list->data + i * sizeof pointer, sizeof pointer);
            const struct allocation *allocation = find(pointer);
            whole = !allocation || add_memory(snapshot, allocation, &index);
        }
    }
    for (size_t i = 0; whole && kernel->reaches && i < allocations.count; i++)
        whole = !(kernel->reaches & bit_of(allocations.items[i].kind)) ||
                add_memory(snapshot, &allocations.items[i], &index);
    return whole;
}

/* ---- Khronos's calls ---- */

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return note(next()->clSVMAlloc(context, flags, size, alignment), size,
                flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY), 0);
}

void clSVMFree(cl_context context, void *svm_pointer) {
    forget(svm_pointer);
    next()->clSVMFree(context, svm_pointer);
}

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers, void *svm_pointers[],
                        void (*pfn_free_func)(cl_command_queue, cl_uint, void *[], void *), void *user_data,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event) {
    for (cl_uint i = 0; svm_pointers && !pfn_free_func && i < num_svm_pointers; i++) forget(svm_pointers[i]);
    return next()->clEnqueueSVMFree(command_queue, num_svm_pointers, svm_pointers, pfn_free_func, user_data,
                                    num_events_in_wait_list, event_wait_list, event);
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name, size_t param_value_size,
                           const void *param_value) {
    cl_int status = next()->clSetKernelExecInfo(kernel, param_name, param_value_size, param_value);
    objects_lock();
    struct tracked_object *object = status == CL_SUCCESS ? object_find(kernel, OBJECT_KERNEL) : NULL;
    if (object &&
        (param_name == CL_KERNEL_EXEC_INFO_SVM_PTRS || param_name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL)) {
        struct owned_bytes *list = &object->declared[param_name != CL_KERNEL_EXEC_INFO_SVM_PTRS];
        bytes_free(list);
        bytes_copy(list, param_value, param_value_size);
    } else if (object && param_name >= CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL &&
               param_name <= CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL) {
        cl_bool wanted = CL_FALSE;
        memcpy(&wanted, param_value, param_value_size < sizeof wanted ? param_value_size : sizeof wanted);
        object->reaches =
            wanted ? object->reaches | bit_of(param_name) : object->reaches & ~bit_of(param_name);
    }
    objects_unlock();
    return status;
}

/* ---- Intel's, which the loader does not know. Each platform has its own. ---- */

static void *function_in(cl_context context, const char *name) {
    size_t size = 0;
    cl_platform_id platform = NULL;
    next()->clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &size);
    cl_device_id *devices = (cl_device_id *)calloc(1, size + sizeof(cl_device_id));
    if (devices &&
        next()->clGetContextInfo(context, CL_CONTEXT_DEVICES, size, (void *)devices, NULL) == CL_SUCCESS)
        next()->clGetDeviceInfo(*devices, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform,
                                NULL);
    free((void *)devices);
    return platform ? next()->clGetExtensionFunctionAddressForPlatform(platform, name) : NULL;
}

#define BELOW(context, name) ((name##_fn)function_in(context, #name))

static void *no_context(cl_int *errcode_ret) {
    if (errcode_ret) *errcode_ret = CL_INVALID_CONTEXT;
    return NULL;
}

static void *allocate_on_host(cl_context context, const cl_mem_properties_intel *properties, size_t size,
                              cl_uint alignment, cl_int *errcode_ret) {
    clHostMemAllocINTEL_fn below = BELOW(context, clHostMemAllocINTEL);
    if (!below) return no_context(errcode_ret);
    return note(below(context, properties, size, alignment, errcode_ret), size, 0,
                CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL);
}

#define DEVICE_ALLOCATOR(own, name, kind)                                                                    \
    static void *own(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,     \
                     size_t size, cl_uint alignment, cl_int *errcode_ret) {                                  \
        name##_fn below = BELOW(context, name);                                                              \
        if (!below) return no_context(errcode_ret);                                                          \
        return note(below(context, device, properties, size, alignment, errcode_ret), size, 0, kind);        \
    }
DEVICE_ALLOCATOR(allocate_on_device, clDeviceMemAllocINTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL)
DEVICE_ALLOCATOR(allocate_for_both, clSharedMemAllocINTEL, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL)

static cl_int free_through(clMemFreeINTEL_fn below, cl_context context, void *pointer) {
    forget(pointer);
    return below ? below(context, pointer) : CL_INVALID_CONTEXT;
}

static cl_int free_at_once(cl_context context, void *pointer) {
    return free_through(BELOW(context, clMemFreeINTEL), context, pointer);
}

static cl_int free_after_waiting(cl_context context, void *pointer) {
    return free_through(BELOW(context, clMemBlockingFreeINTEL), context, pointer);
}

static cl_int set_pointer(cl_kernel kernel, cl_uint index, const void *pointer) {
    cl_context context = NULL;
    next()->clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    clSetKernelArgMemPointerINTEL_fn below = BELOW(context, clSetKernelArgMemPointerINTEL);
    return note_pointer_argument(below ? below(kernel, index, pointer) : CL_INVALID_KERNEL, kernel, index,
                                 pointer);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name) {
    static const struct {
        const char *name;
        void *hook;
    } hooks[] = {{"clHostMemAllocINTEL", (void *)allocate_on_host},
                 {"clDeviceMemAllocINTEL", (void *)allocate_on_device},
                 {"clSharedMemAllocINTEL", (void *)allocate_for_both},
                 {"clMemFreeINTEL", (void *)free_at_once},
                 {"clMemBlockingFreeINTEL", (void *)free_after_waiting},
                 {"clSetKernelArgMemPointerINTEL", (void *)set_pointer}};
    void *function = next()->clGetExtensionFunctionAddressForPlatform(platform, func_name);
    for (size_t i = 0; function && i < COUNT_OF(hooks); i++)
        if (strcmp(func_name, hooks[i].name) == 0) return hooks[i].hook;
    return function;
}

cl_int shared_fetch(struct command_chain *chain, const struct snapshot_source *source,
                    const struct recorded_memory *memory, void *into) {
    cl_context context = NULL;
    cl_event done = NULL;
    next()->clGetCommandQueueInfo(chain->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    clEnqueueMemcpyINTEL_fn copy =
        source->is_unified ? BELOW(context, clEnqueueMemcpyINTEL) : next()->clEnqueueSVMMemcpy;
    cl_int status = copy ? copy(chain->queue, CL_FALSE, into, (const void *)(uintptr_t)memory->address,
                                memory->before.size, chain->count, chain->list, &done)
                         : CL_INVALID_OPERATION;
    if (status == CL_SUCCESS) chain_extend(chain, done);
    return status;
}
