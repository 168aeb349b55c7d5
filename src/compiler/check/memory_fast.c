/* Fast code makes its accesses itself, each after a test that gives up unless all is well. Private variables
 * become ordinary ones again, with a twin for their shadow, so that LLVM can unroll them into registers. */
#include "compiler/check/check.h"

#include <stdio.h>

enum {
    MOST_PIECES = 128,
    VARIABLE_ALIGNMENT = 64,
    LAZY_FROM_BYTES = 1 << 12,
    ORIGIN_UNNAMED = ORIGIN_SLACK | 1
};

/* Of a variable. `shadow` is null unless it is private and checked. */
struct addresses {
    ir_value data, shadow;
    unsigned alignment; /* that LLVM may rely on */
};

static uint64_t aligned_size(uint64_t size) {
    return (size + VARIABLE_ALIGNMENT - 1) / VARIABLE_ALIGNMENT * VARIABLE_ALIGNMENT;
}

static ir_value new_bytes(struct unit *unit, uint64_t size) {
    ir_value variable = ir_variable(unit, LLVMArrayType2(unit->i8, size));
    LLVMSetAlignment(variable, VARIABLE_ALIGNMENT);
    return variable;
}

/* A private or constant variable: its size and address are known here, or are one of a few. */
struct variable {
    ir_value size;
    struct addresses start;
};

/* The private variables of a family lie one after another, and `object` is the number of one, or of none. */
static struct variable private_variable(struct checker *checker, struct family *family, ir_value object) {
    struct unit *unit = checker->unit;
    uint64_t total = 0, count = 0;
    ir_value size = ir_i64(unit, 0), start = size;
    for (uint32_t i = 0; i < unit->objects.count; i++) {
        if (&checker->families[checker->families[i].parent] != family) continue;
        count++;
        ir_value is_this = ir_compare_number(unit, LLVMIntEQ, object, i);
        size = ir_select(unit, is_this, ir_i64(unit, unit->objects.items[i].size), size);
        start = ir_select(unit, is_this, ir_i64(unit, total), start);
        if (unit->objects.items[i].kind == OBJECT_KIND_PRIVATE)
            total += aligned_size(unit->objects.items[i].size);
    }
    if (!family->data) family->data = new_bytes(unit, total);
    if (!family->shadow && !unit->options.unchecked) {
        family->shadow = new_bytes(unit, total);
        if (total >= LAZY_FROM_BYTES && count == 1) family->shadow_end = ir_variable(unit, unit->i64);
    }
    return (struct variable){size,
                             {ir_offset(unit, family->data, start),
                              family->shadow ? ir_offset(unit, family->shadow, start) : NULL,
                              VARIABLE_ALIGNMENT}};
}

static bool is_constant_variable(struct checker *checker, ir_value pointer) {
    const struct object_info *object = only_object(checker, pointer);
    return object && object->kind == OBJECT_KIND_CONSTANT;
}

static bool is_own_variable(struct checker *checker, ir_value pointer) {
    const struct object_info *object = only_object(checker, pointer);
    return object ? object->kind == OBJECT_KIND_PRIVATE || object->kind == OBJECT_KIND_CONSTANT
                  : family_of(checker, pointer)->spaces == SPACES_PRIVATE;
}

static struct variable own_variable(struct checker *checker, ir_value pointer) {
    struct unit *unit = checker->unit;
    if (!is_constant_variable(checker, pointer))
        return private_variable(checker, family_of(checker, pointer), object_of(checker, pointer));
    const struct object_info *object = only_object(checker, pointer);
    char name[64];
    snprintf(name, sizeof name, NATIVE_VARIABLE "%td", object - unit->objects.items);
    ir_value global = LLVMGetNamedGlobal(unit->module, name);
    return (struct variable){ir_i64(unit, object->size),
                             {LLVMBuildPointerCast(unit->builder, global, unit->pointer, ""), NULL, 1}};
}

