/* The accesses that fast code could not decide on by itself. */
#include "engine/exec/access.h"
#include "engine/memory/bits.h"
#include "engine/race/packet.h"
#include "report/rules/kernel.h"

#include <string.h>

/* What is the same for every lane that names one object. */
struct target {
    const struct object *object;
    unsigned char *data;
    bool has_cells, needs_definedness;
};

static inline struct target target_for(struct worker *worker, uint32_t number, enum access_type type) {
    const struct run *run = worker->run;
    const struct object *object = object_of(worker, number);
    const struct tracked_buffer *buffer = object->buffer;
    struct target target = {object, worker->context.objects[number].data, false, false};
    if (object->freed || !target.data || (type != ACCESS_WRITE && object->no_read) ||
        (type != ACCESS_READ && object->no_write))
        worker_give_up(worker, OUTCOME_SUSPECT);
    if (object->space == SPACE_CONSTANT || run_mode(run) == MODE_UNCHECKED) return target;
    target.has_cells = !buffer || buffer->has_cells;
    if (!target.has_cells && type != ACCESS_READ) worker_give_up(worker, OUTCOME_CONFLICT);
    target.needs_definedness = type != ACCESS_WRITE && run_checks(run, KIND_UNINITIALISED) &&
                               (!buffer || object->defined_size < object->size);
    return target;
}

/* For bytes that this thread has not written, of an object that is not wholly defined. */
static inline void require_defined(struct worker *worker, const struct object *object, uint64_t offset,
                                   size_t size) {
    const uint64_t *bits = object->buffer ? object->buffer->storage->defined : NULL;
    bool is_defined =
        bits ? bits_are_set(bits, object->offset + offset, size)
             : object->buffer && storage_is_defined(object->buffer->storage, object->offset + offset, size);
    if (!is_defined) worker_give_up(worker, OUTCOME_SUSPECT);
}

/* Lanes that spin on an atomic can keep the lane that would release them from ever running. Exact code has no
 * such lock step, so fast code gives up once a lane has been left out for long. */
static void watch_for_starvation(struct worker *worker, uint32_t lanes, uint32_t site) {
    enum { PATIENCE = 1 << 14 };
    if (worker->code->sites[site].flags & SITE_POLL) return; /* services/spin.c sees to that loop */
    struct starvation *watch = &worker->starvation;
    uint32_t item = worker->context.item, left = worker->context.item_count - item;
    if (watch->group != worker->group || watch->item != item || !watch->starved)
        *watch = (struct starvation){worker->group, item, left < LANES ? (1U << left) - 1 : ALL_LANES, 0};
    watch->starved &= ~lanes;
    if (++watch->atomics > PATIENCE && run_mode(worker->run) == MODE_SCREEN)
        worker_give_up(worker, OUTCOME_SUSPECT);
}

INLINED void imitate_first_lane(struct packet *packet) {
    uint64_t first = packet->offsets[__builtin_ctz(packet->lanes)], lanes = packet->lanes;
    for (unsigned lane = 0; lane < LANES; lane++)
        packet->offsets[lane] = lanes & lane_bits[lane] ? packet->offsets[lane] : first;
}

/* No size reaches 2^63, so a sign bit stands for each comparison. */
INLINED bool all_inside(const struct object *object, const struct packet *packet, unsigned alignment) {
    uint64_t last_start = object->size - packet->size, beyond = last_start, bits = 0;
    for (unsigned lane = 0; lane < LANES; lane++) {
        beyond |= last_start - packet->offsets[lane];
        bits |= packet->offsets[lane];
    }
    return !((beyond | bits) >> 63) && !(bits & (alignment - 1));
}

/* Inlined for each common size, which makes the moves plain instructions. */
INLINED void move_lanes(unsigned char *transfer, unsigned char *data, const struct packet *packet,
                        size_t size) {
    if (packet->type == ACCESS_READ) {
        UNROLLED for (unsigned lane = 0; lane < LANES; lane++)
            memcpy(transfer + lane * size, data + packet->offsets[lane], size);
    } else if (packet->lanes == ALL_LANES) {
        UNROLLED for (unsigned lane = 0; lane < LANES; lane++)
            memcpy(data + packet->offsets[lane], transfer + lane * size, size);
    } else {
        EACH_LANE (lane, packet->lanes) memcpy(data + packet->offsets[lane], transfer + lane * size, size);
    }
}

