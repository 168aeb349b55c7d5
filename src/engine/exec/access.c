/* The accesses of exact code and of services, with every check. */
#include "engine/exec/access.h"
#include "engine/diagnose/libraries.h"
#include "report/rules/kernel.h"

#include <string.h>

/* Bytes in transit. Where `origin` is null, `worst` stands for every undefined byte. */
struct parcel {
    unsigned char *value, *shadow;
    uint32_t *origin;
    uint32_t worst; /* 0 if all are defined */
    uint32_t tag;   /* ORIGIN_POINTER and an object, if the value is such a pointer */
};

/* Most accesses are of a few sizes, for which the compiler can drop the call. */
static inline void move_bytes(void *to, const void *from, size_t size) {
    if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else
        memcpy(to, from, size);
}

static const unsigned char zeros[VALUE_BYTES];

static inline bool all_zero(const unsigned char *bytes, size_t size) {
    return size == sizeof(uint32_t) ? !memcmp(bytes, zeros, sizeof(uint32_t)) : !memcmp(bytes, zeros, size);
}

static size_t frame_index(const struct worker *worker) {
    return worker->code->header->waits ? worker->context.item : 0;
}

static bool *alive_flag(const struct worker *worker, uint32_t object) {
    return &worker->alive[frame_index(worker) * worker->code->header->object_count + object];
}

static inline struct shadowed shadowed_at(struct worker *worker, const struct object *object,
                                          uint64_t offset) {
    const struct shadowed *memory =
        object->space == SPACE_LOCAL ? &worker_host(worker)->local : &worker->frames;
    size_t at = object->offset + offset +
                (object->space == SPACE_LOCAL ? 0 : frame_index(worker) * worker->run->memory.frame_bytes);
    return (struct shadowed){memory->data + at, memory->shadow + at, memory->origin + at};
}

/* Its pages may be protected. */
static bool cannot_be_written(const struct object *object) {
    return object->space == SPACE_CONSTANT || (object->binding && object->binding->no_write_because);
}

/* A faulty access to live memory is carried out, as a GPU would, so that later faults still show. */
static bool is_possible(struct worker *worker, const struct access *access) {
    const struct object *object = object_of(worker, access->object);
    if (!object_holds(object, access->offset, access->size) || object->freed ||
        (object->scoped && !*alive_flag(worker, access->object)) ||
        (access->type != ACCESS_READ && cannot_be_written(object)))
        return false;
    /* Cells cannot describe part of a granule. */
    if (run_mode(worker->run) == MODE_SCREEN && access->offset % (1U << object->granule_shift) &&
        (object->space == SPACE_LOCAL || (object->buffer && object->buffer->has_cells)))
        worker_give_up(worker, OUTCOME_CONFLICT);
    return !object->in_heap || worker->run->linkage->heap_allows(worker, access, true);
}

static bool is_allowed_in_cluster(struct worker *worker, const struct access *access, unsigned alignment,
                                  bool quiet) {
    struct access there = *access;
    there.offset = cluster_own_offset(access->offset);
    return cluster_host_of(worker, access, quiet) && access_is_allowed(worker, &there, alignment, quiet);
}

/* Of an access that is allowed. */
static inline bool is_remote(const struct worker *worker, const struct access *access) {
    return access->offset > object_of(worker, access->object)->size;
}

static inline bool is_allowed(struct worker *worker, const struct access *access, unsigned alignment,
                              bool quiet) {
    const struct object *object = object_of(worker, access->object);
    bool forbidden = (access->type != ACCESS_WRITE && object->no_read) ||
                     (access->type != ACCESS_READ && object->no_write);
    if (run_mode(worker->run) == MODE_UNCHECKED) {
        alignment = 1;
        forbidden &= cannot_be_written(object);
    }
    if (object_holds(object, access->offset, access->size) && !(access->offset & (alignment - 1)) &&
        !forbidden && !object->freed && (!object->scoped || *alive_flag(worker, access->object)))
        return !object->in_heap || worker->run->linkage->heap_allows(worker, access, quiet);
    if (cluster_is_named(worker, access)) return is_allowed_in_cluster(worker, access, alignment, quiet);
    if (!quiet && access->object != OBJECT_REPORTED) report_bad_access(&worker->reporter, access, alignment);
    return is_possible(worker, access);
}

