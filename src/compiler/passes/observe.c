/* Shows the launch's observer each builtin call, use of a floating value and store to global memory in the
 * user's source, and goes on with the results that it gives back (abi/observe.h). Runs before the builtins
 * are linked, while a call still has its name and what happens inside it cannot be seen. */
#include "abi/observe.h"
#include "compiler/passes/passes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { GLOBAL_SPACE = 1, MOST_LANES = 16, HALF_BYTES = 2 };

struct sighting {
    struct call_signature signature;
    ir_value values[CALL_VALUES + CALL_VALUES_AT_ONCE];
    unsigned count;
};

/* ---- Types ---- */

/* No lanes for a type that is not a number or a vector of them. */
static struct value_type type_of(ir_type type, bool is_unsigned) {
    ir_type element = ir_element(type);
    struct value_type described = {.lanes = (uint8_t)ir_element_count(type)};
    switch (LLVMGetTypeKind(element)) {
    case LLVMHalfTypeKind: described.scalar = SCALAR_HALF; break;
    case LLVMFloatTypeKind: described.scalar = SCALAR_FLOAT; break;
    case LLVMDoubleTypeKind: described.scalar = SCALAR_DOUBLE; break;
    case LLVMIntegerTypeKind: {
        unsigned bits = LLVMGetIntTypeWidth(element);
        if (bits < 8 || bits > 64 || (bits & (bits - 1))) return (struct value_type){0};
        described.scalar = (uint8_t)(2 * __builtin_ctz(bits / 8) + is_unsigned);
        break;
    }
    default: return (struct value_type){0};
    }
    return ir_element_count(type) <= MOST_LANES ? described : (struct value_type){0};
}

/* IR has neither signs nor images, so those come from the mangled parameters. */
struct mangled_types {
    const char *at;
    char first_vector; /* its element's letter: in builtins, a substitution only ever repeats that type */
};

/* Gives the letter of a number's or a vector's elements, 'I' for an image, 'S' for a sampler, or 0. */
static char next_mangled_type(struct mangled_types *types) {
    const char *at = types->at;
    if (*at >= '0' && *at <= '9') {
        char *name = NULL;
        size_t length = strtoul(at, &name, 10);
        types->at = name + strnlen(name, length);
        if (string_starts_with(name, "ocl_sampler")) return 'S';
        /* What a kernel has written to an image is not in the capture's copy of it. */
        return string_starts_with(name, "ocl_image") && !string_starts_with(types->at - 2, "rw") ? 'I' : 0;
    }
    bool is_vector = string_starts_with(at, "Dv");
    if (is_vector || *at == 'S') at += strcspn(at, "_") + (strchr(at, '_') != NULL);
    char letter = *types->at == 'S' ? types->first_vector : *at;
    if (*types->at != 'S') at += strnlen(at, string_starts_with(at, "Dh") ? 2 : 1);
    if (is_vector && !types->first_vector) types->first_vector = letter;
    types->at = at;
    return letter;
}

static bool describe_parameters(ir_value call, struct mangled symbol, unsigned count,
                                struct call_signature *signature) {
    struct mangled_types types = {.at = symbol.parameters};
    for (unsigned i = 0; i < count; i++) {
        char letter = next_mangled_type(&types);
        if (letter == 'I' || letter == 'S')
            signature->parameters[i] = (struct value_type){letter == 'I' ? SCALAR_IMAGE : SCALAR_SAMPLER, 1};
        else if (letter)
            signature->parameters[i] = type_of(LLVMTypeOf(LLVMGetOperand(call, i)), strchr("htjm", letter));
        if (!signature->parameters[i].lanes) return false;
    }
    return true;
}

static bool returns_unsigned(const struct call_signature *signature) {
    const char *name = signature->name;
    if (string_starts_with(name, "convert_")) return string_starts_with(name, "convert_u");
    if (string_starts_with(name, "abs") || strcmp(name, "read_imageui") == 0) return true;
    return signature->parameters[0].scalar <= SCALAR_ULONG && signature->parameters[0].scalar % 2;
}

