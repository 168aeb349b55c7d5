#include "compare/checked/replay.h"

#include "capture/device.h"
#include "compare/objects.h"
#include "drivers/addresses.h"

#include <string.h>

static bool is_null_pointer(const struct recorded_argument *argument) {
    static const unsigned char zeros[sizeof(void *)];
    if (argument->kind != RECORDED_VALUE) return argument->kind == RECORDED_NOTHING;
    return argument->value.size == sizeof zeros && memcmp(argument->value.data, zeros, sizeof zeros) == 0;
}

/* Null when the argument suits the parameter. */
static const char *misfit(const struct record *record, const struct recorded_argument *argument,
                          const struct parameter *parameter) {
    static const char unrecorded[] =
        "is of a kind that captures do not hold, such as a pipe or the host's own memory";
    const struct recorded_memory *memory =
        argument->kind == RECORDED_MEMORY ? &record->memories.items[argument->memory] : NULL;
    struct image image;
    uint32_t sampler = 0;
    switch (parameter->kind) {
    case PARAMETER_VALUE:
        if (argument->kind != RECORDED_VALUE) return unrecorded;
        return argument->value.size == parameter->size ? NULL : "has another size on the checked device";
    case PARAMETER_POINTER:
        if (parameter->space == SPACE_LOCAL) return argument->kind == RECORDED_NOTHING ? NULL : unrecorded;
        return is_null_pointer(argument) || (memory && !memory->image.type) ? NULL : unrecorded;
    case PARAMETER_IMAGE:
        if (!memory) return unrecorded;
        return image_of_memory(memory, NULL, &image) ? NULL
                                                     : "has an image format that the checked device lacks";
    case PARAMETER_SAMPLER:
        return argument->kind == RECORDED_SAMPLER && sampler_of_argument(argument, &sampler) ? NULL
                                                                                             : unrecorded;
    }
    return unrecorded;
}

static bool arguments_fit(const struct replay *replay, struct text *why_not) {
    const struct record *record = replay->record;
    if (record->arguments.count != replay->info->parameter_count) {
        text_printf(why_not, "it had %zu arguments, and takes %zu on the checked device",
                    record->arguments.count, replay->info->parameter_count);
        return false;
    }
    for (size_t i = 0; i < record->arguments.count; i++) {
        const char *problem = misfit(record, &record->arguments.items[i], &replay->info->parameters[i]);
        if (problem) text_printf(why_not, "argument `%s` %s", replay->info->parameters[i].name, problem);
        if (problem) return false;
    }
    return true;
}

static bool geometry_fits(struct replay *replay, struct text *why_not) {
    struct recorded_geometry *geometry = &replay->geometry;
    if (!geometry->local[0])
        memcpy(geometry->local, replay->info->required_group_size, sizeof geometry->local);
    if (!geometry->local[0]) launch_choose_group_size(geometry->global, geometry->local);
    for (int axis = 0; axis < 3; axis++) {
        if (geometry->local[axis] &&
            (replay->info->allows_uneven_groups || geometry->global[axis] % geometry->local[axis] == 0))
            continue;
        text_puts(why_not, "its work-groups are not uniform, though its program was built for uniform ones");
        return false;
    }
    if (replay_group_items(replay) <= LIMIT_REPLAY_ITEMS) return true;
    text_printf(why_not, "its work-groups are larger than the checked device's %d work-items",
                LIMIT_REPLAY_ITEMS);
    return false;
}

static bool can_have_width(uint64_t width) {
    return width <= MOST_SUB_GROUP_SIZE && !(width & (width - 1));
}

static bool state_is_known(const struct replay *replay, struct text *why_not) {
    const struct record *record = replay->record;
    const uint64_t width = record->sub_group_size;
    for (size_t i = 0; i < program_variable_count(replay->program); i++) {
        const struct program_variable *variable = program_variable(replay->program, i);
        if (variable->is_constant) continue; /* then a mutable one points to it */
        text_printf(why_not, "its program has the global variable `%s`, which no driver lets a capture read",
                    variable->name);
        return false;
    }
    if (can_have_width(width) || !program_mentions(&record->program, (const char *[]){"sub_group_", NULL}))
        return true;
    text_printf(why_not, "its sub-groups have %u work-items, which those of the checked device cannot",
                (unsigned)width);
    return false;
}

