/* One call of a library: its statuses, and the operands that it has gathered for its next piece of work. */
#pragma once
#include "cuda/core/handle.h"
#include "cuda/core/library.h"
#include "cuda/include/library_types.h"

#include <stdint.h>

struct library_status {
    int value;
    const char *name, *text;
};
#define LIBRARY_STATUS(name, value, text) {value, #name, text},

struct library {
    const struct library_status *statuses; /* up to one without a name */
    int version[3];
    /* What the runtime's failures become. */
    int invalid, no_memory, unsupported, failed, uncapturable;
};

extern const struct library blas_library, fft_library, rand_library, sparse_library;

/* A library's own status, for call_fail() and for a kind of handle. */
#define OWN_STATUS(status) ((cudaError_t)(0x10000 + (status)))

struct library_call {
    struct call call;
    const struct library *library;
    bool scalars_on_device; /* the pointer mode */
    ARRAY(struct operand) operands;
};

struct library_call library_begin(const struct library *library, const char *name);
struct library_call library_adopt(const struct library *library, struct call call); /* one that has begun */
int library_end(struct library_call *call);

static inline bool library_ok(const struct library_call *call) {
    return call_ok(&call->call);
}

const struct library_status *library_status(const struct library *library, int value); /* never null */
void library_property(struct library_call *call, libraryPropertyType type, int *value);

/* Counts and steps are in elements. A step may be negative. */
struct axis {
    int64_t count, step;
};
enum { MOST_AXES = 4 };

/* Adds a box of elements, given its first. It must be aligned to one. */
void library_use(struct library_call *call, struct operand operand, const struct axis *axes,
                 size_t axis_count);

static inline struct operand element_operand(const char *name, unsigned use, const void *start, size_t size) {
    return operand_vector(name, use, start, size, 1, 0);
}

/* Queues work on the operands so far, and forgets them. */
void library_submit(struct library_call *call, void (*work)(const void *arguments), const void *arguments,
                    size_t size);

/* For a finding that is made when the work runs. */
struct origin {
    const char *function;
    struct caller place;
};

struct origin origin_of(const struct library_call *call);

/* For results that are made during the call: the first gives room for them, or null with the call declined.
 * The second frees that, and queues their copy to device memory. */
void *library_stage(struct library_call *call, size_t count, size_t element_size);
void library_deliver(struct library_call *call, const char *name, void *to, void *staged);

/* Zeroed memory for queued work. Without it, the run has failed. */
void *library_scratch(size_t count, size_t element_size);