bool access_is_allowed(struct worker *worker, const struct access *access, unsigned alignment, bool quiet) {
    return is_allowed(worker, access, alignment, quiet);
}

/* Looks for races. Returns whether screening knows that the attempt has written the bytes. */
static inline bool track(struct worker *worker, const struct access *access, const void *bytes) {
    struct run *run = worker->run;
    const struct object *object = object_of(worker, access->object);
    enum mode mode = run_mode(run);
    if (mode == MODE_REPORT && run->launch->footprints && object->buffer)
        footprints_mark(run, &worker->scratch, access);
    if (!object->buffer && worker_host(worker)->transfers.started) transfers_check(worker, access, bytes);
    if (!object->buffer && mode == MODE_SCREEN && worker->code->tier == TIER_EXACT &&
        worker->code->sites[access->site].flags & SITE_SETTLED)
        return false;
    if (object->buffer && !object->buffer->has_cells) {
        if (access->type == ACCESS_READ || worker->code->sites[access->site].flags & SITE_KEEPS_VALUE ||
            mode == MODE_UNCHECKED)
            return false;
        if (mode == MODE_SCREEN) worker_give_up(worker, OUTCOME_CONFLICT);
    }
    if (object->precise || (mode == MODE_REPORT && run->attempt.finds_races))
        return races_follow(worker, access, bytes);
    if (mode != MODE_SCREEN) return false;
    enum benign_race benign =
        run->benign_races && access->item != ITEM_GROUP ? benign_race_at(run, access->site) : BENIGN_NONE;
    if (benign == BENIGN_SAME_VALUE && bytes && object->has_shared_stores) {
        screen_same_value(&worker->screen, object, access, bytes);
        return true;
    }
    const struct epoch *epoch = screen_epoch(&worker->screen, object);
    uint32_t stamp = access->item == ITEM_GROUP ? epoch->group : epoch->interval + access->item;
    bool written = screen_touch(&worker->screen, object, access->offset, access->size, stamp,
                                benign == BENIGN_SEED ? ACCESS_ATOMIC : access->type);
    if (access->type == ACCESS_ATOMIC && object->buffer &&
        worker->code->sites[access->site].scope != SCOPE_DEVICE)
        screen_keep_to_group(&worker->screen, object, access->offset, access->size);
    if (!worker->screen.met_suspect) return written;
    worker->screen.met_suspect = false;
    return races_follow_suspect(worker, access, bytes) || written;
}

/* ---- Definedness ---- */

static inline void read_shadowed(struct worker *worker, const struct access *access, struct parcel *parcel) {
    struct shadowed at = shadowed_at(worker, object_of(worker, access->object), access->offset);
    move_bytes(parcel->value, at.data, access->size);
    move_bytes(parcel->shadow, at.shadow, access->size);
    if (parcel->origin) memcpy(parcel->origin, at.origin, access->size * sizeof(uint32_t));
    parcel->tag = at.origin[0];
    if (all_zero(at.shadow, access->size)) return;
    for (size_t i = 0; i < access->size; i++) {
        if (!at.shadow[i]) continue;
        uint32_t origin = at.origin[i];
        if (!origin)
            origin = origin_of_unwritten(&worker->reporter, access, access->offset + i, at.shadow + i);
        if (parcel->origin) parcel->origin[i] = origin;
        if (origin > parcel->worst) parcel->worst = origin;
    }
}

