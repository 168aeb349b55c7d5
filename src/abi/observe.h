/* Watching a kernel's calls, for replays that look for the cause of a difference. The compiler's `observe`
 * pass hands each one to the services of services/observe.c, which hand it to the launch's observer. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each unsigned type follows its signed one. */
enum scalar {
    SCALAR_CHAR,
    SCALAR_UCHAR,
    SCALAR_SHORT,
    SCALAR_USHORT,
    SCALAR_INT,
    SCALAR_UINT,
    SCALAR_LONG,
    SCALAR_ULONG,
    SCALAR_HALF,
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
    SCALAR_IMAGE,   /* the address of a `struct image` */
    SCALAR_SAMPLER, /* its CLK_ bits */
    SCALAR_ADDRESS
};

struct value_type {
    uint8_t scalar;
    uint8_t lanes; /* 0 where there is no value */
};

enum call_role {
    CALL_BUILTIN,
    CALL_OPERATOR, /* on floating types: add, subtract, multiply, divide, or multiply_add where fusing is
                      legal */
                   /* vload_half and its kin take the halves in memory; vstore_half and its kin give them. */
    CALL_HALF_LOAD,
    CALL_HALF_STORE,
    CALL_IMAGE_READ,
    /* Seen before it happens. Takes the image, the coordinates and the colour; its result is the colour to
       write. */
    CALL_IMAGE_WRITE,
    /* To global memory, seen once it has happened. Takes an address and a length in bytes; its result has the
     * type of the elements, and no lanes. */
    CALL_STORE,
    /* Takes the address and up to two operands. Its result is the value that it found. */
    CALL_ATOMIC,
    /* Any other use of floating values: compare, convert, bits (their reinterpretation), or share (a store to
     * local memory). Only `convert` has a result. */
    CALL_USE,
    /* What is no function of its arguments: get_ functions, barriers, sub-groups, the atomics that give
     * nothing, `address` (a pointer as a number) and `share` (a copy to local memory). It has no result, and
     * takes its first argument if that is an integer or an image, or the floating values that it hands to
     * other work-items. After a floating reduction or scan, `sub_group_result` or `work_group_result` takes
     * what that gave. */
    CALL_CONTEXT
};

/* After the bit 1 << N, which says that argument N is a literal. */
enum call_flag { CALL_UNUSED = 1 << 3, CALL_IN_LOCAL_MEMORY = 1 << 4 };

enum { CALL_PARAMETERS = 3, CALL_VALUES = 5 * 16, CALL_VALUES_AT_ONCE = 8 };

/* All bytes, so that the compiler can emit it as a string. */
struct call_signature {
    char name[40];
    uint8_t role, flags;
    struct value_type parameters[CALL_PARAMETERS];
    struct value_type result;
    struct value_type stored; /* through a last, pointer parameter, as in sincos */
};

static inline unsigned signature_arguments(const struct call_signature *signature) {
    unsigned count = 0;
    for (unsigned i = 0; i < CALL_PARAMETERS; i++) count += signature->parameters[i].lanes;
    return count;
}

static inline unsigned signature_results(const struct call_signature *signature) {
    return (unsigned)signature->result.lanes + signature->stored.lanes;
}

struct observed_call {
    const struct call_signature *signature;
    uint32_t site;    /* small, and the same for this place throughout the launch */
    const char *file; /* as the debug information spells it */
    unsigned line, column;
    size_t global_id[3];
    const uint64_t *arguments; /* the bits of each lane, zero-extended */
    uint64_t *results;         /* the returned lanes, then the stored ones; the observer may change them */
    bool stop;                 /* the observer sets it to end the launch */
};
