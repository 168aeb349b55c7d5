/* CUDA's warp functions and OpenCL's for sub-groups, which are aligned runs of a warp's lanes. Each thread
 * leaves its operands and waits; the last of a group to arrive computes every member's result. Threads that
 * have exited, or that the block does not have, are never waited for. */
#include "engine/services/sub_group.h"

#include "engine/exec/worker.h"
#include "engine/services/sub_group/exchange.h"
#include "engine/services/sub_group/folds.h"
#include "engine/services/tally.h"
#include "report/rules/cuda.h"
#include "report/rules/kernel.h"

struct arrival {
    enum assay_warp_operation operation;
    bool converged;  /* it has no mask of its own */
    bool whole;      /* see ASSAY_WARP_WHOLE */
    uint32_t number; /* for tally_lanes_beyond() */
    uint32_t mask, site, lane_operand, width;
    struct datum value, result;
};

struct warp {
    uint32_t waiting;
    uint32_t ended; /* of the packets that wait, the lanes with nothing left to do */
    struct exchange exchange;
    struct arrival lanes[WARP];
};

/* The running thread's view. */
struct visit {
    struct worker *worker;
    struct warp *warp;
    size_t first;            /* the work-item in lane 0 */
    uint32_t lane, existing; /* the lane is WARP for a thread that only looks in */
};

extern const struct service_set services_sub_group;

static const char *const function_names[ASSAY_WARP_OPERATIONS] = {
    [ASSAY_WARP_SYNC] = "__syncwarp",
    [ASSAY_WARP_ACTIVE_MASK] = "__activemask",
    [ASSAY_WARP_SHUFFLE] = "__shfl_sync",
    [ASSAY_WARP_SHUFFLE_UP] = "__shfl_up_sync",
    [ASSAY_WARP_SHUFFLE_DOWN] = "__shfl_down_sync",
    [ASSAY_WARP_SHUFFLE_XOR] = "__shfl_xor_sync",
    [ASSAY_WARP_ALL] = "__all_sync",
    [ASSAY_WARP_ANY] = "__any_sync",
    [ASSAY_WARP_UNIFORM] = "__uni_sync",
    [ASSAY_WARP_BALLOT] = "__ballot_sync",
    [ASSAY_WARP_MATCH_ANY] = "__match_any_sync",
    [ASSAY_WARP_MATCH_ALL] = "__match_all_sync",
    [ASSAY_WARP_ADD] = "__reduce_add_sync",
    [ASSAY_WARP_MIN] = "__reduce_min_sync",
    [ASSAY_WARP_MAX] = "__reduce_max_sync",
    [ASSAY_WARP_AND] = "__reduce_and_sync",
    [ASSAY_WARP_OR] = "__reduce_or_sync",
    [ASSAY_WARP_XOR] = "__reduce_xor_sync",
};

/* ---- Results ---- */

static uint32_t lanes_holding(const struct warp *warp, uint32_t group, uint64_t bits) {
    uint32_t found = 0;
    EACH_LANE (lane, group)
        if (warp->lanes[lane].value.bits == bits) found |= 1U << lane;
    return found;
}

static uint64_t combine(enum assay_warp_operation operation, uint64_t a, uint64_t b) {
    switch (operation) {
    case ASSAY_WARP_ADD: return a + b;
    case ASSAY_WARP_MIN: return (int64_t)a < (int64_t)b ? a : b;
    case ASSAY_WARP_MAX: return (int64_t)a > (int64_t)b ? a : b;
    case ASSAY_WARP_AND: return a & b;
    case ASSAY_WARP_OR: return a | b;
    default: return a ^ b;
    }
}

