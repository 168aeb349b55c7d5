#include "capture/record.h"

#include <string.h>

enum { LARGEST_TEXEL = 16 };

bool bytes_allocate(struct owned_bytes *bytes, uint64_t size) {
    bytes->data = size < SIZE_MAX ? calloc(size + 1, 1) : NULL;
    bytes->size = bytes->data ? size : 0;
    return bytes->data != NULL;
}

bool bytes_copy(struct owned_bytes *bytes, const void *data, uint64_t size) {
    if (!bytes_allocate(bytes, size)) return false;
    if (size) memcpy(bytes->data, data, size);
    return true;
}

void bytes_free(struct owned_bytes *bytes) {
    free(bytes->data);
    *bytes = (struct owned_bytes){0};
}

static const char *or_empty(const char *string) {
    return string ? string : "";
}

static bool copy_string(char **to, const char *from) {
    *to = strdup(or_empty(from));
    return *to != NULL;
}

static bool same_string(const char *a, const char *b) {
    return strcmp(or_empty(a), or_empty(b)) == 0;
}

static struct digest with_string(struct digest start, const char *string) {
    return digest_extend(start, string, strlen(or_empty(string)));
}

static struct digest with_bytes(struct digest start, struct owned_bytes bytes) {
    return digest_extend(start, bytes.data, bytes.size);
}

uint64_t geometry_items(const struct recorded_geometry *geometry) {
    return geometry->global[0] * geometry->global[1] * geometry->global[2];
}

bool recorded_device_equal(const struct recorded_device *a, const struct recorded_device *b) {
    return same_string(a->platform, b->platform) && same_string(a->name, b->name) &&
           same_string(a->driver, b->driver) && same_string(a->layers, b->layers);
}

bool recorded_device_copy(struct recorded_device *to, const struct recorded_device *from) {
    *to = (struct recorded_device){.half_config = from->half_config,
                                   .float_config = from->float_config,
                                   .double_config = from->double_config,
                                   .embedded = from->embedded};
    return copy_string(&to->platform, from->platform) && copy_string(&to->name, from->name) &&
           copy_string(&to->vendor, from->vendor) && copy_string(&to->version, from->version) &&
           copy_string(&to->driver, from->driver) && copy_string(&to->layers, from->layers);
}

void recorded_device_free(struct recorded_device *device) {
    free(device->platform);
    free(device->name);
    free(device->vendor);
    free(device->version);
    free(device->driver);
    free(device->layers);
    *device = (struct recorded_device){0};
}

static bool copy_unit(struct recorded_unit *to, const struct recorded_unit *from) {
    if (!copy_string(&to->name, from->name) || !copy_string(&to->options, from->options) ||
        !bytes_copy(&to->text, from->text.data, from->text.size))
        return false;
    to->is_spirv = from->is_spirv;
    for (size_t i = 0; i < from->constants.count; i++)
        if (!ARRAY_PUSH(to->constants, from->constants.items[i])) return false;
    for (size_t i = 0; i < from->headers.count; i++) {
        const struct recorded_header *header = &from->headers.items[i];
        if (!ARRAY_PUSH(to->headers, (struct recorded_header){0}) ||
            !copy_string(&to->headers.items[i].name, header->name) ||
            !bytes_copy(&to->headers.items[i].text, header->text.data, header->text.size))
            return false;
    }
    return true;
}

bool recorded_program_append(struct recorded_program *to, const struct recorded_program *from) {
    for (size_t i = 0; i < from->units.count; i++)
        if (!ARRAY_PUSH(to->units, (struct recorded_unit){0}) ||
            !copy_unit(&to->units.items[to->units.count - 1], &from->units.items[i]))
            return false;
    return true;
}

bool recorded_program_copy(struct recorded_program *to, const struct recorded_program *from) {
    *to = (struct recorded_program){.linked = from->linked};
    return copy_string(&to->link_options, from->link_options) && recorded_program_append(to, from);
}

bool recorded_program_add_options(struct recorded_program *program, const char *options) {
    for (struct recorded_unit *unit = program->units.items;
         unit < program->units.items + program->units.count; unit++) {
        char *both = string_printf("%s %s", or_empty(unit->options), options);
        if (!both) return false;
        free(unit->options);
        unit->options = both;
    }
    return true;
}

