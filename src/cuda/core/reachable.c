#include "cuda/core/reachable.h"

#include "abi/cuda_module.h"
#include "cuda/core/heap.h"
#include "cuda/core/lending.h"
#include "cuda/core/texture.h"

#include <string.h>

enum {
    FEW_ALLOCATIONS = 32,
    LONGEST_GAP = 4096 /* bytes with no pointer, after which the rest is taken for plain data */
};

struct search {
    struct guess found;
    ARRAY(const unsigned char *) starts; /* where the first pointer to each leads */
    uint64_t mark;
};

bool reachable_has_many_textures(const struct launch_task *task) {
    size_t count = 0;
    texture_units(&count);
    return task->tables->header->uses_textures && task->shape.settings.checks & CHECK_BIT(KIND_IMAGE) &&
           count > FEW_ALLOCATIONS + task->task.effort && !task->kernel.symbol->defies_guessing;
}

/* Only the check of bounds notices a miss. A kernel that recurses is tentative already, for its stack. */
bool reachable_is_worth_guessing(const struct launch_task *task, const struct command *command) {
    return command->reaches_all && command->manner == MANNER_PLAIN && !task->kernel.symbol->defies_guessing &&
           (allocation_count() > FEW_ALLOCATIONS + task->task.effort || reachable_has_many_textures(task)) &&
           !heap_exists() && !(task->kernel.flags & KERNEL_RECURSES) &&
           task->shape.settings.checks & CHECK_BIT(KIND_BOUNDS);
}

static bool follow(struct search *search, const unsigned char *pointer) {
    struct allocation *allocation = (uintptr_t)pointer >= HOST_PAGE ? allocation_find(pointer) : NULL;
    if (allocation && allocation->mark != search->mark && ARRAY_PUSH(search->found.allocations, allocation)) {
        allocation_hold(allocation)->mark = search->mark;
        /* The program may have unmapped memory that it registered. */
        if (!allocation->gone && allocation->kind != MEMORY_REGISTERED)
            (void)ARRAY_PUSH(search->starts, pointer);
    }
    return allocation;
}

/* Any number may be a handle. One that is missed only costs another try. */
static void note_texture(struct guess *guess, size_t handle) {
    const struct texture_unit *unit =
        guess->has_textures && handle - 1 < texture_last_handle() ? texture_unit(handle) : NULL;
    for (unsigned level = 0; unit && (!level || level < unit->mipmap.levels); level++)
        (void)ARRAY_PUSH(guess->textures, handle + level);
}

static int compare_handles(const void *left, const void *right) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return (a > b) - (a < b);
}

static void settle_textures(struct guess *guess) {
    size_t *handles = guess->textures.items, kept = 0;
    if (handles) qsort(handles, guess->textures.count, sizeof *handles, compare_handles);
    for (size_t i = 0; handles && i < guess->textures.count; i++)
        if (!kept || handles[i] != handles[kept - 1]) handles[kept++] = handles[i];
    guess->textures.count = kept;
}

static void scan(struct search *search, const unsigned char *at, const unsigned char *end) {
    const unsigned char *pointer = NULL;
    for (const unsigned char *last = at; end - at >= (ptrdiff_t)sizeof pointer && at - last < LONGEST_GAP;
         at += sizeof pointer) {
        memcpy((void *)&pointer, at, sizeof pointer);
        if (follow(search, pointer)) last = at;
        note_texture(&search->found, (uintptr_t)pointer);
    }
}

struct guess reachable_guess(const struct launch_task *task, struct command *command) {
    command_enter(command);
    runtime_lock();
    struct search search = {.mark = order_tick(), .found.has_textures = reachable_has_many_textures(task)};
    for (size_t i = 0; i < task->references.count; i++)
        note_texture(&search.found, task->references.items[i].handle);
    for (size_t i = 0; i < task->kernel.info->parameter_count; i++) {
        const unsigned char *value = task->request.arguments[i];
        scan(&search, value, value + task->kernel.info->parameters[i].size);
    }
    for (size_t i = 0; i < task->tables->header->object_count; i++) {
        const struct allocation *target = launch_target(task, i);
        if (target) follow(&search, target->start);
    }
    while (search.starts.count) {
        const unsigned char *start = search.starts.items[--search.starts.count];
        const struct allocation *allocation = allocation_find(start);
        start -= (uintptr_t)start % sizeof start;
        scan(&search, start < allocation->start ? allocation->start : start,
             allocation->start + allocation->size);
    }
    ARRAY_FREE(search.starts);
    settle_textures(&search.found);
    runtime_unlock();
    command_leave(command);
    return search.found;
}

void reachable_free(struct guess *guess) {
    for (size_t i = 0; i < guess->allocations.count; i++) allocation_drop(guess->allocations.items[i]);
    ARRAY_FREE(guess->allocations);
    ARRAY_FREE(guess->textures);
}
