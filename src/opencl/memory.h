/* Buffers, sub-buffers and images. Each is a span of the storage that its root owns. */
#pragma once
#include "host/region.h"
#include "opencl/context.h"
#include "sampler/image.h"

enum {
    KERNEL_ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS_FLAGS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    HOST_POINTER_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR
};

/* Of memory that the program reaches by its address. The last three are Intel's. */
enum sharing { SHARING_NONE, SHARING_COARSE, SHARING_FINE, SHARING_HOST, SHARING_MIGRATING, SHARING_DEVICE };

struct memory_object {
    struct opencl_object object;
    cl_mem_object_type type;
    cl_mem_flags flags;           /* with those inherited */
    struct memory_object *parent; /* held; of a sub-buffer or a buffer image */
    struct memory_object *root;   /* itself if it has no parent */
    struct storage *storage;
    struct span span;
    struct image image; /* unless it is a buffer */
    bool has_properties, is_variable;
    struct opencl_callback *destructors;
    const char *creator; /* the entry point */
    struct caller created_by;

    /* In a root only. */
    struct map_state *maps;
    struct storage *copy; /* for kernels, if the host memory is read-only */
    bool copy_is_current;
    struct access_log *log;                /* null until a command uses it */
    struct memory_object *host_allocation; /* held: the shared memory that it was created over, if any */

    /* See shared.h. */
    enum sharing sharing;
    cl_svm_mem_flags svm_flags; /* also of a buffer that was created over such memory */
    struct span pages;          /* addresses */
    cl_device_id device;
    cl_mem_alloc_flags_intel allocation_flags;
    struct shared_watch *watch;
    uint64_t loan_mark;
    bool is_freed, free_is_ordered;
    bool ends_with_unmap; /* of the commands that have run. Programs seldom wait for that, and need not */
    struct caller freed_by;
};

static inline bool memory_is_image(const struct memory_object *memory) {
    return memory->type != CL_MEM_OBJECT_BUFFER;
}

static inline bool memory_is_borrowed(const struct memory_object *memory) {
    return memory->flags & CL_MEM_USE_HOST_PTR;
}

/* Whose bytes these are in the end. */
static inline struct memory_object *memory_owner(const struct memory_object *memory) {
    return memory->root->host_allocation ? memory->root->host_allocation : memory->root;
}

/* The host may use some of its bytes while a kernel uses others. */
static inline bool memory_is_fine_grained(const struct memory_object *memory) {
    return memory->root->svm_flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
}

static inline const char *memory_noun(const struct memory_object *memory) {
    if (memory_is_image(memory)) return "image";
    if (memory->is_variable) return "variable";
    if (memory->sharing) return "allocation";
    return memory->parent ? "sub-buffer" : "buffer";
}

/* `context`, unless null, is the one that it must belong to. */
struct memory_object *memory_acquire(struct opencl_call *call, cl_mem handle,
                                     const struct context_object *context, const char *name);
struct memory_object *buffer_acquire(struct opencl_call *call, cl_mem handle,
                                     const struct context_object *context, const char *name);
struct memory_object *image_acquire(struct opencl_call *call, cl_mem handle,
                                    const struct context_object *context, const char *name);

/* Each gives false if the call has failed, now or before. */
bool memory_check_flags(struct opencl_call *call, cl_mem_flags flags);
bool memory_check_size(struct opencl_call *call, cl_mem_object_type type, size_t size);
bool memory_check_creation(struct opencl_call *call, const cl_mem_properties *properties, cl_mem_flags flags,
                           const void *host_ptr);
bool memory_check_host_access(struct opencl_call *call, const struct memory_object *memory, bool reads,
                              bool writes);

/* For storage_set_describer(), with a struct memory_object as the context. */
char *memory_describe_origin(void *context);

/* The bytes of a buffer that a command names, counted from the start of the storage. */
bool buffer_range(struct opencl_call *call, const struct memory_object *buffer, size_t offset, size_t size,
                  struct byte_region *region);

/* With storage of its own, or over `host_ptr` if the flags say so. It copies nothing. */
struct memory_object *memory_create(struct opencl_call *call, struct context_object *context,
                                    cl_mem_object_type type, cl_mem_flags flags, size_t size, void *host_ptr);
/* Takes the storage, which may be null. */
struct memory_object *memory_create_over(struct opencl_call *call, struct context_object *context,
                                         cl_mem_object_type type, cl_mem_flags flags,
                                         struct storage *storage);
/* For a variable at program scope: defined, held once, and with no reference of the program's. */
struct memory_object *memory_create_own(struct opencl_call *call, struct context_object *context,
                                        size_t size);
/* Over `span` of a buffer, from which it inherits the flags that it leaves out. */
struct memory_object *memory_create_view(struct opencl_call *call, struct memory_object *parent,
                                         cl_mem_object_type type, cl_mem_flags flags, struct span span);
/* Copies `host_ptr` into a new object and gives it back; or releases it, fails the call and gives null. */
struct memory_object *memory_initialise(struct opencl_call *call, struct memory_object *memory,
                                        const struct byte_region *region, const void *host_ptr,
                                        const struct byte_region *host_region);