static void require_inside(struct checker *checker, ir_value offset, ir_value size, ir_value limit,
                           uint64_t alignment) {
    struct unit *unit = checker->unit;
    give_up_if(checker, ir_compare(unit, LLVMIntUGT, size, limit));
    give_up_if(checker, ir_compare(unit, LLVMIntUGT, offset, ir_op(unit, LLVMSub, limit, size)));
    give_up_if(checker, ir_nonzero(unit, ir_op_number(unit, LLVMAnd, offset, (int64_t)alignment - 1)));
}

/* A loop that counts up in steps, and may make no turn. */
struct counted_loop {
    ir_value index, rest;
};

static struct counted_loop loop_begin(struct checker *checker, ir_value start, ir_value end) {
    struct unit *unit = checker->unit;
    ir_block after = LLVMGetInstructionParent(checker->current);
    ir_split_before(unit, checker->current);
    ir_block before = LLVMGetInsertBlock(unit->builder), body = ir_new_block(unit), test = ir_new_block(unit);
    LLVMBuildBr(unit->builder, test);
    ir_at_end(unit, test);
    ir_value index = LLVMBuildPhi(unit->builder, unit->i64, "");
    ir_add_incoming(index, start, before);
    LLVMBuildCondBr(unit->builder, ir_compare(unit, LLVMIntULT, index, end), body, after);
    ir_at_end(unit, body);
    ir_before(unit, checker->current = LLVMBuildBr(unit->builder, test));
    return (struct counted_loop){index, LLVMGetFirstInstruction(after)};
}

static void loop_end(struct checker *checker, struct counted_loop loop, int64_t step) {
    struct unit *unit = checker->unit;
    ir_add_incoming(loop.index, ir_op_number(unit, LLVMAdd, loop.index, step),
                    LLVMGetInstructionParent(checker->current));
    ir_before(unit, checker->current = loop.rest);
}

/* Most work-items use little of a large array, so its shadow is made only as far as they reach. */
static void extend_shadow(struct checker *checker, const struct family *family, ir_value end) {
    struct unit *unit = checker->unit;
    if (!family->shadow_end) return;
    unsigned step = 1U << family->usage.granule_shift;
    ir_type piece = step > sizeof(uint64_t) ? LLVMVectorType(unit->i64, step / sizeof(uint64_t))
                                            : LLVMIntTypeInContext(unit->llvm, step * 8);
    struct counted_loop loop =
        loop_begin(checker, ir_load(unit, unit->i64, family->shadow_end, sizeof(uint64_t)), end);
    ir_store(unit, LLVMConstAllOnes(piece), ir_offset(unit, family->shadow, loop.index), step);
    loop_end(checker, loop, step);
    ir_store(unit, loop.index, family->shadow_end, sizeof(uint64_t));
}

static struct addresses reach_variable(struct checker *checker, ir_value pointer, ir_value offset,
                                       uint64_t size, unsigned alignment, enum access_type mode) {
    struct unit *unit = checker->unit;
    struct variable own = own_variable(checker, pointer);
    if (mode != ACCESS_READ && is_constant_variable(checker, pointer))
        give_up_if(checker, ir_number(unit->i1, 1));
    require_inside(checker, offset, ir_i64(unit, size), own.size, alignment);
    if (own.start.shadow)
        extend_shadow(checker, family_of(checker, pointer),
                      ir_op_number(unit, LLVMAdd, offset, (int64_t)size));
    return (struct addresses){ir_offset(unit, own.start.data, offset),
                              own.start.shadow ? ir_offset(unit, own.start.shadow, offset) : NULL,
                              alignment < own.start.alignment ? alignment : own.start.alignment};
}

/* Memory that a pointer leads to, some bytes on. */
struct spot {
    ir_value pointer;
    uint64_t skip;
    unsigned alignment;
    uint32_t site;
    bool settled;
    ir_value further; /* more bytes to skip, or null */
};

/* The bytes of a struct that is passed by value have no cells. */
static bool has_storage(struct checker *checker, ir_value pointer) {
    ir_value root = ir_pointer_root(pointer);
    return !LLVMIsAInstruction(root) || !ir_has_tag(checker->unit, root, TAG_BY_VALUE);
}

