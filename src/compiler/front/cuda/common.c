#include "compiler/front/cuda/lower.h"
#include "compiler/ir/reach.h"
#include "compiler/passes/link_builtins.h"

#include <inttypes.h>
#include <llvm-c/Comdat.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

uint64_t symbol_hash(struct unit *unit, ir_value global) {
    LLVMLinkage linkage = LLVMGetLinkage(global);
    size_t length = 0;
    const char *source = LLVMGetSourceFileName(unit->module, &length);
    bool is_local = linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
    return XXH3_64bits_withSeed(ir_name(global), strlen(ir_name(global)),
                                is_local ? XXH3_64bits(source, length) : 0);
}

const char *demangled_name(ir_value global) {
    const char *symbol = ir_name(global);
    char *demangled = string_starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    size_t size = strlen(demangled ? demangled : symbol) + 1;
    char *name = memcpy(allocate(size), demangled ? demangled : symbol, size);
    free(demangled);
    return name;
}

LLVMAttributeRef parameter_attribute(ir_value function, unsigned index, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, index + 1,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

ir_type by_value_type(ir_value function, unsigned index) {
    LLVMAttributeRef attribute = parameter_attribute(function, index, "byval");
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

void require_cluster(struct unit *unit, ir_value kernel, const uint64_t size[3]) {
    char words[64];
    int length = snprintf(words, sizeof words, "%" PRIu64 " %" PRIu64 " %" PRIu64, size[0], size[1], size[2]);
    LLVMAddAttributeAtIndex(kernel, LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(unit->llvm, ANNOTATION_CLUSTER,
                                                      strlen(ANNOTATION_CLUSTER), words, (unsigned)length));
}

uint64_t required_cluster(ir_value kernel, unsigned axis) {
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(
        kernel, LLVMAttributeFunctionIndex, ANNOTATION_CLUSTER, strlen(ANNOTATION_CLUSTER));
    unsigned length = 0;
    char *words = attribute ? (char *)LLVMGetStringAttributeValue(attribute, &length) : "";
    while (axis--) strtoull(words, &words, 10);
    return strtoull(words, NULL, 10);
}

/* An annotation's arguments are the members of a struct, which its entry names last. */
static void annotate_cluster(struct unit *unit, ir_value entry) {
    ir_value arguments =
        LLVMIsAGlobalVariable(ir_pointer_root(LLVMGetOperand(entry, ir_operand_count(entry) - 1)));
    if (!arguments) return;
    uint64_t size[3] = {1, 1, 1};
    for (unsigned axis = 0; axis < 3 && axis < ir_member_count(LLVMGlobalGetValueType(arguments)); axis++)
        size[axis] = LLVMConstIntGetZExtValue(LLVMGetAggregateElement(LLVMGetInitializer(arguments), axis));
    require_cluster(unit, ir_pointer_root(LLVMGetOperand(entry, 0)), size);
}

void lower_annotations(struct unit *unit) {
    ir_value global = LLVMGetNamedGlobal(unit->module, "llvm.global.annotations");
    if (!global) return;
    ir_value list = LLVMGetInitializer(global);
    for (unsigned i = 0; i < ir_operand_count(list); i++) {
        ir_value entry = LLVMGetOperand(list, i),
                 words = LLVMGetInitializer(ir_pointer_root(LLVMGetOperand(entry, 1)));
        size_t length = 0;
        const char *text = LLVMIsAConstantDataArray(words) ? LLVMGetAsString(words, &length) : "";
        if (!strcmp(text, ANNOTATION_CLUSTER))
            annotate_cluster(unit, entry);
        else if (string_starts_with(text, "assay."))
            LLVMSetSection(ir_pointer_root(LLVMGetOperand(entry, 0)), text);
    }
    LLVMDeleteGlobal(global);
}

bool has_annotation(ir_value global, const char *annotation) {
    const char *section = LLVMGetSection(global);
    return section && strcmp(section, annotation) == 0;
}

void refuse(struct unit *unit, ir_value place, const char *format, ...) {
    unsigned length = 0;
    const char *file = place ? LLVMGetDebugLocFilename(place, &length) : NULL;
    if (length)
        fprintf(stderr, "%.*s:%u:%u: ", (int)length, file, LLVMGetDebugLocLine(place),
                LLVMIsAInstruction(place) ? LLVMGetDebugLocColumn(place) : 1);
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    unit->failed = true;
}

#define REFUSAL "assay.refused: "

void refuse_if_reached(struct unit *unit, const char *reason) {
    char *name = string_printf(REFUSAL "%s", reason);
    if (!name) out_of_memory();
    ir_call(unit, name, EFFECTS_ANY, unit->void_type, NULL, 0);
    free(name);
}

static void refuse_once(struct unit *unit, ir_value call, ir_value mark) {
    refuse(unit, call, "%s", ir_name(mark) + strlen(REFUSAL));
    LLVMSetValueName2(mark, "__assay_refused", strlen("__assay_refused"));
}

static bool is_provided(const char *symbol) {
    return string_starts_with(symbol, "llvm.") || string_starts_with(symbol, "__assay_") ||
           strcmp(symbol, "vprintf") == 0 || builtins_define(symbol);
}

static void check_instruction(struct unit *unit, ir_value instruction) {
    ir_value callee = ir_callee(instruction);
    if (ir_calls(instruction, REFUSAL)) /* once for each reason, which a module may give thousands of times */
        refuse_once(unit, instruction, callee);
    else if (ir_calls(instruction, "llvm.nvvm."))
        refuse(unit, instruction, "assay does not support the NVVM intrinsic `%s`", ir_name(callee));
    else if (LLVMIsAAllocaInst(instruction) && !LLVMIsAConstant(LLVMGetOperand(instruction, 0)))
        refuse(unit, instruction, "assay does not support alloca in device code");
    else if (callee && LLVMIsDeclaration(callee) && !is_provided(ir_name(callee)))
        refuse(unit, instruction,
               "undefined device function `%s`; one from another file needs -rdc=true or -dc for both",
               demangled_name(callee));
}

/* Programs declare this one themselves, each with its own types. */
static void serve_assertion(struct unit *unit, ir_value call) {
    ir_value callee = ir_callee(call);
    if (!callee || !LLVMIsDeclaration(callee) || strcmp(ir_name(callee), "__assertfail") != 0 ||
        !ir_operand_count(call) || LLVMTypeOf(LLVMGetOperand(call, 0)) != unit->pointer ||
        LLVMGetFirstUse(call))
        return;
    ir_before(unit, call);
    ir_call(unit, "__assay_item_assertion_failed", EFFECTS_ANY, unit->void_type,
            VALUES(LLVMGetOperand(call, 0)));
    LLVMInstructionEraseFromParent(call);
}

void finish_program(struct unit *unit) {
    lower_indirect_calls(unit);
    EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function)) continue;
        LLVMSetComdat(function, NULL);
        LLVMSetLinkage(function, function_is_kernel(function) ? LLVMExternalLinkage : LLVMInternalLinkage);
    }
    unit_run(unit, "globaldce");
    match_calls(unit);
    EACH_FUNCTION (function, unit->module) ir_each(unit, function, serve_assertion);
    EACH_FUNCTION (function, unit->module) ir_each(unit, function, check_instruction);
}
