/* __device__, __constant__ and __managed__ variables outlive a launch, so the runtime owns their memory. */
#include "abi/addresses.h"
#include "abi/cuda_module.h"
#include "base/wire.h"
#include "compiler/front/cuda/lower.h"
#include "compiler/front/initialiser.h"

#include <inttypes.h>
#include <string.h>

enum { CONSTANT_BYTES = 64 * 1024 };

struct extraction {
    struct unit *unit;
    ir_values variables; /* those that the runtime owns, then the constants that they point to */
};

static unsigned space_of(ir_value global) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(global));
}

/* An object keeps the address of its table of virtual functions, so those must stay in place too. */
static bool is_owned_by_runtime(ir_value global) {
    if (space_of(global) == LOCAL_ADDRESS_SPACE || space_of(global) == THREAD_ADDRESS_SPACE ||
        LLVMGetLinkage(global) == LLVMAppendingLinkage)
        return false;
    return LLVMIsDeclaration(global) || LLVMIsExternallyInitialized(global) ||
           !LLVMIsGlobalConstant(global) || string_starts_with(ir_name(global), "_ZT");
}

static void list_variable(struct extraction *extraction, ir_value global) {
    for (size_t i = 0; i < extraction->variables.count; i++)
        if (extraction->variables.items[i] == global) return;
    if (!LLVMIsDeclaration(global)) PUSH(extraction->variables, global);
}

static bool is_external(ir_value global) {
    return LLVMGetLinkage(global) != LLVMInternalLinkage && LLVMGetLinkage(global) != LLVMPrivateLinkage;
}

/* Modules that will be linked need different names for their static variables. */
static const char *declared_name(struct unit *unit, ir_value global, bool relocatable) {
    if (!relocatable || is_external(global)) return demangled_name(global);
    char *name = string_printf("%s.%" PRIu32, demangled_name(global), (uint32_t)symbol_hash(unit, global));
    if (!name) out_of_memory();
    return name;
}

static void write_variable(struct extraction *extraction, ir_value global, const char *name,
                           struct text *out) {
    bool is_constant = space_of(global) == CONSTANT_ADDRESS_SPACE || LLVMIsGlobalConstant(global);
    wire_put_string(out, ir_name(global));
    wire_put_string(out, name);
    wire_put_number(out, ir_size(extraction->unit, LLVMGlobalGetValueType(global)));
    wire_put_number(out, (is_constant ? VARIABLE_CONSTANT : 0) |
                             (is_external(global) ? VARIABLE_EXTERNAL : 0) |
                             (has_annotation(global, ANNOTATION_CONSTANT) ? VARIABLE_CONSTANT_BANK : 0) |
                             (has_annotation(global, ANNOTATION_MANAGED) ? VARIABLE_MANAGED : 0));
    ir_values named = {0};
    if (!initialiser_write(extraction->unit, global, out, &named))
        refuse(extraction->unit, NULL,
               "assay does not support an address such as the one that initialises `%s`",
               demangled_name(global));
    for (size_t i = 0; i < named.count; i++) list_variable(extraction, named.items[i]);
    ARRAY_FREE(named);
}

static void declare(struct unit *unit, ir_value global, const char *name) {
    initialiser_remove(global);
    LLVMSetValueName2(global, name, strlen(name));
    if (strcmp(ir_name(global), name) != 0)
        refuse(unit, NULL, "assay cannot tell the variable `%s` from another of that name", name);
}

void extract_variables(struct unit *unit, bool relocatable, struct text *out) {
    struct extraction extraction = {.unit = unit};
    struct map names = {0};
    uint64_t constant_bytes = 0;
    for (ir_value global = LLVMGetFirstGlobal(unit->module); global; global = LLVMGetNextGlobal(global)) {
        if (!is_owned_by_runtime(global)) continue;
        map_put(&names, global, (void *)declared_name(unit, global, relocatable));
        list_variable(&extraction, global);
        if (LLVMIsDeclaration(global) && !relocatable)
            refuse(unit, NULL,
                   "undefined device variable `%s`; one from another file needs -rdc=true or -dc for both",
                   demangled_name(global));
        /* Clang also puts const variables of the host's and the device's in that address space. */
        if (!LLVMIsDeclaration(global) && has_annotation(global, ANNOTATION_CONSTANT))
            constant_bytes += ir_size(unit, LLVMGlobalGetValueType(global));
    }
    if (constant_bytes > CONSTANT_BYTES)
        refuse(unit, NULL, "__constant__ variables take %" PRIu64 " bytes, and the device has %d",
               constant_bytes, CONSTANT_BYTES);

    struct text records = {0};
    for (size_t i = 0; i < extraction.variables.count; i++) {
        const char *name = map_get(&names, extraction.variables.items[i]);
        write_variable(&extraction, extraction.variables.items[i], name ? name : "a constant", &records);
    }
    wire_put_number(out, extraction.variables.count);
    text_append(out, records.data, records.length);
    if (records.failed) out_of_memory();
    for (ir_value global = LLVMGetFirstGlobal(unit->module); global; global = LLVMGetNextGlobal(global))
        if (map_get(&names, global)) declare(unit, global, map_get(&names, global));
    text_free(&records);
    map_free(&names);
    ARRAY_FREE(extraction.variables);
}
