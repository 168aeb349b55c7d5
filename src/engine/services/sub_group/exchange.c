#include "engine/services/sub_group/exchange.h"

#include "base/clones.h"
#include "engine/exec/worker.h"

#include <string.h>

void exchange_withdraw(struct worker *worker, struct exchange *exchange) {
    if (exchange->offer) worker_wake(worker, exchange->offer_item);
    exchange->offer = 0;
}

/* The packet that comes second completes a call and goes straight on, so a warp switches fibers once for
 * each. */
WITH_AVX2_CLONE static void swap_values(struct worker *worker, struct exchange *exchange, uint32_t site,
                                        uint32_t operation, uint32_t size) {
    typedef uint32_t eight __attribute__((vector_size(8 * sizeof(uint32_t)), aligned(1), may_alias));
    struct kernel_context *context = &worker->context;
    const uint32_t item = context->item, offer = operation + 1;
    if (exchange->offer && (exchange->offer != offer || exchange->offer_site != site)) return;
    unsigned char *values = (unsigned char *)exchange->values[exchange->completed % 2];
    eight *to = (eight *)(values + (size_t)(item % WARP) * size);
    const eight *from = (const eight *)context->value[0];
    to[0] = from[0], to[1] = from[1];
    if (size == sizeof(uint64_t)) to[2] = from[2], to[3] = from[3];
    if (!exchange->offer) {
        exchange->offer = offer;
        exchange->offer_site = site;
        exchange->offer_item = item;
        worker_block_for(worker, item ^ LANES);
        return;
    }
    exchange->offer = 0;
    exchange->completed++;
    context->exchanged[item / LANES] = context->exchanged[item / LANES ^ 1] = values;
    if (operation % ASSAY_WARP_CONVERGED == ASSAY_WARP_SYNC)
        worker_order_items(worker, item & -WARP, UINT32_MAX);
    worker_wake(worker, item ^ LANES);
}

void exchange_values(struct worker *worker, struct exchange *exchange, uint32_t site, uint32_t operation,
                     uint32_t size) {
    swap_values(worker, exchange, site, operation, size);
}

/* Each step is a loop over all the lanes with no branch in it, which the host's compiler turns into vector
 * instructions. */
WITH_AVX2_CLONE static bool shuffle_tiles(struct service_call *call, uint32_t first) {
    const union lanes *slots = call->argument;
    const uint32_t operation = slots[WARP_OPERATION].u32[0], width = slots[WARP_WIDTH].u32[0],
                   size = (uint32_t)__builtin_popcount(slots[WARP_MASK].u32[0]);
    uint32_t odd = (size & (size - 1)) | (size - 1) / LANES | (width & (width - 1)) | (width - 1) / WARP |
                   (operation & ASSAY_WARP_CONVERGED),
             sources[LANES];
    if (odd || call->active != ALL_LANES || !is_shuffle(operation % ASSAY_WARP_CONVERGED)) return false;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        sources[lane] = shuffle_source(operation % ASSAY_WARP_CONVERGED, first + lane,
                                       slots[WARP_LANE].u32[lane], width) -
                        first;
        odd |= (slots[WARP_OPERATION].u32[lane] ^ operation) | (slots[WARP_WIDTH].u32[lane] ^ width) |
               slots[WARP_ORIGIN].u32[lane] |
               (slots[WARP_MASK].u32[lane] ^ ((1U << size) - 1) << ((first + lane) & -size)) |
               ((sources[lane] ^ lane) & -size);
    }
    if (odd) return false;
    for (uint32_t lane = 0; lane < LANES; lane++)
        call->result[0].u64[lane] = slots[WARP_VALUE].u64[sources[lane]];
    memset(call->result[RESULT_ORIGIN].u32, 0, sizeof call->result->u32);
    return true;
}

bool exchange_within_tiles(struct service_call *call, uint32_t first_lane) {
    return shuffle_tiles(call, first_lane);
}
