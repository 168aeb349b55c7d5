/* Calls: work-item ids, barriers, the engine's services, and functions that only compute. */
#include "abi/operations.h"
#include "compiler/check/check.h"

#include <string.h>

/* Telling LLVM so lets it drop many checks for overflow. */
enum { GROUP_SIZE_BITS = (1 << 14) - 1 };
_Static_assert((int)ITEM_TABLE_SIZE <= GROUP_SIZE_BITS, "no group is larger");

/* Lets the vectoriser see that the first dimension counts in multiples of the lanes. */
static ir_value in_whole_packets(struct unit *unit, ir_value count, ir_value dimension) {
    return ir_select(unit, ir_nonzero(unit, dimension), count, ir_op_number(unit, LLVMAnd, count, -LANES));
}

static ir_value local_id(struct checker *checker, ir_value dimension) {
    struct unit *unit = checker->unit;
    ir_value item = ir_resize(unit, LLVMGetParam(unit->entry, 1), unit->i64, false);
    ir_value lane = checker->fast ? ir_op_number(unit, LLVMAnd,
                                                 marker_add(unit, MARK_LANE, unit->i64, NULL, 0), LANES - 1)
                                  : ir_i64(unit, 0);
    if (!unit->options.rows) item = ir_op(unit, LLVMAdd, item, lane);
    ir_value index = ir_op(unit, LLVMAdd, ir_op_number(unit, LLVMMul, dimension, ITEM_TABLE_SIZE), item);
    ir_value table = ir_context_fixed(unit, unit->pointer, CONTEXT(local_id));
    ir_value id = ir_load_fixed(unit, unit->i16,
                                ir_offset(unit, table, ir_op_number(unit, LLVMMul, index, sizeof(uint16_t))));
    id = ir_op_number(unit, LLVMAnd, ir_resize(unit, id, unit->i64, false), GROUP_SIZE_BITS);
    if (!unit->options.rows) return id;
    id = in_whole_packets(unit, id, dimension);
    return ir_op(unit, LLVMAdd, id, ir_select(unit, ir_nonzero(unit, dimension), ir_i64(unit, 0), lane));
}

/* Null for any other call. */
static ir_value geometry(struct checker *checker, ir_value call) {
    static const struct {
        const char *name;
        size_t offset;
    } tables[] = {
        {"__assay_group_id", CONTEXT(group_id)},       {"__assay_group_size", CONTEXT(group_size)},
        {"__assay_local_size", CONTEXT(local_size)},   {"__assay_global_size", CONTEXT(global_size)},
        {"__assay_group_count", CONTEXT(group_count)}, {"__assay_global_offset", CONTEXT(global_offset)}};
    struct unit *unit = checker->unit;
    if (ir_calls(call, "__assay_dimensions")) return ir_context_fixed(unit, unit->i32, CONTEXT(dimensions));
    if (ir_calls(call, "__assay_sub_group_size")) {
        unit->header.knows_sub_groups = true;
        return ir_context_fixed(unit, unit->i32, CONTEXT(sub_group_size));
    }
    if (ir_calls(call, "__assay_local_id"))
        return local_id(checker, ir_resize(unit, LLVMGetOperand(call, 0), unit->i64, false));
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!ir_calls(call, tables[i].name)) continue;
        ir_value at = ir_op_number(unit, LLVMMul, ir_resize(unit, LLVMGetOperand(call, 0), unit->i64, false),
                                   sizeof(uint64_t));
        ir_value value =
            ir_load_fixed(unit, unit->i64, ir_offset(unit, ir_context_at(unit, tables[i].offset), at));
        unit->header.knows_group |= tables[i].offset == CONTEXT(group_id);
        bool is_size = tables[i].offset == CONTEXT(group_size) || tables[i].offset == CONTEXT(local_size),
             is_whole = is_size && unit->options.rows && unit->options.full;
        if (is_size) value = ir_op_number(unit, LLVMAnd, value, GROUP_SIZE_BITS);
        return is_whole ? in_whole_packets(unit, value, at) : value;
    }
    return NULL;
}

