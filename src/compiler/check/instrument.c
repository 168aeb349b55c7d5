/* The walk itself. Sites are numbered here and in what it calls, and must not depend on the tier. */
#include "compiler/check/check.h"
#include "compiler/passes/hazards.h"

#include <string.h>

enum { SEED_DEPTH = 7 };

struct facts *facts_of(struct checker *checker, ir_value value) {
    return map_record(&checker->facts, value, sizeof(struct facts));
}

void replace_later(struct checker *checker, ir_value old, ir_value replacement) {
    PUSH(checker->replacements, (struct replacement){old, replacement});
}

void add_check(struct checker *checker, ir_value failed, uint32_t site, ir_value *operands, unsigned count) {
    struct unit *unit = checker->unit;
    if (ir_is_zero(failed)) return;
    ir_value arguments[2 + CHECK_OPERANDS] = {checker->fast ? ir_any(unit, failed) : failed,
                                              ir_i32(unit, site)};
    for (unsigned i = 0; i < count; i++) arguments[2 + i] = operands[i];
    marker_add(unit, MARK_CHECK, unit->void_type, arguments, checker->fast ? 2 : 2 + count);
}

void give_up_if(struct checker *checker, ir_value condition) {
    add_check(checker, condition, SITE_GIVE_UP, NULL, 0);
}

static const struct memory_checks *memory_of(const struct checker *checker) {
    return checker->fast ? &memory_fast : &memory_exact;
}

/* Unions and casts get in between a seed and its exchange. */
static bool only_moves_bits(ir_value instruction) {
    switch (ir_opcode(instruction)) {
    case LLVMPHI:
    case LLVMBitCast:
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector: return true;
    default: return strstr(ir_name(instruction), ".insert") || strstr(ir_name(instruction), ".extract");
    }
}

static bool reaches_comparison(ir_value value, unsigned depth) {
    EACH_USE (use, value) {
        ir_value user = LLVMGetUser(use);
        if (LLVMIsAAtomicCmpXchgInst(user) && LLVMGetOperand(user, 1) == value) return true;
        if (depth && only_moves_bits(user) && reaches_comparison(user, depth - 1)) return true;
    }
    return false;
}

static uint32_t access_flags(struct unit *unit, ir_value access) {
    unsigned flags = ir_is_pointer(ir_accessed_type(access)) ? SITE_POINTER : 0;
    if (!ir_has_tag(unit, access, TAG_PLAIN))
        flags |= ir_has_tag(unit, access, TAG_MEMBER) ? SITE_COPY : SITE_COPY | SITE_SPANNED;
    if (!LLVMIsALoadInst(access))
        flags |= SITE_WRITES;
    else if (reaches_comparison(access, SEED_DEPTH))
        flags |= SITE_SEED;
    if (LLVMIsAStoreInst(access) ||
        (LLVMIsAAtomicRMWInst(access) && LLVMGetAtomicRMWBinOp(access) == LLVMAtomicRMWBinOpXchg))
        flags |= SITE_EXCHANGE;
    if (LLVMIsAAtomicCmpXchgInst(access)) flags |= SITE_COMPARES;
    return flags;
}

/* Part of a copy that would only move padding which was never set. */
static bool stores_bare_padding(struct checker *checker, ir_value store, const struct site *site) {
    ir_value value = LLVMGetOperand(store, 0);
    return site->flags & SITE_COPY && marker_of(value) == MARK_UNDEFINED &&
           ir_has_tag(checker->unit, value, TAG_FILLER) &&
           family_of(checker, ir_accessed_pointer(store))->spaces == SPACES_GLOBAL;
}

static bool copies_globally(struct checker *checker, ir_value access) {
    return access_flags(checker->unit, access) & SITE_COPY && !ir_is_atomic(access) &&
           !ir_has_tag(checker->unit, access, TAG_VOLATILE) &&
           family_of(checker, ir_accessed_pointer(access))->spaces == SPACES_GLOBAL;
}

static bool is_only_passed_on(struct checker *checker, ir_value load) {
    enum { LARGEST = 16 };
    if (!LLVMIsALoadInst(load) || !copies_globally(checker, load) || ir_is_pointer(LLVMTypeOf(load)))
        return false;
    EACH_USE (use, load)
        if (!LLVMIsAStoreInst(LLVMGetUser(use)) || !copies_globally(checker, LLVMGetUser(use))) return false;
    uint64_t size = ir_store_size(checker->unit, LLVMTypeOf(load));
    return size <= LARGEST && !(size & (size - 1));
}

static bool is_carried(struct checker *checker, ir_value access) {
    return (!checker->fast || checker->unit->options.carrying) &&
           is_only_passed_on(checker, LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access);
}