static unsigned route_for(struct checker *checker, struct spot spot, enum access_type mode) {
    const struct family *family = family_of(checker, spot.pointer);
    if (mode == ACCESS_ATOMIC && spot.settled && family->spaces == SPACES_LOCAL)
        return ROUTE_SETTLED + family->usage.granule_shift;
    if (mode == ACCESS_ATOMIC || checker->unit->sites.items[spot.site].flags & (SITE_SEED | SITE_CARRIED))
        return ROUTE_ENGINE;
    if (checker->unit->options.unchecked) return ROUTE_FREE;
    if (family->usage.written && family->spaces == SPACES_LOCAL)
        return (spot.settled ? ROUTE_SETTLED : ROUTE_LOCAL) + family->usage.granule_shift;
    if ((family->usage.written || (checker->unit->options.reads && has_storage(checker, spot.pointer))) &&
        family->spaces == SPACES_GLOBAL)
        return ROUTE_GLOBAL + family->usage.granule_shift;
    return mode == ACCESS_READ ? ROUTE_FREE : ROUTE_ENGINE;
}

static ir_value offset_at(struct checker *checker, struct spot spot) {
    give_up_if(checker, ir_nonzero(checker->unit, rough_origin_of(checker, spot.pointer)));
    ir_value offset =
        ir_op_number(checker->unit, LLVMAdd, offset_of(checker, spot.pointer), (int64_t)spot.skip);
    return spot.further ? ir_op(checker->unit, LLVMAdd, offset, spot.further) : offset;
}

static struct addresses reach(struct checker *checker, struct spot spot, uint64_t size,
                              enum access_type mode) {
    return reach_variable(checker, spot.pointer, offset_at(checker, spot), size, spot.alignment, mode);
}

/* `stored` is null unless it writes. */
static ir_value admit(struct checker *checker, struct spot spot, ir_type type, enum access_type mode,
                      ir_value stored) {
    struct unit *unit = checker->unit;
    if (!lanes_pack_tightly(unit, type)) unit_needs_exact(unit, "a value has an odd width");
    struct access_kind kind = {
        spot.site, (uint16_t)ir_store_size(unit, type),
        unit->options.unchecked ? 1 : (uint8_t)(spot.alignment < VALUE_BYTES ? spot.alignment : VALUE_BYTES),
        mode};
    ir_value arguments[] = {object_of(checker, spot.pointer), offset_at(checker, spot),
                            access_kind_value(unit, kind), ir_i32(unit, route_for(checker, spot, mode)),
                            stored};
    return marker_add(unit, MARK_ACCESS, mode == ACCESS_READ ? type : unit->void_type, arguments,
                      COUNT_OF(arguments) - !stored);
}

/* Without `shadow` to put it in, the value must be defined. */
static ir_value read_at(struct checker *checker, struct spot spot, ir_type type, ir_value *shadow) {
    struct unit *unit = checker->unit;
    if (!is_own_variable(checker, spot.pointer)) return admit(checker, spot, type, ACCESS_READ, NULL);
    struct addresses at = reach(checker, spot, ir_store_size(unit, type), ACCESS_READ);
    ir_value bits = at.shadow ? ir_load(unit, ir_bits_type(unit, type), at.shadow, at.alignment) : NULL;
    if (shadow)
        *shadow = bits;
    else if (bits)
        give_up_if(checker, bits);
    return ir_load(unit, type, at.data, at.alignment);
}

static void write_at(struct checker *checker, struct spot spot, ir_value value) {
    struct unit *unit = checker->unit;
    if (!is_own_variable(checker, spot.pointer)) {
        give_up_if(checker, ir_nonzero(unit, rough_origin_of(checker, value)));
        admit(checker, spot, LLVMTypeOf(value), ACCESS_WRITE, value);
        return;
    }
    struct addresses at = reach(checker, spot, ir_store_size(unit, LLVMTypeOf(value)), ACCESS_WRITE);
    if (at.shadow) ir_store(unit, shadow_of(checker, value), at.shadow, at.alignment);
    ir_store(unit, value, at.data, at.alignment);
}

static struct spot spot_of(struct checker *checker, ir_value access, uint32_t site) {
    return (struct spot){ir_accessed_pointer(access),        0,   LLVMGetAlignment(access), site,
                         facts_of(checker, access)->settled, NULL};
}