/* ---- Services ---- */

struct slots {
    ir_value values[SERVICE_SLOTS], objects[SERVICE_SLOTS];
    unsigned count;
    ir_value undefined, origin;
};

static ir_type slot_type(struct unit *unit, ir_type type) {
    return ir_element_bits(unit, type) > 32 ? unit->i64 : unit->i32;
}

static struct slots fill_slots(struct checker *checker, ir_value call) {
    struct unit *unit = checker->unit;
    struct slots slots = {.undefined = ir_i32(unit, 0), .origin = ir_i32(unit, 0)};
    for (unsigned i = 0; i < ir_operand_count(call); i++) {
        ir_value argument = LLVMGetOperand(call, i), bits = ir_to_bits(unit, argument);
        ir_type type = LLVMTypeOf(argument);
        if (slots.count + ir_element_count(type) > SERVICE_SLOTS) {
            unit_fail(unit, "`%s` has too many arguments", ir_callee_name(call));
            break;
        }
        if (!checker->fast) {
            ir_value undefined =
                ir_resize(unit, ir_flat_bits(unit, undefined_elements(checker, argument)), unit->i32, false);
            slots.undefined =
                ir_op(unit, LLVMOr, slots.undefined, ir_op_number(unit, LLVMShl, undefined, slots.count));
        }
        slots.origin = origin_of_either(checker, slots.origin, origin_of(checker, argument));
        if (ir_is_pointer(type)) slots.objects[slots.count] = object_of(checker, argument);
        for (unsigned j = 0; j < ir_element_count(type); j++)
            slots.values[slots.count++] =
                ir_resize(unit, ir_extract(unit, bits, j), slot_type(unit, type), false);
    }
    return slots;
}

/* The same symbol as the engine has it: a function of the worker and the call. */
static ir_value service_symbol(struct unit *unit, ir_value call) {
    char *name = string_printf(NATIVE_SERVICE "%s", ir_callee_name(call));
    if (!name) out_of_memory();
    ir_value function = LLVMGetNamedFunction(unit->module, name);
    if (!function)
        function = LLVMAddFunction(
            unit->module, name,
            LLVMFunctionType(unit->void_type, (ir_type[]){unit->pointer, unit->pointer}, 2, false));
    free(name);
    return function;
}

bool exchanges_origins(ir_value call) {
    return !strcmp(ir_callee_name(call), "__assay_sync_warp");
}

/* The operand that a service may hand to another work-item unchanged; negative if there is none. */
static int moved_operand(ir_value call) {
    return exchanges_origins(call)                     ? WARP_VALUE
           : ir_calls(call, "__assay_sync_group_fold") ? GROUP_VALUE
                                                       : -1;
}

/* None are known if it is not known where they go. */
static ir_value known_bits_of(struct checker *checker, ir_value call) {
    struct unit *unit = checker->unit;
    ir_value known = ir_not(unit, shadow_of(checker, LLVMGetOperand(call, (unsigned)moved_operand(call))));
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        if ((int)i != moved_operand(call))
            known =
                ir_select(unit, undefined_elements(checker, LLVMGetOperand(call, i)), ir_i64(unit, 0), known);
    return known;
}

static void set_moved_shadow(struct checker *checker, ir_value call, ir_value origin, ir_value known) {
    struct unit *unit = checker->unit;
    ir_value unknown = ir_not(unit, LLVMBuildFreeze(unit->builder, known, ""));
    shadow_set(checker, call, ir_select(unit, ir_nonzero(unit, origin), unknown, ir_i64(unit, 0)), origin);
}

