/* Work for the device. A task says what to do, and never changes, so that a graph can queue it again and
 * again. A command is one queuing of a task: it has a place in the order, and knows which allocations it may
 * reach. */
#pragma once
#include "cuda/core/allocation.h"
#include "cuda/include/assay/graph_types.h"
#include "host/access_log.h"

struct command;
struct task;

struct task_class {
    enum cudaGraphNodeType node_type;
    const char *verb; /* for reports, if not "writes" */
    bool runs_after_failure;
    /* All optional. The first calls command_reach(), and may choose the command's manner. */
    void (*prepare)(struct call *call, struct task *task, struct command *command);
    /* Entered and left with the runtime's lock. Long work goes between command_enter() and command_leave().
     */
    void (*run)(struct task *task, struct command *command);
    void (*destroy)(struct task *task);
};

/* The first member of each kind of task. */
struct task {
    const struct task_class *class;
    size_t holds;
    const char *function, *kernel; /* what made it; the second is null unless it is a launch */
    struct caller place;
    size_t effort;             /* roughly, in pages of memory */
    bool uses_ordinary_memory; /* when it runs */
    bool returns_early;        /* its call seems to wait for it, but does not */
    size_t kept_bytes;         /* that cannot be freed until it has run */
};

/* Zeroed and held once. Null if the call has failed, or memory runs out. */
void *task_create(struct call *call, const struct task_class *class, size_t size);
void *task_hold(void *task); /* returns it; both accept null */
void task_drop(void *task);

/* Where a command runs, and whether anything but time may hold it up. */
enum manner {
    MANNER_PLAIN,     /* on the thread that needs it */
    MANNER_POLLS,     /* a kernel that may wait for other streams */
    MANNER_CONVERSES, /* a kernel that may wait for the host, or be polled by it */
    MANNER_FUNCTION,  /* a host function */
    MANNER_HOST       /* no work at all, but an access by host code */
};

struct reach {
    struct allocation *allocation; /* held */
    bool writes, signals;
    bool is_counted; /* by its watch */
};

/* Bytes that a command really touched. */
struct footprint_part {
    struct access_log *log;
    const struct allocation *allocation; /* null for a texture or a surface */
    struct touch touch;
};

typedef ARRAY(struct command *) command_list;

struct command {
    struct order_node order;
    struct task *task; /* held until it has finished */
    const char *function, *kernel, *verb;
    struct caller place;
    enum manner manner;
    uint64_t graph_launch; /* the same for the nodes of one; otherwise 0 */

    ARRAY(struct reach) reach;
    bool reaches_all; /* through pointers in memory */
    bool signals_all, only_allocates, returns_early;
    bool is_watched; /* host code is kept out of what it may reach */
    bool talks;      /* the host has a way to learn how far it has come */
    ARRAY(struct footprint_part) footprint;
    struct staging *stagings; /* of a host function */
    enum view earlier_view;
    unsigned lock_depth;

    /* The scheduler's. */
    command_list waits;      /* held */
    command_list dependents; /* those that have yet to hear of its end */
    size_t unfinished_waits;
    struct command *obstacle; /* held; its latest ancestor that may wait for the host */
    struct command *next_ready;
    uint64_t mark, progress_seen;
    bool awaited; /* a blocked thread will observe it */
    bool flushed, running, has_idled, cancelled, was_caught_up;
    uint64_t stalled_at; /* the progress at which it last looked at memory in vain */
    bool is_followed;    /* in its stream */
    double end_time;     /* on a device that starts work as soon as it can */
};

/* Zeroed and held once; null without memory. `task` may be null. */
struct command *command_create(struct task *task);

/* For `prepare`. */
void command_reach(struct call *call, struct command *command, struct allocation *allocation, bool writes,
                   bool signals);

/* For a `run` that has added to the reach of a command which reaches all. */
void command_merge_reaches(struct command *command);

/* For `run`. Between these two the runtime is unlocked, and the thread may use what the command reaches. */
void command_enter(struct command *command);
void command_leave(struct command *command);
bool commands_are_entered(void); /* by any thread */
/* For a task with few allocations, once it has entered. */
void command_lock_storages(struct command *command, bool locked);

/* Whether `run` has to tell which bytes it touches: of this allocation, or with null of any. */
bool command_needs_bytes(const struct command *command, const struct allocation *allocation);
/* These need no lock. Bytes count from the allocation's start. */
void command_touch(struct command *command, const struct allocation *allocation, enum access_type type,
                   bool signals, struct span bytes);
void command_touch_region(struct command *command, const struct allocation *allocation, enum access_type type,
                          const struct byte_region *region);
void command_touch_object(struct command *command, struct access_log *log, enum access_type type);

/* Whether the allocation is still there. If not, that is reported; `role` is such as "the source". */
bool command_finds(const struct command *command, const struct allocation *allocation, const char *role);

/* For the scheduler. The first is false without memory. */
bool command_claim(struct command *command);
bool command_is_contended(const struct command *command); /* it may race with another */
void command_release(struct command *command);
