/* One call that a kernel made, and what the specification says of its kind. */
#pragma once
#include "capture/record.h"
#include "compare/scalar.h"
#include "numerics/judge.h"
#include "sampler/sampler.h"

struct kernel_call {
    const struct call_signature *signature;
    const uint64_t *arguments;
    const struct image *image; /* for a read or a write */
};

enum call_class {
    CLASS_EXACT,   /* one right answer, at least where it is defined */
    CLASS_INEXACT, /* an error is allowed */
    CLASS_FUSABLE,
    CLASS_PRODUCT,
    CLASS_SUM,
    CLASS_READ,
    CLASS_WRITE,
    CLASS_STORE,
    CLASS_ATOMIC,
    CLASS_USE,
    CLASS_CONTEXT
};

/* What a call does with floating arguments, if limits.h does not list it. */
enum float_use { USE_OF_BITS, USE_MOVE, USE_COMPARISON, USE_CONVERSION };

/* Those of one kind commute with each other, up to ATOMIC_EXCHANGE. */
enum atomic_kind {
    ATOMIC_SUM,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_EXCHANGE,
    ATOMIC_OTHER
};

/* What decides the outcome of a CALL_CONTEXT. */
enum context_kind {
    CONTEXT_DRIVER, /* as for an address, or which work-items of a sub-group are active */
    CONTEXT_FIXED,  /* the launch's arguments */
    CONTEXT_GROUP,  /* those and the size of work-groups */
    CONTEXT_BARRIER,
    CONTEXT_EXCHANGE, /* those, and the values of other work-items, which all make the call */
    CONTEXT_SUM,      /* the same, but floating values are added in any order */
    CONTEXT_EXTREME,  /* or their minimum or maximum is found */
    CONTEXT_RESULT,   /* of one of those two */
    CONTEXT_COPY,     /* to local memory */
    CONTEXT_ORDER     /* of work-items */
};

struct call_rules {
    enum call_class class;
    const struct builtin *builtin; /* null for what limits.h does not list, such as integer functions */
    enum math_type type;           /* MATH_NONE when no floating type is involved */
    struct standard standard;      /* its mode is set whenever `type` is */
    bool is_demoted;               /* a double, on a device that has none */
    enum float_use use;
    enum rounding rounding; /* of a conversion to an integer */
    enum atomic_kind atomic;
    enum context_kind context;
    bool is_of_sub_group, is_collective; /* the second: work-items may learn each other's values by it */
};

struct call_rules call_rules_for(const struct call_signature *signature, const struct record *record);
struct math_mode record_math_mode(const struct record *record, enum math_type type);
/* The options of a program that bear on arithmetic, with a space after each. */
void record_math_options(const struct record *record, struct text *out);

/* The type of one of a call's results, which are counted across the returned and the stored value. */
enum scalar result_scalar(const struct call_signature *signature, unsigned result);

/* A vector call of a listed builtin is a scalar call for each lane, unless it is geometric. */
unsigned call_part_count(const struct kernel_call *call, const struct call_rules *rules);
struct builtin_call call_part(const struct kernel_call *call, const struct call_rules *rules, unsigned part);
unsigned call_part_result(const struct kernel_call *call, unsigned part, unsigned result_of_part,
                          const struct call_rules *rules);

/* Whether the specification leaves one lane of an unlisted builtin open, as for a conversion out of range. */
bool call_lane_is_open(const struct kernel_call *call, const struct call_rules *rules, unsigned lane);

struct sampler read_sampler(const struct kernel_call *read);
bool read_has_sampler(const struct call_signature *signature);
/* `nudge` moves floating coordinates by that share of their magnitude. The sample is fetched and blended. */
void read_trace(const struct kernel_call *read, const struct filter_model *model, float nudge,
                struct sample *sample);

/* "tgamma(-38.0011)" */
void call_print(const struct kernel_call *call, struct text *out);
