#include "cuda/core/lending.h"

#include "abi/cuda_module.h"
#include "cuda/core/heap.h"
#include "cuda/core/races.h"
#include "cuda/core/texture_object.h"

#include <string.h>

struct lender {
    struct loan *loan;
    const struct launch_task *task;
    struct command *command;
    struct launch *launch;
    uint64_t mark; /* of the allocations that have an indirect binding */
};

struct allocation *launch_target(const struct launch_task *task, size_t object) {
    if (task->tables->objects[object].kind != OBJECT_KIND_DECLARED) return task->targets[object];
    struct symbol *symbol = task->kernel.symbol;
    if (!symbol->variables)
        symbol->variables =
            (const struct variable **)calloc(task->tables->header->object_count, sizeof(void *));
    const struct variable *variable = symbol->variables ? symbol->variables[object] : NULL;
    if (!variable)
        variable = module_variable_named(symbol->module,
                                         task->tables->strings + task->tables->objects[object].symbol);
    if (symbol->variables) symbol->variables[object] = variable;
    return variable ? variable->memory : NULL;
}

const struct texture_unit *launch_texture(const struct launch_task *task, const struct texture_unit *unit) {
    for (size_t i = 0; unit->name && i < task->references.count; i++)
        if (task->references.items[i].handle == unit->handle) return &task->references.items[i];
    return unit;
}

static struct binding lend(const struct lender *lender, struct allocation *allocation, struct usage usage) {
    struct loan *loan = lender->loan;
    struct binding binding = allocation_binding(allocation);
    binding.measured = command_needs_bytes(lender->command, allocation) && (usage.read || usage.written);
    lender->launch->measures_reads |=
        binding.measured && usage.read && (!usage.written || allocation->is_constant);
    if (binding.measured ? ARRAY_PUSH(loan->memories, (struct lent_memory){allocation, usage.signals})
                         : ARRAY_PUSH(loan->others, allocation))
        allocation_hold(allocation);
    else
        loan->failed = true;
    return binding;
}

static void lend_indirectly(const struct lender *lender, struct allocation *allocation, struct usage usage) {
    if (!allocation || allocation->kind == MEMORY_HEAP) return;
    const struct usage *indirect = &lender->task->tables->header->indirect_usage;
    usage.signals |= indirect->signals;
    struct binding binding = lend(lender, allocation, usage);
    binding.name = allocation->name;
    binding.no_write |= allocation->is_constant;
    if (allocation->mark != lender->mark)
        lender->loan->failed |= !ARRAY_PUSH(lender->loan->bindings, binding);
    allocation->mark = lender->mark;
}

static void lend_argument(const struct lender *lender, size_t index) {
    const struct launch_task *task = lender->task;
    struct argument *argument = &lender->loan->arguments[index];
    if (task->kernel.info->parameters[index].kind != PARAMETER_POINTER) {
        argument->value = task->request.arguments[index];
        return;
    }
    const unsigned char *pointer = NULL;
    memcpy((void *)&pointer, task->request.arguments[index], sizeof pointer);
    struct allocation *allocation = task->targets[OBJECT_FIRST_PARAMETER + index];
    if (allocation && allocation->kind == MEMORY_HEAP && !allocation->gone)
        argument->memory = heap_binding_at(pointer);
    else if (allocation)
        argument->memory =
            lend(lender, allocation, task->tables->objects[OBJECT_FIRST_PARAMETER + index].usage);
    argument->displacement =
        (ptrdiff_t)((uintptr_t)pointer -
                    (allocation ? (uintptr_t)allocation->start + argument->memory.span.offset : 0));
}

/* Those of the guess, or with null all. */
static void lend_textures(const struct lender *lender, const struct guess *guess) {
    struct loan *loan = lender->loan;
    size_t count = 0;
    const struct texture_unit *units = texture_units(&count);
    if (guess) count = guess->textures.count;
    /* Bindings point into the copy, so it must not move. */
    loan->failed |= !array_reserve(&loan->textures.items, &loan->textures.capacity, count, sizeof *units) ||
                    (count && !(loan->textures_used = calloc(count, sizeof *loan->textures_used)));
    for (size_t i = 0; i < count && !loan->failed; i++) {
        const struct texture_unit *original = guess ? texture_unit(guess->textures.items[i]) : &units[i];
        if (!original) continue;
        struct texture_unit *unit = &loan->textures.items[loan->textures.count++];
        *unit = *launch_texture(lender->task, original);
        struct allocation *memory = texture_memory(unit);
        if (unit->status == TEXTURE_READY && (!memory || memory->gone)) unit->status = TEXTURE_MEMORY_FREED;
        if (unit->status != TEXTURE_READY) continue;
        struct binding binding = lend(lender, memory, (struct usage){.read = true});
        binding.span =
            (struct span){(size_t)(unit->image.texels - memory->start), image_byte_count(&unit->image)};
        binding.no_write = !unit->is_surface;
        binding.no_write_because = NULL;
        binding.image = &unit->image;
        binding.name = unit->name;
        unit->binding = loan->bindings.count;
        loan->failed |= !ARRAY_PUSH(loan->bindings, binding);
    }
    struct device_state *state = lender->launch->device;
    state->textures = loan->textures.items;
    state->texture_count = loan->textures.count;
    state->textures_used = loan->textures_used;
    state->last_texture = texture_last_handle();
}