static void load_carried(struct checker *checker, ir_value access, uint32_t site) {
    struct unit *unit = checker->unit;
    const unsigned size = 2 * unit->sites.items[site].size;
    ir_type doubled = size > sizeof(uint64_t) ? LLVMVectorType(unit->i64, size / sizeof(uint64_t))
                                              : LLVMIntTypeInContext(unit->llvm, 8 * size);
    ir_value both = admit(checker, spot_of(checker, access, site), doubled, ACCESS_READ, NULL);
    facts_of(checker, access)->carried = both;
    replace_later(checker, access, LLVMConstNull(LLVMTypeOf(access)));
}

static void load(struct checker *checker, ir_value access, uint32_t site) {
    struct unit *unit = checker->unit;
    if (unit->sites.items[site].flags & SITE_CARRIED) {
        load_carried(checker, access, site);
        return;
    }
    ir_value shadow = NULL, value = read_at(checker, spot_of(checker, access, site), LLVMTypeOf(access),
                                            facts_of(checker, access)->tainted ? &shadow : NULL);
    if (shadow) shadow_set(checker, access, shadow, ir_i32(unit, ORIGIN_UNNAMED));
    if (ir_is_pointer(LLVMTypeOf(access))) provenance_resolve(checker, access, ir_to_bits(unit, value));
    replace_later(checker, access, value);
}

static void store(struct checker *checker, ir_value access, uint32_t site) {
    ir_value value = LLVMGetOperand(access, 0);
    if (checker->unit->sites.items[site].flags & SITE_CARRIED) value = facts_of(checker, value)->carried;
    write_at(checker, spot_of(checker, access, site), value);
}

static void atomic(struct checker *checker, ir_value access, uint32_t site) {
    struct unit *unit = checker->unit;
    ir_value pointer = ir_accessed_pointer(access);
    admit(checker, spot_of(checker, access, site), ir_accessed_type(access), ACCESS_ATOMIC, NULL);
    if (family_of(checker, pointer)->spaces == SPACES_LOCAL) ir_tag(unit, access, TAG_UNSHARED);
    LLVMSetOperand(access, ir_pointer_operand(access),
                   ir_offset(unit, ir_view(unit, object_of(checker, pointer), unit->pointer, VIEW(data)),
                             offset_of(checker, pointer)));
}

/* The pieces of the copy may cover less than the whole, where the rest is never used. */
static void span(struct checker *checker, ir_value marker, uint32_t site) {
    (void)site;
    struct unit *unit = checker->unit;
    ir_value pointer = LLVMGetOperand(marker, 0);
    if (unit->options.unchecked) return;
    ir_value limit = is_own_variable(checker, pointer)
                         ? own_variable(checker, pointer).size
                         : ir_view(unit, object_of(checker, pointer), unit->i64, VIEW(size));
    require_inside(checker, offset_of(checker, pointer), LLVMGetOperand(marker, 1), limit,
                   ir_argument_number(marker, 2));
}

static void fill_bytes(struct unit *unit, ir_value to, ir_value byte, uint64_t size) {
    LLVMBuildMemSet(unit->builder, to, byte, ir_i64(unit, size), 1);
}

static struct spot spot_in(ir_value call, unsigned operand, uint64_t skip, unsigned alignment) {
    return (struct spot){.pointer = LLVMGetOperand(call, operand), .skip = skip, .alignment = alignment};
}

static void copy_to_variable(struct checker *checker, ir_value call, uint64_t size) {
    struct unit *unit = checker->unit;
    struct addresses to = reach(checker, spot_in(call, 0, 0, 1), size, ACCESS_WRITE), from = {0};
    if (ir_is_fill(call)) {
        fill_bytes(unit, to.data, LLVMGetOperand(call, 1), size);
    } else {
        from = reach(checker, spot_in(call, 1, 0, 1), size, ACCESS_READ);
        LLVMBuildMemMove(unit->builder, to.data, 1, from.data, 1, ir_i64(unit, size));
    }
    if (to.shadow && from.shadow)
        LLVMBuildMemMove(unit->builder, to.shadow, 1, from.shadow, 1, ir_i64(unit, size));
    else if (to.shadow)
        fill_bytes(unit, to.shadow, ir_number(unit->i8, 0), size);
}