static void find_undefined_global(struct worker *worker, const struct access *access, struct parcel *parcel) {
    const struct object *object = object_of(worker, access->object);
    /* An atomic that follows a read has just made its cell look written. */
    const bool asks_cells = run_mode(worker->run) == MODE_SCREEN && access->type == ACCESS_READ;
    for (size_t i = 0; i < access->size; i++) {
        if (storage_is_defined(object->buffer->storage, object->offset + access->offset + i, 1) ||
            (asks_cells && races_have_written(worker, object, access->offset + i)))
            continue;
        if (worker->code->sites[access->site].flags & SITE_CARRIED)
            worker->run->attempt.carried_unset_bytes = true;
        parcel->shadow[i] = 0xff;
        parcel->worst = origin_of_unwritten(&worker->reporter, access, access->offset + i, NULL);
        if (parcel->origin) parcel->origin[i] = parcel->worst;
    }
}

static inline void read_here(struct worker *worker, const struct access *access, struct parcel *parcel) {
    const struct object *object = object_of(worker, access->object);
    bool written = (object->buffer || object->space == SPACE_LOCAL) && track(worker, access, NULL);
    if (!object->data) {
        read_shadowed(worker, access, parcel);
        return;
    }
    if (access->type == ACCESS_READ) move_bytes(parcel->value, object->data + access->offset, access->size);
    move_bytes(parcel->shadow, zeros, access->size);
    if (parcel->origin) memset(parcel->origin, 0, access->size * sizeof(uint32_t));
    if (object->buffer && object->buffer->storage->undefined_count && !written &&
        run_checks(worker->run, KIND_UNINITIALISED) &&
        !storage_is_defined(object->buffer->storage, object->offset + access->offset, access->size))
        find_undefined_global(worker, access, parcel);
}

static inline void write_shadowed(struct worker *worker, const struct access *access,
                                  const struct parcel *parcel) {
    struct shadowed at = shadowed_at(worker, object_of(worker, access->object), access->offset);
    move_bytes(at.data, parcel->value, access->size);
    move_bytes(at.shadow, parcel->worst ? parcel->shadow : zeros, access->size);
    if (parcel->origin)
        memcpy(at.origin, parcel->origin, access->size * sizeof(uint32_t));
    else if (!parcel->worst)
        at.origin[0] = parcel->tag;
    else
        for (size_t i = 0; i < access->size; i++) at.origin[i] = parcel->worst;
}

/* What is reported counts as defined from then on, so that one mistake gives one finding. */
static void store_undefined_globally(struct worker *worker, const struct access *access,
                                     const struct parcel *parcel) {
    const struct object *object = object_of(worker, access->object);
    bool is_copy = access->item == ITEM_GROUP || worker->code->sites[access->site].flags & SITE_COPY ||
                   access->size == 1;
    /* An optimiser stores padding from registers that it never sets. */
    bool may_be_padding = worker->run->properties & PROPERTY_OPTIMISED && !(parcel->worst & ORIGIN_READ);
    if (!may_be_padding && (parcel->worst & ORIGIN_SERIOUS || (parcel->worst & ORIGIN_SLACK && !is_copy)) &&
        !is_librarys_slack(worker->code, access->site, parcel->worst)) {
        report_undefined_store(&worker->reporter, access, parcel->worst);
        return;
    }
    if (parcel->worst & ORIGIN_PITCH && !is_row_padding(object, access->offset))
        report_row_padding(&worker->reporter, parcel->worst);
    if (run_mode(worker->run) == MODE_SCREEN) {
        screen_carry(&worker->screen, object, access->offset, access->size, parcel->shadow);
        return;
    }
    for (size_t i = 0; i < access->size; i++)
        if (byte_is_unset(parcel->shadow[i]))
            storage_undefine(object->buffer->storage, object->offset + access->offset + i, 1);
}

static inline void write_here(struct worker *worker, const struct access *access,
                              const struct parcel *parcel) {
    const struct object *object = object_of(worker, access->object);
    if (object->space != SPACE_PRIVATE) track(worker, access, parcel->value);
    if (!object->buffer) {
        write_shadowed(worker, access, parcel);
        return;
    }
    move_bytes(object->data + access->offset, parcel->value, access->size);
    if (run_mode(worker->run) == MODE_REPORT)
        storage_define(object->buffer->storage, object->offset + access->offset, access->size);
    if (parcel->worst && run_checks(worker->run, KIND_UNINITIALISED))
        store_undefined_globally(worker, access, parcel);
}

