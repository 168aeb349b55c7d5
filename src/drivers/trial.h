/* One kernel launch on a real driver, as plain data, with what it should produce. drivers/runner.h runs it,
 * and evidence/reproducer.h writes it as a program. A trial owns nothing. */
#pragma once
#include "numerics/judge.h"
#include "sampler/sampler.h"

enum trial_language { TRIAL_OPENCL, TRIAL_CUDA };

struct trial_constant {
    uint64_t id, bits, size;
};

struct trial_unit {
    const char *source, *options;
    size_t module_size; /* unless 0, the source is so many bytes of SPIR-V, which is specialised */
    const struct trial_constant *constants;
    size_t constant_count;
};

enum trial_memory_kind { TRIAL_BUFFER, TRIAL_SUB_BUFFER, TRIAL_IMAGE, TRIAL_SHARED };

struct trial_memory {
    enum trial_memory_kind kind;
    uint64_t access; /* CL_MEM_READ_ONLY or CL_MEM_WRITE_ONLY; 0 for both */
    size_t size;
    const void *contents; /* null for zeros; an image's texels are packed */
    void *output;         /* where a runner leaves the contents afterwards; null only if there are contents */
    unsigned parent;      /* a sub-buffer's: an earlier memory, and the offset in it */
    size_t offset;
    uint64_t address; /* of shared memory, as the pointers in contents and values have it; see addresses.h */
    enum image_shape shape;
    struct image_format format;
    size_t extent[3]; /* as in struct image */
    /* OpenCL's codes, in place of `format`, for an image that assay cannot model. Only a runner reads them.
     */
    uint32_t foreign_order, foreign_type;
};

enum trial_argument_kind { TRIAL_VALUE, TRIAL_MEMORY, TRIAL_LOCAL, TRIAL_SAMPLER, TRIAL_NULL };

struct trial_argument {
    enum trial_argument_kind kind;
    const void *value;
    size_t size;         /* of a value, or of local memory */
    unsigned memory;     /* an index */
    uint32_t sampler;    /* CLK_ bits */
    size_t displacement; /* of a pointer into shared memory */
};

enum trial_number { TRIAL_UNSIGNED, TRIAL_SIGNED, TRIAL_FLOATING };

/* Numbers in a memory after the launch. Any NaN matches any NaN. */
struct trial_check {
    const char *label;
    unsigned memory;
    size_t offset;
    enum trial_number number;
    unsigned size;        /* of one number, in bytes */
    unsigned shift, bits; /* for a bit field; otherwise 0 */
    /* Either `count` numbers equal these, or one number lies in one of the ranges. */
    const void *expected;
    size_t count;
    struct value_range ranges[MAX_ALLOWED_RANGES];
    unsigned range_count;
};

struct trial {
    enum trial_language language;
    const struct trial_unit *units;
    size_t unit_count;
    bool linked; /* the units are compiled apart and linked, as two or more must be */
    const char *link_options, *kernel;
    unsigned dimensions;
    size_t global_offset[3], global_size[3], local_size[3]; /* a local size of 0 leaves it to the driver */
    const struct trial_memory *memories;
    size_t memory_count;
    const struct trial_argument *arguments;
    size_t argument_count;
    const struct trial_check *checks;
    size_t check_count;
};

/* Which driver a report is about. */
struct driver_identity {
    char device[128], vendor[128], platform[128], version[256], driver_version[128];
};
