/* Runs commands, one at a time and as late as the specification allows, so that a missing wait shows. A
 * thread that blocks runs what it needs itself. Only flushed commands that nobody waits for reach the
 * background thread, and only after a pause, since a wait usually follows a flush at once. */
#pragma once
#include "opencl/command.h"

/* Registers the handlers for exit and fork, the first time. */
void scheduler_start(void);

void scheduler_add(struct queued_command *command);
const struct command_list *scheduler_pending(void);

/* Sees that a command, or all those of a queue, will run without further calls. `urgent` skips the pause. */
void scheduler_submit(struct queued_command *command, bool urgent);
void scheduler_flush(const struct queue_object *queue);

/* These may give up the driver's lock. */
void scheduler_wait(const struct opencl_call *call, struct queued_command *const *commands, size_t count);
/* For a queue's release: runs what it can, and flushes the rest. */
void scheduler_drain(struct queue_object *queue);
/* Runs the commands that are `is_needed`, and those that they wait for, without the host's having waited. It
 * stops short of a kernel that converses, which may be waiting for this thread. */
void scheduler_run_ahead(void);
/* A program that never waits must not pile up commands, or the released memory that they hold. */
void scheduler_limit_backlog(void);
void scheduler_limit_garbage(size_t released_bytes);

/* Leaves this thread's due callbacks to the driver's own, and makes `own` due again in their place. */
void scheduler_pass_on_callbacks(struct opencl_callback *own);

/* Without the lock, for a kernel that waits: pauses, and says whether a thread of the program may yet act. */
bool scheduler_host_may_act(void *unused);

/* A command may have become ready. */
void scheduler_announce_progress(void);
