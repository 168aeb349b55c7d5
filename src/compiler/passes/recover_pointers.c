/* Finds the pointer that an integer was computed from, so that an overrun through that integer is still
 * caught.
 *
 * An integer has a source if it comes from exactly one pointer, by sums, masks, changes of width and choices.
 * The pointer that is made from it is rewritten as an offset from that source. Any other is known by its
 * address.
 *
 * Two sweeps over the kernel each run to a fixed point: the first finds what has any pointer in it, and the
 * second which pointer. A choice between several gets a like choice between their sources. */
#include "abi/addresses.h"
#include "abi/kernel.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* A mask below this leaves an offset within a block, and not an address. */
enum { LEAST_ADDRESS_MASK = 1 << 16, ANY_SPACE = 1 << (SPACE_LOCAL + 1) };

struct descent {
    bool has_pointer, is_spoiled, is_narrowed, has_several;
    ir_value source; /* the first that was found */
    ir_value made;   /* the generic pointer that stands for it, or for the choice between several */
};

struct recovery {
    struct unit *unit;
    ir_values integers;
    struct map descents, spaces;
    ir_value *starts; /* of each object */
};

static struct descent *descent_of(struct recovery *recovery, ir_value value) {
    return map_record(&recovery->descents, value, sizeof(struct descent));
}

/* ---- Which pointer ---- */

static bool is_choice(ir_value value) {
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

/* A register that is not set on some path, or set to null. */
static bool is_blank(ir_value value) {
    return LLVMIsConstant(value) || marker_of(value) == MARK_UNDEFINED;
}

static bool passes_pointers_on(ir_value value) {
    int64_t mask = -1;
    switch (ir_opcode(value)) {
    case LLVMAnd:
        ir_is_constant(LLVMGetOperand(value, 0), &mask);
        ir_is_constant(LLVMGetOperand(value, 1), &mask);
        return (uint64_t)mask >= LEAST_ADDRESS_MASK;
    case LLVMTrunc: return LLVMGetIntTypeWidth(LLVMTypeOf(value)) >= 32;
    case LLVMAdd:
    case LLVMSub:
    case LLVMOr:
    case LLVMXor:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMFreeze: return true;
    default: return is_choice(value);
    }
}

static ir_value root_of(struct recovery *recovery, ir_value pointer) {
    for (;;) {
        pointer = ir_pointer_root(pointer);
        enum marker marker = marker_of(pointer);
        if (marker == MARK_OBJECT) return recovery->starts[ir_argument_number(pointer, 0)];
        if (marker != MARK_INDEX && marker != MARK_MEMBER) return pointer;
        pointer = LLVMGetOperand(pointer, 0);
    }
}

static bool find_pointer_in(struct recovery *recovery, ir_value integer) {
    struct descent *own = descent_of(recovery, integer);
    bool had = own->has_pointer;
    own->has_pointer |= LLVMIsAPtrToIntInst(integer) != NULL;
    for (unsigned i = 0; i < ir_operand_count(integer); i++)
        own->has_pointer |= descent_of(recovery, LLVMGetOperand(integer, i))->has_pointer;
    return own->has_pointer != had;
}

static void inherit(struct descent *own, const struct descent *from) {
    own->is_spoiled |= from->is_spoiled;
    own->is_narrowed |= from->is_narrowed;
    own->has_several |= from->has_several || (own->source && from->source && own->source != from->source);
    if (!own->source) own->source = from->source;
}

static bool find_source_of(struct recovery *recovery, ir_value integer) {
    struct descent *own = descent_of(recovery, integer), old = *own;
    if (!own->has_pointer) return false;
    unsigned pointers = 0;
    int64_t mask = 0;
    if (LLVMIsAPtrToIntInst(integer)) own->source = root_of(recovery, LLVMGetOperand(integer, 0));
    own->is_narrowed |= LLVMGetIntTypeWidth(LLVMTypeOf(integer)) < 64;
    for (unsigned i = LLVMIsASelectInst(integer) != NULL; i < ir_operand_count(integer); i++) {
        ir_value operand = LLVMGetOperand(integer, i);
        const struct descent *from = descent_of(recovery, operand);
        pointers += from->has_pointer;
        if (from->has_pointer) inherit(own, from);
        if (is_choice(integer) && !from->has_pointer) {
            own->is_spoiled |= !is_blank(operand);
            own->has_several |=
                own->source && marker_of(own->source) != MARK_OBJECT; /* it may not dominate this */
        }
        own->is_spoiled |= ir_opcode(integer) == LLVMSub
                               ? i && from->has_pointer
                               : ir_opcode(integer) == LLVMXor && ir_is_constant(operand, &mask) && mask < 0;
    }
    own->is_spoiled |= pointers > 1 && !is_choice(integer);
    /* So SROA overwrites a pointer piece by piece, and the new one owes nothing to the old. */
    own->is_spoiled |= !own->is_narrowed && strstr(ir_name(integer), ".insert.mask");
    return own->is_spoiled != old.is_spoiled || own->is_narrowed != old.is_narrowed ||
           own->has_several != old.has_several || own->source != old.source;
}

static void sweep(struct recovery *recovery, bool (*visit)(struct recovery *, ir_value)) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < recovery->integers.count; i++)
            changed |= visit(recovery, recovery->integers.items[i]);
    }
}