bool replay_prepare(struct replay *replay, const struct record *record, struct programs *programs,
                    const struct settings *settings, double deadline, struct text *why_not) {
    *replay = (struct replay){
        .record = record, .settings = *settings, .geometry = record->geometry, .deadline = deadline};
    replay->program = programs_build(programs, &record->program, record_needs_addresses(record), why_not);
    if (!replay->program) return false;
    /* On several threads the order of atomics, and with it the verdict, would change from run to run. */
    replay->has_atomics = program_mentions(&record->program, (const char *[]){"atomic_", "atom_", NULL});
    if (replay->has_atomics) replay->settings.threads = 1;
    for (size_t i = 0; i < program_kernel_count(replay->program); i++) {
        if (strcmp(program_kernel(replay->program, i)->symbol, record->kernel) != 0) continue;
        replay->kernel = i;
        replay->info = program_kernel(replay->program, i);
        return arguments_fit(replay, why_not) && geometry_fits(replay, why_not) &&
               state_is_known(replay, why_not);
    }
    text_puts(why_not, "its program has no such kernel when built for the checked device");
    return false;
}

static uint64_t groups_along(const struct recorded_geometry *geometry, int axis) {
    return (geometry->global[axis] - 1) / geometry->local[axis] + 1;
}

uint64_t replay_group_of(const struct replay *replay, uint64_t item) {
    const struct recorded_geometry *geometry = &replay->geometry;
    uint64_t group = 0, stride = 1;
    for (int axis = 0; axis < 3; item /= geometry->global[axis++]) {
        group += item % geometry->global[axis] / geometry->local[axis] * stride;
        stride *= groups_along(geometry, axis);
    }
    return group;
}

uint64_t replay_group_items(const struct replay *replay) {
    return replay->geometry.local[0] * replay->geometry.local[1] * replay->geometry.local[2];
}

uint64_t replay_group_count(const struct replay *replay) {
    return groups_along(&replay->geometry, 0) * groups_along(&replay->geometry, 1) *
           groups_along(&replay->geometry, 2);
}

bool replay_chooses_groups(const struct replay *replay) {
    return !replay->record->geometry.local[0] && !replay->info->required_group_size[0];
}

uint32_t replay_sub_group_size(const struct replay *replay) {
    uint64_t width = replay->info->required_sub_group_size ? replay->info->required_sub_group_size
                                                           : replay->record->sub_group_size;
    return can_have_width(width) ? (uint32_t)width : 0;
}

bool replay_knows_sub_groups(const struct replay *replay) {
    const struct recorded_geometry *geometry = &replay->geometry;
    uint32_t width = replay_sub_group_size(replay);
    return width && !replay_chooses_groups(replay) && geometry->local[0] % width == 0 &&
           geometry->global[0] % width == 0;
}

static bool load_memories(const struct record *record, struct replayed *out) {
    out->memories = calloc(record->memories.count + 1, sizeof *out->memories);
    out->bytes = (const unsigned char **)calloc(record->memories.count + 1, sizeof *out->bytes);
    if (!out->memories || !out->bytes) return false;
    for (; out->count < record->memories.count; out->count++) {
        const struct recorded_memory *memory = &record->memories.items[out->count];
        struct storage *storage = storage_create(memory->before.size);
        if (!storage) return false;
        out->memories[out->count].storage = storage;
        out->bytes[out->count] = memcpy(storage_data(storage), memory->before.data, memory->before.size);
        storage_define(storage, 0, memory->before.size);
        for (size_t i = 0; i < memory->unwritten.runs.count; i++)
            storage_undefine(storage, memory->unwritten.runs.items[i].offset,
                             memory->unwritten.runs.items[i].size);
        image_of_memory(memory, storage_data(storage), &out->memories[out->count].image);
    }
    return true;
}

static struct argument bind_argument(const struct recorded_argument *recorded,
                                     const struct parameter *parameter, const struct replayed *replayed) {
    struct argument argument = {0};
    if (parameter->kind == PARAMETER_VALUE) argument.value = recorded->value.data;
    if (parameter->kind == PARAMETER_SAMPLER) sampler_of_argument(recorded, &argument.sampler);
    if (parameter->kind == PARAMETER_POINTER && parameter->space == SPACE_LOCAL)
        argument.local_size = recorded->extent.size;
    if (recorded->kind != RECORDED_MEMORY) return argument;
    const struct replayed_memory *memory = &replayed->memories[recorded->memory];
    argument.displacement = (ptrdiff_t)recorded->displacement;
    argument.memory = (struct binding){.storage = memory->storage,
                                       .span = {recorded->extent.offset, recorded->extent.size},
                                       .no_read = recorded->flags == CL_MEM_WRITE_ONLY,
                                       .no_write = recorded->flags == CL_MEM_READ_ONLY,
                                       .image = parameter->kind == PARAMETER_IMAGE ? &memory->image : NULL};
    return argument;
}

