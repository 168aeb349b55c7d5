/* A module's kernels, and what each can reach. */
#pragma once
#include "base/array.h"

#include <llvm-c/Core.h>

bool function_is_kernel(LLVMValueRef function);

struct reach {
    ARRAY(LLVMValueRef) globals; /* functions and variables, each once; the root is first */
    bool failed;                 /* memory ran out */
};

/* Everything that `root` names, directly or through the functions and initialisers that it names. */
struct reach reach_from(LLVMValueRef root);

/* From the C++ runtime, which LLVM needs anyway. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* A function's name as its source spells it. The caller frees it. */
char *function_source_name(LLVMValueRef function);

/* The node that gives `global` this key, with its value as operand 2; null if there is none. */
LLVMValueRef nvvm_annotation(LLVMValueRef global, const char *name);

/* The operands of metadata nodes. Past the end, they give null or an empty string. */
LLVMValueRef metadata_operand(LLVMValueRef node, unsigned index);
const char *metadata_string(LLVMValueRef node, unsigned index, unsigned *length);