/* For the operations that give every member the same. */
static uint64_t common_result(const struct warp *warp, uint32_t group) {
    const struct arrival *leader = &warp->lanes[__builtin_ctz(group)];
    uint64_t bits = leader->value.bits;
    switch (leader->operation) {
    case ASSAY_WARP_SYNC:
    case ASSAY_WARP_ACTIVE_MASK: return group;
    case ASSAY_WARP_ALL: return lanes_holding(warp, group, 1) == group;
    case ASSAY_WARP_ANY: return lanes_holding(warp, group, 1) != 0;
    case ASSAY_WARP_BALLOT: return lanes_holding(warp, group, 1);
    case ASSAY_WARP_UNIFORM: return lanes_holding(warp, group, bits) == group;
    case ASSAY_WARP_MATCH_ALL: return lanes_holding(warp, group, bits) == group ? group : 0;
    default: break;
    }
    EACH_LANE (lane, group & (group - 1))
        bits = combine(leader->operation, bits, warp->lanes[lane].value.bits);
    return bits;
}

static void compute_shuffle(const struct visit *visit, uint32_t group) {
    struct arrival *lanes = visit->warp->lanes;
    EACH_LANE (lane, group) {
        uint32_t source =
            shuffle_source(lanes[lane].operation, lane, lanes[lane].lane_operand, lanes[lane].width);
        /* Programs often read an absent lane and drop the value, so only a use of it is a fault. */
        lanes[lane].result = group >> source & 1
                                 ? lanes[source].value
                                 : (struct datum){.origin = worker_origin(visit->worker, lanes[lane].site)};
    }
}

static void compute_collective(struct warp *warp, uint32_t group, bool is_match) {
    struct datum result = {.bits = is_match ? 0 : common_result(warp, group)};
    EACH_LANE (lane, group)
        if (!result.origin) result.origin = warp->lanes[lane].value.origin;
    EACH_LANE (lane, group) {
        if (is_match) result.bits = lanes_holding(warp, group, warp->lanes[lane].value.bits);
        warp->lanes[lane].result = result;
    }
}

static void compute_fold(const struct visit *visit, uint32_t group) {
    struct arrival *lanes = visit->warp->lanes;
    struct lane_fold call;
    call.fold = lanes[__builtin_ctz(group)].lane_operand;
    call.site = lanes[__builtin_ctz(group)].site;
    call.lanes = group;
    EACH_LANE (lane, group) {
        call.operands[lane] = lanes[lane].width;
        call.values[lane] = lanes[lane].value;
    }
    fold_lanes(visit->worker, &call);
    EACH_LANE (lane, group) lanes[lane].result = call.values[lane];
}

static void settle(const struct visit *visit, uint32_t group) {
    enum assay_warp_operation operation = visit->warp->lanes[__builtin_ctz(group)].operation;
    if (is_shuffle(operation))
        compute_shuffle(visit, group);
    else if (operation == ASSAY_WARP_FOLD)
        compute_fold(visit, group);
    else
        compute_collective(visit->warp, group, operation == ASSAY_WARP_MATCH_ANY);
    /* The others make no promise about memory. */
    if (operation == ASSAY_WARP_SYNC) {
        uint32_t start = (uint32_t)__builtin_ctz(group) & -worker_sub_group_size(visit->worker);
        worker_order_items(visit->worker, visit->first + start, group >> start);
    }
    visit->warp->waiting &= ~group;
    uint32_t packet = (1U << worker_lanes(visit->worker)) - 1; /* lanes that sleep and wake together */
    uint32_t awake = visit->lane < WARP ? packet << visit->lane : 0;
    for (uint32_t asleep = group & ~awake, lane; asleep; asleep &= ~(packet << lane)) {
        lane = (uint32_t)__builtin_ctz(asleep) & -worker_lanes(visit->worker);
        worker_wake(visit->worker, visit->first + lane);
    }
}

/* ---- Waiting ---- */

/* The waiting lanes that made the same call as `member`. With a mask, they may have made it on other lines.
 */
