/* What the kernel may do to each object. The engine keeps no race cells for memory that is only read, and
 * makes the others as wide as the narrowest access. */
#include "abi/asynchronous.h"
#include "compiler/check/check.h"

#include <string.h>

static unsigned shift_dividing(uint64_t bytes) {
    return (unsigned)__builtin_ctzll(bytes | 1U << GRANULE_SHIFT_MAX);
}

unsigned copy_piece_bytes(ir_value call) {
    int64_t size = 1;
    if (!ir_is_constant(LLVMGetOperand(call, 2), &size)) return 1;
    uint64_t from = ir_is_copy(call) ? ir_argument_alignment(call, 1) : 0;
    return 1U << shift_dividing((uint64_t)size | ir_argument_alignment(call, 0) | from | sizeof(uint64_t));
}

static void widen(struct usage *usage, struct usage more) {
    usage->read |= more.read;
    usage->written |= more.written;
    usage->observed |= more.observed;
    usage->signals |= more.signals;
    usage->narrowly_shared |= more.narrowly_shared;
    if (more.granule_shift < usage->granule_shift) usage->granule_shift = more.granule_shift;
}

/* The size and the address are multiples of each power of two that divides `bytes`. */
static void note(struct checker *checker, ir_value pointer, bool reads, bool writes, uint64_t bytes) {
    struct family *family = family_of(checker, pointer);
    if (family->spaces & (SPACES_LOCAL | SPACES_UNKNOWN)) checker->unit->header.ignores_groups = false;
    widen(&family->usage,
          (struct usage){.read = reads, .written = writes, .granule_shift = (uint8_t)shift_dividing(bytes)});
    if (family->spaces & SPACES_PRIVATE && family->spaces != SPACES_PRIVATE && !only_object(checker, pointer))
        unit_needs_exact(checker->unit, "a pointer may lead to private memory or to another kind");
}

/* Image services reach their memory by other means, and the rest but for the copies only read. */
static void note_service(struct checker *checker, ir_value call) {
    int64_t element = 1;
    bool copies = ir_calls(call, "__assay_joint_copy_to_");
    if (ir_calls(call, ASYNC_MOVE)) {
        note(checker, LLVMGetOperand(call, 0), !ir_calls(call, BULK_STORE), ir_calls(call, BULK_STORE),
             BULK_ALIGNMENT);
        return;
    }
    if (copies) ir_is_constant(LLVMGetOperand(call, 2), &element);
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        if (ir_is_pointer(LLVMTypeOf(LLVMGetOperand(call, i))))
            note(checker, LLVMGetOperand(call, i), !copies || i, copies && !i, (uint64_t)element);
    checker->unit->header.uses_textures |=
        ir_calls(call, "__assay_lanes_texture") || ir_calls(call, "__assay_item_surface_");
    checker->unit->header.writes_images |= strstr(ir_callee_name(call), "write") != NULL;
}

static void note_instruction(struct checker *checker, ir_value instruction) {
    ir_value pointer = ir_accessed_pointer(instruction);
    if (pointer) {
        uint64_t bytes =
            ir_store_size(checker->unit, ir_accessed_type(instruction)) | LLVMGetAlignment(instruction);
        note(checker, pointer, !LLVMIsAStoreInst(instruction), !LLVMIsALoadInst(instruction), bytes);
    } else if (ir_is_copy(instruction) || ir_is_fill(instruction)) {
        note(checker, LLVMGetOperand(instruction, 0), false, true, copy_piece_bytes(instruction));
        if (ir_is_copy(instruction))
            note(checker, LLVMGetOperand(instruction, 1), true, false, copy_piece_bytes(instruction));
    } else if (is_service_call(instruction)) {
        note_service(checker, instruction);
    }
}

void usage_analyse(struct checker *checker) {
    struct unit *unit = checker->unit;
    for (size_t i = 0; i < unit->objects.count; i++)
        checker->families[i].usage.granule_shift = GRANULE_SHIFT_MAX;
    for (size_t i = 0; i < checker->instructions.count; i++)
        note_instruction(checker, checker->instructions.items[i]);

    /* A pointer of unknown descent may lead anywhere. */
    unit->header.indirect_usage = checker->families[checker->families[OBJECT_INVALID].parent].usage;
    for (size_t i = 0; i < unit->objects.count; i++) {
        struct usage *usage = &checker->families[checker->families[i].parent].usage;
        widen(usage, unit->header.indirect_usage);
        unit->objects.items[i].usage = *usage;
    }
}
