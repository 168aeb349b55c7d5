#include "opencl/memory.h"

#include "host/access_log.h"
#include "opencl/device.h"
#include "opencl/host_memory.h"
#include "opencl/mapping.h"
#include "opencl/query.h"
#include "opencl/races.h"
#include "opencl/scheduler.h"
#include "opencl/shared.h"
#include "opencl/user_events.h"

static void abandon_memory(struct opencl_call *call, struct opencl_object *object) {
    struct memory_object *memory = (struct memory_object *)object;
    pending_user_events_check_release(call, object);
    mappings_check_stale(memory->root);
    scheduler_limit_garbage(memory->span.size);
}

static void destroy_memory(struct opencl_object *object) {
    struct memory_object *memory = (struct memory_object *)object;
    mappings_forget(memory);
    if (!memory->parent) storage_destroy(memory->storage);
    if (memory->copy) storage_destroy(memory->copy);
    /* The callback tells the host that the commands on this object are over. */
    struct access_log *log = races_log_keeper(memory)->log;
    if (memory->destructors && log) access_log_observe_users(log);
    access_log_destroy(memory->log);
    if (memory->sharing) shared_destroy(memory);
    callbacks_make_due(memory->destructors);
    object_drop(memory->parent);
    object_drop(memory->host_allocation);
}

static void answer_memory(struct opencl_call *call, const struct info_query *query,
                          struct opencl_object *object) {
    struct memory_object *memory = (struct memory_object *)object;
    static const cl_mem_properties no_properties = 0;
    const struct info_answer answers[] = {
        ANSWER(CL_MEM_TYPE, cl_mem_object_type, memory->type),
        ANSWER(CL_MEM_FLAGS, cl_mem_flags, memory->flags),
        ANSWER(CL_MEM_SIZE, size_t, memory->span.size),
        ANSWER(CL_MEM_HOST_PTR, void *,
               memory_is_borrowed(memory) ? storage_data(memory->storage) + memory->span.offset : NULL),
        ANSWER(CL_MEM_MAP_COUNT, cl_uint, mappings_count(memory)),
        ANSWER(CL_MEM_REFERENCE_COUNT, cl_uint, memory->object.references),
        ANSWER_OBJECT(CL_MEM_CONTEXT, memory->object.context),
        ANSWER_OBJECT(CL_MEM_ASSOCIATED_MEMOBJECT, memory->parent),
        ANSWER(CL_MEM_OFFSET, size_t, memory_is_image(memory) ? 0 : memory->span.offset),
        ANSWER(CL_MEM_USES_SVM_POINTER, cl_bool,
               memory_is_borrowed(memory) && shared_find(context_of(memory), storage_data(memory->storage))),
        ANSWER_BYTES(CL_MEM_PROPERTIES, &no_properties, memory->has_properties ? sizeof no_properties : 0),
    };
    query_answer(call, query, answers, COUNT_OF(answers));
}

static const struct object_class memory_class = {OBJECT_MEMORY, sizeof(struct memory_object), answer_memory,
                                                 abandon_memory, destroy_memory};

struct memory_object *memory_acquire(struct opencl_call *call, cl_mem handle,
                                     const struct context_object *context, const char *name) {
    struct memory_object *memory = object_acquire(call, OBJECT_MEMORY, handle, name);
    if (memory && context && !object_check_context(call, &memory->object, &context->object, name))
        return NULL;
    return memory;
}

static struct memory_object *require_kind(struct opencl_call *call, struct memory_object *memory, bool image,
                                          const char *name) {
    if (!memory || memory_is_image(memory) == image) return memory;
    call_fail_as(call, &rule_invalid_handle, CL_INVALID_MEM_OBJECT, "`%s` must be %s", name,
                 image ? "an image, but is a buffer" : "a buffer, but is an image");
    return NULL;
}

struct memory_object *buffer_acquire(struct opencl_call *call, cl_mem handle,
                                     const struct context_object *context, const char *name) {
    return require_kind(call, memory_acquire(call, handle, context, name), false, name);
}

struct memory_object *image_acquire(struct opencl_call *call, cl_mem handle,
                                    const struct context_object *context, const char *name) {
    return require_kind(call, memory_acquire(call, handle, context, name), true, name);
}

