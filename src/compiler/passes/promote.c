/* Moves variables to registers where no fault can be lost by it. LLVM's SROA would delete an access out of
 * bounds and read an unset variable as whatever suits it. So it sees only the variables whose every access is
 * known to be inside and in scope, and these first get an explicit undefined value. */
#include "compiler/ir/flow.h"
#include "compiler/passes/hazards.h"

#include <string.h>

enum { MOST_BYTES = 1024 };

#define TAG_ESCAPED "assay.escaped"

struct variable {
    struct unit *unit;
    ir_value alloca;
    uint64_t low, high; /* the offsets that the pointer being followed may reach */
    bool unsafe;
    bool has_end;
    ir_values markers, starts, uses; /* the last reach its memory */
    struct map followed;             /* the pointers that may lead back to themselves */
    struct map events; /* its uses and the starts and ends of its scope, and the blocks that have any */
    uint32_t site;
};

static bool is_inside(const struct variable *variable, int64_t offset, ir_value size, uint64_t alignment) {
    int64_t bytes = 0;
    return ir_is_constant(size, &bytes) && offset >= (int64_t)variable->low && bytes >= 0 &&
           (uint64_t)offset + (uint64_t)bytes <= variable->high && (uint64_t)offset % alignment == 0;
}

/* Such a load must stay whole until pass_split_aggregates has moved those bytes. */
static bool loads_union_gaps(struct unit *unit, ir_value access) {
    return layout_walk_union_gaps(unit, LLVMTypeOf(access), NULL, NULL);
}

static bool is_safe_use(struct variable *variable, ir_value user, ir_value pointer, int64_t offset) {
    struct unit *unit = variable->unit;
    if (LLVMIsALoadInst(user) || LLVMIsAStoreInst(user))
        return (LLVMIsALoadInst(user) || LLVMGetOperand(user, 0) != pointer) &&
               LLVMGetOrdering(user) == LLVMAtomicOrderingNotAtomic && !loads_union_gaps(unit, user) &&
               is_inside(variable, offset, ir_i64(unit, ir_store_size(unit, ir_accessed_type(user))),
                         LLVMGetAlignment(user));
    if (ir_is_copy(user) || ir_is_fill(user)) return is_inside(variable, offset, LLVMGetOperand(user, 2), 1);
    if (marker_of(user) != MARK_SPAN) return false;
    PUSH(variable->markers, user);
    return is_inside(variable, offset, LLVMGetOperand(user, 1), ir_argument_number(user, 2));
}

/* Two parameters of one call may break `restrict`. */
static bool is_passed_already(const struct variable *variable, ir_value parameter) {
    for (size_t i = 0; i < variable->markers.count; i++) {
        ir_value other = variable->markers.items[i];
        if (other != parameter && marker_of(other) == MARK_PARAMETER &&
            LLVMGetOperand(other, 1) == LLVMGetOperand(parameter, 1))
            return true;
    }
    return false;
}

static void note_event(struct variable *variable, ir_value instruction) {
    map_put(&variable->events, instruction, instruction);
    map_put(&variable->events, LLVMGetInstructionParent(instruction), instruction);
}

static void follow(struct variable *variable, ir_value pointer, int64_t offset) {
    EACH_USE (use, pointer) {
        ir_value user = LLVMGetUser(use);
        LLVMOpcode opcode = ir_opcode(user);
        int64_t step = 0;
        if (ir_calls(user, "llvm.lifetime.start")) {
            PUSH(variable->starts, user);
            note_event(variable, user);
        } else if (ir_calls(user, "llvm.lifetime.end")) {
            variable->has_end = true;
            note_event(variable, user);
        } else if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast) {
            variable->unsafe |=
                opcode == LLVMGetElementPtr && !ir_constant_offset(variable->unit, user, &step);
            follow(variable, user, (int64_t)((uint64_t)offset + (uint64_t)step));
        } else if (marker_of(user) == MARK_MEMBER) {
            uint64_t low = variable->low, high = variable->high;
            variable->unsafe |= !is_inside(variable, offset, LLVMGetOperand(user, 1), 1);
            variable->low = (uint64_t)offset;
            variable->high = variable->low + ir_argument_number(user, 1);
            PUSH(variable->markers, user);
            follow(variable, user, offset);
            variable->low = low;
            variable->high = high;
        } else if (marker_of(user) == MARK_PARAMETER) {
            variable->unsafe |= is_passed_already(variable, user);
            PUSH(variable->markers, user);
            follow(variable, user, offset);
        } else if (opcode == LLVMPHI || opcode == LLVMSelect || marker_of(user) == MARK_INDEX) {
            variable->unsafe = true;
            if (map_get(&variable->followed, user)) continue;
            map_put(&variable->followed, user, user);
            follow(variable, user, 0);
        } else {
            PUSH(variable->uses, user);
            note_event(variable, user);
            variable->unsafe |= !is_safe_use(variable, user, pointer, offset);
        }
    }
}

static ir_value last_event(const struct variable *variable, ir_value from) {
    while (from && !map_get(&variable->events, from)) from = LLVMGetPreviousInstruction(from);
    return from;
}

/* Whether a path leads from the end of its scope to a use. Searching back from the uses stays inside the
 * scope, where a search from its ends would cross the whole function for each variable. */
