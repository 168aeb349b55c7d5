/* A compiled kernel as the compiler hands it to the engine: tables that describe it, then an ELF object.
 * Both sides come from one build, so the tables are plain structs. */
#pragma once
#include "abi/ordering.h"
#include "abi/service_call.h"

#include <stdbool.h>

#define NATIVE_ENTRY "assay_entry"
#define NATIVE_VARIABLE "assay.variable."     /* and the object's number */
#define NATIVE_BATCH "assay.batch."           /* and the name of a row of the math table */
#define NATIVE_GUARDED_BATCH "assay.guarded." /* the same, for any floating-point mode */
#define NATIVE_SERVICE "assay.service."       /* and the service's name */

/* Exact code runs one work-item and calls the engine for each access. Fast code runs LANES at once, and gives
 * up at anything that might be a fault. Sites and objects have the same numbers in both. */
enum tier { TIER_EXACT, TIER_FAST };

/* ---- Places and sites ---- */

/* Place 0 is unknown. Strings are offsets into the string table, where 0 is "". */
struct place {
    uint32_t file, line, column;
    uint32_t caller; /* the place of the call that this code was inlined at */
};

enum check {
    CHECK_NONE,
    CHECK_ADD_OVERFLOW,
    CHECK_SUB_OVERFLOW,
    CHECK_MUL_OVERFLOW,
    CHECK_DIVISION_BY_ZERO,
    CHECK_DIVISION_OVERFLOW,
    CHECK_FLOAT_CAST,
    CHECK_FLOAT_CONVERT,
    CHECK_CLAMP,
    CHECK_MUL24,
    CHECK_MIN_MAX,
    CHECK_MIX,
    CHECK_SMOOTHSTEP,
    CHECK_FAST_NORMALIZE,
    CHECK_HALF_TRIG,
    CHECK_FOLDED, /* clang found that a constant expression has no value */
    CHECK_TRAP,
    CHECK_INDEX,
    CHECK_MEMBER, /* a pointer leaves the member array that it came from */
    CHECK_UNRELATED,
    CHECK_VECTOR_START, /* the object and the offset of a misaligned vector whose later lanes are accessed */
    CHECK_RESTRICT,     /* the operands are the names of two parameters */
    CHECK_UNDEFINED_BRANCH,
    CHECK_UNDEFINED_USE,
    CHECK_INDEX_WRAP, /* the index as it was meant, and as it is */
    CHECK_MAKES_NAN,  /* the site's alignment counts the operands */
    CHECK_MAKES_INFINITY,
    CHECK_STORES_NAN, /* or an infinity; the operand is the site that made it */
    CHECK_LOOSE_CAST, /* these two only mark a place; see compiler/passes/hazards.h */
    CHECK_SHARED_RESTRICT,
    CHECK_STOP, /* a loop looks whether the run has been told to end */
    CHECK_COUNT
};

enum number { NUMBER_SIGNED, NUMBER_UNSIGNED, NUMBER_FLOAT };

/* Which work-items an atomic or a fence is for, from the narrowest. */
enum scope { SCOPE_ITEM, SCOPE_SUB_GROUP, SCOPE_GROUP, SCOPE_DEVICE, SCOPE_COUNT };
/* Its strength is a set of these. Sequential consistency adds no happens-before. */
enum { ORDER_ACQUIRE = 1, ORDER_RELEASE = 2 };

static inline enum scope scope_of_code(uint32_t code) {
    if (code == ASSAY_SUB_GROUP_SCOPE) return SCOPE_SUB_GROUP;
    return code == ASSAY_ITEM_SCOPE ? SCOPE_ITEM : code == ASSAY_GROUP_SCOPE ? SCOPE_GROUP : SCOPE_DEVICE;
}
static inline unsigned strength_of_code(uint32_t code) {
    if (code >= ASSAY_ACQ_REL) return ORDER_ACQUIRE | ORDER_RELEASE;
    return code == ASSAY_RELAXED ? 0 : code == ASSAY_RELEASE ? ORDER_RELEASE : ORDER_ACQUIRE;
}

enum site_flag {
    SITE_COPY = 1 << 0,    /* moves part of a struct or an array, padding included */
    SITE_SPANNED = 1 << 1, /* another site reports on the bounds of the whole copy */
    SITE_SEED = 1 << 2,    /* a load whose value a compare-exchange expects */
    SITE_POINTER = 1 << 3, /* moves a pointer */
    SITE_WRITES = 1 << 4,  /* a span or an access that may write */
    SITE_DEFERRED =
        1 << 5, /* an operation whose result may have no value, which is a fault only if it is used */

    SITE_ATOMIC = 1 << 6,
    SITE_EXCHANGE = 1 << 7,     /* what it stores does not depend on the old value */
    SITE_STORES = 1 << 8,       /* nor does it read that */
    SITE_COMPARES = 1 << 9,     /* exact code leaves the expected value in the context's value[2] */
    SITE_KEEPS_VALUE = 1 << 10, /* a load, or an update that changes nothing */
    SITE_TICKET = 1 << 11,      /* it gives the group its number, before the group does anything else */
    SITE_FOR_HOST = 1 << 12,    /* its scope is the system */

    SITE_VOLATILE = 1 << 13,
    SITE_RELAXED = 1 << 14, /* and the language makes that a relaxed atomic access */
    SITE_TESTED = 1 << 15,  /* its value decides a branch */
    SITE_IN_STEP = 1 << 16, /* the sub-group makes it in lock step */