__attribute__((noinline)) static void carry_in_cluster(struct worker *worker, const struct access *access,
                                                       struct parcel *parcel) {
    const struct access there = cluster_enter(worker, access);
    if (access->type == ACCESS_WRITE)
        write_here(worker, &there, parcel);
    else
        read_here(worker, &there, parcel);
    worker->cluster.host = NULL;
}

/* The access must be allowed, and no longer than VALUE_BYTES. */
static inline void read_parcel(struct worker *worker, const struct access *access, struct parcel *parcel) {
    if (is_remote(worker, access))
        carry_in_cluster(worker, access, parcel);
    else
        read_here(worker, access, parcel);
}

static inline void write_parcel(struct worker *worker, const struct access *access, struct parcel *parcel) {
    if (is_remote(worker, access))
        carry_in_cluster(worker, access, parcel);
    else
        write_here(worker, access, parcel);
}

/* Fast code keeps no shadows, so it can only move what is wholly defined. */
static void move_defined(struct worker *worker, const struct access *to, const struct access *from) {
    const struct object *source = object_of(worker, from->object);
    bool defined = track(worker, from, NULL) || !run_checks(worker->run, KIND_UNINITIALISED) ||
                   (source->buffer &&
                    storage_is_defined(source->buffer->storage, source->offset + from->offset, from->size));
    if (!defined) worker_give_up(worker, OUTCOME_SUSPECT);
    track(worker, to, NULL);
    const struct object_view *views = worker->context.objects;
    memmove(views[to->object].data + to->offset, views[from->object].data + from->offset, to->size);
}

void access_move(struct worker *worker, struct access to, struct access from) {
    if (worker->code->tier == TIER_FAST) {
        move_defined(worker, &to, &from);
        return;
    }
    unsigned char value[VALUE_BYTES], shadow[VALUE_BYTES];
    uint32_t origin[VALUE_BYTES];
    uint64_t size = to.size, to_start = to.offset, from_start = from.offset,
             pieces = (size + VALUE_BYTES - 1) / VALUE_BYTES;
    bool backwards = to.object == from.object && to_start > from_start;
    for (uint64_t i = 0; i < pieces; i++) {
        uint64_t skip = (backwards ? pieces - 1 - i : i) * VALUE_BYTES;
        struct parcel parcel = {.value = value, .shadow = shadow, .origin = origin};
        to.offset = to_start + skip;
        from.offset = from_start + skip;
        to.size = from.size = size - skip < VALUE_BYTES ? size - skip : VALUE_BYTES;
        read_parcel(worker, &from, &parcel);
        write_parcel(worker, &to, &parcel);
    }
}

void access_carry(struct worker *worker, const struct access *access, unsigned char *bytes) {
    struct parcel parcel = {.value = bytes, .shadow = bytes + access->size};
    if (access->type == ACCESS_READ) {
        read_here(worker, access, &parcel);
        if (parcel.worst & ORIGIN_PITCH) worker_give_up(worker, OUTCOME_SUSPECT);
        return;
    }
    if (!all_zero(parcel.shadow, access->size)) parcel.worst = ORIGIN_READ | access->site;
    write_here(worker, access, &parcel);
}

void access_claim(struct worker *worker, const struct access *access) {
    const struct object *object = object_of(worker, access->object);
    if (access->size && is_allowed(worker, access, 1, true) && object->space == SPACE_LOCAL)
        track(worker, access, NULL);
}

void access_promise(struct worker *worker, const struct access *access) {
    const struct object *object = object_of(worker, access->object);
    if (is_allowed(worker, access, 1, true) && object->space == SPACE_LOCAL && !is_remote(worker, access))
        memset(shadowed_at(worker, object, access->offset).shadow, 0, access->size);
}

