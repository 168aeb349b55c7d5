#include "opencl/mapping.h"

#include "opencl/host_memory.h"
#include "opencl/poison.h"
#include "opencl/shared_watch.h"

#include <string.h>

enum {
    MIRROR_LIMIT = 16 << 20, /* bytes; beyond it the copies would cost too much time and memory */
    MARGIN = 4096,           /* watched on each side of a region; also the mirror's alignment */
    STALE_CHECKS = 4         /* how many later commands look for writes through an unmapped pointer */
};

struct map_state {
    struct mapping *mappings; /* oldest first */
    unsigned char *allocation, *mirror;
    struct {
        struct byte_region region;
        uint64_t hash;
        struct caller unmapped_by;
        unsigned checks_left;
    } stale;
};

static struct mapping *first_mapping(const struct memory_object *memory) {
    return memory->root->maps ? memory->root->maps->mappings : NULL;
}

bool mapping_is_mirrored(const struct mapping *mapping) {
    return mapping->view != storage_data(mapping->memory->storage);
}

static struct map_state *state_of(struct memory_object *root) {
    if (root->maps) return root->maps;
    struct map_state *state = root->maps = calloc(1, sizeof *state);
    if (!state || !checking(KIND_API) || memory_is_borrowed(root) || root->sharing ||
        root->span.size > MIRROR_LIMIT)
        return state;
    state->allocation = calloc(1, root->span.size + (size_t)3 * MARGIN);
    if (state->allocation)
        state->mirror = state->allocation + (size_t)2 * MARGIN - (uintptr_t)state->allocation % MARGIN;
    return state;
}

static bool check_exclusive(struct opencl_call *call, const struct memory_object *memory,
                            const struct byte_region *region) {
    for (const struct mapping *other = first_mapping(memory); other; other = other->next)
        if (!other->unmapping && mapping_writes(other) && regions_overlap(&other->region, region))
            return call_fail_as(call, &rule_mapped_in_use, CL_INVALID_OPERATION,
                                "part of this region is already mapped for writing");
    return true;
}

struct mapping *mapping_create(struct opencl_call *call, struct memory_object *memory,
                               const struct byte_region *region, cl_map_flags flags) {
    if (flags != CL_MAP_READ && !check_exclusive(call, memory, region)) return NULL;
    struct map_state *state = state_of(memory->root);
    struct mapping *mapping = state ? calloc(1, sizeof *mapping) : NULL;
    if (!mapping) {
        call_refuse(call, CL_MAP_FAILURE);
        return NULL;
    }
    /* From here on, a write through the pointer is this map's fault and not the last unmap's. */
    mappings_check_stale(memory->root);
    state->stale.checks_left = 0;
    *mapping = (struct mapping){.memory = memory,
                                .region = *region,
                                .flags = flags,
                                .pending = 1,
                                .view = state->mirror ? state->mirror : storage_data(memory->storage)};
    host_memory_hand_over(mapping->view, region);
    struct mapping **link = &state->mappings;
    while (*link) link = &(*link)->next;
    return *link = mapping;
}

struct mapping *mapping_find(const struct memory_object *memory, const void *pointer) {
    for (struct mapping *mapping = first_mapping(memory); mapping; mapping = mapping->next)
        if (mapping->memory == memory && !mapping->unmapping && mapping_pointer(mapping) == pointer)
            return mapping;
    return NULL;
}

static uint64_t hash_margins(const struct mapping *mapping) {
    struct span extent = region_extent(&mapping->region);
    struct byte_region both = {extent.offset, {MARGIN, 2, 1}, {extent.size + MARGIN, 0}};
    return region_hash(mapping->view - MARGIN, &both);
}

/* Where the second layer of a 1D array would be, at the row pitch. It is empty for any other mapping. */
static struct byte_region layer_gap(const struct mapping *mapping) {
    const struct byte_region *region = &mapping->region;
    const struct image *image = &mapping->memory->image;
    bool has_gap = memory_is_image(mapping->memory) && image->shape == IMAGE_1D_ARRAY &&
                   region->size[1] > 1 && !memory_is_borrowed(mapping->memory) && mapping_writes(mapping) &&
                   checking(KIND_API);
    return region_linear(region->offset + region->pitch[0] / 2, has_gap ? region->size[0] : 0);
}

static void mark_layer_gap(struct mapping *mapping) {
    enum { PATTERN = 0xa5 };
    struct byte_region gap = layer_gap(mapping);
    if (!gap.size[0]) return;
    memset(mapping->view + gap.offset, PATTERN, gap.size[0]);
    mapping->gap_hash = region_hash(mapping->view, &gap);
}