/* Arguments may share a memory, so their spans arrive in no order. */
static bool add_spans(struct extents *set, const struct span *spans, size_t count) {
    struct extents merged = {0};
    bool whole = true;
    for (size_t old = 0, added = 0; whole && (old < set->runs.count || added < count);) {
        if (added == count || (old < set->runs.count && set->runs.items[old].offset < spans[added].offset)) {
            whole = extents_append(&merged, set->runs.items[old++]);
        } else {
            whole = extents_append(&merged, (struct extent){spans[added].offset, spans[added].size});
            added++;
        }
    }
    extents_free(set);
    *set = merged;
    return whole;
}

/* What a launch needs beside the record. The bindings and the last footprints are those of the memories that
 * have addresses. */
struct loan {
    struct argument *arguments;
    ARRAY(struct binding) bindings;
    struct footprint *footprints;
    struct relocation *places;  /* of each memory */
    struct owned_bytes *values; /* copies of the arguments, with their pointers moved */
};

static bool loan_make(struct loan *loan, const struct replay *replay, struct replayed *out) {
    const struct record *record = replay->record;
    const size_t count = record->arguments.count;
    loan->arguments = calloc(count + 1, sizeof *loan->arguments);
    loan->values = calloc(count + 1, sizeof *loan->values);
    loan->footprints = calloc(count + record->memories.count + 1, sizeof *loan->footprints);
    loan->places = calloc(record->memories.count + 1, sizeof *loan->places);
    bool whole =
        loan->arguments && loan->values && loan->footprints && loan->places && load_memories(record, out);
    for (size_t i = 0; whole && i < out->count; i++) {
        const struct recorded_memory *memory = &record->memories.items[i];
        loan->places[i] = (struct relocation){memory->address, (uintptr_t)out->bytes[i], memory->before.size};
    }
    for (size_t i = 0; whole && i < count; i++) {
        const struct recorded_argument *argument = &record->arguments.items[i];
        loan->arguments[i] = bind_argument(argument, &replay->info->parameters[i], out);
        if (!loan->arguments[i].value) continue;
        whole = bytes_copy(&loan->values[i], argument->value.data, argument->value.size);
        addresses_translate(loan->places, out->count, loan->values[i].data, loan->values[i].size, false);
        loan->arguments[i].value = loan->values[i].data;
    }
    for (size_t i = 0; whole && i < out->count; i++) {
        struct storage *storage = out->memories[i].storage;
        addresses_translate(loan->places, out->count, storage_data(storage), storage_size(storage), false);
        if (record->memories.items[i].address)
            whole = ARRAY_PUSH(loan->bindings,
                               (struct binding){.storage = storage, .span = {0, storage_size(storage)}});
    }
    return whole;
}

static bool take_footprint(struct footprint *footprint, struct replayed_memory *memory) {
    bool whole = !memory || (add_spans(&memory->read, footprint->read.items, footprint->read.count) &&
                             add_spans(&memory->written, footprint->written.items, footprint->written.count));
    ARRAY_FREE(footprint->read);
    ARRAY_FREE(footprint->written);
    return whole;
}

/* Fresh memory may hold stale pointers. If the kernel stored over a part of one, the rest is of this replay's
 * address. */
static void undefine_broken_pointers(const struct record *record, size_t index, struct storage *storage) {
    const struct extent addresses = record_addresses(record);
    const struct recorded_memory *memory = &record->memories.items[index];
    for (uint64_t at = 0, old, new; memory->address &&at + sizeof old <= memory->before.size;
         at += sizeof old) {
        memcpy(&old, memory->before.data + at, sizeof old);
        memcpy(&new, storage_data(storage) + at, sizeof new);
        if (new != old &&new && old - addresses.offset <= addresses.size &&
            record_memory_at(record, old) != SIZE_MAX &&record_memory_at(record, new) == SIZE_MAX)
            storage_undefine(storage, at, sizeof old);
    }
}