static struct call_signature signature_named(const char *name, size_t length, enum call_role role) {
    struct call_signature signature = {.role = (uint8_t)role};
    memcpy(signature.name, name, length < sizeof signature.name ? length : sizeof signature.name - 1);
    return signature;
}

/* ---- The services ---- */

static ir_value signature_constant(struct unit *unit, const struct call_signature *signature) {
    ir_value bytes = LLVMConstStringInContext2(unit->llvm, (const char *)signature, sizeof *signature, true);
    ir_value global = LLVMAddGlobal(unit->module, LLVMTypeOf(bytes), "signature");
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

static void show(struct unit *unit, struct sighting *sighting, ir_value value) {
    if (ir_is_pointer(LLVMTypeOf(value))) value = LLVMBuildPtrToInt(unit->builder, value, unit->i64, "");
    for (unsigned lane = 0; lane < ir_element_count(LLVMTypeOf(value)); lane++)
        sighting->values[sighting->count++] =
            ir_resize(unit, ir_to_bits(unit, ir_extract(unit, value, lane)), unit->i64, false);
}

/* Gives the first result. Most sightings fit in the one call. */
static ir_value report(struct unit *unit, struct sighting *sighting) {
    while (sighting->count % CALL_VALUES_AT_ONCE) sighting->values[sighting->count++] = ir_i64(unit, 0);
    unsigned last = sighting->count - CALL_VALUES_AT_ONCE;
    for (unsigned first = 0; first < last; first += CALL_VALUES_AT_ONCE)
        ir_call(unit, "__assay_item_observe_values", EFFECTS_ANY, unit->void_type, sighting->values + first,
                CALL_VALUES_AT_ONCE);
    ir_value arguments[CALL_VALUES_AT_ONCE + 1];
    memcpy((void *)arguments, (const void *)(sighting->values + last),
           CALL_VALUES_AT_ONCE * sizeof(ir_value));
    arguments[CALL_VALUES_AT_ONCE] = signature_constant(unit, &sighting->signature);
    return ir_call(unit, "__assay_item_observe_call", EFFECTS_ANY, unit->i64, arguments, COUNT_OF(arguments));
}

static ir_value take_results(struct unit *unit, ir_type type, unsigned start, ir_value first) {
    ir_value value = LLVMConstNull(type);
    for (unsigned lane = 0; lane < ir_element_count(type); lane++) {
        ir_value bits = start + lane == 0 ? first
                                          : ir_call(unit, "__assay_item_observe_result", EFFECTS_ANY,
                                                    unit->i64, VALUES(ir_i32(unit, start + lane)));
        value = ir_insert(unit, value, ir_from_bits(unit, bits, ir_element(type)), lane);
    }
    return value;
}

static uint8_t literals_among(ir_value instruction, unsigned operands) {
    uint8_t flags = 0;
    for (unsigned i = 0; i < operands; i++)
        flags |= (LLVMIsConstant(LLVMGetOperand(instruction, i)) ? 1 : 0) << i;
    return flags;
}

static bool is_floating(struct value_type type) {
    return type.lanes && type.scalar >= SCALAR_HALF;
}

/* For the roles that have no result. It shows the first operands, as many as the signature has. */
static void observe_operands(struct unit *unit, ir_value instruction, struct call_signature signature) {
    struct sighting sighting = {.signature = signature};
    unsigned count = 0;
    for (; count < CALL_PARAMETERS && signature.parameters[count].lanes; count++)
        show(unit, &sighting, LLVMGetOperand(instruction, count));
    if (!count) show(unit, &sighting, ir_i64(unit, 0));
    sighting.signature.flags = literals_among(instruction, count);
    report(unit, &sighting);
}

static void observe_context(struct unit *unit, ir_value instruction, const char *name) {
    observe_operands(unit, instruction, signature_named(name, strlen(name), CALL_CONTEXT));
}

static void observe_use(struct unit *unit, ir_value instruction, const char *name, unsigned operands) {
    struct call_signature signature = signature_named(name, strlen(name), CALL_USE);
    for (unsigned i = 0; i < operands; i++)
        signature.parameters[i] = type_of(LLVMTypeOf(LLVMGetOperand(instruction, i)), false);
    if (is_floating(signature.parameters[0])) observe_operands(unit, instruction, signature);
}

/* The instruction is replaced by a copy, so that its users can be told apart from the ones added here. */
static void observe_value(struct unit *unit, ir_value instruction, struct call_signature signature,
                          unsigned operands) {
    struct sighting sighting = {.signature = signature};
    sighting.signature.flags |= literals_among(instruction, operands);
    ir_before(unit, instruction);
    ir_value copy = LLVMInstructionClone(instruction);
    LLVMInsertIntoBuilder(unit->builder, copy);
    ir_type type = LLVMTypeOf(copy);
    ir_type stored = signature.stored.scalar == SCALAR_INT ? ir_like(type, unit->i32) : type;
    for (unsigned i = 0; i < operands; i++) show(unit, &sighting, LLVMGetOperand(copy, i));
    show(unit, &sighting, copy);
    if (signature.stored.lanes)
        show(unit, &sighting, ir_load(unit, stored, LLVMGetOperand(copy, operands), 1));
    ir_value first = report(unit, &sighting);
    if (signature.stored.lanes)
        ir_store(unit, take_results(unit, stored, signature.result.lanes, first),
                 LLVMGetOperand(copy, operands), 1);
    ir_replace(instruction, take_results(unit, type, 0, first));
}

static bool is_in_space(ir_value address, unsigned space) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(address)) == space;
}

