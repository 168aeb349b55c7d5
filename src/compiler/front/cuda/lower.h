/* From clang's CUDA device code to what the back end takes: no NVIDIA intrinsics, no mutable variables, and
 * only direct calls that never recurse. They are listed in the order
 * in which they run. */
#pragma once
#include "compiler/ir/build.h"

/* ---- On each source file ---- */

/* Our headers annotate declarations with these. They become the names of sections. */
#define ANNOTATION_CONSTANT "assay.constant" /* a variable is declared __constant__ */
#define ANNOTATION_MANAGED "assay.managed"   /* or __managed__ */
#define ANNOTATION_GRADUAL "assay.gradual"   /* a function keeps subnormals, whatever -ftz says */
#define ANNOTATION_CLUSTER "assay.cluster"   /* but this one gives the size of a kernel's clusters */

void answer_name_queries(struct unit *unit); /* see abi/cuda_module.h */
void lower_annotations(struct unit *unit);
bool has_annotation(ir_value global, const char *annotation);
void lower_coordinates(struct unit *unit);
void require_cluster(struct unit *unit, ir_value kernel, const uint64_t size[3]);
uint64_t required_cluster(ir_value kernel, unsigned axis); /* 0 if it has none */
void lower_references(struct unit *unit);
void lower_shifts(struct unit *unit);
void lower_alignments(struct unit *unit);
void lower_atomics(struct unit *unit);
void lower_flushing(struct unit *unit); /* for -ftz=true */
void number_functions(struct unit *unit);

/* Leaves only declarations, and appends the variables as abi/cuda_module.h lays them out. */
void extract_variables(struct unit *unit, bool relocatable, struct text *out);

/* ---- On a whole program ---- */

void match_calls(struct unit *unit);
void lower_indirect_calls(struct unit *unit);
bool function_recurses(ir_value function);
void lower_recursion(struct unit *unit, uint32_t deepest); /* after finish_program */

/* ---- On host code ---- */

void mend_host_unions(struct unit *unit);

/* ---- What they share ---- */

/* A number for a symbol that is the same in every module that can name it, and differs between the rest. */
uint64_t symbol_hash(struct unit *unit, ir_value global);

/* The name as C++ spells it. It lives until the process ends. */
const char *demangled_name(ir_value global);

/* Null if the parameter has no such attribute, or is no aggregate that is passed by value. */
LLVMAttributeRef parameter_attribute(ir_value function, unsigned index, const char *name);
ir_type by_value_type(ir_value function, unsigned index);

/* Prints an error at an instruction or a function, which may be null, and fails the unit. */
void refuse(struct unit *unit, ir_value place, const char *format, ...) PRINTF_LIKE(3);

/* Leaves a mark at the builder's position, at which finish_program() refuses the program. */
void refuse_if_reached(struct unit *unit, const char *reason);

/* Lowers indirect calls, drops what no kernel reaches, and refuses what cannot run. */
void finish_program(struct unit *unit);
