#include "compiler/front/cuda/module.h"

#include "abi/cuda_module.h"
#include "base/wire.h"
#include "compiler/front/cuda/lower.h"
#include "compiler/front/ptx/inline.h"
#include "compiler/ir/bitcode.h"
#include "compiler/ir/marker.h"
#include "compiler/ir/reach.h"

#include <inttypes.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

/* The headers keep their functions alive with this list, in case the code comes to need them. Without it,
 * variables that only the host uses would go too. */
static void drop_unused(struct unit *unit) {
    ir_value used = LLVMGetNamedGlobal(unit->module, "llvm.compiler.used");
    if (!used) return;
    ir_value list = LLVMGetInitializer(used);
    for (unsigned i = 0; i < ir_operand_count(list); i++) {
        ir_value root = ir_pointer_root(LLVMGetOperand(list, i));
        if (LLVMIsAGlobalVariable(root) && LLVMGetLinkage(root) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(root, LLVMWeakODRLinkage);
    }
    LLVMDeleteGlobal(used);
    unit_run(unit, "globaldce");
}

/* Zero if it has none. */
static uint64_t annotated_number(ir_value global, const char *name) {
    ir_value node = nvvm_annotation(global, name);
    return node ? LLVMConstIntGetZExtValue(metadata_operand(node, 2)) : 0;
}

static void mark_managed(struct unit *unit) {
    for (ir_value global = LLVMGetFirstGlobal(unit->module); global; global = LLVMGetNextGlobal(global))
        if (!LLVMIsGlobalConstant(global) && annotated_number(global, "managed"))
            LLVMSetSection(global, ANNOTATION_MANAGED);
}

static bool function_signals(ir_value function) {
    if (!strcmp(ir_name(function), "__assay_lanes_fence")) return true;
    EACH_BLOCK (block, function) {
        EACH_INSTRUCTION (instruction, block) {
            if ((LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
                LLVMGetVolatile(instruction))
                return true;
            /* A scope that is not a constant may be the system. */
            int64_t scope = ASSAY_SYSTEM_SCOPE;
            if (!ir_calls(instruction, NEXT_ATOMIC)) continue;
            ir_is_constant(LLVMGetOperand(instruction, 2), &scope);
            if (scope == ASSAY_SYSTEM_SCOPE) return true;
        }
    }
    return false;
}

static unsigned function_flags(ir_value function) {
    const char *name = ir_name(function);
    bool allocates = strcmp(name, "__assay_item_malloc") == 0 || strcmp(name, "__assay_item_free") == 0;
    return (function_signals(function) ? KERNEL_SIGNALS : 0) | (allocates ? KERNEL_ALLOCATES : 0) |
           (strcmp(name, "vprintf") == 0 ? KERNEL_PRINTS : 0) |
           (function_recurses(function) ? KERNEL_RECURSES : 0);
}

static unsigned kernel_flags(ir_value kernel, const struct map *flags_of) {
    struct reach reach = reach_from(kernel);
    if (reach.failed) out_of_memory();
    uintptr_t flags = 0;
    for (size_t i = 0; i < reach.globals.count; i++)
        flags |= (uintptr_t)map_get(flags_of, reach.globals.items[i]);
    ARRAY_FREE(reach.globals);
    return (unsigned)flags;
}

/* Appends what abi/cuda_module.h has between a module's bitcode and its variables. */
static void write_kernels(struct unit *unit, struct module_options options, struct text *out) {
    struct text kernels = {0};
    struct map flags_of = {0};
    uintptr_t all = 0;
    EACH_FUNCTION (function, unit->module) {
        uintptr_t flags = function_flags(function);
        map_put(&flags_of, function, (void *)flags);
        all |= flags;
    }
    EACH_FUNCTION (function, unit->module) {
        if (!function_is_kernel(function)) continue;
        wire_put_string(&kernels, ir_name(function));
        wire_put_number(&kernels, annotated_number(function, "maxntidx"));
        wire_put_number(&kernels,
                        kernel_flags(function, &flags_of) | (options.relocatable ? KERNEL_RECURSES : 0));
        for (unsigned axis = 0; axis < 3; axis++) wire_put_number(&kernels, required_cluster(function, axis));
    }
    if (kernels.failed) out_of_memory();
    wire_put_number(out, (all & KERNEL_ALLOCATES) != 0);
    wire_put_number(out, (all & KERNEL_RECURSES) != 0);
    wire_put_number(out, options.is_optimised);
    wire_put_bytes(out, kernels.data, kernels.length);
    map_free(&flags_of);
    text_free(&kernels);
}

/* Each parameter lies at the next multiple of its alignment. */
static void check_parameters(struct unit *unit, ir_value kernel) {
    uint64_t bytes = 0;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        ir_type type =
            by_value_type(kernel, i) ? by_value_type(kernel, i) : LLVMTypeOf(LLVMGetParam(kernel, i));
        LLVMAttributeRef stated = by_value_type(kernel, i) ? parameter_attribute(kernel, i, "align") : NULL;
        uint64_t alignment =
            stated ? LLVMGetEnumAttributeValue(stated) : LLVMABIAlignmentOfType(unit->layout, type);
        bytes = (bytes + alignment - 1) / alignment * alignment + ir_size(unit, type);
    }
    if (bytes > MOST_PARAMETER_BYTES)
        refuse(unit, kernel, "the parameters of `%s` take %" PRIu64 " bytes, and a kernel has room for %d",
               demangled_name(kernel), bytes, MOST_PARAMETER_BYTES);
}

static void write_files(struct unit *unit, struct text *out) {
    struct map seen = {0};
    EACH_FUNCTION (function, unit->module) {
        ir_values all = ir_instructions(function);
        for (size_t i = 0; i < all.count; i++) {
            unsigned length = 0;
            const char *name = LLVMGetDebugLocFilename(all.items[i], &length);
            if (!length || map_get(&seen, name)) continue;
            map_put(&seen, name, function);
            wire_put_bytes(out, name, length);
        }
        ARRAY_FREE(all);
    }
    map_free(&seen);
}

static bool prepare(struct unit *unit, struct module_options options, struct text *out) {
    struct text variables = {0}, bitcode = {0}, module = {0};
    lower_annotations(unit);
    mark_managed(unit);
    lower_coordinates(unit);
    lower_references(unit);
    if (!options.is_optimised) lower_shifts(unit);
    lower_alignments(unit);
    lower_atomics(unit);
    drop_unused(unit);
    if (options.flushing) lower_flushing(unit);
    lower_inline_ptx(unit);
    number_functions(unit);
    extract_variables(unit, options.relocatable, &variables);
    EACH_FUNCTION (function, unit->module)
        if (function_is_kernel(function)) check_parameters(unit, function);
    if (!options.relocatable) finish_program(unit);
    bool done = !unit->failed && bitcode_write(unit->module, &bitcode);
    wire_put_bytes(&module, bitcode.data, bitcode.length);
    write_kernels(unit, options, &module);
    text_append(&module, variables.data, variables.length);
    if (variables.failed || module.failed) out_of_memory();
    wire_put_bytes(out, module.data, module.length);
    write_files(unit, out);
    text_free(&variables);
    text_free(&bitcode);
    text_free(&module);
    return done;
}

enum step_status module_deliver(struct unit *unit, struct module_options options) {
    struct text output = {0};
    if (!prepare(unit, options, &output)) return STEP_REFUSED;
    return step_write_output(&output) ? STEP_DONE : STEP_BROKE;
}

struct module_options module_options_in(int count, char **arguments) {
    struct module_options options = {0};
    for (int i = 0; i < count; i++) {
        options.relocatable |= !strcmp(arguments[i], "relocatable");
        options.flushing |= !strcmp(arguments[i], "flushing");
    }
    return options;
}