static uint32_t group_of(const struct warp *warp, uint32_t member) {
    const struct arrival *own = &warp->lanes[member];
    uint32_t group = 0;
    EACH_LANE (lane, warp->waiting & own->mask) {
        const struct arrival *other = &warp->lanes[lane];
        if (other->operation == own->operation && other->converged == own->converged &&
            (own->converged || own->whole ? other->site == own->site : other->mask == own->mask))
            group |= 1U << lane;
    }
    return group;
}

static bool have_all_exited(const struct visit *visit, uint32_t lanes) {
    EACH_LANE (lane, lanes & visit->existing & ~visit->warp->ended)
        if (!worker_item_has_exited(visit->worker, visit->first + lane)) return false;
    return true;
}

static struct finding *report_absence(const struct visit *visit, const struct arrival *call, uint32_t group,
                                      uint32_t missing) {
    struct finding *finding = worker_fault(visit->worker, call->site, &rule_warp_divergence);
    finding_message(finding, "%s waits for lanes that never join it", function_names[call->operation]);
    finding_note(finding, "its mask is 0x%08x; the lanes 0x%08x came, and 0x%08x did not", call->mask, group,
                 missing);
    return finding;
}

static void report_part(const struct visit *visit, const struct arrival *call, uint32_t group) {
    struct worker *worker = visit->worker;
    worker_require_exact(worker);
    struct finding *finding =
        worker->reporter.diverged ? NULL : worker_fault(worker, call->site, &rule_barrier_divergence);
    worker->reporter.diverged = true;
    finding_message(finding, "only %d of the %d work-items of a sub-group reach this sub-group function",
                    __builtin_popcount(group), __builtin_popcount(call->mask & visit->existing));
    finding_help(finding, "let every work-item of the sub-group call it, or use a function of "
                          "cl_khr_subgroup_non_uniform_arithmetic");
}

static bool settle_if_complete(const struct visit *visit, uint32_t member) {
    const struct arrival *call = &visit->warp->lanes[member];
    if (!have_all_exited(visit, call->mask & ~visit->warp->waiting)) return false;
    uint32_t group = group_of(visit->warp, member), absent = call->mask & ~group;
    if (!have_all_exited(visit, absent)) return false;
    if (call->whole && absent & visit->existing) report_part(visit, call, group);
    /* Lanes of fast code tell of their work only when their whole packet ends. */
    if (absent & visit->warp->ended && !call->converged && call->number < TALLIED_CALLS)
        worker_require_exact(visit->worker);
    uint32_t strays = absent && !call->converged && !call->whole
                          ? absent & tally_lanes_beyond(visit->worker, call->number, visit->first / WARP)
                          : 0;
    if (strays)
        finding_note(report_absence(visit, call, group, strays), "those skip the call, and go on working");
    settle(visit, group);
    return true;
}

static void report_deadlock(const struct visit *visit, uint32_t group) {
    const struct arrival *own = &visit->warp->lanes[visit->lane];
    uint32_t missing = 0;
    if (own->whole) {
        report_part(visit, own, group);
        return;
    }
    EACH_LANE (lane, own->mask & ~group)
        if (!have_all_exited(visit, 1U << lane)) missing |= 1U << lane;
    struct finding *finding = report_absence(visit, own, group, missing);
    uint32_t elsewhere = missing & visit->warp->waiting;
    if (!elsewhere) {
        finding_note(finding, "those wait at a barrier for the whole block");
        return;
    }
    int lane = __builtin_ctz(elsewhere);
    const struct arrival *other = &visit->warp->lanes[lane];
    finding_note(finding, "lane %d waits in %s with the mask 0x%08x", lane, function_names[other->operation],
                 other->mask);
}