static bool needs_heap(const struct launch_task *task, const struct command *command) {
    bool needed = command->reaches_all || task->kernel.flags & KERNEL_ALLOCATES ||
                  task->kernel.symbol->module->fatbin.options.relocatable;
    for (size_t i = 0; i < task->tables->header->object_count; i++)
        needed |= task->targets[i] && task->targets[i]->kind == MEMORY_HEAP;
    return needed && heap_exists();
}

bool loan_make(struct loan *loan, const struct launch_task *task, struct command *command,
               const struct guess *guess, struct launch *launch) {
    loan->has_heap = needs_heap(task, command);
    if (loan->has_heap) {
        unsigned depth = runtime_leave();
        heap_lock();
        runtime_return(depth);
    }
    const struct lender lender = {loan, task, command, launch, order_tick()};
    const struct code *tables = task->tables;
    /* Variables come first, and textures last, so that a name or an address finds the right one. */
    for (enum object_kind kind = OBJECT_KIND_DECLARED; kind <= OBJECT_KIND_MEMBER; kind++)
        for (size_t i = 0; i < tables->header->object_count; i++)
            if (tables->objects[i].kind == kind)
                lend_indirectly(&lender, launch_target(task, i), tables->objects[i].usage);
    for (size_t i = 0; guess && i < guess->allocations.count; i++)
        lend_indirectly(&lender, guess->allocations.items[i], tables->header->indirect_usage);
    for (struct allocation *allocation = allocations_first(); allocation && command->reaches_all && !guess;
         allocation = allocation->next)
        lend_indirectly(&lender, allocation, tables->header->indirect_usage);
    launch->device->heap = loan->has_heap ? heap_lend(&loan->bindings, &loan->failed) : &loan->no_heap;
    if (tables->header->uses_textures) lend_textures(&lender, guess && guess->has_textures ? guess : NULL);
    loan->arguments = calloc(task->kernel.info->parameter_count + 1, sizeof *loan->arguments);
    for (size_t i = 0; loan->arguments && i < task->kernel.info->parameter_count; i++)
        lend_argument(&lender, i);
    launch->arguments = loan->arguments;
    launch->indirect_bindings = loan->bindings.items;
    launch->indirect_count = loan->bindings.count;
    return loan->arguments && !loan->failed;
}

/* Of several for one storage, those that signal come first. */
static int compare_memories(const void *left, const void *right) {
    const struct lent_memory *a = left, *b = right;
    uintptr_t first = (uintptr_t)a->allocation->storage, second = (uintptr_t)b->allocation->storage;
    return first != second ? (first > second) - (first < second) : b->signals - a->signals;
}

static bool lies_below(const void *memory, const void *storage) {
    return (uintptr_t)((const struct lent_memory *)memory)->allocation->storage < (uintptr_t)storage;
}

const struct lent_memory *loan_find(struct loan *loan, const struct storage *storage) {
    if (!loan->is_sorted && loan->memories.count)
        qsort(loan->memories.items, loan->memories.count, sizeof *loan->memories.items, compare_memories);
    loan->is_sorted = true;
    size_t at = ARRAY_SEARCH(loan->memories, lies_below, storage);
    return at < loan->memories.count && loan->memories.items[at].allocation->storage == storage
               ? &loan->memories.items[at]
               : NULL;
}

void loan_end(struct loan *loan, struct command *command) {
    if (loan->has_heap) heap_unlock();
    for (size_t i = 0; i < loan->textures.count && command_needs_bytes(command, NULL); i++)
        if (loan->textures_used[i] && !loan->textures.items[i].name)
            texture_object_note_use(loan->textures.items[i].handle, command);
    races_check(command); /* while the allocations are held */
    for (size_t i = 0; i < loan->memories.count; i++) allocation_drop(loan->memories.items[i].allocation);
    for (size_t i = 0; i < loan->others.count; i++) allocation_drop(loan->others.items[i]);
    ARRAY_FREE(loan->memories);
    ARRAY_FREE(loan->others);
    ARRAY_FREE(loan->bindings);
    ARRAY_FREE(loan->textures);
    free((void *)loan->textures_used);
    free(loan->arguments);
}