static bool may_dangle(struct variable *variable) {
    ARRAY(ir_block) work = {0}; /* those that a path enters before a use */
    struct map seen = {0};
    bool found = false;
    for (size_t i = 0; variable->has_end && i < variable->uses.count && !found; i++) {
        ir_value use = variable->uses.items[i], event = last_event(variable, LLVMGetPreviousInstruction(use));
        found = event && ir_calls(event, "llvm.lifetime.end");
        if (!event) PUSH(work, LLVMGetInstructionParent(use));
    }
    while (work.count && !found) {
        EACH_USE (edge, LLVMBasicBlockAsValue(work.items[--work.count])) {
            ir_value branch = LLVMGetUser(edge);
            if (map_get(&seen, branch)) continue;
            map_put(&seen, branch, branch);
            ir_block before = LLVMGetInstructionParent(branch);
            if (map_get(&variable->events, before))
                found |= ir_calls(last_event(variable, branch), "llvm.lifetime.end");
            else
                PUSH(work, before);
        }
    }
    ARRAY_FREE(work);
    map_free(&seen);
    return found;
}

static void store_undefined(void *context, struct layout_part part) {
    static const uint32_t gravity[] = {[PART_VALUE] = ORIGIN_SERIOUS,
                                       [PART_MEMBER] = ORIGIN_SLACK,
                                       [PART_UNION] = ORIGIN_SLACK,
                                       [PART_PADDING] = 0};
    struct variable *variable = context;
    struct unit *unit = variable->unit;
    uint64_t step = part.type ? part.size : layout_piece_size(part); /* SROA cannot split a store */
    ir_value origin = ir_i32(unit, variable->site | gravity[part.kind]);
    ir_type piece = part.type ? part.type : LLVMIntTypeInContext(unit->llvm, (unsigned)step * 8);
    ir_value value = marker_add(unit, MARK_UNDEFINED, piece, &origin, 1);
    if (!part.type) ir_tag(unit, value, TAG_FILLER);
    for (uint64_t at = part.offset; at < part.offset + part.size; at += step)
        ir_store(unit, value, ir_offset(unit, variable->alloca, ir_i64(unit, at)), 1);
}

static void make_undefined(struct variable *variable) {
    struct unit *unit = variable->unit;
    const char *name = ir_name(variable->alloca);
    if (strstr(name, ".addr")) return; /* a parameter */
    if (!variable->starts.count) PUSH(variable->starts, variable->alloca);
    variable->site = unit_variable_site(unit, variable->alloca, variable->starts.items[0]);
    for (size_t i = 0; i < variable->starts.count; i++) {
        ir_after(unit, variable->starts.items[i]);
        layout_walk(unit, LLVMGetAllocatedType(variable->alloca), LLVMGetAlignment(variable->alloca),
                    store_undefined, variable);
    }
}

/* Returns whether SROA may have the variable. */
static bool prepare(struct unit *unit, ir_value alloca) {
    struct variable variable = {
        .unit = unit, .alloca = alloca, .high = ir_size(unit, LLVMGetAllocatedType(alloca))};
    follow(&variable, alloca, 0);
    /* Only an address that went through memory or a call can outlive its scope. */
    if (ir_has_tag(unit, alloca, TAG_ESCAPED) && may_dangle(&variable)) {
        ir_tag(unit, alloca, TAG_DANGLING);
        variable.unsafe = true;
    }
    bool promoted =
        !variable.unsafe && variable.high <= MOST_BYTES && LLVMGetOperand(alloca, 0) == ir_i32(unit, 1);
    if (promoted) {
        for (size_t i = 0; i < variable.markers.count; i++) {
            ir_value marker = variable.markers.items[i];
            ir_replace(marker, marker_of(marker) == MARK_SPAN ? NULL : LLVMGetOperand(marker, 0));
        }
        if (variable.uses.count) make_undefined(&variable);
    } else {
        ir_tag(unit, alloca, TAG_ESCAPED);
        ir_after(unit, alloca);
        marker_add(unit, MARK_KEEP, unit->void_type, &alloca, 1);
    }
    ARRAY_FREE(variable.markers);
    ARRAY_FREE(variable.starts);
    ARRAY_FREE(variable.uses);
    map_free(&variable.followed);
    map_free(&variable.events);
    return promoted;
}

/* A load that nothing uses may still be a fault, and being volatile saves it. */
static void keep_load(struct unit *unit, ir_value instruction) {
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        LLVMSetVolatile(instruction,
                        loads_union_gaps(unit, instruction) ||
                            !LLVMIsAAllocaInst(ir_pointer_root(ir_accessed_pointer(instruction))));
}

/* In code of many templates, most instructions would be the unused values of empty structs. */
static void release(struct unit *unit, ir_value instruction) {
    enum marker marker = marker_of(instruction);
    if (marker == MARK_KEEP || (marker == MARK_UNDEFINED && !LLVMGetFirstUse(instruction)))
        LLVMInstructionEraseFromParent(instruction);
    else
        keep_load(unit, instruction);
}

bool pass_promote(struct unit *unit) {
    bool any = false;
    find_loose_casts(unit);
    EACH_FUNCTION (function, unit->module) {
        if (!function_is_checked(function)) continue;
        EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function))
            if (LLVMIsAAllocaInst(instruction)) any |= prepare(unit, instruction);
    }
    each_checked_instruction(unit, keep_load);
    /* SROA takes time by the square of the variables that it promotes, so the simple ones go first. */
    if (any) unit_run(unit, "function(mem2reg,sroa<preserve-cfg>)");
    each_checked_instruction(unit, release);
    return any;
}
