#include "opencl/image.h"
#include "opencl/mapping.h"
#include "opencl/queue.h"
#include "opencl/shared_watch.h"

struct map_command {
    struct queued_command command;
    struct mapping *mapping;
};

static cl_int run_map(struct queued_command *command) {
    struct mapping *mapping = ((struct map_command *)command)->mapping;
    mapping->caller = command->caller;
    mapping_open(mapping);
    return CL_COMPLETE;
}

static cl_int run_unmap(struct queued_command *command) {
    mapping_close(((struct map_command *)command)->mapping, command);
    return CL_COMPLETE;
}

static void finish(struct queued_command *command) {
    struct mapping *mapping = ((struct map_command *)command)->mapping;
    if (!mapping) return;
    /* A call that failed leaves things as they were: a map is gone, and an unmap is still to come. */
    if (!command->queue) mapping->unmapping = command->class->run == run_map;
    mapping_release(mapping);
}

static void commit_unmap(struct queued_command *command) {
    shared_watch_remove_window(((struct map_command *)command)->mapping);
}

static const struct command_class map_class = {
    .size = sizeof(struct map_command), .run = run_map, .finish = finish};
static const struct command_class unmap_class = {
    .size = sizeof(struct map_command), .run = run_unmap, .finish = finish, .commit = commit_unmap};

static bool check_flags(struct opencl_call *call, const struct memory_object *memory, cl_map_flags flags) {
    const cl_map_flags both = CL_MAP_READ | CL_MAP_WRITE;
    if ((flags & ~both) && flags != CL_MAP_WRITE_INVALIDATE_REGION)
        call_fail(call, CL_INVALID_VALUE, "`map_flags` is 0x%zX, which is no valid combination",
                  (size_t)flags);
    return memory_check_host_access(call, memory, flags & CL_MAP_READ, flags & ~(cl_map_flags)CL_MAP_READ);
}

void *map_enqueue(struct opencl_call *call, struct queue_object *queue, struct memory_object *memory,
                  const struct byte_region *region, cl_map_flags flags, struct enqueue how) {
    if (!check_flags(call, memory, flags)) return NULL;
    bool is_image = memory_is_image(memory);
    struct map_command *map = command_create(call, &map_class,
                                             memory->sharing ? CL_COMMAND_SVM_MAP
                                             : is_image      ? CL_COMMAND_MAP_IMAGE
                                                             : CL_COMMAND_MAP_BUFFER);
    if (!map) return NULL;
    void *pointer = NULL;
    map->mapping = mapping_create(call, memory, region, flags ? flags : CL_MAP_READ | CL_MAP_WRITE);
    if (map->mapping) {
        pointer = mapping_pointer(map->mapping);
        map->command.host = (struct host_access){
            .base = map->mapping->view, .region = *region, .writes = true, .watch = &rule_host_changed};
        shared_watch_add_window(call, map->mapping, &map->command);
        command_access(call, &map->command, memory,
                       (struct command_access){.region = *region,
                                               .reads = true,
                                               .name = memory->sharing ? "svm_ptr"
                                                       : is_image      ? "image"
                                                                       : "buffer"});
    }
    queue_enqueue(call, queue, map, how);
    return pointer;
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer_handle, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size, EVENT_PARAMETERS,
                         cl_int *errcode_ret) {
    struct opencl_call call = call_begin(__func__);
    struct queue_object *queue = queue_acquire(&call, command_queue);
    struct memory_object *buffer = buffer_acquire(&call, buffer_handle, queue_context(queue), "buffer");
    struct byte_region region;
    void *pointer = NULL;
    if (!size) call_fail(&call, CL_INVALID_VALUE, "`size` is 0");
    if (buffer && buffer_range(&call, buffer, offset, size, &region))
        pointer = map_enqueue(&call, queue, buffer, &region, map_flags, ENQUEUE(blocking_map));
    return call_finish_with(&call, pointer, errcode_ret);
}

void *clEnqueueMapImage(cl_command_queue command_queue, cl_mem image_handle, cl_bool blocking_map,
                        cl_map_flags map_flags, const size_t *origin, const size_t *region_size,
                        size_t *row_pitch, size_t *slice_pitch, EVENT_PARAMETERS, cl_int *errcode_ret) {
    struct opencl_call call = call_begin(__func__);
    struct queue_object *queue = queue_acquire(&call, command_queue);
    struct memory_object *image = image_acquire(&call, image_handle, queue_context(queue), "image");
    struct byte_region region;
    if (!image || !image_region(&call, image, origin, region_size, &region) ||
        !call_needs(&call, row_pitch, "image_row_pitch"))
        return call_finish_with(&call, NULL, errcode_ret);
    if (image_slice_pitch(&image->image)) call_needs(&call, slice_pitch, "image_slice_pitch");
    *row_pitch = image_row_pitch(&image->image);
    if (slice_pitch) *slice_pitch = image_slice_pitch(&image->image);
    return call_finish_with(
        &call, map_enqueue(&call, queue, image, &region, map_flags, ENQUEUE(blocking_map)), errcode_ret);
}

void unmap_enqueue(struct opencl_call *call, struct queue_object *queue, struct memory_object *memory,
                   const void *pointer, struct enqueue how) {
    struct mapping *mapping = memory ? mapping_find(memory, pointer) : NULL;
    if (!mapping)
        call_fail(call, CL_INVALID_VALUE,
                  memory && memory->sharing ? "`svm_ptr` is not mapped"
                                            : "`mapped_ptr` is not a pointer that is mapped from `memobj`");
    struct map_command *unmap =
        mapping ? command_create(call, &unmap_class,
                                 memory->sharing ? CL_COMMAND_SVM_UNMAP : CL_COMMAND_UNMAP_MEM_OBJECT)
                : NULL;
    if (!unmap) return;
    unmap->mapping = mapping;
    mapping->unmapping = true;
    mapping->pending++;
    if (mapping_is_mirrored(mapping) && mapping->active && !mapping->crowded)
        unmap->command.host = (struct host_access){
            .base = mapping->view, .region = mapping->region, .watch = &rule_write_after_unmap};
    bool writes = mapping_writes(mapping);
    command_access(call, &unmap->command, memory,
                   (struct command_access){.region = mapping->region,
                                           .reads = !writes,
                                           .writes = writes,
                                           .name = memory->sharing ? "svm_ptr" : "memobj"});
    queue_enqueue(call, queue, unmap, how);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               EVENT_PARAMETERS) {
    struct opencl_call call = call_begin(__func__);
    struct queue_object *queue = queue_acquire(&call, command_queue);
    struct memory_object *memory = memory_acquire(&call, memobj, queue_context(queue), "memobj");
    unmap_enqueue(&call, queue, memory, mapped_ptr, ENQUEUE(false));
    return call_finish(&call);
}
