/* Work that a library, such as cuBLAS, does with host code on the device's memory. It is queued in a stream
 * like a launch, can be captured into a graph, and has its operands checked: their bounds, that what it reads
 * has been written, and their order with all other work.
 *
 *     struct scaling { float factor, *x; size_t count, step; };
 *     static void scale(const void *arguments) { ... }
 *
 *     struct call call = call_begin("cublasSscal");
 *     call_require_stream(&call, handle->stream);
 *     unsigned use = OPERAND_READ | OPERAND_WRITTEN;
 *     struct operand x = operand_vector("x", use, pointer, sizeof(float), count, step);
 *     struct scaling arguments = {factor, pointer, count, step};
 *     library_queue(&call, &x, 1, (struct library_work){scale, &arguments, .size = sizeof arguments});
 *     call_end(&call);
 */
#pragma once
#include "cuda/core/stream.h"

enum operand_use {
    OPERAND_READ = 1,
    OPERAND_WRITTEN = 2,
    /* It may lie in ordinary host memory, as a result does in cuBLAS's host pointer mode. The call then
       waits. */
    OPERAND_ANYWHERE = 4,
    OPERAND_MAY_BE_UNSET = 8 /* such as a work area */
};

/* `counts[0]` runs of `size` bytes, `steps[0]` bytes apart; and `counts[1]` of those, `steps[1]` apart. Runs
 * may overlap. */
struct operand {
    const char *name; /* the argument's; it must last */
    unsigned use;
    const void *start;
    size_t size, counts[2], steps[2];

    /* These two make it depend on device memory, so that it is placed and checked only when the work runs.
       That memory must be an operand too. */
    struct operand_bases {
        void *const *pointers; /* it stands once for each, and `start` is an offset */
        size_t count, alignment;
    } bases;
    struct operand_factor {
        const void *address; /* where this holds a zero, the operand is not used */
        int type;
        bool (*is_zero)(int type, const void *address);
    } factor;
};

/* These count in elements. A step of -n reaches the same bytes as one of n. */
static inline struct operand operand_vector(const char *name, unsigned use, const void *start,
                                            size_t element_size, size_t count, size_t step) {
    return (struct operand){name, use, start, element_size, {count, 1}, .steps = {step * element_size, 0}};
}

static inline struct operand operand_matrices(const char *name, unsigned use, const void *start,
                                              size_t element_size, size_t rows, size_t columns,
                                              size_t leading_dimension, size_t batch_count,
                                              size_t batch_step) {
    return (struct operand){name,
                            use,
                            start,
                            rows * element_size,
                            {columns, batch_count},
                            .steps = {leading_dimension * element_size, batch_step * element_size}};
}

/* `run` is called later with a copy of `arguments`, on any thread, with the default floating-point mode. It
 * must touch no device memory but its operands, and make no call. */
struct library_work {
    void (*run)(const void *arguments);
    const void *arguments;
    size_t size;
    void (*release)(const void *arguments); /* optional; called once, under the runtime's lock */
};

/* Queues it, unless the call has failed, or fails because of an operand. */
void library_queue(struct call *call, const struct operand *operands, size_t count, struct library_work work);

/* Queues a copy of device memory. */
void library_queue_reading(struct call *call, void *to, const void *from, size_t size, const char *name);

/* Runs the call's stream so far. The host does not count as having waited. False if the call fails. */
bool library_run_ahead(struct call *call);
