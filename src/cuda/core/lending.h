/* The memory that a launch is lent while it runs: what its arguments lead to, the variables that it names,
 * the textures if it uses any, and everything else only if it follows pointers in memory. */
#pragma once
#include "cuda/core/reachable.h"

struct lent_memory {
    struct allocation *allocation; /* held */
    bool signals;
};

struct loan {
    ARRAY(struct lent_memory) memories; /* those that are measured */
    ARRAY(struct allocation *) others;  /* held */
    bool is_sorted, has_heap, failed;
    struct argument *arguments;
    binding_list bindings;
    ARRAY(struct texture_unit) textures;
    atomic_bool *textures_used;
    struct device_heap no_heap;
};

/* The allocation behind one of the kernel's objects, or null. */
struct allocation *launch_target(const struct launch_task *task, size_t object);
/* A unit of the table, as this launch sees it. */
const struct texture_unit *launch_texture(const struct launch_task *task, const struct texture_unit *unit);

/* Fills in the launch's arguments, bindings and device state. Pointers in memory lead to `guess`, or with
 * null to any allocation. False without memory; it must be ended either way. */
bool loan_make(struct loan *loan, const struct launch_task *task, struct command *command,
               const struct guess *guess, struct launch *launch);
/* Null unless it is measured. This needs no lock. */
const struct lent_memory *loan_find(struct loan *loan, const struct storage *storage);
void loan_end(struct loan *loan, struct command *command);