/* The layers are then moved to where they were meant to go, so that one mistake gives one finding. */
static void check_layer_gap(const struct mapping *mapping, const struct queued_command *unmap) {
    const struct byte_region *region = &mapping->region, gap = layer_gap(mapping);
    if (!gap.size[0] || region_hash(mapping->view, &gap) == mapping->gap_hash) return;
    size_t row_pitch = region->pitch[0] / 2;
    unsigned char *first = mapping_pointer(mapping);
    for (size_t layer = region->size[1]; --layer;)
        memmove(first + layer * region->pitch[0], first + layer * row_pitch, region->size[0]);
    struct finding *finding = host_finding(&rule_slice_pitch, &mapping->caller);
    finding_message(finding, "clEnqueueMapImage: the host wrote between the layers of a 1D image array");
    finding_note(finding, "the row pitch is %zu, but the slice pitch is %zu", row_pitch, region->pitch[0]);
    finding_relate_caller(finding, &unmap->caller, "unmapped here");
    channel_submit(finding);
}

static void note_crowding(struct mapping *mapping) {
    struct span mine = region_extent(&mapping->region);
    for (struct mapping *other = first_mapping(mapping->memory); other; other = other->next) {
        struct span theirs = region_extent(&other->region);
        bool near = spans_overlap((struct span){mine.offset, mine.size + MARGIN},
                                  (struct span){theirs.offset, theirs.size + MARGIN});
        if (other->active && near) other->crowded = mapping->crowded = true;
    }
}

static void show_to_host(struct mapping *mapping) {
    if (!mapping_is_mirrored(mapping)) return;
    region_copy(mapping->view, &mapping->region, storage_data(mapping->memory->storage), &mapping->region);
    if (!mapping_writes(mapping)) mapping->contents_hash = region_hash(mapping->view, &mapping->region);
}

static void take_from_host(const struct mapping *mapping) {
    struct storage *storage = mapping->memory->storage;
    if (mapping->memory->sharing) return; /* its storage can tell what the host has written */
    if (mapping_is_mirrored(mapping))
        region_copy(storage_data(storage), &mapping->region, mapping->view, &mapping->region);
    if (mapping->poisoned)
        poison_settle(storage, &mapping->region);
    else
        region_define(storage, &mapping->region);
}

/* A host that may be reading results must find them as they would be without the checks, padding and all. */
static bool can_poison(const struct mapping *mapping) {
    if (!mapping_writes(mapping) || memory_is_borrowed(mapping->memory) || mapping->memory->sharing ||
        !checking(KIND_UNINITIALISED))
        return false;
    return !(mapping->flags & CL_MAP_READ) ||
           poison_all_undefined(mapping->memory->storage, &mapping->region);
}

void mapping_open(struct mapping *mapping) {
    struct memory_object *memory = mapping->memory;
    memory->root->maps->stale.checks_left = 0;
    note_crowding(mapping);
    mapping->active = true;
    show_to_host(mapping);
    if (mapping_is_mirrored(mapping)) mapping->margins_hash = hash_margins(mapping);
    mark_layer_gap(mapping);
    mapping->poisoned = can_poison(mapping);
    if (!mapping->poisoned) return;
    for (size_t i = 0;
         (mapping->flags & CL_MAP_WRITE_INVALIDATE_REGION) && i < region_run_count(&mapping->region); i++) {
        struct span run = region_run(&mapping->region, i);
        storage_undefine(memory->storage, run.offset, run.size);
    }
    poison_undefined(memory->storage, &mapping->region, mapping->view);
}

static void report_at_map(const struct mapping *mapping, const struct queued_command *unmap,
                          const struct rule *rule, const char *what) {
    struct finding *finding = host_finding(rule, &mapping->caller);
    struct span extent = region_extent(&mapping->region);
    size_t first = extent.offset - mapping->memory->span.offset;
    finding_message(finding, "%s: the host wrote %s",
                    memory_is_image(mapping->memory) ? "clEnqueueMapImage" : "clEnqueueMapBuffer", what);
    finding_note(finding, "the region is bytes %zu to %zu of the %s, which has %zu", first,
                 first + extent.size - 1, memory_noun(mapping->memory), mapping->memory->span.size);
    finding_relate_caller(finding, &unmap->caller, "unmapped here");
    channel_submit(finding);
}

void mapping_close(struct mapping *mapping, const struct queued_command *unmap) {
    if (!mapping->active) return;
    mapping->active = false;
    host_memory_excuse(mapping->view, &mapping->region); /* these bytes are the driver's again */
    bool written = mapping_writes(mapping);
    check_layer_gap(mapping, unmap);
    if (mapping_is_mirrored(mapping) && !mapping->crowded) {
        struct map_state *state = mapping->memory->root->maps;
        state->stale.region = mapping->region;
        state->stale.hash = region_hash(mapping->view, &mapping->region);
        state->stale.unmapped_by = unmap->caller;
        state->stale.checks_left = STALE_CHECKS;
        if (hash_margins(mapping) != mapping->margins_hash)
            report_at_map(mapping, unmap, &rule_outside_mapping, "outside the mapped region");
        if (!written && state->stale.hash != mapping->contents_hash) {
            report_at_map(mapping, unmap, &rule_read_mapping_written,
                          "to a region mapped with CL_MAP_READ alone");
            written = true; /* as most drivers would, so that one mistake does not cause more reports */
        }
    }
    if (written) take_from_host(mapping);
}