/* Fast code keeps no object beside a pointer in memory, so the address alone must lead back to it. */
static void check_stored_pointer(struct checker *checker, ir_value store) {
    struct unit *unit = checker->unit;
    ir_value pointer = LLVMGetOperand(store, 0);
    if (family_of(checker, pointer)->spaces & SPACES_PRIVATE)
        unit_needs_exact(unit, "a pointer to a private variable is stored");
    if (family_of(checker, ir_accessed_pointer(store))->spaces == SPACES_GLOBAL) return;
    unit->header.needs_undo = true;
    if (checker->fast)
        give_up_if(checker, ir_compare(unit, LLVMIntNE, object_at_address(checker, ir_to_bits(unit, pointer)),
                                       object_of(checker, pointer)));
}

static void check_access(struct checker *checker, ir_value access) {
    struct unit *unit = checker->unit;
    struct site site = {.size = (uint32_t)ir_store_size(unit, ir_accessed_type(access)),
                        .alignment = (uint16_t)LLVMGetAlignment(access),
                        .flags = access_flags(unit, access)};
    if (LLVMGetFirstUse(access) && idle_elements(checker, access)) {
        site.idle_elements = (uint16_t)idle_elements(checker, access);
        site.element_size = (uint8_t)(ir_element_bits(unit, LLVMTypeOf(access)) / 8);
    }
    atomics_describe(checker, access, &site);
    if (facts_of(checker, access)->settled && !(site.flags & (SITE_ATOMIC | SITE_VOLATILE)))
        site.flags |= SITE_SETTLED;
    if (is_carried(checker, access)) site.flags |= SITE_CARRIED;
    if (site.size > VALUE_BYTES) unit_fail(unit, "a value is wider than %d bytes", VALUE_BYTES);
    uint32_t number = unit_site(unit, access, site);
    check_vector_start(checker, access);
    restrict_check(checker, access);
    unsigned spaces = family_of(checker, ir_accessed_pointer(access))->spaces;
    note_shared_restrict(unit, access, spaces == SPACES_LOCAL, spaces & SPACES_PRIVATE);
    check_member(checker, access, ir_pointer_operand(access), ir_i64(unit, site.size));
    if (ir_is_atomic(access)) {
        for (unsigned i = 0; i < ir_operand_count(access); i++)
            if (i != ir_pointer_operand(access))
                require_defined(checker, access, LLVMGetOperand(access, i), "an operand of an atomic");
        unit->header.has_atomics = true;
        /* Lanes in lock step can wait for ever for each other's locks; see engine/exec/access_slow_path.c. */
        unit->header.needs_undo |= !LLVMIsAAtomicRMWInst(access) || site.flags & SITE_EXCHANGE;
        memory_of(checker)->atomic(checker, access, number);
    } else if (LLVMIsALoadInst(access)) {
        const struct object_info *object = only_object(checker, ir_accessed_pointer(access));
        if (site.flags & SITE_POINTER && object && object->kind == OBJECT_KIND_CONSTANT)
            unit_needs_exact(unit, "a table of pointers is in each variant's own copy of the constants");
        memory_of(checker)->load(checker, access, number);
    } else {
        if (site.flags & SITE_POINTER) check_stored_pointer(checker, access);
        if (!stores_bare_padding(checker, access, &site)) memory_of(checker)->store(checker, access, number);
        replace_later(checker, access, NULL);
    }
}

/* Or a fill. */
static void check_copy(struct checker *checker, ir_value call) {
    struct unit *unit = checker->unit;
    ir_value size = ir_resize(unit, LLVMGetOperand(call, 2), unit->i64, false);
    check_member(checker, call, 0, size);
    if (ir_is_copy(call)) check_member(checker, call, 1, size);
    struct site site = {.alignment = 1, .flags = SITE_COPY | SITE_SPANNED};
    memory_of(checker)->copy(checker, call, unit_site(unit, call, site));
    replace_later(checker, call, NULL);
}

static void check_scope(struct checker *checker, ir_value call) {
    ir_value pointer = LLVMGetOperand(call, 1);
    const struct object_info *object = only_object(checker, pointer);
    if (object && object->scoped)
        memory_of(checker)->scope(checker, facts_of(checker, pointer)->target.object,
                                  ir_calls(call, "llvm.lifetime.start"));
    replace_later(checker, call, NULL);
}

static void check_marker(struct checker *checker, ir_value marker) {
    struct unit *unit = checker->unit;
    ir_type type = LLVMTypeOf(marker);
    ir_value first = LLVMGetOperand(marker, 0), value = NULL;
    switch (marker_of(marker)) {
    case MARK_UNDEFINED:
        if (facts_of(checker, marker)->tainted) facts_of(checker, marker)->origin = first;
        value = LLVMConstNull(type);
        break;
    case MARK_OPERATION: check_operation(checker, marker); break;
    case MARK_INDEX:
    case MARK_MEMBER:
    case MARK_PARAMETER:
        provenance_inherit(checker, marker, first);
        facts_of(checker, marker)->origin = facts_of(checker, first)->origin;
        if (marker_of(marker) == MARK_INDEX) check_index(checker, marker);
        if (marker_of(marker) == MARK_PARAMETER) restrict_enter(checker, marker);
        value = first;
        break;
    case MARK_CALL: value = LLVMConstNull(type); break;
    case MARK_RETURN: restrict_leave(checker, first); break;
    case MARK_SPAN: {
        struct site site = {.alignment = (uint16_t)ir_argument_number(marker, 2),
                            .flags = ir_argument_number(marker, 3) ? SITE_WRITES : 0};
        memory_of(checker)->span(checker, marker, unit_site(unit, marker, site));
        break;
    }
    case MARK_OBJECT: value = ir_from_bits(unit, ir_view(unit, first, unit->i64, VIEW(address)), type); break;
    case MARK_ARGUMENT: {
        /* For a pointer, the context's copy of the argument is its distance from the start of its object. */
        ir_value arguments = ir_context_fixed(unit, unit->pointer, CONTEXT(arguments));
        uint64_t at = (ir_argument_number(marker, 0) - OBJECT_FIRST_PARAMETER) * VALUE_BYTES;
        value = ir_load_fixed(unit, type, ir_offset(unit, arguments, ir_i64(unit, at)));
        break;
    }
    default: break;
    }
    replace_later(checker, marker, value);
}