static void call_for_lanes(struct checker *checker, ir_value call, uint32_t site, const struct slots *slots,
                           ir_value *results, unsigned result_count) {
    struct unit *unit = checker->unit;
    const bool has_origins = exchanges_origins(call);
    give_up_if(checker, ir_nonzero(unit, has_origins ? rough_origin_of(checker, LLVMGetOperand(call, 1))
                                                     : slots->origin));
    ir_value arguments[SERVICE_FIRST_SLOT + 2 * SERVICE_SLOTS] = {service_symbol(unit, call),
                                                                  ir_i32(unit, site)};
    memcpy(arguments + SERVICE_FIRST_SLOT, slots->values, slots->count * sizeof(ir_value));
    unsigned count = SERVICE_FIRST_SLOT + slots->count, pointers = 0;
    if (has_origins) arguments[count++] = slots->origin, arguments[count++] = known_bits_of(checker, call);
    for (unsigned i = 0; i < slots->count; i++) {
        if (slots->objects[i]) arguments[count++] = slots->objects[i];
        if (slots->objects[i]) pointers |= 1U << i;
    }
    arguments[SERVICE_ITERATION] =
        ir_calls(call, "__assay_sync_") ? iteration_at(checker, call) : ir_i32(unit, 0);
    arguments[SERVICE_POINTERS] = ir_i32(unit, pointers);
    ir_type types[SERVICE_RESULTS];
    for (unsigned i = 0; i < result_count; i++) types[i] = slot_type(unit, LLVMTypeOf(call));
    if (has_origins) types[RESULT_ORIGIN] = unit->i32, types[RESULT_KNOWN_BITS] = unit->i64;
    ir_value marker = marker_add(
        unit, MARK_SERVICE, LLVMStructTypeInContext(unit->llvm, types, result_count + 2 * has_origins, false),
        arguments, count);
    for (unsigned i = 0; i < result_count; i++)
        results[i] = LLVMBuildExtractValue(unit->builder, marker, i, "");
    if (has_origins && facts_of(checker, call)->tainted)
        set_moved_shadow(checker, call, LLVMBuildExtractValue(unit->builder, marker, RESULT_ORIGIN, ""),
                         LLVMBuildExtractValue(unit->builder, marker, RESULT_KNOWN_BITS, ""));
}

static void read_result_shadow(struct checker *checker, ir_value call) {
    struct unit *unit = checker->unit;
    ir_type type = ir_bits_type(unit, LLVMTypeOf(call));
    ir_value undefined = ir_context_load(unit, unit->i32, CONTEXT(call.result_undefined)),
             shadow = LLVMConstNull(type);
    for (unsigned i = 0; i < ir_element_count(type); i++) {
        ir_value flag = ir_nonzero(unit, ir_op_number(unit, LLVMAnd, undefined, 1 << i));
        shadow = ir_insert(unit, shadow, ir_resize(unit, flag, ir_element(type), true), i);
    }
    shadow_set(checker, call, shadow, ir_context_load(unit, unit->i32, CONTEXT(call.result_origin)));
}

static void call_for_item(struct checker *checker, ir_value call, uint32_t site, const struct slots *slots,
                          ir_value *results, unsigned result_count) {
    struct unit *unit = checker->unit;
    for (unsigned i = 0; i < slots->count; i++) {
        ir_context_store(unit, slots->values[i], CONTEXT(call.argument) + i * sizeof(union lanes));
        if (slots->objects[i])
            ir_context_store(unit, slots->objects[i], CONTEXT(call.object) + i * sizeof(uint32_t));
    }
    if (moved_operand(call) >= 0)
        ir_context_store(unit, known_bits_of(checker, call), CONTEXT(call.argument[SLOT_KNOWN_BITS]));
    if (ir_calls(call, "__assay_sync_"))
        ir_context_store(unit, iteration_at(checker, call), CONTEXT(iteration));
    ir_call(unit, "assay_service", EFFECTS_WAIT, unit->void_type,
            VALUES(ir_context(unit), service_symbol(unit, call), ir_i32(unit, site), slots->undefined,
                   slots->origin));
    for (unsigned i = 0; i < result_count; i++)
        results[i] = ir_context_load(unit, slot_type(unit, LLVMTypeOf(call)),
                                     CONTEXT(call.result) + i * sizeof(union lanes));
    if (moved_operand(call) >= 0)
        set_moved_shadow(checker, call, ir_context_load(unit, unit->i32, CONTEXT(call.result_origin)),
                         ir_context_load(unit, unit->i64, CONTEXT(call.result[RESULT_KNOWN_BITS])));
    else if (result_count)
        read_result_shadow(checker, call);
}

