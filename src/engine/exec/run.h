/* One launch as it runs: what holds for all of its attempts, and the attempt that is under way. */
#pragma once
#include "engine/diagnose/faults.h"
#include "engine/exec/service.h"

/* The layers above, as far as running kernels reach them. */
struct linkage {
    uintptr_t (*find_symbol)(const char *name);
    const struct service_set *const *service_sets;
    size_t service_set_count;
    /* For an access to the device's heap that its object allows. Reports one that its block does not, unless
     * `quiet`. */
    bool (*heap_allows)(struct worker *worker, const struct access *access, bool quiet);
};

enum mode { MODE_UNCHECKED, MODE_SCREEN, MODE_REPORT };

/* How to make one attempt. */
struct attempt_plan {
    enum mode mode;
    const struct code *code;
    unsigned threads;
    bool reversed_groups, reversed_items; /* the second only in exact code */
    unsigned order_seed;                  /* unless 0, it picks the order of the groups */
    uint32_t sub_group_size;              /* unless 0, in place of the launch's */
    /* An experiment screens, reports nothing, and is always undone. Unless it is inspected, it ends at the
     * first new race. */
    bool is_experiment;
    bool all_precise;
    void (*inspect)(struct run *run,
                    void *context); /* called before an experiment that ran to its end is undone */
    void *context;
};

struct attempt {
    struct attempt_plan plan;
    _Atomic(const struct code *) code;
    _Atomic enum outcome outcome;
    atomic_size_t next_position;
    size_t step;                  /* groups that a thread takes at once */
    size_t scratch_budget;        /* for each worker */
    const struct code *hard_code; /* exact, if some groups need that */
    double start;
    bool finds_races;
    bool keeps_step;                      /* of each sub-group, in exact code */
    bool steps_in_local_memory;           /* as well as at volatile accesses */
    bool confines;                        /* see trouble.h */
    bool words;                           /* each worker words its own faults */
    bool follows_order;                   /* some memory has histories, so happens-before is kept */
    bool has_learnt;                      /* something that may let the same attempt succeed */
    atomic_bool carried_unset_bytes;      /* see SITE_CARRIED */
    atomic_bool raced;                    /* an experiment found a race that no launch has been told of */
    const struct tracked_buffer *suspect; /* on which two workers conflict */

    pthread_mutex_t lock; /* for the list of workers, which grows when groups wait for each other */
    ARRAY(struct worker *) workers;
    struct residency *residency; /* null unless groups take turns */
    struct grid_order order;
    struct cluster_barrier *cluster_barriers; /* null until one is needed */
};

struct run {
    const struct launch *launch;
    const struct linkage *linkage;
    const struct kernel_info *kernel;
    struct kernel_state *state;
    const struct code *tables; /* any variant's; they describe objects alike */
    unsigned properties;
    size_t group_count, item_count;

    struct object_table memory;
    struct tracked_buffer **buffer_slots; /* a hash table while binding, and then the order of locking */
    size_t buffer_slot_count;
    unsigned char *arguments;
    struct fault_log faults;
    unsigned benign_races;      /* each `enum benign_race` that some site has */
    bool all_stores_may_repeat; /* every one counts as BENIGN_SAME_VALUE */
    bool screens;               /* it has checks to make, or needs to be undoable */
    bool needs_report;          /* screening could not do what is asked */
    bool skips_reversal;        /* on trust that it would be the same run */
    bool may_confine, is_regrouped;
    struct trouble trouble;
    unsigned trouble_rounds;
    struct lessons lessons;    /* the kernel's, as this launch updates them */
    _Atomic double promote_at; /* when to compile fast code; 0 for never */

    struct attempt attempt;
};

static inline bool run_checks(const struct run *run, enum kind kind) {
    return run->launch->settings.checks & CHECK_BIT(kind);
}
static inline enum mode run_mode(const struct run *run) {
    return run->attempt.plan.mode;
}

/* ---- bind.c ---- */

/* Also locks the storages, until bindings_release(). */
enum launch_status bindings_make(struct run *run);
void bindings_release(struct run *run);
void bindings_lock(const struct run *run, bool locked);
void footprints_mark(struct run *run, struct scratch *scratch, const struct access *access);
void footprints_deliver(struct run *run);

/* ---- tiers.c ---- */

bool tier_is_forced(const char *name);
const struct code *exact_code(struct run *run); /* null, after saying why, if it cannot be compiled */
const struct code *fast_code(struct run *run, bool only_if_cached);
void promote_if_due(struct run *run);

/* ---- attempt.c ---- */

enum outcome attempt_run(struct run *run, struct attempt_plan plan);
void attempt_end_early(struct run *run, enum outcome outcome);
struct worker *attempt_add_worker(struct run *run); /* null without memory */

/* ---- groups.c ---- */

void groups_run(struct run *run);
size_t group_at(const struct run *run, size_t position); /* in the order of running */