static void remove_mapping(struct mapping *mapping) {
    struct mapping **link = &mapping->memory->root->maps->mappings;
    while (*link != mapping) link = &(*link)->next;
    *link = mapping->next;
    if (mapping->active) host_memory_excuse(mapping->view, &mapping->region);
    shared_watch_remove_window(mapping);
    free(mapping);
}

void mapping_release(struct mapping *mapping) {
    if (--mapping->pending == 0 && mapping->unmapping) remove_mapping(mapping);
}

cl_uint mappings_count(const struct memory_object *memory) {
    cl_uint count = 0;
    for (const struct mapping *mapping = first_mapping(memory); mapping; mapping = mapping->next)
        count += mapping->memory == memory && !mapping->unmapping;
    return count;
}

void mappings_forget(struct memory_object *memory) {
    for (struct mapping *mapping = first_mapping(memory), *next; mapping; mapping = next) {
        next = mapping->next;
        if (mapping->memory == memory) remove_mapping(mapping);
    }
    if (!memory->maps) return;
    free(memory->maps->allocation);
    free(memory->maps);
}

void mappings_check_stale(const struct memory_object *root) {
    struct map_state *state = root->maps;
    if (!state || !state->stale.checks_left ||
        state->stale.hash == region_hash(state->mirror, &state->stale.region))
        return;
    state->stale.checks_left = 0;
    struct finding *finding = host_finding(&rule_write_after_unmap, &state->stale.unmapped_by);
    finding_message(finding, "clEnqueueUnmapMemObject: the host wrote through `mapped_ptr` after this call");
    channel_submit(finding);
}

/* Any region counts, and so do an object's parent and children: all that overlaps the object as a whole. */
static struct mapping *next_in_the_way(const struct queued_command *command,
                                       const struct command_access *access, struct mapping *from) {
    for (; from && !command_is_map_or_unmap(command); from = from->next)
        if (from->active && spans_overlap(from->memory->span, access->memory->span)) return from;
    return NULL;
}

void mappings_before(struct queued_command *command) {
    for (size_t i = 0; i < command->accesses.count; i++) {
        const struct command_access *access = &command->accesses.items[i];
        struct map_state *state = access->memory->root->maps;
        if (!state || !checking(KIND_API)) continue;
        mappings_check_stale(access->memory->root);
        if (state->stale.checks_left) state->stale.checks_left--;
        for (struct mapping *mapping = state->mappings; (mapping = next_in_the_way(command, access, mapping));
             mapping = mapping->next) {
            if (mapping_writes(mapping) || access->writes) command->needs_footprints = true;
            /* The command sees what it would on a driver that maps in place, so no more reports follow. */
            if (mapping_writes(mapping)) take_from_host(mapping);
        }
    }
}

static bool uses_own_host_pointer(const struct queued_command *command, const struct command_access *access) {
    const unsigned char *own = storage_data(access->memory->storage);
    return memory_is_borrowed(access->memory) && command->host.base &&
           (uintptr_t)command->host.base - (uintptr_t)own < storage_size(access->memory->storage);
}

static void report_use(const struct queued_command *command, const struct command_access *access,
                       const struct mapping *mapping, bool wrote) {
    const char *how = mapping_writes(mapping) ? "writing" : "reading";
    const char *whose = mapping->memory == access->memory ? "it" : "memory that it shares";
    struct finding *finding =
        command->kernel
            ? command_finding(command, &rule_mapped_in_use, "kernel `%s` %s `%s` while %s is mapped for %s",
                              command->kernel, wrote ? "writes" : "reads", access->name, whose, how)
            : command_finding(command, &rule_mapped_in_use, "`%s` is %s while %s is mapped for %s",
                              access->name, wrote ? "written" : "read", whose, how);
    finding_relate_caller(finding, &mapping->caller, "mapped here");
    channel_submit(finding);
}

void mappings_after(const struct queued_command *command) {
    for (size_t i = 0; checking(KIND_API) && i < command->accesses.count; i++) {
        const struct command_access *access = &command->accesses.items[i];
        bool wrote = command_touched(command, access, true), read = command_touched(command, access, false);
        for (struct mapping *mapping = first_mapping(access->memory);
             (mapping = next_in_the_way(command, access, mapping)); mapping = mapping->next) {
            if (wrote || (read && (mapping_writes(mapping) || uses_own_host_pointer(command, access))))
                report_use(command, access, mapping, wrote);
            if (!wrote) continue;
            mapping->poisoned = false;
            show_to_host(mapping);
            host_memory_excuse(mapping->view, &mapping->region);
        }
    }
}
