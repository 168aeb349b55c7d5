/* A kernel's native code in its several variants, and what earlier launches taught about it. */
#pragma once
#include "abi/context.h"
#include "engine/program/compile.h"
#include "engine/program/loader.h"
#include "engine/program/program.h"
#include "report/finding.h"

#include <pthread.h>

/* A variant is a set of these. Each is an option of the compiler's `codegen` step. */
enum variant {
    VARIANT_FAST = 1,
    VARIANT_UNCHECKED = 2,
    VARIANT_ROWS = 4,
    VARIANT_FULL = 8,
    VARIANT_FUSE = 16,
    VARIANT_OBSERVE = 32,
    VARIANT_COUNTING = 64,
    VARIANT_FLUSHING = 128,
    VARIANT_READS = 256,
    VARIANT_HUGE = 512,
    VARIANT_CARRYING = 1024,
    VARIANT_COUNT = 2048
};

struct code {
    enum tier tier;
    kernel_entry *entry;
    const struct native_header *header;
    const struct object_info *objects;
    const struct place *places;
    const struct site *sites;
    const char *strings;
    unsigned char **variables; /* the bytes of each constant object */
    struct text tables;
    struct loaded loaded;
    struct gdb_entry *announced;
};

/* As debug information has it; see program_place(). `file` lives as long as the program. */
struct site_place {
    const char *file;
    unsigned line, column;
};

/* A fault that has been worded once. Later launches only count it, so they need no replay. */
struct known_fault {
    uint32_t site;
    uint32_t object; /* of a race */
    struct finding *finding;
};

typedef ARRAY(struct known_fault) known_faults;

/* After a way of running has failed, it is left alone for some launches, and for more after each failure. */
struct backoff {
    unsigned wait, next_wait;
};

void backoff_begin(struct backoff *backoff);
bool backoff_holds(struct backoff *backoff); /* counts a launch */

struct remembered_suspect {
    uint32_t object;
    uint64_t granule;
};

/* What plain screening in fast code could not get past; see exec/trouble.h. */
struct trouble {
    size_t group_count, hard_count, suspect_count;
    uint64_t *hard_groups;                     /* a bit for each */
    uint64_t racy_objects;                     /* of local memory, as in `precise_objects` */
    ARRAY(struct remembered_suspect) suspects; /* between launches */
};

bool trouble_exists(const struct trouble *trouble);
void trouble_free(struct trouble *trouble);

/* How best to run the kernel. Launches that overlap may lose each other's, which only costs time. */
struct lessons {
    bool not_vectorisable, tickets_need_turns, keeps_groups;
    bool needs_reversal;
    bool carries_unset_bytes; /* at a SITE_CARRIED */
    bool counts_on_lock_step; /* without volatile; its accesses to local memory are then kept in step */
    double exact_seconds;     /* spent in exact code so far, on all threads */
    double seconds_per_item;  /* in the last launch */
    uint64_t precise_objects; /* a bit for those that screening needs histories for */
    uint64_t sparse_objects;  /* and for those that get small pages */
    struct backoff fast, screening, trouble;
};

struct kernel_state {
    pthread_mutex_t compiling; /* guards the next two */
    struct code *codes[VARIANT_COUNT];
    bool looked_in_cache[VARIANT_COUNT];
    pthread_mutex_t lock; /* guards the rest */
    struct lessons lessons;
    known_faults known;
    struct trouble trouble;
    _Atomic bool told_of_hazards;
    _Atomic int names_wrapping;       /* see services/texture.c */
    _Atomic unsigned launches, fates; /* see engine/selection.c */
};

struct kernel_state *kernel_state_of(struct program *program, size_t kernel); /* null without memory */
struct lessons lessons_get(struct kernel_state *state);
void lessons_put(struct kernel_state *state, struct lessons lessons);

bool program_sources_mention(const struct program *program, const char *word); /* in a source of the user's */

struct code_request {
    struct program *program;
    size_t kernel;
    uintptr_t (*find_symbol)(const char *name);
    unsigned variant;
    bool only_if_cached;
};

/* The cause of a failure goes to `log`. It is normal for fast code to be refused. */
enum compile_status code_get(const struct code_request *request, const struct code **code, struct text *log);
bool code_is_traced(void);
