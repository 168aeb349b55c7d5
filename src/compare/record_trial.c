#include "compare/record_trial.h"

#include "capture/includes.h"
#include "compare/objects.h"

#include <string.h>

static bool add_module(struct record_trial *made, const struct recorded_unit *unit) {
    struct trial_constant *constants = calloc(unit->constants.count + 1, sizeof *constants);
    bool fits = constants && unit->text.size;
    for (size_t i = 0; fits && i < unit->constants.count; i++) {
        const struct recorded_constant *constant = &unit->constants.items[i];
        constants[i] = (struct trial_constant){constant->id, constant->bits, constant->size};
        fits = constant->size <= sizeof constant->bits;
    }
    if (fits &&
        ARRAY_PUSH(made->units, (struct trial_unit){(const char *)unit->text.data, unit->options,
                                                    unit->text.size, constants, unit->constants.count}))
        return true;
    free(constants);
    return false;
}

static bool add_unit(struct record_trial *made, const struct recorded_unit *unit) {
    if (unit->is_spirv) return add_module(made, unit);
    struct text text = {0};
    includes_expand(unit, &text);
    char *source = text_take(&text);
    if (source && ARRAY_PUSH(made->units, (struct trial_unit){.source = source, .options = unit->options}))
        return true;
    free(source);
    return false;
}

static bool add_memory(struct record_trial *made, const struct record *record, size_t index) {
    const struct recorded_memory *memory = &record->memories.items[index];
    struct trial_memory added = {.access = record_memory_flags(record, index),
                                 .size = memory->before.size,
                                 .contents = memory->before.data,
                                 .kind = memory->address ? TRIAL_SHARED : TRIAL_BUFFER,
                                 .address = memory->address};
    if (!memory->image.type) return ARRAY_PUSH(made->memories, added);

    added.kind = TRIAL_IMAGE;
    if (!image_shape_from_code((uint32_t)memory->image.type, &added.shape)) return false;
    memcpy(added.extent, memory->image.size, sizeof added.extent);
    struct image image;
    if (image_of_memory(memory, NULL, &image)) {
        added.format = image.format;
    } else {
        added.foreign_order = (uint32_t)memory->image.order;
        added.foreign_type = (uint32_t)memory->image.channel_type;
        made->has_foreign_image = true;
    }
    return ARRAY_PUSH(made->memories, added);
}

static bool add_argument(struct record_trial *made, const struct recorded_argument *argument) {
    struct trial_argument added = {
        .kind = TRIAL_VALUE, .value = argument->value.data, .size = argument->value.size};
    if (argument->kind == RECORDED_OPAQUE) return false;
    /* The call for a null buffer is that for local memory of a handle's size. */
    if (argument->kind == RECORDED_NOTHING)
        added = (struct trial_argument){.kind = TRIAL_LOCAL, .size = argument->extent.size};
    if (argument->kind == RECORDED_SAMPLER) {
        added.kind = TRIAL_SAMPLER;
        if (!sampler_of_argument(argument, &added.sampler)) return false;
    }
    if (argument->kind == RECORDED_MEMORY) {
        added = (struct trial_argument){.kind = TRIAL_MEMORY,
                                        .memory = (unsigned)argument->memory,
                                        .displacement = argument->displacement};
        if (argument->extent.size < made->memories.items[argument->memory].size) {
            struct trial_memory part = {TRIAL_SUB_BUFFER, argument->flags, argument->extent.size,
                                        .parent = added.memory, .offset = argument->extent.offset};
            added.memory = (unsigned)made->memories.count;
            if (!ARRAY_PUSH(made->memories, part)) return false;
        }
    }
    return ARRAY_PUSH(made->arguments, added);
}

bool record_trial_make(struct record_trial *made, const struct record *record) {
    *made = (struct record_trial){0};
    bool whole = record->program.units.count > 0;
    for (size_t i = 0; whole && i < record->program.units.count; i++)
        whole = add_unit(made, &record->program.units.items[i]);
    for (size_t i = 0; whole && i < record->memories.count; i++) whole = add_memory(made, record, i);
    for (size_t i = 0; whole && i < record->arguments.count; i++)
        whole = add_argument(made, &record->arguments.items[i]);
    made->trial = (struct trial){.units = made->units.items,
                                 .unit_count = made->units.count,
                                 .linked = record->program.linked,
                                 .link_options = record->program.link_options,
                                 .kernel = record->kernel,
                                 .dimensions = (unsigned)record->geometry.dimensions,
                                 .memories = made->memories.items,
                                 .memory_count = made->memories.count,
                                 .arguments = made->arguments.items,
                                 .argument_count = made->arguments.count};
    memcpy(made->trial.global_offset, record->geometry.offset, sizeof made->trial.global_offset);
    memcpy(made->trial.global_size, record->geometry.global, sizeof made->trial.global_size);
    memcpy(made->trial.local_size, record->geometry.local, sizeof made->trial.local_size);
    return whole;
}

void record_trial_free(struct record_trial *made) {
    for (size_t i = 0; i < made->units.count; i++) {
        const struct trial_unit *unit = &made->units.items[i];
        free(unit->module_size ? (void *)unit->constants : (void *)unit->source);
    }
    ARRAY_FREE(made->units);
    ARRAY_FREE(made->memories);
    ARRAY_FREE(made->arguments);
}
