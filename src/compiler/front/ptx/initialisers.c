/* The first values of global and constant variables. */
#include "compiler/front/cuda/lower.h"
#include "compiler/front/ptx/translator.h"

#include <string.h>

/* Runs of bytes, with an address between each two. */
ir_type ptx_type_with_addresses(struct translator *t, const struct ptx_variable *variable) {
    size_t count = variable->relocations.count;
    ir_type *members = ALLOCATE(ir_type, 2 * count + 1);
    for (size_t i = 0, start = 0; i <= count; i++) {
        uint64_t end = i < count ? variable->relocations.items[i].offset : variable->size;
        members[2 * i] = LLVMArrayType2(t->unit->i8, end - start);
        if (i < count) members[2 * i + 1] = t->unit->pointer;
        start = end + sizeof(uint64_t);
    }
    return LLVMStructTypeInContext(t->unit->llvm, members, (unsigned)(2 * count + 1), true);
}

static ir_value bytes_at(struct translator *t, const struct ptx_variable *variable, uint64_t start,
                         uint64_t size) {
    char *bytes = allocate(size);
    if (start < variable->initial_size)
        memcpy(bytes, variable->initial + start,
               variable->initial_size - start < size ? variable->initial_size - start : size);
    return LLVMConstStringInContext2(t->unit->llvm, bytes, size, true);
}

static ir_value address_for(struct translator *t, const struct ptx_variable *variable,
                            struct ptx_relocation relocation) {
    struct unit *unit = t->unit;
    const struct symbol *target = map_get(&t->symbols, relocation.name);
    if (!target || !LLVMIsAGlobalValue(target->value)) {
        refuse(unit, NULL, "the PTX variable `%s` holds the address of `%s`, which is not declared",
               variable->name, relocation.name);
        return LLVMConstNull(unit->pointer);
    }
    return LLVMConstGEP2(unit->i8, LLVMConstPointerCast(target->value, unit->pointer),
                         VALUES(ir_i64(unit, relocation.addend)));
}

static ir_value value_of(struct translator *t, const struct ptx_variable *variable, ir_type type) {
    if (!variable->initial_size) return LLVMConstNull(type);
    if (!ir_is_aggregate(type)) {
        uint64_t words[2] = {0};
        memcpy(words, variable->initial, variable->initial_size);
        return LLVMConstIntOfArbitraryPrecision(type, COUNT_OF(words), words);
    }
    if (!variable->relocations.count) return bytes_at(t, variable, 0, variable->size);
    unsigned count = ir_member_count(type);
    ir_value *members = ALLOCATE(ir_value, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = i % 2 ? address_for(t, variable, variable->relocations.items[i / 2])
                           : bytes_at(t, variable, ir_member_offset(t->unit, type, i),
                                      ir_member_count(ir_member_type(type, i)));
    return LLVMConstStructInContext(t->unit->llvm, members, count, true);
}

void ptx_initialise(struct translator *t, const struct symbol *variable) {
    const struct ptx_variable *declaration = variable->declaration;
    if (declaration->is_external) return;
    LLVMSetInitializer(variable->value, value_of(t, declaration, LLVMGlobalGetValueType(variable->value)));
    if (declaration->space == PTX_CONSTANT) LLVMSetSection(variable->value, ANNOTATION_CONSTANT);
    if (declaration->is_managed) LLVMSetSection(variable->value, ANNOTATION_MANAGED);
}
