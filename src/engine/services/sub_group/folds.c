#include "engine/services/sub_group/folds.h"

#include "report/rules/kernel.h"

static void fold_among(struct lane_fold *call, uint32_t lanes) {
    struct datum row[MOST_SUB_GROUP_SIZE], *next = row;
    if (!lanes) return;
    EACH_LANE (lane, lanes) *next++ = call->values[lane];
    fold_values(call->fold, row, (size_t)(next - row), row);
    next = row;
    EACH_LANE (lane, lanes) call->values[lane] = *next++;
}

static void fold_clusters(struct worker *worker, struct lane_fold *call, uint32_t size) {
    uint32_t width = worker_sub_group_size(worker);
    if (size - 1 >= width || size & (size - 1)) {
        finding_message(worker_fault(worker, call->site, &rule_collective_operand),
                        "a cluster of %u work-items: it must be a power of 2, up to the sub-group's %u", size,
                        width);
        size = width;
    }
    for (uint32_t left = call->lanes, cluster; left; left &= ~cluster) {
        cluster = left & (uint32_t)((UINT64_C(1) << size) - 1) << (__builtin_ctz(left) & -size);
        fold_among(call, cluster);
    }
}

static void check_one_source(struct worker *worker, const struct lane_fold *call, unsigned first) {
    EACH_LANE (lane, call->lanes) {
        if (call->operands[lane] == call->operands[first] || call->values[lane].origin ||
            call->values[first].origin)
            continue;
        finding_message(worker_fault(worker, call->site, &rule_collective_operand),
                        "the work-items of a sub-group name different sources for this broadcast");
        return;
    }
}

/* Programs often read an absent lane and drop the value, so only a use of it is a fault. */
static void shuffle(struct worker *worker, struct lane_fold *call, unsigned first) {
    const uint32_t width = worker_sub_group_size(worker), start = first & -width;
    const struct datum none = {.origin = worker_origin(worker, call->site)};
    struct datum results[MOST_SUB_GROUP_SIZE];
    EACH_LANE (lane, call->lanes) {
        uint32_t id = FOLD_RANGE(call->fold) == FOLD_FIRST ? first - start : call->operands[lane];
        results[lane] = id < width && call->lanes >> (start + id) & 1 ? call->values[start + id] : none;
    }
    EACH_LANE (lane, call->lanes) call->values[lane] = results[lane];
}

void fold_lanes(struct worker *worker, struct lane_fold *call) {
    const unsigned first = (unsigned)__builtin_ctz(call->lanes);
    const enum fold_range range = FOLD_RANGE(call->fold);
    if (range == FOLD_BROADCAST) check_one_source(worker, call, first);
    if (range >= FOLD_FIRST)
        shuffle(worker, call, first);
    else if (range == FOLD_CLUSTERS)
        fold_clusters(worker, call, call->operands[first]);
    else
        fold_among(call, call->lanes);
}
