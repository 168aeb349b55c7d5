/* Joins accesses to neighbouring bytes, such as the members of a struct or a row of a tile, into one. Each
 * lane then needs one test of bounds, and a packet's cells lie together. A bundle's value is a struct of its
 * members. */
#include "abi/asynchronous.h"
#include "compiler/vector/inline_access.h"

enum { MOST_TERMS = 8, MOST_DEPTH = 8, MOST_BUNDLE_BYTES = 64, MOST_OPEN = 64 };

/* A sum of multiples of values, and a constant. */
struct sum {
    struct term {
        ir_value value;
        LLVMOpcode extension; /* to 64 bits; 0 if it has them */
        uint64_t factor;
    } terms[MOST_TERMS];
    unsigned count;
    uint64_t constant;
};

/* Whether the operation on the extended operands gives the extended result. */
static bool commutes_with(ir_value operation, LLVMOpcode extension) {
    if (ir_opcode(operation) == LLVMOr) return LLVMGetIsDisjoint(operation);
    return !extension || (extension == LLVMSExt ? LLVMGetNSW(operation) : LLVMGetNUW(operation));
}

static bool add_term(struct sum *sum, struct term term, unsigned depth) {
    int64_t number = 0;
    if (ir_is_constant(term.value, &number)) {
        sum->constant += term.factor * (term.extension == LLVMZExt ? LLVMConstIntGetZExtValue(term.value)
                                                                   : (uint64_t)number);
        return true;
    }
    LLVMOpcode opcode = depth && LLVMIsAInstruction(term.value) ? ir_opcode(term.value) : 0;
    struct term first = {opcode && ir_operand_count(term.value) ? LLVMGetOperand(term.value, 0) : NULL,
                         term.extension, term.factor};
    if ((opcode == LLVMSExt || opcode == LLVMZExt) && (!term.extension || opcode == term.extension))
        return add_term(sum, (struct term){first.value, opcode, term.factor}, depth - 1);
    if ((opcode == LLVMAdd || opcode == LLVMOr) && commutes_with(term.value, term.extension))
        return add_term(sum, first, depth - 1) &&
               add_term(sum, (struct term){LLVMGetOperand(term.value, 1), term.extension, term.factor},
                        depth - 1);
    if ((opcode == LLVMShl || opcode == LLVMMul) && commutes_with(term.value, term.extension) &&
        ir_is_constant(LLVMGetOperand(term.value, 1), &number) && number >= 0 &&
        (opcode == LLVMMul || number < 64)) {
        first.factor *= opcode == LLVMMul ? (uint64_t)number : UINT64_C(1) << number;
        return add_term(sum, first, depth - 1);
    }
    if (sum->count < MOST_TERMS) sum->terms[sum->count] = term;
    return sum->count++ < MOST_TERMS;
}

static bool differ_by_a_constant(const struct sum *a, const struct sum *b) {
    for (unsigned i = 0; i < a->count && a->count == b->count; i++)
        if (a->terms[i].value != b->terms[i].value || a->terms[i].extension != b->terms[i].extension ||
            a->terms[i].factor != b->terms[i].factor)
            return false;
    return a->count == b->count;
}

/* Its members come in the order of their addresses. */
struct bundle {
    ir_value members[MOST_MEMBERS];
    unsigned count;
    struct access_kind kind;
    struct sum start;
};

struct open_bundles {
    struct bundle items[MOST_OPEN];
    unsigned count;
};

static ir_value value_of(ir_value access) {
    return access_kind_of(access).type == ACCESS_WRITE ? LLVMGetOperand(access, ACCESS_STORED) : access;
}

static bool is_alike(const struct bundle *bundle, ir_value access, const struct sum *offset) {
    ir_value first = bundle->members[0];
    return access_kind_of(access).type == bundle->kind.type &&
           LLVMGetOperand(first, ACCESS_OBJECT) == LLVMGetOperand(access, ACCESS_OBJECT) &&
           LLVMGetOperand(first, ACCESS_ROUTE) == LLVMGetOperand(access, ACCESS_ROUTE) &&
           differ_by_a_constant(&bundle->start, offset);
}

