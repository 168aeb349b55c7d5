/* One kernel launch with all that is needed to run it again, and what it gave. Formats, flags and image types
 * keep OpenCL's own codes. A record owns what it points to. */
#pragma once
#include "base/text.h"
#include "capture/digest.h"
#include "capture/extent.h"

struct owned_bytes {
    unsigned char *data;
    uint64_t size;
};

struct recorded_device {
    char *platform, *name, *vendor, *version, *driver;
    char *layers; /* other OpenCL layers between the program and the driver */
    uint64_t half_config, float_config, double_config;
    bool embedded; /* its profile */
};

struct recorded_header {
    char *name; /* as #include spells it */
    struct owned_bytes text;
};

struct recorded_constant {
    uint64_t id, bits, size;
};

struct recorded_unit {
    char *name; /* of the file that held the text; empty when none was found */
    struct owned_bytes text;
    char *options;
    ARRAY(struct recorded_header) headers;
    uint64_t is_spirv; /* its text is a module, with these specialisation constants */
    ARRAY(struct recorded_constant) constants;
};

struct recorded_program {
    ARRAY(struct recorded_unit) units; /* none when the program came from a binary */
    uint64_t linked;                   /* whether the units were compiled apart */
    char *link_options;
};

struct recorded_image {
    uint64_t type; /* 0 for a buffer */
    uint64_t order, channel_type, texel_size;
    uint64_t size[3]; /* an array's layers are the axis after its last; unused axes hold 1 */
};

/* An image's packed texels, or the part of one buffer that the arguments cover. */
struct recorded_memory {
    uint64_t identity, base; /* which object it was, and where in that object it starts */
    uint64_t
        address; /* of shared virtual memory, which is recorded whole and may be no argument; otherwise 0 */
    struct recorded_image image;
    struct extents unwritten; /* bytes that the host never wrote, and no launch was seen to change */
    uint64_t used_before;     /* whether an earlier recorded launch may have written some of those */
    struct owned_bytes before;
    struct owned_bytes after; /* empty when kernels may not write it */
};

enum recorded_kind {
    RECORDED_OPAQUE, /* never set, or something that cannot be recorded, such as a pipe */
    RECORDED_VALUE,
    RECORDED_NOTHING, /* only a size was given: local memory, or a null buffer */
    RECORDED_MEMORY,
    RECORDED_SAMPLER,
    RECORDED_KIND_COUNT
};

struct recorded_argument {
    uint64_t kind;
    struct owned_bytes value;
    uint64_t memory, flags;
    struct extent extent; /* within the memory; for RECORDED_NOTHING, just the size */
    uint64_t normalised, addressing, filter;
    uint64_t displacement; /* of a pointer into shared virtual memory, from its start */
};

struct recorded_geometry {
    uint64_t dimensions;
    uint64_t offset[3], global[3];
    uint64_t local[3]; /* zeros when the driver chose */
};

enum recorded_outcome {
    OUTCOME_DIED, /* the process ended first */
    OUTCOME_DONE,
    OUTCOME_REFUSED, /* the launch never started */
    OUTCOME_FAILED,  /* the driver gave an error while it ran */
    OUTCOME_HUNG,
    OUTCOME_COUNT
};

struct record {
    uint64_t number; /* from 1, counting the launches that filters left out */
    char *kernel;
    /* A filter left it out. It is here only to tell which bytes had a value in later launches. */
    bool is_background;
    struct recorded_device device;
    struct recorded_program program;
    struct recorded_geometry geometry;
    uint64_t sub_group_size; /* the driver's for this launch; 0 if it does not say */
    ARRAY(struct recorded_argument) arguments;
    ARRAY(struct recorded_memory) memories;

    uint64_t outcome;
    char *complaint; /* why it was refused or failed; may be null */
};

/* Both leave a NUL after the bytes, so that text can be used as a string. False without memory. */
bool bytes_allocate(struct owned_bytes *bytes, uint64_t size); /* zeroed */
bool bytes_copy(struct owned_bytes *bytes, const void *data, uint64_t size);
void bytes_free(struct owned_bytes *bytes);

/* A memory's bytes after the launch. */
static inline const unsigned char *memory_output(const struct recorded_memory *memory) {
    return memory->after.size ? memory->after.data : memory->before.data;
}

uint64_t geometry_items(const struct recorded_geometry *geometry);
bool geometry_is_consistent(const struct recorded_geometry *geometry);

bool recorded_device_equal(const struct recorded_device *a, const struct recorded_device *b);
bool recorded_device_copy(struct recorded_device *to, const struct recorded_device *from);
void recorded_device_free(struct recorded_device *device);

bool recorded_program_append(struct recorded_program *to,
                             const struct recorded_program *from); /* its units */
bool recorded_program_copy(struct recorded_program *to, const struct recorded_program *from);
bool recorded_program_add_options(struct recorded_program *program, const char *options); /* to each unit */
struct digest recorded_program_digest(const struct recorded_program *program);
void recorded_unit_free_headers(struct recorded_unit *unit);
void recorded_program_free(struct recorded_program *program);

bool recorded_program_has_spirv(const struct recorded_program *program);

/* Whether it has shared virtual memory that is more than a buffer: not an argument, or not given by its
 * start. */
bool record_needs_addresses(const struct record *record);

/* From the first address of its shared memory to the last. Empty if it has none. */
struct extent record_addresses(const struct record *record);
/* The shared memory that an address leads into, or else to the end of; otherwise SIZE_MAX. */
size_t record_memory_at(const struct record *record, uint64_t address);

/* Of everything that decides the outputs. */
struct digest record_input_digest(const struct record *record);

/* Whether every index, range and size in a record from a file can be trusted. */
bool record_is_consistent(const struct record *record);

/* The access flags of the arguments that view a memory, or 0 where they disagree. */
uint64_t record_memory_flags(const struct record *record, size_t memory);

void record_drop_outputs(struct record *record);

/* The inputs alone. On failure `to` must still be freed. */
bool record_copy_inputs(struct record *to, const struct record *from);
void record_free(struct record *record);