void access_repeat(struct worker *worker, const struct access *access) {
    const struct access there = is_remote(worker, access) ? cluster_enter(worker, access) : *access;
    const unsigned char *bytes = worker_host(worker)->context.objects[there.object].data + there.offset;
    track(worker, &there, there.type == ACCESS_WRITE ? bytes : NULL);
    worker->cluster.host = NULL;
}

/* ---- Exact code ---- */

/* The other work-items use the context meanwhile. */
static void step_with_sub_group(struct worker *worker, uint32_t site) {
    struct kernel_context *context = &worker->context;
    unsigned char value[sizeof context->value], shadow[sizeof context->shadow];
    memcpy(value, context->value, sizeof value);
    memcpy(shadow, context->shadow, sizeof shadow);
    schedule_step(worker, site);
    memcpy(context->value, value, sizeof value);
    memcpy(context->shadow, shadow, sizeof shadow);
}

static inline bool is_in_step(const struct worker *worker, const struct access *access) {
    const struct attempt *attempt = &worker->run->attempt;
    return attempt->keeps_step &&
           (worker->code->sites[access->site].flags & SITE_IN_STEP ||
            (attempt->steps_in_local_memory && object_of(worker, access->object)->space == SPACE_LOCAL));
}

/* An undefined address is reported as that, whatever it happens to hold. */
static inline bool start(struct worker *worker, const struct access *access, uint32_t address_origin) {
    const struct site *site = &worker->code->sites[access->site];
    if (is_in_step(worker, access)) step_with_sub_group(worker, access->site);
    if (address_origin && is_librarys_slack(worker->code, access->site, address_origin)) address_origin = 0;
    if (address_origin)
        report_undefined(&worker->reporter, access->site, &rule_undefined_address, address_origin,
                         "decides an address");
    return is_allowed(worker, access, site->alignment,
                      site->flags & SITE_SPANNED ||
                          (address_origin && run_checks(worker->run, KIND_UNINITIALISED)));
}

static inline struct access access_at(const struct worker *worker, uint32_t site, uint32_t object,
                                      uint64_t offset, enum access_type type) {
    return (struct access){site, object, worker->context.item, type, offset, worker->code->sites[site].size};
}

static void give_pointer_object(struct kernel_context *context, uint32_t tag) {
    uint64_t address = 0;
    memcpy(&address, context->value[0], sizeof address);
    uint32_t object =
        (tag & ~ORIGIN_NUMBER) == ORIGIN_POINTER ? tag & ORIGIN_NUMBER : assay_resolve(context, address);
    memcpy(context->value[1], &object, sizeof object);
}

void assay_load(struct kernel_context *context, uint32_t site, uint32_t object, uint64_t offset,
                uint32_t address_origin) {
    struct worker *worker = worker_of(context);
    struct access access = access_at(worker, site, object, offset, ACCESS_READ);
    struct parcel parcel = {.value = context->value[0], .shadow = context->shadow};
    if (start(worker, &access, address_origin)) {
        read_parcel(worker, &access, &parcel);
    } else {
        memset(parcel.value, 0, access.size);
        memset(parcel.shadow, 0, access.size);
        parcel.tag = ORIGIN_POINTER | OBJECT_REPORTED;
    }
    context->origin = parcel.worst;
    if (worker->code->sites[site].flags & SITE_POINTER) give_pointer_object(context, parcel.tag);
    faults_flush(&worker->run->faults);
}

void assay_store(struct kernel_context *context, uint32_t site, uint32_t object, uint64_t offset,
                 uint32_t address_origin) {
    struct worker *worker = worker_of(context);
    struct access access = access_at(worker, site, object, offset, ACCESS_WRITE);
    struct parcel parcel = {.value = context->value[0], .shadow = context->shadow, .worst = context->origin};
    if (worker->code->sites[site].flags & SITE_POINTER) {
        memcpy(&parcel.tag, context->value[1], sizeof parcel.tag);
        parcel.tag |= ORIGIN_POINTER;
    }
    if (start(worker, &access, address_origin)) write_parcel(worker, &access, &parcel);
    faults_flush(&worker->run->faults);
}