static ir_value as_generic(struct unit *unit, ir_value pointer) {
    if (LLVMTypeOf(pointer) == unit->pointer) return pointer;
    if (LLVMIsAInstruction(pointer)) ir_after(unit, pointer);
    return LLVMBuildPointerCast(unit->builder, pointer, unit->pointer, "");
}

/* Moves the builder. Any cycle goes through a phi, which is made before its operands. */
static ir_value source_of(struct recovery *recovery, ir_value integer) {
    struct unit *unit = recovery->unit;
    struct descent *own = descent_of(recovery, integer);
    while (own->has_several && !is_choice(integer)) {
        ir_value first = LLVMGetOperand(integer, 0);
        integer = descent_of(recovery, first)->has_pointer ? first : LLVMGetOperand(integer, 1);
        own = descent_of(recovery, integer);
    }
    if (own->made) return own->made;
    if (!own->has_pointer) return LLVMConstNull(unit->pointer);
    if (!own->has_several) return own->made = as_generic(unit, own->source);
    if (LLVMIsASelectInst(integer)) {
        ir_value first = source_of(recovery, LLVMGetOperand(integer, 1)),
                 second = source_of(recovery, LLVMGetOperand(integer, 2));
        ir_before(unit, integer);
        return own->made = ir_select(unit, LLVMGetOperand(integer, 0), first, second);
    }
    ir_before(unit, integer);
    own->made = LLVMBuildPhi(unit->builder, unit->pointer, "");
    for (unsigned i = 0; i < LLVMCountIncoming(integer); i++)
        ir_add_incoming(own->made, source_of(recovery, LLVMGetIncomingValue(integer, i)),
                        LLVMGetIncomingBlock(integer, i));
    return own->made;
}

/* ---- Which space ---- */

static unsigned space_of_object(struct recovery *recovery, ir_value start) {
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(start));
    if (recovery->unit->objects.items[ir_argument_number(start, 0)].kind == OBJECT_KIND_PRIVATE)
        return SPACE_PRIVATE;
    return space == LOCAL_ADDRESS_SPACE      ? SPACE_LOCAL
           : space == CONSTANT_ADDRESS_SPACE ? SPACE_CONSTANT
                                             : SPACE_GLOBAL;
}

static unsigned gather_spaces(struct recovery *recovery, ir_value pointer, struct map *seen) {
    pointer = root_of(recovery, pointer);
    if (is_blank(pointer) || map_get(seen, pointer)) return 0;
    map_put(seen, pointer, pointer);
    if (marker_of(pointer) == MARK_OBJECT) return 1U << space_of_object(recovery, pointer);
    ir_value first =
        LLVMIsAInstruction(pointer) && ir_operand_count(pointer) ? LLVMGetOperand(pointer, 0) : NULL;
    if (marker_of(pointer) == MARK_PARAMETER) return gather_spaces(recovery, first, seen);
    if (LLVMIsAIntToPtrInst(pointer) && LLVMIsAPtrToIntInst(first))
        return gather_spaces(recovery, LLVMGetOperand(first, 0), seen);
    unsigned spaces = is_choice(pointer) ? 0 : ANY_SPACE;
    for (unsigned i = !LLVMIsAPHINode(pointer); is_choice(pointer) && i < ir_operand_count(pointer); i++)
        spaces |= gather_spaces(recovery, LLVMGetOperand(pointer, i), seen);
    return spaces;
}

