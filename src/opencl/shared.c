#include "opencl/shared.h"

#include "opencl/device.h"
#include "opencl/event.h"
#include "opencl/scheduler.h"
#include "opencl/shared_watch.h"

#include <string.h>
#include <sys/mman.h>

enum { MOST_FREED = 256, MOST_FREED_BYTES = 256 << 20 };

/* How many allocations start at or before `pointer`. */
static size_t rank_of(const struct context_object *context, const void *pointer) {
    size_t low = 0, high = context->shared.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)shared_start(context->shared.items[middle]) <= (uintptr_t)pointer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct memory_object *shared_find(const struct context_object *context, const void *pointer) {
    size_t rank = context ? rank_of(context, pointer) : 0;
    struct memory_object *memory = rank ? context->shared.items[rank - 1] : NULL;
    return memory && (uintptr_t)pointer - (uintptr_t)shared_start(memory) <= memory->span.size ? memory
                                                                                               : NULL;
}

/* ---- Allocating ---- */

static char *describe(void *context) {
    const struct memory_object *memory = context;
    char *origin = memory_describe_origin(context),
         *end = memory->is_freed ? caller_describe(&memory->freed_by) : NULL;
    if (!origin || !end) return free(end), origin;
    char *story = string_printf("%s, and freed at %s", origin, end);
    free(origin);
    free(end);
    return story;
}

/* Linux allows a process 65,530 ranges of different protection, so small allocations lie next to their own
 * kind. */
