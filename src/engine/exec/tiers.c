/* Which variant of a kernel's code a launch needs, in each tier. */
#include "base/threads.h"
#include "engine/exec/run.h"
#include "engine/request/shape.h"
#include "report/channel.h"

#include <string.h>

/* ASSAY_TIER=exact or fast is for tests and measurements. */
bool tier_is_forced(const char *name) {
    const char *forced = getenv("ASSAY_TIER");
    return forced && !strcmp(forced, name);
}

static const struct code *get(struct run *run, unsigned variant, bool only_if_cached, bool tells_of_failure) {
    const struct launch *launch = run->launch;
    struct code_request request = {launch->program, launch->kernel, run->linkage->find_symbol,
                                   variant | (launch->freedoms.fuse ? VARIANT_FUSE : 0) |
                                       (launch->observe ? VARIANT_OBSERVE : 0) |
                                       (storage_any_is_huge() ? VARIANT_HUGE : 0),
                                   only_if_cached};
    struct text log = {0};
    const struct code *code = NULL;
    enum compile_status status = code_get(&request, &code, &log);
    while (log.length && log.data[log.length - 1] == '\n') log.data[--log.length] = '\0';
    if (tells_of_failure &&
        (status == COMPILE_BROKE || (status == COMPILE_REFUSED && !(variant & VARIANT_FAST))))
        channel_failure("cannot compile kernel `%s`: %s", run->kernel->name,
                        log.length ? log.data : "out of memory");
    text_free(&log);
    return code;
}

const struct code *exact_code(struct run *run) {
    return get(run, 0, false, true);
}

/* Whether fast code should get past arithmetic faults, which makes it larger. */
static bool counts_arithmetic(const struct run *run) {
    for (size_t i = 0; i < run->faults.known.count; i++)
        if (run->faults.known.items[i].finding->rule->kind == KIND_ARITHMETIC) return true;
    return !run_checks(run, KIND_ARITHMETIC);
}

/* What holds of every group. Each corner of the launch may have one of another size. */
static unsigned variants_for_shape(const struct launch *launch) {
    unsigned variants = VARIANT_ROWS | VARIANT_FULL;
    for (unsigned corner = 0; corner < (launch_is_uneven(launch) ? 1U << 3 : 1); corner++) {
        size_t size[3];
        for (int d = 0; d < 3; d++)
            size[d] = launch->group_size[d] - (corner >> d & 1) * launch->shortfall[d];
        if (size[0] % LANES && size[1] * size[2] > 1) variants &= ~VARIANT_ROWS;
        if (size[0] * size[1] * size[2] % LANES) variants &= ~VARIANT_FULL;
    }
    return variants;
}

const struct code *fast_code(struct run *run, bool only_if_cached) {
    const struct launch *launch = run->launch;
    unsigned variant = VARIANT_FAST | (run->screens ? 0 : VARIANT_UNCHECKED) | variants_for_shape(launch);
    if (run->screens && counts_arithmetic(run)) variant |= VARIANT_COUNTING;
    if (run->screens && launch->measures_reads) variant |= VARIANT_READS;
    if (run->screens && run->lessons.carries_unset_bytes) variant |= VARIANT_CARRYING;
    if (launch->freedoms.flush_subnormals) variant |= VARIANT_FLUSHING;
    /* Exact code gives the same results, so only a test wants to hear of a crash. */
    const struct code *code = get(run, variant, only_if_cached, tier_is_forced("fast"));
    run->lessons.not_vectorisable |= !code && !only_if_cached;
    return code;
}

void promote_if_due(struct run *run) {
    if (!run->promote_at || clock_seconds() < run->promote_at || !atomic_exchange(&run->promote_at, 0))
        return;
    const struct code *code = fast_code(run, false);
    if (code) atomic_store_explicit(&run->attempt.code, code, memory_order_release);
}