/* The instruction's first operand is the value, unless `type` has no lanes. */
static void observe_store(struct unit *unit, ir_value instruction, struct value_type type, ir_value address,
                          ir_value size) {
    if (is_in_space(address, LOCAL_ADDRESS_SPACE) && type.lanes) observe_use(unit, instruction, "share", 1);
    if (is_in_space(address, LOCAL_ADDRESS_SPACE) && !type.lanes) observe_context(unit, instruction, "share");
    if (!is_in_space(address, GLOBAL_SPACE)) return;
    struct call_signature signature = {.role = CALL_STORE,
                                       .parameters = {{SCALAR_ADDRESS, 1}, {SCALAR_ULONG, 1}},
                                       .result.scalar = type.lanes ? type.scalar : SCALAR_ADDRESS};
    ir_after(unit, instruction);
    ir_call(unit, "__assay_item_observe_store", EFFECTS_ANY, unit->void_type,
            VALUES(LLVMBuildPointerCast(unit->builder, address, unit->pointer, ""),
                   ir_resize(unit, size, unit->i64, false), signature_constant(unit, &signature)));
    ir_before(unit, instruction);
}

/* ---- What is observed ---- */

static void observe_operator(struct unit *unit, ir_value instruction, const char *name, unsigned operands) {
    struct call_signature signature = signature_named(name, strlen(name), CALL_OPERATOR);
    signature.result = type_of(LLVMTypeOf(instruction), false);
    for (unsigned i = 0; i < operands; i++) signature.parameters[i] = signature.result;
    if (signature.result.lanes) observe_value(unit, instruction, signature, operands);
}

/* Where a vload or vstore with these lanes begins. Its offset and pointer are its last operands. */
static ir_value vector_address(struct unit *unit, ir_value call, const char *name, unsigned lanes,
                               int64_t size) {
    unsigned offset = LLVMGetNumArgOperands(call) - 2;
    int64_t stride = lanes == 3 && strstr(name, "a_half") ? 4 : lanes;
    return ir_offset(unit, LLVMGetOperand(call, offset + 1),
                     ir_op_number(unit, LLVMMul, LLVMGetOperand(call, offset), stride * size));
}