struct digest recorded_program_digest(const struct recorded_program *program) {
    struct digest digest = with_string((struct digest){program->linked, 0}, program->link_options);
    for (size_t i = 0; i < program->units.count; i++) {
        const struct recorded_unit *unit = &program->units.items[i];
        digest = with_bytes(with_string(digest, unit->options), unit->text);
        if (unit->is_spirv)
            digest = digest_extend(digest, unit->constants.items,
                                   unit->constants.count * sizeof *unit->constants.items);
        for (size_t j = 0; j < unit->headers.count; j++)
            digest =
                with_bytes(with_string(digest, unit->headers.items[j].name), unit->headers.items[j].text);
    }
    return digest;
}

void recorded_unit_free_headers(struct recorded_unit *unit) {
    for (size_t i = 0; i < unit->headers.count; i++) {
        free(unit->headers.items[i].name);
        bytes_free(&unit->headers.items[i].text);
    }
    ARRAY_FREE(unit->headers);
}

void recorded_program_free(struct recorded_program *program) {
    for (size_t i = 0; i < program->units.count; i++) {
        struct recorded_unit *unit = &program->units.items[i];
        recorded_unit_free_headers(unit);
        ARRAY_FREE(unit->constants);
        free(unit->name);
        free(unit->options);
        bytes_free(&unit->text);
    }
    ARRAY_FREE(program->units);
    free(program->link_options);
    *program = (struct recorded_program){0};
}

bool recorded_program_has_spirv(const struct recorded_program *program) {
    for (size_t i = 0; i < program->units.count; i++)
        if (program->units.items[i].is_spirv) return true;
    return false;
}

bool record_needs_addresses(const struct record *record) {
    for (size_t i = 0; i < record->memories.count; i++) {
        bool is_like_a_buffer = !record->memories.items[i].address;
        for (size_t j = 0; j < record->arguments.count; j++) {
            const struct recorded_argument *argument = &record->arguments.items[j];
            if (argument->displacement) return true;
            is_like_a_buffer |= argument->kind == RECORDED_MEMORY && argument->memory == i;
        }
        if (!is_like_a_buffer) return true;
    }
    return false;
}

struct extent record_addresses(const struct record *record) {
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < record->memories.count; i++) {
        const struct recorded_memory *memory = &record->memories.items[i];
        if (memory->address && memory->address < lowest) lowest = memory->address;
        if (memory->address && memory->address + memory->before.size > highest)
            highest = memory->address + memory->before.size;
    }
    return highest ? (struct extent){lowest, highest - lowest} : (struct extent){0};
}

size_t record_memory_at(const struct record *record, uint64_t address) {
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < record->memories.count; i++) {
        const struct recorded_memory *memory = &record->memories.items[i];
        if (memory->address && address - memory->address < memory->before.size + (found == SIZE_MAX))
            found = i;
    }
    return found;
}

struct digest record_input_digest(const struct record *record) {
    struct digest digest = with_string(recorded_program_digest(&record->program), record->kernel);
    digest = digest_extend(digest, &record->geometry, sizeof record->geometry);
    if (record->sub_group_size)
        digest = digest_extend(digest, &record->sub_group_size, sizeof record->sub_group_size);
    for (size_t i = 0; i < record->arguments.count; i++) {
        struct recorded_argument plain = record->arguments.items[i];
        digest = with_bytes(digest, plain.value);
        plain.value = (struct owned_bytes){0};
        /* Answers are found by this digest, so it stays what it was for format 1. */
        digest = digest_extend(digest, &plain,
                               plain.displacement ? sizeof plain
                                                  : offsetof(struct recorded_argument, displacement));
    }
    for (size_t i = 0; i < record->memories.count; i++) {
        const struct recorded_memory *memory = &record->memories.items[i];
        digest = with_bytes(digest_extend(digest, &memory->image, sizeof memory->image), memory->before);
        digest = digest_extend(digest, memory->unwritten.runs.items,
                               memory->unwritten.runs.count * sizeof(struct extent));
    }
    return digest;
}

static bool lies_within(struct extent extent, uint64_t size) {
    return extent.offset <= size && extent.size <= size - extent.offset;
}

/* Zero if a factor is, or if the product overflows. */
static uint64_t volume(const uint64_t size[3], uint64_t unit) {
    for (int axis = 0; axis < 3; axis++)
        if (__builtin_mul_overflow(unit, size[axis], &unit)) return 0;
    return unit;
}

