/* One kernel on its way from bitcode to native code. */
#pragma once
#include "abi/context.h"
#include "abi/properties.h"
#include "base/text.h"
#include "compiler/ir/memory.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

typedef LLVMValueRef ir_value;
typedef LLVMTypeRef ir_type;
typedef LLVMBasicBlockRef ir_block;
typedef ARRAY(ir_value) ir_values;

struct options {
    const char *kernel; /* its symbol */
    enum tier tier;
    unsigned properties; /* each `enum program_property` that the program has */
    bool unchecked;      /* fast code keeps only the checks that protect the host */
    bool rows;           /* the lanes of fast code differ only in their first local id */
    bool full;           /* every lane of fast code is a work-item */
    bool counting;       /* fast code counts arithmetic faults, and does not give up on them */
    bool flushing;       /* subnormals are flushed, which the host's math must not heed */
    bool carrying;       /* fast code has SITE_CARRIED accesses */
    bool reads;          /* fast code keeps cells also for memory that it only reads */
    bool debug;          /* exact code is for a debugger */
    bool huge;           /* an object may have 4 GiB or more */
    bool nan;            /* follow NaNs and infinities to memory */
    bool observe, fuse;
};

struct unit {
    struct options options;
    LLVMContextRef llvm;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine;
    LLVMTargetDataRef layout;
    ir_type void_type, i1, i8, i16, i32, i64, pointer;
    ir_value entry;
    ir_values restricted;         /* the restrict parameters of functions other than the kernel */
    LLVMMetadataRef kernel_scope; /* null unless the code is for a debugger */
    LLVMModuleRef whole_program;  /* then: a copy from before the other kernels were dropped */

    struct native_header header;
    ARRAY(struct place) places;
    ARRAY(struct site) sites;
    ARRAY(struct object_info) objects;
    struct text strings;
    struct map place_numbers, string_numbers;

    bool failed;
};

static inline bool unit_has(const struct unit *unit, enum program_property property) {
    return unit->options.properties & property;
}

/* Makes the rest of a unit that has its options, its context and its module. */
void unit_open(struct unit *unit);

/* Says why the kernel cannot be compiled. Passes go on safely, and the pipeline stops after the pass. */
void unit_fail(struct unit *unit, const char *format, ...) PRINTF_LIKE(2);

/* Notes something that fast code cannot do. For the fast tier that is a failure. */
void unit_needs_exact(struct unit *unit, const char *reason);

/* Runs LLVM's own passes, named as for `opt -passes`. */
void unit_run(struct unit *unit, const char *passes);

uint32_t unit_string(struct unit *unit, const char *string, size_t length);

/* Adds a site at the source location of `instruction`, which may be null. */
uint32_t unit_site(struct unit *unit, ir_value instruction, struct site site);

/* A site for a variable, under the name that its author gave it. */
uint32_t unit_variable_site(struct unit *unit, ir_value variable, ir_value declaration);
uint32_t unit_source_name(struct unit *unit, ir_value variable);

/* Appends the header and the tables, as native.h lays them out. */
void unit_write_tables(struct unit *unit, struct text *out);