static void observe_half_load(struct unit *unit, ir_value call, struct call_signature signature) {
    ir_type type = LLVMTypeOf(call);
    signature.role = CALL_HALF_LOAD;
    signature.result = type_of(type, false);
    signature.parameters[0] = (struct value_type){SCALAR_HALF, signature.result.lanes};
    struct sighting sighting = {.signature = signature};
    ir_value copy = LLVMInstructionClone(call);
    LLVMInsertIntoBuilder(unit->builder, copy);
    ir_value address = vector_address(unit, copy, signature.name, signature.result.lanes, HALF_BYTES);
    show(unit, &sighting, ir_load(unit, ir_like(type, unit->i16), address, 1));
    show(unit, &sighting, copy);
    ir_replace(call, take_results(unit, type, 0, report(unit, &sighting)));
}

/* The halves are read back once they are stored, and the observer's are stored over them. */
static void observe_half_store(struct unit *unit, ir_value call, struct call_signature signature,
                               ir_value address) {
    ir_value value = LLVMGetOperand(call, 0);
    ir_type halves = ir_like(LLVMTypeOf(value), unit->i16);
    signature.role = CALL_HALF_STORE;
    signature.parameters[0] = type_of(LLVMTypeOf(value), false);
    signature.result = (struct value_type){SCALAR_HALF, signature.parameters[0].lanes};
    struct sighting sighting = {.signature = signature};
    LLVMInsertIntoBuilder(unit->builder, LLVMInstructionClone(call));
    show(unit, &sighting, value);
    show(unit, &sighting, ir_load(unit, halves, address, 1));
    ir_store(unit, take_results(unit, halves, 0, report(unit, &sighting)), address, 1);
    LLVMInstructionEraseFromParent(call);
}

static void observe_vector_store(struct unit *unit, ir_value call, struct call_signature signature) {
    struct value_type type = type_of(LLVMTypeOf(LLVMGetOperand(call, 0)), false);
    int64_t size = ir_element_bits(unit, LLVMTypeOf(LLVMGetOperand(call, 0))) / 8;
    bool converts = strstr(signature.name, "_half") != NULL;
    if (converts) type.scalar = SCALAR_HALF, size = HALF_BYTES;
    ir_value address = vector_address(unit, call, signature.name, type.lanes, size);
    observe_store(unit, call, type, address, ir_i64(unit, (uint64_t)size * type.lanes));
    if (converts) observe_half_store(unit, call, signature, address);
}

static void observe_image_write(struct unit *unit, ir_value call, struct call_signature signature) {
    struct sighting sighting = {.signature = signature};
    sighting.signature.role = CALL_IMAGE_WRITE;
    sighting.signature.result = signature.parameters[2];
    if (signature.parameters[2].lanes != 4 || signature.parameters[2].scalar == SCALAR_HALF) {
        observe_context(unit, call, signature.name);
        return;
    }
    ir_value colour = LLVMGetOperand(call, 2);
    for (unsigned i = 0; i < CALL_PARAMETERS; i++) show(unit, &sighting, LLVMGetOperand(call, i));
    show(unit, &sighting, colour);
    LLVMSetOperand(call, 2, take_results(unit, LLVMTypeOf(colour), 0, report(unit, &sighting)));
}

static struct value_type stored_by(const struct call_signature *signature) {
    static const char *const same[] = {"fract", "modf", "sincos"};
    static const char *const whole[] = {"frexp", "lgamma_r", "remquo"};
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        if (strcmp(signature->name, same[i]) == 0) return signature->result;
        if (strcmp(signature->name, whole[i]) == 0)
            return (struct value_type){SCALAR_INT, signature->result.lanes};
    }
    return (struct value_type){0};
}

