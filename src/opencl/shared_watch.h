/* Protects the pages of shared memory that host code must not touch now; shared_faults.c judges the faults.
 *
 * Device memory and freed memory are always closed, and coarse memory but for its mappings. The other kinds
 * are protected while commands may be using them, as host/page_watch.h says. A command is guarded only once
 * the host can no longer hold it back: by a user event, or by a kernel that converses with the host through
 * atomics. */
#pragma once
#include "host/page_watch.h"
#include "opencl/command.h"

struct mapping;

/* Bytes of coarse memory that are mapped, directly or through a buffer. */
struct window {
    const struct mapping *mapping;
    struct queued_command *map; /* held. The host may use the bytes once it has waited for this */
    struct span bytes;
    bool writes;
};

struct shared_watch {
    struct page_watch pages;
    struct memory_object *memory;
    ARRAY(struct window) windows;
    bool is_lost; /* to the host, by a free or the enqueuing of one */
    bool is_ajar;
    struct shared_watch *next_ajar;
};

/* For a new allocation. It gets none if no check needs one. False without memory. */
bool shared_watch_create(struct memory_object *memory);
void shared_watch_destroy(struct memory_object *memory);
void shared_watch_note_free(struct memory_object *memory);
/* Of any context, or null. It is safe in a signal handler, but only the lock keeps the result alive. */
struct shared_watch *shared_watch_at(const void *address);

void shared_watch_add_window(struct opencl_call *call, const struct mapping *mapping,
                             struct queued_command *map);
void shared_watch_remove_window(const struct mapping *mapping);
void shared_watch_observed(const struct queued_command *command);

/* Before a command is enqueued: it may use this memory, which may be any. A launch has to say so itself. */
void shared_watch_reach(struct opencl_call *call, struct queued_command *command,
                        struct memory_object *memory, bool writes);

/* For the scheduler: a command is left pending; some may no longer be held back; one starts, and is over. */
void shared_watch_leave_queued(struct queued_command *command);
void shared_watch_guard_pending(void);
void shared_watch_enter(struct queued_command *command);
void shared_watch_leave(struct queued_command *command);
void shared_watch_forget_pending(void); /* in the child of a fork */

/* Before host code touches the memory: runs the commands that may use it, so that their bytes are known. */
void shared_watch_prepare_for_host(struct shared_watch *watch);

/* Opens all its pages until the next call or command ends. */
void shared_watch_set_ajar(struct shared_watch *watch);
void shared_watch_close_ajar(void);