static bool relieve(const struct visit *visit) {
    struct warp *warp = visit->warp;
    EACH_LANE (lane, warp->waiting)
        if (settle_if_complete(visit, lane)) return true;
    /* Of the calls without a mask, the first in the program goes first: its lanes may yet join the others. */
    uint32_t earliest = WARP;
    EACH_LANE (lane, warp->waiting)
        if (warp->lanes[lane].converged &&
            (earliest == WARP || warp->lanes[lane].site < warp->lanes[earliest].site))
            earliest = lane;
    if (earliest < WARP) settle(visit, group_of(warp, earliest));
    return earliest < WARP;
}

/* No thread of the block can run. Lets some go on. */
static void break_stall(const struct visit *visit) {
    if (relieve(visit) || sub_group_relieve(visit->worker)) return;
    uint32_t group = group_of(visit->warp, visit->lane);
    worker_require_exact(visit->worker);
    report_deadlock(visit, group);
    settle(visit, group);
}

/* ---- The call ---- */

/* In place: copying a struct that was just built field by field stalls the processor. */
static void read_arrival(struct worker *worker, const struct service_call *call, unsigned lane,
                         struct arrival *arrival) {
    uint32_t operation = call->argument[WARP_OPERATION].u32[lane];
    arrival->operation = operation % ASSAY_WARP_CONVERGED % ASSAY_WARP_OPERATIONS;
    arrival->number = (operation >> TALLY_NUMBER_SHIFT) - 1;
    arrival->converged = operation & ASSAY_WARP_CONVERGED;
    arrival->whole = operation & ASSAY_WARP_WHOLE;
    const uint32_t width = worker->context.sub_group_size,
                   start = (worker->context.item + lane) % WARP & -width;
    arrival->mask =
        arrival->converged ? UINT32_MAX >> (WARP - width) << start : call->argument[WARP_MASK].u32[lane];
    arrival->site = call->site;
    arrival->lane_operand = call->argument[WARP_LANE].u32[lane];
    arrival->width = call->argument[WARP_WIDTH].u32[lane];
    arrival->value.bits = arrival->result.bits = call->argument[WARP_VALUE].u64[lane];
    arrival->value.known_bits = arrival->result.known_bits = call->argument[SLOT_KNOWN_BITS].u64[lane];
    arrival->value.origin = arrival->result.origin = worker_lanes(worker) > 1
                                                         ? call->argument[WARP_ORIGIN].u32[lane]
                                                     : call->undefined ? call->origin
                                                                       : 0;
    if (call->undefined & 1U << WARP_MASK)
        worker_use_undefined(worker, call->site, call->origin, "a warp mask");
    if (arrival->operation != ASSAY_WARP_FOLD &&
        (arrival->width - 1 >= WARP || arrival->width & (arrival->width - 1))) {
        finding_message(worker_fault(worker, call->site, &rule_warp_width), "%s with a width of %d",
                        function_names[arrival->operation], (int)arrival->width);
        arrival->width = WARP;
    }
}

static struct visit visit_to(struct worker *worker, struct warp *warps, size_t first, uint32_t lane) {
    size_t left = worker_item_count(worker) - first;
    return (struct visit){worker, warps + first / WARP, first, lane,
                          left < WARP ? (1U << left) - 1 : UINT32_MAX};
}

bool sub_group_relieve(struct worker *worker) {
    struct warp *warps = *worker_state(worker, &services_sub_group);
    for (size_t first = 0; warps && first < worker_item_count(worker); first += WARP) {
        struct visit visit = visit_to(worker, warps, first, WARP);
        if (relieve(&visit)) return true;
    }
    return false;
}

static struct visit begin_visit(struct worker *worker) {
    void **warps = worker_state(worker, &services_sub_group);
    if (!*warps) *warps = calloc(worker->run->item_count / WARP + 1, sizeof(struct warp));
    if (!*warps) worker_stop(worker);
    return visit_to(worker, *warps, worker_item(worker) / WARP * WARP, worker_item(worker) % WARP);
}

