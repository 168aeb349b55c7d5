#include "capture/hooks/snapshot.h"

#include "capture/hooks/shared.h"

static const cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;

static bool may_be_written(const struct tracked_object *memory) {
    return !(memory->memory.flags & CL_MEM_READ_ONLY);
}

static uint64_t sampler_property(cl_sampler sampler, cl_sampler_info what) {
    cl_uint value = 0;
    next()->clGetSamplerInfo(sampler, what, sizeof value, &value, NULL);
    return value;
}

/* Arguments that view one buffer share a memory, which grows to cover them all. Until the memories are
 * settled, an argument's extent counts from the start of that buffer. */
static bool add_view(struct snapshot *snapshot, struct tracked_object *object,
                     struct recorded_argument *argument) {
    struct record *record = &snapshot->record;
    const struct tracked_object *root = memory_root(object);
    struct extent view = object->memory.extent;
    size_t index = 0;
    while (index < snapshot->sources.count && snapshot->sources.items[index].handle != root->handle) index++;
    if (index == snapshot->sources.count) {
        struct snapshot_source source = {
            .handle = root->handle,
            .hidden = (root->memory.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) != 0};
        struct recorded_memory memory = {
            .identity = root->memory.identity, .base = view.offset, .image = root->memory.image};
        if (!ARRAY_PUSH(record->memories, memory) || !ARRAY_PUSH(snapshot->sources, source)) return false;
    }
    struct recorded_memory *memory = &record->memories.items[index];
    uint64_t end = memory->base + memory->before.size;
    if (view.offset + view.size > end) end = view.offset + view.size;
    if (view.offset < memory->base) memory->base = view.offset;
    memory->before.size = end - memory->base;
    snapshot->sources.items[index].writable |= may_be_written(object);
    argument->memory = index;
    argument->extent = view;
    argument->flags = object->memory.flags & kernel_access;
    return true;
}

static bool add_argument(struct snapshot *snapshot, const struct tracked_argument *given) {
    struct record *record = &snapshot->record;
    if (!ARRAY_PUSH(record->arguments, (struct recorded_argument){.kind = given->kind})) return false;
    struct recorded_argument *argument = &record->arguments.items[record->arguments.count - 1];
    struct tracked_object *memory = object_find(given->handle, OBJECT_MEMORY);
    if (given->is_pointer) return shared_add_argument(snapshot, given->handle, argument);
    if (given->kind == RECORDED_VALUE)
        return bytes_copy(&argument->value, given->value.data, given->value.size);
    if (given->kind == RECORDED_MEMORY && memory) {
        const char *shared = memory->memory.image.type ? NULL : shared_behind(memory_root(memory)->handle);
        return shared ? shared_add_argument(snapshot, shared + memory->memory.extent.offset, argument)
                      : add_view(snapshot, memory, argument);
    }
    if (given->kind == RECORDED_NOTHING) {
        argument->extent.size = given->value.size;
    } else if (given->kind == RECORDED_SAMPLER && object_find(given->handle, OBJECT_SAMPLER)) {
        argument->normalised = sampler_property(given->handle, CL_SAMPLER_NORMALIZED_COORDS);
        argument->addressing = sampler_property(given->handle, CL_SAMPLER_ADDRESSING_MODE);
        argument->filter = sampler_property(given->handle, CL_SAMPLER_FILTER_MODE);
    } else {
        argument->kind = RECORDED_OPAQUE;
    }
    return true;
}

static bool settle_memory(struct recorded_memory *memory, const struct snapshot_source *source) {
    struct tracked_object *root = object_find(source->handle, OBJECT_MEMORY);
    uint64_t size = memory->before.size;
    if (!memory->address) {
        if (!root ||
            !extents_clip(&root->memory.unwritten, (struct extent){memory->base, size}, &memory->unwritten))
            return false;
        memory->used_before = root->memory.used;
        root->memory.used = true;
    }
    return bytes_allocate(&memory->before, size) &&
           (!source->writable || bytes_allocate(&memory->after, size));
}

bool snapshot_describe(struct snapshot *snapshot, cl_kernel kernel) {
    struct record *record = &snapshot->record;
    objects_lock();
    const struct tracked_object *object = object_find(kernel, OBJECT_KERNEL);
    bool whole =
        !object || !object->parent || recorded_program_copy(&record->program, &object->parent->program);
    for (size_t i = 0; whole && object && i < object->arguments.count; i++)
        whole = add_argument(snapshot, &object->arguments.items[i]);
    if (whole && object) whole = shared_add_reachable(snapshot, object);
    for (size_t i = 0; whole && i < record->memories.count; i++)
        whole = settle_memory(&record->memories.items[i], &snapshot->sources.items[i]);
    objects_unlock();
    for (size_t i = 0; whole && i < record->arguments.count; i++) {
        struct recorded_argument *argument = &record->arguments.items[i];
        if (argument->kind == RECORDED_MEMORY)
            argument->extent.offset -= record->memories.items[argument->memory].base;
    }
    return whole;
}