/* A constant, where all the objects that it may lead to agree. */
static ir_value space_at(struct recovery *recovery, ir_value pointer) {
    struct unit *unit = recovery->unit;
    struct map seen = {0};
    unsigned spaces = gather_spaces(recovery, pointer, &seen);
    map_free(&seen);
    if (spaces && spaces < ANY_SPACE && !(spaces & (spaces - 1)))
        return ir_i32(unit, (uint32_t)__builtin_ctz(spaces));
    ir_value top = ir_op_number(unit, LLVMLShr, ir_to_bits(unit, pointer), ADDRESS_LOCAL_BIT);
    const int64_t virtual = 1 << (ADDRESS_VIRTUAL_BIT - ADDRESS_LOCAL_BIT);
    return ir_select(unit, ir_compare_number(unit, LLVMIntEQ, top, virtual + 1), ir_i32(unit, SPACE_LOCAL),
                     ir_select(unit, ir_compare_number(unit, LLVMIntEQ, top, virtual),
                               ir_i32(unit, SPACE_PRIVATE), ir_i32(unit, SPACE_GLOBAL)));
}

/* Constants lie in global memory, and a null pointer is reported as that. */
static void require_space(struct recovery *recovery, ir_value call) {
    struct unit *unit = recovery->unit;
    ir_value pointer = LLVMGetOperand(call, 0), wanted = LLVMGetOperand(call, 1),
             actual = space_at(recovery, pointer);
    if (actual == ir_i32(unit, SPACE_CONSTANT)) actual = ir_i32(unit, SPACE_GLOBAL);
    if (actual == wanted) return;
    ir_value is_wrong = ir_op(unit, LLVMAnd, ir_compare(unit, LLVMIntNE, actual, wanted),
                              ir_compare_number(unit, LLVMIntUGT, ir_to_bits(unit, pointer), UINT32_MAX));
    ir_block rest = LLVMGetInstructionParent(call);
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(call);
    ir_split_before(unit, call);
    LLVMSetCurrentDebugLocation2(unit->builder, place);
    ir_block fault = ir_new_block(unit);
    ir_branch_rarely(unit, is_wrong, fault, rest);
    LLVMPositionBuilderAtEnd(unit->builder, fault);
    ir_call(unit, "__assay_lanes_wrong_space", EFFECTS_ANY, unit->void_type, VALUES(wanted, actual));
    LLVMBuildBr(unit->builder, rest);
}

static void answer_for_space(struct recovery *recovery, ir_value call) {
    if (!ir_calls(call, SPACE_OF) && !ir_calls(call, REQUIRE_SPACE)) return;
    ir_before(recovery->unit, call);
    if (ir_calls(call, REQUIRE_SPACE)) require_space(recovery, call);
    ir_replace(call, ir_calls(call, SPACE_OF) ? space_at(recovery, LLVMGetOperand(call, 0)) : NULL);
}

/* ---- Rewriting ---- */

static ir_value short_distance(struct unit *unit, ir_value address, ir_value source) {
    return ir_op(unit, LLVMSub, ir_resize(unit, address, unit->i32, false),
                 ir_resize(unit, ir_to_bits(unit, source), unit->i32, false));
}

/* The object in local memory that the address is nearest to. */
static ir_value local_object_at(struct recovery *recovery, ir_value address) {
    const int64_t slack = 1 << (ADDRESS_ORDINAL_SHIFT - 2),
                  ordinals = (1 << ADDRESS_RANK_SHIFT) - (1 << ADDRESS_ORDINAL_SHIFT);
    struct unit *unit = recovery->unit;
    ir_value found = LLVMConstNull(unit->pointer);
    for (uint32_t i = 0; i < unit->objects.count; i++) {
        if (!recovery->starts[i] || space_of_object(recovery, recovery->starts[i]) != SPACE_LOCAL) continue;
        ir_value start = LLVMBuildPointerCast(unit->builder, recovery->starts[i], unit->pointer, "");
        ir_value distance = ir_op_number(unit, LLVMAdd, short_distance(unit, address, start), slack);
        found =
            ir_select(unit, ir_nonzero(unit, ir_op_number(unit, LLVMAnd, distance, ordinals)), found, start);
    }
    return found;
}

struct conversion {
    ir_value cast;
    int window; /* an `enum space`, or -1 if the address has all its bits */
};

