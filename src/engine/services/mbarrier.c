/* mbarriers. Their state is kept here, and their bytes hold only a mark. Each use reads those, and so races
 * with an initialisation that nothing orders before it. */
#include "engine/services/mbarrier.h"

#include "engine/exec/access.h"
#include "engine/services/barriers/patience.h"
#include "report/rules/ptx.h"

#include <stdio.h>
#include <string.h>

enum { MBARRIER_BYTES = 8, MOST_COUNT = (1 << 20) - 1, ROUNDS_PER_TEST = 64 };

struct mbarrier {
    uint32_t phase, expected, pending;
    int64_t bytes;
    struct knowledge gathered, released;
    transfer_list copies;
    size_t complete_copies; /* the first so many are of phases that have ended */
    bool is_valid;
};

struct block_mbarriers {
    size_t group_after;   /* the block's number plus one */
    struct mbarrier **at; /* for every 8 bytes of local memory */
    ARRAY(struct mbarrier *) all;
    bool has_failed[LIMIT_GROUP_ITEMS]; /* its last test */
};

extern const struct service_set services_mbarrier;

static void reset(struct mbarrier *mbarrier) {
    knowledge_clear(&mbarrier->gathered);
    knowledge_clear(&mbarrier->released);
    ARRAY_FREE(mbarrier->copies);
    *mbarrier = (struct mbarrier){0};
}

static void finish(struct run *run, void **states, size_t count, bool keep) {
    for (size_t i = 0; i < count; i++) {
        struct block_mbarriers *block = states[i];
        if (!block) continue;
        for (size_t j = 0; j < block->all.count; j++) {
            reset(block->all.items[j]);
            free(block->all.items[j]);
        }
        ARRAY_FREE(block->all);
        free((void *)block->at);
    }
    service_free_states(run, states, count, keep);
}

static struct block_mbarriers *block_of(struct worker *worker, struct worker *host) {
    void **state = worker_state(host, &services_mbarrier);
    if (!*state) *state = calloc(1, sizeof(struct block_mbarriers));
    struct block_mbarriers *block = *state;
    if (block && !block->at)
        block->at =
            (struct mbarrier **)calloc(host->run->memory.local_bytes / MBARRIER_BYTES + 1, sizeof *block->at);
    scratch_require(&worker->scratch, block && block->at);
    if (block->group_after != worker_group(host) + 1)
        for (size_t i = 0; i < block->all.count; i++) reset(block->all.items[i]);
    block->group_after = worker_group(host) + 1;
    return block;
}

static struct finding *misuse(struct worker *worker, uint32_t site) {
    worker_require_exact(worker);
    return worker_fault(worker, site, &rule_invalid_barrier);
}

struct access access_at_address(const struct worker *worker, uint32_t site, uint32_t item, uint64_t address,
                                enum access_type type, uint64_t size) {
    uint32_t object = object_at(&worker->run->memory, address);
    return (struct access){site, object, item, type, address - object_of(worker, object)->address, size};
}

/* Null after a fault. */
static struct mbarrier *mbarrier_at(struct worker *worker, const struct access *access, bool must_be_valid) {
    const struct object *object = object_of(worker, access->object);
    if (object->space != SPACE_LOCAL) {
        finding_message(misuse(worker, access->site), "an mbarrier is not in shared memory");
        return NULL;
    }
    if (!access_is_allowed(worker, access, MBARRIER_BYTES, !must_be_valid) || access->offset % MBARRIER_BYTES)
        return NULL;
    struct worker *host = cluster_is_named(worker, access) ? cluster_host_of(worker, access, true) : worker;
    struct block_mbarriers *block = block_of(worker, host);
    uint64_t offset = object->offset + cluster_own_offset(access->offset), mark = 0;
    struct mbarrier **slot = &block->at[offset / MBARRIER_BYTES];
    if (!*slot) {
        scratch_require(&worker->scratch, ARRAY_PUSH(block->all, NULL));
        *slot = block->all.items[block->all.count - 1] = calloc(1, sizeof **slot);
        block->all.count -= !*slot;
        scratch_require(&worker->scratch, *slot);
    }
    if (!must_be_valid) return *slot;
    memcpy(&mark, host->local.data + offset, sizeof mark);
    if ((*slot)->is_valid && mark == MBARRIER_MARK) {
        access_repeat(worker, access);
        return *slot;
    }
    struct finding *finding = misuse(worker, access->site);
    finding_message(finding, "the mbarrier at offset %zu of %s %s",
                    (size_t)cluster_own_offset(access->offset), run_object_name(worker->run, access->object),
                    (*slot)->is_valid ? "has been overwritten" : "is not initialised");
    if (!(*slot)->is_valid)
        finding_help(finding, "let one thread initialise it, and put __syncthreads() before its first use");
    return NULL;
}