/* Returns the origin that the result carries. */
static uint32_t update_undefined(struct worker *worker, const struct access *access, uint32_t origin) {
    const struct object *object = object_of(worker, access->object);
    unsigned flags = worker->code->sites[access->site].flags;
    if (!(flags & SITE_WRITES)) return origin;
    if (!object->buffer) {
        if (flags & SITE_EXCHANGE)
            memset(shadowed_at(worker, object, access->offset).shadow, 0, access->size);
        return origin | ORIGIN_SERIOUS;
    }
    if (run_mode(worker->run) == MODE_SCREEN) {
        /* An exchange gives the bytes a value, and cells can only say so of a plain write. */
        if (!object->precise || !(flags & SITE_EXCHANGE)) worker_give_up(worker, OUTCOME_CONFLICT);
        screen_note(&worker->screen, object,
                    &(struct access){.type = ACCESS_WRITE, .offset = access->offset, .size = access->size});
        return origin;
    }
    storage_define(object->buffer->storage, object->offset + access->offset, access->size);
    if (flags & SITE_EXCHANGE) return origin;
    report_undefined(&worker->reporter, access->site, &rule_undefined_use, origin, "is updated by an atomic");
    return 0;
}

void *assay_atomic(struct kernel_context *context, uint32_t site, uint32_t number, uint64_t offset,
                   uint32_t address_origin) {
    struct worker *worker = worker_of(context);
    const struct object *object = object_of(worker, number);
    unsigned flags = worker->code->sites[site].flags;
    struct access access = access_at(worker, site, number, offset, ACCESS_ATOMIC), as_permission = access;
    struct parcel parcel = {.value = context->value[0], .shadow = context->shadow};
    void *target = memset(context->value[1], 0, VALUE_BYTES);
    if (!(flags & SITE_WRITES)) as_permission.type = ACCESS_READ;
    if (start(worker, &as_permission, address_origin)) {
        if (object->space == SPACE_PRIVATE) report_private_atomic(&worker->reporter, &access);
        if (is_remote(worker, &access)) access = cluster_enter(worker, &access);
        read_here(worker, &access, &parcel);
        target = object->data ? object->data + offset : shadowed_at(worker, object, access.offset).data;
    }
    context->origin = parcel.worst ? update_undefined(worker, &access, parcel.worst) : 0;
    worker->cluster.host = NULL;
    faults_flush(&worker->run->faults);
    return target;
}

void assay_span(struct kernel_context *context, uint32_t site, uint32_t object, uint64_t offset,
                uint64_t size, uint32_t address_origin) {
    struct worker *worker = worker_of(context);
    enum access_type type = worker->code->sites[site].flags & SITE_WRITES ? ACCESS_WRITE : ACCESS_READ;
    if (size || address_origin)
        start(worker, &(struct access){site, object, context->item, type, offset, size}, address_origin);
    faults_flush(&worker->run->faults);
}

static void fill(struct worker *worker, struct access access, struct parcel *parcel) {
    for (uint64_t end = access.offset + access.size; access.offset < end; access.offset += VALUE_BYTES) {
        access.size = end - access.offset < VALUE_BYTES ? end - access.offset : VALUE_BYTES;
        write_parcel(worker, &access, parcel);
    }
}

void assay_copy(struct kernel_context *context, uint32_t site, uint32_t to, uint64_t to_offset, uint32_t from,
                uint64_t from_offset, uint64_t size) {
    struct worker *worker = worker_of(context);
    struct access write = {site, to, context->item, ACCESS_WRITE, to_offset, size};
    struct access read = {site, from, context->item, ACCESS_READ, from_offset, size};
    if (!is_allowed(worker, &write, 1, true)) return;
    if (is_allowed(worker, &read, 1, true))
        access_move(worker, write, read);
    else
        fill(worker, write,
             &(struct parcel){.value = memset(context->value[0], 0, VALUE_BYTES),
                              .origin = (uint32_t[VALUE_BYTES]){0}});
    faults_flush(&worker->run->faults);
}