/* The cast stays, since it also frees the pointer from the bounds of a member. */
static void rewrite(struct recovery *recovery, struct conversion conversion) {
    struct unit *unit = recovery->unit;
    ir_value address = LLVMGetOperand(conversion.cast, 0);
    const struct descent *descent = descent_of(recovery, address);
    bool is_short = conversion.window >= 0;
    bool is_traced = descent->has_pointer && !descent->is_spoiled && (is_short || !descent->is_narrowed);
    if (LLVMIsAPtrToIntInst(address) || (!is_traced && conversion.window != SPACE_LOCAL)) return;
    ir_value source = is_traced ? source_of(recovery, address) : NULL;
    ir_before(unit, conversion.cast);
    if (!source) source = local_object_at(recovery, address);
    ir_value distance = is_short ? ir_resize(unit, short_distance(unit, address, source), unit->i64, true)
                                 : ir_op(unit, LLVMSub, address, ir_to_bits(unit, source));
    LLVMSetOperand(conversion.cast, 0, ir_to_bits(unit, ir_offset(unit, source, distance)));
}

/* A cast, which the builder cannot fold away as it would that of a constant. */
static struct conversion cast_for_window(struct unit *unit, ir_value call) {
    ir_before(unit, call);
    struct conversion conversion = {
        LLVMBuildIntToPtr(unit->builder, LLVMGetParam(unit->entry, 1), unit->pointer, ""),
        (int)ir_argument_number(call, 1)};
    LLVMSetOperand(conversion.cast, 0, LLVMGetOperand(call, 0));
    ir_replace(call, conversion.cast);
    return conversion;
}

/* One marker for each object moves to the top, where every use can see it. */
static void gather_starts(struct recovery *recovery, ir_values all) {
    struct unit *unit = recovery->unit;
    recovery->starts = ALLOCATE(ir_value, unit->objects.count);
    for (size_t i = 0; i < all.count; i++) {
        ir_value marker = all.items[i];
        if (marker_of(marker) != MARK_OBJECT || recovery->starts[ir_argument_number(marker, 0)]) continue;
        ir_before(unit, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(unit->entry)));
        LLVMInsertIntoBuilder(unit->builder,
                              recovery->starts[ir_argument_number(marker, 0)] = LLVMInstructionClone(marker));
    }
}

static bool needs_recovery(ir_value instruction) {
    return LLVMIsAIntToPtrInst(instruction) || ir_calls(instruction, WINDOW_POINTER) ||
           ir_calls(instruction, SPACE_OF) || ir_calls(instruction, REQUIRE_SPACE);
}

void pass_recover_pointers(struct unit *unit) {
    struct recovery recovery = {.unit = unit};
    ARRAY(struct conversion) conversions = {0};
    struct flow flow = flow_analyse(unit->entry);
    ir_values all = {0};
    bool any = false;
    for (size_t i = 0; i < flow.blocks.count; i++)
        EACH_INSTRUCTION (instruction, flow.blocks.items[i]->block) PUSH(all, instruction);
    for (size_t i = 0; i < all.count; i++) any |= needs_recovery(all.items[i]);
    if (any) gather_starts(&recovery, all);
    for (size_t i = 0; any && i < all.count; i++) {
        ir_value at = all.items[i];
        if (LLVMIsAIntToPtrInst(at) && !ir_is_vector(LLVMTypeOf(at)))
            PUSH(conversions, (struct conversion){at, -1});
        if (LLVMGetTypeKind(LLVMTypeOf(at)) == LLVMIntegerTypeKind &&
            (LLVMIsAPtrToIntInst(at) || passes_pointers_on(at)))
            PUSH(recovery.integers, at);
        if (!ir_calls(at, WINDOW_POINTER)) continue;
        PUSH(conversions, cast_for_window(unit, at));
        all.items[i] = conversions.items[conversions.count - 1].cast;
    }
    sweep(&recovery, find_pointer_in);
    sweep(&recovery, find_source_of);
    for (size_t i = 0; i < conversions.count; i++) rewrite(&recovery, conversions.items[i]);
    for (size_t i = 0; any && i < all.count; i++) answer_for_space(&recovery, all.items[i]);
    flow_free(&flow);
    map_free(&recovery.descents);
    ARRAY_FREE(recovery.integers);
    ARRAY_FREE(conversions);
    ARRAY_FREE(all);
}