static bool memory_is_consistent(const struct recorded_memory *memory) {
    uint64_t size = memory->before.size;
    if (!size || (memory->after.size && memory->after.size != size)) return false;
    const struct recorded_image *image = &memory->image;
    if (image->type && (image->texel_size > LARGEST_TEXEL || volume(image->size, image->texel_size) != size))
        return false;
    uint64_t end = 0;
    for (size_t i = 0; i < memory->unwritten.runs.count; i++) {
        struct extent run = memory->unwritten.runs.items[i];
        if (run.offset < end || !lies_within(run, size)) return false;
        end = run.offset + run.size;
    }
    return memory->base <= UINT64_MAX - size && memory->address <= UINT64_MAX - size &&
           !(memory->address && image->type);
}

static bool argument_is_consistent(const struct record *record, const struct recorded_argument *argument) {
    if (argument->kind != RECORDED_MEMORY) return argument->kind < RECORDED_KIND_COUNT;
    if (argument->memory >= record->memories.count) return false;
    const struct recorded_memory *memory = &record->memories.items[argument->memory];
    if (memory->image.type && argument->extent.size != memory->before.size) return false;
    return lies_within(argument->extent, memory->before.size) &&
           argument->displacement <= (memory->address ? memory->before.size : 0);
}

bool geometry_is_consistent(const struct recorded_geometry *geometry) {
    if (geometry->dimensions < 1 || geometry->dimensions > 3 || !volume(geometry->global, 1)) return false;
    return !geometry->local[0] || volume(geometry->local, 1);
}

bool record_is_consistent(const struct record *record) {
    if (!geometry_is_consistent(&record->geometry)) return false;
    for (size_t i = 0; i < record->memories.count; i++)
        if (!memory_is_consistent(&record->memories.items[i])) return false;
    for (size_t i = 0; i < record->arguments.count; i++)
        if (!argument_is_consistent(record, &record->arguments.items[i])) return false;
    return record->outcome < OUTCOME_COUNT;
}

uint64_t record_memory_flags(const struct record *record, size_t memory) {
    const struct recorded_argument *first = NULL;
    for (size_t i = 0; i < record->arguments.count; i++) {
        const struct recorded_argument *argument = &record->arguments.items[i];
        if (argument->kind != RECORDED_MEMORY || argument->memory != memory) continue;
        if (first && first->flags != argument->flags) return 0;
        first = argument;
    }
    return first ? first->flags : 0;
}

void record_drop_outputs(struct record *record) {
    for (size_t i = 0; i < record->memories.count; i++) bytes_free(&record->memories.items[i].after);
    free(record->complaint);
    record->complaint = NULL;
    record->outcome = OUTCOME_DIED;
}

bool record_copy_inputs(struct record *to, const struct record *from) {
    *to = (struct record){
        .number = from->number, .geometry = from->geometry, .sub_group_size = from->sub_group_size};
    if (!copy_string(&to->kernel, from->kernel) || !recorded_device_copy(&to->device, &from->device) ||
        !recorded_program_copy(&to->program, &from->program))
        return false;
    for (size_t i = 0; i < from->arguments.count; i++) {
        const struct recorded_argument *argument = &from->arguments.items[i];
        if (!ARRAY_PUSH(to->arguments, *argument) ||
            !bytes_copy(&to->arguments.items[i].value, argument->value.data, argument->value.size))
            return false;
    }
    for (size_t i = 0; i < from->memories.count; i++) {
        const struct recorded_memory *memory = &from->memories.items[i];
        struct recorded_memory copy = {.identity = memory->identity,
                                       .base = memory->base,
                                       .address = memory->address,
                                       .image = memory->image,
                                       .used_before = memory->used_before};
        if (!ARRAY_PUSH(to->memories, copy) ||
            !bytes_copy(&to->memories.items[i].before, memory->before.data, memory->before.size) ||
            !extents_clip(&memory->unwritten, (struct extent){0, UINT64_MAX},
                          &to->memories.items[i].unwritten))
            return false;
    }
    return true;
}

void record_free(struct record *record) {
    for (size_t i = 0; i < record->arguments.count; i++) bytes_free(&record->arguments.items[i].value);
    for (size_t i = 0; i < record->memories.count; i++) {
        bytes_free(&record->memories.items[i].before);
        bytes_free(&record->memories.items[i].after);
        extents_free(&record->memories.items[i].unwritten);
    }
    ARRAY_FREE(record->arguments);
    ARRAY_FREE(record->memories);
    recorded_program_free(&record->program);
    recorded_device_free(&record->device);
    free(record->kernel);
    free(record->complaint);
    *record = (struct record){0};
}