/* For memory with histories, and for stores that may share their bytes with others of the same value. */
static void access_each_lane(struct worker *worker, const struct target *target, const struct packet *packet,
                             uint32_t site) {
    const struct object *object = target->object;
    struct access access = {site, (uint32_t)(object - worker->run->memory.objects), .type = packet->type,
                            .size = packet->size};
    EACH_LANE (lane, packet->lanes) {
        unsigned char *bytes = worker->context.transfer + (size_t)lane * packet->size;
        access.item = worker->context.item + lane;
        access.offset = packet->offsets[lane];
        if (!object->precise)
            screen_same_value(&worker->screen, object, &access, bytes);
        else if (!races_follow(worker, &access, access.type == ACCESS_WRITE ? bytes : NULL) &&
                 target->needs_definedness)
            require_defined(worker, object, access.offset, access.size);
        if (access.type == ACCESS_WRITE) memcpy(target->data + access.offset, bytes, access.size);
        if (access.type == ACCESS_READ) memcpy(bytes, target->data + access.offset, access.size);
    }
    if (access.type == ACCESS_ATOMIC) watch_for_starvation(worker, packet->lanes, site);
}

/* Counts the lanes that overrun, if that fault has been worded, and leaves them out. They read zeros. */
__attribute__((noinline)) static void drop_known_overruns(struct worker *worker, const struct object *object,
                                                          struct packet *packet, struct access_kind what) {
    uint32_t outside = 0;
    EACH_LANE (lane, packet->lanes) {
        if (!object_holds(object, packet->offsets[lane], packet->size)) outside |= 1U << lane;
        if (packet->offsets[lane] & (what.alignment - 1U)) worker_give_up(worker, OUTCOME_SUSPECT);
    }
    if (!what.site || packet->type == ACCESS_ATOMIC ||
        worker->code->sites[what.site].flags & (SITE_SPANNED | SITE_POINTER) ||
        !fault_counted(&worker->reporter, what.site, &rule_out_of_bounds,
                       (uint64_t)__builtin_popcount(outside)))
        worker_give_up(worker, OUTCOME_SUSPECT);
    packet->lanes &= ~outside;
    packet->is_row = false;
    if (packet->lanes) imitate_first_lane(packet);
}

__attribute__((noinline)) static uint32_t follow_suspects(struct worker *worker, const struct object *object,
                                                          const struct packet *packet, uint32_t site) {
    struct access access = {site, (uint32_t)(object - worker->run->memory.objects), .type = packet->type,
                            .size = packet->size};
    uint32_t written = 0;
    worker->screen.met_suspect = false;
    EACH_LANE (lane, packet->lanes) {
        access.item = worker->context.item + lane;
        access.offset = packet->offsets[lane];
        const void *bytes =
            access.type == ACCESS_WRITE ? worker->context.transfer + (size_t)lane * access.size : NULL;
        if (screen_has_suspect(&worker->screen, object, access.offset, access.size) &&
            races_follow_suspect(worker, &access, bytes))
            written |= 1U << lane;
    }
    return written;
}

INLINED void move_packet(unsigned char *transfer, unsigned char *data, const struct packet *packet) {
    if (packet->is_row) {
        unsigned char *row = data + packet->offsets[0];
        memcpy(packet->type == ACCESS_READ ? transfer : row, packet->type == ACCESS_READ ? row : transfer,
               (size_t)LANES * packet->size);
        return;
    }
    switch (packet->size) {
    case 1: move_lanes(transfer, data, packet, 1); break;
    case 2: move_lanes(transfer, data, packet, 2); break;
    case 4: move_lanes(transfer, data, packet, 4); break;
    case 8: move_lanes(transfer, data, packet, 8); break;
    case 16: move_lanes(transfer, data, packet, 16); break;
    default: move_lanes(transfer, data, packet, packet->size);
    }
}

