/* Instrumentation: one walk over the kernel that gives each value its companions and each fault its check.
 *
 * A value that may be undefined has a shadow, with a set bit for each undefined one, and an origin, which is
 * 0 exactly when the shadow is. A pointer has an object and an offset, and accesses use only those. */
#pragma once
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"

/* Which objects a pointer may be derived from. */
struct target {
    bool known;
    bool several;       /* otherwise it is just `object` */
    uint32_t object;    /* with `several`, any member of their family */
    ir_value member;    /* a MARK_MEMBER that it may derive from */
    bool other_members; /* it may also derive from another, or from none */
};

struct facts {
    bool tainted;    /* it may be undefined */
    bool computed;   /* `origin` still lacks ORIGIN_SERIOUS */
    ir_value origin; /* null for 0 */
    ir_value shadow; /* null when it follows from the origin: all bits or none */
    struct target target;
    ir_value object, offset;
    ir_value member_start, member_size; /* of the member array that bounds it; a size of 0 is none */
    uint32_t demanded;                  /* of a vector: a bit for each element that may reach a result */
    ir_value deferred_result;           /* for a MARK_OPERATION whose fault waits for a use */
    ir_value carried;                   /* for a SITE_CARRIED load of fast code: its bytes and their shadow */
    ir_value maker;                     /* see non_finite.c */
    struct site *semantics;             /* of an atomic or volatile access: its flags, order and scope */
    bool settled; /* nothing that could race with it touches that local memory at the same time */
    uint64_t written_in_interval; /* for a barrier; see intervals.c */
};

enum { SPACES_PRIVATE = 1, SPACES_LOCAL = 2, SPACES_GLOBAL = 4, SPACES_UNKNOWN = 8 };

/* Objects that one pointer can stand for form a family, and are treated alike. */
struct family {
    uint32_t parent;
    unsigned spaces;
    struct usage usage;
    ir_value data, shadow; /* of its private variables, in fast code */
    ir_value shadow_end;   /* for one large variable: holds how much of its shadow has been made */
};

struct replacement {
    ir_value old, replacement;
};

/* From one address up to another, or the variables that hold the two. */
struct byte_run {
    ir_value start, end;
};

/* A MARK_PARAMETER that may break `restrict`. */
struct restricted {
    ir_value parameter;
    struct byte_run runs[2]; /* read, and written */
};

struct checker {
    struct unit *unit;
    bool fast;
    struct flow flow;
    ir_value current;       /* the instruction that checks are being put before */
    ir_values instructions; /* as they were at the start, each after its operands but for phis */
    struct map facts, iterations;
    struct family *families; /* one for each object */
    ARRAY(struct replacement) replacements;
    ARRAY(struct restricted) restricted; /* of the calls that the walk is in */
};

struct facts *facts_of(struct checker *checker, ir_value value);
/* Takes effect after the walk, which knows values by their old identity. `replacement` may be null. */
void replace_later(struct checker *checker, ir_value old, ir_value replacement);
/* Fast code leaves the operands out. */
void add_check(struct checker *checker, ir_value failed, uint32_t site, ir_value *operands, unsigned count);
void give_up_if(struct checker *checker, ir_value condition);

/* ---- shadow.c ---- */

bool mixes_elements(ir_value instruction);
void taint_analyse(struct checker *checker);
ir_value origin_of(struct checker *checker, ir_value value);
ir_value rough_origin_of(struct checker *checker, ir_value value); /* may lack ORIGIN_SERIOUS */
ir_value origin_of_either(struct checker *checker, ir_value a, ir_value b);
ir_value shadow_of(struct checker *checker, ir_value value);
ir_value undefined_elements(struct checker *checker, ir_value value);
void shadow_set(struct checker *checker, ir_value value, ir_value shadow,
                ir_value origin); /* origin may be stale */
void shadow_propagate(struct checker *checker, ir_value instruction);
void shadow_finish_phi(struct checker *checker, ir_value phi);
/* `use` is for the message, such as "the flags of a barrier"; null for a branch. */
void require_defined(struct checker *checker, ir_value instruction, ir_value value, const char *use);

/* ---- provenance.c ---- */

void targets_analyse(struct checker *checker);
struct family *family_of(struct checker *checker, ir_value pointer);
/* The description of the one object that a pointer can stand for, or null. */
const struct object_info *only_object(struct checker *checker, ir_value pointer);
ir_value object_of(struct checker *checker, ir_value pointer);
ir_value offset_of(struct checker *checker, ir_value pointer);
ir_value member_start_of(struct checker *checker, ir_value pointer);
ir_value member_size_of(struct checker *checker, ir_value pointer);
void provenance_inherit(struct checker *checker, ir_value pointer, ir_value from);
void provenance_set(struct checker *checker, ir_value pointer, ir_value object, ir_value address);
ir_value object_at_address(struct checker *checker, ir_value address);
void provenance_resolve(struct checker *checker, ir_value pointer, ir_value address);
void provenance_propagate(struct checker *checker, ir_value instruction);
void provenance_finish_phi(struct checker *checker, ir_value phi);

/* ---- usage.c ---- */

void usage_analyse(struct checker *checker);

unsigned copy_piece_bytes(ir_value call); /* the widest pieces that a copy or a fill can be made of */

/* ---- atomics.c ---- */

void atomics_analyse(struct checker *checker); /* before usage_analyse() */
void atomics_describe(struct checker *checker, ir_value access, struct site *site);

/* ---- demand.c ---- */

void demand_analyse(struct checker *checker);
uint32_t idle_elements(struct checker *checker, ir_value value); /* those not demanded; 0 for a scalar */

/* ---- operations.c ---- */

void deferred_results_find(struct checker *checker);

/* ---- non_finite.c ---- */

void non_finite_follow(struct checker *checker); /* before the walk */

/* ---- intervals.c ---- */

void intervals_analyse(struct checker *checker);

/* ---- The rest each instrument one kind of instruction, with the builder just before it ---- */

void check_operation(struct checker *checker, ir_value marker);
void check_index(struct checker *checker, ir_value marker);
void check_index_wrap(struct checker *checker, ir_value address); /* the builder is after it */
void check_vector_start(struct checker *checker, ir_value access);
void check_member(struct checker *checker, ir_value access, unsigned operand, ir_value size);
void restrict_enter(struct checker *checker, ir_value parameter);
void restrict_check(struct checker *checker, ir_value access);
void restrict_leave(struct checker *checker, ir_value token);
bool exchanges_origins(ir_value call); /* a service that takes and gives undefined values in fast code too */
void check_call(struct checker *checker, ir_value call);
void iterations_count(struct checker *checker);
ir_value iteration_at(struct checker *checker, ir_value instruction);

/* Memory, as each tier does it. */
struct memory_checks {
    void (*load)(struct checker *checker, ir_value load, uint32_t site);
    void (*store)(struct checker *checker, ir_value store, uint32_t site);
    void (*atomic)(struct checker *checker, ir_value atomic, uint32_t site);
    void (*span)(struct checker *checker, ir_value marker, uint32_t site);
    void (*copy)(struct checker *checker, ir_value call, uint32_t site); /* or fill */
    void (*scope)(struct checker *checker, uint32_t object, bool begins);
};
extern const struct memory_checks memory_exact, memory_fast;