    SITE_OBSERVED = 1 << 17, /* the value that an atomic or volatile access reads is used */
    SITE_POLL = 1 << 18,     /* and a loop waits for it to change */

    /* Part of a copy within global memory, such as padding, whose value is only passed on. In fast code such
     * an access is twice as large, and its second half is the shadow of the first. */
    SITE_CARRIED = 1 << 19,
    SITE_SETTLED =
        1 << 20 /* a plain read; if it is of local memory, nothing writes that between the same barriers */
};

/* Anything in a kernel that a report can point to: an access, a check, a call or a variable. */
struct site {
    uint32_t place, name, flags;
    uint32_t size;          /* bytes accessed, or of one element of a check's operands */
    uint16_t alignment;     /* for a conversion, the bits of its result */
    uint16_t idle_elements; /* of a vector that is loaded: a bit for each that reaches no result */
    uint8_t element_size;
    uint8_t check, number;
    uint8_t scope, strength, read_strength; /* the last is for a compare-exchange that fails */
};

/* Fast code names this site when it cannot go on. */
enum { SITE_GIVE_UP = 0 };

/* ---- Origins: where an undefined value came from ---- */

/* A greater origin is less excusable, and wins when two meet. Any store may carry along one with neither of
 * the first two flags: padding, or bytes of global memory that have only been moved. */
#define ORIGIN_SERIOUS 0x80000000U /* a variable never set, or computed with: no store may carry it */
#define ORIGIN_SLACK                                                                                         \
    0x40000000U /* of a struct or a union: only a copy, of the whole or of bytes, may carry it */
#define ORIGIN_READ 0x20000000U /* the number is the site of a read of unwritten bytes, not of a variable */
#define ORIGIN_POINTER 0x10000000U /* no origin: the bytes are a defined pointer into this object */
#define ORIGIN_PITCH 0x08000000U   /* with ORIGIN_READ: the bytes lie between the rows of pitched memory */
#define ORIGIN_NUMBER 0x07ffffffU

/* ---- Objects: what pointers are derived from ---- */

/* Parameters follow these in order, then variables, then the launch's indirect bindings. */
enum { OBJECT_NULL, OBJECT_REPORTED, OBJECT_INVALID, OBJECT_FIRST_PARAMETER };

enum object_kind {
    OBJECT_KIND_NONE,
    OBJECT_KIND_PARAMETER,
    OBJECT_KIND_PRIVATE,
    OBJECT_KIND_LOCAL,
    OBJECT_KIND_DYNAMIC_LOCAL,
    OBJECT_KIND_CONSTANT, /* its bytes are in the ELF object */
    OBJECT_KIND_DECLARED, /* bound by name */
    OBJECT_KIND_MEMBER    /* what a pointer leads to that lies `size` bytes into the parameter whose object is
                             `symbol` */
};

/* How memory is touched. Two accesses can share memory only if both read or both are atomic. */
enum access_type { ACCESS_READ = 1, ACCESS_ATOMIC = 2, ACCESS_WRITE = 3 };

enum { GRANULE_SHIFT_MAX = 4 };

/* What the kernel may do to an object. */
struct usage {
    bool read, written;
    bool observed;         /* by a SITE_OBSERVED */
    bool signals;          /* it is polled, or has volatile stores or atomics for the host */
    bool narrowly_shared;  /* by atomics whose scope is less than the group */
    uint8_t granule_shift; /* every access covers whole aligned runs of this many bytes, as a power of 2 */
};

enum { LAYOUT_VALUE = 'v', LAYOUT_MEMBER = 'm', LAYOUT_UNION = 'u', LAYOUT_PADDING = 'p' };

struct object_info {
    uint64_t size;
    uint32_t kind, symbol;
    uint32_t site; /* the variable's name and declaration */
    uint32_t layout,
        layout_size; /* a string of LAYOUT_ letters, repeated over the object; 0 if all are values */
    struct usage usage;
    bool scoped; /* it lives only between calls of assay_begin and assay_end */
};

struct native_header {
    uint32_t place_count, site_count, object_count, string_bytes;
    uint32_t shared_site_count; /* those that every variant has */
    uint32_t instruction_count; /* before checks: a measure of how long compiling takes */
    uint64_t stack_bytes;
    struct usage indirect_usage;
    bool waits;          /* has barriers, or other calls that suspend a work-item */
    bool ignores_groups; /* it would do the same however its work-items were grouped */
    bool syncs_sub_groups, syncs_grid;
    bool synchronises;     /* something other than a group's barrier may order or excuse its accesses */
    bool hands_over;       /* it releases, and uses what an atomic reads */
    bool knows_group;      /* it asks which one it is in */
    bool knows_sub_groups; /* what it does may depend on their width */
    bool sees_others;      /* it uses what an atomic or volatile access to global memory reads */
    bool polls, awaits;    /* it has a loop that polls memory; one that cannot end by itself */
    bool draws_tickets;
    bool lock_step;                    /* it may pass data through volatile memory */
    uint8_t scopes;                    /* a bit for each that it names */
    bool writes_images, uses_textures; /* the second: CUDA's, or its surfaces */
    bool has_atomics;                  /* so what it writes may depend on the order of work-items */
    bool needs_undo;   /* even a valid launch may have to start again, so it is never run unchecked */
    bool vectorisable; /* false in exact code where fast code is sure to be refused */
};