static void check_instruction(struct checker *checker, ir_value instruction) {
    struct unit *unit = checker->unit;
    ir_before(unit, checker->current = instruction);
    if (marker_of(instruction)) {
        check_marker(checker, instruction);
    } else if (ir_accessed_pointer(instruction)) {
        check_access(checker, instruction);
    } else if (ir_is_copy(instruction) || ir_is_fill(instruction)) {
        check_copy(checker, instruction);
    } else if (ir_calls(instruction, "llvm.lifetime")) {
        check_scope(checker, instruction);
    } else if (LLVMIsACallInst(instruction)) {
        check_call(checker, instruction);
    } else if (LLVMIsASwitchInst(instruction) ||
               (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction))) {
        require_defined(checker, instruction, LLVMGetOperand(instruction, 0), NULL);
    } else if (!LLVMIsATerminatorInst(instruction)) {
        if (!LLVMIsAPHINode(instruction)) ir_after(unit, instruction);
        shadow_propagate(checker, instruction);
        if (ir_is_pointer(LLVMTypeOf(instruction))) provenance_propagate(checker, instruction);
        if (LLVMIsAGetElementPtrInst(instruction)) check_index_wrap(checker, instruction);
    }
}

/* SROA leaves `undef` on paths where a value cannot matter, and LLVM must not reason from it. */
static void settle_undefined_operands(ir_value instruction) {
    for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
        ir_value operand = LLVMGetOperand(instruction, i);
        if (LLVMIsUndef(operand) && !ir_is_vector(LLVMTypeOf(operand)))
            LLVMSetOperand(instruction, i, LLVMConstNull(LLVMTypeOf(operand)));
    }
}

static void begin_unscoped(struct checker *checker) {
    struct unit *unit = checker->unit;
    ir_before(unit, checker->instructions.items[0]);
    for (uint32_t i = 0; i < unit->objects.count; i++)
        if (unit->objects.items[i].kind == OBJECT_KIND_PRIVATE && !unit->objects.items[i].scoped)
            memory_of(checker)->scope(checker, i, true);
}

static void finish(struct checker *checker) {
    for (size_t i = 0; i < checker->instructions.count; i++) {
        ir_value phi = LLVMIsAPHINode(checker->instructions.items[i]);
        if (phi) shadow_finish_phi(checker, phi);
        if (phi && ir_is_pointer(LLVMTypeOf(phi))) provenance_finish_phi(checker, phi);
    }
    /* Backwards, since a replacement may itself be an earlier value that is to be replaced. */
    for (size_t i = checker->replacements.count; i--;)
        ir_replace(checker->replacements.items[i].old, checker->replacements.items[i].replacement);
}

void pass_instrument(struct unit *unit) {
    struct checker checker = {
        .unit = unit, .fast = unit->options.tier == TIER_FAST, .flow = flow_analyse(unit->entry)};
    if (checker.flow.irreducible) unit_needs_exact(unit, "a loop has two entries");
    for (size_t i = 0; i < checker.flow.blocks.count; i++) {
        EACH_INSTRUCTION (instruction, checker.flow.blocks.items[i]->block) {
            settle_undefined_operands(instruction);
            PUSH(checker.instructions, instruction);
        }
    }
    targets_analyse(&checker);
    atomics_analyse(&checker);
    usage_analyse(&checker);
    demand_analyse(&checker);
    deferred_results_find(&checker);
    taint_analyse(&checker);
    iterations_count(&checker);
    if (unit->header.waits) intervals_analyse(&checker);
    if (unit->options.nan) non_finite_follow(&checker);
    begin_unscoped(&checker);
    for (size_t i = 0; i < checker.instructions.count && !unit->failed; i++)
        check_instruction(&checker, checker.instructions.items[i]);
    if (!unit->failed) finish(&checker);

    unit->header.shared_site_count = (uint32_t)unit->sites.count;
    flow_free(&checker.flow);
    ARRAY_FREE(checker.instructions);
    ARRAY_FREE(checker.replacements);
    ARRAY_FREE(checker.restricted);
    map_free(&checker.facts);
    map_free(&checker.iterations);
}