static void complete_if_due(struct worker *worker, struct mbarrier *mbarrier) {
    worker->schedule.progress++;
    if (mbarrier->pending || mbarrier->bytes) return;
    mbarrier->phase++;
    mbarrier->pending = mbarrier->expected;
    mbarrier->complete_copies = mbarrier->copies.count;
    knowledge_join(&worker->scratch, &mbarrier->released, &mbarrier->gathered);
    knowledge_clear(&mbarrier->gathered);
}

static void publish(struct worker *worker, uint32_t item, bool releases, struct knowledge *into) {
    if (worker->run->attempt.follows_order)
        order_publish(&worker->races.detector.order, item, releases, into);
}

void mbarrier_take_copy(struct worker *worker, const struct access *access, const struct transfer *copy,
                        uint32_t bytes) {
    struct mbarrier *mbarrier = mbarrier_at(worker, access, true);
    if (!mbarrier) return;
    if (copy->size) scratch_require(&worker->scratch, ARRAY_PUSH(mbarrier->copies, *copy));
    publish(worker, access->item, true, &mbarrier->gathered);
    mbarrier->bytes -= bytes;
    complete_if_due(worker, mbarrier);
}

/* They stay in the thread's queue, since it may also wait for them by their groups. */
static void track_copies(struct worker *worker, struct mbarrier *mbarrier, uint32_t item) {
    transfer_list *list = &transfer_queue_of(worker, item, QUEUE_LOADS)->list;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (!transfer_is_pending(worker, &list->items[i])) continue;
        scratch_require(&worker->scratch, ARRAY_PUSH(mbarrier->copies, list->items[i]));
        list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

struct change {
    uint32_t what, count, bytes;
};

static void arrive(struct worker *worker, struct mbarrier *mbarrier, uint32_t site, struct change change) {
    if (!change.count || change.count > mbarrier->pending) {
        finding_message(misuse(worker, site),
                        "an arrival counts for %u, where the mbarrier expects %u more in this phase",
                        change.count, mbarrier->pending);
        change.count = change.count ? mbarrier->pending : 0;
    }
    mbarrier->pending -= change.count;
    if (change.what & MBARRIER_DROP) mbarrier->expected -= change.count;
    if (change.what & MBARRIER_STAY_OPEN && !mbarrier->pending && !mbarrier->bytes)
        finding_message(misuse(worker, site), "an arrival with .noComplete completes the phase");
}

/* Gives the token. */
static uint64_t make_change(struct worker *worker, const struct access *access, struct change change) {
    struct mbarrier *mbarrier = mbarrier_at(worker, access, !(change.what & MBARRIER_INIT));
    if (!mbarrier) return 0;
    if (change.what & (MBARRIER_INIT | MBARRIER_INVALIDATE)) {
        if (change.count - 1 >= MOST_COUNT)
            finding_message(misuse(worker, access->site),
                            "an mbarrier is to expect %u arrivals, where it can count from 1 to %d",
                            change.count, MOST_COUNT);
        reset(mbarrier);
        mbarrier->expected = mbarrier->pending = change.count;
        mbarrier->is_valid = change.what & MBARRIER_INIT;
        return 0;
    }
    uint64_t token = (uint64_t)mbarrier->phase << TOKEN_PHASE_SHIFT | mbarrier->pending;
    if (change.what & MBARRIER_TRACK_COPIES) track_copies(worker, mbarrier, access->item);
    if (change.what) publish(worker, access->item, !(change.what & MBARRIER_RELAXED), &mbarrier->gathered);
    mbarrier->bytes += change.what & MBARRIER_COMPLETE_BYTES ? -(int64_t)change.bytes : change.bytes;
    if (change.what & MBARRIER_ARRIVE) arrive(worker, mbarrier, access->site, change);
    complete_if_due(worker, mbarrier);
    return token;
}

static struct access access_of_lane(const struct worker *worker, const struct service_call *call,
                                    unsigned lane) {
    return access_at_address(worker, call->site, (uint32_t)worker_item(worker) + lane,
                             call->argument[0].u64[lane], ACCESS_READ, MBARRIER_BYTES);
}

/* As other accesses to local memory do. The other lanes use the call meanwhile. */
static void keep_step(struct worker *worker, struct service_call *call) {
    if (!worker->run->attempt.steps_in_local_memory || worker->code->tier == TIER_FAST) return;
    const struct service_call own = *call;
    schedule_step(worker, own.site);
    *call = own;
}

static void call_change(struct worker *worker, struct service_call *call) {
    keep_step(worker, call);
    if (call->undefined)
        worker_use_undefined(worker, call->site, call->origin, "an operand of an mbarrier instruction");
    EACH_LANE (lane, call->active) {
        struct access access = access_of_lane(worker, call, lane);
        call->result[0].u64[lane] =
            make_change(worker, &access,
                        (struct change){call->argument[1].u32[lane], call->argument[2].u32[lane],
                                        call->argument[3].u32[lane]});
    }
}

/* ---- Waiting ---- */

/* The first thread to see a phase end lands its copies, and passes that on to those that see it later. */
static void acquire(struct worker *worker, struct mbarrier *mbarrier, uint32_t item) {
    transfer_list *copies = &mbarrier->copies;
    if (worker->run->attempt.follows_order)
        order_learn(&worker->races.detector.order, item, &mbarrier->released);
    if (!mbarrier->complete_copies) return;
    for (size_t i = 0; i < mbarrier->complete_copies; i++) transfer_land(worker, &copies->items[i], item);
    copies->count -= mbarrier->complete_copies;
    memmove(copies->items, copies->items + mbarrier->complete_copies, copies->count * sizeof *copies->items);
    mbarrier->complete_copies = 0;
    publish(worker, item, true, &mbarrier->released);
}

static void await_phase(struct worker *worker, const struct mbarrier *mbarrier, uint32_t site,
                        uint32_t phase) {
    char what[96];
    snprintf(what, sizeof what, "an mbarrier that expects %u more arrival%s and %lld more bytes",
             mbarrier->pending, plural(mbarrier->pending), (long long)mbarrier->bytes);
    for (int round = 0; round < ROUNDS_PER_TEST && mbarrier->phase == phase; round++)
        if (!patience_give_way(worker, site, what)) break;
}

static void call_test(struct worker *worker, struct service_call *call) {
    enum { ADDRESS, PHASE, IS_PARITY };
    keep_step(worker, call);
    const uint32_t active = call->active, first = (uint32_t)__builtin_ctz(active);
    const struct access access = access_of_lane(worker, call, first);
    const uint64_t given = call->argument[PHASE].u64[first];
    const bool is_parity = call->argument[IS_PARITY].u32[first];
    if (call->undefined)
        worker_use_undefined(worker, call->site, call->origin, "an operand of an mbarrier instruction");
    const uint64_t heeded = is_parity ? 1 : UINT64_MAX << TOKEN_PHASE_SHIFT;
    EACH_LANE (lane, active)
        if (call->argument[ADDRESS].u64[lane] != call->argument[ADDRESS].u64[first] ||
            (call->argument[PHASE].u64[lane] ^ given) & heeded)
            worker_require_exact(worker);
    /* After a fault it lets the thread pass, which would otherwise test for ever. */
    struct mbarrier *mbarrier = mbarrier_at(worker, &access, true);
    uint32_t phase = mbarrier ? mbarrier->phase : 0;
    bool is_open = !mbarrier || (is_parity ? (phase ^ given) & 1 : phase != given >> TOKEN_PHASE_SHIFT);
    if (!is_open) {
        worker->schedule.progress += !block_of(worker, worker)->has_failed[access.item];
        await_phase(worker, mbarrier, access.site, phase);
        is_open = mbarrier->phase != phase;
    }
    block_of(worker, worker)->has_failed[access.item] = !is_open;
    worker->schedule.progress += is_open;
    EACH_LANE (lane, active) {
        struct access own = access;
        own.item += lane - first;
        if (mbarrier && lane != first) access_repeat(worker, &own);
        if (mbarrier && is_open) acquire(worker, mbarrier, own.item);
        call->result[0].u32[lane] = is_open;
    }
    call->result_undefined = 0;
}

static const struct service services[] = {{MBARRIER_CHANGE, call_change}, {MBARRIER_TEST, call_test}};
const struct service_set services_mbarrier = {services, COUNT_OF(services), finish};
