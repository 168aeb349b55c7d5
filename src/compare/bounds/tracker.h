/* Running error analysis of one watched replay: each floating result gets a ball (ball.h), from the balls of
 * its arguments and the error that the specification allows the call. See Higham, "Accuracy and Stability of
 * Numerical Algorithms", section 3.3.
 *
 * The balls hold for every execution that takes the replay's branches. Where a ball lets a comparison, a
 * conversion to an integer or a reinterpretation come out otherwise, or a call depends on what the driver
 * chose, the work-item *forks*: from there on other executions may do anything.
 *
 * What it misses: a float that is reinterpreted through memory, as in a union, forks nothing. */
#pragma once
#include "compare/bounds/ball_table.h"
#include "compare/bounds/fold.h"
#include "compare/watch/vary.h"

/* Zeroed but for the watch. */
struct tracker {
    const struct watch *watch;

    bool forked;                  /* at the last call */
    struct call_site *fork_cause; /* what made the latest fork in this group possible, or null */
    const unsigned char *stored;  /* the bytes of the last call's extent */
    bool has_waited;              /* the group has met a barrier */
    uint64_t barriers;            /* how many times work-items of the group have come to one */

    struct ball_table balls;
    struct fold *folds; /* the group's, and then each sub-group's; null until one is needed */
    uint64_t item, group;
    unsigned char texel[TEXEL_MAX_BYTES];
};

/* Call it once the results are final. `tolerance` is as in propagate.h. */
void tracker_see(struct tracker *tracker, const struct watched_call *seen, const struct tolerance *tolerance);

/* The ball of a number that the current work-item has just stored. */
struct ball tracker_ball(const struct tracker *tracker, enum scalar scalar, uint64_t bits);

/* How many barriers the current work-item has passed. */
static inline uint64_t tracker_phase(const struct tracker *tracker) {
    return tracker->barriers / replay_group_items(tracker->watch->replay);
}

void tracker_free(struct tracker *tracker);