static void judge_for_fast_code(struct checker *checker, ir_value call, const struct slots *slots) {
    struct unit *unit = checker->unit;
    bool uses_heap = ir_calls(call, "__assay_item_malloc") || ir_calls(call, "__assay_item_free");
    if (uses_heap || ir_calls(call, "__assay_item_observe"))
        unit_needs_exact(unit, "a service depends on the order of work-items");
    unit->header.needs_undo |= uses_heap;
    int64_t operation = ASSAY_WARP_SYNC;
    if (ir_calls(call, "__assay_sync_warp")) {
        ir_is_constant(LLVMGetOperand(call, 0), &operation);
        unit->header.needs_undo = true;
        unit->header.syncs_sub_groups |= operation % ASSAY_WARP_CONVERGED == ASSAY_WARP_SYNC;
    }
    /* Services find private memory, and local memory unless they copy it, where exact code keeps it. */
    unsigned reachable = SPACES_GLOBAL | (ir_calls(call, "__assay_joint_copy_to_") ? SPACES_LOCAL : 0),
             used = slots->count;
    for (unsigned i = 0; i < ir_operand_count(call); i++) {
        ir_value argument = LLVMGetOperand(call, i);
        if (!ir_is_pointer(LLVMTypeOf(argument))) continue;
        if (family_of(checker, argument)->spaces & ~reachable || ++used > SERVICE_SLOTS)
            unit_needs_exact(unit, "a service is given a pointer that it cannot follow");
    }
}

static void check_service(struct checker *checker, ir_value call) {
    struct unit *unit = checker->unit;
    ir_type type = LLVMTypeOf(call);
    unsigned result_count = ir_is_void(type) ? 0 : ir_element_count(type);
    if (result_count > SERVICE_RESULTS || ir_is_aggregate(type))
        unit_fail(unit, "`%s` returns too much", ir_callee_name(call));
    struct slots slots = fill_slots(checker, call);
    judge_for_fast_code(checker, call, &slots);
    if (unit->failed) return;
    ir_value results[SERVICE_RESULTS] = {0}, value = result_count ? LLVMGetPoison(type) : NULL;
    (checker->fast ? call_for_lanes : call_for_item)(checker, call, unit_site(unit, call, (struct site){0}),
                                                     &slots, results, result_count);
    for (unsigned i = 0; i < result_count; i++)
        value = ir_insert(unit, value, ir_from_bits(unit, results[i], ir_element(type)), i);
    if (result_count && ir_is_pointer(type)) provenance_resolve(checker, call, results[0]);
    replace_later(checker, call, value);
}

void check_call(struct checker *checker, ir_value call) {
    struct unit *unit = checker->unit;
    ir_value id = geometry(checker, call);
    if (!ir_callee(call)) {
        unit_fail(unit, "the kernel makes an indirect call");
    } else if (is_service_call(call)) {
        check_service(checker, call);
    } else if (ir_calls(call, NEXT_ATOMIC)) {
        replace_later(checker, call, NULL);
    } else if (ir_calls(call, "__assay_barrier")) {
        require_defined(checker, call, LLVMGetOperand(call, 0), "the flags of a barrier");
        marker_add(unit, MARK_BARRIER, unit->void_type,
                   VALUES(ir_i32(unit, unit_site(unit, call, (struct site){0})), LLVMGetOperand(call, 0),
                          iteration_at(checker, call)));
        replace_later(checker, call, NULL);
    } else if (!ir_is_void(LLVMTypeOf(call))) {
        ir_after(unit, call);
        shadow_propagate(checker, call);
        if (ir_is_pointer(LLVMTypeOf(call))) provenance_resolve(checker, call, ir_to_bits(unit, call));
        if (id) replace_later(checker, call, id);
    }
}