/* Returns whether the lanes may repeat the access unseen. */
INLINED bool access_inside(struct worker *worker, const struct target *target, struct packet *packet,
                           struct access_kind what, uint32_t first_site) {
    const struct object *object = target->object;
    enum benign_race benign = worker->run->benign_races && target->has_cells
                                  ? benign_race_at(worker->run, first_site)
                                  : BENIGN_NONE;
    if (object->precise || (benign == BENIGN_SAME_VALUE && object->has_shared_stores)) {
        if (!what.site && object->precise) worker_give_up(worker, OUTCOME_SUSPECT);
        access_each_lane(worker, target, packet, what.site);
        return false;
    }
    if (packet->type == ACCESS_ATOMIC && object->has_shared_stores) screen_refuse(&worker->screen, object);
    bool may_repeat = target->has_cells && !benign && !object->has_shared_stores &&
                      !(what.type & THEN_WRITES && object->no_write);
    enum access_type screened = benign == BENIGN_SEED                   ? ACCESS_ATOMIC
                                : what.type & THEN_WRITES && may_repeat ? ACCESS_WRITE
                                                                        : packet->type;
    uint32_t unwritten =
        target->has_cells ? screen_packet(&worker->screen, object, packet, screened) : packet->lanes;
    may_repeat &= !worker->screen.met_suspect;
    if (worker->screen.met_suspect) unwritten &= ~follow_suspects(worker, object, packet, what.site);
    EACH_LANE (lane, target->needs_definedness ? unwritten : 0)
        require_defined(worker, object, packet->offsets[lane], packet->size);
    if (packet->type != ACCESS_ATOMIC) {
        move_packet(worker->context.transfer, target->data, packet);
        return may_repeat;
    }
    bool is_narrow =
        object->buffer && target->has_cells && worker->code->sites[what.site].scope != SCOPE_DEVICE;
    EACH_LANE (lane, is_narrow ? packet->lanes : 0)
        screen_keep_to_group(&worker->screen, object, packet->offsets[lane], packet->size);
    watch_for_starvation(worker, packet->lanes, what.site);
    return false;
}

__attribute__((noinline)) static void carry_lanes(struct worker *worker, uint32_t number,
                                                  const struct packet *packet, struct access_kind what) {
    const struct object *object = target_for(worker, number, what.type).object;
    EACH_LANE (lane, packet->lanes) {
        struct access access = {
            what.site, number, worker->context.item + lane, what.type, packet->offsets[lane], what.size / 2};
        if (!object->data || object->in_heap || !object_holds(object, access.offset, access.size) ||
            access.offset & (what.alignment - 1U))
            worker_give_up(worker, OUTCOME_SUSPECT);
        access_carry(worker, &access, worker->context.transfer + (size_t)lane * what.size);
    }
}

INLINED bool access_object(struct worker *worker, uint32_t number, struct packet *packet,
                           struct access_kind what) {
    const uint32_t first_site = what.site & ~SITE_OF_SEVERAL;
    if (what.site & SITE_OF_SEVERAL) what.site = SITE_GIVE_UP;
    if (worker->code->sites[what.site].flags & SITE_CARRIED) {
        carry_lanes(worker, number, packet, what);
        return false;
    }
    packet->size = what.size;
    packet->type = what.type & ~THEN_WRITES;
    const struct target target = target_for(worker, number, packet->type);
    const uint32_t lanes = packet->lanes;
    if (lanes != ALL_LANES) imitate_first_lane(packet);
    if (!all_inside(target.object, packet, what.alignment))
        drop_known_overruns(worker, target.object, packet, what);
    bool may_repeat = packet->lanes && access_inside(worker, &target, packet, what, first_site);
    EACH_LANE (lane, packet->type == ACCESS_READ ? lanes & ~packet->lanes : 0)
        memset(worker->context.transfer + (size_t)lane * what.size, 0, what.size);
    return may_repeat && packet->lanes == lanes;
}

WITH_AVX2_CLONE static bool access_in_line(struct worker *worker, uint32_t lanes, struct access_kind what,
                                           uint32_t object, uint64_t offset, int64_t stride) {
    struct packet packet;
    packet.lanes = lanes;
    packet.apart = (uint64_t)llabs(stride) >= what.size;
    packet.is_row = lanes == ALL_LANES && stride == what.size && !(stride & (stride - 1));
    for (unsigned lane = 0; lane < LANES; lane++, offset += (uint64_t)stride) packet.offsets[lane] = offset;
    return access_object(worker, object, &packet, what);
}

WITH_AVX2_CLONE static bool access_scattered(struct worker *worker, uint32_t lanes, struct access_kind what,
                                             uint32_t object) {
    struct packet packet;
    const uint64_t *offsets = ((const union lanes *)worker->context.value[0])->u64;
    uint64_t gaps = 0; /* negative if some lane does not begin after the end of the one before */
    for (unsigned lane = 0; lane < LANES; lane++) packet.offsets[lane] = offsets[lane];
    for (unsigned lane = 1; lane < LANES; lane++) gaps |= offsets[lane] - offsets[lane - 1] - what.size;
    packet.lanes = lanes;
    packet.apart = !(gaps >> 63);
    packet.is_row = lanes == ALL_LANES && !gaps && !(what.size & (what.size - 1));
    return access_object(worker, object, &packet, what);
}