static void *map_pages(enum sharing sharing, size_t size) {
    enum { SMALL = 1 << 16, DISTANCE_BITS = 34 };
    static uintptr_t lowest[SHARING_DEVICE + 1];
    size_t rounded = (size + HOST_PAGE - 1) / HOST_PAGE * HOST_PAGE;
    uintptr_t wanted = size <= SMALL && lowest[sharing] > rounded ? lowest[sharing] - rounded : 0;
    void *start = mmap((void *)wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (size <= SMALL && start != MAP_FAILED)
        lowest[sharing] =
            (uintptr_t)start - ((uintptr_t)start == wanted ? 0 : (uintptr_t)sharing << DISTANCE_BITS);
    return start;
}

/* At least a byte lies between two allocations, so a pointer to the end of one is in no other. */
static struct storage *map_storage(enum sharing sharing, size_t size, size_t alignment, struct span *pages) {
    pages->size = size + (alignment > HOST_PAGE ? alignment : 1);
    unsigned char *start = map_pages(sharing, pages->size);
    if (start == MAP_FAILED) return NULL;
    pages->offset = (uintptr_t)start;
    struct storage *storage = storage_borrow(start + (alignment ? -pages->offset % alignment : 0), size);
    if (!storage) munmap(start, pages->size);
    return storage;
}

void shared_destroy(struct memory_object *memory) {
    shared_watch_destroy(memory);
    munmap((void *)memory->pages.offset, memory->pages.size);
}

void *shared_allocate(struct opencl_call *call, struct context_object *context, enum sharing sharing,
                      cl_mem_flags flags, size_t size, size_t alignment) {
    if (!memory_check_size(call, CL_MEM_OBJECT_BUFFER, size)) return NULL;
    struct span pages;
    struct storage *storage = map_storage(sharing, size, alignment, &pages);
    struct memory_object *memory = memory_create_over(call, context, CL_MEM_OBJECT_BUFFER, flags, storage);
    if (!memory && storage) munmap((void *)pages.offset, pages.size);
    if (!memory) return NULL;
    memory->sharing = sharing;
    memory->svm_flags = flags;
    memory->pages = pages;
    storage_set_describer(storage, describe, memory);
    if (sharing == SHARING_DEVICE)
        storage_undefine(storage, 0, size);
    else
        storage_share_with_host(storage, checking(KIND_UNINITIALISED));

    size_t rank = rank_of(context, shared_start(memory));
    if (!shared_watch_create(memory) || !ARRAY_PUSH(context->shared, memory)) {
        call_refuse(call, CL_OUT_OF_HOST_MEMORY);
        object_release(call, &memory->object);
        return NULL;
    }
    struct memory_object **place = context->shared.items + rank;
    memmove((void *)(place + 1), (void *)place, (context->shared.count - 1 - rank) * sizeof *place);
    *place = object_hold(memory);
    return shared_start(memory);
}

/* ---- Using ---- */

static void submit_about(struct finding *finding, const struct memory_object *memory) {
    finding_relate_caller(finding, &memory->created_by, "allocated here");
    if (memory->is_freed) finding_relate_caller(finding, &memory->freed_by, "freed here");
    channel_submit(finding);
}

struct memory_object *shared_resolve(struct opencl_call *call, const struct context_object *context,
                                     const void *pointer, size_t size, const char *name) {
    struct memory_object *memory = call->status == CL_SUCCESS ? shared_find(context, pointer) : NULL;
    size_t left = memory ? memory->span.size - shared_region(memory, pointer, 0).offset : 0;
    if (!memory || (!memory->is_freed && size <= left)) return memory;
    call_refuse(call, CL_INVALID_VALUE);
    submit_about(memory->is_freed
                     ? call_finding(call, &rule_shared_freed, "`%s` points to memory that was freed", name)
                     : call_finding(call, &rule_invalid_call,
                                    "`size` is %zu, but the allocation has %zu bytes from `%s` on", size,
                                    left, name),
                 memory);
    return NULL;
}

void shared_check_command(const struct queued_command *command) {
    for (size_t i = 0; i < command->accesses.count; i++) {
        const struct command_access *access = &command->accesses.items[i];
        access->memory->ends_with_unmap = command->type == CL_COMMAND_SVM_UNMAP;
        if (access->memory->is_freed && !command->kernel && !access->memory->ends_with_unmap)
            submit_about(command_finding(command, &rule_shared_freed,
                                         "`%s` was freed before the host had waited for this command",
                                         access->name),
                         access->memory);
    }
}

/* ---- Freeing ---- */

struct memory_object *shared_to_free(struct opencl_call *call, const struct context_object *context,
                                     const void *pointer, bool is_unified) {
    struct memory_object *memory = shared_resolve(call, context, pointer, 0, "pointer");
    if (memory && shared_start(memory) == pointer && (memory->sharing >= SHARING_HOST) == is_unified)
        return memory;
    call_fail(call, CL_INVALID_VALUE, "the pointer is not one that %s returned for this context",
              is_unified ? "an allocator of unified shared memory" : "clSVMAlloc");
    return NULL;
}

static void forget_oldest_freed(struct context_object *context) {
    struct memory_object *memory = context->freed.items[0];
    struct memory_object **place = context->shared.items + rank_of(context, shared_start(memory)) - 1;
    memmove((void *)place, (void *)(place + 1),
            (size_t)(context->shared.items + --context->shared.count - place) * sizeof *place);
    memmove((void *)context->freed.items, (void *)(context->freed.items + 1),
            --context->freed.count * sizeof *place);
    context->freed_bytes -= memory->span.size;
    object_drop(memory);
}

void shared_forget_freed(struct context_object *context) {
    while (context->freed.count) forget_oldest_freed(context);
}

/* Of commands that have run. One that is pending finds the memory freed, if it does use it. */
static enum access_type unobserved_use(const struct memory_object *memory) {
    enum access_type use = 0;
    for (size_t page = 0; memory->log && use != ACCESS_WRITE && page * SET_PAGE < memory->span.size; page++)
        if (access_log_unobserved_use(memory->log, page)) use = access_log_unobserved_use(memory->log, page);
    return use;
}

void shared_free(struct opencl_call *call, struct memory_object *memory, const struct caller *place) {
    struct context_object *context = context_of(memory);
    if (memory->is_freed) return;
    if (!memory->free_is_ordered && !memory->ends_with_unmap && unobserved_use(memory))
        submit_about(call_finding(call, &rule_shared_freed,
                                  "the host has not waited for a command that uses this memory"),
                     memory);
    memory->is_freed = true;
    memory->freed_by = *place;
    shared_watch_note_free(memory);
    if (ARRAY_PUSH(context->freed, memory)) context->freed_bytes += memory->span.size;
    object_hold(context);
    object_release(call, &memory->object);
    while (context->freed.count > MOST_FREED ||
           (context->freed.count > 1 && context->freed_bytes > MOST_FREED_BYTES))
        forget_oldest_freed(context);
    if (!context->object.references) shared_forget_freed(context);
    object_drop(context);
}

static struct queued_command *pending_user_of(const struct memory_object *memory, bool named_writer) {
    for (struct queued_command *command = scheduler_pending()->last; command; command = command->previous)
        for (const struct command_access *access = command->accesses.items;
             access < command->accesses.items + command->accesses.count; access++)
            if (access->memory == memory && (!named_writer || (access->writes && !access->is_unnamed)))
                return command;
    return NULL;
}

void shared_await_users(struct opencl_call *call, struct memory_object *memory) {
    if (memory->sharing != SHARING_DEVICE &&
        (pending_user_of(memory, true) || unobserved_use(memory) == ACCESS_WRITE))
        submit_about(call_finding(call, &rule_missing_wait,
                                  "nothing has waited for a command that writes this memory, so the host "
                                  "cannot have seen its results"),
                     memory);
    for (struct queued_command *user; (user = pending_user_of(memory, false));) {
        command_hold(user);
        scheduler_wait(call, &user, 1);
        command_drop(user);
    }
    if (memory->log) access_log_observe_users(memory->log);
}