bool memory_check_flags(struct opencl_call *call, cl_mem_flags flags) {
    if (flags & ~(cl_mem_flags)(KERNEL_ACCESS_FLAGS | HOST_ACCESS_FLAGS | HOST_POINTER_FLAGS))
        call_fail(call, CL_INVALID_VALUE, "`flags` is 0x%zX, which has unknown bits", (size_t)flags);
    if (__builtin_popcountll(flags & KERNEL_ACCESS_FLAGS) > 1)
        call_fail(call, CL_INVALID_VALUE,
                  "`flags` has more than one of CL_MEM_READ_WRITE, _READ_ONLY and _WRITE_ONLY");
    if (__builtin_popcountll(flags & HOST_ACCESS_FLAGS) > 1)
        call_fail(call, CL_INVALID_VALUE, "`flags` has more than one CL_MEM_HOST_ flag");
    if ((flags & CL_MEM_USE_HOST_PTR) && (flags & HOST_POINTER_FLAGS) != CL_MEM_USE_HOST_PTR)
        call_fail(call, CL_INVALID_VALUE,
                  "`flags` has CL_MEM_USE_HOST_PTR with _ALLOC_HOST_PTR or _COPY_HOST_PTR");
    return call->status == CL_SUCCESS;
}

bool memory_check_creation(struct opencl_call *call, const cl_mem_properties *properties, cl_mem_flags flags,
                           const void *host_ptr) {
    if (properties && *properties) call_refuse(call, CL_INVALID_PROPERTY); /* some extension's */
    memory_check_flags(call, flags);
    bool wanted = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    if (wanted && !host_ptr)
        call_fail(call, CL_INVALID_HOST_PTR, "`host_ptr` is null, but `flags` asks to use or copy it");
    if (!wanted && host_ptr)
        call_fail(call, CL_INVALID_HOST_PTR,
                  "`host_ptr` is given without CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
    return call->status == CL_SUCCESS;
}

bool memory_check_host_access(struct opencl_call *call, const struct memory_object *memory, bool reads,
                              bool writes) {
    const char *forbidding = NULL;
    if (reads && (memory->flags & CL_MEM_HOST_WRITE_ONLY)) forbidding = "CL_MEM_HOST_WRITE_ONLY";
    if (writes && (memory->flags & CL_MEM_HOST_READ_ONLY)) forbidding = "CL_MEM_HOST_READ_ONLY";
    if (memory->flags & CL_MEM_HOST_NO_ACCESS) forbidding = "CL_MEM_HOST_NO_ACCESS";
    if (forbidding)
        call_fail(call, CL_INVALID_OPERATION, "the %s was created with %s", memory_noun(memory), forbidding);
    return call->status == CL_SUCCESS;
}

bool buffer_range(struct opencl_call *call, const struct memory_object *buffer, size_t offset, size_t size,
                  struct byte_region *region) {
    if (offset > buffer->span.size || size > buffer->span.size - offset)
        call_fail(call, CL_INVALID_VALUE, "`size` is %zu and the offset %zu, but the %s has %zu bytes", size,
                  offset, memory_noun(buffer), buffer->span.size);
    *region = region_linear(buffer->span.offset + offset, size);
    return call->status == CL_SUCCESS;
}

char *memory_describe_origin(void *context) {
    const struct memory_object *memory = context;
    char *place = caller_describe(&memory->created_by);
    char *origin = place ? string_printf("created by %s at %s", memory->creator, place) : NULL;
    free(place);
    return origin;
}

static struct memory_object *create_object(struct opencl_call *call, struct opencl_object *context,
                                           cl_mem_object_type type, cl_mem_flags flags) {
    struct memory_object *memory = object_create(call, &memory_class, context);
    if (!memory) return NULL;
    memory->type = type;
    memory->flags = flags;
    memory->creator = call->name;
    note_caller(&memory->created_by);
    return memory;
}

bool memory_check_size(struct opencl_call *call, cl_mem_object_type type, size_t size) {
    if (size > device_allocation_limit())
        call_fail_as(call, &rule_allocation_size,
                     type == CL_MEM_OBJECT_BUFFER ? CL_INVALID_BUFFER_SIZE : CL_INVALID_IMAGE_SIZE,
                     "the size is %zu bytes; CL_DEVICE_MAX_MEM_ALLOC_SIZE is %zu", size,
                     device_allocation_limit());
    return call->status == CL_SUCCESS;
}

struct memory_object *memory_create(struct opencl_call *call, struct context_object *context,
                                    cl_mem_object_type type, cl_mem_flags flags, size_t size,
                                    void *host_ptr) {
    bool borrows = flags & CL_MEM_USE_HOST_PTR;
    if (!memory_check_size(call, type, size) ||
        (borrows && !host_memory_check(call, host_ptr, size, false, "host_ptr")))
        return NULL;
    struct memory_object *memory = memory_create_over(
        call, context, type, flags, borrows ? storage_borrow(host_ptr, size) : storage_create(size));
    struct memory_object *shared = memory && borrows ? shared_find(context, host_ptr) : NULL;
    if (shared) memory->svm_flags = shared->svm_flags;
    if (shared && size <= shared->span.size - shared_region(shared, host_ptr, 0).offset)
        memory->host_allocation = object_hold(shared);
    return memory;
}

struct memory_object *memory_create_over(struct opencl_call *call, struct context_object *context,
                                         cl_mem_object_type type, cl_mem_flags flags,
                                         struct storage *storage) {
    if (!storage) {
        call_refuse(call, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        return NULL;
    }
    struct memory_object *memory = create_object(call, &context->object, type, flags);
    if (!memory) {
        storage_destroy(storage);
        return NULL;
    }
    memory->root = memory;
    memory->storage = storage;
    memory->span.size = storage_size(storage);
    storage_set_describer(storage, memory_describe_origin, memory);
    return memory;
}

struct memory_object *memory_create_own(struct opencl_call *call, struct context_object *context,
                                        size_t size) {
    struct memory_object *memory = memory_create(call, context, CL_MEM_OBJECT_BUFFER, 0, size, NULL);
    if (!memory) return NULL;
    memory->is_variable = true;
    memory->object.references = 0;
    storage_define(memory->storage, 0, size);
    storage_set_describer(memory->storage, NULL, NULL);
    return object_hold(memory);
}

struct memory_object *memory_initialise(struct opencl_call *call, struct memory_object *memory,
                                        const struct byte_region *region, const void *host_ptr,
                                        const struct byte_region *host_region) {
    if (!host_memory_check(call, host_ptr, region_extent(host_region).size, false, "host_ptr")) {
        object_release(call, &memory->object);
        return NULL;
    }
    region_copy(storage_data(memory->storage), region, host_ptr, host_region);
    storage_define(memory->storage, 0, memory->span.size);
    return memory;
}

static bool inherit_flags(struct opencl_call *call, cl_mem_flags parent, cl_mem_flags *flags) {
    if (*flags & HOST_POINTER_FLAGS)
        call_fail(call, CL_INVALID_VALUE,
                  "`flags` has a _HOST_PTR flag, which can only be inherited from the buffer");
    cl_mem_flags kernel = *flags & KERNEL_ACCESS_FLAGS, host = *flags & HOST_ACCESS_FLAGS;
    bool widens_kernel = kernel && (parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) && !(parent & kernel);
    bool widens_host =
        host && host != CL_MEM_HOST_NO_ACCESS && (parent & HOST_ACCESS_FLAGS) && !(parent & host);
    if (widens_kernel || widens_host)
        call_fail(call, CL_INVALID_VALUE, "`flags` allows an access that the buffer's own flags forbid");
    *flags |=
        parent & (HOST_POINTER_FLAGS | (kernel ? 0 : KERNEL_ACCESS_FLAGS) | (host ? 0 : HOST_ACCESS_FLAGS));
    return call->status == CL_SUCCESS;
}

struct memory_object *memory_create_view(struct opencl_call *call, struct memory_object *parent,
                                         cl_mem_object_type type, cl_mem_flags flags, struct span span) {
    if (!memory_check_flags(call, flags) || !inherit_flags(call, parent->flags, &flags)) return NULL;
    struct memory_object *memory = create_object(call, parent->object.context, type, flags);
    if (!memory) return NULL;
    memory->parent = object_hold(parent);
    memory->root = parent->root;
    memory->storage = parent->storage;
    memory->span = (struct span){parent->span.offset + span.offset, span.size};
    return memory;
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, void(CL_CALLBACK *pfn_notify)(cl_mem, void *),
                                        void *user_data) {
    struct opencl_call call = call_begin(__func__);
    struct memory_object *memory = memory_acquire(&call, memobj, NULL, "memobj");
    struct opencl_callback callback = {
        .kind = CALLBACK_MEMORY, .function.memory = pfn_notify, .handle = memobj, .user_data = user_data};
    if (memory) callback_add(&call, &memory->destructors, callback);
    return call_finish(&call);
}
