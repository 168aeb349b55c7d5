/* What compiled kernels and the engine agree on. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { LANES = 16, ALL_LANES = (1 << LANES) - 1, SERVICE_SLOTS = 16, SERVICE_RESULTS = 4 };

/* Loops over the set bits of `lanes`, from the lowest. */
#define EACH_LANE(lane, lanes)                                                                               \
    for (uint32_t rest_ = (lanes), lane; rest_ && ((lane) = (uint32_t)__builtin_ctz(rest_), true);           \
         rest_ &= rest_ - 1)

/* See compiler/passes/count_barriers.c. It adds a warp function's number, plus one, to the call's first
 * argument. */
enum { TALLIED_CALLS = 256, TALLY_NUMBER_SHIFT = 16 };
enum { TALLY_WORKED = 1, TALLY_PASSED = 2 }; /* what a thread did beyond such a call */

/* The slots of __assay_sync_warp, of which WARP_ORIGIN is only in fast code, and of __assay_sync_group_fold.
 */
enum { WARP_OPERATION, WARP_MASK, WARP_VALUE, WARP_LANE, WARP_WIDTH, WARP_ORIGIN };
enum { GROUP_FOLD, GROUP_VALUE, GROUP_OPERAND };

/* Both may just move a word of a struct, with padding beside its members. So they also take and give the bits
 * that are defined, whatever the origin says. Fast code gets the origin as a result too. */
enum { SLOT_KNOWN_BITS = WARP_ORIGIN + 1, RESULT_ORIGIN = 1, RESULT_KNOWN_BITS = 2 };

union lanes {
    _Alignas(64) uint32_t u32[LANES];
    int32_t i32[LANES];
    float f32[LANES];
    uint64_t u64[LANES]; /* also pointers */
    double f64[LANES];
};

/* One call of a service (engine/exec/service.h). Arguments fill the slots in order, a vector's elements one
 * each. Narrower types are zero-extended to 32 bits. */
struct service_call {
    union lanes argument[SERVICE_SLOTS], result[SERVICE_RESULTS];
    uint32_t object[SERVICE_SLOTS]; /* the object that a pointer argument was derived from */
    uint32_t active;                /* a bit per lane; just lane 0 unless the code is vectorised */
    uint32_t ended; /* for a warp function in vectorised code: the idle lanes that have nothing left to do */
    uint32_t site;
    /* A bit per slot, and where such a value came from. Vectorised code never passes undefined values. */
    uint32_t undefined, origin;
    uint32_t result_undefined, result_origin; /* zero on entry */
};