static bool may_join(struct unit *unit, const struct bundle *bundle, ir_value access,
                     const struct sum *offset) {
    struct access_kind kind = access_kind_of(access);
    return is_alike(bundle, access, offset) &&
           offset->constant - bundle->start.constant == bundle->kind.size && bundle->count < MOST_MEMBERS &&
           bundle->kind.size + kind.size <= MOST_BUNDLE_BYTES &&
           ir_element_bits(unit, LLVMTypeOf(value_of(bundle->members[0]))) ==
               ir_element_bits(unit, LLVMTypeOf(value_of(access))) &&
           kind.alignment <= bundle->kind.alignment && bundle->kind.size % kind.alignment == 0;
}

static bool has_one_place(const struct unit *unit, const struct bundle *bundle) {
    const struct site *sites = unit->sites.items;
    for (unsigned i = 1; i < bundle->count; i++)
        if (sites[access_kind_of(bundle->members[i]).site].place != sites[bundle->kind.site].place)
            return false;
    return true;
}

/* Loads move up to the first, and stores down to the last. */
static void merge(struct unit *unit, const struct bundle *bundle) {
    if (bundle->count < 2) return;
    bool stores = bundle->kind.type == ACCESS_WRITE;
    ir_value first = bundle->members[0], arguments[ACCESS_STORED + MOST_MEMBERS];
    ir_type types[MOST_MEMBERS];
    struct access_kind kind = bundle->kind;
    kind.site = stores && has_one_place(unit, bundle) ? kind.site | SITE_OF_SEVERAL : SITE_GIVE_UP;
    for (unsigned i = 0; i < ACCESS_STORED; i++) arguments[i] = LLVMGetOperand(first, i);
    arguments[ACCESS_KIND] = access_kind_value(unit, kind);
    for (unsigned i = 0; i < bundle->count; i++)
        types[i] = LLVMTypeOf(arguments[ACCESS_STORED + i] = value_of(bundle->members[i]));
    ir_before(unit, stores ? bundle->members[bundle->count - 1] : first);
    ir_value whole = marker_add(unit, MARK_ACCESS,
                                stores ? unit->void_type
                                       : LLVMStructTypeInContext(unit->llvm, types, bundle->count, false),
                                arguments, ACCESS_STORED + (stores ? bundle->count : 0));
    ir_value parts[MOST_MEMBERS] = {0};
    for (unsigned i = 0; i < bundle->count && !stores; i++)
        parts[i] = LLVMBuildExtractValue(unit->builder, whole, i, "");
    for (unsigned i = 0; i < bundle->count; i++) ir_replace(bundle->members[i], parts[i]);
}

static bool may_alias(ir_value a, ir_value b) {
    enum route one = access_route_of(a), other = access_route_of(b);
    bool is_local = one == ROUTE_LOCAL || one == ROUTE_SETTLED,
         other_is_local = other == ROUTE_LOCAL || other == ROUTE_SETTLED;
    return !((is_local && other == ROUTE_GLOBAL) || (other_is_local && one == ROUTE_GLOBAL));
}

typedef ARRAY(struct bundle) bundle_list;

/* Those that may not move past the access; all of them if it is null. `kept` stays open. */
static void close_bundles(struct open_bundles *open, ir_value access, const struct bundle *kept,
                          bundle_list *closed) {
    unsigned count = 0;
    for (struct bundle *bundle = open->items; bundle < open->items + open->count; bundle++) {
        bool both_read =
            access && access_kind_of(access).type == ACCESS_READ && bundle->kind.type == ACCESS_READ;
        if (access && (bundle == kept || both_read || !may_alias(access, bundle->members[0])))
            open->items[count++] = *bundle;
        else if (bundle->count > 1)
            PUSH(*closed, *bundle);
    }
    open->count = count;
}

