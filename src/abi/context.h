/* What a running kernel sees of its thread, and the engine's functions that it calls. */
#pragma once
#include "abi/native.h"

#include <stddef.h>

enum { VALUE_BYTES = 128, CHECK_OPERANDS = 3, INDEX_TERMS = 6, ITEM_TABLE_SIZE = 8192 + LANES };

/* The same object for every work-item of one thread. A limit of 0 sends fast code to the engine. */
struct object_view {
    unsigned char *data; /* null for private memory */
    uint64_t address;    /* what a pointer to its start holds */
    uint64_t size;
    uint64_t free_size;             /* bytes that may be read with no further check */
    uint64_t read_size, write_size; /* bytes that may be accessed once their cells agree */
    void *cells;                    /* local memory: the cells. Global memory: a table of pages of them */
    uint64_t cell_offset;           /* of the object in the memory that the cells cover */
    uint64_t page_shift, page_cells;
    uint64_t defined_size; /* of the first bytes, which had values at the launch; local memory: at the last
                              barrier */
};

/* The stamps of the running group in one address space; see cell.h. */
struct epoch {
    uint32_t group;    /* the group's first */
    uint32_t interval; /* work-item 0's, since the last barrier that ordered this space */
    uint32_t many;     /* stands for several work-items in this interval */
};

enum { EPOCH_LOCAL, EPOCH_GLOBAL, EPOCH_COUNT };

struct kernel_context {
    struct service_call call;
    /* A value on its way to or from memory, followed by its object if it is a pointer; the operands of a
     * failed check; or each lane's offset and object. */
    _Alignas(64) unsigned char value[CHECK_OPERANDS][VALUE_BYTES];
    unsigned char transfer[LANES * VALUE_BYTES]; /* the lanes' values, one after another */
    unsigned char shadow[VALUE_BYTES]; /* a set bit for each undefined one; a store need not clear it */
    uint32_t origin;                   /* 0 for a value that is wholly defined */

    uint32_t item, item_count, dimensions, sub_group_size;
    uint32_t iteration; /* of the loops around a call that waits */
    _Atomic uint32_t stop;
    uint32_t fuel;         /* exact code counts it down in its loops, and fails a CHECK_STOP at 0 */
    _Atomic uint32_t loop; /* the site of the loop that it entered last, times 2, plus its tier */
    struct epoch epoch[EPOCH_COUNT];
    uint64_t group_id[3], group_size[3], group_count[3], global_offset[3], global_size[3];
    uint64_t local_size[3];         /* of this group, which may be less than `group_size` if it is the last */
    const uint16_t *local_id;       /* ITEM_TABLE_SIZE for each dimension */
    const unsigned char *arguments; /* VALUE_BYTES for each parameter */
    struct object_view *objects;
    uint64_t
        index_terms[INDEX_TERMS]; /* the variables behind the address of an access; its site names them */
    const void *exchanged[ITEM_TABLE_SIZE / LANES]; /* for each packet; see assay_exchange() */
};

/* Exact code runs work-item `item`. Fast code runs LANES from there or, if it never waits, the whole group.
 */
typedef void kernel_entry(struct kernel_context *context, uint32_t item);

/* ---- Called by exact code. `address_origin` is the origin of an undefined address, or 0. ---- */

void assay_load(struct kernel_context *context, uint32_t site, uint32_t object, uint64_t offset,
                uint32_t address_origin);
void assay_store(struct kernel_context *context, uint32_t site, uint32_t object, uint64_t offset,
                 uint32_t address_origin);
/* Gives the address on which to do the operation, and leaves the old value's origin in the context. */
void *assay_atomic(struct kernel_context *context, uint32_t site, uint32_t number, uint64_t offset,
                   uint32_t address_origin);
/* Checks that a copy or a fill lies inside its object. */
void assay_span(struct kernel_context *context, uint32_t site, uint32_t object, uint64_t offset,
                uint64_t size, uint32_t address_origin);
void assay_copy(struct kernel_context *context, uint32_t site, uint32_t to, uint64_t to_offset, uint32_t from,
                uint64_t from_offset, uint64_t size);
/* Repeats the context's first byte of value. */
void assay_fill(struct kernel_context *context, uint32_t site, uint32_t object, uint64_t offset,
                uint64_t size);
void assay_begin(struct kernel_context *context, uint32_t number);
void assay_end(struct kernel_context *context, uint32_t object);
/* `elements` has a bit for each element of the operands that failed. */
void assay_check_failed(struct kernel_context *context, uint32_t site, uint32_t elements);
struct worker;
typedef void service_function(struct worker *worker, struct service_call *call);
void assay_service(struct kernel_context *context, service_function *service, uint32_t site,
                   uint32_t undefined, uint32_t origin);

/* ---- Called by fast code. `lanes` has a bit for each active work-item. ---- */

/* It is passed as one 64-bit integer. */
struct access_kind {
    uint32_t site; /* for several accesses in one: SITE_GIVE_UP, or the first's with SITE_OF_SEVERAL */
    uint16_t size;
    uint8_t alignment, type;
};
enum { SITE_OF_SEVERAL = 1 << 30 }; /* stores that stand at one place in the source */
enum { THEN_WRITES = 4 };           /* added to the type of a read */

/* These return only if the accesses have no new fault and read nothing undefined. Reads and writes go through
 * `transfer`, where a read with a stride of 0 fills only the first active lane. An atomic is left to the
 * caller. They give 1 if each lane may now repeat the access unseen, until it next waits. */
uint32_t assay_access(struct kernel_context *context, uint32_t lanes, struct access_kind what,
                      uint32_t object, uint64_t offset, int64_t stride);
/* The offsets are in value[0]. With OBJECT_OF_EACH_LANE, the objects are in value[1]. */
uint32_t assay_access_scattered(struct kernel_context *context, uint32_t lanes, struct access_kind what,
                                uint32_t object);
/* For a service that takes one work-item. `wide` and `pointers` have a bit for each slot of 64 bits and each
 * that is a pointer. The pointers' objects are in the slots that follow. */
void assay_service_each_lane(struct kernel_context *context, service_function *service, uint32_t slot_count,
                             uint32_t wide, uint32_t pointers, uint32_t result_count);
enum { WIDE_RESULTS = 1 << SERVICE_SLOTS };
/* For a warp function that names the whole warp. Takes a value of `size` bytes from each lane, in value[0],
 * and leaves the warp's in `exchanged`. If that is null, the service must be called instead. */
void assay_exchange(struct kernel_context *context, uint32_t site, uint32_t operation, uint32_t size);
/* After compare-exchanges, with a bit for each lane whose succeeded. */
void assay_exchanged(struct kernel_context *context, uint32_t succeeded);
_Noreturn void assay_give_up(struct kernel_context *context, uint32_t site);
/* Returns if the fault has been worded already, or is not wanted. */
void assay_count_fault(struct kernel_context *context, uint32_t site, uint32_t lanes);

/* CUDA's atomicAdd, on an address that has been checked. Gives the old value. */
float assay_add_float(struct kernel_context *context, float *address, float value);

#define OBJECT_OF_EACH_LANE UINT32_MAX

/* ---- Called by both ---- */

uint32_t assay_resolve(struct kernel_context *context, uint64_t address); /* the object at an address */
void assay_barrier(struct kernel_context *context, uint32_t site, uint32_t flags, uint32_t iteration);
