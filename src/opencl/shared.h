/* Memory that the host and kernels reach by the same addresses: Khronos's SVM and Intel's USM. Each
 * allocation is a memory object whose handle the program never sees. A freed one keeps its addresses for a
 * while, so that a use of it is recognised. */
#pragma once
#include "opencl/queue.h"

/* Null, with the call failed, if it cannot be had. An alignment of 0 stands for the usual. */
void *shared_allocate(struct opencl_call *call, struct context_object *context, enum sharing sharing,
                      cl_mem_flags flags, size_t size, size_t alignment);

/* The allocation, freed or not, that holds `pointer` or ends there; otherwise null. */
struct memory_object *shared_find(const struct context_object *context, const void *pointer);

/* The same for a call's argument that stands for `size` bytes. It fails the call if they are freed, or run
 * past the end. */
struct memory_object *shared_resolve(struct opencl_call *call, const struct context_object *context,
                                     const void *pointer, size_t size, const char *name);

static inline unsigned char *shared_start(const struct memory_object *memory) {
    return storage_data(memory->storage);
}

static inline struct byte_region shared_region(const struct memory_object *memory, const void *pointer,
                                               size_t size) {
    return region_linear((size_t)((const unsigned char *)pointer - shared_start(memory)), size);
}

/* Whether the host may use the bytes, of any memory object, with no map, while commands use others. */
static inline bool shared_is_concurrent(const struct memory_object *memory) {
    enum sharing sharing = memory_owner(memory)->sharing;
    return sharing == SHARING_FINE || sharing == SHARING_HOST || sharing == SHARING_MIGRATING;
}

/* The live allocation that starts at `pointer` and is of USM or of SVM, as asked. Anything else fails the
 * call. */
struct memory_object *shared_to_free(struct opencl_call *call, const struct context_object *context,
                                     const void *pointer, bool is_unified);
/* Reports a free that a command may not have finished before, unless a queue has ordered the two. */
void shared_free(struct opencl_call *call, struct memory_object *memory, const struct caller *place);
/* Waits for each command that may use it. */
void shared_await_users(struct opencl_call *call, struct memory_object *memory);

/* Before a command runs: reports its use of what has been freed since. A kernel reports its own. */
void shared_check_command(const struct queued_command *command);

void shared_forget_freed(struct context_object *context);
void shared_destroy(struct memory_object *memory); /* as the object goes */
