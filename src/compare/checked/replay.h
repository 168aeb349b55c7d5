/* Runs a recorded launch, alone and from its recorded inputs, on the checked device. */
#pragma once
#include "compare/checked/programs.h"
#include "compare/deadline.h"
#include "engine/launch.h"
#include "sampler/image.h"

typedef ARRAY(size_t) group_list;

/* It borrows all it points to, and may be copied to be changed. */
struct replay {
    const struct record *record;
    struct program *program;
    size_t kernel;
    const struct kernel_info *info;
    struct settings settings;
    struct recorded_geometry geometry; /* with a local size, even where the driver chose one */
    bool has_atomics;                  /* by its source */
    double deadline;
    const group_list *groups; /* null to run them all */
};

/* False, with the reason in `why_not`, when the record cannot run there. */
bool replay_prepare(struct replay *replay, const struct record *record, struct programs *programs,
                    const struct settings *settings, double deadline, struct text *why_not);

/* Work-items and groups are numbered from 0, with the first dimension counting fastest. */
uint64_t replay_group_of(const struct replay *replay, uint64_t item);
uint64_t replay_group_items(const struct replay *replay);
uint64_t replay_group_count(const struct replay *replay);
bool replay_chooses_groups(const struct replay *replay);     /* the program left their size to the driver */
uint32_t replay_sub_group_size(const struct replay *replay); /* the driver's; 0 if it is not known */
/* Whether every row of a group falls into whole sub-groups of that size. */
bool replay_knows_sub_groups(const struct replay *replay);

struct replayed_memory {
    struct storage *storage;
    struct image image;
    struct extents read, written; /* with `footprints` */
};

/* One memory for each of the record's. They are in place before an observer is first called. */
struct replayed {
    size_t count;
    struct replayed_memory *memories;
    const unsigned char **bytes;
};

struct replay_request {
    struct report *report; /* null turns the checks off */
    struct freedoms freedoms;
    const char *like;
    bool footprints;
    void (*observe)(void *context, struct observed_call *call);
    void *observer_context;
};

/* Free `out` whatever the status. */
enum launch_status replay_run(const struct replay *replay, const struct replay_request *request,
                              struct replayed *out);
void replayed_free(struct replayed *replayed);

/* Where a kernel's address points. False when that is not in any of the memories. */
bool replayed_locate(const struct replayed *replayed, uint64_t address, size_t *memory, uint64_t *offset);

/* `file` is spelled as in the debug information. The caller frees the location's strings. */
struct location replay_location(const struct replay *replay, const char *file, unsigned line,
                                unsigned column);
void location_release(struct location *location);
