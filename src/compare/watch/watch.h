/* Replays in which each call is seen, with the place in the source that made it. */
#pragma once
#include "compare/checked/replay.h"
#include "compare/watch/call.h"

#include <pthread.h>
#include <stdatomic.h>

/* What an atomic found, and its operands. */
struct atomic_row {
    uint64_t values[CALL_PARAMETERS];
};

/* One overload at one place in the source. */
struct call_site {
    struct call_signature signature;
    const char *file; /* as the debug information spells it */
    unsigned line, column;
    uint64_t seed; /* for random choices: the same in every run */
    struct call_rules rules;
    atomic_bool linear, normalised, meets_subnormals;

    /* The rest belongs to the search for causes, which has one thread. */
    bool muted;         /* variations leave it alone */
    uint64_t changes;   /* how many of its calls the last attempt changed */
    uint64_t influence; /* on the difference */
    uint64_t calls, first_arguments[CALL_PARAMETERS];
    bool varies[CALL_PARAMETERS]; /* whether that argument's first lane ever changed */
    bool answered;                /* the driver's result for some call is known */
    bool gives_nan;
    double worst_error, worst_limit; /* among the driver's conforming answers, in ulp */
    bool strays;                     /* a read that has no limit gave nothing like its texels */
    struct faulty_call *fault;       /* the worst of those that violate */
    uint64_t subjects; /* of a get_ function: a bit for each dimension or memory that it was asked about */
    ARRAY(struct atomic_row) rows;
};

/* The sites that the replays of one launch have met. Replays on several threads may share it. */
struct site_table {
    ARRAY(struct call_site *) list;
    struct image *images; /* for each memory that is one, over its recorded inputs */
    bool may_fuse_across; /* the source does not forbid contraction */
    bool has_barriers;
    atomic_bool has_sub_groups; /* one of the sites is a function of theirs */
    struct math_mode modes[MATH_F64 + 1];
    atomic_bool failed; /* memory ran out */

    pthread_mutex_t lock;
    struct digest_table numbers; /* the address of each site */
};

void site_table_begin(struct site_table *sites, const struct record *record);
void site_table_sort(struct site_table *sites); /* by place, whichever thread met them first */
void site_table_free(struct site_table *sites);

struct watched_call {
    struct call_site *site;
    struct kernel_call call;
    uint64_t *results;    /* the watcher may change them */
    uint64_t item, group; /* counted as replay_group_of() counts */
    /* What a store, an atomic or an image write changes in the launch's memories. The size is 0 otherwise. */
    size_t memory;
    struct extent extent;
};

struct watch {
    const struct replay *replay;
    struct site_table *sites;
    struct freedoms freedoms;
    bool (*see)(void *context, const struct watched_call *seen); /* false ends the replay */
    void *context;

    struct replayed outputs; /* in place before the first call is seen; the caller frees them */
    uint64_t calls;
};

/* False unless the replay ran to its end. */
bool watch_run(struct watch *watch);
