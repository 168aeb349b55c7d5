/* Hands each access to the means of finding races that the attempt has for its memory: cells, or histories.
 */
#pragma once
#include "engine/exec/run.h"
#include "engine/race/screen.h"

/* Harmless races that an earlier launch has been warned of. Screening lets them pass, uncounted, so that a
 * program which lives with one is not replayed at each launch. It still stops at anything worse. */
enum benign_race { BENIGN_NONE, BENIGN_SEED, BENIGN_SAME_VALUE };

void benign_races_recall(struct run *run);
enum benign_race benign_race_at(const struct run *run, uint32_t site);

enum { MOST_TICKET_COUNTERS = 4 };

struct race_state {
    struct detector detector;
    /* The compare-exchanges that fast code is making, which can be judged once it has said how they went. */
    struct access exchanges[LANES];
    uint32_t exchanging_lanes;
    struct access ticket_counters[MOST_TICKET_COUNTERS];
    unsigned ticket_counter_count;
    size_t suspect_group; /* of the last access to a suspect granule */
    uint32_t suspect_item;
    bool needs_lock_step; /* it gave up for that */
};

/* Marks the memory that needs histories in this attempt. Returns whether any of that is global. */
bool races_prepare_attempt(struct run *run);
/* After screening has found a conflict: gives that memory histories from now on, if they might clear it. */
bool races_learn_from(struct run *run, const struct object *suspect);
/* Whether tickets were drawn only from counters that nothing else touched. */
bool races_tickets_hold(const struct worker *worker);

/* For memory with histories. `bytes` is what a write is about to store. Returns whether the attempt is known
 * to have written the bytes before. */
bool races_follow(struct worker *worker, const struct access *access, const void *bytes);
bool races_follow_suspect(struct worker *worker, const struct access *access,
                          const void *bytes); /* after its cells */
bool races_have_written(const struct worker *worker, const struct object *object, uint64_t offset);