static ir_value read_piece(struct checker *checker, ir_value call, struct spot from, ir_value *shadow) {
    struct unit *unit = checker->unit;
    ir_type type = LLVMIntTypeInContext(unit->llvm, from.alignment * 8);
    return ir_is_fill(call) ? ir_repeat_byte(unit, LLVMGetOperand(call, 1), type)
                            : read_at(checker, from, type, shadow);
}

static void copy_in_pieces(struct checker *checker, ir_value call, uint64_t size) {
    unsigned bytes = copy_piece_bytes(call);
    ir_value pieces[MOST_PIECES];
    for (uint64_t i = 0; i < size / bytes; i++)
        pieces[i] = read_piece(checker, call, spot_in(call, 1, i * bytes, bytes), NULL);
    for (uint64_t i = 0; i < size / bytes; i++)
        write_at(checker, spot_in(call, 0, i * bytes, bytes), pieces[i]);
}

/* One that moves bytes up within an object starts from the top. */
static void copy_in_loop(struct checker *checker, ir_value call) {
    struct unit *unit = checker->unit;
    unsigned bytes = copy_piece_bytes(call);
    struct spot to = spot_in(call, 0, 0, bytes), from = spot_in(call, 1, 0, bytes);
    ir_value size = ir_resize(unit, LLVMGetOperand(call, 2), unit->i64, false), shadow = NULL;
    ir_value is_backwards = ir_is_fill(call)
                                ? ir_number(unit->i1, 0)
                                : ir_op(unit, LLVMAnd,
                                        ir_compare(unit, LLVMIntEQ, object_of(checker, to.pointer),
                                                   object_of(checker, from.pointer)),
                                        ir_compare(unit, LLVMIntSGT, offset_of(checker, to.pointer),
                                                   offset_of(checker, from.pointer)));
    struct counted_loop loop = loop_begin(checker, ir_i64(unit, 0), size);
    to.further = from.further =
        ir_select(unit, is_backwards,
                  ir_op(unit, LLVMSub, ir_op_number(unit, LLVMSub, size, bytes), loop.index), loop.index);
    ir_value piece = read_piece(checker, call, from, is_own_variable(checker, to.pointer) ? &shadow : NULL);
    if (shadow) shadow_set(checker, piece, shadow, ir_i32(unit, ORIGIN_UNNAMED));
    write_at(checker, to, piece);
    loop_end(checker, loop, bytes);
}

static void copy(struct checker *checker, ir_value call, uint32_t site) {
    (void)site;
    int64_t size = 0;
    ir_value from = LLVMGetOperand(call, 1);
    if (ir_is_fill(call)) give_up_if(checker, ir_nonzero(checker->unit, rough_origin_of(checker, from)));
    bool is_known = ir_is_constant(LLVMGetOperand(call, 2), &size);
    if (!is_known)
        give_up_if(checker, ir_nonzero(checker->unit, rough_origin_of(checker, LLVMGetOperand(call, 2))));
    if (is_known && is_own_variable(checker, LLVMGetOperand(call, 0)) &&
        (ir_is_fill(call) || is_own_variable(checker, from)))
        copy_to_variable(checker, call, (uint64_t)size);
    else if (is_known && (uint64_t)size / copy_piece_bytes(call) <= MOST_PIECES)
        copy_in_pieces(checker, call, (uint64_t)size);
    else
        copy_in_loop(checker, call);
}

static void scope(struct checker *checker, uint32_t object, bool begins) {
    struct unit *unit = checker->unit;
    struct family *family = &checker->families[checker->families[object].parent];
    ir_value shadow = private_variable(checker, family, ir_i32(unit, object)).start.shadow;
    if (begins && family->shadow_end)
        ir_store(unit, ir_i64(unit, 0), family->shadow_end, sizeof(uint64_t));
    else if (begins && shadow)
        fill_bytes(unit, shadow, ir_number(unit->i8, -1), unit->objects.items[object].size);
}

const struct memory_checks memory_fast = {load, store, atomic, span, copy, scope};