/* Those whose result is not a function of their arguments alone. */
static bool depends_on_launch(const char *name) {
    return string_starts_with(name, "get_") || string_starts_with(name, "atom") || strstr(name, "_group_") ||
           strcmp(name, "barrier") == 0;
}

/* Of a reduction or a scan that all the group's work-items make. */
static void observe_fold_result(struct unit *unit, ir_value call, const struct call_signature *fold) {
    static const char *const folds[] = {"sub_group_reduce_", "sub_group_scan_", "work_group_reduce_",
                                        "work_group_scan_"};
    for (size_t i = 0; i < COUNT_OF(folds); i++) {
        if (!string_starts_with(fold->name, folds[i])) continue;
        const char *name = *fold->name == 's' ? "sub_group_result" : "work_group_result";
        struct sighting sighting = {.signature = signature_named(name, strlen(name), CALL_CONTEXT)};
        sighting.signature.parameters[0] = fold->parameters[0];
        ir_after(unit, call);
        show(unit, &sighting, call);
        report(unit, &sighting);
    }
}

static void observe_launch_function(struct unit *unit, ir_value call, struct mangled symbol,
                                    struct call_signature signature) {
    signature.role = CALL_CONTEXT;
    if (string_starts_with(signature.name, "get_") && LLVMGetNumArgOperands(call))
        describe_parameters(call, symbol, 1, &signature);
    for (unsigned i = 0;
         strstr(signature.name, "_group_") && i < CALL_PARAMETERS && i < LLVMGetNumArgOperands(call); i++) {
        struct value_type type = type_of(LLVMTypeOf(LLVMGetOperand(call, i)), false);
        if (!is_floating(type)) break;
        signature.parameters[i] = type;
    }
    observe_operands(unit, call, signature);
    if (is_floating(signature.parameters[0])) observe_fold_result(unit, call, &signature);
}

/* The last letter of an OpenCL 1 atomic's symbol is its type. */
static void observe_atomic(struct unit *unit, ir_value call, struct mangled symbol,
                           struct call_signature signature) {
    signature.role = CALL_ATOMIC;
    signature.flags = (LLVMGetFirstUse(call) ? 0 : CALL_UNUSED) |
                      (is_in_space(LLVMGetOperand(call, 0), LOCAL_ADDRESS_SPACE) ? CALL_IN_LOCAL_MEMORY : 0);
    signature.result = type_of(LLVMTypeOf(call), string_ends_with(symbol.parameters, "j") ||
                                                     string_ends_with(symbol.parameters, "m"));
    signature.parameters[0] = (struct value_type){SCALAR_ADDRESS, 1};
    unsigned count = 1;
    while (count < CALL_PARAMETERS && count < LLVMGetNumArgOperands(call) &&
           LLVMTypeOf(LLVMGetOperand(call, count)) == LLVMTypeOf(call))
        signature.parameters[count++] = signature.result;
    observe_value(unit, call, signature, count);
}

static void observe_function(struct unit *unit, ir_value call, struct mangled symbol,
                             struct call_signature signature) {
    signature.result = type_of(LLVMTypeOf(call), false);
    signature.stored = stored_by(&signature);
    unsigned count = LLVMGetNumArgOperands(call) - (signature.stored.lanes > 0);
    if (!count || count > CALL_PARAMETERS || !describe_parameters(call, symbol, count, &signature)) {
        if (strstr(signature.name, "_image")) observe_context(unit, call, signature.name);
        return;
    }
    signature.result = type_of(LLVMTypeOf(call), returns_unsigned(&signature));
    if (string_starts_with(signature.name, "read_image")) signature.role = CALL_IMAGE_READ;
    if (string_starts_with(signature.name, "write_image"))
        observe_image_write(unit, call, signature);
    else if (signature.result.lanes)
        observe_value(unit, call, signature, count);
}