void assay_fill(struct kernel_context *context, uint32_t site, uint32_t object, uint64_t offset,
                uint64_t size) {
    struct worker *worker = worker_of(context);
    struct access write = {site, object, context->item, ACCESS_WRITE, offset, size};
    struct parcel parcel = {.value = memset(context->value[0], context->value[0][0], VALUE_BYTES),
                            .shadow = memset(context->shadow, context->shadow[0], VALUE_BYTES),
                            .origin = context->origin ? NULL : (uint32_t[VALUE_BYTES]){0},
                            .worst = context->origin};
    if (is_allowed(worker, &write, 1, true)) fill(worker, write, &parcel);
    faults_flush(&worker->run->faults);
}

void assay_begin(struct kernel_context *context, uint32_t number) {
    struct worker *worker = worker_of(context);
    const struct object *object = object_of(worker, number);
    struct shadowed at = shadowed_at(worker, object, 0);
    memset(at.data, 0, object->size);
    memset(at.shadow, 0xff, object->size);
    memset(at.origin, 0, object->size * sizeof(uint32_t));
    *alive_flag(worker, number) = true;
}

void assay_end(struct kernel_context *context, uint32_t object) {
    *alive_flag(worker_of(context), object) = false;
}

/* ---- Services ---- */

static struct access access_for(const struct worker *worker, unsigned lane, uint32_t site, uint32_t object,
                                const void *address, size_t size, enum access_type type) {
    return (struct access){site,
                           object,
                           worker->context.item + lane,
                           type,
                           (uintptr_t)address - worker->run->memory.objects[object].address,
                           size};
}

uint32_t worker_read(struct worker *worker, unsigned lane, uint32_t site, uint32_t object,
                     const void *address, void *bytes, size_t size) {
    struct access access = access_for(worker, lane, site, object, address, size, ACCESS_READ);
    unsigned char shadow[VALUE_BYTES];
    struct parcel parcel = {.shadow = shadow};
    if (!is_allowed(worker, &access, 1, false)) {
        memset(bytes, 0, size);
        return 0;
    }
    for (size_t done = 0; done < size; done += VALUE_BYTES, access.offset += VALUE_BYTES) {
        parcel.value = (unsigned char *)bytes + done;
        access.size = size - done < VALUE_BYTES ? size - done : VALUE_BYTES;
        read_parcel(worker, &access, &parcel);
    }
    if (parcel.worst) worker_require_exact(worker);
    return parcel.worst;
}

void worker_write(struct worker *worker, unsigned lane, uint32_t site, uint32_t object, void *address,
                  const void *bytes, size_t size) {
    struct access access = access_for(worker, lane, site, object, address, size, ACCESS_WRITE);
    if (!is_allowed(worker, &access, 1, false)) return;
    for (size_t done = 0; done < size; done += VALUE_BYTES, access.offset += VALUE_BYTES) {
        access.size = size - done < VALUE_BYTES ? size - done : VALUE_BYTES;
        write_parcel(worker, &access, &(struct parcel){.value = (unsigned char *)bytes + done});
    }
}

bool worker_watches_image(const struct worker *worker, const struct bound_image *bound) {
    (void)worker;
    return bound->watched;
}

bool worker_image_is_defined(const struct worker *worker, const struct bound_image *bound, size_t offset,
                             size_t size) {
    const struct object *object = object_of(worker, bound->object);
    return storage_is_defined(object->buffer->storage, object->offset + offset, size);
}

size_t worker_bytes_left(struct worker *worker, uint32_t number, const void *address) {
    const struct object *object = object_of(worker, number);
    uint64_t offset = (uintptr_t)address - object->address;
    return offset < object->size ? object->size - offset : 0;
}

uint32_t assay_resolve(struct kernel_context *context, uint64_t address) {
    return object_at(&worker_of(context)->run->memory, address);
}