void snapshot_note_changes(const struct snapshot *snapshot) {
    objects_lock();
    for (size_t i = 0; i < snapshot->sources.count; i++) {
        const struct recorded_memory *memory = &snapshot->record.memories.items[i];
        struct tracked_object *root = object_find(snapshot->sources.items[i].handle, OBJECT_MEMORY);
        if (root && root->memory.identity == memory->identity && memory->after.size)
            extents_remove_changed(&root->memory.unwritten, (struct extent){memory->base, memory->after.size},
                                   memory->before.data, memory->after.data);
    }
    objects_unlock();
}

void snapshot_skip(cl_kernel kernel) {
    objects_lock();
    const struct tracked_object *object = object_find(kernel, OBJECT_KERNEL);
    for (size_t i = 0; object && i < object->arguments.count; i++) {
        struct tracked_object *memory = object_find(object->arguments.items[i].handle, OBJECT_MEMORY);
        if (memory && may_be_written(memory)) extents_free(&memory_root(memory)->memory.unwritten);
    }
    objects_unlock();
}

bool snapshot_may_define(cl_kernel kernel, uint64_t *bytes) {
    bool may = false;
    *bytes = 0;
    objects_lock();
    const struct tracked_object *object = object_find(kernel, OBJECT_KERNEL);
    for (size_t i = 0; object && i < object->arguments.count; i++) {
        struct tracked_object *memory = object_find(object->arguments.items[i].handle, OBJECT_MEMORY);
        if (!memory) continue;
        may |= may_be_written(memory) && memory_root(memory)->memory.unwritten.runs.count;
        *bytes += memory->memory.extent.size * (may_be_written(memory) ? 2 : 1);
    }
    objects_unlock();
    return may;
}

void chain_extend(struct command_chain *chain, cl_event event) {
    if (chain->last) next()->clReleaseEvent(chain->last);
    chain->last = event;
    chain->count = 1;
    chain->list = &chain->last;
}

static cl_int read_directly(struct command_chain *chain, cl_mem handle, const struct recorded_memory *memory,
                            void *into) {
    const size_t origin[3] = {0};
    const size_t region[3] = {memory->image.size[0], memory->image.size[1], memory->image.size[2]};
    cl_event done = NULL;
    cl_int status =
        memory->image.type
            ? next()->clEnqueueReadImage(chain->queue, handle, CL_FALSE, origin, region, 0, 0, into,
                                         chain->count, chain->list, &done)
            : next()->clEnqueueReadBuffer(chain->queue, handle, CL_FALSE, memory->base, memory->before.size,
                                          into, chain->count, chain->list, &done);
    if (status == CL_SUCCESS) chain_extend(chain, done);
    return status;
}

static cl_int read_through_copy(struct command_chain *chain, cl_mem handle,
                                const struct recorded_memory *memory, void *into) {
    const size_t origin[3] = {0};
    const size_t region[3] = {memory->image.size[0], memory->image.size[1], memory->image.size[2]};
    cl_context context = NULL;
    cl_int status =
        next()->clGetMemObjectInfo(handle, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    cl_mem copy = next()->clCreateBuffer(context, CL_MEM_READ_WRITE, memory->before.size, NULL, &status);
    if (!copy) return status;
    cl_event done = NULL;
    status = memory->image.type
                 ? next()->clEnqueueCopyImageToBuffer(chain->queue, handle, copy, origin, region, 0,
                                                      chain->count, chain->list, &done)
                 : next()->clEnqueueCopyBuffer(chain->queue, handle, copy, memory->base, 0,
                                               memory->before.size, chain->count, chain->list, &done);
    if (status == CL_SUCCESS) {
        chain_extend(chain, done);
        status =
            read_directly(chain, copy, &(struct recorded_memory){.before.size = memory->before.size}, into);
    }
    next()->clReleaseMemObject(copy);
    return status;
}

static cl_int fetch(struct snapshot *snapshot, struct command_chain *chain, bool outputs) {
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; status == CL_SUCCESS && i < snapshot->sources.count; i++) {
        const struct snapshot_source *source = &snapshot->sources.items[i];
        struct recorded_memory *memory = &snapshot->record.memories.items[i];
        void *into = outputs ? memory->after.data : memory->before.data;
        if (into && memory->address)
            status = shared_fetch(chain, source, memory, into);
        else if (into)
            status =
                (source->hidden ? read_through_copy : read_directly)(chain, source->handle, memory, into);
    }
    return status;
}

cl_int snapshot_fetch_inputs(struct snapshot *snapshot, struct command_chain *chain) {
    return fetch(snapshot, chain, false);
}

cl_int snapshot_fetch_outputs(struct snapshot *snapshot, struct command_chain *chain) {
    return fetch(snapshot, chain, true);
}

void snapshot_free(struct snapshot *snapshot) {
    record_free(&snapshot->record);
    ARRAY_FREE(snapshot->sources);
}