/* An earlier read of the same bytes. The one that stays stands for both, so it can be counted as neither. */
static bool reuse_read(struct unit *unit, const struct bundle *bundle, ir_value access,
                       const struct sum *offset) {
    uint64_t start = bundle->start.constant;
    if (access_kind_of(access).type != ACCESS_READ || !is_alike(bundle, access, offset)) return false;
    for (unsigned i = 0; i < bundle->count; start += access_kind_of(bundle->members[i++]).size) {
        ir_value member = bundle->members[i];
        struct access_kind kind = access_kind_of(member);
        if (start != offset->constant || LLVMTypeOf(member) != LLVMTypeOf(access) ||
            kind.alignment < access_kind_of(access).alignment)
            continue;
        kind.site = SITE_GIVE_UP;
        LLVMSetOperand(member, ACCESS_KIND, access_kind_value(unit, kind));
        ir_replace(access, member);
        return true;
    }
    return false;
}

static void add_access(struct unit *unit, struct open_bundles *open, ir_value access, bundle_list *closed) {
    struct bundle own = {{access}, 1, access_kind_of(access), {.count = 0}}, *home = NULL;
    /* A compiler has already joined what it could, and Triton's shared memory often needs histories. */
    bool needs_site = unit_has(unit, PROPERTY_OPTIMISED) && access_route_of(access) == ROUTE_LOCAL;
    bool is_plain =
        own.kind.type != ACCESS_ATOMIC && !needs_site &&
        !(unit->sites.items[own.kind.site].flags & (SITE_VOLATILE | SITE_SEED | SITE_CARRIED)) &&
        add_term(&own.start, (struct term){LLVMGetOperand(access, ACCESS_OFFSET), 0, 1}, MOST_DEPTH);
    for (unsigned i = 0; i < open->count && is_plain; i++)
        if (reuse_read(unit, &open->items[i], access, &own.start)) return;
    for (unsigned i = 0; i < open->count && is_plain && !home; i++)
        if (may_join(unit, &open->items[i], access, &own.start)) home = &open->items[i];
    if (home) {
        home->members[home->count++] = access;
        home->kind.size += own.kind.size;
    }
    close_bundles(open, open->count < MOST_OPEN ? access : NULL, home, closed);
    if (!home && is_plain) open->items[open->count++] = own;
}

static bool waits_for_some(const struct unit *unit) {
    EACH_FUNCTION (function, unit->module)
        if (string_starts_with(ir_name(function), NATIVE_SERVICE ASYNC_WAIT)) return true;
    return false;
}

void bundles_make(struct unit *unit) {
    /* Histories need the site of each access. */
    if (unit->header.hands_over || unit->header.polls || unit->header.syncs_grid || waits_for_some(unit))
        return;
    struct open_bundles *open = ALLOCATE(struct open_bundles, 1);
    bundle_list closed = {0};
    EACH_BLOCK (block, unit->entry) {
        for (ir_value at = LLVMGetFirstInstruction(block), next; at; at = next) {
            next = LLVMGetNextInstruction(at);
            if (marker_of(at) == MARK_ACCESS)
                add_access(unit, open, at, &closed);
            else if (marker_of(at) == MARK_BARRIER || marker_of(at) == MARK_SERVICE || ir_is_atomic(at) ||
                     LLVMIsATerminatorInst(at))
                close_bundles(open, NULL, NULL, &closed);
        }
    }
    for (size_t i = 0; i < closed.count; i++) merge(unit, &closed.items[i]);
    ARRAY_FREE(closed);
}

/* ---- In lanes. Memory holds a lane's members together, and a vector holds one member of each lane. ---- */

static unsigned member_count(ir_value old) {
    if (ir_operand_count(old) > ACCESS_STORED) return ir_operand_count(old) - ACCESS_STORED;
    return ir_is_aggregate(LLVMTypeOf(old)) ? ir_member_count(LLVMTypeOf(old)) : 1;
}

