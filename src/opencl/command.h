/* A command: a node in the graph of what waits for what. It is pending until it has run, and lasts
 * for as long as another command might turn out to race with it. A user event is a node too. */
#pragma once
#include "host/access_log.h"
#include "opencl/memory.h"

struct queued_command;
struct event_object;
struct queue_object;

enum { PROFILE_QUEUED, PROFILE_SUBMITTED, PROFILE_STARTED, PROFILE_ENDED, PROFILE_COUNT };

/* Device memory that a command uses. A kernel may touch any part of `region`; the rest touch all of it. */
struct command_access {
    struct memory_object *memory; /* held while the command is pending, then null */
    uint64_t root_serial;
    struct byte_region region;
    bool reads, writes;
    bool is_lent;     /* to a launch, which does not have it as an argument. Such accesses come last */
    bool is_unnamed;  /* lent only because the kernel may follow any pointer of its kind */
    const char *name; /* the argument's */
    const struct footprint
        *touched; /* what a launch really did through this argument, if it has footprints */
    struct access_log *log;
    size_t log_offset;        /* of its storage */
    struct page_set bytes[2]; /* read and written, from its run until races.c has them */
};

/* Host memory that a command reads or writes. */
struct host_access {
    unsigned char *base; /* null for none */
    struct byte_region region;
    bool writes;
    const struct rule *watch; /* broken if the host changes the bytes too early; may be null */
};

/* Host memory that the host must leave as it was at the enqueuing. */
struct host_watch {
    const unsigned char *base;
    struct byte_region region;
    uint64_t hash;
    const char *argument; /* of a launch, which is built over this memory; otherwise null */
};

/* Shared memory that a command may use while the host can reach it. */
struct command_reach {
    struct memory_object *memory; /* held while the command is pending */
    bool writes;
};

struct command_class {
    size_t size;
    /* All optional. Gives CL_COMPLETE or an error. */
    cl_int (*run)(struct queued_command *command);
    /* Drops what it holds, whether it ran or not. */
    void (*finish)(struct queued_command *command);
    void (*destroy)(struct queued_command *command);
    /* The host can no longer hold it back. This may be left out, or come twice. */
    void (*commit)(struct queued_command *command);
};

/* The first member of each kind of command. */
struct queued_command {
    struct order_node order;
    const struct command_class *class;
    cl_command_type type;
    const char *function; /* the entry point */
    const char *kernel;   /* for a launch */
    uint64_t kernel_serial;
    struct caller caller;
    struct queue_object *queue; /* held while pending, then null */
    struct event_object *event; /* likewise; null if none was asked for */

    ARRAY(struct queued_command *)
    waits; /* held while pending; the first `listed` are the wait list, whose failures spread */
    size_t listed;
    ARRAY(struct command_access) accesses;
    struct host_access host;
    ARRAY(struct host_watch) watches;
    bool needs_bytes;      /* for the check of races, which a launch learns cheaply, and for each buffer */
    bool needs_footprints; /* for each argument, which runs the kernel on one thread */

    /* See shared_watch.h. */
    ARRAY(struct command_reach) reach;
    size_t effort;
    bool is_guarded, is_needed; /* the second: it is to be run ahead of any wait */
    bool converses, talks;      /* it has atomics for the host to see; the host has touched their memory */

    cl_int status;
    bool awaited;   /* a blocked thread needs it, and will run it */
    bool held_back; /* by a user event that has no status yet */
    bool is_unread; /* it is among those that wrote host memory, and that the host has not waited for */
    bool reported;  /* as never waited for; or, a user event, as never set */
    double submit_time;
    bool profiled;
    cl_ulong profile[PROFILE_COUNT];

    uint64_t returned_at; /* the tick at which a blocking write returned; otherwise 0 */
    uint64_t mark;
    struct queued_command *previous, *next; /* among the pending, or the unread */
};

/* In an order where each command comes after those that it waits for. */
struct command_list {
    struct queued_command *first, *last;
    size_t count;
};

/* The parameters that end most clEnqueue calls. */
#define EVENT_PARAMETERS cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event

/* Zeroed and held once. Null, with the call failed, when memory runs out. */
void *command_create(struct opencl_call *call, const struct command_class *class, cl_command_type type);
struct queued_command *command_hold(struct queued_command *command);
void command_drop(struct queued_command *command); /* accepts null */

/* These fail the call when memory runs out. */
bool command_wait_for(struct opencl_call *call, struct queued_command *command,
                      struct queued_command *earlier);
bool command_access(struct opencl_call *call, struct queued_command *command, struct memory_object *memory,
                    struct command_access access);

/* Lets go of the objects that it needed to run, and of the commands that it waited for. */
void command_finish(struct queued_command *command);
void command_drop_waits(struct queued_command *command);
void command_set_status(struct queued_command *command, cl_int status);

static inline bool command_is_over(const struct queued_command *command) {
    return command->status <= CL_COMPLETE;
}

static inline bool command_is_map_or_unmap(const struct queued_command *command) {
    return command->type == CL_COMMAND_SVM_MAP || command->type == CL_COMMAND_SVM_UNMAP ||
           command->type == CL_COMMAND_MAP_BUFFER || command->type == CL_COMMAND_MAP_IMAGE ||
           command->type == CL_COMMAND_UNMAP_MEM_OBJECT;
}

/* What it read or wrote through `access`: empty for a launch without footprints. */
struct byte_set command_bytes(const struct queued_command *command, const struct command_access *access,
                              bool written);
bool command_touched(const struct queued_command *command, const struct command_access *access, bool written);

/* "kernel `blur`", or the entry point. The caller frees it. */
char *command_title(const struct queued_command *command);
/* A finding at the call that enqueued it, for channel_submit(). */
struct finding *command_finding(const struct queued_command *command, const struct rule *rule,
                                const char *format, ...) PRINTF_LIKE(3);

void command_list_append(struct command_list *list, struct queued_command *command);
void command_list_remove(struct command_list *list, struct queued_command *command);
/* Gives a new mark, which `command` and its ancestors in the list then have. */
uint64_t command_mark_ancestors(const struct command_list *list, struct queued_command *command);
