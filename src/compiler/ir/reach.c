#include "compiler/ir/reach.h"

#include "base/text.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { SUBPROGRAM_NAME_OPERAND = 2 };

LLVMValueRef metadata_operand(LLVMValueRef node, unsigned index) {
    unsigned count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    return index < count ? LLVMGetOperand(node, index) : NULL;
}

const char *metadata_string(LLVMValueRef node, unsigned index, unsigned *length) {
    LLVMValueRef operand = metadata_operand(node, index);
    const char *string = operand ? LLVMGetMDString(operand, length) : NULL;
    if (!string) *length = 0;
    return string ? string : "";
}

LLVMValueRef nvvm_annotation(LLVMValueRef global, const char *name) {
    LLVMModuleRef module = LLVMGetGlobalParent(global);
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "nvvm.annotations");
    LLVMValueRef *nodes = (LLVMValueRef *)calloc(count + 1, sizeof(LLVMValueRef));
    if (!nodes) return NULL;
    LLVMGetNamedMetadataOperands(module, "nvvm.annotations", nodes);
    LLVMValueRef found = NULL;
    for (unsigned i = 0; i < count && !found; i++) {
        if (metadata_operand(nodes[i], 0) != global) continue;
        unsigned length = 0;
        const char *key = metadata_string(nodes[i], 1, &length);
        if (length == strlen(name) && memcmp(key, name, length) == 0) found = nodes[i];
    }
    free((void *)nodes);
    return found;
}

bool function_is_kernel(LLVMValueRef function) {
    if (LLVMIsDeclaration(function)) return false;
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv || nvvm_annotation(function, "kernel");
}

/* SYCL names a kernel as C++ would the name of its type. The demangler refuses the longest. */
static char *sycl_kernel_name(LLVMValueRef function) {
    enum { SHOWN_BYTES = 60 };
    size_t length = 0;
    const char *symbol = LLVMGetValueName2(function, &length);
    if (!string_starts_with(symbol, "_ZTS")) return NULL;
    char *name = __cxa_demangle(symbol + strlen("_ZTS"), NULL, NULL, NULL);
    return name || length <= SHOWN_BYTES ? name : string_printf("%.*s...", SHOWN_BYTES, symbol);
}

char *function_source_name(LLVMValueRef function) {
    char *type = sycl_kernel_name(function);
    if (type) return type;
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    if (subprogram) {
        LLVMValueRef node = LLVMMetadataAsValue(LLVMGetTypeContext(LLVMTypeOf(function)), subprogram);
        unsigned length = 0;
        const char *name = metadata_string(node, SUBPROGRAM_NAME_OPERAND, &length);
        if (length) return strndup(name, length);
    }
    size_t length = 0;
    const char *symbol = LLVMGetValueName2(function, &length);
    if (strncmp(symbol, "_Z", 2) != 0) return strdup(symbol);
    char *name = NULL;
    length = strtoul(symbol + 2, &name, 10);
    return length ? strndup(name, length) : strdup(symbol);
}

static void add_global(struct reach *reach, LLVMValueRef global) {
    for (size_t i = 0; i < reach->globals.count; i++)
        if (reach->globals.items[i] == global) return;
    if (!ARRAY_PUSH(reach->globals, global)) reach->failed = true;
}

static void add_named_by(struct reach *reach, LLVMValueRef user) {
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, (unsigned)i);
        if (!operand || !LLVMIsAConstant(operand)) continue;
        if (LLVMIsAGlobalValue(operand))
            add_global(reach, operand);
        else
            add_named_by(reach, operand);
    }
}

struct reach reach_from(LLVMValueRef root) {
    struct reach reach = {0};
    add_global(&reach, root);
    for (size_t i = 0; i < reach.globals.count; i++) {
        LLVMValueRef global = reach.globals.items[i];
        if (!LLVMIsAFunction(global)) {
            add_named_by(&reach, global);
            continue;
        }
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(global); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
                add_named_by(&reach, at);
    }
    return reach;
}