static bool loan_take_results(const struct loan *loan, const struct record *record, struct replayed *out) {
    struct footprint *next = loan->footprints;
    bool whole = true;
    for (size_t i = 0; i < record->arguments.count; i++) {
        const struct recorded_argument *argument = &record->arguments.items[i];
        whole &= take_footprint(next++,
                                argument->kind == RECORDED_MEMORY ? &out->memories[argument->memory] : NULL);
    }
    for (size_t i = 0; i < out->count; i++) {
        struct storage *storage = out->memories[i].storage;
        addresses_translate(loan->places, out->count, storage_data(storage), storage_size(storage), true);
        undefine_broken_pointers(record, i, storage);
        if (record->memories.items[i].address) whole &= take_footprint(next++, &out->memories[i]);
    }
    return whole;
}

static void loan_free(struct loan *loan, const struct record *record) {
    for (size_t i = 0; loan->values && i < record->arguments.count; i++) bytes_free(&loan->values[i]);
    free(loan->values);
    free(loan->arguments);
    free(loan->footprints);
    free(loan->places);
    ARRAY_FREE(loan->bindings);
}

static struct launch launch_of(const struct replay *replay, const struct replay_request *request) {
    struct launch launch = {.program = replay->program,
                            .kernel = replay->kernel,
                            .dimensions = (unsigned)replay->geometry.dimensions,
                            .settings = replay->settings,
                            .freedoms = request->freedoms,
                            .observe = request->observe,
                            .observer_context = request->observer_context};
    launch.settings.like = request->like;
    launch.sub_group_size = replay_sub_group_size(replay);
    launch.settings.timeout = deadline_limit(replay->deadline, replay->settings.timeout);
    if (replay->groups)
        launch.chosen_groups = replay->groups->items, launch.chosen_group_count = replay->groups->count;
    if (!request->report) launch.settings.checks = 0;
    for (int axis = 0; axis < 3; axis++) {
        launch.global_offset[axis] = replay->geometry.offset[axis];
        launch.group_size[axis] = replay->geometry.local[axis];
        launch.group_count[axis] = groups_along(&replay->geometry, axis);
        launch.shortfall[axis] =
            launch.group_count[axis] * launch.group_size[axis] - replay->geometry.global[axis];
    }
    return launch;
}

enum launch_status replay_run(const struct replay *replay, const struct replay_request *request,
                              struct replayed *out) {
    const struct record *record = replay->record;
    *out = (struct replayed){0};
    if (deadline_has_passed(replay->deadline)) return LAUNCH_STOPPED;
    struct loan loan = {0};
    enum launch_status status = LAUNCH_NO_RESOURCES;
    if (loan_make(&loan, replay, out)) {
        struct report ignored = {0};
        struct text printed = {0};
        struct launch launch = launch_of(replay, request);
        launch.arguments = loan.arguments;
        launch.indirect_bindings = loan.bindings.items;
        launch.indirect_count = loan.bindings.count;
        launch.report = request->report ? request->report : &ignored;
        launch.printed = &printed;
        launch.footprints = request->footprints ? loan.footprints : NULL;
        status = launch_run(&launch);
        if (!loan_take_results(&loan, record, out)) status = LAUNCH_NO_RESOURCES;
        report_free(&ignored);
        text_free(&printed);
    }
    loan_free(&loan, record);
    return status;
}

void replayed_free(struct replayed *replayed) {
    for (size_t i = 0; i < replayed->count; i++) {
        storage_destroy(replayed->memories[i].storage);
        extents_free(&replayed->memories[i].read);
        extents_free(&replayed->memories[i].written);
    }
    free(replayed->memories);
    free((void *)replayed->bytes);
    *replayed = (struct replayed){0};
}

bool replayed_locate(const struct replayed *replayed, uint64_t address, size_t *memory, uint64_t *offset) {
    for (*memory = 0; *memory < replayed->count; ++*memory) {
        *offset = address - (uintptr_t)replayed->bytes[*memory];
        if (*offset < storage_size(replayed->memories[*memory].storage)) return true;
    }
    return false;
}

struct location replay_location(const struct replay *replay, const char *file, unsigned line,
                                unsigned column) {
    struct source_place place = program_place(replay->program, file, line);
    return (struct location){place.file ? strdup(place.file) : NULL, place.line, column, place.text};
}

void location_release(struct location *location) {
    free(location->file);
    free(location->source_line);
    *location = (struct location){0};
}
