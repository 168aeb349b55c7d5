/* What the hooks remember about shared virtual memory, and about Intel's unified kind. */
#pragma once
#include "capture/hooks/objects.h"
#include "capture/hooks/snapshot.h"

/* These need the lock of objects.h, and give false without memory. The first is for a pointer that is an
 * argument. The second adds whatever the kernel may reach through pointers in memory. */
bool shared_add_argument(struct snapshot *snapshot, const void *pointer, struct recorded_argument *argument);
const void *shared_behind(cl_mem buffer); /* the shared virtual memory that it was created over, or null */
bool shared_add_reachable(struct snapshot *snapshot, const struct tracked_object *kernel);

/* It does not block. */
cl_int shared_fetch(struct command_chain *chain, const struct snapshot_source *source,
                    const struct recorded_memory *memory, void *into);
