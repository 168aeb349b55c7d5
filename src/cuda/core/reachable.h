/* A guess at the allocations that a launch reaches through pointers in memory, so that it need not be lent
 * them all. As in a conservative garbage collector, a word that holds an allocation's address counts as a
 * pointer. Textures are found by their handles in the same way. The guess misses pointers that the kernel
 * computes, or that lie far from any other, so the launch must be tentative. */
#pragma once
#include "cuda/core/launch_task.h"

typedef ARRAY(struct allocation *) allocation_list;

struct guess {
    allocation_list allocations;
    ARRAY(size_t) textures; /* handles, ascending */
    bool has_textures;      /* otherwise the launch is lent all */
};

/* Whether the launch had better find its textures as it finds memory: by the handles in its arguments. */
bool reachable_has_many_textures(const struct launch_task *task);

/* Whether guessing is safe, and may save time. */
bool reachable_is_worth_guessing(const struct launch_task *task, const struct command *command);
/* For a command that is about to run. Each is held. */
struct guess reachable_guess(const struct launch_task *task, struct command *command);
void reachable_free(struct guess *guess);
