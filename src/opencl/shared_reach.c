#include "opencl/shared_reach.h"

#include "engine/usage.h"
#include "opencl/shared.h"
#include "opencl/shared_watch.h"

#include <string.h>

struct survey {
    struct opencl_call *call;
    struct queued_command *command;
    const struct native_header *header;
};

static void note_use(const struct survey *survey, struct memory_object *memory, struct usage usage) {
    if (!memory || !(usage.read || usage.written)) return;
    shared_watch_reach(survey->call, survey->command, memory, usage.written);
    survey->command->converses |=
        memory->root->svm_flags & CL_MEM_SVM_ATOMICS && (usage.signals || survey->header->has_atomics);
}

static const void *member_of(const struct launch *launch, const struct object_info *member) {
    size_t index = member->symbol - OBJECT_FIRST_PARAMETER;
    const struct parameter *holder = &program_kernel(launch->program, launch->kernel)->parameters[index];
    const void *pointer = NULL;
    if (holder->kind == PARAMETER_VALUE && member->size + sizeof pointer <= holder->size)
        memcpy((void *)&pointer, (const char *)launch->arguments[index].value + member->size, sizeof pointer);
    return pointer;
}

void shared_reach_of_launch(struct opencl_call *call, struct queued_command *command,
                            const struct context_object *context, const struct launch *launch) {
    bool is_concerned = false;
    for (size_t i = 0; i < command->accesses.count && !is_concerned; i++)
        is_concerned = shared_is_concurrent(command->accesses.items[i].memory);
    if (!is_concerned || call->status != CL_SUCCESS || !checking(KIND_RACE)) return;
    driver_unlock();
    const struct code *tables = launch_tables(launch);
    driver_lock();
    if (!tables) return;

    const struct survey survey = {call, command, tables->header};
    const struct command_access *access = command->accesses.items;
    for (size_t i = 0; i < tables->header->object_count; i++) {
        const struct object_info *object = &tables->objects[i];
        if (object->kind == OBJECT_KIND_MEMBER)
            note_use(&survey, shared_find(context, member_of(launch, object)), object->usage);
        if (object->kind != OBJECT_KIND_PARAMETER) continue;
        const struct binding *binding = &launch->arguments[i - OBJECT_FIRST_PARAMETER].memory;
        if (!binding->storage) continue;
        note_use(&survey, access->memory,
                 binding->image ? (struct usage){.read = access->reads, .written = access->writes}
                                : object->usage);
        access++;
    }
    for (size_t i = 0; i < command->accesses.count; i++)
        note_use(&survey, command->accesses.items[i].memory, tables->header->indirect_usage);
    command->effort = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        command->effort *= launch->group_count[axis] * launch->group_size[axis];
    command->effort /= ITEMS_PER_EFFORT;
}
