/* Which shared memory a launch may touch, as far as its code tells before it runs. */
#pragma once
#include "engine/request/request.h"
#include "opencl/command.h"

/* For a launch whose accesses are complete. It may give up the driver's lock, to compile. */
void shared_reach_of_launch(struct opencl_call *call, struct queued_command *command,
                            const struct context_object *context, const struct launch *launch);
