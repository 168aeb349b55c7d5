/* The order of commands, for both host APIs.
 *
 * Command A precedes command B if a path of waits leads from A to B, or if the host had observed the end of A
 * before it queued B. The host is one observer, whichever of its threads waits. Nothing here depends on when
 * a command really runs.
 *
 * Paths are kept as vector clocks over chains (Jagadish, "A compression technique to materialize transitive
 * closure", 1990). A chain is a run of commands that each precede the next, whatever their queues. A clock
 * lists the latest command of each other chain that precedes its owner, unless the host has observed that.
 * Commands share a clock until one of them learns of another chain, so a plain stream costs the same for each
 * command. A new clock holds only what it adds to an older one.
 *
 * A command retires once it precedes all that have yet to run, and is then forgotten.
 *
 * The caller holds one lock around all of this folder's functions. */
#pragma once
#include "base/array.h"
#include "engine/memory/span.h"

#include <stdint.h>

struct access_log;
struct order_node;

struct order_class {
    void (*observed)(struct order_node *node); /* optional; it may drop the node, but observe no other */
    void (*destroy)(struct order_node *node);
};

struct order_link {
    struct order_node *previous, *next;
};

/* Memory that a command may use, and the part that it may have left records in. */
struct order_claim {
    struct access_log *log;
    struct span recorded;
};

/* The first member of each API's command. It starts zeroed, but for its class and one hold. */
struct order_node {
    const struct order_class *class;
    size_t holds;
    /* Ticks of one logical clock: when it was queued, the last act of the host that it must follow, and when
     * the host learned that it was over (0 until then). */
    uint64_t tick, follows, observed_at;
    uint64_t
        excused_until; /* its races with commands up to this tick follow from one that has been reported */
    bool finished, retired;

    struct chain *chain;
    struct chain_clock *clock,
        *inclusive_clock; /* the second also lists the node itself, and is made on demand */
    struct order_link pending, unretired;
    ARRAY(struct order_claim) claims;
};

uint64_t order_tick(void); /* a new one */

void *order_hold(void *node); /* returns it; both accept null */
void order_drop(void *held);

/* Puts a command after those that it waits for, which need not have been entered. False without memory. */
bool order_enter(struct order_node *node, struct order_node *const *waits, size_t count);
/* Before it runs, for each command that it waited for: takes over what that came to follow after it was
 * queued. */
void order_inherit(struct order_node *node, const struct order_node *awaited);
void order_finish(struct order_node *node);
/* The commands that have not finished, oldest first; `pending.next` leads on. */
struct order_node *order_first_pending(void);

/* The host has learned that a command is over, and so all that precede it; or that all up to a tick are. */
void order_observe(struct order_node *node);
void order_observe_up_to(uint64_t tick);

bool order_precedes(const struct order_node *earlier, const struct order_node *later);

bool order_is_checked(void); /* whether races are */