static ir_type member_type(ir_value old, unsigned index) {
    if (ir_operand_count(old) > ACCESS_STORED) return LLVMTypeOf(LLVMGetOperand(old, ACCESS_STORED + index));
    return ir_is_aggregate(LLVMTypeOf(old)) ? ir_member_type(LLVMTypeOf(old), index) : LLVMTypeOf(old);
}

ir_type bundle_type(struct unit *unit, ir_value old) {
    if (member_count(old) == 1) return member_type(old, 0);
    unsigned bits = ir_element_bits(unit, member_type(old, 0));
    return LLVMVectorType(LLVMIntTypeInContext(unit->llvm, bits), access_kind_of(old).size * 8U / bits);
}

/* Elements from 0 on, then poison, in a vector of `count`. */
static ir_value padded(struct unit *unit, ir_value vector, unsigned count) {
    int *places = ALLOCATE(int, count);
    for (unsigned i = 0; i < count; i++) places[i] = i < ir_element_count(LLVMTypeOf(vector)) ? (int)i : -1;
    return ir_shuffle(unit, vector, NULL, places, count);
}

static ir_value concatenate(struct unit *unit, const ir_value *vectors, unsigned count) {
    if (count == 1) return vectors[0];
    ir_value a = concatenate(unit, vectors, count / 2),
             b = concatenate(unit, vectors + count / 2, count - count / 2);
    unsigned first = ir_element_count(LLVMTypeOf(a)), second = ir_element_count(LLVMTypeOf(b)),
             most = first > second ? first : second;
    int *places = ALLOCATE(int, first + second);
    for (unsigned i = 0; i < first + second; i++) places[i] = (int)(i < first ? i : most + i - first);
    return ir_shuffle(unit, padded(unit, a, most), padded(unit, b, most), places, first + second);
}

ir_value bundle_pack(struct vectoriser *v, ir_value old) {
    struct unit *unit = v->unit;
    if (member_count(old) == 1) return vector_of(v, LLVMGetOperand(old, ACCESS_STORED));
    unsigned width = ir_element_count(bundle_type(unit, old));
    int *places = ALLOCATE(int, LANES *width);
    ir_value members[MOST_MEMBERS] = {0};
    for (unsigned i = 0, start = 0; i < member_count(old); i++) {
        unsigned count = ir_element_count(member_type(old, i));
        members[i] = ir_to_bits(unit, vector_of(v, LLVMGetOperand(old, ACCESS_STORED + i)));
        for (unsigned j = 0; j < LANES * count; j++)
            places[j / count * width + start + j % count] = (int)(start * LANES + j);
        start += count;
    }
    return ir_shuffle(unit, concatenate(unit, members, member_count(old)), NULL, places, LANES * width);
}

ir_value bundle_unpack(struct vectoriser *v, ir_value old, ir_value loaded) {
    struct unit *unit = v->unit;
    if (member_count(old) == 1) return loaded;
    unsigned width = ir_element_count(bundle_type(unit, old)), lanes = is_uniform(v, old) ? 1 : LANES;
    ir_value whole = LLVMGetUndef(held_type(v, old));
    for (unsigned i = 0, start = 0; i < member_count(old); i++) {
        ir_type type = ir_member_type(LLVMTypeOf(whole), i);
        unsigned count = ir_element_count(member_type(old, i));
        int *places = ALLOCATE(int, lanes *count);
        for (unsigned j = 0; j < lanes * count; j++) places[j] = (int)(j / count * width + start + j % count);
        ir_value bits = ir_is_vector(type) ? ir_shuffle(unit, loaded, NULL, places, lanes * count)
                                           : ir_extract(unit, loaded, start);
        whole = LLVMBuildInsertValue(unit->builder, whole, ir_from_bits(unit, bits, type), i, "");
        start += count;
    }
    return whole;
}