/* All lanes read the same bytes, of memory that the launch does not write but that has gaps with no value, as
 * an array of structs has. Returns false for any other memory. */
static inline bool read_in_common(struct worker *worker, uint32_t lanes, struct access_kind what,
                                  uint32_t number, uint64_t offset) {
    const struct target target = target_for(worker, number, ACCESS_READ);
    if (target.has_cells || !target.needs_definedness || !object_holds(target.object, offset, what.size) ||
        offset & (what.alignment - 1U))
        return false;
    require_defined(worker, target.object, offset, what.size);
    memcpy(worker->context.transfer + (size_t)__builtin_ctz(lanes) * what.size, target.data + offset,
           what.size);
    return true;
}

uint32_t assay_access(struct kernel_context *context, uint32_t lanes, struct access_kind what,
                      uint32_t object, uint64_t offset, int64_t stride) {
    if (!stride && what.type == ACCESS_READ &&
        !(worker_of(context)->code->sites[what.site].flags & SITE_CARRIED) &&
        read_in_common(worker_of(context), lanes, what, object, offset))
        return 0;
    return access_in_line(worker_of(context), lanes, what, object, offset, stride);
}

static uint32_t lanes_like_first(const uint32_t *objects, uint32_t lanes) {
    uint32_t alike = 0, first = objects[__builtin_ctz(lanes)];
    for (unsigned lane = 0; lane < LANES; lane++) alike |= objects[lane] == first ? lane_bits[lane] : 0;
    return alike & lanes;
}

/* A read fills the idle lanes too, so what each object gives is kept aside until the end. */
static void access_several(struct worker *worker, uint32_t lanes, struct access_kind what,
                           const uint32_t *objects) {
    unsigned char *transfer = worker->context.transfer, read[sizeof worker->context.transfer];
    what.type &= ~THEN_WRITES;
    size_t size = what.type == ACCESS_READ ? what.size : 0;
    for (uint32_t left = lanes, alike; left; left &= ~alike) {
        alike = lanes_like_first(objects, left);
        access_scattered(worker, alike, what, objects[__builtin_ctz(left)]);
        EACH_LANE (lane, alike) memcpy(read + lane * size, transfer + lane * size, size);
    }
    EACH_LANE (lane, lanes) memcpy(transfer + lane * size, read + lane * size, size);
}

uint32_t assay_access_scattered(struct kernel_context *context, uint32_t lanes, struct access_kind what,
                                uint32_t object) {
    const uint32_t *objects = ((const union lanes *)context->value[1])->u32;
    if (object != OBJECT_OF_EACH_LANE) return access_scattered(worker_of(context), lanes, what, object);
    if (lanes_like_first(objects, lanes) == lanes)
        access_scattered(worker_of(context), lanes, what, objects[__builtin_ctz(lanes)]);
    else
        access_several(worker_of(context), lanes, what, objects);
    return 0;
}

void worker_write_lanes(struct worker *worker, uint32_t lanes, uint32_t site, uint32_t object,
                        const uint64_t offsets[LANES], const void *bytes, size_t size) {
    if (lanes == 1) {
        worker_write(worker, 0, site, object, worker->run->memory.objects[object].data + offsets[0], bytes,
                     size);
    } else if (lanes) { /* so this is fast code */
        memcpy(worker->context.value[0], offsets, LANES * sizeof *offsets);
        memcpy(worker->context.transfer, bytes, LANES * size);
        access_scattered(worker, lanes, (struct access_kind){site, (uint16_t)size, 1, ACCESS_WRITE}, object);
    }
}

void assay_give_up(struct kernel_context *context, uint32_t site) {
    struct worker *worker = worker_of(context);
    if (worker->code->sites[site].check == CHECK_STOP) worker_stop_late(worker, site);
    worker_give_up(worker, OUTCOME_SUSPECT);
}

void assay_count_fault(struct kernel_context *context, uint32_t site, uint32_t lanes) {
    struct worker *worker = worker_of(context);
    const struct rule *rule = check_rule(&worker->reporter, site);
    if (!rule || !fault_counted(&worker->reporter, site, rule, (uint64_t)__builtin_popcount(lanes)))
        worker_give_up(worker, OUTCOME_SUSPECT);
}