static void observe_call(struct unit *unit, ir_value call) {
    ir_value callee = ir_callee(call);
    if (!callee || !LLVMIsDeclaration(callee)) return;
    struct mangled symbol = demangle(ir_name(callee));
    struct call_signature signature =
        signature_named(symbol.length ? symbol.name : "", symbol.length, CALL_BUILTIN);
    if (ir_calls(call, "llvm.fmuladd"))
        observe_operator(unit, call, "multiply_add", 3);
    else if (ir_is_copy(call) || ir_is_fill(call))
        observe_store(unit, call, (struct value_type){0}, LLVMGetOperand(call, 0), LLVMGetOperand(call, 2));
    else if (string_starts_with(signature.name, "vstore"))
        observe_vector_store(unit, call, signature);
    else if (string_starts_with(signature.name, "vload") && strstr(signature.name, "_half"))
        observe_half_load(unit, call, signature);
    else if (string_starts_with(signature.name, "atom") && type_of(LLVMTypeOf(call), false).lanes)
        observe_atomic(unit, call, symbol, signature);
    else if (depends_on_launch(signature.name))
        observe_launch_function(unit, call, symbol, signature);
    else if (symbol.length)
        observe_function(unit, call, symbol, signature);
}

static void observe_conversion(struct unit *unit, ir_value cast) {
    struct call_signature signature = signature_named("convert", strlen("convert"), CALL_USE);
    signature.parameters[0] = type_of(LLVMTypeOf(LLVMGetOperand(cast, 0)), false);
    signature.result = type_of(LLVMTypeOf(cast), ir_opcode(cast) == LLVMFPToUI);
    if (signature.parameters[0].lanes && signature.result.lanes) observe_value(unit, cast, signature, 1);
}

/* Clang writes ?: on vectors as masking of their bits. */
static bool is_part_of_a_selection(ir_value cast) {
    static const LLVMOpcode users[] = {LLVMAnd, LLVMOr, LLVMBitCast};
    for (size_t i = 0; cast && i < COUNT_OF(users); i++) {
        cast = ir_only_user(cast);
        if (cast && ir_opcode(cast) != users[i]) return false;
    }
    return cast && string_starts_with(ir_name(LLVMGetOperand(cast, 0)), "cond");
}

static void observe_plain_store(struct unit *unit, ir_value store) {
    ir_type type = ir_accessed_type(store);
    if (ir_is_pointer(type) && is_in_space(ir_accessed_pointer(store), GLOBAL_SPACE))
        observe_context(unit, store, "address");
    observe_store(unit, store, type_of(type, false), ir_accessed_pointer(store),
                  ir_i64(unit, ir_store_size(unit, type)));
}

static void observe_instruction(struct unit *unit, ir_value instruction) {
    ir_before(unit, instruction);
    switch (ir_opcode(instruction)) {
    case LLVMFAdd: observe_operator(unit, instruction, "add", 2); break;
    case LLVMFSub: observe_operator(unit, instruction, "subtract", 2); break;
    case LLVMFMul: observe_operator(unit, instruction, "multiply", 2); break;
    case LLVMFDiv: observe_operator(unit, instruction, "divide", 2); break;
    case LLVMCall: observe_call(unit, instruction); break;
    case LLVMStore: observe_plain_store(unit, instruction); break;
    case LLVMFPToSI:
    case LLVMFPToUI:
    case LLVMFPTrunc: observe_conversion(unit, instruction); break;
    case LLVMFCmp: observe_use(unit, instruction, "compare", 2); break;
    case LLVMBitCast:
        if (!is_part_of_a_selection(instruction)) observe_use(unit, instruction, "bits", 1);
        break;
    case LLVMPtrToInt:
        if (!string_starts_with(ir_name(instruction), "sub.ptr."))
            observe_context(unit, instruction, "address");
        break;
    default: break;
    }
}

void pass_observe(struct unit *unit) {
    EACH_FUNCTION (function, unit->module)
        if (unit->options.observe && LLVMGetSubprogram(function) && !LLVMIsDeclaration(function))
            ir_each(unit, function, observe_instruction);
}