static void meet_as_thread(const struct visit *visit) {
    const struct arrival *own = &visit->warp->lanes[visit->lane];
    uint32_t self = 1U << visit->lane;
    if (own->mask & self) {
        visit->warp->waiting |= self;
        settle_if_complete(visit, visit->lane);
    } else {
        struct finding *finding = worker_fault(visit->worker, own->site, &rule_warp_mask);
        if (own->mask && (own->mask <= 32 || own->mask == UINT8_MAX))
            finding_help(finding, "a mask has a bit for each lane, so that of a whole warp is 0xffffffff");
        finding_message(finding, "lane %u calls %s with the mask 0x%08x, which leaves it out", visit->lane,
                        function_names[own->operation], own->mask);
    }
    while (visit->warp->waiting & self)
        if (!worker_block(visit->worker) && visit->warp->waiting & self) break_stall(visit);
}

/* The lanes of a packet cannot wait for each other, so a mask may name only those that came or have ended. */
static void meet_as_packet(const struct visit *visit, uint32_t selves, uint32_t ended) {
    struct warp *warp = visit->warp;
    const uint32_t own = (uint32_t)ALL_LANES << visit->lane, idle = own & visit->existing & ~selves & ~ended;
    EACH_LANE (lane, selves)
        if (!(warp->lanes[lane].mask >> lane & 1) ||
            (!warp->lanes[lane].converged && warp->lanes[lane].mask & idle))
            worker_require_exact(visit->worker);
    warp->waiting |= selves;
    warp->ended |= ended;
    for (uint32_t left = selves, lane; left; left &= warp->waiting) {
        lane = (uint32_t)__builtin_ctz(left);
        if (!settle_if_complete(visit, lane)) left &= ~group_of(warp, lane);
    }
    while (warp->waiting & selves)
        if (!worker_block(visit->worker) && warp->waiting & selves) break_stall(visit);
    warp->ended &= ~own;
}

static void call_as_packet(const struct visit *visit, struct service_call *call) {
    struct warp *warp = visit->warp;
    if (exchange_within_tiles(call, visit->lane)) return;
    exchange_withdraw(visit->worker, &warp->exchange);
    struct arrival *own = &warp->lanes[visit->lane];
    uint32_t active = call->active;
    EACH_LANE (lane, active) read_arrival(visit->worker, call, lane, &own[lane]);
    meet_as_packet(visit, active << visit->lane, call->ended << visit->lane);
    EACH_LANE (lane, active) {
        call->result[0].u64[lane] = own[lane].result.bits;
        call->result[RESULT_ORIGIN].u32[lane] = own[lane].result.origin;
        call->result[RESULT_KNOWN_BITS].u64[lane] = own[lane].result.known_bits;
    }
}

static void call_warp(struct worker *worker, struct service_call *call) {
    struct visit visit = begin_visit(worker);
    if (worker_lanes(worker) > 1) {
        call_as_packet(&visit, call);
        return;
    }
    struct arrival *own = &visit.warp->lanes[visit.lane];
    read_arrival(worker, call, 0, own);
    meet_as_thread(&visit);
    call->result[0].u64[0] = own->result.bits;
    call->result[RESULT_KNOWN_BITS].u64[0] = own->result.known_bits;
    call->result_undefined = own->result.origin != 0;
    call->result_origin = own->result.origin;
}

void assay_exchange(struct kernel_context *context, uint32_t site, uint32_t operation, uint32_t size) {
    struct worker *worker = worker_of(context);
    struct warp *warps = *worker_state(worker, &services_sub_group),
                *warp = warps ? warps + context->item / WARP : NULL;
    context->exchanged[context->item / LANES] = NULL;
    if (!warp) warp = begin_visit(worker).warp;
    if (!warp->waiting && (context->item | (WARP - 1)) < context->item_count)
        exchange_values(worker, &warp->exchange, site, operation, size);
}

static const struct service services[] = {{"__assay_sync_warp", call_warp}};
const struct service_set services_sub_group = {services, COUNT_OF(services), service_free_states};
